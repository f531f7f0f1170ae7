"""Kernels that serve players who are asked. Each works on the games that `asked` lists."""

from war_gym.engine.belief.tables import Tables
from war_gym.engine.compiler.jit import kernel, staged_kernel
from war_gym.engine.compiler.records import Array, Rows
from war_gym.engine.flow import advance, pick_up_any, place_card, start
from war_gym.engine.game.orders import first_alike
from war_gym.engine.game.placing import is_forced, unplaced
from war_gym.engine.game.state import WAITING
from war_gym.engine.game.strategies import ACTION_COUNT, ASK, SMF
from war_gym.engine.game.verdicts import STOPPED, is_terminal, score, verdict
from war_gym.engine.observe.sight import Group, Lens, Scratch
from war_gym.engine.observe.writing import write_views
from war_gym.rules import LOWEST_RANK


@kernel
def start_all(tables: Tables, seed: int, first: int) -> None:
    for index in range(len(tables.games)):
        start(tables.games[index], tables.beliefs[index], tables.setups[0], seed, first + index)


@kernel
def play_on(tables: Tables, asked: Array) -> None:
    for index in asked:
        advance(tables.games[index], tables.beliefs[index], tables.setups[0], ASK)


@kernel
def pick_up_by(tables: Tables, asked: Array, strategies: Array) -> None:
    for row, index in enumerate(asked):
        pick_up_any(tables.games[index], tables.beliefs[index], tables.setups[0], strategies[row])


@kernel
def place_cards(tables: Tables, asked: Array, actions: Array) -> None:
    for row, index in enumerate(asked):
        place_card(tables.games[index], tables.beliefs[index], tables.setups[0], actions[row])


@staged_kernel
def observe(
    tables: Tables,
    lenses: Rows[Lens],
    scratch: Rows[Scratch],
    asked: Array,
    seats: Array,
    views: Array,
) -> None:
    room = scratch[0]
    for first in range(0, len(asked), len(room.worlds)):
        for seat in range(tables.setups[0].players):
            members = 0
            for member in range(min(len(room.worlds), len(asked) - first)):
                members |= (seats[first + member] == seat) << member
            if members:
                group = Group(tables, seat, lenses[0], room, asked[first:], members, 0)
                write_views(views[first:], group)


@kernel
def mark_actions(tables: Tables, asked: Array, seats: Array, by_card: bool, masks: Array) -> None:
    """Mark one action for each distinct result. With no pot, or no choice, that is action 0."""
    for row, index in enumerate(asked):
        game = tables.games[index]
        choosing = game.status == WAITING and game.taker == seats[row]
        masks[row, 0] = not (choosing and by_card)
        if choosing and by_card:
            for slot in range(game.placed, game.pot_size):
                masks[row, unplaced(game, slot) - LOWEST_RANK] = True
        elif choosing and not is_forced(game):
            for action in range(SMF, ACTION_COUNT):
                masks[row, action] = first_alike(game, tables.setups[0], action) == action


@kernel
def judge(tables: Tables, index: int, seat: int, limit_is_draw: bool) -> tuple[int, bool, bool]:
    decided = verdict(tables.games[index], seat, limit_is_draw)
    return score(decided), is_terminal(decided), decided == STOPPED
