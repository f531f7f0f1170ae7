"""The views and action masks of one batch, as Python asks for them."""

import numpy as np

from war_gym.engine.compiler import Array, Rows, blank, kernel
from war_gym.engine.compiler.jit import staged_kernel
from war_gym.engine.fast.support import shape_for
from war_gym.engine.game.orders import first_alike, is_forced, unplaced
from war_gym.engine.game.state import WAITING
from war_gym.engine.game.strategies import ACTION_COUNT, SMF
from war_gym.engine.observe.context import Group, Scratch, Spec
from war_gym.engine.observe.views import View, make_spec
from war_gym.engine.observe.writing import write_views
from war_gym.engine.search.searcher import Searcher
from war_gym.engine.tables import Tables
from war_gym.rules import LOWEST_RANK, Rules


class Observer:
    """Each method is for `seat`, or by default for the taker of each game's pot."""

    def __init__(
        self, tables: Tables, rules: Rules, deck: tuple[int, ...], searcher: Searcher
    ) -> None:
        self._tables, self._rules, self._deck, self._searcher = tables, rules, deck, searcher
        self._games = np.asarray(tables.games)
        self._scratch = blank(Scratch, shape_for(rules, deck), 1)

    def observe(self, game_ids: Array, view: View, seat: int | None = None) -> Array:
        seats, spec = self._seats(game_ids, seat), make_spec(view, self._rules, self._deck, False)
        views = np.zeros((len(game_ids), view.size(self._rules)), np.float32)
        _observe(self._tables, spec, self._scratch, game_ids, seats, views)
        self.add_search(views, view, game_ids, seats)
        return views

    def add_search(self, views: Array, view: View, game_ids: Array, seats: Array | int) -> None:
        """Fill the parts that read a search, which the kernels leave as zeros."""
        if view.search:
            is_taker = self._games["taker"][game_ids] == seats
            choosing = is_taker & (self._games["status"][game_ids] == WAITING)
            values = self._searcher.action_values(game_ids[choosing], view.search)
            for span, rows in view.searched_parts(self._rules, values):
                views[choosing, span] = rows

    def action_masks(self, game_ids: Array, by_card: bool, seat: int | None = None) -> Array:
        masks = np.zeros((len(game_ids), action_count(self._rules, by_card)), np.bool_)
        _mark_actions(self._tables, game_ids, self._seats(game_ids, seat), by_card, masks)
        return masks

    def _seats(self, game_ids: Array, seat: int | None) -> Array:
        seats = self._games["taker"][game_ids] if seat is None else seat
        return np.full(len(game_ids), seats, np.int64)


def action_count(rules: Rules, by_card: bool) -> int:
    return rules.distinct_ranks if by_card else ACTION_COUNT


@staged_kernel
def _observe(
    tables: Tables,
    specs: Rows[Spec],
    scratch: Rows[Scratch],
    game_ids: Array,
    seats: Array,
    views: Array,
) -> None:
    space = scratch[0]
    for first in range(0, len(game_ids), len(space.worlds)):
        for seat in range(tables.setups[0].players):
            members = 0
            for member in range(min(len(space.worlds), len(game_ids) - first)):
                members |= (seats[first + member] == seat) << member
            if members:
                group = Group(tables, seat, specs[0], space, game_ids[first:], members, 0)
                write_views(views[first:], group)


@kernel
def _mark_actions(
    tables: Tables, game_ids: Array, seats: Array, by_card: bool, masks: Array
) -> None:
    """Mark one action for each distinct result. With no pot, or no choice, that is action 0."""
    for row, index in enumerate(game_ids):
        game = tables.games[index]
        choosing = game.status == WAITING and game.taker == seats[row]
        masks[row, 0] = not (choosing and by_card)
        if choosing and by_card:
            for slot in range(game.placed, game.pot_size):
                masks[row, unplaced(game, slot) - LOWEST_RANK] = True
        elif choosing and not is_forced(game):
            for action in range(SMF, ACTION_COUNT):
                masks[row, action] = first_alike(game, tables.setups[0], action) == action
