"""The options that every training script has."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from war_gym.cli import RuleFlags, flag
from war_gym.envs.versions import get_version
from war_gym.limits import MAX_BATCH, MAX_EVALUATED_GAMES, check_int
from war_gym.players.base import Player

MAX_TRAINING_SEED = 2**32 - 1
MAX_LAYER_WIDTH = 4096
MAX_LOSS_WEIGHT = 100
MAX_BUFFER = 2**23


@dataclass
class TrainingOptions(RuleFlags):
    """The options of every script. A script's own class adds more, and may change the defaults.

    Each field is a flag, which the docstring below it describes in --help.

    Examples:
        ```python
        @dataclass
        class Options(TrainingOptions):
            width: int = 64
        ```
    """

    extra: ClassVar[str] = "train"  # the extra that installs the `libraries`
    libraries: ClassVar[tuple[str, ...]] = ("torch", "tensorboard")
    seeds_together: ClassVar[bool] = False  # whether the script trains all its seeds in one call
    # Options that only say where and how a run is started, and so are not stored on its card.
    unstored: ClassVar[tuple[str, ...]] = ("out", "resume", "scheduler", "device")
    # For each option that older cards lack, the value with which their runs were trained.
    formerly: ClassVar[dict[str, Any]] = {}

    opponent: tuple[str, ...] = ("all",)
    """The opponents. One is drawn at random for each game; all means the nine fixed strategies."""
    steps: int = 2_000_000
    """Environment steps, rounded up to a whole rollout."""
    seed: int = 0
    """The seed of the network's initial weights and of the training deals."""
    seeds: int = 1
    """Train this many seeds, counting from --seed, in subfolders of --out."""
    out: Path | None = None
    """The run's folder; by default a new one under runs/."""
    resume: bool = False
    """Continue from the last checkpoint in --out, with that run's options. --steps may rise."""
    num_envs: int = 512
    """The number of parallel environments."""
    learning_rate: float = 2e-3
    """The initial learning rate, which decays linearly to 0."""
    checkpoint_every: int = 250_000
    """Steps between checkpoints, each of which adds a point to the learning curve."""
    test_games: int = 10_000
    """Held-out games for the final evaluation. Each checkpoint plays a tenth as many."""
    scheduler: str | None = None
    """The address of a Dask scheduler whose workers train the seeds."""

    @classmethod
    def from_card(cls, card: dict[str, Any]) -> Self:
        """The options with which a run was trained. Nothing is checked, and no file is read."""
        values = cls.formerly | card["options"]
        known = {field.name: values[field.name] for field in fields(cls) if field.name in values}
        tuples: dict[str, Any] = {
            key: tuple(value) for key, value in known.items() if isinstance(value, list)
        }
        return cls(**known | tuples)

    def stored(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key not in self.unstored}

    def falling_rate(self, remaining: float) -> float:
        return self.learning_rate * max(remaining, 0)

    def check(self) -> None:
        check_int("--seeds", self.seeds, 1, 1000)
        check_int("--seed", self.seed, 0, MAX_TRAINING_SEED + 1 - self.seeds)
        check_int("--num-envs", self.num_envs, 1, MAX_BATCH)
        check_int("--test-games", self.test_games, 1, MAX_EVALUATED_GAMES)
        check_int("--steps", self.steps, 1)
        check_int("--checkpoint-every", self.checkpoint_every, 1)
        check_fractions(self, "learning_rate")


@dataclass
class RunOptions(TrainingOptions):
    """The options of the scripts that train a multi-layer perceptron with Stable-Baselines3."""

    libraries = (*TrainingOptions.libraries, "stable_baselines3", "sb3_contrib")

    env: Literal["War-v0", "WarFree-v0"] = "War-v0"
    """War-v0 picks one of nine orderings of a pot, and WarFree-v0 any order, card by card."""
    observation: Literal["table", "memory", "lookahead", "full"] = "memory"
    """What the agent observes: the table, a belief state (memory), that and a search's values
    (lookahead), or the privileged true state (full)."""
    parts: tuple[str, ...] = ()
    """Let the policy read only these parts of the view; by default it reads them all."""
    reward: Literal["shaped", "win"] = "shaped"
    """shaped is the change in deck strength, computed from privileged state; win is the result."""
    hidden: tuple[int, ...] = (64, 64)
    """The widths of the network's hidden layers."""

    def columns(self) -> list[int]:
        return get_version(self.env).view(self.observation).columns(self.to_rules(), self.parts)

    def check(self) -> None:
        super().check()
        self.columns()
        for width in self.hidden:
            check_int("a width in --hidden", width, 1, MAX_LAYER_WIDTH)


def check_fractions(options: TrainingOptions, *names: str) -> None:
    _check_up_to(1, options, names)


def check_weights(options: TrainingOptions, *names: str) -> None:
    _check_up_to(MAX_LOSS_WEIGHT, options, names)


def _check_up_to(highest: int, options: TrainingOptions, names: tuple[str, ...]) -> None:
    for name in names:
        if not 0 <= (value := getattr(options, name)) <= highest:
            raise ValueError(f"{flag(name)} must be from 0 to {highest}, not {value}")


def games_each(games: int, opponents: list[Player]) -> int:
    """Share `games` among the opponents, playing fewer if one of them is slow."""
    affordable = 10 * min(opponent.games_at_once for opponent in opponents)
    return max(1, min(games, affordable) // len(opponents))
