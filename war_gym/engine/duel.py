"""Short cuts for the commonest round: two players, no tie, no side piles.

They restate what `rounds`, `orders` and `memory` say of such a round, and are taken only in the
two-seat shape. tests/test_shapes.py holds them to the general code, game for game.
"""

from war_gym.engine.chance import COINS, coin, draw, swap
from war_gym.engine.decks import card, place
from war_gym.engine.jit import compiled, inlined
from war_gym.engine.memory import learn
from war_gym.engine.orders import BY_CHANCE, LOSER_FIRST, ORDERED, RANDOM
from war_gym.engine.state import PLAYING, UNKNOWN, WAITING, WIN, Array, Game, Memory, Setup


@inlined
def is_duel(game: Game, setup: Setup) -> bool:
    return len(game.top) == 2 and not setup.side_piles


@compiled
def race(game: Game, most_rounds: int) -> int:
    """Play unwatched rounds between fixed strategies until a tie. Return how many were played."""
    cards, wrap = game.cards, len(game.pot) - 1
    top_0, top_1 = game.top[0] + 0, game.top[1] + 0
    end_0, end_1 = top_0 + game.size[0], top_1 + game.size[1]
    played, tied = 0, False
    while not tied and played < most_rounds and top_0 + played < end_0 and top_1 + played < end_1:
        # A bit for each round of this stretch: does seat 0's card go second, if that seat wins?
        next_round = game.rounds + played + 1
        coins = draw(game.key, COINS, next_round >> 6) >> (next_round & 63)
        second_0 = _loser_first_bits(game.strategy[0], coins)
        differs = second_0 ^ ~_loser_first_bits(game.strategy[1], coins)
        stop = min(most_rounds, played + 64 - (next_round & 63))
        while (played - stop) & (top_0 + played - end_0) & (top_1 + played - end_1) < 0:
            card_0, card_1 = cards[0, (top_0 + played) & wrap], cards[1, (top_1 + played) & wrap]
            if card_0 == card_1:
                tied = True
                break
            # Arithmetic in place of branches, since no predictor can guess who wins.
            taker = (card_1 > card_0) + 0
            second = (second_0 ^ differs & taker) & 1
            end = end_0 ^ (end_0 ^ end_1) & -taker
            cards[taker, (end + second) & wrap] = card_0
            cards[taker, (end + 1 - second) & wrap] = card_1
            end_0 += 2 - 2 * taker
            end_1 += 2 * taker
            second_0 >>= 1
            differs >>= 1
            played += 1
    game.rounds += played
    game.top[0], game.top[1] = (top_0 + played) & wrap, (top_1 + played) & wrap
    game.size[0], game.size[1] = end_0 - top_0 - played, end_1 - top_1 - played
    if game.size[0] == 0 or game.size[1] == 0:
        game.status, game.taker = WIN, game.size[0] == 0
    return played


@inlined
def _loser_first_bits(strategy: int, coins: int) -> int:
    return coins if BY_CHANCE >> strategy & 1 else -(LOSER_FIRST >> strategy & 1)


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
        believed = memory.cards[seat, index]
        if believed == rank or believed == UNKNOWN:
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
        memory.saw_shuffle |= shuffled
    game.size[taker] += 2
    game.status = PLAYING if game.size[1 - taker] else WIN
    return 1 << RANDOM if shuffled else ORDERED & (LOSER_FIRST ^ (loser_first - 1))
