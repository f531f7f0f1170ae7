"""Changes to the trainer that were tried on the standard track, each beside the defaults.

A trial is a few short runs of the GRU on Medium against SMF, judged on validation deals. Its result
is a file, which is not made again while it is there.
"""

import random
from collections import deque
from dataclasses import dataclass, field, replace
from importlib import import_module
from itertools import chain, islice
from typing import Any
from unittest.mock import Mock, patch

import numpy as np
import torch
from gymnasium.vector import VectorWrapper
from torch import Tensor, nn

from results.studies import recall_tables
from results.studies.recall_results import TRIALS, Results
from war_gym import cli
from war_gym.engine import ACTION_COUNT
from war_gym.envs.versions import get_version
from war_gym.files import write_json
from war_gym.limits import check_choice
from war_gym.training.recurrent.encoder import new_optimizer
from war_gym.training.recurrent.network import Network, Outputs
from war_gym.training.recurrent.options import RecurrentOptions
from war_gym.training.recurrent.validation import take_updates, validation_win_rate
from war_gym.training.run import TRAINING_SEEDS
from war_gym.training.seeding import seed_everything

trainer = import_module("train.recurrent")

SEEDS = 1001, 1002, 1003  # no published run has these
STEPS, VALIDATION_GAMES = 3_000_000, 4000
REPLAYED_MINIBATCHES = 64
SMALL_SUITS, SMALL_SHARE = 2, 0.4  # the deck that a growing run starts on, and its share of the run
FLAGS: dict[str, dict[str, Any]] = {
    "rollout": {"rollout": 128},
    "win-bonus": {"win_bonus": 1.0},
    "weights": {"prediction_weight": 4.0, "hindsight_weight": 4.0},
}


@dataclass
class Options:
    """Run the trials that have no result yet, and write their table in docs/findings.md.

    Example: python -m results.studies.trials --trials replay
    """

    trials: tuple[str, ...] = tuple(TRIALS)
    """By default, all."""


class SharingNetwork(Network):
    """Its policy also reads the cards that the hindsight head predicts."""

    def __init__(self, options: RecurrentOptions) -> None:
        super().__init__(options)
        width, predicted = options.width, self.hindsight.predict.out_features
        last = nn.Linear(width, ACTION_COUNT, bias=False)
        nn.init.zeros_(last.weight)  # so that it starts with the same policy as the others
        self.from_cards = nn.Sequential(nn.Linear(width + predicted, width), nn.ReLU(), last)

    def forward(self, views: Tensor, starts: Tensor, state: Tensor) -> tuple[Outputs, Tensor]:
        outputs, state = super().forward(views, starts, state)
        logits = self.hindsight.predict(outputs.features).detach()
        cards = logits.unflatten(2, (-1, self.rules.distinct_ranks)).softmax(3).flatten(2)
        added = self.from_cards(torch.cat([outputs.features, cards], dim=2))
        return outputs._replace(scores=outputs.scores + added), state


@dataclass
class ReplayingLosses:
    """The trainer's losses, where each prediction loss also covers an earlier minibatch."""

    losses: Any = trainer.losses
    earlier: deque[Any] = field(default_factory=lambda: deque(maxlen=REPLAYED_MINIBATCHES))

    def __call__(self, network: Network, state: Tensor, batch: Any) -> dict[str, Tensor]:
        parts = self.losses(network, state, batch)
        if self.earlier:
            replayed = self.losses(network, *random.choice(self.earlier))
            parts |= {name: parts[name] + replayed[name] for name in ("prediction", "hindsight")}
        self.earlier.append((state, batch))
        return parts


class SmallDeck(VectorWrapper):
    """Games with fewer suits, whose views are laid out and scaled as the task's own are."""

    def __init__(self, options: RecurrentOptions) -> None:
        small = replace(options, suits=SMALL_SUITS)
        super().__init__(trainer.make_envs(small, "SMF"))
        view = get_version(options.env).view("round")
        self.small, self.large = view.layout(small.to_rules()), view.layout(options.to_rules())
        self.scale = small.to_rules().cards / options.to_rules().cards

    def reset(self, **arguments: Any) -> Any:
        observations, infos = self.env.reset(**arguments)
        return self._widened(observations), infos

    def step(self, actions: Any) -> Any:
        observations, *rest = self.env.step(actions)
        return self._widened(observations), *rest

    def _widened(self, observations: Any) -> Any:
        parts = []
        for name, large in self.large.items():
            seats = 2 if name == "piles" else 1
            part = observations[:, self.small[name]].reshape(self.num_envs, seats, -1)
            missing = (large.stop - large.start) // seats - part.shape[2]
            part = np.pad(part, ((0, 0), (0, 0), (0, missing))).reshape(self.num_envs, -1)
            parts.append(part * self.scale if name.endswith("_sizes") else part)
        return np.concatenate(parts, axis=1)


def win_rate(trial: str, seed: int) -> float:
    """Train one run, and return its win rate on validation deals."""
    options = RecurrentOptions(env="WarRecallMedium-v0", track="standard", memory="gru", seed=seed)
    options = replace(options, steps=STEPS, test_games=VALIDATION_GAMES, **FLAGS.get(trial, {}))
    options.check()
    seed_everything(seed)
    network = (SharingNetwork if trial == "sharing" else Network)(options)
    optimizer = new_optimizer(network, options.learning_rate)

    games = [trainer.make_envs(options, "SMF")]
    learning = trainer.updates(network, optimizer, options, "SMF", TRAINING_SEEDS + seed)
    if trial == "growing":
        games.insert(0, SmallDeck(options))
        small = trainer.updates(network, optimizer, options, "SMF", TRAINING_SEEDS - seed)
        count = options.steps // (options.rollout * options.num_envs)
        learning = chain(islice(small, round(SMALL_SHARE * count)), learning)
    losses = ReplayingLosses() if trial == "replay" else trainer.losses
    # Each series of updates makes its games when it starts, and so gets the next of these.
    with patch.multiple(trainer, make_envs=Mock(side_effect=games), losses=losses):
        take_updates(learning, optimizer, options)
    return validation_win_rate(network)


def main() -> None:
    trials = [check_choice("trial", each, TRIALS) for each in cli.parse(Options).trials]
    torch.set_num_threads(1)
    for trial in trials:
        if not (path := Results().path("trial", trial)).exists():
            cli.say(f"Making {path.name}")
            write_json(path, {"win_rates": {seed: win_rate(trial, seed) for seed in SEEDS}})
    recall_tables.publish(Results())


if __name__ == "__main__":
    cli.run(main)
