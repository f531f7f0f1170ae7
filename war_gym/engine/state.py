"""The records that compiled code works on.

Their arrays have a fixed shape, which Numba turns into constants. Three shapes cover every game,
so the same source compiles to a compact two-player engine and to roomier general ones.
"""

from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from war_gym.engine.lanes import LANES
from war_gym.limits import MAX_CARDS, MAX_PLAYERS, MAX_RANK

Array: TypeAlias = np.ndarray[Any, Any]
# One record each of the dtypes below, whose fields compiled code reads as attributes.
Game: TypeAlias = Any
Memory: TypeAlias = Any
Setup: TypeAlias = Any
Doubts: TypeAlias = Any
Scratch: TypeAlias = Any

# Game.status. At WAITING a pot lies on the table for its taker to put under.
PLAYING, WAITING, WIN, DRAW, LIMIT, CYCLE = range(6)
OUTCOMES = {WIN: "win", DRAW: "draw", LIMIT: "limit", CYCLE: "cycle"}
NOBODY = -1
UNKNOWN = 0  # in place of a rank
ENDLESS = 2**62
FLAG = np.uint8  # Numba has no arrays of bool inside records


class Shape(NamedTuple):
    seats: int
    width: int  # a power of two, above every rank and with room for every card
    ring: int  # the length of a deck's ring buffer


SHAPES = (Shape(2, 64, 128), Shape(MAX_PLAYERS, 64, 64), Shape(MAX_PLAYERS, MAX_CARDS, MAX_CARDS))


def smallest_shape(players: int, deck: list[int]) -> Shape:
    width = max(len(deck), max(deck) + 1)
    return next(shape for shape in SHAPES if shape.seats >= players and shape.width >= width)


def record(**fields: Any) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


@cache
def game_dtype(shape: Shape) -> np.dtype[Any]:
    seats, width, ring = shape
    return record(
        key=np.int64,  # all of this game's chance follows from it
        rounds=np.int64,
        wars=np.int64,
        status=np.int64,
        taker=np.int64,  # of the latest pot, and so the winner of a won game
        pot_size=np.int64,
        placed=np.int64,  # how much of `order` a taker who goes card by card has settled
        top=(np.int16, seats),  # where each deck starts in its ring
        size=(np.int16, seats),
        laid=(np.int16, seats),  # the size of each pile, which lies just before `top`
        strategy=(np.int16, seats),
        # Sets of actions, a bit each, that match a seat's pick-ups. Everyone sees these.
        fits_last=(np.int16, seats),
        fits_plain=(np.int16, seats),  # all of its pots that had no war
        fits_all=(np.int16, seats),
        aside=(np.int16, seats),  # how many cards at the bottom of the ring are a side pile
        reshuffled=(np.int16, seats),  # the size of a side pile that was shuffled in this round
        number=np.int64,
        cards=(np.uint8, (seats, ring)),
        pot=(np.uint8, width),  # the taker's pile, then the next seat's, and so on
        player=(np.int32, seats),  # who sits in each seat; an index that only the caller reads
        face_up=(FLAG, (seats, width)),  # by place in the pile
        order=(np.int16, width),  # places in `pot`, in the order in which they go under
        spare=(np.int16, width),
        straight=(np.uint8, width),  # room to unwind a ring
    )


@cache
def memory_dtype(shape: Shape) -> np.dtype[Any]:
    seats, width, ring = shape
    return record(
        unseen_count=np.int64,
        unseen=(np.int16, min(width, MAX_RANK + 1)),  # by rank: cards that have no known place
        cards=(np.uint8, (seats, ring)),  # place for place as Game.cards, or UNKNOWN
        joined=(FLAG, (seats, ring)),  # this place was shuffled together with the next
        pot=(np.uint8, width),
        muddled=(FLAG, width),  # this card of the pot is in it, but not surely at this place
    )


@cache
def doubts_dtype(shape: Shape) -> np.dtype[Any]:
    """A memory with each deck laid out from its top, and what must be guessed to play it out."""
    seats, width, ring = shape
    return record(
        holes=np.int64,  # places of unknown cards
        runs=np.int64,
        pool_size=np.int64,  # cards that could fill the holes
        cards=(np.uint8, (seats, ring)),
        joined=(FLAG, (seats, ring)),
        holes_of=(np.int16, seats),
        hole_spot=(np.int16, width),  # a spot is seat * ring + depth
        run_spot=(np.int16, width),
        run_size=(np.int16, width),
        pool=(np.uint8, width + LANES),
    )


@cache
def scratch_dtype(shape: Shape) -> np.dtype[Any]:
    """Room to work out one view."""
    return record(doubts=doubts_dtype(shape), dream=game_dtype(shape), truth=memory_dtype(shape))


# The rules, and what follows from them.
SETUP = record(
    players=np.int64,
    face_down=np.int64,
    short=np.int64,
    only_tied_fight=np.bool_,
    side_piles=np.bool_,
    seat_0_ends_game=np.bool_,  # stop once seat 0 is out, whoever else plays on
    decks_given=np.bool_,
    max_rounds=np.int64,
    deck_size=np.int64,
    top_rank=np.int64,
    total_strength=np.int64,
    per_strength=np.float32,
    per_level=np.float32,
    given_sizes=(np.int64, MAX_PLAYERS),
    given_cards=(np.uint8, MAX_CARDS),
    deck=(np.uint8, MAX_CARDS),
    per_card=(np.float32, MAX_CARDS + 1),  # by number of cards: their share of the deck
    # The rest are by rank.
    copies=(np.int16, MAX_RANK + 1),
    strength=(np.int32, MAX_RANK + 1),
    relative_strength=(np.float32, MAX_RANK + 1),
    level=(np.float32, MAX_RANK + 1),  # as observations show it
    per_copy=(np.float32, MAX_RANK + 1),
)
