"""What the single, vector and SB3 environments share: a batch of episodes, checked at the edge."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from war_gym.engine import episodes
from war_gym.engine.batch import Batch, action_count, signed
from war_gym.engine.layout import VIEWS, checked_view, layout, view_size
from war_gym.engine.orders import ACTION_COUNT
from war_gym.engine.setup import give_decks
from war_gym.engine.state import Array
from war_gym.envs.scene import RENDER_MODES, Scene, read_scene
from war_gym.limits import MAX_BATCH, checked_seed, one_of, whole
from war_gym.players.base import answer
from war_gym.players.lookup import PlayersLike, get_players
from war_gym.rules import Rules, as_rules, checked_decks, require_own_cards


class Step(NamedTuple):
    """New arrays, a row or column a game. `episodes` names the rows of `flags` and `counts`."""

    views: Array
    final_views: Array  # of games that were dealt again at once. Reused: copy what you keep
    rewards: Array
    flags: Array
    counts: Array


def env_rules(rules: Rules | str) -> Rules:
    rules = as_rules(rules)
    if rules.max_rounds is None:
        raise ValueError("an environment needs a round limit: max_rounds cannot be None")
    return rules


def env_decks(options: dict[str, Any] | None, rules: Rules) -> list[list[int]] | None:
    """The decks that a reset's options ask for, if any."""
    if options is not None and not isinstance(options, dict):
        raise TypeError(
            f'options must be a dict, as in {{"decks": [mine, theirs]}}, not {options!r}'
        )
    if not options or options.get("decks") is None:
        return None
    decks = checked_decks(options["decks"], rules)
    require_own_cards(decks, rules, "an environment")
    return decks


def checked_render_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, RENDER_MODES)


def limit_is_draw(at_limit: str) -> bool:
    return one_of("at_limit", at_limit, ("truncate", "draw")) == "draw"


def fresh_seed(generator: np.random.Generator) -> int:
    return int(generator.integers(2**63))


def view_space(rules: Rules, view: str, free: bool) -> spaces.Box:
    return spaces.Box(-1, 1, (view_size(rules, view, free),), np.float32)


class Episodes:
    """`size` games with the agent in seat 0. Episode e of slot i is game e * size + i."""

    def __init__(
        self,
        size: int,
        free: bool,
        redeal_at_once: bool,
        *,
        opponent: PlayersLike = "all",
        observation: str = "memory",
        reward: str = "win",
        rules: Rules | str = "paper",
        at_limit: str = "truncate",
        render_mode: str | None = None,
    ) -> None:
        self.size, self.free = whole("num_envs", size, 1, MAX_BATCH), free
        self.rules, self.view = env_rules(rules), checked_view(observation, free)
        self.render_mode = checked_render_mode(render_mode)
        self.opponents = get_players(opponent)
        for player in self.opponents:
            player.check(self.rules)
        watchers = int(self.view in ("memory", "lookahead"))
        if any(player.remembers for player in self.opponents):
            watchers = self.rules.players
        self.batch = Batch(self.rules, self.size, watchers)
        self.batch.setups["seat_0_ends_game"] = True

        self.layout = layout(self.rules, self.view, free)
        self.observation_space = view_space(self.rules, self.view, free)
        self.action_count = action_count(self.rules, free)
        self._view_size = view_size(self.rules, self.view, free)
        # Freeing two arrays this big in each step makes malloc hand their pages back every time.
        self._final_views = np.zeros((self.size * redeal_at_once, self._view_size), np.float32)
        self._pool = np.array([player.strategy for player in self.opponents])
        self._slots = np.zeros(self.size, episodes.SLOT)
        self._plans = np.zeros(1, episodes.PLAN)
        self._plans["sight"], self._plans["free"] = VIEWS.index(self.view), free
        self._plans["shaped"] = one_of("reward", reward, ("win", "shaped")) == "shaped"
        self._plans["limit_is_draw"] = limit_is_draw(at_limit)
        self._plans["redeal_at_once"] = redeal_at_once
        self._chosen: dict[int, tuple[int, list[int]]] = {}  # by slot: a game's key, an order
        self.seeded = self.started = False

    def reset(
        self, seed: int | None, options: dict[str, Any] | None = None, mask: Array | None = None
    ) -> Step:
        """Deal the next games, or with a seed its first ones. `mask` picks the slots to deal."""
        decks = env_decks(options, self.rules)
        if mask is not None and not self.started and not mask.all():
            raise ValueError("the first reset must deal every game, so it takes no reset_mask")
        if seed is not None:
            self.batch.seed, self.seeded = checked_seed(seed), True
            self._plans["seed"] = signed(self.batch.seed)
            self._slots["next_number"] = self.batch.everyone
            self._chosen.clear()
        self._slots["stage"][slice(None) if mask is None else mask] = episodes.UNDEALT
        give_decks(self.batch.setups, decks)
        try:
            return self._run(episodes.RESET, self.batch.everyone)
        finally:
            give_decks(self.batch.setups, None)

    def step(self, actions: Array) -> Step:
        """`actions` are int64 and already checked."""
        if not self.started:
            raise ResetNeeded("call reset() before step(), and again after an opponent has failed")
        if self.render_mode:
            for index in self.batch.waiting(self.batch.everyone):
                cards = self.batch.preview(index, actions[index], self.free)
                self._chosen[index] = self.batch.games["key"][index], cards
        return self._run(episodes.ACT, actions)

    def _run(self, call: int, actions: Array) -> Step:
        size, batch = self.size, self.batch
        step = Step(
            np.empty((size, self._view_size), np.float32),
            self._final_views,
            np.zeros(size),
            np.zeros((3, size), np.bool_),
            np.empty((4, size), np.int64),
        )
        state = batch.games, batch.memories, batch.setups, batch.scratch, self._slots, self._plans
        self.started = False  # an opponent that raises leaves the games part way through a step
        while episodes.step(*state, self._pool, call, actions, *step):
            held = np.isin(self._slots["stage"], (episodes.OPENING, episodes.MOVING))
            answer(batch, self.opponents, batch.everyone[held])
            call = episodes.RESUME
        self.started = True
        if self.view == "lookahead":
            deciding = batch.waiting(batch.everyone)
            step.views[deciding, -2 * ACTION_COUNT :] = batch.look_ahead(deciding)
        return step

    def any_over(self) -> bool:
        return bool((self._slots["stage"] == episodes.OVER).any())

    def action_masks(self) -> Array:
        return self.batch.action_masks(self.batch.everyone, self.free)

    def scene(self, index: int) -> Scene:
        """A game as the agent sees it, or with the full view as it is."""
        if not self.started:
            raise ResetNeeded("call reset() before render()")
        game = self.batch.games[index]
        others = [self.opponents[player].name for player in game["player"][1 : self.rules.players]]
        scene = read_scene(
            self.batch, index, ["Agent", *others], None if self.view == "full" else 0
        )
        key, cards = self._chosen.get(index, (None, []))
        return replace(scene, chosen=cards) if key == game["key"] else scene
