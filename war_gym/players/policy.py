"""Players that act on an environment's observations."""

import inspect
from collections.abc import Callable
from typing import Any

from war_gym.engine.batch import Batch, action_count
from war_gym.engine.layout import checked_view, view_size
from war_gym.engine.state import Array
from war_gym.limits import checked_actions, one_of
from war_gym.players.base import Player, PlayerError
from war_gym.rules import Rules

ENV_IDS = ("War-v0", "WarFree-v0")


def is_free(env_id: str) -> bool:
    return one_of("env", env_id, ENV_IDS) == "WarFree-v0"


class Policy(Player):
    """Any model as a player.

    `act` takes a batch of observations of `env`, and with `masked` their action masks as well. It
    returns an action for each.
    """

    knows_only_its_deck = True

    def __init__(
        self,
        act: Callable[..., Any],
        name: str = "policy",
        observation: str = "memory",
        env: str = "War-v0",
        masked: bool = False,
    ) -> None:
        self.act, self.name, self.masked = act, name, masked
        self.free = is_free(env)
        self.view = checked_view(observation, self.free)
        self.remembers = self.view in ("memory", "lookahead")
        self.inputs: int | None = None
        if self.view == "lookahead":
            self.games_at_once = 250

    @classmethod
    def from_sb3(
        cls, model: Any, name: str = "model", observation: str = "memory", env: str = "War-v0"
    ) -> "Policy":
        """Play a Stable-Baselines3 model's most likely action."""

        def act(views: Array, masks: Array | None = None) -> Any:
            extra = {} if masks is None else {"action_masks": masks}
            return model.predict(views, deterministic=True, **extra)[0]

        masked = "action_masks" in inspect.signature(model.predict).parameters
        policy = cls(act, name, observation, env, masked)
        policy.inputs = model.observation_space.shape[0]
        return policy

    @property
    def label(self) -> str:
        return f"{self.name} (full view)" if self.view == "full" else self.name

    def check(self, rules: Rules) -> None:
        super().check(rules)
        size = view_size(rules, self.view, self.free)
        if self.inputs not in (None, size):
            raise ValueError(
                f"{self.name} takes {self.inputs} inputs, but the {self.view} view has {size} "
                f"under these rules ({rules}); give the view and rules that it was trained with"
            )

    def move(self, batch: Batch, asked: Array) -> None:
        if not self.free:
            batch.pick_up(asked, self._actions(batch, asked))
            return
        while len(asked):
            batch.place_cards(asked, self._actions(batch, asked))
            asked = batch.waiting(asked)

    def observe(self, batch: Batch, asked: Array) -> Array:
        return batch.observe(asked, self.view, self.free)

    def _actions(self, batch: Batch, asked: Array) -> Array:
        masks = [batch.action_masks(asked, self.free)] if self.masked else []
        actions = self.act(self.observe(batch, asked), *masks)
        try:
            return checked_actions(actions, len(asked), action_count(batch.rules, self.free))
        except (TypeError, ValueError) as error:
            raise PlayerError(f"{self.name} answered wrongly: {error}") from None
