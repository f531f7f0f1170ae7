"""The flags of `train/recurrent.py`. This imports no torch, so that --help answers at once."""

import ast
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

from war_gym.envs.versions import get_version
from war_gym.extras import require
from war_gym.limits import check_choice, check_int
from war_gym.protocol import BUDGET, BUILT_FOR_WAR, check_track, task_rules, whole_rollouts
from war_gym.rules import Rules, as_rules
from war_gym.training.options import MAX_BUFFER, MAX_LAYER_WIDTH, TrainingOptions, check_fractions

MEMORY_NAMES = ("none", "gru", "lstm", "lru", "transformer", "rotation", *BUILT_FOR_WAR)


@dataclass
class RecurrentOptions(TrainingOptions):
    """Train an agent that remembers, with recurrent PPO, on a recall task.

    Example: python train/recurrent.py --track standard --memory lstm --seeds 3
    """

    libraries = (*TrainingOptions.libraries, "onnxscript")
    formerly: ClassVar[dict[str, Any]] = {"prediction_weight": 0.0, "standardise": 0}

    env: Literal["WarRecallEasy-v0", "WarRecallMedium-v0", "WarRecallHard-v0"] = "WarRecallEasy-v0"
    """The task."""
    track: Literal["standard", "open"] | None = None
    """Refuse what this track of the benchmark forbids. The card says which one a run met."""
    memory: str = ""
    """none, gru, lstm, lru, transformer, rotation, lines, counting, or a class of your own, as
    file.py:Class. By default counting; gru on the standard track, and lines under other rules."""
    memory_args: tuple[str, ...] = ()
    """More arguments for the memory's class, as in layers=2 heads=4."""
    observation: Literal["round", "memory", "full"] = "round"
    """What the agent sees. With memory or full, the remembering is done for it."""
    reward: Literal["shaped", "win"] = "shaped"
    """The change in deck strength, which uses hidden cards, or only the result."""
    target_weight: float | None = None
    """The weight of the loss on the meets target, which uses hidden cards. By default 0 on the
    standard track, and otherwise 0.2."""
    prediction_weight: float = 0.5
    """The weight of the loss that predicts the two cards that decide the next round."""
    standardise: Literal[0, 1] = 1
    """1 shifts and scales each input by its mean and spread in random play."""
    width: int = 64
    """The width of each layer, and of the memory."""
    rollout: int = 32
    """Rounds of each game between updates. Gradients reach back no further."""
    minibatches: int = 4
    """Gradient steps for each pass over a rollout, each on its own share of the games."""
    epochs: int = 1
    """Passes over each rollout."""
    gamma: float = 0.99
    """The discount for each round."""
    gae_lambda: float = 0.95
    """How far advantages look ahead."""
    entropy: float = 0.01
    """The weight of the entropy bonus. With less, some runs learn to circle until the limit."""
    device: str = "cpu"
    """Where torch trains, such as cuda or mps. The games stay on the processor."""

    opponent: tuple[str, ...] = ("SMF",)
    """One or more players, drawn from for each game; all is the paper's nine."""
    steps: int = BUDGET
    """Rounds to train for, in whole rollouts. The default is the standard track's budget."""
    num_envs: int = 256
    """Games played side by side."""
    learning_rate: float = 3e-3
    """For the first half of the run; then it falls in a line to 0."""
    checkpoint_every: int = 1_000_000
    """Steps between checkpoints, each of which adds a point to the learning curve."""
    rules: str = ""
    """A preset in place of the task's own. The flags below change single fields of it."""

    def preset(self) -> Rules:
        return as_rules(self.rules or get_version(self.env).rules)

    def falling_rate(self, remaining: float) -> float:
        return super().falling_rate(min(2 * remaining, 1))

    def own_memory(self) -> tuple[Path, str]:
        """The file and the name of the class that --memory gives."""
        file, _, name = self.memory.rpartition(":")
        if not file.endswith(".py"):
            raise ValueError("name a memory of your own as file.py:Class")
        path = Path(file).expanduser()
        if not path.is_file():
            raise ValueError(f"there is no file {file}")
        return path, name

    def memory_arguments(self) -> dict[str, Any]:
        """A value is a Python literal, or else text. The flag's parser splits words at commas."""
        texts: dict[str, str] = {}
        for word in self.memory_args:
            name, equals, value = word.partition("=")
            if equals and name.isidentifier() and name not in texts:
                texts[last := name] = value
            elif texts and not equals and texts[last].startswith(("(", "[")):
                texts[last] += f",{word}"
            else:
                raise ValueError(f"--memory-args takes each name once, as name=value, not {word!r}")
        return {name: _literal(text) for name, text in texts.items()}

    def details(self) -> dict[str, Any]:
        """What a run's card says of the help that it had."""
        return {
            "memory": self.memory,
            "shaped_reward": self.reward == "shaped",
            "auxiliary_target": bool(self.target_weight),
        }

    def check(self) -> None:
        standard = self.track == "standard"
        if self.target_weight is None:
            self.target_weight = 0.0 if standard else 0.2
        super().check()
        get_version(self.env).check(rules := self.to_rules())
        is_task = rules == task_rules(self.env)
        best = "counting" if is_task else "lines"
        self.memory = self.memory or ("gru" if standard else best)
        check_int("--width", self.width, 1, MAX_LAYER_WIDTH)
        check_int("--rollout", self.rollout, 2, MAX_BUFFER // self.num_envs)
        check_int("--minibatches", self.minibatches, 1)
        check_int("--epochs", self.epochs, 1)
        check_fractions(self, "target_weight", "prediction_weight")
        check_fractions(self, "gamma", "gae_lambda", "entropy")
        if own := ".py" in self.memory:
            self.own_memory()
        else:
            self.memory = check_choice("--memory", self.memory, MEMORY_NAMES)
        if self.observation != "round":
            self.prediction_weight = 0.0  # the other views have no deciders
            if self.memory in BUILT_FOR_WAR:
                raise ValueError(
                    f"--memory {self.memory} reads the round view; for another, add --memory gru"
                )
        self.steps = whole_rollouts(self.steps, self.rollout * self.num_envs)
        options = self.stored()
        check_track(
            options | self.details() | {"rules": asdict(rules), "options": options}, self.track
        )
        may_refuse = self.memory == "transformer" or (self.memory == "counting" and not is_task)
        if own or may_refuse or self.memory_arguments() or self.device != "cpu":
            require("train", self.libraries)
            from war_gym.training.recurrent.checks import check_device, check_memory

            check_device(self.device)
            check_memory(self, own)


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError):
        return text
