"""The flags of `train/recurrent.py`. This imports no torch, so that --help answers at once."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import tyro

from war_gym.envs.arguments import env_rules
from war_gym.envs.versions import get_version
from war_gym.limits import check_int
from war_gym.protocol import BUILT_FOR_WAR, task_rules
from war_gym.rules import Rules, as_rules
from war_gym.training.options import check_fractions, check_weights
from war_gym.training.recall_options import RecallOptions
from war_gym.training.recurrent.catalogue import (
    checked_memory,
    learning_rate_for,
    rollout_for,
)

Task = Literal["WarRecallEasy-v0", "WarRecallMedium-v0", "WarRecallHard-v0", "WarRecall-v0"]
ROUNDS_PER_UPDATE = 8192
TARGET_WEIGHTS = {"standard": 0.0, "guided": 0.5, "open": 0.2, None: 0.2}
MAX_HORIZON = 64
MAX_WARMUP = 2_000_000  # its rounds are all kept in memory

# A flag whose default depends on other flags is None until `check`, and a number from then on.
if TYPE_CHECKING:
    DerivedInt = int
    DerivedFloat = float
else:
    DerivedInt = int | None
    DerivedFloat = float | None


@dataclass
class RecurrentOptions(RecallOptions):
    """Train an agent with a memory, by recurrent PPO, on a partially observable recall task.

    Example: python train/recurrent.py --track standard --memory lstm --seeds 3
    """

    libraries = (*RecallOptions.libraries, "onnxscript")
    unstored = (*RecallOptions.unstored, "compile")
    formerly: ClassVar[dict[str, Any]] = {
        "prediction_weight": 0.0,
        "prediction_horizon": 1,
        "hindsight_weight": 0.0,
        "warmup": 0,
        "standardise": 0,
        "win_bonus": 0.0,
        "former_memories": True,
    }

    env: Task = "WarRecallEasy-v0"
    """The task. WarRecall-v0, whose deck --suits sets, is outside the benchmark's tracks."""
    memory: str = ""
    """none, stack, gru, lstm, lru, rotation, deltanet, transformer or clocks; lines or counting,
    which are built for War; or a class of your own, as file.py:Class. The default is gru on the
    standard and guided tracks. Otherwise it is counting, or lines under other rules."""
    observation: Literal["round", "memory", "full"] = "round"
    """What the agent observes. memory is a belief state and full is the true state, so with either
    the agent needs no memory of its own."""
    win_bonus: float = 0.0
    """A reward for winning the game, on top of --reward."""
    target_weight: float | None = None
    """The weight of the auxiliary loss on the privileged meets target. The default is 0 on the
    standard track, 0.5 on the guided track, and otherwise 0.2."""
    prediction_horizon: int = 1
    """How many of the next rounds the prediction loss covers."""
    hindsight_weight: DerivedFloat = None  # type: ignore[assignment]
    """The weight of the auxiliary loss that learns when an action takes effect, and predicts the
    cards of that time. The default is 1 on the standard track, and otherwise 0."""
    warmup: int = 0
    """Rounds of random play, in whole rollouts, that are replayed to the hindsight loss's inverse
    model before PPO starts. They count towards --steps."""
    standardise: Literal[0, 1] = 1
    """1 shifts and scales each input by its mean and standard deviation in random play."""
    rollout: DerivedInt = None  # type: ignore[assignment]
    """Rounds of each game between updates. Gradients reach back no further. The default grows with
    the deck: 32 on Easy, 64 on Medium and 128 on Hard."""
    device: str = "cpu"
    """Where torch trains, such as cuda or mps. The games stay on the CPU."""
    compile: bool = False
    """Compile the network with torch.compile, which needs a C++ compiler and a minute or two. It
    pays for memories that take a whole sequence at once, such as deltanet and transformer."""
    former_memories: tyro.conf.Suppress[bool] = False  # true of a resumed run of version 0.3

    opponent: tuple[str, ...] = ("SMF",)
    """One or more players, of whom one is drawn for each game; all is the paper's nine."""
    num_envs: DerivedInt = None  # type: ignore[assignment]
    """Games played side by side. The default makes a rollout of 8,192 rounds, with 16 to 256
    games."""
    learning_rate: DerivedFloat = None  # type: ignore[assignment]
    """The rate for the first half of the run, after which it falls linearly to 0. The default is a
    built-in memory's tuned rate, or else 0.006. train/tune.py finds it for a memory of your own."""
    rules: str = ""
    """A preset in place of the task's own rules. The flags below change single fields of it."""

    def preset(self) -> Rules:
        version = get_version(self.env)
        if self.rules:
            return as_rules(self.rules)
        return version.default_rules(self.suits if version.any_deck else None)

    def check(self) -> None:
        get_version(self.env).check(env_rules(self.to_rules()))
        self._fill_defaults()
        super().check()
        check_int("--prediction-horizon", self.prediction_horizon, 1, MAX_HORIZON)
        check_fractions(self, "win_bonus")
        check_weights(self, "hindsight_weight")
        self._check_warmup()
        if self.observation != "round":
            self.prediction_weight = 0.0  # the other views do not show the deciding cards
            if self.memory in BUILT_FOR_WAR:
                raise ValueError(
                    f"--memory {self.memory} reads the round view; for another, add --memory gru"
                )
        if self.memory in BUILT_FOR_WAR and get_version(self.env).any_deck:
            raise ValueError(f"--memory {self.memory} cannot read the view of {self.env}")
        self.check_track(self.details())
        if self.hindsight_weight and self.observation != "round":
            raise ValueError(
                "--hindsight-weight needs the round view, which shows the cards played"
            )

    def _check_warmup(self) -> None:
        check_int("--warmup", self.warmup, 0, min(MAX_WARMUP, self.steps // 2))
        if self.warmup and not self.hindsight_weight:
            raise ValueError("--warmup is a part of the hindsight loss; add --hindsight-weight 1")
        self.warmup -= self.warmup % (self.rollout * self.num_envs)

    def _fill_defaults(self) -> None:
        """Some defaults depend on the track, the task or the memory."""
        rules = self.to_rules()
        if self.memory:
            self.memory = checked_memory(self.memory)
        elif self.track in ("standard", "guided") or get_version(self.env).any_deck:
            self.memory = "gru"
        else:
            self.memory = "counting" if rules == task_rules(self.env) else "lines"
        if self.target_weight is None:
            self.target_weight = TARGET_WEIGHTS[self.track]
        if self.hindsight_weight is None:
            self.hindsight_weight = float(self.track == "standard")
        if self.learning_rate is None:
            self.learning_rate = learning_rate_for(self.memory)
        if self.rollout is None:
            self.rollout = rollout_for(rules.cards)
        if self.num_envs is None:
            games = ROUNDS_PER_UPDATE // check_int("--rollout", self.rollout, 2)
            self.num_envs = min(max(games, 16), 256)
