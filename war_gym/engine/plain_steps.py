"""A short cut for the steps of `stepping` that end with a pair waiting, in the two-seat shape.

A group of games goes through each stage together. Every loop is short, so that its values stay in
registers and the processor overlaps its turns. Sets of the group's members are bit masks.
"""

from war_gym.engine.belief.habits import note_habit
from war_gym.engine.belief.pairs import (
    watch_pair_go_under,
    watch_pair_wait,
    watch_pairs,
    watch_pairs_go_under,
)
from war_gym.engine.belief.tables import Tables
from war_gym.engine.belief.tracking import Belief
from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.columns import WIDTH, read, to_set
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.lanes import store
from war_gym.engine.compiler.records import Array, Rows
from war_gym.engine.compiler.rows import prefetch
from war_gym.engine.course import MOVING, Course, Report, strategy_for_pot
from war_gym.engine.flow import fight_watched, pick_up_war
from war_gym.engine.game.chance import coin
from war_gym.engine.game.decks import rewind, rewind_rings
from war_gym.engine.game.fetching import (
    DECK_0,
    DECK_1,
    LOG,
    fetch_for_war,
    fetch_next,
    fetch_next_bottoms,
)
from war_gym.engine.game.log import log_pair
from war_gym.engine.game.pairs import (
    actions_matching_pair,
    count_lost_pairs,
    has_short_cuts,
    is_pair,
    is_tidy,
    leave_pair_waiting,
    lost_pots,
    pass_rounds,
    put_pair_under,
    turned_pairs,
    waiting_pair,
)
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import PLAYING, WAITING, State
from war_gym.engine.game.strategies import ASK, BY_CHANCE, HAS_SHORT_CUT, LOSER_FIRST, RANDOM
from war_gym.engine.game.wars import is_small_war
from war_gym.engine.observe.sight import Scratch


@inlined
def can_take_plain_steps(tables: Tables, course: Course) -> bool:
    is_watched_alone = len(tables.beliefs[0]) <= len(course.lenses[0].beliefs_read)
    quick = has_short_cuts(tables.games[0], tables.setups[0])
    return quick and is_watched_alone and not course.plans[0].notes_choices


@inlined
def take_plain_steps(
    tables: Tables, course: Course, report: Report, room: Scratch, first: int, end: int
) -> tuple[int, int, int, int]:
    """Return how many it has taken, and listed in `room`; and two sets of the other games.

    Those are the games that it has left alone, and those whose steps it has begun.
    """
    games, beliefs = tables.games[first:end], tables.beliefs[first:end]
    setup, plan, everyone = tables.setups[0], course.plans[0], (1 << end - first) - 1
    watched = len(course.lenses[0].beliefs_read) > 0 and len(beliefs[0]) > 0

    pairs = _choose(games, course, room.strategies, first)
    strategies = read(room.strategies)
    asked, shuffled = everyone & to_set(strategies < 0), to_set(strategies == RANDOM)
    pairs &= ~asked & to_set(HAS_SHORT_CUT >> (strategies & 15) & 1 != 0)
    turned = to_set(LOSER_FIRST >> (strategies & 15) & 1 != 0)
    turned = _toss(games, pairs & to_set(BY_CHANCE >> (strategies & 15) & 1 != 0), turned)
    if watched:
        _watch_pots(games, beliefs, pairs, turned, shuffled)
    _put_pots_under(games, pairs, turned, shuffled, setup.logging)
    _fetch_others(games, course, setup, first, everyone & ~pairs)
    wars = 0 if plan.by_card else everyone & ~pairs & ~asked
    wars = _pick_up_wars(games, beliefs, setup, room.strategies, wars)

    moved = pairs | wars
    if plan.by_round:
        laid, stopped = _lay_next(games, beliefs, setup, room.lost, moved)
    else:
        laid, stopped = _lay_own(games, beliefs, setup, room.lost, moved)
    _fetch_others(games, course, setup, first, pairs & ~laid)
    if watched:
        _watch_rounds(games, beliefs, room.lost, laid | stopped)
    fought = 0 if plan.by_card else stopped
    closed = laid | _fight_each(games, beliefs, setup, fought, plan.by_round)

    closed *= not plan.shaping_scale
    plain = closed & laid & ~(wars * setup.logging)
    _leave_open(games, course, first, moved & ~closed, laid | fought)
    _count(games, course, report, first, closed)
    return plain, closed, everyone & ~moved, moved & ~closed


@compiled
def _fetch_others(
    games: Rows[State], course: Course, setup: Setup, first: int, members: int
) -> None:
    while members:
        member, members = pop_lowest(members)
        fetch_for_war(games, member, setup)
        prefetch(course.slots, first + member, 0, 1)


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


@compiled
def _choose(games: Rows[State], course: Course, strategies: Array, first: int) -> int:
    """Note the strategy for each waiting pot, or else ASK. Return the set of the pairs."""
    pairs, max_steps = 0, course.plans[0].max_steps
    for member in range(len(games)):
        game, index = games[member], first + member
        is_last = max_steps != 0 and course.slots[index].steps + 1 >= max_steps
        waits = game.status == WAITING and not is_last
        strategies[member] = strategy_for_pot(game, course, index) if waits else ASK
        pairs |= is_pair(game) << member
    return pairs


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
def _put_pots_under(
    games: Rows[State], members: int, turned: int, shuffled: int, logging: bool
) -> None:
    while members:
        member, members = pop_lowest(members)
        game, loser_first, is_shuffled = (
            games[member],
            turned >> member & 1,
            shuffled >> member & 1 != 0,
        )
        fetch_next(games, member, DECK_0)
        taker, high, low = waiting_pair(game)
        note_habit(game, taker, actions_matching_pair(loser_first, is_shuffled), True)
        put_pair_under(game, taker, high, low, loser_first)
        if logging:
            fetch_next(games, member, LOG)
            log_pair(game, taker, high, low, loser_first, is_shuffled)


@compiled
def _pick_up_wars(
    games: Rows[State], beliefs: Rows[Rows[Belief]], setup: Setup, strategies: Array, members: int
) -> int:
    picked_up = 0
    while members:
        member, members = pop_lowest(members)
        if is_small_war(games[member], strategies[member]):
            pick_up_war(games[member], beliefs[member], setup, strategies[member])
            picked_up |= 1 << member
    return picked_up


@compiled
def _lay_next(
    games: Rows[State], beliefs: Rows[Rows[Belief]], setup: Setup, lost: Array, members: int
) -> tuple[int, int]:
    """Lay the next round if it is a pair. Return those games, and the others that go on."""
    laid = stopped = 0
    while members:
        member, members = pop_lowest(members)
        game, lost[member] = games[member], 0
        fetch_next(games, member, DECK_1)
        fetch_next_bottoms(games, member, setup)
        if _goes_on(game, beliefs, member, setup):
            card_0, card_1 = game.cards[0, game.top[0]] + 0, game.cards[1, game.top[0]] + 0
            if card_0 == card_1:
                stopped |= 1 << member
                continue
            pass_rounds(game, 0, 1)
            leave_pair_waiting(game, int(card_1 > card_0), max(card_0, card_1), min(card_0, card_1))
            laid |= 1 << member
    return laid, stopped


@compiled
def _lay_own(
    games: Rows[State], beliefs: Rows[Rows[Belief]], setup: Setup, lost: Array, members: int
) -> tuple[int, int]:
    """As `_lay_next`, but first play the pairs that seat 1 takes, and lay only one of seat 0's."""
    laid = stopped = 0
    while members:
        member, members = pop_lowest(members)
        game = games[member]
        fetch_next(games, member, DECK_1)
        fetch_next_bottoms(games, member, setup)
        if _goes_on(game, beliefs, member, setup):
            strategy, top = game.strategy[1] + 0, game.top[0] + 0
            count = lost[member] = count_lost_pairs(game, setup, strategy)
            high, low = game.cards[0, top + count] + 0, game.cards[1, top + count] + 0
            turned = turned_pairs(game, strategy)
            store(game.cards[1], top + game.size[1], lost_pots(game, top, turned))
            matches = actions_matching_pair(turned & 1, strategy == RANDOM)
            if ((game.fits_last[1] != matches) | (game.fits_plain[1] != matches)) * count:
                note_habit(game, 1, matches, True)
            if high > low:
                pass_rounds(game, count, 1)
                leave_pair_waiting(game, 0, high, low)
                laid |= 1 << member
            else:
                pass_rounds(game, count, 0)
                stopped |= 1 << member
    return laid, stopped


@inlined
def _goes_on(game: State, beliefs: Rows[Rows[Belief]], member: int, setup: Setup) -> bool:
    if game.status != PLAYING or game.rounds == setup.max_rounds:
        return False
    if not is_tidy(game):
        _tidy(game, beliefs[member])
    return True


@compiled
def _tidy(game: State, beliefs: Rows[Belief]) -> None:
    for observer in range(len(beliefs)):
        rewind_rings(beliefs[observer].cards, game)
        rewind_rings(beliefs[observer].joined, game)
    rewind(game)


@compiled
def _watch_rounds(
    games: Rows[State], beliefs: Rows[Rows[Belief]], lost: Array, members: int
) -> None:
    while members:
        member, members = pop_lowest(members)
        game, belief = games[member], beliefs[member][0]
        for line in (192, 320, 448, 576):
            prefetch(beliefs, member + WIDTH, line, line + 1)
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
    for member in range(len(games)):
        report.rounds[first + member], report.wars[first + member] = (
            games[member].rounds,
            games[member].wars,
        )
    for counts in (report.rounds, report.wars):
        prefetch(counts, first + WIDTH, 0, 8 * WIDTH)
    for member in range(len(games) if course.plans[0].max_steps else 0):
        course.slots[first + member].steps += members >> member & 1
