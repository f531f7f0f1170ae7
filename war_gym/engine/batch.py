"""Games held in arrays, and the Python face of the kernels that work on them.

Nothing here checks an action or an index: the callers do, before they reach compiled code.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from war_gym.engine import search, turns
from war_gym.engine.layout import LOOKAHEAD_SAMPLES, VIEWS, view_size
from war_gym.engine.orders import ACTION_COUNT, RANDOM, SMF
from war_gym.engine.setup import make_setup
from war_gym.engine.state import (
    UNKNOWN,
    WAITING,
    Array,
    game_dtype,
    memory_dtype,
    scratch_dtype,
    smallest_shape,
)
from war_gym.engine.watched import NO_STRATEGY
from war_gym.limits import MAX_BATCH_BYTES
from war_gym.rules import Rules

# The loss of strength that shows as a regret of one half.
HALF_REGRET = 30.0


class Batch:
    """`size` games under one set of rules, of which the first `watchers` seats keep a memory."""

    def __init__(
        self, rules: Rules, size: int, watchers: int, deck: list[int] | None = None
    ) -> None:
        deck = deck or rules.deck
        shape = smallest_shape(rules.players, deck)
        each = game_dtype(shape).itemsize + watchers * memory_dtype(shape).itemsize
        if size * each > MAX_BATCH_BYTES:
            raise ValueError(
                f"a batch of {size:,} games is past the limit of {MAX_BATCH_BYTES >> 30} GiB; "
                f"these rules and players allow {MAX_BATCH_BYTES // each:,}"
            )
        self.rules = rules
        self.seed = 0
        self.setups = make_setup(rules, deck)
        self.games = np.zeros(size, game_dtype(shape))
        self.memories = np.zeros((size, watchers), memory_dtype(shape))
        self.scratch = np.zeros(1, scratch_dtype(shape))
        self.everyone = np.arange(size)
        self._dreams = np.zeros(0, self.games.dtype)

    @property
    def state(self) -> tuple[Array, Array, Array]:
        return self.games, self.memories, self.setups

    def start(self, seed: int, first: int) -> None:
        """Deal games `first`, `first + 1` and so on of `seed`."""
        self.seed = seed
        turns.start_all(*self.state, signed(seed), first)

    def play_on(self, asked: Array) -> Array:
        """Play until a player is asked, and return the games in which one is."""
        turns.play_on(*self.state, asked)
        return self.waiting(asked)

    def waiting(self, among: Array) -> Array:
        return among[self.games["status"][among] == WAITING]

    def observe(
        self, asked: Array, view: str, free: bool = False, seat: int | None = None
    ) -> Array:
        """The views of `seat`, or by default of each pot's taker."""
        takers = self.games["taker"][asked]
        seats = takers if seat is None else np.full(len(asked), seat)
        views = np.empty((len(asked), view_size(self.rules, view, free)), np.float32)
        turns.observe(*self.state, self.scratch, asked, seats, VIEWS.index(view), free, views)
        if view == "lookahead":
            deciding = (seats == takers) & (self.games["status"][asked] == WAITING)
            views[deciding, -2 * ACTION_COUNT :] = self.look_ahead(asked[deciding])
        return views

    def look_ahead(self, asked: Array) -> Array:
        """The last two parts of the look-ahead view. A shuffle counts as the mean of the rest."""
        values = self.action_values(asked, LOOKAHEAD_SAMPLES)
        values[:, 0] = values[:, SMF:].mean(axis=1)
        regrets = np.maximum(values[:, SMF:].max(axis=1, keepdims=True) - values, 0)
        best = regrets == 0
        best[:, 0] = False
        return np.hstack([regrets / (regrets + HALF_REGRET), best])

    def action_values(self, asked: Array, samples: int) -> Array:
        """For each game, the strength that search expects after each ordered action."""
        return self._search(search.value_actions, asked, samples)

    def find_orders(self, asked: Array, samples: int) -> None:
        """Search all orders, and leave the best found for `pick_up_as_ordered`."""
        self._search(search.find_orders, asked, samples)

    def _search(self, kernel: Any, asked: Array, samples: int) -> Array:
        if len(self._dreams) <= samples:
            self._dreams = np.zeros(samples + 1, self.games.dtype)
        values = np.zeros((len(asked), ACTION_COUNT))
        kernel(*self.state, self.scratch, self._dreams[: samples + 1], asked, values)
        return values

    def action_masks(self, asked: Array, free: bool) -> Array:
        masks = np.zeros((len(asked), action_count(self.rules, free)), np.bool_)
        turns.mark_actions(self.games, self.setups, asked, free, masks)
        return masks

    def pick_up(self, asked: Array, strategies: Array | Sequence[int]) -> None:
        turns.pick_up_by(*self.state, asked, np.array(strategies, np.int64))

    def pick_up_as_ordered(self, asked: Array) -> None:
        self.pick_up(asked, np.full(len(asked), NO_STRATEGY))

    def place_cards(self, asked: Array, actions: Array) -> None:
        turns.place_cards(*self.state, asked, np.array(actions, np.int64))

    def set_order(self, index: int, ranks: Sequence[int]) -> None:
        """Order a pot as `ranks`, which are its cards. Equal cards keep the order of the pot."""
        game = self.games[index]
        by_rank = np.argsort(game["pot"][: len(ranks)], kind="stable")
        game["order"][np.argsort(ranks, kind="stable")] = by_rank

    def preview(self, index: int, action: int, free: bool = False) -> list[int]:
        """The ranks that an action would put under, in order. A shuffle's are all UNKNOWN."""
        games = self.games[index : index + 1].copy()
        game, state = games[0], (games, self.memories[:1, :0].copy(), self.setups)
        move = turns.place_cards if free else turns.pick_up_by
        move(*state, self.everyone[:1], np.array([action], np.int64))
        settled = game["placed"] if game["status"] == WAITING else game["pot_size"]
        ranks = game["pot"][game["order"][:settled]].tolist()
        return [UNKNOWN] * len(ranks) if action == RANDOM and not free else list(ranks)


def action_count(rules: Rules, free: bool) -> int:
    return rules.distinct_ranks if free else ACTION_COUNT


def signed(seed: int) -> int:
    """The same 64 bits as a signed number, which is how kernels take a seed."""
    return seed - (seed >> 63 << 64)
