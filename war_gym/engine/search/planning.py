"""Order a pot together with the pots to come, for the least risk of losing the game.

A later pot is ordered by its two cards, in the same way in all worlds that deal it to the same
place. So the plan reacts to what the taker will see, and not to what only the world knows.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np

from war_gym.engine.compiler import Array, Rows, blank, compiled, inlined, kernel
from war_gym.engine.compiler.rings import swap
from war_gym.engine.compiler.simd_games import WIDTH, from_set, read, write
from war_gym.engine.fast.tallies import MINE, RANK, ROWS, THEIRS, Window
from war_gym.engine.game.chance import GUESS, below, draw
from war_gym.engine.game.decks import place
from war_gym.engine.game.orders import arrange
from war_gym.engine.game.state import UNKNOWN, Setup
from war_gym.engine.game.strategies import RANDOM, STRATEGIES
from war_gym.engine.search.risks import (
    PlanSettings,
    RiskModel,
    encode_card,
    fill_lane,
    make_risk_model,
    risk,
    sum_risks,
    swap_rows,
)
from war_gym.engine.search.rollouts import Workspace, make_workspace, make_worlds
from war_gym.engine.tables import FAST_SHAPE, Belief, Tables, Tracked

_HIGH_FIRST = STRATEGIES.index("HighFirst")
_PLANNED, _CHANGED = range(2)
_SWAPS_TO_RESTART = 4
_IMPATIENCE = 5  # a swap is given up once it has added a fifth of one window's risk
_EFFORT = 50  # swaps grow with the square of the pot; past this, the worlds get fewer


class PlanWorkspace(NamedTuple):
    rollouts: Workspace
    models: Rows[RiskModel]  # one
    windows: Rows[Window]  # each is followed by its mirror
    savings: Array  # by the ranks of a pair: the risk saved by turning it round


def make_plan_workspace(plan: PlanSettings, deck: tuple[int, ...]) -> PlanWorkspace:
    windows = blank(Window, None, 2 * -(-plan.search.samples // WIDTH))
    savings = np.zeros((RANK + 1,) * 2, np.int64)
    rollouts = make_workspace(plan.search, FAST_SHAPE, deck)
    return PlanWorkspace(rollouts, make_risk_model(plan, deck), windows, savings)


@kernel
def plan_orders(tables: Tables, workspace: PlanWorkspace, game_ids: Array, planned: Array) -> None:
    """Leave the best order found in each asked game's `order`, and mark it as `planned`.

    It leaves alone a pot that is too long, and a taker with no risk to plan against.
    """
    (scratches, worlds, strengths), models, windows, savings = workspace
    setup, scratch = tables.setups[0], scratches[0]
    for row, index in enumerate(game_ids):
        game = tables.games[index]
        belief = tables.beliefs[index][game.taker]
        count = _worlds_wanted(workspace, game, belief, setup)
        planned[row] = count > 0 and game.pot_size <= scratch.longest_swapped_pot
        if planned[row]:
            rollouts = Workspace(scratches, worlds[:count], strengths)
            used = _fill_windows(workspace, make_worlds(rollouts, game, belief, setup), game, setup)
            _find_order(PlanWorkspace(rollouts, models, windows[:used], savings), game, setup)


@inlined
def _worlds_wanted(workspace: PlanWorkspace, game: Tracked, belief: Belief, setup: Setup) -> int:
    """More for a hand in danger, and none for one that is known to hold every top card."""
    model, size = workspace.models[0], game.size[game.taker] + 0
    strength = top_cards = 0
    for depth in range(size + game.pot_size):
        in_deck = belief.cards[game.taker, place(game, game.taker, depth)]
        rank = in_deck if depth < size else game.pot[depth - size]
        strength += model.mean_strength if rank == UNKNOWN else model.strength[rank] + 0
        top_cards += rank == setup.top_rank
    if belief.unseen_count + game.size[0] + game.size[1] + game.pot_size == setup.deck_size:
        top_cards += belief.unseen[setup.top_rank]  # only a card that was not dealt is unseen
    if top_cards == setup.copies[setup.top_rank]:
        return 0
    share = min(1.0, sqrt(risk(model, strength, size + game.pot_size) / model.full_risk))
    share *= min(1.0, _EFFORT / game.pot_size**2)
    most = len(workspace.rollouts.worlds)
    return min(most, (int(most * share) // WIDTH + 1) * WIDTH)


@compiled
def _fill_windows(workspace: PlanWorkspace, count: int, game: Tracked, setup: Setup) -> int:
    """Return how many windows they fill.

    In a mirror, the opponent's shuffled pairs have fallen the other way. That cancels the luck of
    plain rounds, which would drown the wars that an order decides.
    """
    scratch, used = workspace.rollouts.scratches[0], 0
    pot, ahead = game.pot_size, scratch.follow_up_cards
    for first in range(0, count, WIDTH):
        window, mirror = workspace.windows[used], workspace.windows[used + 1]
        window.first, window.count = first, min(WIDTH, count - first)
        window.rows = min(pot + ahead + setup.face_down + 1, ROWS)
        shufflers = 0
        for lane in range(window.count):
            world = workspace.rollouts.worlds[first + lane]
            fill_lane(window, lane, world, setup, workspace.models[0], pot, ahead)
            window.strength[lane] = workspace.rollouts.strengths[first + lane]
            shufflers |= (world.strategy[1 - game.taker] == RANDOM) << lane
        for row in range(window.rows):
            write(window.turned[row], from_set(0))
        workspace.windows[used + 1] = window
        for row in range(0, window.rows - 1, 2):
            depth = game.size[game.taker] + row
            beyond = depth - game.size[1 - game.taker]
            lanes = shufflers * (beyond % 2 == 0)
            if beyond < 0:
                lanes = -int(scratch.uncertainty.joined[1 - game.taker, depth] != 0)
            is_pair = read(mirror.cards[THEIRS, row + 1]) != 0
            swap_rows(mirror, THEIRS, row, row + 1, from_set(lanes) & is_pair)
        used += 2
    return used


@compiled
def _find_order(workspace: PlanWorkspace, game: Tracked, setup: Setup) -> None:
    order, best, size = game.order, game.other_order, game.pot_size
    arrange(game, setup, _HIGH_FIRST, order)
    key, least = draw(0, GUESS, game.rounds), 0
    for attempt in range(2 if size == 2 else 2 + workspace.models[0].restarts):
        for slot in range(size if attempt else 0):
            order[slot] = best[slot]
        if size == 2:
            swap(order, 0, attempt)
        else:
            for step in range(_SWAPS_TO_RESTART if attempt > 1 else 0):
                bits = draw(key, GUESS, -1 - attempt * _SWAPS_TO_RESTART - step)
                swap(order, below(bits, size), below(bits >> 32, size))
            _improve_by_swaps(workspace, game, setup)
        planned = _plan(workspace, game, setup)
        if attempt == 0 or planned < least:
            least = planned
            for slot in range(size):
                best[slot] = order[slot]
    for slot in range(size):
        order[slot] = best[slot]


@inlined
def _improve_by_swaps(workspace: PlanWorkspace, game: Tracked, setup: Setup) -> None:
    """The pots to come stay as they were last planned."""
    _evaluate(workspace, game, setup)
    for _ in range(workspace.rollouts.scratches[0].swap_passes):
        improved = False
        for one in range(game.pot_size):
            for other in range(one + 1, game.pot_size):
                if game.pot[game.order[one]] != game.pot[game.order[other]]:
                    swap(game.order, one, other)
                    if _accept_if_better(workspace, game, setup):
                        improved = True
                    else:
                        swap(game.order, one, other)
        if not improved:
            return


@inlined
def _accept_if_better(workspace: PlanWorkspace, game: Tracked, setup: Setup) -> bool:
    """Most swaps are plainly worse, and are given up after a few windows."""
    added = 0
    for index in range(len(workspace.windows)):
        window = workspace.windows[index]
        window.tried = _risk_of_order(workspace, window, game, setup)
        added += window.tried - window.accepted
        if index % 2 and added * _IMPATIENCE > window.accepted:
            return False
    for index in range(len(workspace.windows) if added < 0 else 0):
        workspace.windows[index].accepted = workspace.windows[index].tried
    return added < 0


@compiled
def _evaluate(workspace: PlanWorkspace, game: Tracked, setup: Setup) -> int:
    """The sum of the risks, with the pot put under in `game.order`."""
    total = 0
    for index in range(len(workspace.windows)):
        window = workspace.windows[index]
        window.accepted = _risk_of_order(workspace, window, game, setup)
        total += window.accepted
    return total


@compiled
def _risk_of_order(workspace: PlanWorkspace, window: Window, game: Tracked, setup: Setup) -> int:
    model, trial = workspace.models[0], workspace.rollouts.scratches[0].trial
    for slot in range(game.pot_size):
        card = encode_card(model, game.pot[game.order[slot]])
        write(window.cards[MINE, slot], from_set(0) + card)
    return sum_risks(window, workspace.rollouts.worlds, trial, setup, model, window.risks[_PLANNED])


@compiled
def _plan(workspace: PlanWorkspace, game: Tracked, setup: Setup) -> int:
    """`_evaluate`, with the pairs behind the pot ordered anew, from the last to the first."""
    last = game.pot_size + workspace.rollouts.scratches[0].follow_up_cards - 2
    for index in range(len(workspace.windows)):
        window = workspace.windows[index]
        for row in range(game.pot_size, last + 1, 2):
            swap_rows(window, MINE, row, row + 1, read(window.turned[row]))
    total = _evaluate(workspace, game, setup)
    for row in range(last, game.pot_size - 1, -2):
        total -= _plan_pair(workspace, setup, row)
    return total


@inlined
def _plan_pair(workspace: PlanWorkspace, setup: Setup, row: int) -> int:
    """Turn round the pairs at a row that are better so. Return the risk that this saves."""
    model, trial = workspace.models[0], workspace.rollouts.scratches[0].trial
    savings, saved = workspace.savings, 0
    for index in range(len(workspace.windows)):
        window = workspace.windows[index]
        risks, is_pair = window.risks, read(window.cards[MINE, row + 1]) != 0
        swap_rows(window, MINE, row, row + 1, is_pair)
        sum_risks(window, workspace.rollouts.worlds, trial, setup, model, risks[_CHANGED])
        swap_rows(window, MINE, row, row + 1, is_pair)
        for lane in range(window.count):
            savings[_pair(window, row, lane)] += risks[_PLANNED, lane] - risks[_CHANGED, lane]
    for index in range(len(workspace.windows)):
        window = workspace.windows[index]
        for lane in range(window.count):
            turn = -int(savings[_pair(window, row, lane)] > 0)
            saving = window.risks[_PLANNED, lane] - window.risks[_CHANGED, lane] & turn
            window.risks[_PLANNED, lane] -= saving
            window.turned[row, lane] = turn
            saved += saving
    for index in range(len(workspace.windows)):
        window = workspace.windows[index]
        for lane in range(window.count):
            savings[_pair(window, row, lane)] = 0
        swap_rows(window, MINE, row, row + 1, read(window.turned[row]))
    return saved


@inlined
def _pair(window: Window, row: int, lane: int) -> tuple[int, int]:
    return window.cards[MINE, row, lane] & RANK, window.cards[MINE, row + 1, lane] & RANK
