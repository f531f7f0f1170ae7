"""The kernel that steps a batch as episodes of seat 0, with their resets and rewards."""

from typing import Annotated, NamedTuple

import numpy as np

from war_gym.engine.compiler import Array, Record, Rows, compiled, inlined, pop_lowest
from war_gym.engine.compiler.jit import staged_kernel
from war_gym.engine.compiler.memory import clear_rows, prefetch_soon
from war_gym.engine.compiler.simd_games import WIDTH
from war_gym.engine.compiler.stealing import claim
from war_gym.engine.episode.results import STOPPED, WON, is_terminal, score, verdict
from war_gym.engine.episode.turns import start_game
from war_gym.engine.fast.groups import (
    EVERYONE,
    Columns,
    choose_by_card,
    choose_by_taker,
    fight_each,
    pick_up_each,
    play_each,
    read_columns,
)
from war_gym.engine.fast.rounds import advance, place_card
from war_gym.engine.fast.support import is_fast
from war_gym.engine.game.chance import SEATING, below, draw
from war_gym.engine.game.decks import place, pot_waiting, seat_count
from war_gym.engine.game.orders import arrange, is_forced
from war_gym.engine.game.rounds import end_in_draw
from war_gym.engine.game.state import DRAW, STALLED, UNKNOWN, WAITING, Int16, Setup
from war_gym.engine.game.strategies import ASK, RANDOM, SMF
from war_gym.engine.observe.context import Group, Scratch, Spec
from war_gym.engine.observe.writing import write_views
from war_gym.engine.search.strength import StrengthByRank, deck_strength
from war_gym.engine.tables import Belief, Tables, Tracked

# Where an episode stands between calls.
UNDEALT, OPENING, READY, MOVING, OVER = range(5)
# The kinds of call: to take actions, to deal the UNDEALT, or to go on after opponents answered.
ACT, RESET, RESUME = range(3)


class EpisodeState(Record):
    """A place in the batch, and the sequence of games that it plays."""

    stage: Int16
    chosen: Int16  # how many cards of `EpisodeTables.choices` count
    steps: int  # counted only under `TaskRecord.max_steps`
    shown_round: int  # as the step began, if a step is a round
    strength: int
    dealt_strength: int
    seed: int
    next_number: int
    stride: int


class TaskRecord(Record):
    """`Task`, as compiled code reads it."""

    by_card: bool  # a step is one card of a pot
    by_round: bool  # a step is one round, whoever takes it
    limit_is_draw: bool
    redeal_at_once: bool
    followed: bool  # an opponent must be shown every pot
    notes_choices: bool
    max_steps: int  # 0 for no limit
    shaping_scale: Annotated[float, np.float64]  # 0 for a reward at the end alone
    strength: StrengthByRank


class EpisodeTables(NamedTuple):
    """What a batch of episodes keeps beside its games."""

    slots: Rows[EpisodeState]
    tasks: Rows[TaskRecord]  # one
    specs: Rows[Spec]  # one
    pool: Array  # the strategy of each opponent that can be drawn
    indexes: Array  # 0, 1, 2 and so on
    opponents: Array  # by slot: the strategy that seat 1 has drawn
    shares: Array  # of the workers
    actions: Array
    choices: Array  # by slot: the ranks that the agent last put under


class StepReport(NamedTuple):
    """An entry a game. The final ones hold only where a game was dealt again at once."""

    rewards: Array
    terminated: Array
    truncated: Array
    ended: Array  # either way
    won: Array
    rounds: Array
    wars: Array
    final_rounds: Array
    final_wars: Array
    final_views: Array


@staged_kernel
def step_episodes(
    tables: Tables,
    episodes: EpisodeTables,
    report: StepReport,
    scratch: Rows[Scratch],
    views: Array,
    call: int,
    worker: int,
) -> int:
    """Take the episodes that it claims as far as they go. Return how many wait for an opponent."""
    space, held, end = scratch[0], 0, 0
    is_usual = is_fast(space.worlds[0]) and call == ACT and len(tables.beliefs[0]) <= 1
    is_usual &= not episodes.tasks[0].notes_choices
    while True:
        first, end = claim(episodes.shares, worker, end, len(space.worlds))
        if first == end:
            return held
        if call != RESUME:
            _clear(report, first, end)
        # Sets of the group's members, whose steps are done, done from pair to pair, not
        # started, and partly done.
        done, pairs, fresh, begun = 0, 0, (1 << end - first) - 1, 0
        if is_usual and end - first == WIDTH:
            done, pairs, begun = _step_group(tables, episodes, report, space.columns, first)
            fresh ^= done | begun
        while done | fresh | begun:
            ended = 0
            for occasion, members in ((call, fresh), (RESUME, begun)):
                while members:
                    member, members = pop_lowest(members)
                    index, slot = first + member, episodes.slots[first + member]
                    if occasion == RESUME and (slot.stage == READY) | (slot.stage == OVER):
                        continue
                    if _take_step(tables, episodes, report, occasion, index):
                        done |= 1 << member
                        ended |= (slot.stage == UNDEALT) << member
                    else:
                        held += 1
            indexes = episodes.indexes[first:]
            group = Group(tables, 0, episodes.specs[0], space, indexes, done, pairs)
            write_views(views[first:], group)
            done, pairs, fresh, begun = 0, 0, 0, ended  # to resume them is to deal them again
            _keep_final_views(report, views, first, ended)


@inlined
def _step_group(
    tables: Tables, episodes: EpisodeTables, report: StepReport, columns: Columns, first: int
) -> tuple[int, int, int]:
    """Begin the usual steps of a whole group.

    Return those that are done, those of them that went from pair to pair, and the others begun.
    """
    group = Tables(tables.games[first:], tables.beliefs[first:], tables.setups, tables.given)
    games, slots, task = group.games, episodes.slots[first:], episodes.tasks[0]
    read_columns(columns, games)
    if task.by_card:
        choose_by_card(columns, episodes.actions[first:])
    else:
        choose_by_taker(columns, episodes.actions[first:], episodes.opponents[first:])
    members = EVERYONE
    for member in range(WIDTH if task.max_steps else 0):  # a last step must be closed
        members ^= (slots[member].steps + 1 >= task.max_steps) << member

    after_pair, after_war = pick_up_each(columns, group, members, not task.by_card)
    members = EVERYONE & ~after_pair  # only these may need their slots
    while members:
        member, members = pop_lowest(members)
        prefetch_soon(slots, member, 0)
    laid, stopped = play_each(columns, group, after_pair | after_war, task.by_round)
    fought = 0 if task.by_card else stopped
    done = (laid | fight_each(group, fought, task.by_round)) * (not task.shaping_scale)

    _report_counts(games, report.rounds[first:], report.wars[first:])
    for member in range(WIDTH if task.max_steps else 0):
        slots[member].steps += done >> member & 1
    members = begun = (after_pair | after_war) & ~done
    while members:
        member, members = pop_lowest(members)
        slots[member].stage = MOVING
        slots[member].shown_round = games[member].rounds - ((laid | fought) >> member & 1)
    return done, done & laid & after_pair, begun


@compiled
def _report_counts(games: Rows[Tracked], rounds: Array, wars: Array) -> None:
    for member in range(WIDTH):
        rounds[member], wars[member] = games[member].rounds, games[member].wars


@inlined
def _clear(report: StepReport, first: int, end: int) -> None:
    clear_rows(report.rewards, first, end)
    for flags in (report.terminated, report.truncated, report.ended, report.won):
        clear_rows(flags, first, end)


@inlined
def _keep_final_views(report: StepReport, views: Array, first: int, ended: int) -> None:
    while ended:
        member, ended = pop_lowest(ended)
        final, view = report.final_views[first + member], views[first + member]
        for at in range(len(view)):
            final[at] = view[at]


@inlined
def _take_step(
    tables: Tables, episodes: EpisodeTables, report: StepReport, call: int, index: int
) -> bool:
    """Return False if the step cannot be closed until an opponent has answered."""
    game, beliefs, slot = tables.games[index], tables.beliefs[index], episodes.slots[index]
    setup, task = tables.setups[0], episodes.tasks[0]
    strategy = game.strategy[max(game.taker, 0)] + 0 if call == RESUME else ASK
    if call == ACT:
        slot.stage, slot.shown_round = UNDEALT if slot.stage == OVER else MOVING, game.rounds
        if slot.stage == MOVING:
            strategy = _act(game, beliefs, setup, episodes, index)
    elif call == RESET and slot.stage != UNDEALT:
        report.rounds[index], report.wars[index] = game.rounds, game.wars
        return True  # a partial reset only shows the other slots
    if slot.stage == UNDEALT:
        _reset(tables, episodes, index)
    while True:
        advance(game, beliefs, setup, strategy, True)
        forced = task.by_card and game.status == WAITING and is_forced(game)
        if _waits_for_opponent(game, task, slot, forced):
            return False
        if not forced:
            break
        strategy = SMF
    _close_step(game, setup, task, slot, report, index)
    report.rounds[index], report.wars[index] = game.rounds, game.wars
    return True


@inlined
def _act(
    game: Tracked, beliefs: Rows[Belief], setup: Setup, episodes: EpisodeTables, index: int
) -> int:
    """Take the agent's action, or return the strategy by which the waiting pot goes under."""
    task, action = episodes.tasks[0], episodes.actions[index]
    if game.status != WAITING:
        if game.status == STALLED:
            end_in_draw(game, setup)
        return ASK
    if task.by_card:
        place_card(game, beliefs, setup, action)
    if task.notes_choices and game.taker == 0:
        _note_choice(game, setup, task, episodes.slots[index], episodes.choices[index], action)
    if task.by_card:
        return ASK
    return episodes.opponents[index] if task.by_round and game.taker else action


@compiled
def _note_choice(
    game: Tracked, setup: Setup, task: TaskRecord, slot: EpisodeState, out: Array, action: int
) -> None:
    if not task.by_card:
        arrange(game, setup, action, game.order)
    slot.chosen = game.placed if task.by_card and game.status == WAITING else game.pot_size
    for at in range(slot.chosen):
        out[at] = game.pot[game.order[at]] if task.by_card or action != RANDOM else UNKNOWN


@inlined
def _waits_for_opponent(game: Tracked, task: TaskRecord, slot: EpisodeState, forced: bool) -> bool:
    if game.status != WAITING or (task.by_round and game.rounds != slot.shown_round):
        return False
    return game.taker != 0 or (forced and task.followed and game.announced != game.rounds)


@compiled
def _reset(tables: Tables, episodes: EpisodeTables, index: int) -> None:
    game, setup = tables.games[index], tables.setups[0]
    task, slot = episodes.tasks[0], episodes.slots[index]
    start_game(tables, index, slot.seed, slot.next_number)
    slot.stage, slot.steps, slot.shown_round, slot.chosen = OPENING, 0, 0, 0
    slot.next_number += slot.stride
    game.strategy[0] = ASK
    for seat in range(1, seat_count(game, setup)):
        game.player[seat] = below(draw(game.key, SEATING, seat), len(episodes.pool))
        game.strategy[seat] = ASK if task.by_round else episodes.pool[game.player[seat]]
    episodes.opponents[index] = episodes.pool[game.player[1]]
    if task.shaping_scale:
        slot.strength = slot.dealt_strength = _own_strength(game, task)
        for seat in range(1, seat_count(game, setup)):
            slot.dealt_strength += deck_strength(game, seat, task.strength)


@inlined
def _close_step(
    game: Tracked,
    setup: Setup,
    task: TaskRecord,
    slot: EpisodeState,
    report: StepReport,
    index: int,
) -> None:
    """Reward the step, and move the episode to its next stage."""
    moved, slot.stage = slot.stage == MOVING, READY
    if moved and task.shaping_scale:
        gain = _own_strength(game, task) - slot.strength
        report.rewards[index] = task.shaping_scale * gain / slot.dealt_strength
        slot.strength += gain
    if task.by_round and game.status == DRAW and game.rounds != slot.shown_round:
        _stall(game, setup)  # a drawn round is a step like any other
    slot.steps += moved
    over, cut = (game.status != WAITING) & (game.status != STALLED), slot.steps == task.max_steps
    if not (moved and (over or cut)):
        return
    decided = verdict(game, 0, task.limit_is_draw) if over else STOPPED
    report.terminated[index], report.won[index] = is_terminal(decided), decided == WON
    report.truncated[index], report.ended[index] = cut or decided == STOPPED, True
    if task.redeal_at_once:
        report.final_rounds[index], report.final_wars[index] = game.rounds, game.wars
    if not task.shaping_scale:
        report.rewards[index] = score(decided)
    slot.stage = UNDEALT if task.redeal_at_once else OVER


@compiled
def _own_strength(game: Tracked, task: TaskRecord) -> int:
    """The strength of seat 0's deck, and of the pot if it waits for seat 0."""
    strength = deck_strength(game, 0, task.strength)
    for index in range(pot_waiting(game) * (game.taker == 0)):
        strength += task.strength[game.pot[index]]
    return strength


@compiled
def _stall(game: Tracked, setup: Setup) -> None:
    """Lay the piles of a DRAW on the table again."""
    for seat in range(seat_count(game, setup)):
        game.top[seat] = place(game, seat, game.laid[seat])
        game.size[seat] -= game.laid[seat]
    game.status = STALLED
