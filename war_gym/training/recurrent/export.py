"""From the network of `train/recurrent.py` to an agent that plays without torch."""

import copy
import io
import logging
import warnings
from contextlib import redirect_stderr
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from war_gym.players.learned.onnx import OnnxAgent
from war_gym.training.recurrent.network import Network, sample_games


class _OneRound(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, views: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        starts = torch.zeros_like(views[None, :, 0], dtype=torch.bool)
        outputs, states = self.network(views[None], starts, states)
        return outputs.scores[0], states * 1  # an output may not be the very input


class Exporter:
    """Call it for the network as it is now. Tracing takes seconds, so only the weights change."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._views = sample_games(network.options)
        self._copy = _OneRound(copy.deepcopy(network)).cpu().eval()
        states = self._copy.network.initial_state(self._views.shape[1])
        self._program = _trace(self._copy, self._views[0], states)

    def __call__(self) -> OnnxAgent:
        network, options = self._copy.network, self.network.options
        network.load_state_dict(self.network.state_dict())
        used = self._program.model.graph.initializers
        weights = self._copy.state_dict()
        self._program.apply_weights({name: weights[name] for name in weights if name in used})
        model = self._program.model_proto.SerializeToString()
        size = network.memory.state_size
        agent = OnnxAgent("agent", model, size, options.env, options.observation, network.rules)
        self._compare(agent)
        return agent

    @torch.no_grad()
    def _compare(self, agent: OnnxAgent) -> None:
        """On fewer games than were traced, and from the network's own states."""
        states = self._copy.network.initial_state(3)
        for views in self._views[:, :3]:
            answers = agent.step(views.numpy(), states.numpy())
            scores, states = self._copy(views, states)
            for ours, theirs in zip(answers, (scores, states), strict=True):
                # A few entries may differ, where a rounding error crosses a threshold.
                if np.isclose(ours, theirs.numpy(), 1e-2, 1e-2).sum() < 0.99 * ours.size:
                    raise ValueError("its ONNX export gives other answers than the network")


def _trace(network: _OneRound, views: Tensor, states: Tensor) -> Any:
    games = {0: torch.export.Dim.DYNAMIC}
    # The exporter says much, even when it succeeds, that a user can do nothing about.
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
            # Left to capture it, the ONNX exporter refuses an nn.LSTM whose state is a slice.
            captured = torch.export.export(network, (views, states), dynamic_shapes=(games, games))
            program = torch.onnx.export(
                captured,
                input_names=["views", "states"],
                output_names=["scores", "next_states"],
                optimize=False,  # it would fold the weights into constants
                verbose=False,
            )
    except Exception as error:  # its errors have no common base
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        raise ValueError(f"torch cannot export it to ONNX: {str(cause).splitlines()[0]}") from None
    finally:
        logging.disable(logging.NOTSET)
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # it holds the paths and lines of the user's code
    return program
