"""The flags and checks that the torch and the JAX trainer of the recall tasks share."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from war_gym.limits import check_int
from war_gym.protocol import BUDGET, Track, check_track, whole_rollouts
from war_gym.training.arguments import parse_arguments
from war_gym.training.options import (
    MAX_BUFFER,
    MAX_LAYER_WIDTH,
    TrainingOptions,
    check_fractions,
    check_weights,
)


@dataclass
class RecallOptions(TrainingOptions):
    """Recurrent PPO on a recall task. Each trainer declares again the flags that it changes."""

    steps: int = BUDGET
    """Rounds to train for, in whole rollouts. The default is the benchmark's budget."""
    checkpoint_every: int = 1_000_000
    """Rounds between checkpoints, each of which adds a point to the learning curve."""
    track: Track | None = None
    """The benchmark's track. It sets the defaults, and whatever it forbids is refused. A memory of
    your own counts as open unless you ask for another track."""
    memory: str = "gru"
    memory_args: tuple[str, ...] = ()
    """More arguments for the memory's class, as in layers=2 heads=4."""
    reward: Literal["shaped", "win"] = "shaped"
    """shaped is the change in the strength of the agent's cards, which is computed from privileged
    state. win is the game's result alone."""
    target_weight: float | None = None
    prediction_weight: float = 0.5
    """The weight of the auxiliary loss that predicts the two cards that decide the next round."""
    width: int = 64
    """The width of each layer, and of the memory."""
    rollout: int = 32
    """Rounds of each game between updates. Gradients reach back no further than this."""
    minibatches: int = 4
    """Gradient steps in each pass over a rollout, each on its own share of the games."""
    epochs: int = 1
    """Passes over each rollout."""
    gamma: float = 0.99
    """The discount factor for each round."""
    gae_lambda: float = 0.95
    """The lambda of generalised advantage estimation."""
    entropy: float = 0.01
    """The weight of the entropy bonus. With less, some runs learn to play on to the round limit."""

    def falling_rate(self, remaining: float) -> float:
        return super().falling_rate(min(2 * remaining, 1))

    def memory_arguments(self) -> dict[str, Any]:
        return parse_arguments(self.memory_args)

    def details(self) -> dict[str, Any]:
        """What a run's card says of the memory, and of the help that it had."""
        return {
            "memory": self.memory,
            "shaped_reward": self.reward == "shaped",
            "auxiliary_target": bool(self.target_weight),
        }

    def check(self) -> None:
        super().check()
        check_int("--width", self.width, 1, MAX_LAYER_WIDTH)
        check_int("--rollout", self.rollout, 2, MAX_BUFFER // self.num_envs)
        check_int("--minibatches", self.minibatches, 1)
        check_int("--epochs", self.epochs, 1)
        check_weights(self, "target_weight", "prediction_weight")
        check_fractions(self, "gamma", "gae_lambda", "entropy")
        self.memory_arguments()
        self.steps = whole_rollouts(self.steps, self.rollout * self.num_envs)

    def check_track(self, details: dict[str, Any]) -> None:
        """Refuse what --track forbids, in a run whose card would have these `details`."""
        options, rules = self.stored(), asdict(self.to_rules())
        check_track(options | details | {"rules": rules, "options": options}, self.track)
