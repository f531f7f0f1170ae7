"""Look-ahead: try each order of a waiting pot in the same dreams, and weigh the decks that result.

The rounds before the pot comes up again do not depend on its order, so each dream plays them once.
"""

import numpy as np

from war_gym.engine.chance import swap
from war_gym.engine.decks import copy_position, deck_value, place, seat_count
from war_gym.engine.imagine import dream_up, likely_habits, list_runs, play_cards, recall
from war_gym.engine.jit import compiled, inlined, kernel
from war_gym.engine.orders import ACTION_COUNT, SMF, arrange, first_alike
from war_gym.engine.state import WAITING, Array, Doubts, Game, Memory, Setup

FOLLOW_UP_CARDS = 8
SWAP_PASSES = 3
LONGEST_SWAPPED_POT = 26  # the work grows with the cube of the pot


@kernel
def value_actions(
    games: Array,
    memories: Array,
    setups: Array,
    scratch: Array,
    dreams: Array,
    asked: Array,
    values: Array,
) -> None:
    """Write a row for each asked game: the strength that its taker can expect after each action."""
    for row, index in enumerate(asked):
        game = games[index]
        if game.status == WAITING and not setups[0].side_piles:
            count = _foresee(
                dreams, game, memories[index, game.taker], scratch[0].doubts, setups[0]
            )
            _value_actions(dreams, count, game, setups[0], values[row])


@kernel
def find_orders(
    games: Array,
    memories: Array,
    setups: Array,
    scratch: Array,
    dreams: Array,
    asked: Array,
    values: Array,
) -> None:
    """Leave in each asked game's `order` the best action's order, improved by swapping cards."""
    setup = setups[0]
    for row, index in enumerate(asked):
        game, count, best = games[index], 0, SMF
        if not setup.side_piles:
            count = _foresee(dreams, game, memories[index, game.taker], scratch[0].doubts, setup)
            _value_actions(dreams, count, game, setup, values[row])
        for action in range(SMF, ACTION_COUNT):
            best = action if values[row, action] > values[row, best] else best
        arrange(game, setup, best, game.order)
        if count and 2 < game.pot_size <= LONGEST_SWAPPED_POT:
            _improve_by_swaps(dreams, count, game, setup)


@compiled
def _foresee(dreams: Array, game: Game, memory: Memory, doubts: Doubts, setup: Setup) -> int:
    """Fill all dreams but the last, which is for trials, or just one if nothing is in doubt."""
    recall(doubts, game, memory, setup)
    list_runs(doubts, game, setup)
    certain = doubts.runs == 0 and doubts.holes <= 1 and doubts.pool_size <= 1
    for seat in range(seat_count(game, setup)):
        habits = likely_habits(game, seat) & game.fits_all[seat]
        certain &= seat == game.taker or (habits != 0 and habits & (habits - 1) == 0)
    count = 1 if certain else len(dreams) - 1
    for sample in range(count):
        dreams[sample].placed = dream_up(dreams[sample], game, doubts, setup, sample)
    return count


@compiled
def _value_actions(dreams: Array, count: int, game: Game, setup: Setup, values: Array) -> None:
    for action in range(SMF, ACTION_COUNT):
        alike = first_alike(game, setup, action)
        values[action] = values[alike] if alike < action else _appraise(dreams, count, game, setup)


@inlined
def _improve_by_swaps(dreams: Array, count: int, game: Game, setup: Setup) -> None:
    best = _appraise(dreams, count, game, setup)
    for _ in range(SWAP_PASSES):
        before = best
        for one in range(game.pot_size):
            for other in range(one + 1, game.pot_size):
                if game.pot[game.order[one]] != game.pot[game.order[other]]:
                    swap(game.order, one, other)
                    value = _appraise(dreams, count, game, setup)
                    if value > best:
                        best = value
                    else:
                        swap(game.order, one, other)
        if best == before:
            return


@compiled
def _appraise(dreams: Array, count: int, game: Game, setup: Setup) -> float:
    """The taker's mean strength once the pot, put under in `game.order`, has been played again.

    A war can reach the cards behind the pot, whose order the taker will also get to choose. So a
    dream with a war is tried with those cards both ways round, and the better way overall counts.
    """
    trial, as_dreamt, turned = dreams[len(dreams) - 1], 0, 0
    for sample in range(count):
        strength = _try(trial, dreams[sample], game, setup, 0)
        as_dreamt += strength
        if trial.wars != dreams[sample].wars:
            strength = _try(trial, dreams[sample], game, setup, FOLLOW_UP_CARDS)
        turned += strength
    return float(np.float32(max(as_dreamt, turned) / count))


@compiled
def _try(trial: Game, dream: Game, game: Game, setup: Setup, turned_cards: int) -> int:
    taker, above = game.taker, dream.placed
    copy_position(trial, dream, setup)
    for slot in range(game.pot_size):
        trial.cards[taker, place(trial, taker, above + slot)] = game.pot[game.order[slot]]
    behind = above + game.pot_size
    for depth in range(behind, min(behind + turned_cards, trial.size[taker] - 1), 2):
        swap(trial.cards[taker], place(trial, taker, depth), place(trial, taker, depth + 1))
    play_cards(trial, setup, taker, behind, True)
    return deck_value(trial, taker, setup.strength)
