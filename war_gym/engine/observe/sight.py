"""What the writer of a part is given."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from war_gym.engine.belief.tables import Tables
from war_gym.engine.belief.tracking import Belief
from war_gym.engine.belief.uncertainty import Uncertainty
from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.lanes import LANES
from war_gym.engine.compiler.records import Array, Float32, Record, Rows
from war_gym.engine.game.blocks import Blocks
from war_gym.engine.game.decks import pile_size, seat_after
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


class Notes(Record):
    """Room to work out one view."""

    forecast: Forecast
    uncertainty: Uncertainty
    truth: Belief


class Scratch(Record):
    """Room for a group of views: for each, the index of its game and its row of the output."""

    games: Annotated[Array, np.int64, "group"]
    rows: Annotated[Array, np.int64, "group"]
    notes: Annotated[Rows[Notes], Notes, "group"]
    worlds: Annotated[Rows[State], State, "group"]
    blocks: Blocks


class LensShape(NamedTuple):
    spans: np.dtype[Any]


class Lens(Record):
    """A view's constants."""

    spans: Annotated[Any, "spans"]  # where each part lies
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
    notes: Notes
    plain: bool  # a pair waits, and any log holds a pair too. Writers are compiled both ways


class Group(NamedTuple):
    """The first `size` views that the scratch lists, of which the first `plain` are known so."""

    tables: Tables
    seat: int
    lens: Lens
    scratch: Scratch
    size: int
    plain: int


@inlined
def belief_of(group: Group, member: int) -> Belief:
    if group.lens.remembers:
        return group.tables.beliefs[group.scratch.games[member]][group.seat]
    return group.scratch.notes[member].truth


@inlined
def laid_by(sight: Sight, seat: int) -> int:
    return 1 if sight.plain else pile_size(sight.game, seat)


@inlined
def nth_seat(sight: Sight, turn: int) -> int:
    """Seats go round the table from the viewer."""
    return seat_after(sight.game, sight.setup, sight.seat, turn)


@inlined
def is_my_pot(sight: Sight) -> bool:
    return (sight.game.status == WAITING) & (sight.game.taker == sight.seat)
