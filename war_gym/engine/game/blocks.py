"""Two fixed strategies, eight rounds at a time.

Decks are queues, so the next eight rounds are the top eight cards of each: one comparison finds
their winners and the first tie, and one shuffle for each deck packs what it won. This restates
`rounds` and `orders` for plain rounds and single wars, in the two-seat shape alone;
tests/test_shapes.py holds it to the general code, game for game.
"""

import numpy as np

from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.lanes import (
    LANES,
    count_bits,
    equal,
    greater,
    join,
    load,
    load_half,
    lowest_bit,
    permute,
    store,
)
from war_gym.engine.compiler.records import Array
from war_gym.engine.game.chance import COINS, POT, draw, shuffle
from war_gym.engine.game.decks import SMALL_DECK, copy_cards, straighten
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import ENDLESS, WIN, State
from war_gym.engine.game.strategies import (
    ACTION_COUNT,
    BACKWARDS,
    BY_CHANCE,
    HAS_SHORT_CUT,
    INTERLEAVED,
    LOSER_FIRST,
    MINE_LAST,
    RANDOM,
)

BLOCK = LANES // 2  # seat 0's cards fill the low lanes, and seat 1's the high ones


def _shuffles(rows: list[list[int]]) -> Array:
    return np.array([row + [0] * (LANES - len(row)) for row in rows], np.uint8).ravel()


def _war_order(action: int, taker: int, pile: int) -> list[int]:
    leader = taker ^ MINE_LAST >> action & 1
    lanes = BLOCK * np.array([[leader], [1 - leader]]) + np.arange(pile)
    order = lanes.ravel("F" if INTERLEAVED >> action & 1 else "C").tolist()
    return order[::-1] if BACKWARDS >> action & 1 else order


_SETS = range(1 << BLOCK)
# By a set of rounds: exchange the two cards of those rounds; pack those rounds' pairs together.
EXCHANGE = _shuffles(
    [[lane ^ BLOCK * (rounds >> lane % BLOCK & 1) for lane in range(LANES)] for rounds in _SETS]
)
PACK = _shuffles(
    [
        [at + side for at in range(BLOCK) if rounds >> at & 1 for side in (0, BLOCK)]
        for rounds in _SETS
    ]
)
WAR_ORDERS = _shuffles(
    [
        _war_order(action, taker, pile)
        for pile in range(BLOCK + 1)
        for action in range(ACTION_COUNT)
        for taker in (0, 1)
    ]
)


@compiled
def play_blocks(game: State, setup: Setup, most_cards: int) -> int:
    """Play until a round needs the general code, and return how many cards each seat laid."""
    deck_0, deck_1 = game.cards[0], game.cards[1]
    top_0, top_1, size_0, size_1 = (
        game.top[0] + 0,
        game.top[1] + 0,
        game.size[0] + 0,
        game.size[1] + 0,
    )
    strategy_0, strategy_1 = game.strategy[0] + 0, game.strategy[1] + 0
    if not HAS_SHORT_CUT >> strategy_0 & HAS_SHORT_CUT >> strategy_1 & 1:
        return 0
    rounds, left, pile = game.rounds, most_cards, setup.face_down + 2
    flips_0, flips_1 = _loser_first(strategy_0, 0), ~_loser_first(strategy_1, 0)
    flips_end = 0 if BY_CHANCE & (1 << strategy_0 | 1 << strategy_1) else ENDLESS + 2
    while size_0 > 0 and size_1 > 0 and left > 0:
        if max(top_0 + size_0, top_1 + size_1) + 2 * LANES > len(deck_0):
            _rewind(game, deck_0, top_0)
            _rewind(game, deck_1, top_1)
            top_0 = top_1 = 0
        if rounds + 1 >= flips_end:
            coins = draw(game.key, COINS, (rounds + 1) >> 6)
            flips_0, flips_1 = _loser_first(strategy_0, coins), ~_loser_first(strategy_1, coins)
            flips_end = ((rounds + 1) | 63) + 1

        reach = min(size_0, size_1, left, BLOCK, flips_end - rounds - 1)
        cards, ties, higher = _top_cards(deck_0, top_0, deck_1, top_1)
        laid, phase = lowest_bit(ties | 1 << reach), (rounds + 1) & 63
        won_0, won_1 = higher & (1 << laid) - 1, ~higher & (1 << laid) - 1
        store(deck_0, top_0 + size_0, _pack(cards, flips_0 >> phase, won_0))
        store(deck_1, top_1 + size_1, _pack(cards, flips_1 >> phase, won_1))
        gain = 2 * count_bits(won_0) - laid
        top_0, top_1, size_0, size_1 = top_0 + laid, top_1 + laid, size_0 + gain, size_1 - gain
        rounds, left = rounds + laid, left - laid
        if laid == reach:
            continue

        cards, ties, higher = _top_cards(deck_0, top_0, deck_1, top_1)
        if pile > min(size_0, size_1, left, BLOCK) or ties >> (pile - 1) & 1:
            break
        taker = ~higher >> (pile - 1) & 1
        strategy = game.strategy[taker] + 0
        if strategy >= ACTION_COUNT:
            break
        order = load(WAR_ORDERS, ((pile * ACTION_COUNT + strategy) * 2 + taker) * LANES)
        store(deck_0, top_0 + size_0, permute(cards, order))
        store(deck_1, top_1 + size_1, permute(cards, order))
        rounds, left, gain = rounds + 1, left - pile, pile - 2 * pile * taker
        game.wars += 1
        if strategy == RANDOM:
            bottom = top_1 + size_1 if taker else top_0 + size_0
            shuffle(game.cards[taker], bottom, 2 * pile, draw(game.key, POT, rounds))
        top_0, top_1, size_0, size_1 = top_0 + pile, top_1 + pile, size_0 + gain, size_1 - gain
    game.top[0], game.top[1], game.size[0], game.size[1] = top_0, top_1, size_0, size_1
    game.rounds = rounds
    if size_0 == 0 or size_1 == 0:
        game.status, game.taker = WIN, size_0 == 0
    return most_cards - left


@inlined
def _rewind(game: State, deck: Array, top: int) -> None:
    """Move a deck to the start of its ring, so that no load or store has to wrap round."""
    straighten(game.straight, deck, top, SMALL_DECK)
    copy_cards(deck, 0, game.straight, 0, SMALL_DECK)


@inlined
def _top_cards(deck_0: Array, top_0: int, deck_1: Array, top_1: int) -> tuple[Array, int, int]:
    """The next block of both decks, and a bit for each round that ties or that seat 0 wins."""
    cards_0, cards_1 = load_half(deck_0, top_0), load_half(deck_1, top_1)
    cards, rivals = join(cards_0, cards_1), join(cards_1, cards_0)
    return cards, equal(cards, rivals), greater(cards, rivals)


@inlined
def _loser_first(strategy: int, coins: int) -> int:
    """A bit for each of 64 rounds."""
    return coins if BY_CHANCE >> strategy & 1 else -(LOSER_FIRST >> strategy & 1)


@inlined
def _pack(cards: Array, flips: int, won: int) -> Array:
    ordered = permute(cards, load(EXCHANGE, (flips & 255) * LANES))
    return permute(ordered, load(PACK, won * LANES))
