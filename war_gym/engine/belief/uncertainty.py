"""A belief with each deck laid out from its top, and what must be guessed to play it out."""

from typing import Annotated

import numpy as np

from war_gym.engine.belief.tracking import Belief
from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.columns import WIDTH, places, read_bytes, to_set
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.lanes import LANES, repeat, store
from war_gym.engine.compiler.records import Array, Record
from war_gym.engine.game.decks import seat_count, straighten
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import UNKNOWN, BySeat, Places, Rings, State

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
    uncertainty.holes = uncertainty.runs = uncertainty.pool_size = 0
    for seat in range(seat_count(game, setup)):
        top, size, uncertainty.holes_of[seat] = game.top[seat] + 0, game.size[seat] + 0, 0
        straighten(uncertainty.cards[seat], belief.cards[seat], top, size)
        straighten(uncertainty.joined[seat], belief.joined[seat], top, size)
    if belief.unseen_count:
        _list_holes(uncertainty, game, belief, setup)


@compiled
def _list_holes(uncertainty: Uncertainty, game: State, belief: Belief, setup: Setup) -> None:
    holes = pool_size = 0
    for seat in range(seat_count(game, setup)):
        cards, size, earlier_holes = uncertainty.cards[seat], game.size[seat] + 0, holes
        for start in range(0, size, WIDTH):
            unknown = to_set((read_bytes(cards, start) == UNKNOWN) & (places() < size - start))
            while unknown:
                depth, unknown = pop_lowest(unknown)
                uncertainty.hole_spot[holes] = seat * len(cards) + start + depth
                holes += 1
        uncertainty.holes_of[seat] = holes - earlier_holes
    for rank in range(UNKNOWN + 1, setup.top_rank + 1 if holes else 0):  # given decks may have a 1
        same, copies = repeat(rank), belief.unseen[rank]
        store(uncertainty.pool, pool_size, same)
        for offset in range(LANES, copies, LANES):
            store(uncertainty.pool, pool_size + offset, same)
        pool_size += copies
    uncertainty.holes, uncertainty.pool_size = holes, pool_size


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
