"""Short cuts for the commonest round: two players, no tie, no side piles.

They restate what `rounds` and `orders` say of such a round, and are taken only in the two-seat
shape. tests/test_shapes.py holds them to the general code, game for game.
"""

import numpy as np

from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.lanes import LANES, blend, greater, load, lowest_bit, permute
from war_gym.engine.game.chance import coin
from war_gym.engine.game.decks import ROTATIONS, load_around, place, store_around
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import PLAYING, WAITING, WIN, State
from war_gym.engine.game.strategies import BY_CHANCE, HAS_SHORT_CUT, LOSER_FIRST, ORDERED, RANDOM

HALF = LANES // 2
# The halves of a vector, card about: from the low half first, or from the high.
_ZIPS = np.array([[at // 2 + HALF * (at % 2 ^ z) for at in range(LANES)] for z in (0, 1)], np.uint8)


@inlined
def has_short_cuts(game: State, setup: Setup) -> bool:
    return len(game.top) == 2 and not setup.side_piles


@inlined
def can_pick_up_pair(game: State, setup: Setup, strategy: int) -> bool:
    """Whether the waiting pot is that of such a round, and `strategy` has a short cut."""
    is_pair = (game.pot_size == 2) & (game.pot[0] != game.pot[1])
    return bool(has_short_cuts(game, setup) & is_pair & HAS_SHORT_CUT >> strategy & 1)


@inlined
def waiting_pair(game: State) -> tuple[int, int, int]:
    """The taker, the higher card and the lower."""
    return game.taker & 1, game.pot[0] + 0, game.pot[1] + 0


@inlined
def lay_pair(game: State) -> None:
    """Begin a round whose top cards differ."""
    top_0, top_1 = place(game, 0, 1), place(game, 1, 1)
    game.top[0], game.top[1] = top_0, top_1
    game.size[0] -= 1
    game.size[1] -= 1
    game.rounds += 1


@inlined
def leave_pair_waiting(game: State, taker: int, high: int, low: int) -> None:
    game.laid[0], game.laid[1], game.pot[0], game.pot[1] = 1, 1, high, low
    game.status, game.taker, game.pot_size, game.placed = WAITING, taker, 2, 0


@inlined
def puts_loser_first(game: State, strategy: int) -> int:
    if BY_CHANCE >> strategy & 1:
        return coin(game.key, game.rounds)
    return LOSER_FIRST >> strategy & 1


@inlined
def put_pair_under(game: State, taker: int, high: int, low: int, loser_first: int) -> None:
    size_0, size_1 = game.size[0] + 2 - 2 * taker, game.size[1] + 2 * taker
    bottom, wrap = game.top[taker] + game.size[taker], len(game.cards[0]) - 1
    game.cards[taker, (bottom + loser_first) & wrap] = high
    game.cards[taker, (bottom + 1 - loser_first) & wrap] = low
    game.size[0], game.size[1], game.taker = size_0, size_1, taker
    game.status = PLAYING if min(size_0, size_1) else WIN


@inlined
def lose_pairs(game: State, setup: Setup, loser_first: int) -> int:
    """Play at once the next few rounds that seat 1 takes, and return how many.

    No branch hangs on a card. The last round of a game is left to be played as any other.
    """
    top_0, top_1, size_0, size_1 = game.top[0], game.top[1], game.size[0], game.size[1]
    cards = blend(load_around(game.cards[1], top_1), load_around(game.cards[0], top_0 - HALF), HALF)
    lost = greater(cards, permute(cards, load(ROTATIONS, HALF)))
    most = min(min(size_0 - 1, size_1), min(setup.max_rounds - game.rounds - 1, HALF))
    count = lowest_bit(~lost | 1 << max(most, 0))
    store_around(game.cards[1], top_1 + size_1, permute(cards, load(_ZIPS[loser_first], 0)))
    game.top[0], game.top[1] = place(game, 0, count), place(game, 1, count)
    game.size[0], game.size[1] = size_0 - count, size_1 + count
    game.rounds += count
    return count


@inlined
def actions_matching_pair(loser_first: int, shuffled: bool) -> int:
    return 1 << RANDOM if shuffled else ORDERED & (LOSER_FIRST ^ (loser_first - 1))
