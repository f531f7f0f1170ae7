"""The flags of `train/jax_ppo.py`."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from war_gym.envs.jax import WarRecall, make
from war_gym.envs.versions import get_version
from war_gym.limits import check_choice
from war_gym.rules import Rules, as_rules
from war_gym.training.arguments import split_class_name
from war_gym.training.jax.cells import CELLS
from war_gym.training.recall_options import RecallOptions
from war_gym.training.user_code import names_python_file

TARGET_WEIGHT = 0.5  # the default on the tracks that allow the target


@dataclass
class JaxOptions(RecallOptions):
    """Train a recurrent agent on a recall task, with PPO in JAX.

    Example: war-gym train jax_ppo --track standard --memory mine.py:Cell --seeds 3 --out runs/mine
    """

    extra = "jax"
    libraries = ("jax", "flax", "optax", "onnx", "tensorboard")
    seeds_together = True
    formerly: ClassVar[dict[str, Any]] = {"memory": "gru", "target_weight": 0.0}

    env: Literal["WarRecallEasy-v0", "WarRecallMedium-v0", "WarRecallHard-v0"] = "WarRecallEasy-v0"
    """The task."""
    memory: str = "gru"
    """gru, lstm, or a Flax recurrent cell of your own, as file.py:Class."""
    opponent: tuple[str, ...] = ("SMF",)
    """One or more of the paper's nine strategies, or all. One is drawn for each game."""
    num_envs: int = 256
    """Games played side by side, for each seed."""
    minibatches: int = 8
    """Gradient steps in each pass over a rollout. It must divide --num-envs."""
    learning_rate: float = 3e-3
    """Adam's rate for the first half of the run. It then falls linearly to 0."""
    entropy: float = 0.003
    """The weight of the entropy bonus."""
    target_weight: float | None = None
    """The weight of the auxiliary loss on the privileged meets target. The default is 0.5 with
    --track guided or open, and otherwise 0."""
    rules: str = ""
    """In JAX a task has only its own rules, so this flag and those below cannot change them."""

    def preset(self) -> Rules:
        return as_rules(self.rules or get_version(self.env).rules)

    def make_env(self) -> WarRecall:
        env, _ = make(
            self.env,
            opponent=self.opponent,
            reward=self.reward,
            rules=self.to_rules(),
            targets=bool(self.target_weight),
        )
        return env

    def check(self) -> None:
        if self.target_weight is None:
            self.target_weight = TARGET_WEIGHT if self.track in ("guided", "open") else 0.0
        super().check()
        self.make_env()
        if self.num_envs % self.minibatches:
            raise ValueError(f"--minibatches {self.minibatches} must divide --num-envs")
        if names_python_file(self.memory):
            split_class_name(self.memory)
        else:
            self.memory = check_choice("--memory", self.memory, CELLS)
        self.check_track(self.details() | {"observation": "round"})
