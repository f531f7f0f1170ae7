"""Trained networks, run without torch."""

from collections.abc import Sequence

import numpy as np

from war_gym.engine.batch import Batch
from war_gym.engine.dense import dense
from war_gym.engine.layout import columns
from war_gym.engine.state import Array
from war_gym.players.policy import Policy
from war_gym.rules import Rules

Layers = Sequence[tuple[Array, Array]]  # each a matrix of inputs by outputs, and its biases
ACTIVATIONS = ("tanh", "relu")


class Network(Policy):
    """A multi-layer perceptron that plays the action with the highest output.

    It reads the named `parts` of its view, or all of it if none are named.
    """

    def __init__(
        self,
        name: str,
        layers: Layers,
        activation: str,
        env: str,
        observation: str,
        parts: Sequence[str],
        rules: Rules,
        masked: bool,
    ) -> None:
        super().__init__(self._best_actions, name, observation, env, masked)
        self.layers, self.activation, self.env = layers, activation, env
        self.parts, self.rules = tuple(parts), rules

    def columns(self, rules: Rules) -> list[int]:
        return columns(rules, self.view, self.free, self.parts)

    def check(self, rules: Rules) -> None:
        """The deck decides what the inputs mean, and so does the table if they go by seat."""
        super().check(rules)
        by_seat = len(self.columns(rules)) != len(self.columns(self.rules))
        for field in ("ranks", "suits", "jokers", "players"):
            trained, wanted = getattr(self.rules, field), getattr(rules, field)
            if trained != wanted and (by_seat or field != "players"):
                raise ValueError(
                    f"{self.name} was trained with {field}={trained} and cannot play with "
                    f"{field}={wanted}"
                )

    def observe(self, batch: Batch, asked: Array) -> Array:
        views = super().observe(batch, asked)
        return views.take(self.columns(batch.rules), axis=1) if self.parts else views

    def scores(self, inputs: Array) -> Array:
        signal = inputs
        for depth, (weights, biases) in enumerate(self.layers):
            if depth:
                signal = np.tanh(signal) if self.activation == "tanh" else np.maximum(signal, 0)
            if signal.shape[1] != len(weights):
                raise ValueError(f"{self.name} takes {len(weights)} inputs, not {signal.shape[1]}")
            inputs, signal = signal, np.empty((len(signal), len(biases)), np.float32)
            dense(inputs, weights, biases, signal)
        return signal

    def _best_actions(self, views: Array, masks: Array | None = None) -> Array:
        scores = self.scores(views)
        if masks is not None:
            scores[~masks] = -np.inf
        return np.asarray(scores.argmax(axis=1))
