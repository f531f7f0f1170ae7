"""The batch of games as a Stable-Baselines3 `VecEnv`, which resets in the same step."""

import time
from typing import Any

import numpy as np
from gymnasium import spaces

from war_gym.engine import Array, Report
from war_gym.envs.core import Episodes, fresh_seed
from war_gym.extras import require
from war_gym.limits import checked_actions
from war_gym.render.screen import METADATA, Screen

require("train")

from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices  # noqa: E402


class WarVecEnv(VecEnv):
    """`num_envs` games of War-v0. It reports episodes itself, so it needs no `VecMonitor`."""

    env_id = "War-v0"

    def __init__(self, num_envs: int = 1, **arguments: Any) -> None:
        self.episodes = Episodes(num_envs, True, **{"env": self.env_id} | arguments)
        self.rules, self.layout = self.episodes.rules, self.episodes.layout
        self.version = self.episodes.version
        self.render_mode = self.episodes.render_mode
        actions = spaces.Discrete(self.episodes.action_count)
        super().__init__(self.episodes.size, self.episodes.observation_space, actions)
        self.metadata |= METADATA
        self._screen = Screen(self.render_mode)
        self._returns = np.zeros(self.num_envs)
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._actions = np.zeros(self.num_envs, np.int64)
        self._started_at = time.time()

    def reset(self) -> Array:
        seed, options = self._seeds[0], self._options
        if seed is None and not self.episodes.seeded:
            seed = fresh_seed(np.random.default_rng())
        if any(repr(other) != repr(options[0]) for other in options):
            raise ValueError("every game of a WarVecEnv takes the same options")
        views = self.episodes.reset(seed, options[0])
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        self.reset_infos = _infos(self.episodes.report)
        return views

    def step_async(self, actions: Array) -> None:
        self._actions = checked_actions(actions, self.num_envs, self.episodes.action_count)

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        views, report = self.episodes.step(self._actions), self.episodes.report
        self._returns += report.rewards
        self._lengths += 1
        infos, ended = _infos(report), report.terminated | report.truncated
        for index in np.flatnonzero(ended).tolist():
            self.reset_infos[index], infos[index] = infos[index], self._final_info(report, index)
        self._returns[ended] = self._lengths[ended] = 0
        return views, report.rewards.astype(np.float32), ended, infos

    def _final_info(self, report: Report, index: int) -> dict[str, Any]:
        seconds = time.time() - self._started_at
        return {
            "rounds": report.final_rounds.item(index),
            "wars": report.final_wars.item(index),
            "is_success": report.won.item(index),
            "TimeLimit.truncated": report.truncated.item(index),
            "terminal_observation": report.final_views[index].copy(),
            "episode": {
                "r": self._returns.item(index),
                "l": self._lengths.item(index),
                "t": seconds,
            },
        }

    def action_masks(self) -> Array:
        return self.episodes.action_masks()

    def get_images(self) -> list[Any]:
        return [self._screen.show(self.episodes.scene(index)) for index in range(self.num_envs)]

    def close(self) -> None:
        self._screen.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(
            f"the games of a WarVecEnv have no attributes of their own: {attr_name}"
        )

    def env_method(
        self,
        method_name: str,
        *method_args: Any,
        indices: VecEnvIndices = None,
        **method_kwargs: Any,
    ) -> list[Any]:
        if method_name == "action_masks":
            return list(self.action_masks()[list(self._get_indices(indices))])
        if method_name == "render":
            shown = [0] if self.render_mode == "human" else self._get_indices(indices)
            return [self._screen.show(self.episodes.scene(index)) for index in shown]
        raise AttributeError(f"the games of a WarVecEnv have no method {method_name!r}")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """It does a `Monitor`'s job, and saying so keeps `evaluate_policy` from warning."""
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]


class WarFreeVecEnv(WarVecEnv):
    """`num_envs` games of WarFree-v0."""

    env_id = "WarFree-v0"


def _infos(report: Report) -> list[dict[str, Any]]:
    counts = zip(report.rounds.tolist(), report.wars.tolist(), strict=True)
    return [{"rounds": rounds, "wars": wars} for rounds, wars in counts]
