"""Take a step in each game of a group, and say what is left for `stepping` to do."""

from war_gym.engine.belief.tables import Tables
from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.columns import WIDTH, read, where, write
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.records import Rows
from war_gym.engine.course import MOVING, OVER, READY, Course, Report, Slot
from war_gym.engine.fetching import fetch_for_wars
from war_gym.engine.flow import fight_watched
from war_gym.engine.game.heads import (
    STATUS,
    TAKER,
    Heads,
    first_two,
    having,
    read_heads,
    write_heads,
)
from war_gym.engine.game.pairs import (
    has_short_cuts,
)
from war_gym.engine.game.placing import strategies_for_pairs
from war_gym.engine.game.state import WAITING, WIN, State
from war_gym.engine.plain.pick_ups import find_pairs, pick_up_pairs, pick_up_wars
from war_gym.engine.plain.rounds import fight_each, lay_pairs, watch_rounds
from war_gym.engine.stages import begin, close_step

_EVERYONE = (1 << WIDTH) - 1


@inlined
def can_take_plain_steps(tables: Tables, course: Course) -> bool:
    is_watched_alone = len(tables.beliefs[0]) <= len(course.lenses[0].beliefs_read)
    quick = has_short_cuts(tables.games[0], tables.setups[0])
    return quick and is_watched_alone and not course.plans[0].notes_choices


@inlined
def take_plain_steps(
    tables: Tables, course: Course, report: Report, heads: Heads, first: int
) -> tuple[int, int, int, int]:
    """Return four sets: the views that are plain, and the steps closed, untouched and begun."""
    games, beliefs = tables.games[first : first + WIDTH], tables.beliefs[first : first + WIDTH]
    setup, plan, slots = tables.setups[0], course.plans[0], course.slots[first : first + WIDTH]
    watched = len(course.lenses[0].beliefs_read) > 0 and len(beliefs[0]) > 0

    read_heads(heads, games)
    waiting = _choose(heads, course, first)
    pairs = find_pairs(heads, waiting)
    fetch_for_wars(games, slots, setup, _EVERYONE & ~pairs)
    pick_up_pairs(heads, games, beliefs, setup, pairs, watched)
    wars = pick_up_wars(heads, games, beliefs, setup, 0 if plan.by_card else waiting & ~pairs)
    moved = pairs | wars

    laid, stopped = lay_pairs(heads, games, beliefs, setup, moved, plan.by_round)
    write_heads(heads, games)
    fetch_for_wars(games, slots, setup, pairs & ~laid)
    if watched:
        watch_rounds(games, beliefs, heads.lost, laid | stopped)
    fought = 0 if plan.by_card else stopped
    closed = laid | fight_each(games, beliefs, setup, fought, plan.by_round)

    closed *= not plan.shaping_scale  # else each has a reward to work out
    won = 0 if plan.redeal_at_once else moved & having(heads, STATUS, WIN)
    _leave_open(games, slots, moved & ~closed & ~won, laid | fought)
    dealt, opened = _deal_again(tables, course, first, _EVERYONE & ~waiting if plan.by_round else 0)
    _count(games, course, report, first, closed)
    _close_each(tables, course, report, first, won)

    plain = closed & laid & ~(wars * setup.logging)
    begun, closed = moved | dealt, closed | won | opened
    return plain, closed, _EVERYONE & ~begun, begun & ~closed


@inlined
def _choose(heads: Heads, course: Course, first: int) -> int:
    """Note each pot's strategy. Return the games that wait, but for those at their last step."""
    plan, strategies = course.plans[0], read(course.actions[first:])
    if plan.by_card:
        high, low = first_two(heads)
        strategies = strategies_for_pairs(strategies, high, low)
    elif plan.by_round:
        is_theirs = read(heads.fields[TAKER]) == 1
        strategies = where(is_theirs, read(course.opponents[first:]), strategies)
    write(heads.strategies, strategies)
    waiting = having(heads, STATUS, WAITING)
    for member in range(WIDTH if plan.max_steps else 0):
        waiting &= ~((course.slots[first + member].steps + 1 >= plan.max_steps) << member)
    return waiting


@inlined
def _leave_open(games: Rows[State], slots: Rows[Slot], members: int, laid: int) -> None:
    """For `stepping` to resume. Those that have `laid` a round were shown the one before."""
    while members:
        member, members = pop_lowest(members)
        slot = slots[member]
        slot.stage, slot.shown_round = MOVING, games[member].rounds - (laid >> member & 1)


@compiled
def _deal_again(tables: Tables, course: Course, first: int, members: int) -> tuple[int, int]:
    """Where a step is a round. Return the games dealt, and those whose first pot waits."""
    dealt = opened = 0
    while members:
        member, members = pop_lowest(members)
        index, slot = first + member, course.slots[first + member]
        if slot.stage == OVER:
            begin(tables, course, index)
            fight_watched(tables.games[index], tables.beliefs[index], tables.setups[0])
            dealt |= 1 << member
            if tables.games[index].status == WAITING:
                slot.stage, opened = READY, opened | 1 << member
    return dealt, opened


@compiled
def _count(games: Rows[State], course: Course, report: Report, first: int, members: int) -> None:
    for member in range(WIDTH):
        game, index = games[member], first + member
        report.rounds[index], report.wars[index] = game.rounds, game.wars
    for member in range(WIDTH if course.plans[0].max_steps else 0):
        course.slots[first + member].steps += members >> member & 1


@compiled
def _close_each(tables: Tables, course: Course, report: Report, first: int, members: int) -> None:
    while members:
        member, members = pop_lowest(members)
        index, slot = first + member, course.slots[first + member]
        slot.stage = MOVING
        close_step(tables.games[index], tables.setups[0], course.plans[0], slot, report, index)
