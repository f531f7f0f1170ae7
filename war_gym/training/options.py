"""The options that every training script has."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

from war_gym.cli import RuleFlags, flag
from war_gym.envs.versions import get_version
from war_gym.limits import MAX_BATCH, MAX_EVALUATED_GAMES, whole
from war_gym.players.base import Player

MAX_TRAINING_SEED = 2**32 - 1
MAX_LAYER_WIDTH = 4096
MAX_BUFFER = 2**23
# Options that say where and how a run is started, and so stay out of its card.
UNSTORED = ("out", "resume", "scheduler")


@dataclass
class TrainingOptions(RuleFlags):
    """What every script takes. A script's own class adds to these, and may change the defaults.

    Each field is a flag, which the docstring below it describes in --help.

    Examples:
        ```python
        @dataclass
        class Options(TrainingOptions):
            width: int = 64
        ```
    """

    libraries: ClassVar[tuple[str, ...]] = ("torch", "tensorboard")

    opponent: tuple[str, ...] = ("all",)
    """One or more players, drawn from for each game; all is the paper's nine."""
    steps: int = 2_000_000
    """Environment steps, rounded up to a whole rollout."""
    seed: int = 0
    """Fixes the network's start and the training deals."""
    seeds: int = 1
    """Train this many seeds, counting from --seed, in subfolders of --out."""
    out: Path | None = None
    """The run's folder; by default a new one under runs/."""
    resume: bool = False
    """Go on from the last checkpoint in --out, with that run's options. --steps may be raised."""
    num_envs: int = 512
    """Games played side by side."""
    learning_rate: float = 2e-3
    """At the start; it falls in a line to 0."""
    checkpoint_every: int = 250_000
    """Steps between checkpoints, each of which adds a point to the learning curve."""
    test_games: int = 10_000
    """Unseen games for the closing result. A checkpoint plays a tenth as many."""
    scheduler: str | None = None
    """The address of a Dask scheduler whose workers train the seeds."""

    def stored(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key not in UNSTORED}

    def falling_rate(self, remaining: float) -> float:
        return self.learning_rate * max(remaining, 0)

    def check(self) -> None:
        whole("--seeds", self.seeds, 1, 1000)
        whole("--seed", self.seed, 0, MAX_TRAINING_SEED + 1 - self.seeds)
        whole("--num-envs", self.num_envs, 1, MAX_BATCH)
        whole("--test-games", self.test_games, 1, MAX_EVALUATED_GAMES)
        whole("--steps", self.steps, 1)
        whole("--checkpoint-every", self.checkpoint_every, 1)
        check_fractions(self, "learning_rate")


@dataclass
class RunOptions(TrainingOptions):
    """What the scripts that give a multi-layer perceptron to Stable-Baselines3 take."""

    libraries = (*TrainingOptions.libraries, "stable_baselines3", "sb3_contrib")

    env: Literal["War-v0", "WarFree-v0"] = "War-v0"
    """The paper's nine orderings, or any order."""
    observation: Literal["table", "memory", "lookahead", "full"] = "memory"
    """What the agent sees."""
    parts: tuple[str, ...] = ()
    """Let the policy read only these parts of the view; by default it reads them all."""
    reward: Literal["shaped", "win"] = "shaped"
    """The change in deck strength, or only the result."""
    hidden: tuple[int, ...] = (64, 64)
    """The widths of the network's hidden layers."""

    def columns(self) -> list[int]:
        return get_version(self.env).view(self.observation).columns(self.to_rules(), self.parts)

    def check(self) -> None:
        super().check()
        self.columns()
        for width in self.hidden:
            whole("a width in --hidden", width, 1, MAX_LAYER_WIDTH)


@dataclass
class PPOOptions(RunOptions):
    """Train an agent with Stable-Baselines3's PPO. The defaults take about a minute.

    Example: python train/ppo.py --opponent SMF --out runs/mine
    """

    rollout: int = 64
    """Steps of each game between updates."""
    batch_size: int = 2048
    """Steps in each gradient step."""
    epochs: int = 2
    """Passes over each rollout."""
    gamma: float = 0.98
    """The discount for each step."""
    gae_lambda: float = 0.95
    """How far advantages look ahead."""
    entropy: float = 0.0
    """The weight of the entropy bonus."""

    def check(self) -> None:
        super().check()
        whole("--rollout", self.rollout, 2, MAX_BUFFER // self.num_envs)
        whole("--batch-size", self.batch_size, 2)
        whole("--epochs", self.epochs, 1)
        check_fractions(self, "gamma", "gae_lambda", "entropy")


@dataclass
class SelfPlayOptions(PPOOptions):
    """Train an agent with PPO, against fixed strategies and its own past versions.

    Example: python train/selfplay.py --past 3 --out runs/mine
    """

    past: int = 3
    """Past versions in the pool, each drawn as often as one --opponent."""

    def check(self) -> None:
        super().check()
        whole("--past", self.past, 1, 100)


@dataclass
class DQNOptions(RunOptions):
    """Train an agent with Stable-Baselines3's DQN.

    Example: python train/dqn.py --opponent SMF --out runs/mine
    """

    steps: int = 1_500_000
    """Environment steps."""
    num_envs: int = 256
    """Games played side by side."""
    buffer_size: int = 200_000
    """Steps kept for replay."""
    batch_size: int = 512
    """Steps in each gradient step, of which there is one for each step of all the games."""
    gamma: float = 0.95
    """The discount for each step."""
    n_steps: int = 16
    """Rewards in each target. A pot pays only when it comes round again."""
    exploration: float = 0.05
    """The share of random actions, after a fall from 1 over the first fifth of the run."""

    def check(self) -> None:
        super().check()
        whole("--buffer-size", self.buffer_size, self.num_envs, MAX_BUFFER)
        whole("--batch-size", self.batch_size, 1, MAX_BUFFER)
        whole("--n-steps", self.n_steps, 1, 1000)
        check_fractions(self, "gamma", "exploration")


def check_fractions(options: TrainingOptions, *names: str) -> None:
    for name in names:
        if not 0 <= getattr(options, name) <= 1:
            raise ValueError(f"{flag(name)} must be from 0 to 1, not {getattr(options, name)}")


def games_each(games: int, opponents: list[Player]) -> int:
    """Share `games` among the opponents, playing fewer if one of them is slow."""
    affordable = 10 * min(opponent.games_at_once for opponent in opponents)
    return max(1, min(games, affordable) // len(opponents))
