"""The Gymnasium environments. docs/environments.md describes them."""

from typing import Any

import gymnasium
from gymnasium import spaces

from war_gym.engine import Array
from war_gym.envs.core import Episodes, env_decks
from war_gym.envs.seeding import Seeded
from war_gym.limits import checked_action
from war_gym.render.screen import METADATA, Screen


class WarEnv(Seeded, gymnasium.Env[Array, Any]):
    """One step is one pot that the agent took; the action is one of the paper's nine orderings."""

    metadata = METADATA
    env_id = "War-v0"

    def __init__(self, **arguments: Any) -> None:
        self.episodes = Episodes(1, False, **{"env": self.env_id} | arguments)
        self.rules, self.layout = self.episodes.rules, self.episodes.layout
        self.version = self.episodes.version
        self.observation_space = self.view_space = self.episodes.observation_space
        self.action_space = spaces.Discrete(self.episodes.action_count)
        self.render_mode = self.episodes.render_mode
        self._screen = Screen(self.render_mode)
        self._over = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        env_decks(options, self.rules)
        views = self.episodes.reset(self._begin_sequence(seed), options)
        self._over = False
        return views[0], self._report()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise gymnasium.error.ResetNeeded("the game is over: call reset() before step()")
        views = self.episodes.step(checked_action(action, self.episodes.action_count))
        report, info = self.episodes.report, self._report()
        terminated, truncated = report.terminated.item(), report.truncated.item()
        if terminated or truncated:
            self._over, info["is_success"] = True, report.won.item()
        return views[0], report.rewards.item(), terminated, truncated, info

    def _report(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        report = self.episodes.report
        return {"rounds": report.rounds.item(), "wars": report.wars.item()}

    def action_masks(self) -> Array:
        """One action for each distinct result. Every action is legal all the same."""
        return self.episodes.action_masks()[0]

    def render(self) -> Any:
        return self._screen.show(self.episodes.scene(0))

    def close(self) -> None:
        self._screen.close()


class WarFreeEnv(WarEnv):
    """One step is one card of a pot; action k names rank k + 2."""

    env_id = "WarFree-v0"
