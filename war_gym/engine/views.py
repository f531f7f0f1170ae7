"""Observations. Each writer fills parts of `layout` from `at` on, and returns where they end."""

import numpy as np

from war_gym.engine.decks import card, pot_waiting, seat_after, seat_count
from war_gym.engine.imagine import dream_up, first_bits, likely_habits, recall
from war_gym.engine.jit import compiled, inlined
from war_gym.engine.lanes import LANES, equal, join, load, store_levels
from war_gym.engine.layout import FORECAST_PLACES, FULL, PILE_PLACES, PLACED_SHOWN, TABLE
from war_gym.engine.memory import see_everything
from war_gym.engine.orders import ACTION_COUNT, RANDOM
from war_gym.engine.state import UNKNOWN, WAITING, Array, Doubts, Game, Memory, Scratch, Setup
from war_gym.engine.watched import unplaced
from war_gym.rules import LOWEST_RANK

FORECAST_SIZE = 3 * FORECAST_PLACES + 8
# A set of actions as a row of flags.
FLAGS = (np.arange(1 << ACTION_COUNT)[:, None] >> np.arange(ACTION_COUNT) & 1).astype(np.float32)


@inlined
def write_view(
    out: Array,
    game: Game,
    memories: Array,
    setup: Setup,
    scratch: Array,
    seat: int,
    view: int,
    free: bool,
) -> None:
    """All of a view but the look-ahead values, which are left at 0."""
    at = _write_table(out, game, setup, seat, view == FULL)
    if free:
        at = _write_placing(out, at, game, setup, seat)
    if view != TABLE:
        _write_memory(out, at, game, memories, setup, scratch[0], seat, view == FULL, free)


@compiled
def _write_memory(
    out: Array,
    at: int,
    game: Game,
    memories: Array,
    setup: Setup,
    scratch: Scratch,
    seat: int,
    full: bool,
    free: bool,
) -> None:
    if full:
        see_everything(scratch.truth, game, setup)
    memory, doubts = scratch.truth if full else memories[seat], scratch.doubts
    recall(doubts, game, memory, setup)
    at = _write_decks(out, at, game, doubts, setup, seat)
    at = _write_counts(out, at, game, memory, doubts, setup, seat)
    _write_forecast(out[at:], game, doubts, setup, scratch.dream, seat, free)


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
    out[at] = np.float32(game.rounds) / np.float32(setup.max_rounds)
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


@inlined
def _write_decks(out: Array, at: int, game: Game, doubts: Doubts, setup: Setup, seat: int) -> int:
    """Whole vectors are stored, so this spills zeros into the parts that are written after it."""
    nothing = join(0, 0)
    for turn in range(seat_count(game, setup)):
        other, links = seat_after(game, setup, seat, turn), 0
        for depth in range(0, setup.deck_size, LANES):
            ranks = load(doubts.cards[other], depth)
            known = first_bits(game.size[other] - depth) & ~equal(ranks, nothing)
            in_run = links >> (LANES - 1) & 1
            links = ~equal(load(doubts.joined[other], depth), nothing)
            store_levels(
                out, at + depth, ranks, known, in_run | links | links << 1, setup.per_level
            )
        at += setup.deck_size
    return at


@inlined
def _write_counts(
    out: Array, at: int, game: Game, memory: Memory, doubts: Doubts, setup: Setup, seat: int
) -> int:
    """The strengths, the unseen cards and the habits."""
    seats, unseen_strength = seat_count(game, setup), 0
    for index in range(LANES):  # a constant size is quick, and later parts overwrite the excess
        out[at + seats + index] = 0
    for rank in range(
        LOWEST_RANK if memory.unseen_count else LANES + LOWEST_RANK, setup.top_rank + 1
    ):
        out[at + seats + rank - LOWEST_RANK] = (
            np.float32(memory.unseen[rank]) * setup.per_copy[rank]
        )
        unseen_strength += memory.unseen[rank] * setup.strength[rank]
    per_unknown = np.float32(unseen_strength) / np.float32(max(memory.unseen_count, 1))
    longest = 0
    for other in range(1, seats):
        longest = other if game.size[other] > game.size[longest] else longest
    rest = setup.total_strength - unseen_strength  # spares a walk through the longest deck
    for turn in range(1, seats + 1):
        other = seat_after(game, setup, longest, turn)
        known, unknown = rest if turn == seats else 0, doubts.holes_of[other] + 0
        for depth in range(game.size[other] if turn < seats else 0):
            known += setup.strength[doubts.cards[other, depth]]
        for index in range(pot_waiting(game)):
            known += setup.strength[memory.pot[index]] * (other == game.taker and turn < seats)
            unknown += (other == game.taker) & (memory.pot[index] == UNKNOWN)
        rest -= known
        share = (np.float32(known) + np.float32(unknown) * per_unknown) * setup.per_strength
        out[at + seat_after(game, setup, other, seats - seat)] = min(np.float32(1), share)
    end = at + seats + setup.top_rank - 1
    for turn in range(1, seats):
        other = seat_after(game, setup, seat, turn)
        _write_flags(out, end, likely_habits(game, other) | game.fits_all[other] & 1 << RANDOM)
        end += ACTION_COUNT
    return end


@inlined
def _write_forecast(
    out: Array, game: Game, doubts: Doubts, setup: Setup, dream: Game, seat: int, free: bool
) -> None:
    for index in range(FORECAST_SIZE):  # a constant size needs no call of memset
        out[index] = 0
    for index in range(FORECAST_SIZE, len(out)):
        out[index] = 0
    if game.status != WAITING or game.taker != seat or setup.side_piles:
        return
    above = dream_up(dream, game, doubts, setup, 0)
    first, deciding = above + game.placed, -1
    if above:
        stake = setup.face_down + 1
        deciding = (above + stake - 1) // stake * stake
        for ahead in range(min(deciding + 1 - first, FORECAST_PLACES)):
            out[2 * FORECAST_PLACES + ahead] = 1 if first + ahead == deciding else -1
    rivals = dream.spare
    for ahead in range(FORECAST_PLACES):
        rivals[ahead] = 0
    for turn in range(1, seat_count(dream, setup)):
        other = seat_after(dream, setup, seat, turn)
        ring, top, left = dream.cards[other], dream.top[other] + first, dream.size[other] - first
        for ahead in range(FORECAST_PLACES):
            rivals[ahead] = max(
                rivals[ahead], ring[(top + ahead) & (len(ring) - 1)] * (ahead < left)
            )
    for ahead in range(FORECAST_PLACES):
        rival = rivals[ahead]
        out[ahead], out[FORECAST_PLACES + ahead] = (
            setup.level[rival],
            setup.relative_strength[rival],
        )

    highest = lowest = unplaced(game, game.placed)
    for slot in range(game.placed + 1, game.pot_size):
        highest, lowest = max(highest, unplaced(game, slot)), min(lowest, unplaced(game, slot))
    beats = 3 * FORECAST_PLACES
    for ahead in range(2):
        rival = rivals[ahead] + 0
        if rival and first + ahead >= deciding:
            _compare(out, beats + 2 * ahead, 4, highest, rival)
            _compare(out, beats + 2 * ahead + 1, 4, lowest, rival)
            for slot in range(game.placed, game.pot_size if free and ahead == 0 else 0):
                rank = unplaced(game, slot)
                _compare(out, FORECAST_SIZE + rank - LOWEST_RANK, setup.top_rank - 1, rank, rival)


@inlined
def _compare(out: Array, at: int, to_ties: int, rank: int, rival: int) -> None:
    out[at] = (rank > rival) - (rank < rival)
    out[at + to_ties] = rank == rival
