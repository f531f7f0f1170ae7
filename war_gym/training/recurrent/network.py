"""The network of `train/recurrent.py`: a layer, a memory, a layer on both, and its heads."""

import inspect
from typing import NamedTuple

import gymnasium
import numpy as np
import torch
from torch import Tensor, nn

from war_gym.engine import ACTION_COUNT
from war_gym.envs.versions import get_version
from war_gym.players.custom.function import describe
from war_gym.players.custom.sources import MAIN, Modules, read_sources
from war_gym.training.recurrent.counting import Counting
from war_gym.training.recurrent.lines import DelayLines
from war_gym.training.recurrent.memories import (
    GRU,
    LRU,
    LSTM,
    Memory,
    NoMemory,
    Rotation,
    Transformer,
)
from war_gym.training.recurrent.options import RecurrentOptions

MEMORIES: dict[str, type[Memory]] = {
    "none": NoMemory,
    "gru": GRU,
    "lstm": LSTM,
    "lru": LRU,
    "transformer": Transformer,
    "rotation": Rotation,
    "lines": DelayLines,
    "counting": Counting,
}
SMALLEST_SPREAD = 0.1  # so that an input that is nearly always 0 is not blown up


class Outputs(NamedTuple):
    scores: Tensor  # of the actions
    values: Tensor
    meets: Tensor  # a score for each value of the auxiliary target
    features: Tensor  # the last layer's inputs


class Standardise(nn.Module):
    """Shifts and scales each input by its mean and spread in random play."""

    def __init__(self, options: RecurrentOptions) -> None:
        super().__init__()
        spread, mean = torch.std_mean(sample_games(options, rounds=64, games=64), (0, 1))
        self.mean, self.scale = nn.Buffer(mean), nn.Buffer(1 / spread.clamp(min=SMALLEST_SPREAD))

    def forward(self, views: Tensor) -> Tensor:
        return (views - self.mean) * self.scale


class Network(nn.Module):
    def __init__(self, options: RecurrentOptions) -> None:
        super().__init__()
        self.options, self.rules = options, options.to_rules()
        view, width = get_version(options.env).view(options.observation), options.width
        self.layout = view.layout(self.rules)
        self.heads = [ACTION_COUNT, 1, max(self.rules.deck) + 1]
        self.standardise = Standardise(options) if options.standardise else nn.Identity()
        self.first = nn.Linear(view.size(self.rules), width)
        self.memory = self._new_memory()
        self.hidden = nn.Linear(width + self.memory.output_size, width)
        self.last = nn.Linear(width, sum(self.heads))
        with torch.no_grad():
            self.last.weight *= 0.1
        if options.prediction_weight:
            self.predict = nn.Linear(width, 2 * self.rules.distinct_ranks)

    def forward(self, views: Tensor, starts: Tensor, state: Tensor) -> tuple[Outputs, Tensor]:
        """`views` and `starts` go by round and game, and `state` by game."""
        inputs = self.encode(views)
        recalled, state = self.memory(inputs, views, starts, state)
        features = self.hidden(torch.cat([inputs, recalled], dim=-1)).relu()
        scores, values, meets = self.last(features).split(self.heads, dim=-1)
        if isinstance(self.memory, Counting):
            scores = scores + recalled[..., :ACTION_COUNT]
        return Outputs(scores, values[..., 0], meets, features), state

    def encode(self, views: Tensor) -> Tensor:
        return self.first(self.standardise(views)).relu()

    def initial_state(self, games: int) -> Tensor:
        return self.first.weight.new_zeros(games, self.memory.state_size)

    def _new_memory(self) -> Memory:
        options, arguments = self.options, self.options.memory_arguments()
        kind = MEMORIES.get(options.memory) or _own_memory_class(options)
        signature = inspect.signature(kind)
        try:
            signature.bind(options.width, self.layout, self.rules, **arguments)
        except TypeError as error:
            takes = ", ".join(list(signature.parameters)[3:]) or "none"
            raise ValueError(
                f"--memory-args do not fit {options.memory}: {error}; it takes {takes}"
            ) from None
        try:
            return kind(options.width, self.layout, self.rules, **arguments)
        except Exception as error:
            why = error if options.memory in MEMORIES else describe(error)
            raise ValueError(f"{options.memory} could not be built: {why}") from error


def _own_memory_class(options: RecurrentOptions) -> type[Memory]:
    file, name = options.own_memory()
    try:
        found = getattr(Modules(read_sources(file)).load(MAIN), name, None)
    except (Exception, SystemExit) as error:
        raise ValueError(f"{file} could not be loaded: {describe(error)}") from error
    if not (isinstance(found, type) and issubclass(found, Memory)):
        raise ValueError(f"{file} has no class {name} that subclasses {Memory.__module__}.Memory")
    return found


def sample_games(options: RecurrentOptions, rounds: int = 12, games: int = 5) -> Tensor:
    """Views from random play, by round and game, on which a network is scaled and checked."""
    envs = gymnasium.make_vec(
        options.env,
        games,
        observation=options.observation,
        rules=options.to_rules(),
        autoreset_mode="SameStep",
    )
    envs.reset(seed=0)
    actions = np.random.default_rng(0).integers(ACTION_COUNT, size=(rounds, games))
    return torch.from_numpy(np.stack([envs.step(each)[0] for each in actions]))
