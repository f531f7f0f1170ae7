"""What the single, vector and SB3 environments share: a batch of episodes, checked at the edge."""

from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from war_gym.cards import checked_decks, require_own_cards
from war_gym.engine import Array, EpisodeBatch, Task, View
from war_gym.envs.versions import Version, get_version
from war_gym.limits import MAX_BATCH, checked_seed, one_of, whole
from war_gym.players.lookup import PlayersLike, get_players
from war_gym.players.seating import Seating
from war_gym.render.scene import RENDER_MODES, Scene, read_scene
from war_gym.rules import Rules, as_rules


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


def view_space(version: Version, view: View, rules: Rules) -> spaces.Box:
    """It says whose it is, since a saved model keeps its space and nothing else of the id."""
    space = spaces.Box(-1, 1, (view.size(rules),), np.float32)
    vars(space).update(env_id=version.id, view=view.name)
    return space


class Episodes:
    """`size` games with the agent in seat 0. Episode e of slot i is game e * size + i."""

    def __init__(
        self,
        size: int,
        redeal_at_once: bool,
        *,
        env: str,
        opponent: PlayersLike | None = None,
        observation: str | None = None,
        reward: str = "win",
        rules: Rules | str | None = None,
        at_limit: str = "truncate",
        render_mode: str | None = None,
    ) -> None:
        self.size, self.version = whole("num_envs", size, 1, MAX_BATCH), get_version(env)
        self.rules = env_rules(self.version.rules if rules is None else rules)
        self.version.check(self.rules)
        self.view = self.version.view(observation)
        self.render_mode = checked_render_mode(render_mode)
        self.opponents = get_players(self.version.opponent if opponent is None else opponent)
        for player in self.opponents:
            player.check(self.rules)
        shaped = one_of("reward", reward, ("win", "shaped")) == "shaped"
        task = Task(
            step=self.version.step,
            view=self.view,
            shaping_scale=self.version.shaping_scale * shaped,
            strengths=self.version.strengths,
            limit_is_draw=limit_is_draw(at_limit),
            redeal_at_once=redeal_at_once,
            notes_choices=self.render_mode is not None,
        )
        observers = int(self.view.remembers)
        if any(player.remembers for player in self.opponents):
            observers = self.rules.players
        pool = [player.strategy for player in self.opponents]
        followed = any(player.follows for player in self.opponents)
        self.batch = EpisodeBatch(self.rules, self.size, observers, task, pool, followed)
        self.report = self.batch.report
        self._seating = Seating(self.batch, self.opponents, first_seat=1)

        self.layout = self.view.layout(self.rules)
        self.observation_space = view_space(self.version, self.view, self.rules)
        self.action_count = self.version.action_count(self.rules)
        self.seeded = self.started = False

    def reset(
        self, seed: int | None, options: dict[str, Any] | None = None, mask: Array | None = None
    ) -> Array:
        """Deal the next games, or with a seed its first ones. `mask` picks the slots to deal."""
        decks, batch = env_decks(options, self.rules), self.batch
        if mask is not None and not self.started and not mask.all():
            raise ValueError("the first reset must deal every game, so it takes no reset_mask")
        slots = batch.everyone if mask is None else batch.everyone[mask]
        if seed is not None:
            batch.sequence(slots, [checked_seed(seed)], slots, self.size)
            self.seeded = True
        batch.give_decks(decks)
        self.started = False  # an opponent that raises leaves the games part way
        try:
            views = batch.deal(slots, self._seating)
        finally:
            batch.give_decks(None)
        self.started = True
        return views

    def step(self, actions: Array | int) -> Array:
        """`actions` are already checked. Return new views; the rest is in `report`."""
        if not self.started:
            raise ResetNeeded("call reset() before step(), and again after an opponent has failed")
        self.started = False
        views = self.batch.step(actions, self._seating)
        self.started = True
        return views

    def action_masks(self) -> Array:
        return self.batch.action_masks(self.batch.everyone, self.version.by_card, seat=0)

    def scene(self, index: int) -> Scene:
        """A game as the agent sees it, or with the full view as it is."""
        if not self.started:
            raise ResetNeeded("call reset() before render()")
        game = self.batch.game(index)
        others = [self.opponents[game.player(seat)].name for seat in game.seats[1:]]
        scene = read_scene(self.batch, index, ["Agent", *others], None if self.view.sees_all else 0)
        return replace(scene, chosen=self.batch.last_choice(index))
