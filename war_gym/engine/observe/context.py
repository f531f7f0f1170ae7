"""What the writer of a part is given. Each is compiled twice: for a pair, and for any pot."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from war_gym.engine.compiler import Array, Record, Rows, inlined
from war_gym.engine.compiler.records import Float32
from war_gym.engine.compiler.simd_cards import LANES
from war_gym.engine.fast.blocks import Blocks
from war_gym.engine.fast.groups import Columns
from war_gym.engine.game.decks import card, pile_size, seat_after
from war_gym.engine.game.state import WAITING, Setup
from war_gym.engine.search.strength import StrengthByRank
from war_gym.engine.search.worlds import Uncertainty
from war_gym.engine.tables import Belief, Tables, Tracked
from war_gym.limits import MAX_CARDS, MAX_RANK

FORECAST_PLACES = 10  # the pot of a single war
FloatByRank = Annotated[Array, np.float32, MAX_RANK + 1]


class Forecast(Record):
    """What the next places under the viewer's deck meet in one world. All 0 without a pot."""

    war_cards: int  # how many of the places a war takes, up to its deciding card
    highest: int  # of the cards still to be placed
    lowest: int
    rivals: Annotated[Array, np.uint8, LANES]  # by place: the highest card of the other seats
    lowest_up: int  # a bit for each place at which one of those has the lowest rank
    decisive: Annotated[Array, np.int16, 2]  # the first two rivals, or 0 for one laid face down


class Scratch(Record):
    """Space to work out a group of views."""

    # These two serve one view after another, so they stay in the cache.
    uncertainty: Uncertainty
    truth: Belief
    worlds: Annotated[Rows[Tracked], Tracked, "group"]
    forecasts: Annotated[Rows[Forecast], Forecast, "group"]
    guessed: int  # the set of the worlds in use
    blocks: Blocks
    columns: Columns  # for the step itself


class SpecShape(NamedTuple):
    spans: np.dtype[Any]
    beliefs: int  # 1 if a writer reads one
    logs: int


class Spec(Record):
    """An observation spec: a view's constants, as compiled code reads them."""

    spans: Annotated[Any, "spans"]  # where each part lies
    beliefs_read: Annotated[Array, np.uint8, "beliefs"]  # only the lengths of these two count
    logs_read: Annotated[Array, np.uint8, "logs"]
    sees_all: bool
    remembers: bool
    fits_bytes: bool  # whether `strength_bytes` has every rank
    total_strength: int
    per_strength: Float32
    strength: StrengthByRank
    strength_bytes: Annotated[Array, np.uint8, 2, LANES]  # low and high, for ranks below LANES
    relative_strength: FloatByRank
    level: FloatByRank  # a rank as observations show it
    per_level: Float32
    per_copy: FloatByRank
    per_card: Annotated[Array, np.float32, MAX_CARDS + 1]  # by number of cards: their share


class Context(NamedTuple):
    game: Tracked
    seat: int
    belief: Belief  # only for parts that need `lay_out_belief`
    setup: Setup
    spec: Spec
    scratch: Scratch
    member: int  # of the group
    is_pair: bool  # a pair waits; or for a part that reads the log, it holds the last round's pair


class Group(NamedTuple):
    """Games that are observed together. Sets of them are bit masks."""

    tables: Tables
    seat: int
    spec: Spec
    scratch: Scratch
    indexes: Array  # by member: its place in the batch
    members: int
    pairs: int  # those known to have a pair on the table, and in the log if one is kept


@inlined
def laid_by(context: Context, seat: int) -> int:
    return 1 if context.is_pair else pile_size(context.game, seat)


@inlined
def first_laid(context: Context, seat: int) -> int:
    """The first card of a seat's pile, or 0."""
    if context.is_pair:
        return context.game.pot[seat ^ context.game.taker] + 0
    return card(context.game, seat, -laid_by(context, seat)) * (laid_by(context, seat) > 0)


@inlined
def nth_seat(context: Context, turn: int) -> int:
    """Seats go round the table from the viewer."""
    return seat_after(context.game, context.setup, context.seat, turn)


@inlined
def is_my_pot(context: Context) -> bool:
    has_pot = context.is_pair | (context.game.status == WAITING)
    return has_pot & (context.game.taker == context.seat)
