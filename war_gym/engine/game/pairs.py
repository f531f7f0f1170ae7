"""Short cuts for the commonest round: two players, no tie, no side piles.

They restate what `rounds` and `orders` say of such a round, and are taken only in the two-seat
shape. tests/test_shapes.py holds them to the general code, game for game.
"""

from war_gym.engine.compiler.jit import inlined
from war_gym.engine.game.chance import coin
from war_gym.engine.game.decks import place
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import PLAYING, WAITING, WIN, State
from war_gym.engine.game.strategies import BY_CHANCE, LOSER_FIRST, ORDERED, RANDOM


@inlined
def has_short_cuts(game: State, setup: Setup) -> bool:
    return len(game.top) == 2 and not setup.side_piles


@inlined
def is_pair(game: State) -> bool:
    """Whether the waiting pot is that of such a round."""
    return (game.pot_size == 2) & (game.pot[0] != game.pot[1])


@inlined
def turn_up_pair(game: State, card_0: int, card_1: int) -> int:
    """Fight a round whose top cards differ, and return its taker."""
    top_0, top_1, taker = place(game, 0, 1), place(game, 1, 1), int(card_1 > card_0)
    game.top[0], game.top[1], game.laid[0], game.laid[1] = top_0, top_1, 1, 1
    game.size[0] -= 1
    game.size[1] -= 1
    game.rounds += 1
    game.pot[0], game.pot[1] = max(card_0, card_1), min(card_0, card_1)
    game.status, game.taker, game.pot_size, game.placed = WAITING, taker, 2, 0
    return taker


@inlined
def puts_loser_first(game: State, strategy: int) -> int:
    if BY_CHANCE >> strategy & 1:
        return coin(game.key, game.rounds)
    return LOSER_FIRST >> strategy & 1


@inlined
def put_pair_under(game: State, taker: int, loser_first: int) -> None:
    size_0, size_1, high, low = game.size[0] + 0, game.size[1] + 0, game.pot[0], game.pot[1]
    bottom, wrap = game.top[taker] + game.size[taker], len(game.cards[0]) - 1
    game.cards[taker, (bottom + loser_first) & wrap] = high
    game.cards[taker, (bottom + 1 - loser_first) & wrap] = low
    size_0, size_1 = size_0 + 2 - 2 * taker, size_1 + 2 * taker
    game.size[0], game.size[1] = size_0, size_1
    game.status = PLAYING if min(size_0, size_1) else WIN


@inlined
def actions_matching_pair(loser_first: int, shuffled: bool) -> int:
    return 1 << RANDOM if shuffled else ORDERED & (LOSER_FIRST ^ (loser_first - 1))
