"""The parts that show a search's values of the actions."""

from typing import TYPE_CHECKING

import numpy as np

from war_gym.engine.compiler.records import Array
from war_gym.engine.game.strategies import ACTION_COUNT, RANDOM, SMF
from war_gym.engine.observe.memory import lay_out_belief
from war_gym.engine.observe.parts import part

if TYPE_CHECKING:
    from war_gym.engine.observe.views import View


@part(ACTION_COUNT, needs=[lay_out_belief], reads="search")
def regrets(values: Array, view: "View") -> Array:
    losses = _losses(values)
    return np.asarray(losses / (losses + view.half_regret))


@part(ACTION_COUNT, needs=[lay_out_belief], reads="search")
def best(values: Array, view: "View") -> Array:
    return np.asarray((_losses(values) == 0) & (np.arange(ACTION_COUNT) != RANDOM))


def _losses(values: Array) -> Array:
    """What each action gives away. A shuffle counts as the mean of the rest."""
    ordered = values[:, SMF:]
    expected = np.column_stack([ordered.mean(axis=1), ordered])
    return np.asarray(np.maximum(ordered.max(axis=1, keepdims=True) - expected, 0))
