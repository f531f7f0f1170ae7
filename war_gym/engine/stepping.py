"""The kernel that steps a batch as episodes of seat 0. `episodes` is its Python face."""

from typing import Annotated, NamedTuple

import numpy as np

from war_gym.engine.belief.tables import Tables
from war_gym.engine.belief.tracking import Belief
from war_gym.engine.compiler.jit import compiled, inlined, kernel
from war_gym.engine.compiler.lanes import LANES, prefetch
from war_gym.engine.compiler.records import Array, Record, Rows, dtype_of
from war_gym.engine.flow import advance, place_card, start
from war_gym.engine.game.chance import SEATING, below, draw
from war_gym.engine.game.decks import pot_waiting, seat_count
from war_gym.engine.game.orders import arrange
from war_gym.engine.game.placing import is_forced
from war_gym.engine.game.rounds import end_in_draw, stall
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import DRAW, SHAPES, STALLED, UNKNOWN, WAITING, State
from war_gym.engine.game.strategies import ASK, RANDOM, SMF
from war_gym.engine.game.strength import StrengthByRank, deck_strength
from war_gym.engine.game.verdicts import STOPPED, WON, is_terminal, score, verdict
from war_gym.engine.observe.sight import Lens, Scratch
from war_gym.engine.observe.views import write_view

_HOT_GAME_BYTES = dict(dtype_of(State, SHAPES[0]).fields or {})["face_up"][1] + LANES
_HOT_BELIEF_BYTES = dtype_of(Belief, SHAPES[0]).itemsize

# Where an episode stands between calls.
UNDEALT, OPENING, READY, MOVING, OVER = range(5)
# Why `step` is called: to take actions, to deal the UNDEALT, or to go on after opponents answered.
ACT, RESET, RESUME = range(3)


class Slot(Record):
    """A place in the batch, and the sequence of games that it plays."""

    stage: int
    steps: int
    shown_round: int
    strength: int
    dealt_strength: int
    seed: int
    next_number: int
    stride: int
    chosen: int  # how many cards of `Course.choices` count


class Plan(Record):
    by_card: bool  # a step is one card of a pot
    by_round: bool  # a step is one round, whoever takes it
    limit_is_draw: bool
    redeal_at_once: bool
    followed: bool  # an opponent must be shown every pot
    notes_choices: bool
    max_steps: int  # 0 for no limit
    shaping_scale: Annotated[float, np.float64]  # 0 for a reward at the end alone
    strength: StrengthByRank


class Course(NamedTuple):
    slots: Rows[Slot]
    plans: Rows[Plan]  # one
    lenses: Rows[Lens]  # one
    pool: Array  # the strategy of each opponent that can be drawn
    actions: Array
    choices: Array  # by slot: the ranks that the agent last put under


class Report(NamedTuple):
    """An entry a game. The final ones hold only where a game has just ended."""

    rewards: Array
    terminated: Array
    truncated: Array
    won: Array
    rounds: Array
    wars: Array
    final_rounds: Array
    final_wars: Array
    final_views: Array  # of games that were dealt again at once


@kernel
def step(
    tables: Tables,
    course: Course,
    report: Report,
    scratch: Rows[Scratch],
    views: Array,
    call: int,
    span: tuple[int, int],
) -> int:
    """Take the episodes of `span` as far as they can go. Return how many wait for an opponent."""
    setup, plan, held = tables.setups[0], course.plans[0], 0
    for index in range(span[0], span[1]):
        # A big batch outgrows the cache, and each game is too little work to hide the misses.
        prefetch(tables.games, index + 2, _HOT_GAME_BYTES)
        prefetch(tables.beliefs, index + 2, _HOT_BELIEF_BYTES * (len(tables.beliefs[index]) > 0))
        game, beliefs, slot = tables.games[index], tables.beliefs[index], course.slots[index]
        strategy = ASK
        if call != RESUME:
            report.rewards[index] = 0
            report.terminated[index] = report.truncated[index] = report.won[index] = False
        elif slot.stage in (READY, OVER):
            continue
        if call == ACT:
            slot.stage = UNDEALT if slot.stage == OVER else MOVING
            if slot.stage == MOVING:
                strategy = _act(game, beliefs, setup, course, index)
        while True:
            if slot.stage == UNDEALT:
                _begin(game, beliefs, setup, course, index)
            advance(game, beliefs, setup, strategy)
            strategy = ASK
            forced = plan.by_card and game.status == WAITING and is_forced(game)
            if _waits_for_opponent(game, plan, slot, forced):
                held += 1
                break
            if forced:
                strategy = SMF
                continue
            _close_step(game, setup, plan, slot, report, index)
            out = report.final_views[index] if slot.stage == UNDEALT else views[index]
            write_view(out, game, 0, beliefs, setup, course.lenses[0], scratch[0])
            if slot.stage != UNDEALT:
                report.rounds[index], report.wars[index] = game.rounds, game.wars
                break
    return held


@inlined
def _act(game: State, beliefs: Rows[Belief], setup: Setup, course: Course, index: int) -> int:
    """Take the agent's action, or return the strategy by which the waiting pot goes under."""
    plan, action = course.plans[0], course.actions[index]
    if game.status != WAITING:
        if game.status == STALLED:
            end_in_draw(game, setup)
        return ASK
    if plan.by_card:
        place_card(game, beliefs, setup, action)
    if plan.notes_choices and game.taker == 0:
        _note_choice(game, setup, plan, course.slots[index], course.choices[index], action)
    if plan.by_round and game.taker:
        return course.pool[game.player[game.taker]]
    return ASK if plan.by_card else action


@compiled
def _note_choice(
    game: State, setup: Setup, plan: Plan, slot: Slot, out: Array, action: int
) -> None:
    if not plan.by_card:
        arrange(game, setup, action, game.order)
    slot.chosen = game.placed if plan.by_card and game.status == WAITING else game.pot_size
    for at in range(slot.chosen):
        out[at] = game.pot[game.order[at]] if plan.by_card or action != RANDOM else UNKNOWN


@inlined
def _waits_for_opponent(game: State, plan: Plan, slot: Slot, forced: bool) -> bool:
    if game.status != WAITING or (plan.by_round and game.rounds != slot.shown_round):
        return False
    return game.taker != 0 or (forced and plan.followed and game.announced != game.rounds)


@compiled
def _begin(game: State, beliefs: Rows[Belief], setup: Setup, course: Course, index: int) -> None:
    plan, slot = course.plans[0], course.slots[index]
    start(game, beliefs, setup, slot.seed, slot.next_number)
    slot.stage, slot.steps, slot.shown_round, slot.chosen = OPENING, 0, 0, 0
    slot.next_number += slot.stride
    game.strategy[0] = ASK
    for seat in range(1, seat_count(game, setup)):
        game.player[seat] = below(draw(game.key, SEATING, seat), len(course.pool))
        game.strategy[seat] = ASK if plan.by_round else course.pool[game.player[seat]]
    if plan.shaping_scale:
        slot.strength = slot.dealt_strength = _own_strength(game, plan)
        for seat in range(1, seat_count(game, setup)):
            slot.dealt_strength += deck_strength(game, seat, plan.strength)


@inlined
def _close_step(
    game: State, setup: Setup, plan: Plan, slot: Slot, report: Report, index: int
) -> None:
    """Reward the step, and move the episode to its next stage."""
    moved, slot.stage = slot.stage == MOVING, READY
    if moved and plan.shaping_scale:
        gain = _own_strength(game, plan) - slot.strength
        report.rewards[index] = plan.shaping_scale * gain / slot.dealt_strength
        slot.strength += gain
    if plan.by_round and game.status == DRAW and game.rounds != slot.shown_round:
        stall(game, setup)  # a drawn round is a step like any other
    slot.shown_round = game.rounds
    slot.steps += moved
    over, cut = game.status not in (WAITING, STALLED), slot.steps == plan.max_steps
    if not (moved and (over or cut)):
        return
    decided = verdict(game, 0, plan.limit_is_draw) if over else STOPPED
    report.terminated[index], report.won[index] = is_terminal(decided), decided == WON
    report.truncated[index] = cut or decided == STOPPED
    report.final_rounds[index], report.final_wars[index] = game.rounds, game.wars
    if not plan.shaping_scale:
        report.rewards[index] = score(decided)
    slot.stage = UNDEALT if plan.redeal_at_once else OVER


@compiled
def _own_strength(game: State, plan: Plan) -> int:
    """The strength of seat 0's deck, and of the pot if it waits for seat 0."""
    strength = deck_strength(game, 0, plan.strength)
    for index in range(pot_waiting(game) * (game.taker == 0)):
        strength += plan.strength[game.pot[index]]
    return strength
