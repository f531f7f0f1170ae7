"""Randomness without state: each draw is a hash of a key, a purpose and an index.

So a deal cannot depend on who plays it, nor a game on the thread or the code path that runs it.
"""

from itertools import product

import numpy as np

from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.lanes import LANES, load, permute, store
from war_gym.engine.compiler.records import Array

# The purposes of draws. A new one goes at the end.
GAMES, DEAL, SEATING, COINS, POT, SIDE_PILE, GUESS, HABIT, SAMPLE = range(9)
# By two places in a vector: the shuffle that swaps them.
_SWAPS = np.array(
    [
        {one: other, other: one}.get(lane, lane)
        for one, other, lane in product(range(LANES), repeat=3)
    ],
    np.uint8,
)


@inlined
def scramble(value: int) -> int:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = np.uint64(value)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(bits ^ (bits >> np.uint64(31))))


@inlined
def draw(key: int, purpose: int, index: int) -> int:
    """64 random bits. Eight purposes share a stream, and each further eight start a far one."""
    start = np.uint64(key) + np.uint64(scramble(purpose >> 3))
    step = np.uint64(index * 8 + (purpose & 7) + 1) * np.uint64(0x9E3779B97F4A7C15)
    return scramble(int(np.int64(start + step)))


@inlined
def below(bits: int, bound: int) -> int:
    """Turn the low 32 of `bits` into a number from 0 to bound - 1."""
    return (bits & 0xFFFFFFFF) * bound >> 32


@inlined
def coins(key: int, round_number: int) -> int:
    """A bit for this round, and for each of the rest of its 64, which one draw serves."""
    return draw(key, COINS, round_number >> 6) >> (round_number & 63)


@inlined
def coin(key: int, round_number: int) -> int:
    return coins(key, round_number) & 1


@compiled
def shuffle(ring: Array, first: int, count: int, key: int) -> None:
    """Fisher-Yates on `count` items of a ring, two swaps to a draw."""
    wrap = len(ring) - 1
    for last in range(count - 1, 0, -2):
        bits = draw(key, DEAL, last)
        swap(ring, (first + last) & wrap, (first + below(bits, last + 1)) & wrap)
        swap(ring, (first + last - 1) & wrap, (first + below(bits >> 32, last)) & wrap)


@compiled
def shuffle_cards(row: Array, first: int, count: int, key: int) -> None:
    """`shuffle` for bytes that have a vector's room, and do not wrap round.

    The last swaps would often wait for each other in memory, so they are made in a register.
    """
    last = count - 1
    while last >= LANES:
        bits = draw(key, DEAL, last)
        swap(row, first + last, first + below(bits, last + 1))
        swap(row, first + last - 1, first + below(bits >> 32, last))
        last -= 2
    store(row, first, shuffle_vector(load(row, first), last + 1, key))


@inlined
def shuffle_vector(cards: Array, count: int, key: int) -> Array:
    for last in range(count - 1, 0, -2):
        bits = draw(key, DEAL, last)
        cards = permute(cards, load(_SWAPS, (last * LANES + below(bits, last + 1)) * LANES))
        cards = permute(cards, load(_SWAPS, ((last - 1) * LANES + below(bits >> 32, last)) * LANES))
    return cards


@inlined
def swap(items: Array, one: int, other: int) -> None:
    items[one], items[other] = items[other], items[one]
