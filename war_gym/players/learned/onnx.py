"""Trained networks that remember, stored as ONNX and played by onnxruntime."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from war_gym.engine import ACTION_COUNT, Array
from war_gym.players.learned.agent import Agent
from war_gym.rules import Rules

if TYPE_CHECKING:
    from onnx import GraphProto

# Two players who never vary can circle until the round limit. So the agent adds noise to its
# scores that grows with the round: at this share of the limit it is as much as in training, and it
# stops growing at twice that. Stored agents depend on both, and RandomState's stream is frozen.
PATIENCE = 0.2
NOISE = np.random.RandomState(0).gumbel(size=(251, ACTION_COUNT))


class OnnxAgent(Agent):
    """A recurrent agent, which needs neither its training library nor its network's code.

    Args:
        model: An ONNX model of one round, from float32 `views` and `states` to the actions'
            `scores` and the `next_states`. Each has a row for each game.
        state_size: The length of a row of states, which are zeros when a game starts.
    """

    architecture = "onnx"
    picks = "by the highest score, after noise that grows with the round"

    def __init__(
        self, name: str, model: bytes, state_size: int, env: str, observation: str, rules: Rules
    ) -> None:
        start = np.zeros(1 + state_size, np.float32)  # the first entry counts the rounds
        super().__init__(self._act, name, env, observation, rules, initial_state=start)
        self.model, self.state_size, self._session = model, state_size, _open(model)
        self.recipe = OnnxAgent, (name, model, state_size, env, observation, rules)

    def settings(self) -> dict[str, Any]:
        return {"state_size": self.state_size}

    def step(self, views: Array, states: Array) -> tuple[Array, Array]:
        """The network's own scores and next states."""
        return self._session.run(["scores", "next_states"], {"views": views, "states": states})

    def _act(self, views: Array, states: Array) -> tuple[Array, Array]:
        rounds, states = np.hsplit(states, [1])
        scores, states = self.step(views, states)
        scale = np.minimum(rounds / (PATIENCE * (self.rules.max_rounds or 1)), 2)
        noise = scale * NOISE[rounds[:, 0].astype(int) % len(NOISE)]
        return (scores + noise).argmax(axis=1), np.hstack([rounds + 1, states])


def _open(model: bytes) -> Any:
    # Imported here, since few players need them and they slow every start.
    import onnx
    import onnxruntime

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1  # the callers bring their own threads
    settings.log_severity_level = 4  # its errors are raised as well as logged
    try:
        parsed = onnx.load_from_string(model)
        if parsed.functions:
            raise ValueError("it defines functions of its own")
        for tensor in _checked_tensors(parsed.graph):
            if tensor.external_data:
                raise ValueError("it reads other files")
            if np.isnan(onnx.numpy_helper.to_array(tensor)).any():
                raise ValueError("its weights are not all finite numbers")
        return onnxruntime.InferenceSession(model, settings, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors have no other base
        raise ValueError(f"the ONNX model cannot be played: {error}") from None


def _checked_tensors(graph: "GraphProto") -> Iterator[Any]:
    """Every tensor of a graph, which must have no loop."""
    yield from graph.initializer
    for node in graph.node:
        if node.op_type == "Loop":
            raise ValueError("it has a Loop, which might never end")
        for attribute in node.attribute:
            if attribute.HasField("t"):
                yield attribute.t
            yield from _checked_tensors(attribute.g)
