"""What the writer of a part is given. Each is compiled twice: for a plain sight, and for any."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from war_gym.engine.belief.tables import Tables
from war_gym.engine.belief.tracking import Belief
from war_gym.engine.belief.uncertainty import Uncertainty
from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.lanes import LANES
from war_gym.engine.compiler.records import Array, Float32, Record, Rows
from war_gym.engine.game.blocks import Blocks
from war_gym.engine.game.decks import card, pile_size, seat_after
from war_gym.engine.game.heads import Heads
from war_gym.engine.game.setup import FloatByRank, Setup
from war_gym.engine.game.state import WAITING, State
from war_gym.engine.game.strength import StrengthByRank

FORECAST_PLACES = 10  # the pot of a single war


class Forecast(Record):
    """What the next places under the viewer's deck meet in one world. All 0 without a pot."""

    war_cards: int  # how many of the places a war takes, up to its deciding card
    highest: int  # of the cards still to be placed
    lowest: int
    rivals: Annotated[Array, np.uint8, LANES]
    decisive: Annotated[Array, np.int16, 2]  # the first two rivals, or 0 for one laid face down


class Scratch(Record):
    """Room to work out a group of views."""

    # These two serve one view after another, so they stay in the cache.
    uncertainty: Uncertainty
    truth: Belief
    worlds: Annotated[Rows[State], State, "group"]
    forecasts: Annotated[Rows[Forecast], Forecast, "group"]
    guessed: int  # the set of the worlds in use
    blocks: Blocks
    heads: Heads  # for `plain`


class LensShape(NamedTuple):
    spans: np.dtype[Any]
    beliefs: int  # 1 if a writer reads one
    logs: int


class Lens(Record):
    """A view's constants."""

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


class Sight(NamedTuple):
    game: State
    seat: int
    belief: Belief  # only for parts that need `lay_out_belief`
    setup: Setup
    lens: Lens
    scratch: Scratch
    member: int  # of the group
    plain: bool  # a pair waits; or for a part that reads the log, it holds the last round's pair


class Group(NamedTuple):
    """Games that are observed together. Sets of them are bit masks."""

    tables: Tables
    seat: int
    lens: Lens
    scratch: Scratch
    indexes: Array  # by member: its place in the batch
    members: int
    plain: int  # those that are known to be


@inlined
def game_of(group: Group, member: int) -> State:
    return group.tables.games[group.indexes[member]]


@inlined
def belief_of(group: Group, member: int) -> Belief:
    if group.lens.remembers:
        return group.tables.beliefs[group.indexes[member]][group.seat]
    return group.scratch.truth


@inlined
def laid_by(sight: Sight, seat: int) -> int:
    return 1 if sight.plain else pile_size(sight.game, seat)


@inlined
def first_laid(sight: Sight, seat: int) -> int:
    """The first card of a seat's pile, or 0."""
    if sight.plain:
        return sight.game.pot[seat ^ sight.game.taker] + 0
    return card(sight.game, seat, -laid_by(sight, seat)) * (laid_by(sight, seat) > 0)


@inlined
def nth_seat(sight: Sight, turn: int) -> int:
    """Seats go round the table from the viewer."""
    return seat_after(sight.game, sight.setup, sight.seat, turn)


@inlined
def is_my_pot(sight: Sight) -> bool:
    return (sight.plain | (sight.game.status == WAITING)) & (sight.game.taker == sight.seat)
