"""The parts that show what the viewer remembers."""

import numpy as np

from war_gym.engine.belief.pick_ups import likely_habits
from war_gym.engine.belief.tracking import see_everything
from war_gym.engine.compiler import Array, inlined
from war_gym.engine.compiler.records import Float32
from war_gym.engine.compiler.simd_cards import LANES, blend, load, permute, repeat, total
from war_gym.engine.compiler.simd_games import WIDTH, places, read_bytes, shifted, write_scaled
from war_gym.engine.fast.support import is_fast
from war_gym.engine.game.decks import pot_waiting, seat_after, seat_count
from war_gym.engine.game.state import UNKNOWN
from war_gym.engine.game.strategies import ACTION_COUNT, RANDOM
from war_gym.engine.observe.context import Context, nth_seat
from war_gym.engine.observe.parts import part, preparation
from war_gym.engine.observe.table import write_actions
from war_gym.engine.search.worlds import lay_out
from war_gym.rules import LOWEST_RANK


@preparation()
def lay_out_belief(_: Array, context: Context) -> None:
    if context.spec.sees_all:
        see_everything(context.belief, context.game, context.setup)
    lay_out(context.scratch.uncertainty, context.game, context.belief, context.setup)


@part(lambda rules: rules.players * rules.cards, needs=[lay_out_belief])
def decks(out: Array, context: Context) -> None:
    """A card whose place within a shuffle is unsure is negative."""
    game = context.game
    if is_fast(game):  # only the longer deck can reach a second column: no branch is needed
        for turn in range(2):
            _write_column(out, context, turn, 0)
        if context.setup.deck_size > WIDTH:
            longer = int(game.size[nth_seat(context, 1)] > game.size[context.seat])
            last_column = context.setup.deck_size - WIDTH  # it ends with the row
            _write_column(out, context, longer, last_column)
        return
    for turn in range(context.setup.players):
        for depth in range(0, game.size[nth_seat(context, turn)], WIDTH):
            _write_column(out, context, turn, depth)


@inlined
def _write_column(out: Array, context: Context, turn: int, depth: int) -> None:
    seat, laid_out = nth_seat(context, turn), context.scratch.uncertainty
    ranks = read_bytes(laid_out.cards[seat], depth)
    joined = read_bytes(laid_out.joined[seat], depth)
    steps = (ranks - 1) & (ranks != UNKNOWN) & (places() < context.game.size[seat] - depth)
    follows = depth > 0 and laid_out.joined[seat, depth - 1] != 0
    unsure = joined | shifted(joined, follows) != 0
    signed = (steps ^ unsure) - unsure
    write_scaled(out, turn * context.setup.deck_size + depth, signed, context.spec.per_level)


@part(lambda rules: rules.players, needs=[lay_out_belief])
def strengths(out: Array, context: Context) -> None:
    """Each seat's share, with its pot. A card that is not known counts as the mean unseen one."""
    game, setup, belief = context.game, context.setup, context.belief
    seats, strength, unseen_strength = seat_count(game, setup), context.spec.strength, 0
    for rank in range(LOWEST_RANK, setup.top_rank + 1 if belief.unseen_count else 0):
        unseen_strength += belief.unseen[rank] * strength[rank]
    per_unknown = np.float32(unseen_strength) / np.float32(max(belief.unseen_count, 1))
    in_pot = unknown_in_pot = 0
    for index in range(2 if context.is_pair else pot_waiting(game)):
        rank = game.pot[index] if context.is_pair else belief.pot[index]
        in_pot += strength[rank]
        unknown_in_pot += (rank == UNKNOWN) * (not context.is_pair)
    longest = 0
    for seat in range(1, seats):
        longest = seat if game.size[seat] > game.size[longest] else longest
    rest = context.spec.total_strength - unseen_strength  # spares a walk through the longest deck
    for turn in range(1, seats):
        seat = seat_after(game, setup, longest, turn)
        known = _known_strength(context, seat) + in_pot * (seat == game.taker)
        _write_share(out, context, seat, known, unknown_in_pot, per_unknown)
        rest -= known
    _write_share(out, context, longest, rest, unknown_in_pot, per_unknown)


@inlined
def _write_share(
    out: Array, context: Context, seat: int, known: int, unknown_in_pot: int, per_unknown: Float32
) -> None:
    game, setup = context.game, context.setup
    unknown = context.scratch.uncertainty.holes_of[seat] + unknown_in_pot * (seat == game.taker)
    share = (np.float32(known) + np.float32(unknown) * per_unknown) * context.spec.per_strength
    turn = seat_after(game, setup, seat, seat_count(game, setup) - context.seat)
    out[turn] = share if share < 1 else np.float32(1)


@inlined
def _known_strength(context: Context, seat: int) -> int:
    """Of a deck that is not the longest. In the fast shape that fits in two vectors."""
    spec, cards = context.spec, context.scratch.uncertainty.cards[seat]
    size, known = context.game.size[seat] + 0, 0
    if is_fast(context.game) and spec.fits_bytes:
        early = blend(load(cards, 0), repeat(0), size)
        late = blend(load(cards, LANES), repeat(0), size - LANES)
        for byte in range(2):
            table = load(spec.strength_bytes[byte], 0)
            known += total(permute(table, early), permute(table, late)) << 8 * byte
    else:
        for depth in range(size):
            known += spec.strength[cards[depth]]
    return known


@part(lambda rules: rules.distinct_ranks, needs=[lay_out_belief])
def unseen(out: Array, context: Context) -> None:
    for index in range(len(out) if context.belief.unseen_count else 0):
        rank = index + LOWEST_RANK
        out[index] = np.float32(context.belief.unseen[rank]) * context.spec.per_copy[rank]


@part(lambda rules: (rules.players - 1) * ACTION_COUNT)
def habits(out: Array, context: Context) -> None:
    game = context.game
    for turn in range(1, seat_count(game, context.setup)):
        seat = nth_seat(context, turn)
        write_actions(out, turn - 1, likely_habits(game, seat) | game.fits_all[seat] & 1 << RANDOM)
