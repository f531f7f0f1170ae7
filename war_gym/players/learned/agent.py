"""What every trained player is: a policy that can be stored, and that knows its rules."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from war_gym.engine import Array
from war_gym.players.policy import Policy
from war_gym.rules import Rules


@dataclass(frozen=True)
class Stored:
    """An agent as it was read from its folder. The checksums hold, and every number is finite."""

    name: str
    env: str
    observation: str
    rules: Rules
    masked: bool
    settings: dict[str, Any]
    tensors: dict[str, Array]


class Agent(Policy):
    """A trained policy that plays without torch. `storage.ARCHITECTURES` lists the subclasses.

    A subclass names its `architecture`, and defines `tensors`, `settings` and `from_stored`.

    Args:
        act: Maps a batch of observations to actions, as for a `Policy`.
        name: Its name in results.
        env: The id of the environment that it was trained on.
        observation: The view that it reads.
        rules: The rules that it was trained with.
        masked: Whether `act` takes the action masks too.
        **policy_options: Passed on to `Policy`, as `initial_state` is.

    Examples:
        >>> from war_gym import get_player
        >>> agent = get_player("PPO-SMF")
        >>> agent.architecture, agent.env, agent.view
        ('mlp', 'War-v0', 'memory')
    """

    architecture: ClassVar[str]
    thread_safe = knows_its_rules = True

    def __init__(
        self,
        act: Callable[..., Any],
        name: str,
        env: str,
        observation: str,
        rules: Rules,
        masked: bool = False,
        **policy_options: Any,
    ) -> None:
        super().__init__(act, name, observation, env, masked, **policy_options)
        self.env, self.rules = env, rules

    def settings(self) -> dict[str, Any]:
        """What it takes besides the tensors to build this agent again, as JSON values."""
        return {}

    def tensors(self) -> dict[str, Array]:
        """The weights to store, by name."""
        raise NotImplementedError

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        """Raise KeyError or ValueError if the settings and the tensors do not fit together."""
        raise NotImplementedError

    def binding_fields(self, rules: Rules) -> tuple[str, ...]:
        """The fields of `rules` that decide what the inputs mean, and so must be as in training."""
        deck = "ranks", "suits", "jokers", "players"
        return (*deck, "face_down") if self.keeps_state else deck  # it counts the cards of wars

    def check(self, rules: Rules) -> None:
        for field in self.binding_fields(rules):
            trained, wanted = getattr(self.rules, field), getattr(rules, field)
            if trained != wanted:
                raise ValueError(
                    f"{self.name} was trained with {field}={trained} and cannot play with "
                    f"{field}={wanted}"
                )
        super().check(rules)
        own = replace(rules, short=self.rules.short)
        if self.shown.size(rules) != self.shown.size(own):  # a war can be longer under one
            raise ValueError(f"{self.name} cannot follow the rule short={rules.short!r}")
