"""The orders in which the fixed strategies put a pot under a deck."""

from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.records import Array
from war_gym.engine.game.chance import POT, coin, draw, shuffle
from war_gym.engine.game.decks import seat_after, seat_count
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import State
from war_gym.engine.game.strategies import (
    ACTION_COUNT,
    BACKWARDS,
    BY_CHANCE,
    CARDS_SHUFFLED,
    INTERLEAVED,
    MINE_LAST,
    PILES_SHUFFLED,
    SMF,
    SORTED,
    STACKED,
)


@compiled
def arrange(game: State, setup: Setup, strategy: int, order: Array) -> None:
    """Write into `order` the places of the pot in the order that `strategy` puts them under."""
    if (STACKED | INTERLEAVED) >> strategy & 1:
        _stack_or_interleave(game, setup, strategy, order)
    elif SORTED >> strategy & 1:
        _sort(game, 1 if BACKWARDS >> strategy & 1 else -1, order)
    elif BY_CHANCE >> strategy & 1 and game.pot_size == 2:
        order[0] = coin(game.key, game.rounds)
        order[1] = 1 - order[0]
    elif CARDS_SHUFFLED >> strategy & 1:
        for index in range(game.pot_size):
            order[index] = index
        shuffle(order, 0, game.pot_size, draw(game.key, POT, game.rounds))
    elif PILES_SHUFFLED >> strategy & 1:
        _shuffle_piles(game, setup, order)
    else:
        raise ValueError("the engine has no branch for this strategy")


@inlined
def _stack_or_interleave(game: State, setup: Setup, strategy: int, order: Array) -> None:
    size, seats = game.pot_size, seat_count(game, setup)
    mine_last = MINE_LAST >> strategy & 1
    first = game.laid[game.taker] * mine_last  # where in the pot the first pile to go under starts
    slot, step = (size - 1, -1) if BACKWARDS >> strategy & 1 else (0, 1)
    if not INTERLEAVED >> strategy & 1:
        for index in range(first, first + size):
            order[slot] = index - size * (index >= size)
            slot += step
        return
    depth = 0
    while 0 <= slot < size:
        start = first
        for turn in range(seats):
            pile = game.laid[seat_after(game, setup, game.taker, turn + mine_last)]
            if depth < pile:
                order[slot] = start + depth - size * (start >= size)
                slot += step
            start += pile
        depth += 1


@inlined
def _sort(game: State, sign: int, order: Array) -> None:
    """An insertion sort, which leaves equal cards in the order of the pot."""
    for index in range(game.pot_size):
        slot = index
        while slot and sign * game.pot[order[slot - 1]] > sign * game.pot[index]:
            order[slot] = order[slot - 1]
            slot -= 1
        order[slot] = index


@inlined
def _shuffle_piles(game: State, setup: Setup, order: Array) -> None:
    seats, turns = seat_count(game, setup), game.other_order
    for turn in range(seats):
        turns[turn] = turn
    shuffle(turns, 0, seats, draw(game.key, POT, game.rounds))
    slot = 0
    for turn in turns[:seats]:
        start = 0
        for earlier in range(turn):
            start += game.laid[seat_after(game, setup, game.taker, earlier)]
        for depth in range(game.laid[seat_after(game, setup, game.taker, turn)]):
            order[slot] = start + depth
            slot += 1


@compiled
def matching_actions(game: State, setup: Setup) -> int:
    """The ordered actions, a bit each, that move the cards exactly as `game.order` does."""
    matches = 0
    for action in range(SMF, ACTION_COUNT):
        arrange(game, setup, action, game.other_order)
        same = True
        for index in range(game.pot_size):
            same &= game.other_order[index] == game.order[index]
        matches |= same << action
    return matches


@compiled
def first_alike(game: State, setup: Setup, action: int) -> int:
    """The lowest ordered action that puts the same ranks under in the same order."""
    arrange(game, setup, action, game.order)
    for earlier in range(SMF, action):
        arrange(game, setup, earlier, game.other_order)
        same = True
        for index in range(game.pot_size):
            same &= game.pot[game.other_order[index]] == game.pot[game.order[index]]
        if same:
            return earlier
    return action
