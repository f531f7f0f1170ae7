"""A short cut for the steps of `stepping` that end with a pair waiting, in the two-seat shape.

A group of 32 games goes through each stage together: their numbers in columns, and their cards in
loops so short that the processor overlaps the turns. Sets of the group's members are bit masks.
"""

from war_gym.engine.belief.habits import note_pairs
from war_gym.engine.belief.pairs import (
    watch_pair_go_under,
    watch_pair_wait,
    watch_pairs,
    watch_pairs_go_under,
)
from war_gym.engine.belief.tables import Tables
from war_gym.engine.belief.tracking import Belief
from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.columns import WIDTH, from_set, least, read, to_set, where, write
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.lanes import store
from war_gym.engine.compiler.records import Array, Rows
from war_gym.engine.compiler.rows import prefetch_soon
from war_gym.engine.course import MOVING, OVER, READY, Course, Report
from war_gym.engine.fetching import (
    DECK_0,
    DECK_1,
    EARLY_LINES,
    LOG,
    fetch_for_war,
    fetch_next,
    fetch_next_belief,
    fetch_next_bottoms,
)
from war_gym.engine.flow import fight_watched, pick_up_war
from war_gym.engine.game.chance import coin
from war_gym.engine.game.decks import rewind, rewind_rings
from war_gym.engine.game.heads import (
    POT_SIZE,
    SIZE,
    STATUS,
    STRATEGY,
    TAKER,
    Heads,
    count_pairs_under,
    first_two,
    follow_pick_up,
    follow_rewinding,
    having,
    pass_rounds,
    read_heads,
    untidy,
    write_heads,
)
from war_gym.engine.game.log import log_pair
from war_gym.engine.game.pairs import (
    HALF,
    count_lost_pairs,
    has_short_cuts,
    lost_pots,
    store_pair,
    turned_pairs,
    waiting_pair,
)
from war_gym.engine.game.placing import strategies_for_pairs
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import PLAYING, WAITING, WIN, State
from war_gym.engine.game.strategies import (
    BY_CHANCE,
    HAS_SHORT_CUT,
    LOSER_FIRST,
    PILES_SHUFFLED,
    RANDOM,
    SORTED,
)
from war_gym.engine.game.wars import is_small_war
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
    setup, plan = tables.setups[0], course.plans[0]
    watched = len(course.lenses[0].beliefs_read) > 0 and len(beliefs[0]) > 0

    read_heads(heads, games)
    waiting = _choose(heads, course, first)
    strategies = read(heads.strategies)
    high, low = first_two(heads)
    pairs = waiting & having(heads, POT_SIZE, 2) & _among(strategies, HAS_SHORT_CUT)
    pairs &= to_set(high != low) | ~_among(strategies, SORTED)
    _fetch_others(games, course, setup, first, _EVERYONE & ~pairs)
    turned = _toss(games, pairs & _among(strategies, BY_CHANCE), _among(strategies, LOSER_FIRST))
    shuffled = to_set(strategies == RANDOM)
    if watched:
        _watch_pots(games, beliefs, pairs, turned, shuffled)
    _store_pots(games, pairs, turned, shuffled, setup.logging)
    count_pairs_under(heads, pairs)
    for seat in range(2):
        note_pairs(heads, seat, pairs & having(heads, TAKER, seat), turned, shuffled)
    wars = _pick_up_wars(heads, games, beliefs, setup, 0 if plan.by_card else waiting & ~pairs)

    moved = pairs | wars
    laid, stopped = _lay_pairs(heads, games, beliefs, setup, moved, plan.by_round)
    write_heads(heads, games)
    _fetch_others(games, course, setup, first, pairs & ~laid)
    if watched:
        _watch_rounds(games, beliefs, heads.lost, laid | stopped)
    fought = 0 if plan.by_card else stopped
    closed = laid | _fight_each(games, beliefs, setup, fought, plan.by_round)

    closed *= not plan.shaping_scale
    plain = closed & laid & ~(wars * setup.logging)
    won = 0 if plan.redeal_at_once else moved & having(heads, STATUS, WIN)
    _leave_open(games, course, first, moved & ~closed & ~won, laid | fought)
    dealt, opened = _deal_again(tables, course, first, _EVERYONE & ~waiting if plan.by_round else 0)
    _count(games, course, report, first, closed)
    _close_each(tables, course, report, first, won)
    begun, closed = moved | dealt, closed | won | opened
    return plain, closed, _EVERYONE & ~begun, begun & ~closed


@compiled
def _close_each(tables: Tables, course: Course, report: Report, first: int, members: int) -> None:
    while members:
        member, members = pop_lowest(members)
        index, slot = first + member, course.slots[first + member]
        slot.stage = MOVING
        close_step(tables.games[index], tables.setups[0], course.plans[0], slot, report, index)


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


@inlined
def _among(strategies: Array, those: int) -> int:
    return to_set((strategies >= 0) & (those >> (strategies & 15) & 1 != 0))


@compiled
def _fetch_others(
    games: Rows[State], course: Course, setup: Setup, first: int, members: int
) -> None:
    while members:
        member, members = pop_lowest(members)
        fetch_for_war(games, member, setup)
        prefetch_soon(course.slots, first + member, 0, 1)


@compiled
def _fight_each(
    games: Rows[State], beliefs: Rows[Rows[Belief]], setup: Setup, members: int, last_asked: int
) -> int:
    """Play a round of any kind. Return the games whose pots wait for a seat up to `last_asked`."""
    waiting = 0
    while members:
        member, members = pop_lowest(members)
        game = games[member]
        fight_watched(game, beliefs[member], setup)
        waiting |= ((game.status == WAITING) & (game.taker <= last_asked)) << member
    return waiting


@inlined
def _choose(heads: Heads, course: Course, first: int) -> int:
    """Note each pot's strategy. Return the games that wait, but for those at their last step."""
    plan, strategies = course.plans[0], read(course.actions[first:])
    if plan.by_card:
        high, low = first_two(heads)
        strategies = strategies_for_pairs(strategies, high, low)
    elif plan.by_round:
        strategies = where(
            read(heads.fields[TAKER]) == 1, read(course.opponents[first:]), strategies
        )
    write(heads.strategies, strategies)
    waiting = having(heads, STATUS, WAITING)
    for member in range(WIDTH if plan.max_steps else 0):
        waiting &= ~((course.slots[first + member].steps + 1 >= plan.max_steps) << member)
    return waiting


@inlined
def _toss(games: Rows[State], members: int, turned: int) -> int:
    turned &= ~members
    while members:
        member, members = pop_lowest(members)
        turned |= coin(games[member].key, games[member].rounds) << member
    return turned


@compiled
def _watch_pots(
    games: Rows[State], beliefs: Rows[Rows[Belief]], members: int, turned: int, shuffled: int
) -> None:
    while members:
        member, members = pop_lowest(members)
        taker, high, low = waiting_pair(games[member])
        loser_first, is_shuffled = turned >> member & 1, shuffled >> member & 1 != 0
        watch_pair_go_under(
            beliefs[member][0], games[member], taker, high, low, loser_first, is_shuffled
        )


@compiled
def _store_pots(
    games: Rows[State], members: int, turned: int, shuffled: int, logging: bool
) -> None:
    while members:
        member, members = pop_lowest(members)
        game, loser_first = games[member], turned >> member & 1
        fetch_next(games, member, DECK_0)
        taker, high, low = waiting_pair(game)
        store_pair(game, taker, high, low, loser_first)
        if logging:
            fetch_next(games, member, LOG)
            log_pair(game, taker, high, low, loser_first, shuffled >> member & 1 != 0)


@compiled
def _pick_up_wars(
    heads: Heads, games: Rows[State], beliefs: Rows[Rows[Belief]], setup: Setup, members: int
) -> int:
    picked_up = 0
    while members:
        member, members = pop_lowest(members)
        game, strategy = games[member], heads.strategies[member]
        if is_small_war(game, strategy):
            pick_up_war(game, beliefs[member], setup, strategy)
            follow_pick_up(heads, member, game)
            game.laid[0] = game.laid[1] = 1  # for the pair that may follow
            picked_up |= 1 << member
    return picked_up


@inlined
def _lay_pairs(
    heads: Heads,
    games: Rows[State],
    beliefs: Rows[Rows[Belief]],
    setup: Setup,
    members: int,
    by_round: bool,
) -> tuple[int, int]:
    """Lay the pair that ends the step, if there is one. Return those games, and the rest that play.

    Unless a step is a round, that pair is seat 0's, and follows any that seat 1 takes.
    """
    members &= having(heads, STATUS, PLAYING)
    follow_rewinding(heads, _tidy(games, beliefs, members & untidy(heads)))
    if by_round:
        write(heads.lost, read(heads.lost) & 0)
        members = _look_at_next(heads, games, setup, members)
        laid = members & to_set(read(heads.card_0) != read(heads.card_1))
    else:
        strategies = read(heads.fields[STRATEGY + 1])
        most = least(least(read(heads.fields[SIZE]), read(heads.fields[SIZE + 1])) - 1, HALF)
        write(heads.most_lost, most & from_set(_among(strategies, HAS_SHORT_CUT & ~PILES_SHUFFLED)))
        members = _look_past_losses(heads, games, setup, members)
        laid = members & to_set(read(heads.card_1) < read(heads.card_0))
        losers = members & to_set(read(heads.lost) != 0)
        note_pairs(heads, 1, losers, _among(strategies, LOSER_FIRST), to_set(strategies == RANDOM))
    pass_rounds(heads, members, laid)
    return laid, members & ~laid


@compiled
def _look_at_next(heads: Heads, games: Rows[State], setup: Setup, members: int) -> int:
    """Count the round if it is a pair. Return the games that the round limit does not stop."""
    playing = members
    while members:
        member, members = pop_lowest(members)
        game = games[member]
        fetch_next(games, member, DECK_1)
        fetch_next_bottoms(games, member, setup)
        if game.rounds == setup.max_rounds:
            playing ^= 1 << member
            continue
        card_0, card_1 = game.cards[0, game.top[0]], game.cards[1, game.top[0]]
        heads.card_0[member], heads.card_1[member] = card_0, card_1
        game.rounds += card_0 != card_1
    return playing


@compiled
def _look_past_losses(heads: Heads, games: Rows[State], setup: Setup, members: int) -> int:
    """As `_look_at_next`, but first store the pairs that seat 1 takes in a row."""
    playing = members
    while members:
        member, members = pop_lowest(members)
        game = games[member]
        fetch_next(games, member, DECK_1)
        fetch_next_bottoms(games, member, setup)
        top, left = game.top[0] + 0, setup.max_rounds - game.rounds
        if left == 0:
            playing ^= 1 << member
            continue
        turned, most = turned_pairs(game, game.strategy[1])
        lost = count_lost_pairs(game, top, min(most, heads.most_lost[member], left - 1))
        card_0, card_1 = game.cards[0, top + lost], game.cards[1, top + lost]
        store(game.cards[1], top + heads.fields[SIZE + 1, member], lost_pots(game, top, turned))
        heads.lost[member], heads.card_0[member], heads.card_1[member] = lost, card_0, card_1
        game.rounds += lost + (card_0 > card_1)
    return playing


@compiled
def _tidy(games: Rows[State], beliefs: Rows[Rows[Belief]], members: int) -> int:
    left = members
    while left:
        member, left = pop_lowest(left)
        for observer in range(len(beliefs[member])):
            rewind_rings(beliefs[member][observer].cards, games[member])
            rewind_rings(beliefs[member][observer].joined, games[member])
        rewind(games[member])
    return members


@compiled
def _watch_rounds(
    games: Rows[State], beliefs: Rows[Rows[Belief]], lost: Array, members: int
) -> None:
    while members:
        member, members = pop_lowest(members)
        game, belief = games[member], beliefs[member][0]
        fetch_next_belief(beliefs, member, EARLY_LINES)
        laid = lost[member] + (game.status == WAITING)
        if laid:
            watch_pairs(belief, game, laid)
            watch_pairs_go_under(belief, game, laid, lost[member], game.strategy[1] == RANDOM)
            watch_pair_wait(belief, game.pot[0], game.pot[1])


@inlined
def _leave_open(games: Rows[State], course: Course, first: int, members: int, laid: int) -> None:
    while members:
        member, members = pop_lowest(members)
        slot = course.slots[first + member]
        slot.stage, slot.shown_round = MOVING, games[member].rounds - (laid >> member & 1)


@compiled
def _count(games: Rows[State], course: Course, report: Report, first: int, members: int) -> None:
    for member in range(WIDTH):
        game, index = games[member], first + member
        report.rounds[index], report.wars[index] = game.rounds, game.wars
    for member in range(WIDTH if course.plans[0].max_steps else 0):
        course.slots[first + member].steps += members >> member & 1
