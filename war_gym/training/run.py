"""One training run: its folder, its checkpoints and its learning curve."""

import json
import platform
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import configure

from war_gym.arena.evaluation import compare
from war_gym.arena.tables import read_csv, write_csv
from war_gym.cli import progress_bar
from war_gym.envs.sb3 import WarFreeVecEnv, WarVecEnv
from war_gym.files import replacing
from war_gym.players.base import Player
from war_gym.players.lookup import get_players
from war_gym.players.network import Network
from war_gym.players.policy import is_free
from war_gym.players.storage import CURVE, save_agent
from war_gym.training.export import export, limit_to_parts
from war_gym.training.options import UNSTORED, RunOptions, games_each

CHECKPOINT = "checkpoint.zip"
LIBRARIES = ("war-gym", "gymnasium", "numba", "numpy", "stable-baselines3", "sb3-contrib", "torch")
# Deals for training and for the curve come from seeds far above any that a person would type.
TRAINING_SEEDS = 2**63
CURVE_SEEDS = 2**62


class Run:
    def __init__(self, options: RunOptions, seed: int, folder: Path, command: str) -> None:
        torch.set_num_threads(1)  # networks this small train faster on one
        self.options, self.seed, self.folder, self.command = options, seed, folder, command
        self.opponents = get_players(options.opponent)
        self.curve: list[dict[str, Any]] = []
        self._started_at = time.monotonic()

    def make_env(self, more_opponents: Sequence[Player] = ()) -> WarVecEnv:
        options = self.options
        return (WarFreeVecEnv if is_free(options.env) else WarVecEnv)(
            options.num_envs,
            opponent=[*self.opponents, *more_opponents],
            observation=options.observation,
            reward=options.reward,
            rules=options.to_rules(),
            at_limit="draw",
        )

    def restore(self, model: BaseAlgorithm) -> bool:
        """Load the last checkpoint, if there is one. No pickle is run."""
        path = self.folder / CHECKPOINT
        if not path.exists():
            return False
        try:
            with ZipFile(path) as archive:
                model.num_timesteps = json.loads(archive.read("data"))["num_timesteps"]
            model.set_parameters(str(path))
        except (BadZipFile, KeyError, ValueError, RuntimeError) as error:
            raise ValueError(f"{path} is damaged: {error}") from None
        points = read_csv(self.folder / CURVE) if model.num_timesteps else []
        self.curve = [
            {key: json.loads(value) for key, value in point.items()}
            for point in points
            if int(point["steps"]) <= model.num_timesteps
        ]
        self._started_at -= self.curve[-1]["seconds"] if self.curve else 0
        return True

    def learn(
        self, model: BaseAlgorithm, after_checkpoint: Callable[[Network], None] | None = None
    ) -> None:
        """Train up to --steps, saving on the way and at the end."""
        if model.num_timesteps >= self.options.steps:
            return
        env = model.get_env()
        assert env is not None
        env.seed(TRAINING_SEEDS + (self.seed << 30) + model.num_timesteps % 2**30)
        if self.options.parts:
            limit_to_parts(model, self.options)
        model.set_logger(configure(str(self.folder), ["tensorboard"]))
        self.save(model)
        with progress_bar(f"Training seed {self.seed}") as show:
            watcher = _Watcher(self, show, after_checkpoint)
            model.learn(
                self.options.steps - model.num_timesteps, watcher, reset_num_timesteps=False
            )
        self.checkpoint(model)
        model.logger.close()

    def checkpoint(self, model: BaseAlgorithm) -> Network:
        """Measure the agent on deals that it does not train on, and save it."""
        agent, options = export(model, self.options, "agent"), self.options
        games = games_each(options.test_games // 10, self.opponents)
        result = compare(
            agent, self.opponents, games, agent.rules, CURVE_SEEDS + self.seed, workers=1
        )
        win_rate = result.mean_win_rate(agent.label)
        seconds = round(time.monotonic() - self._started_at, 1)
        self.curve.append(
            {"steps": model.num_timesteps, "seconds": seconds, "win_rate": win_rate.value}
        )
        model.logger.record("unseen/win_rate", win_rate.value)
        model.logger.dump(model.num_timesteps)
        write_csv(self.folder / CURVE, self.curve)
        self.save(model)
        return agent

    def save(self, model: BaseAlgorithm) -> None:
        """The checkpoint goes last: a run that is killed before it just repeats some steps."""
        options = self.options
        details = {
            "algorithm": type(model).__name__,
            "look_ahead": options.observation == "lookahead",
            "command": self.command,
            "seed": self.seed,
            "steps": model.num_timesteps,
            "seconds": self.curve[-1]["seconds"] if self.curve else 0,
            "options": {
                key: value for key, value in asdict(options).items() if key not in UNSTORED
            },
            "versions": {"python": platform.python_version()}
            | {name: version(name) for name in LIBRARIES},
        }
        save_agent(self.folder, export(model, options, "agent"), details)
        with replacing(self.folder / CHECKPOINT) as draft:
            model.save(draft)


class _Watcher(BaseCallback):
    """Shows progress, logs the games that end, and makes checkpoints between updates."""

    def __init__(
        self, run: Run, show: Callable[..., None], after: Callable[[Network], None] | None
    ) -> None:
        super().__init__()
        self.run, self.show, self.after = run, show, after

    def _on_rollout_start(self) -> None:
        run, every = self.run, self.run.options.checkpoint_every
        saved = run.curve[-1]["steps"] if run.curve else 0
        if self.model.num_timesteps // every > saved // every:
            agent = run.checkpoint(self.model)
            if self.after:
                self.after(agent)
        note = f"wins {run.curve[-1]['win_rate']:.1%}" if run.curve else ""
        self.show(self.model.num_timesteps, run.options.steps, note)

    def _on_step(self) -> bool:
        for index in np.flatnonzero(self.locals["dones"]):
            info = self.locals["infos"][index]
            self.logger.record_mean("games/win_rate", float(info["is_success"]))
            self.logger.record_mean("games/rounds", info["rounds"])
        return True
