"""Short cuts for the commonest watched round: two players, no tie, no side piles.

They restate what `rounds`, `orders` and `memory` say of such a round, and are taken only in the
two-seat shape. tests/test_shapes.py holds them to the general code, game for game.
"""

from war_gym.engine.chance import coin, swap
from war_gym.engine.decks import card, place
from war_gym.engine.jit import inlined
from war_gym.engine.memory import learn
from war_gym.engine.orders import BY_CHANCE, LOSER_FIRST, ORDERED, RANDOM
from war_gym.engine.state import PLAYING, UNKNOWN, WAITING, WIN, Array, Game, Memory, Setup


@inlined
def is_duel(game: Game, setup: Setup) -> bool:
    return len(game.top) == 2 and not setup.side_piles


@inlined
def turn_up(game: Game, memories: Array) -> bool:
    """Fight a watched round unless it is a tie. Return whether it was fought."""
    card_0, card_1 = card(game, 0, 0), card(game, 1, 0)
    if card_0 == card_1:
        return False
    high, low = max(card_0, card_1), min(card_0, card_1)
    for watcher in range(len(memories)):
        memory = memories[watcher]
        _see_top(memory, game, 0, card_0)
        _see_top(memory, game, 1, card_1)
        memory.pot[0], memory.pot[1] = high, low
        memory.muddled[0] = memory.muddled[1] = False
    for seat in range(2):
        game.top[seat] = place(game, seat, 1)
        game.size[seat] -= 1
        game.laid[seat], game.face_up[seat, 0] = 1, True
    game.rounds += 1
    game.pot[0], game.pot[1] = high, low
    game.status, game.taker, game.pot_size, game.placed = WAITING, card_1 > card_0, 2, 0
    return True


@inlined
def _see_top(memory: Memory, game: Game, seat: int, rank: int) -> None:
    top = source = place(game, seat, 0)
    depth = 0
    while True:
        index = place(game, seat, depth)
        believed = memory.cards[seat, index] + 0
        if believed in (rank, UNKNOWN):
            source = index
        if believed == rank or not memory.joined[seat, index]:
            break
        depth += 1
    swap(memory.cards[seat], top, source)
    learn(memory, seat, top, rank)


@inlined
def put_pair_under(game: Game, memories: Array, strategy: int) -> int:
    """Pick up the pot of `turn_up`. Return the actions that the pick-up matches."""
    taker, shuffled = game.taker & 1, strategy == RANDOM
    loser_first = LOSER_FIRST >> strategy & 1
    if BY_CHANCE >> strategy & 1:
        loser_first = coin(game.key, game.rounds)
    first, second = place(game, taker, game.size[taker]), place(game, taker, game.size[taker] + 1)
    game.cards[taker, first] = game.pot[loser_first]
    game.cards[taker, second] = game.pot[1 - loser_first]
    for watcher in range(len(memories)):
        memory, seen_first = memories[watcher], loser_first * (not shuffled)
        memory.cards[taker, first] = game.pot[seen_first]
        memory.cards[taker, second] = game.pot[1 - seen_first]
        memory.joined[taker, first], memory.joined[taker, second] = shuffled, False
    game.size[taker] += 2
    game.status = PLAYING if game.size[1 - taker] else WIN
    return 1 << RANDOM if shuffled else ORDERED & (LOSER_FIRST ^ (loser_first - 1))
