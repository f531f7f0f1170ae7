"""Kernels that serve players who are asked. Each works on the games that `asked` lists."""

from war_gym.engine.decks import pot_waiting
from war_gym.engine.jit import kernel
from war_gym.engine.orders import ACTION_COUNT, ASK, RANDOM, SMF, first_alike
from war_gym.engine.state import WAITING, Array
from war_gym.engine.views import write_view
from war_gym.engine.watched import (
    advance,
    is_forced,
    pick_up_any,
    place_card,
    start,
    unplaced,
)
from war_gym.rules import LOWEST_RANK


@kernel
def start_all(games: Array, memories: Array, setups: Array, seed: int, first: int) -> None:
    for index in range(len(games)):
        start(games[index], memories[index], setups[0], seed, first + index)


@kernel
def play_on(games: Array, memories: Array, setups: Array, asked: Array) -> None:
    for index in asked:
        advance(games[index], memories[index], setups[0], ASK)


@kernel
def pick_up_by(
    games: Array, memories: Array, setups: Array, asked: Array, strategies: Array
) -> None:
    for row, index in enumerate(asked):
        pick_up_any(games[index], memories[index], setups[0], strategies[row])


@kernel
def place_cards(games: Array, memories: Array, setups: Array, asked: Array, actions: Array) -> None:
    for row, index in enumerate(asked):
        place_card(games[index], memories[index], setups[0], actions[row])


@kernel
def observe(
    games: Array,
    memories: Array,
    setups: Array,
    scratch: Array,
    asked: Array,
    seats: Array,
    view: int,
    free: bool,
    views: Array,
) -> None:
    for row, index in enumerate(asked):
        write_view(
            views[row], games[index], memories[index], setups[0], scratch, seats[row], view, free
        )


@kernel
def mark_actions(games: Array, setups: Array, asked: Array, free: bool, masks: Array) -> None:
    """Mark one action for each distinct result. With no pot, or no choice, that is action 0."""
    for row, index in enumerate(asked):
        game = games[index]
        if free:
            masks[row, 0] = game.status != WAITING
            for slot in range(game.placed, pot_waiting(game)):
                masks[row, unplaced(game, slot) - LOWEST_RANK] = True
            continue
        masks[row, RANDOM] = True
        if game.status == WAITING and not is_forced(game):
            for action in range(SMF, ACTION_COUNT):
                masks[row, action] = first_alike(game, setups[0], action) == action
