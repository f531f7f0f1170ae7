"""Observations. Each writer fills the parts that `layout` names from `at` on, and returns its end."""

import numpy as np

from war_gym.engine.decks import card, place, pot_waiting, seat_after, seat_count
from war_gym.engine.imagine import dream_up, likely_habits, list_doubts
from war_gym.engine.jit import compiled, inlined
from war_gym.engine.layout import FORECAST_PLACES, FULL, PILE_PLACES, PLACED_SHOWN, TABLE
from war_gym.engine.memory import see_everything
from war_gym.engine.orders import ACTION_COUNT, RANDOM
from war_gym.engine.state import UNKNOWN, WAITING, Array, Doubts, Game, Memory, Setup
from war_gym.engine.watched import unplaced
from war_gym.rules import LOWEST_RANK

# A set of actions as a row of flags.
FLAGS = (np.arange(1 << ACTION_COUNT)[:, None] >> np.arange(ACTION_COUNT) & 1).astype(np.float32)


@inlined
def write_view(
    out: Array, game: Game, memories: Array, setup: Setup, scratch: Array, seat: int, view: int, free: bool
) -> None:
    """All of a view but the look-ahead values, which are left at 0."""
    at = _write_table(out, game, setup, seat, view == FULL)
    if free:
        at = _write_placing(out, at, game, setup, seat)
    if view != TABLE:
        room = scratch[0]
        if view == FULL:
            see_everything(room.truth, game, setup)
        memory = room.truth if view == FULL else memories[seat]
        _write_memory(out[at:], game, memory, setup, seat)
        at += seat_count(game, setup) * (setup.deck_size + 1 + ACTION_COUNT) - ACTION_COUNT
        _write_forecast(out[at + setup.top_rank - 1 :], game, memory, setup, room.doubts, room.dream, seat, free)


@inlined
def _write_table(out: Array, game: Game, setup: Setup, seat: int, sees_all: bool) -> int:
    seats, per_card = seat_count(game, setup), setup.per_card
    waiting = game.status == WAITING
    sees_all |= seat == game.taker
    for index in range(seats * PILE_PLACES):
        out[index] = 0
    for turn in range(seats):
        other = seat_after(game, setup, seat, turn)
        laid = game.laid[other] * waiting
        out[turn * PILE_PLACES] = setup.level[card(game, other, -laid) * (laid > 0)]
        for index in range(1, min(laid, PILE_PLACES)):
            if sees_all or game.face_up[other, index]:
                out[turn * PILE_PLACES + index] = setup.level[card(game, other, index - laid)]
        out[seats * PILE_PLACES + turn] = per_card[laid]
        out[seats * (PILE_PLACES + 1) + turn] = per_card[game.size[other]]
    at = seats * (PILE_PLACES + 2)
    out[at] = game.rounds / setup.max_rounds
    for turn in range(1, seats):
        other = seat_after(game, setup, seat, turn)
        _write_flags(out, at + 1 + (turn - 1) * ACTION_COUNT, game.fits_last[other] + 0)
    return at + 1 + (seats - 1) * ACTION_COUNT


@inlined
def _write_flags(out: Array, at: int, actions: int) -> None:
    for action in range(ACTION_COUNT):
        out[at + action] = FLAGS[actions & (len(FLAGS) - 1), action]


@compiled
def _write_placing(out: Array, at: int, game: Game, setup: Setup, seat: int) -> int:
    ranks = setup.top_rank - 1
    for index in range(ranks + PLACED_SHOWN + 1):
        out[at + index] = 0
    if game.status == WAITING and game.taker == seat:
        for slot in range(game.placed, game.pot_size):
            out[at + unplaced(game, slot) - LOWEST_RANK] += 1
        for index in range(ranks):
            out[at + index] /= setup.copies[index + LOWEST_RANK]
        for back in range(min(game.placed, PLACED_SHOWN)):
            out[at + ranks + back] = setup.level[game.pot[game.order[game.placed - 1 - back]]]
        out[at + ranks + PLACED_SHOWN] = game.placed / game.pot_size
    return at + ranks + PLACED_SHOWN + 1


@compiled
def _write_memory(out: Array, game: Game, memory: Memory, setup: Setup, seat: int) -> None:
    seats, deck_size = seat_count(game, setup), setup.deck_size
    for index in range(len(out)):
        out[index] = 0
    strengths = seats * deck_size
    unseen = strengths + seats
    unseen_strength = 0.0
    if memory.unseen_count:
        for rank in range(LOWEST_RANK, setup.top_rank + 1):
            out[unseen + rank - LOWEST_RANK] = memory.unseen[rank] / setup.copies[rank]
            unseen_strength += memory.unseen[rank] * setup.strength[rank]
        unseen_strength /= memory.unseen_count
    for turn in range(seats):
        other = seat_after(game, setup, seat, turn)
        strength = unknown = in_run = 0
        shown = out[turn * deck_size :]
        for depth in range(game.size[other]):
            index = place(game, other, depth)
            rank, joined = memory.cards[other, index], memory.joined[other, index] + 0
            shown[depth] = setup.signed_level[joined | in_run, rank]
            strength += setup.strength[rank]
            unknown += rank == UNKNOWN
            in_run = joined
        if other == game.taker:
            for index in range(pot_waiting(game)):
                strength += setup.strength[memory.pot[index]]
                unknown += memory.pot[index] == UNKNOWN
        out[strengths + turn] = (strength + unknown * unseen_strength) / setup.total_strength
        if turn:
            habits = likely_habits(game, other) | game.fits_all[other] & 1 << RANDOM
            _write_flags(out, unseen + setup.top_rank - 1 + (turn - 1) * ACTION_COUNT, habits)


@compiled
def _write_forecast(
    out: Array, game: Game, memory: Memory, setup: Setup, doubts: Doubts, dream: Game, seat: int, free: bool
) -> None:
    if game.status != WAITING or game.taker != seat or setup.side_piles:
        return
    list_doubts(doubts, game, memory, setup)
    above = dream_up(dream, game, memory, doubts, setup, 0)
    stake = setup.face_down + 1
    deciding = (above + stake - 1) // stake * stake if above else -1
    highest = lowest = unplaced(game, game.placed)
    for slot in range(game.placed + 1, game.pot_size):
        highest, lowest = max(highest, unplaced(game, slot)), min(lowest, unplaced(game, slot))

    beats = 3 * FORECAST_PLACES
    for ahead in range(FORECAST_PLACES):
        depth, rival = above + game.placed + ahead, 0
        for turn in range(1, seat_count(game, setup)):
            other = seat_after(game, setup, seat, turn)
            rival = max(rival, card(dream, other, depth) * (depth < dream.size[other]))
        out[ahead] = setup.level[rival]
        out[FORECAST_PLACES + ahead] = setup.relative_strength[rival]
        out[2 * FORECAST_PLACES + ahead] = (depth == deciding) - (depth < deciding)
        if ahead < 2 and rival and depth >= deciding:
            _compare(out, beats + 2 * ahead, 4, highest, rival)
            _compare(out, beats + 2 * ahead + 1, 4, lowest, rival)
            for slot in range(game.placed, game.pot_size if free and ahead == 0 else 0):
                rank = unplaced(game, slot)
                _compare(out, beats + 8 + rank - LOWEST_RANK, setup.top_rank - 1, rank, rival)


@inlined
def _compare(out: Array, at: int, to_ties: int, rank: int, rival: int) -> None:
    out[at] = (rank > rival) - (rank < rival)
    out[at + to_ties] = rank == rival
