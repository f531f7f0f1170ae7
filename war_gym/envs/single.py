"""The Gymnasium environments. docs/environments.md describes them."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from war_gym.engine.episodes import ROUNDS, TERMINATED, TRUNCATED, WARS, WON
from war_gym.engine.state import Array
from war_gym.envs.core import Episodes, Step, env_decks
from war_gym.envs.screen import METADATA, Screen
from war_gym.envs.seeding import Seeded
from war_gym.limits import checked_action
from war_gym.players.policy import ENV_IDS


class WarEnv(Seeded, gymnasium.Env[Array, Any]):
    """One step is one pot that the agent took; the action is one of the paper's nine orderings."""

    metadata = METADATA
    free = False

    def __init__(self, **arguments: Any) -> None:
        self.episodes = Episodes(1, self.free, False, **arguments)
        self.rules, self.layout = self.episodes.rules, self.episodes.layout
        self.observation_space = self.view_space = self.episodes.observation_space
        vars(self.view_space).update(env_id=ENV_IDS[self.free], view=self.episodes.view)
        self.action_space = spaces.Discrete(self.episodes.action_count)
        self.render_mode = self.episodes.render_mode
        self._screen = Screen(self.render_mode)
        self._action = np.zeros(1, np.int64)
        self._over = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        env_decks(options, self.rules)
        step = self.episodes.reset(self._begin_sequence(seed), options)
        self._over = False
        return step.views[0], self._report(step)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise gymnasium.error.ResetNeeded("the game is over: call reset() before step()")
        self._action[0] = checked_action(action, self.episodes.action_count)
        step = self.episodes.step(self._action)
        terminated, truncated = step.flags.item(TERMINATED), step.flags.item(TRUNCATED)
        info = self._report(step)
        if terminated or truncated:
            self._over, info["is_success"] = True, step.flags.item(WON)
        return step.views[0], step.rewards.item(), terminated, truncated, info

    def _report(self, step: Step) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {"rounds": step.counts.item(ROUNDS), "wars": step.counts.item(WARS)}

    def action_masks(self) -> Array:
        """One action for each distinct result. Every action is legal all the same."""
        return self.episodes.action_masks()[0]

    def render(self) -> Any:
        return self._screen.show(self.episodes.scene(0))

    def close(self) -> None:
        self._screen.close()


class WarFreeEnv(WarEnv):
    """One step is one card of a pot; action k names rank k + 2."""

    free = True
