"""The record of a game.

Its arrays have a fixed shape, which Numba turns into constants. Three shapes cover every game,
so the same source compiles to a compact two-player engine and to roomier general ones.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from war_gym.engine.compiler.columns import WIDTH
from war_gym.engine.compiler.lanes import LANES
from war_gym.engine.compiler.records import FLAG, Array, Packed, Record
from war_gym.limits import MAX_CARDS, MAX_PLAYERS, MAX_RANK

# State.status. At WAITING a pot lies on the table for its taker to put under. At STALLED the piles
# of a drawn round are still on the table, to be looked at.
PLAYING, WAITING, WIN, DRAW, LIMIT, CYCLE, STALLED = range(7)
OUTCOMES = {WIN: "win", DRAW: "draw", LIMIT: "limit", CYCLE: "cycle"}
NOBODY = -1
UNKNOWN = 0  # in place of a rank
ENDLESS = 2**62


class Shape(NamedTuple):
    seats: int
    width: int  # a power of two, above every rank and with room for every card
    ring: int  # the length of a deck's ring buffer

    @property
    def ranks(self) -> int:
        return min(self.width, MAX_RANK + 1)

    @property
    def group(self) -> int:
        """How many games of a batch take turns at each stage of a step."""
        return WIDTH if self.seats == 2 else 1

    @property
    def padded_width(self) -> int:
        """With room for a whole vector to be stored at the last place."""
        return self.width + LANES


SHAPES = (Shape(2, 64, 128), Shape(MAX_PLAYERS, 64, 64), Shape(MAX_PLAYERS, MAX_CARDS, MAX_CARDS))


def smallest_shape(players: int, deck: Sequence[int]) -> Shape:
    width = max(len(deck), max(deck) + 1)
    return next(shape for shape in SHAPES if shape.seats >= players and shape.width >= width)


Short = Annotated[int, np.int16]
BySeat = Annotated[Array, np.int16, "seats"]
Rings = Annotated[Array, np.uint8, "seats", "ring"]
Cards = Annotated[Array, np.uint8, "width"]
Places = Annotated[Array, np.int16, "width"]


class Log(Packed):
    """The latest round that was picked up. It is kept only under `Setup.logging`."""

    number: int
    taker: Short
    size: Short
    shuffled: bool
    laid: BySeat
    entries: Annotated[Array, np.int32, "width"]  # a card each, as they went under; see `log`


class Lap(Record):
    """How far `laps` is to play a game: until `seat` has laid `cards` more, or to `last_round`."""

    seat: int
    cards: int
    last_round: int


class State(Record):
    """One game, with every hidden card. What a plain round needs comes first, in one cache line."""

    key: int  # all of this game's chance follows from it
    rounds: int
    wars: int
    laid: BySeat  # the size of each pile, which lies just before `top`
    placed: Short  # how much of `order` a taker who goes card by card has settled
    status: Short  # from here to the first two cards of the pot is the head; see `heads`
    taker: Short  # of the latest pot, and so the winner of a won game
    pot_size: Short
    top: BySeat  # where each deck starts in its ring
    size: BySeat
    strategy: BySeat
    # Sets of actions, a bit each, that match a seat's pick-ups. Everyone sees these.
    fits_last: BySeat
    fits_plain: BySeat  # all of its pots that had no war
    fits_all: BySeat
    pot: Cards  # the taker's pile, then the next seat's, and so on
    aside: BySeat  # how many cards at the bottom of the ring are a side pile
    cards: Rings
    log: Log
    seed: int
    number: int
    announced: int  # the latest round that the players who follow the game were shown
    deals: Annotated[int, np.int32]  # how many games this record has begun
    reshuffled: BySeat  # the size of a side pile that was shuffled in this round
    player: Annotated[Array, np.int32, "seats"]  # who sits in each seat, as the caller counts them
    face_up: Annotated[Array, FLAG, "seats", "width"]  # by place in the pile; the first always is
    lap: Lap
    order: Places  # places in `pot`, in the order in which they go under
    other_order: Places  # room to work out a second order
    straight: Cards  # room to unwind a ring
