"""The arrays of a batch, as kernels take them."""

from typing import NamedTuple

from war_gym.engine.belief.tracking import Belief
from war_gym.engine.compiler.records import Rows
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import State


class Tables(NamedTuple):
    games: Rows[State]
    beliefs: Rows[Rows[Belief]]  # by game, one for each of the first seats
    setups: Rows[Setup]  # one
