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
from war_gym.engine.game.decks import seat_after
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
    """Which view is wanted, and room to work it out."""

    game: int  # its index in the batch
    seat: int
    row: int  # of the views
    forecast: Forecast
    uncertainty: Uncertainty
    truth: Belief


class Scratch(Record):
    """Room for a group of views."""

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
    total_strength: int
    per_strength: Float32
    strength: StrengthByRank
    relative_strength: FloatByRank


class Sight(NamedTuple):
    game: State
    seat: int
    belief: Belief  # only for parts that need `lay_out_belief`
    setup: Setup
    lens: Lens
    notes: Notes


class Group(NamedTuple):
    """The views that the first `size` of the scratch's notes ask for."""

    tables: Tables
    lens: Lens
    scratch: Scratch
    size: int


@inlined
def belief_of(group: Group, notes: Notes) -> Belief:
    return group.tables.beliefs[notes.game][notes.seat] if group.lens.remembers else notes.truth


@inlined
def nth_seat(sight: Sight, turn: int) -> int:
    """Seats go round the table from the viewer."""
    return seat_after(sight.game, sight.setup, sight.seat, turn)


@inlined
def is_my_pot(sight: Sight) -> bool:
    return (sight.game.status == WAITING) & (sight.game.taker == sight.seat)
