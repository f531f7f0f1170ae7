"""The native vector environments that `gymnasium.make_vec` returns."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from war_gym.engine.episodes import (
    FINAL_ROUNDS,
    FINAL_WARS,
    ROUNDS,
    TERMINATED,
    TRUNCATED,
    WARS,
    WON,
)
from war_gym.engine.state import Array
from war_gym.envs.core import Episodes, Step, fresh_seed
from war_gym.envs.screen import METADATA, Screen
from war_gym.limits import checked_actions, checked_seed, one_of


class WarVectorEnv(VectorEnv[Array, Array, Array]):
    """`num_envs` games of War-v0, stepped by one compiled call."""

    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012
    free = False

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
        self.episodes = Episodes(num_envs, self.free, same_step, **arguments)
        self.num_envs = self.episodes.size
        self.rules, self.layout = self.episodes.rules, self.episodes.layout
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
        step = self.episodes.reset(seed, options, mask)
        return step.views, self._report(step)

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        actions = checked_actions(actions, self.num_envs, self.episodes.action_count)
        if self.autoreset_mode == AutoresetMode.DISABLED and self.episodes.any_over():
            raise ResetNeeded('a game is over: call reset(options={"reset_mask": ...}) first')
        step = self.episodes.step(actions)
        terminated, truncated = step.flags[TERMINATED], step.flags[TRUNCATED]
        infos, ended = self._report(step), terminated | truncated
        if ended.any():
            won = _entry("is_success", step.flags[WON], ended)
            same_step = self.autoreset_mode == AutoresetMode.SAME_STEP
            infos |= _final_entries(step, ended, won) if same_step else won
        return step.views, step.rewards, terminated, truncated, infos

    def _report(self, step: Step) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        every = np.ones(self.num_envs, np.bool_)
        return _entry("rounds", step.counts[ROUNDS], every) | _entry(
            "wars", step.counts[WARS], every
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

    free = True


def _entry(key: str, values: Any, present: Array) -> dict[str, Any]:
    return {key: values, f"_{key}": present.copy()}


def _final_entries(step: Step, ended: Array, won: dict[str, Any]) -> dict[str, Any]:
    views = np.full(len(ended), None, object)
    for index in np.flatnonzero(ended):
        views[index] = step.final_views[index].copy()
    rounds = _entry("rounds", step.counts[FINAL_ROUNDS] * ended, ended)
    wars = _entry("wars", step.counts[FINAL_WARS] * ended, ended)
    return _entry("final_obs", views, ended) | _entry("final_info", rounds | wars | won, ended)
