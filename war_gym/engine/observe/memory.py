"""The parts that show what the viewer remembers."""

import numpy as np

from war_gym.engine.belief.habits import likely_habits
from war_gym.engine.belief.tracking import see_everything
from war_gym.engine.belief.uncertainty import lay_out
from war_gym.engine.compiler.columns import WIDTH, moved_on, places, read_bytes, write_scaled
from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.lanes import LANES, blend, load, permute, repeat, total
from war_gym.engine.compiler.records import Array, Float32
from war_gym.engine.game.decks import pot_waiting, seat_after, seat_count
from war_gym.engine.game.state import UNKNOWN
from war_gym.engine.game.strategies import ACTION_COUNT, RANDOM
from war_gym.engine.observe.parts import part, preparation
from war_gym.engine.observe.sight import Sight, nth_seat
from war_gym.engine.observe.table import write_actions
from war_gym.rules import LOWEST_RANK


@preparation()
def lay_out_belief(_: Array, sight: Sight) -> None:
    if sight.lens.sees_all:
        see_everything(sight.belief, sight.game, sight.setup)
    lay_out(sight.scratch.uncertainty, sight.game, sight.belief, sight.setup)


@part(lambda rules: rules.players * rules.cards, needs=[lay_out_belief])
def decks(out: Array, sight: Sight) -> None:
    """A card whose place within a shuffle is unsure is negative."""
    game = sight.game
    if len(game.top) == 2:  # only the longer deck can reach a second column: no branch is needed
        for turn in range(2):
            _write_column(out, sight, turn, 0)
        if sight.setup.deck_size > WIDTH:
            longer = int(game.size[nth_seat(sight, 1)] > game.size[sight.seat])
            _write_column(out, sight, longer, sight.setup.deck_size - WIDTH)  # it ends with the row
        return
    for turn in range(sight.setup.players):
        for depth in range(0, game.size[nth_seat(sight, turn)], WIDTH):
            _write_column(out, sight, turn, depth)


@inlined
def _write_column(out: Array, sight: Sight, turn: int, depth: int) -> None:
    seat, laid_out = nth_seat(sight, turn), sight.scratch.uncertainty
    ranks = read_bytes(laid_out.cards[seat], depth)
    joined = read_bytes(laid_out.joined[seat], depth)
    steps = (ranks - 1) & (ranks != UNKNOWN) & (places() < sight.game.size[seat] - depth)
    follows = depth > 0 and laid_out.joined[seat, depth - 1] != 0
    unsure = joined | moved_on(joined, follows) != 0
    write_scaled(
        out, turn * sight.setup.deck_size + depth, (steps ^ unsure) - unsure, sight.setup.per_level
    )


@part(lambda rules: rules.players, needs=[lay_out_belief])
def strengths(out: Array, sight: Sight) -> None:
    """Each seat's share, with its pot. A card that is not known counts as the mean unseen one."""
    game, setup, belief = sight.game, sight.setup, sight.belief
    seats, strength, unseen_strength = seat_count(game, setup), sight.lens.strength, 0
    for rank in range(LOWEST_RANK, setup.top_rank + 1 if belief.unseen_count else 0):
        unseen_strength += belief.unseen[rank] * strength[rank]
    per_unknown = np.float32(unseen_strength) / np.float32(max(belief.unseen_count, 1))
    in_pot = unknown_in_pot = 0
    for index in range(2 if sight.plain else pot_waiting(game)):
        rank = game.pot[index] if sight.plain else belief.pot[index]
        in_pot += strength[rank]
        unknown_in_pot += (rank == UNKNOWN) * (not sight.plain)
    longest = 0
    for seat in range(1, seats):
        longest = seat if game.size[seat] > game.size[longest] else longest
    rest = sight.lens.total_strength - unseen_strength  # spares a walk through the longest deck
    for turn in range(1, seats):
        seat = seat_after(game, setup, longest, turn)
        known = _known_strength(sight, seat) + in_pot * (seat == game.taker)
        _write_share(out, sight, seat, known, unknown_in_pot, per_unknown)
        rest -= known
    _write_share(out, sight, longest, rest, unknown_in_pot, per_unknown)


@inlined
def _write_share(
    out: Array, sight: Sight, seat: int, known: int, unknown_in_pot: int, per_unknown: Float32
) -> None:
    game, setup = sight.game, sight.setup
    unknown = sight.scratch.uncertainty.holes_of[seat] + unknown_in_pot * (seat == game.taker)
    share = (np.float32(known) + np.float32(unknown) * per_unknown) * sight.lens.per_strength
    turn = seat_after(game, setup, seat, seat_count(game, setup) - sight.seat)
    out[turn] = share if share < 1 else np.float32(1)


@inlined
def _known_strength(sight: Sight, seat: int) -> int:
    """Of a deck that is not the longest. In the two-seat shape that fits in two vectors."""
    lens, cards = sight.lens, sight.scratch.uncertainty.cards[seat]
    size, known = sight.game.size[seat] + 0, 0
    if len(sight.game.top) == 2 and lens.fits_bytes:
        early = blend(load(cards, 0), repeat(0), size)
        late = blend(load(cards, LANES), repeat(0), size - LANES)
        for byte in range(2):
            table = load(lens.strength_bytes[byte], 0)
            known += total(permute(table, early), permute(table, late)) << 8 * byte
    else:
        for depth in range(size):
            known += lens.strength[cards[depth]]
    return known


@part(lambda rules: rules.distinct_ranks, needs=[lay_out_belief])
def unseen(out: Array, sight: Sight) -> None:
    for index in range(len(out) if sight.belief.unseen_count else 0):
        rank = index + LOWEST_RANK
        out[index] = np.float32(sight.belief.unseen[rank]) * sight.setup.per_copy[rank]


@part(lambda rules: (rules.players - 1) * ACTION_COUNT)
def habits(out: Array, sight: Sight) -> None:
    game = sight.game
    for turn in range(1, seat_count(game, sight.setup)):
        seat = nth_seat(sight, turn)
        write_actions(out, turn - 1, likely_habits(game, seat) | game.fits_all[seat] & 1 << RANDOM)
