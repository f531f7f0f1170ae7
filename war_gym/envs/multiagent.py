"""War for two to eight learners, as a PettingZoo AEC environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from war_gym.engine import ACTION_COUNT, Array, Batch
from war_gym.envs.arguments import (
    RulesLike,
    checked_render_mode,
    env_decks,
    env_rules,
    limit_is_draw,
)
from war_gym.envs.core import one_caller, view_space
from war_gym.envs.seeding import fresh_seed
from war_gym.envs.versions import get_version
from war_gym.extras import require
from war_gym.limits import check_choice, checked_action, checked_seed
from war_gym.render.scene import read_scene
from war_gym.render.screen import METADATA, Screen

require("multiagent")

from pettingzoo import AECEnv  # noqa: E402


class WarAECEnv(AECEnv):  # type: ignore[misc]
    """War for two to eight learners, `player_0` and on. The taker of each pot moves.

    The actions, the views and the `"win"` reward are those of `War-v0`. Each agent's info has
    `rounds`, `wars` and two masks. `action_mask` is all ones, since every action is legal.
    `distinct_actions` marks one for each result, or action 0 alone if the pot is not its own.

    Args:
        rules: `Rules` with a round limit, a dict of its fields, or a preset's name. Its `players`
            is the number of agents.
        observation: `"memory"`, `"table"`, `"lookahead"` or `"full"`.
        at_limit: `"truncate"`, or `"draw"` to terminate at the round limit.
        render_mode: `"ansi"`, `"rgb_array"` or `"human"`. Every card is on show.

    Examples:
        >>> env = WarAECEnv(rules={"players": 3})
        >>> env.reset(seed=0)
        >>> for agent in env.agent_iter():
        ...     observation, reward, terminated, truncated, info = env.last()
        ...     env.step(None if terminated or truncated else 1)
    """

    metadata = {**METADATA, "name": "war_v0", "is_parallelizable": False}  # noqa: RUF012
    _busy = False

    def __init__(
        self,
        rules: RulesLike = "paper",
        observation: str = "memory",
        at_limit: str = "truncate",
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        self.rules, self.version = env_rules(rules), get_version("War-v0")
        self._view = self.version.view(observation)
        self.view, self.layout = self._view.name, self._view.layout(self.rules)
        self.render_mode = checked_render_mode(render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.players)]
        self.observation_spaces = {
            agent: view_space(self.version, self._view, self.rules)
            for agent in self.possible_agents
        }
        self.action_spaces = {
            agent: spaces.Discrete(ACTION_COUNT) for agent in self.possible_agents
        }
        self.agents: list[str] = []
        self._limit_is_draw = limit_is_draw(at_limit)
        self._screen = Screen(self.render_mode)
        self._batch = Batch(self.rules, 1, num_beliefs=self.rules.players)
        self._next_game: tuple[int, int] | None = None  # a seed, and a game's number

    def observation_space(self, agent: str) -> spaces.Space[Array]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    @one_caller
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal the next game, or the first of `seed`; `options={"decks": ...}` gives the cards."""
        # PettingZoo's `api_test` passes an option called "options", to see it ignored.
        self._batch.give_decks(env_decks(options, self.rules, ["options"]))
        if seed is None:
            seed, number = self._next_game or (fresh_seed(), 0)
        else:
            seed, number = checked_seed(seed), 0
        self._next_game = seed, number + 1
        self._batch.start(seed, number)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._skip_agent_selection = None
        self._play_on()

    @one_caller
    def step(self, action: Any) -> None:
        if not self.agents:
            raise ResetNeeded("no game is in progress: call reset() before step()")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        batch, action = self._batch, checked_action(action, ACTION_COUNT)
        if len(batch.waiting(batch.everyone)):  # a game drawn in round 1 has no pot
            batch.pick_up(batch.everyone, [action])
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._play_on()
        self._score()
        self._accumulate_rewards()
        self._deads_step_first()

    def _play_on(self) -> None:
        batch = self._batch
        batch.play_on(batch.everyone)
        game = batch.game(0)
        taker = self.possible_agents[game.taker or 0]
        self.agent_selection = taker if taker in self.agents else self.agents[0]
        counts = {"rounds": game.rounds, "wars": game.wars}
        legal, no_pot = np.ones(ACTION_COUNT, np.int8), np.eye(ACTION_COUNT, dtype=np.int8)[0]
        self.infos = {
            agent: {**counts, "action_mask": legal.copy(), "distinct_actions": no_pot.copy()}
            for agent in self.agents
        }
        mask = batch.views.action_masks(batch.everyone, False)[0]
        self.infos[self.agent_selection]["distinct_actions"][:] = mask
        if self.render_mode == "human":
            self.render()

    def _score(self) -> None:
        for agent in self.agents:
            verdict = self._batch.verdict(0, self.possible_agents.index(agent), self._limit_is_draw)
            self.rewards[agent] = float(verdict.score)
            self.terminations[agent] = verdict.terminated
            self.truncations[agent] = verdict.truncated

    def observe(self, agent: str) -> Array:
        batch = self._dealt("observe")
        seat = self.possible_agents.index(check_choice("agent", agent, self.possible_agents))
        return batch.views.observe(batch.everyone, self._view, seat=seat)[0]

    def render(self) -> Any:
        """The table as a spectator sees it, with every card on show."""
        return self._screen.show(read_scene(self._dealt("render"), 0, self.possible_agents, None))

    def _dealt(self, method: str) -> Batch:
        if self._next_game is None:
            raise ResetNeeded(f"call reset() before {method}()")
        return self._batch

    def close(self) -> None:
        self._screen.close()


env = raw_env = WarAECEnv  # PettingZoo's usual names; this class checks its own input
