"""The kernel that steps a batch as episodes of seat 0. `episodes` is its Python face."""

from typing import Annotated, NamedTuple

import numpy as np

from war_gym.engine.belief.tables import Tables
from war_gym.engine.belief.tracking import Belief
from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.columns import WIDTH
from war_gym.engine.compiler.jit import compiled, inlined, kernel
from war_gym.engine.compiler.lanes import clear_rows, prefetch
from war_gym.engine.compiler.records import CACHE_LINE, Array, Record, Rows, dtype_of
from war_gym.engine.flow import (
    advance,
    pick_up_pair,
    pick_up_war,
    place_card,
    play_pairs,
    skip_lost_pairs,
    start,
)
from war_gym.engine.game.chance import SEATING, below, draw
from war_gym.engine.game.decks import pot_waiting, seat_count
from war_gym.engine.game.orders import arrange
from war_gym.engine.game.pairs import can_pick_up_pair, has_short_cuts, waiting_pair
from war_gym.engine.game.placing import is_forced, strategy_for_pair
from war_gym.engine.game.rounds import end_in_draw, stall
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import DRAW, SHAPES, STALLED, UNKNOWN, WAITING, State
from war_gym.engine.game.strategies import ASK, RANDOM, SMF
from war_gym.engine.game.strength import StrengthByRank, deck_strength
from war_gym.engine.game.verdicts import STOPPED, WON, is_terminal, score, verdict
from war_gym.engine.game.wars import is_small_war
from war_gym.engine.observe.sight import Group, Lens, Scratch
from war_gym.engine.observe.views import write_views

# The bytes of a game's record that a plain round touches, and those that a log and a war add.
_AT = {name: field[1] for name, field in (dtype_of(State, SHAPES[0]).fields or {}).items()}
_ROUND_BYTES = 0, _AT["pot"] + 2
_LOG_BYTES = _AT["log"], _AT["log"] + 3 * CACHE_LINE
_WAR_BYTES = _AT["face_up"], _AT["order"] + CACHE_LINE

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
    room, setup, plan, held = scratch[0], tables.setups[0], course.plans[0], 0
    tries_plain = call == ACT and not plan.notes_choices
    if call != RESUME and span[1] > span[0]:
        _clear(report, span[0], span[1])
    for first in range(span[0], span[1], len(room.games)):
        end = min(first + len(room.games), span[1])
        if call != RESUME:
            clear_rows(views, first, end)
        plain, fresh, begun = 0, (1 << end - first) - 1, 0
        if tries_plain and has_short_cuts(tables.games[first], setup):
            plain, fresh, begun = _take_plain_steps(tables, course, report, room, first, end)
        while plain | fresh | begun:
            shown, ended = plain, 0
            for occasion, members in ((call, fresh), (RESUME, begun)):
                while members:
                    member, members = pop_lowest(members)
                    index, slot = first + member, course.slots[first + member]
                    if occasion == RESUME and (slot.stage == READY) | (slot.stage == OVER):
                        continue
                    if _take_step(tables, course, report, occasion, index):
                        room.games[shown] = room.rows[shown] = index
                        shown += 1
                        ended |= (slot.stage == UNDEALT) << member
                    else:
                        held += 1
            write_views(views, Group(tables, 0, course.lenses[0], room, shown, plain))
            plain, fresh, begun = 0, 0, ended  # to resume them is to deal them again
            _keep_final_views(report, views, first, ended)
    return held


@inlined
def _clear(report: Report, first: int, end: int) -> None:
    clear_rows(report.rewards, first, end)
    for flags in (report.terminated, report.truncated, report.won):
        clear_rows(flags, first, end)


@inlined
def _keep_final_views(report: Report, views: Array, first: int, ended: int) -> None:
    while ended:
        member, ended = pop_lowest(ended)
        final, view = report.final_views[first + member], views[first + member]
        for place in range(len(view)):
            final[place], view[place] = view[place], 0


@compiled
def _take_plain_steps(
    tables: Tables, course: Course, report: Report, room: Scratch, first: int, end: int
) -> tuple[int, int, int]:
    """A short cut for steps that meet no war, and after which the game goes on.

    Return how many it listed in `room`; and two sets: the games that it left alone, and those whose
    steps it began. Each stage has a loop, since a processor overlaps the turns of a short one.
    """
    setup, plan, listed, begun = tables.setups[0], course.plans[0], 0, 0
    observers, last_asked = len(tables.beliefs[first]), int(plan.by_round)
    picked_up = _pick_up_pots(tables, course, first, end)
    fresh = (1 << end - first) - 1 - picked_up
    for index in range(first, first if observers or setup.logging else end):
        if picked_up >> index - first & 1:
            skip_lost_pairs(tables.games[index], setup)
    for index in range(first, end):
        prefetch(tables.games, index + WIDTH, *_ROUND_BYTES)  # a big batch outgrows the cache
        if setup.logging:
            prefetch(tables.games, index + WIDTH, *_LOG_BYTES)
        if not picked_up >> index - first & 1:
            continue
        game, slot = tables.games[index], course.slots[index]
        play_pairs(game, tables.beliefs[index], setup)
        waits = (game.status == WAITING) & (game.taker <= last_asked)
        if waits & (plan.shaping_scale == 0) & (slot.steps + 1 != plan.max_steps):
            slot.steps, slot.shown_round = slot.steps + 1, game.rounds
            report.rounds[index], report.wars[index] = game.rounds, game.wars
            room.games[listed] = room.rows[listed] = index
            listed += 1
        else:
            slot.stage, begun = MOVING, begun | 1 << index - first
            prefetch(tables.games, index, *_WAR_BYTES)
    return listed, fresh, begun


@inlined
def _pick_up_pots(tables: Tables, course: Course, first: int, end: int) -> int:
    """Put under those that have a short cut, and return the set of their games."""
    setup, picked_up = tables.setups[0], 0
    takes_wars = not (course.plans[0].by_card | setup.logging)  # see `Sight.plain`
    for index in range(first, end):
        game, beliefs = tables.games[index], tables.beliefs[index]
        waits = (course.slots[index].stage == READY) & (game.status == WAITING)
        strategy = _strategy_for_pot(game, course, index) if waits else ASK
        if strategy != ASK and can_pick_up_pair(game, setup, strategy):
            pick_up_pair(game, beliefs, setup, waiting_pair(game), strategy)
        elif takes_wars and is_small_war(game, strategy):
            pick_up_war(game, beliefs, setup, strategy)
        else:
            continue
        picked_up |= 1 << index - first
    return picked_up


@inlined
def _take_step(tables: Tables, course: Course, report: Report, call: int, index: int) -> bool:
    """Return False if the step cannot be closed until an opponent has answered."""
    game, beliefs, slot = tables.games[index], tables.beliefs[index], course.slots[index]
    setup, plan, strategy = tables.setups[0], course.plans[0], ASK
    if call == ACT:
        slot.stage = UNDEALT if slot.stage == OVER else MOVING
        if slot.stage == MOVING:
            strategy = _act(game, beliefs, setup, course, index)
    elif call == RESET and slot.stage != UNDEALT:
        return True  # a partial reset only shows the other slots
    if slot.stage == UNDEALT:
        _begin(tables, course, index)
    while True:
        advance(game, beliefs, setup, strategy)
        forced = plan.by_card and game.status == WAITING and is_forced(game)
        if _waits_for_opponent(game, plan, slot, forced):
            return False
        if not forced:
            break
        strategy = SMF
    _close_step(game, setup, plan, slot, report, index)
    report.rounds[index], report.wars[index] = game.rounds, game.wars
    return True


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
    return ASK if plan.by_card else _strategy_for_pot(game, course, index)


@inlined
def _strategy_for_pot(game: State, course: Course, index: int) -> int:
    """Card by card, this holds only for a pair."""
    action = course.actions[index]
    if course.plans[0].by_card:
        return strategy_for_pair(game, action)
    if course.plans[0].by_round:  # no branch on who took the pot
        return action + (course.pool[game.player[1]] - action) * game.taker
    return action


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
def _begin(tables: Tables, course: Course, index: int) -> None:
    game, setup = tables.games[index], tables.setups[0]
    plan, slot = course.plans[0], course.slots[index]
    start(game, tables.beliefs[index], setup, slot.seed, slot.next_number)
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
    over, cut = (game.status != WAITING) & (game.status != STALLED), slot.steps == plan.max_steps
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
