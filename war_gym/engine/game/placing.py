"""Ordering a pot card by card."""

from war_gym.engine.compiler.columns import where
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.records import Array
from war_gym.engine.game.state import State
from war_gym.engine.game.strategies import SMF, SML
from war_gym.rules import LOWEST_RANK


@compiled
def settle_card(game: State, action: int) -> None:
    """Settle the next card to go under: the nearest to the rank that `action` names.

    Of two equally near, the lower goes.
    """
    if game.placed == 0:
        for index in range(game.pot_size):
            game.order[index] = index
    nearest, least = game.placed, 1 << 30
    for slot in range(game.placed, game.pot_size):
        gap = game.pot[game.order[slot]] - (action + LOWEST_RANK)
        distance = 2 * abs(gap) + (gap > 0)
        if distance < least:
            nearest, least = slot, distance
    chosen = game.order[nearest]
    for slot in range(nearest, game.placed, -1):
        game.order[slot] = game.order[slot - 1]
    game.order[game.placed] = chosen
    game.placed += 1


@inlined
def strategies_for_pairs(actions: Array, high: Array, low: Array) -> Array:
    """In columns: the strategy that orders a pot of `pairs` as `settle_card` would."""
    return where(high + low >= 2 * (actions + LOWEST_RANK), SML, SMF)


@inlined
def unplaced(game: State, slot: int) -> int:
    """The rank at `slot`, from `game.placed` on, among the cards still to be placed."""
    return game.pot[game.order[slot] if game.placed else slot] + 0


@inlined
def is_forced(game: State) -> bool:
    """Whether all the cards still to be placed have one rank."""
    for slot in range(game.placed + 1, game.pot_size):
        if unplaced(game, slot) != unplaced(game, game.placed):
            return False
    return True
