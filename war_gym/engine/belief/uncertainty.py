"""A belief with each deck laid out from its top, and what must be guessed to play it out."""

from typing import Annotated

import numpy as np

from war_gym.engine.belief.tracking import Belief
from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.lanes import LANES, equal, join, load, lowest_bit, store
from war_gym.engine.compiler.records import Array, Record
from war_gym.engine.game.decks import seat_count, straighten
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import BySeat, Places, Rings, State

WORD = 32  # places that are scanned together, a bit each
EVERY_BYTE = 0x0101010101010101
Spots = Annotated[Array, np.uint16, "width"]  # each is seat * ring + depth


class Uncertainty(Record):
    holes: int  # places of unknown cards
    runs: int
    pool_size: int  # cards that could fill the holes
    cards: Rings
    joined: Rings
    holes_of: BySeat
    hole_spot: Spots
    run_spot: Spots
    run_size: Places
    pool: Annotated[Array, np.uint8, "padded_width"]


@inlined
def lay_out(uncertainty: Uncertainty, game: State, belief: Belief, setup: Setup) -> None:
    """Lay the remembered decks out, and list their holes. Runs stay as they are remembered."""
    holes = uncertainty.runs = uncertainty.pool_size = 0
    for seat in range(seat_count(game, setup)):
        top, size, cards = game.top[seat] + 0, game.size[seat] + 0, uncertainty.cards[seat]
        straighten(cards, belief.cards[seat], top, size)
        straighten(uncertainty.joined[seat], belief.joined[seat], top, size)
        earlier_holes = holes
        for start in range(0, size if belief.unseen_count else 0, WORD):
            unknown = _zeros(cards, start, size)
            while unknown:
                uncertainty.hole_spot[holes] = seat * len(cards) + start + lowest_bit(unknown)
                holes += 1
                unknown &= unknown - 1
        uncertainty.holes_of[seat] = holes - earlier_holes
    uncertainty.holes = holes
    if uncertainty.holes:
        pool_size = 0
        for rank in range(1, setup.top_rank + 1):
            same = join(rank * EVERY_BYTE, rank * EVERY_BYTE)
            store(uncertainty.pool, pool_size, same)
            for offset in range(LANES, belief.unseen[rank], LANES):
                store(uncertainty.pool, pool_size + offset, same)
            pool_size += belief.unseen[rank]
        uncertainty.pool_size = pool_size


@inlined
def list_runs(uncertainty: Uncertainty, game: State, setup: Setup) -> None:
    """After `lay_out`, have each world shuffle the runs anew."""
    for seat in range(seat_count(game, setup)):
        joined, first = uncertainty.joined[seat], 0
        for last in range(game.size[seat]):
            if not joined[last]:
                if last > first:
                    uncertainty.run_spot[uncertainty.runs] = seat * len(joined) + first
                    uncertainty.run_size[uncertainty.runs] = last + 1 - first
                    uncertainty.runs += 1
                first = last + 1


@inlined
def _zeros(row: Array, start: int, size: int) -> int:
    """A bit for each of a word of places from `start` that is in the deck and holds 0."""
    bits = 0
    for offset in range(0, WORD, LANES):
        bits |= equal(load(row, start + offset), join(0, 0)) << offset
    return bits & first_bits(size - start)


@inlined
def first_bits(count: int) -> int:
    return (1 << max(0, min(count, WORD))) - 1
