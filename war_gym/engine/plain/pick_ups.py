"""Put a group's waiting pots under, each by its strategy in `Heads.strategies`."""

from war_gym.engine.belief.habits import note_pairs
from war_gym.engine.belief.pairs import (
    watch_pair_go_under,
)
from war_gym.engine.belief.tracking import Belief
from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.columns import read, to_set
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.records import Rows
from war_gym.engine.fetching import (
    DECK_0,
    LOG,
    fetch_next,
)
from war_gym.engine.flow import pick_up_war
from war_gym.engine.game.chance import coin
from war_gym.engine.game.heads import (
    POT_SIZE,
    TAKER,
    Heads,
    among,
    count_pairs_under,
    first_two,
    follow_pick_up,
    having,
)
from war_gym.engine.game.log import log_pair
from war_gym.engine.game.pairs import (
    store_pair,
    waiting_pair,
)
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import State
from war_gym.engine.game.strategies import (
    BY_CHANCE,
    HAS_SHORT_CUT,
    LOSER_FIRST,
    RANDOM,
    SORTED,
)
from war_gym.engine.game.wars import is_small_war


@inlined
def find_pairs(heads: Heads, waiting: int) -> int:
    """As `can_pick_up_pair`."""
    strategies, (high, low) = read(heads.strategies), first_two(heads)
    pairs = waiting & having(heads, POT_SIZE, 2) & among(strategies, HAS_SHORT_CUT)
    return pairs & (to_set(high != low) | ~among(strategies, SORTED))


@inlined
def pick_up_pairs(
    heads: Heads,
    games: Rows[State],
    beliefs: Rows[Rows[Belief]],
    setup: Setup,
    pairs: int,
    watched: bool,
) -> None:
    """As `pick_up_pair`."""
    strategies = read(heads.strategies)
    turned = _toss(games, pairs & among(strategies, BY_CHANCE), among(strategies, LOSER_FIRST))
    shuffled = to_set(strategies == RANDOM)
    if watched:
        _watch_pots(games, beliefs, pairs, turned, shuffled)
    _store_pots(games, pairs, turned, shuffled, setup.logging)
    count_pairs_under(heads, pairs)
    for seat in range(2):
        note_pairs(heads, seat, pairs & having(heads, TAKER, seat), turned, shuffled)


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
def pick_up_wars(
    heads: Heads, games: Rows[State], beliefs: Rows[Rows[Belief]], setup: Setup, members: int
) -> int:
    """Return those that had a short cut."""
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
