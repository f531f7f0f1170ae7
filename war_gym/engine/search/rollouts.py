"""Try each order of a waiting pot in the same worlds, and weigh the decks that result.

The rounds before the pot comes up again do not depend on its order, so each world plays them once.
"""

import numpy as np

from war_gym.engine.belief.habits import likely_habits
from war_gym.engine.belief.tables import Tables
from war_gym.engine.belief.tracking import Belief
from war_gym.engine.belief.uncertainty import lay_out, list_runs
from war_gym.engine.belief.worlds import begin_world, guess_world
from war_gym.engine.compiler.columns import WIDTH
from war_gym.engine.compiler.jit import compiled, inlined, kernel
from war_gym.engine.compiler.records import Array
from war_gym.engine.game.chance import swap
from war_gym.engine.game.decks import copy_position, place, seat_count
from war_gym.engine.game.laps import finish_laps
from war_gym.engine.game.orders import arrange, first_alike
from war_gym.engine.game.pairs import has_short_cuts
from war_gym.engine.game.quick import play_cards
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import WAITING, State
from war_gym.engine.game.strategies import ACTION_COUNT, SMF
from war_gym.engine.game.strength import deck_strength
from war_gym.engine.search.pairs import UNSETTLED, tally
from war_gym.engine.search.settings import Bench, Workspace


@kernel
def value_actions(tables: Tables, room: Workspace, asked: Array, values: Array) -> None:
    """Write a row for each asked game: the strength that its taker can expect after each action."""
    setup = tables.setups[0]
    for row, index in enumerate(asked):
        game = tables.games[index]
        if game.status == WAITING and not setup.side_piles:
            count = make_worlds(room, game, tables.beliefs[index][game.taker], setup)
            _value_actions(room, count, game, setup, values[row])


@kernel
def find_orders(tables: Tables, room: Workspace, asked: Array, values: Array) -> None:
    """Leave in each asked game's `order` the best action's order, improved by swapping cards."""
    setup = tables.setups[0]
    for row, index in enumerate(asked):
        game, count, best = tables.games[index], 0, SMF
        if not setup.side_piles:
            count = make_worlds(room, game, tables.beliefs[index][game.taker], setup)
            _value_actions(room, count, game, setup, values[row])
        for action in range(SMF, ACTION_COUNT):
            best = action if values[row, action] > values[row, best] else best
        arrange(game, setup, best, game.order)
        if count and 2 < game.pot_size <= room.benches[0].longest_swapped_pot:
            _improve_by_swaps(room, count, game, setup)


@compiled
def make_worlds(room: Workspace, game: State, belief: Belief, setup: Setup) -> int:
    """Fill all the worlds, or just one if nothing is in doubt. Return how many."""
    uncertainty = room.benches[0].uncertainty
    lay_out(uncertainty, game, belief, setup)
    list_runs(uncertainty, game, setup)
    certain = uncertainty.runs == 0 and uncertainty.holes <= 1 and uncertainty.pool_size <= 1
    for seat in range(seat_count(game, setup)):
        habits = likely_habits(game, seat) & game.fits_all[seat]
        certain &= seat == game.taker or (habits != 0 and habits & (habits - 1) == 0)
    count = 1 if certain else len(room.worlds)
    bench = room.benches[0]
    for first in range(0, count, WIDTH):
        worlds = room.worlds[first : min(first + WIDTH, count)]
        for index in range(len(worlds)):
            guess_world(worlds[index], game, uncertainty, setup, first + index)
            begin_world(bench.blocks, index, worlds[index], game, setup)
        finish_laps(bench.blocks, worlds, setup, (1 << len(worlds)) - 1)
        for index in range(len(worlds)):
            room.strengths[first + index] = deck_strength(worlds[index], game.taker, bench.strength)
    return count


@compiled
def _value_actions(room: Workspace, count: int, game: State, setup: Setup, values: Array) -> None:
    for action in range(SMF, ACTION_COUNT):
        alike = first_alike(game, setup, action)
        values[action] = values[alike] if alike < action else _appraise(room, count, game, setup)


@inlined
def _improve_by_swaps(room: Workspace, count: int, game: State, setup: Setup) -> None:
    best = _appraise(room, count, game, setup)
    for _ in range(room.benches[0].swap_passes):
        before = best
        for one in range(game.pot_size):
            for other in range(one + 1, game.pot_size):
                if game.pot[game.order[one]] != game.pot[game.order[other]]:
                    swap(game.order, one, other)
                    value = _appraise(room, count, game, setup)
                    if value > best:
                        best = value
                    else:
                        swap(game.order, one, other)
        if best == before:
            return


@compiled
def _appraise(room: Workspace, count: int, game: State, setup: Setup) -> float:
    """The taker's mean strength once the pot, put under in `game.order`, has been played again.

    A war can reach the cards behind the pot, whose order the taker will also get to choose. So a
    world with a war is tried with those cards both ways round, and the better way overall counts.
    """
    bench, taker, as_guessed, turned = room.benches[0], game.taker, 0, 0
    for sample in range(count):
        world, before = room.worlds[sample], room.strengths[sample]
        for slot in range(game.pot_size):
            at = place(world, taker, world.lap.cards + slot)
            world.cards[taker, at] = game.pot[game.order[slot]]
        behind = world.lap.cards + game.pot_size
        strength, reaches_behind = _weigh(bench, world, setup, behind, before)
        as_guessed += strength
        if reaches_behind:
            _turn_pairs(world, behind, bench.follow_up_cards)
            strength, _ = _weigh(bench, world, setup, behind, before)
            _turn_pairs(world, behind, bench.follow_up_cards)
        turned += strength
    return float(np.float32(max(as_guessed, turned) / count))


@inlined
def _turn_pairs(world: State, first: int, cards: int) -> None:
    taker = world.lap.seat
    for depth in range(first, min(first + cards, world.size[taker] - 1), 2):
        swap(world.cards[taker], place(world, taker, depth), place(world, taker, depth + 1))


@inlined
def _weigh(bench: Bench, world: State, setup: Setup, cards: int, before: int) -> tuple[int, bool]:
    """The taker's strength after laying `cards`, and whether a war may have taken more."""
    if has_short_cuts(world, setup):
        gain, laid = tally(world, setup, cards, bench.strength)
        if laid != UNSETTLED:
            return before + gain, laid > cards
    return _rollout(bench, world, setup, cards), bench.trial.wars != world.wars


@compiled
def _rollout(bench: Bench, world: State, setup: Setup, cards: int) -> int:
    trial, taker = bench.trial, world.lap.seat
    copy_position(trial, world, setup)
    play_cards(trial, setup, taker, cards)
    return deck_strength(trial, taker, bench.strength)
