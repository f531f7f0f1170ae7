"""The native vector environments that `gymnasium.make_vec` returns."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from war_gym.engine import Array, Report
from war_gym.envs.core import Episodes, fresh_seed
from war_gym.limits import checked_actions, checked_seed, one_of
from war_gym.render.screen import METADATA, Screen


class WarVectorEnv(VectorEnv[Array, Array, Array]):
    """`num_envs` games of War-v0, stepped by one compiled call."""

    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012
    env_id = "War-v0"

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **arguments: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            spellings = {name: mode for mode in AutoresetMode for name in (mode.name, mode.value)}
            autoreset_mode = spellings[one_of("autoreset_mode", autoreset_mode, spellings)]
        self.autoreset_mode = autoreset_mode
        self.metadata = {**self.metadata, "autoreset_mode": autoreset_mode}
        same_step = autoreset_mode == AutoresetMode.SAME_STEP
        self.episodes = Episodes(num_envs, same_step, **{"env": self.env_id} | arguments)
        self.num_envs = self.episodes.size
        self.rules, self.layout = self.episodes.rules, self.episodes.layout
        self.version = self.episodes.version
        self.single_observation_space = self.episodes.observation_space
        self.single_action_space = spaces.Discrete(self.episodes.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.render_mode = self.episodes.render_mode
        self._screen = Screen(self.render_mode)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        seed = None if seed is None else checked_seed(seed)
        mask = options.get("reset_mask") if isinstance(options, dict) else None
        if mask is not None:
            mask = np.array(mask)
            if mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
                raise ValueError(f"reset_mask must be {self.num_envs} booleans")
        super().reset(seed=seed)
        if seed is None and not self.episodes.seeded:
            seed = fresh_seed(self.np_random)
        return self.episodes.reset(seed, options, mask), self._report()

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        actions = checked_actions(actions, self.num_envs, self.episodes.action_count)
        if self.autoreset_mode == AutoresetMode.DISABLED and self.episodes.batch.any_over():
            raise ResetNeeded('a game is over: call reset(options={"reset_mask": ...}) first')
        views, report = self.episodes.step(actions), self.episodes.report
        terminated, truncated = report.terminated.copy(), report.truncated.copy()
        infos, ended = self._report(), terminated | truncated
        if ended.any():
            won = _entry("is_success", report.won.copy(), ended)
            same_step = self.autoreset_mode == AutoresetMode.SAME_STEP
            infos |= _final_entries(report, ended, won) if same_step else won
        return views, report.rewards.copy(), terminated, truncated, infos

    def _report(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        report, every = self.episodes.report, np.ones(self.num_envs, np.bool_)
        return _entry("rounds", report.rounds.copy(), every) | _entry(
            "wars", report.wars.copy(), every
        )

    def action_masks(self) -> Array:
        return self.episodes.action_masks()

    def render(self) -> Any:
        """A frame for each game. The "human" mode shows the first game."""
        if self.render_mode in (None, "human"):
            return self._screen.show(self.episodes.scene(0))
        return tuple(self._screen.show(self.episodes.scene(at)) for at in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._screen.close()


class WarFreeVectorEnv(WarVectorEnv):
    """`num_envs` games of WarFree-v0."""

    env_id = "WarFree-v0"


def _entry(key: str, values: Any, present: Array) -> dict[str, Any]:
    return {key: values, f"_{key}": present.copy()}


def _final_entries(report: Report, ended: Array, won: dict[str, Any]) -> dict[str, Any]:
    views = np.full(len(ended), None, object)
    for index in np.flatnonzero(ended):
        views[index] = report.final_views[index].copy()
    rounds = _entry("rounds", report.final_rounds * ended, ended)
    wars = _entry("wars", report.final_wars * ended, ended)
    return _entry("final_obs", views, ended) | _entry("final_info", rounds | wars | won, ended)
