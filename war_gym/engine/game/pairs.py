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
def turn_up_pair(game: State, card_0: int, card_1: int) -> None:
    """Fight a round whose top cards differ."""
    for seat in range(2):
        game.top[seat] = place(game, seat, 1)
        game.size[seat] -= 1
        game.laid[seat], game.face_up[seat, 0] = 1, True
    game.rounds += 1
    game.pot[0], game.pot[1] = max(card_0, card_1), min(card_0, card_1)
    game.status, game.taker, game.pot_size, game.placed = WAITING, card_1 > card_0, 2, 0


@inlined
def puts_loser_first(game: State, strategy: int) -> int:
    if BY_CHANCE >> strategy & 1:
        return coin(game.key, game.rounds)
    return LOSER_FIRST >> strategy & 1


@inlined
def put_pair_under(game: State, first: int, second: int, loser_first: int) -> None:
    """`first` and `second` are the next places in the taker's ring."""
    taker = game.taker & 1
    game.cards[taker, first] = game.pot[loser_first]
    game.cards[taker, second] = game.pot[1 - loser_first]
    game.size[taker] += 2
    game.status = PLAYING if game.size[1 - taker] else WIN


@inlined
def actions_matching_pair(loser_first: int, shuffled: bool) -> int:
    return 1 << RANDOM if shuffled else ORDERED & (LOSER_FIRST ^ (loser_first - 1))
