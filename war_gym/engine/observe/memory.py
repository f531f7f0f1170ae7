"""The parts that show what the viewer remembers."""

import numpy as np

from war_gym.engine.belief.habits import likely_habits
from war_gym.engine.belief.tracking import see_everything
from war_gym.engine.belief.uncertainty import first_bits, lay_out
from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.lanes import (
    LANES,
    blend,
    equal,
    join,
    load,
    permute,
    store_levels,
    total,
)
from war_gym.engine.compiler.records import Array
from war_gym.engine.game.decks import SMALL_DECK, pot_waiting, seat_after, seat_count
from war_gym.engine.game.state import UNKNOWN
from war_gym.engine.game.strategies import ACTION_COUNT, RANDOM
from war_gym.engine.observe.parts import part, preparation
from war_gym.engine.observe.sight import Group, Sight, belief_of, nth_seat
from war_gym.engine.observe.table import write_actions
from war_gym.rules import LOWEST_RANK


@preparation()
def lay_out_belief(_: Array, group: Group) -> None:
    setup = group.tables.setups[0]
    for member in range(group.size):
        notes, belief = group.scratch.notes[member], belief_of(group, member)
        game = group.tables.games[group.scratch.games[member]]
        if group.lens.sees_all:
            see_everything(belief, game, setup)
        lay_out(notes.uncertainty, game, belief, setup)


@part(lambda rules: rules.players * rules.cards, needs=[lay_out_belief])
def decks(out: Array, sight: Sight) -> None:
    """A vector at a time. A card whose place within a shuffle is unsure is negative."""
    game, setup, laid_out, nothing = sight.game, sight.setup, sight.notes.uncertainty, join(0, 0)
    for turn in range(seat_count(game, setup)):
        seat, links = nth_seat(sight, turn), 0
        for depth in range(0, game.size[seat], LANES):
            ranks = load(laid_out.cards[seat], depth)
            known = first_bits(game.size[seat] - depth) & ~equal(ranks, nothing)
            unsure = links >> (LANES - 1) & 1
            links = ~equal(load(laid_out.joined[seat], depth), nothing)
            unsure |= links | links << 1
            at = turn * setup.deck_size + depth
            if at + LANES <= len(out):
                store_levels(out, at, ranks, known, unsure, setup.per_level)
                continue
            for lane in range(len(out) - at):
                if known >> lane & 1:
                    level = setup.level[laid_out.cards[seat, depth + lane]]
                    out[at + lane] = -level if unsure >> lane & 1 else level


@part(lambda rules: rules.players, needs=[lay_out_belief])
def strengths(out: Array, sight: Sight) -> None:
    """Each seat's share, with its pot. A card that is not known counts as the mean unseen one."""
    game, setup, belief, laid_out = sight.game, sight.setup, sight.belief, sight.notes.uncertainty
    seats, strength, unseen_strength = seat_count(game, setup), sight.lens.strength, 0
    for rank in range(LOWEST_RANK, setup.top_rank + 1 if belief.unseen_count else 0):
        unseen_strength += belief.unseen[rank] * strength[rank]
    per_unknown = np.float32(unseen_strength) / np.float32(max(belief.unseen_count, 1))
    longest = 0
    for seat in range(1, seats):
        longest = seat if game.size[seat] > game.size[longest] else longest
    rest = sight.lens.total_strength - unseen_strength  # spares a walk through the longest deck
    for turn in range(1, seats + 1):
        seat = seat_after(game, setup, longest, turn)
        known = rest if turn == seats else _known_strength(sight, seat)
        unknown = laid_out.holes_of[seat] + 0
        for index in range(2 if sight.plain else pot_waiting(game)):
            known += strength[belief.pot[index]] * ((seat == game.taker) & (turn < seats))
            unknown += (seat == game.taker) & (belief.pot[index] == UNKNOWN)
        rest -= known
        share = (np.float32(known) + np.float32(unknown) * per_unknown) * sight.lens.per_strength
        out[seat_after(game, setup, seat, seats - sight.seat)] = min(np.float32(1), share)


@inlined
def _known_strength(sight: Sight, seat: int) -> int:
    """Of a deck that is not the longest. In the two-seat shape that fits in two vectors."""
    lens, cards = sight.lens, sight.notes.uncertainty.cards[seat]
    size, known = sight.game.size[seat] + 0, 0
    if len(sight.game.top) == 2 and lens.fits_bytes:
        for depth in range(0, SMALL_DECK // 2, LANES):
            ranks = blend(load(cards, depth), join(0, 0), size - depth)
            for byte in range(2):
                known += total(permute(load(lens.strength_bytes[byte], 0), ranks)) << 8 * byte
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
