"""The kernel that steps a batch as episodes of seat 0. `episodes` is its Python face."""

from war_gym.engine.belief.tables import Tables
from war_gym.engine.belief.tracking import Belief
from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.columns import WIDTH
from war_gym.engine.compiler.jit import compiled, inlined, staged_kernel
from war_gym.engine.compiler.records import Array, Rows
from war_gym.engine.compiler.rows import clear_rows
from war_gym.engine.course import (
    ACT,
    MOVING,
    OVER,
    READY,
    RESET,
    RESUME,
    UNDEALT,
    Course,
    Plan,
    Report,
    Slot,
)
from war_gym.engine.flow import (
    advance,
    place_card,
)
from war_gym.engine.game.orders import arrange
from war_gym.engine.game.placing import is_forced
from war_gym.engine.game.rounds import end_in_draw
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import STALLED, UNKNOWN, WAITING, State
from war_gym.engine.game.strategies import ASK, RANDOM, SMF
from war_gym.engine.observe.sight import Group, Scratch
from war_gym.engine.observe.writing import write_views
from war_gym.engine.plain.steps import can_take_plain_steps, take_plain_steps
from war_gym.engine.shares import claim
from war_gym.engine.stages import begin, close_step


@staged_kernel
def step(
    tables: Tables,
    course: Course,
    report: Report,
    scratch: Rows[Scratch],
    views: Array,
    call: int,
    worker: int,
) -> int:
    """Take the episodes that it claims as far as they go. Return how many wait for an opponent."""
    room, held = scratch[0], 0
    tries_plain = call == ACT and can_take_plain_steps(tables, course)
    end = 0
    while True:
        first, end = claim(course.shares, worker, end, len(room.worlds))
        if first == end:
            return held
        if call != RESUME:
            _clear(report, first, end)
        plain, shown, fresh, begun = 0, 0, (1 << end - first) - 1, 0
        if tries_plain and end - first == WIDTH:
            plain, shown, fresh, begun = take_plain_steps(tables, course, report, room.heads, first)
        while shown | fresh | begun:
            ended = 0
            for occasion, members in ((call, fresh), (RESUME, begun)):
                while members:
                    member, members = pop_lowest(members)
                    index, slot = first + member, course.slots[first + member]
                    if occasion == RESUME and (slot.stage == READY) | (slot.stage == OVER):
                        continue
                    if _take_step(tables, course, report, occasion, index):
                        shown |= 1 << member
                        ended |= (slot.stage == UNDEALT) << member
                    else:
                        held += 1
            group = Group(tables, 0, course.lenses[0], room, course.indexes[first:], shown, plain)
            write_views(views[first:], group)
            plain, shown, fresh, begun = 0, 0, 0, ended  # to resume them is to deal them again
            _keep_final_views(report, views, first, ended)


@inlined
def _clear(report: Report, first: int, end: int) -> None:
    clear_rows(report.rewards, first, end)
    for flags in (report.terminated, report.truncated, report.ended, report.won):
        clear_rows(flags, first, end)


@inlined
def _keep_final_views(report: Report, views: Array, first: int, ended: int) -> None:
    while ended:
        member, ended = pop_lowest(ended)
        final, view = report.final_views[first + member], views[first + member]
        for place in range(len(view)):
            final[place] = view[place]


@inlined
def _take_step(tables: Tables, course: Course, report: Report, call: int, index: int) -> bool:
    """Return False if the step cannot be closed until an opponent has answered."""
    game, beliefs, slot = tables.games[index], tables.beliefs[index], course.slots[index]
    setup, plan = tables.setups[0], course.plans[0]
    strategy = game.strategy[max(game.taker, 0)] + 0 if call == RESUME else ASK
    if call == ACT:
        slot.stage, slot.shown_round = UNDEALT if slot.stage == OVER else MOVING, game.rounds
        if slot.stage == MOVING:
            strategy = _act(game, beliefs, setup, course, index)
    elif call == RESET and slot.stage != UNDEALT:
        report.rounds[index], report.wars[index] = game.rounds, game.wars
        return True  # a partial reset only shows the other slots
    if slot.stage == UNDEALT:
        begin(tables, course, index)
    while True:
        advance(game, beliefs, setup, strategy)
        forced = plan.by_card and game.status == WAITING and is_forced(game)
        if _waits_for_opponent(game, plan, slot, forced):
            return False
        if not forced:
            break
        strategy = SMF
    close_step(game, setup, plan, slot, report, index)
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
    if plan.by_card:
        return ASK
    return course.opponents[index] if plan.by_round and game.taker else action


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
