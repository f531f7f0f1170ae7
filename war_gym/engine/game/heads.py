"""The pairs of 32 two-seat games, side by side. It restates `pairs`, a column at a time.

A record's head is the numbers that a pair changes. Between `read_heads` and `write_heads` the
columns have them, and the records only what they were. Sets of the games are bit masks.
"""

from typing import Annotated

import numpy as np

from war_gym.engine.compiler.columns import (
    WIDTH,
    Column,
    from_set,
    least,
    read,
    to_set,
    where,
    write,
)
from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.lanes import LANES
from war_gym.engine.compiler.records import Array, Record, Rows, offsets_of
from war_gym.engine.compiler.transposing import from_columns, to_columns
from war_gym.engine.game.decks import SMALL_DECK, SMALL_RING
from war_gym.engine.game.state import PLAYING, SHAPES, WAITING, WIN, State

_AT = offsets_of(State, SHAPES[0])
_START = _AT["status"]


def _row(field: str) -> int:
    return (_AT[field] - _AT["status"]) // 2


# The rows of `Heads.fields`. Where a field is by seat, seat 1 has the next row.
STATUS, TAKER, POT_SIZE, POT = map(_row, ("status", "taker", "pot_size", "pot"))
TOP, SIZE, STRATEGY = map(_row, ("top", "size", "strategy"))
FITS_LAST, FITS_PLAIN, FITS_ALL = map(_row, ("fits_last", "fits_plain", "fits_all"))


class Heads(Record):
    fields: Annotated[Array, np.int16, POT + 1, WIDTH]
    strategies: Column  # by which the waiting pots go under
    most_lost: Column
    # What lies ahead: the pairs that seat 1 takes in a row, and the two cards that follow them.
    lost: Column
    card_0: Column
    card_1: Column


@compiled
def read_heads(heads: Heads, games: Rows[State]) -> None:
    to_columns(heads.fields, games, _START)


@compiled
def write_heads(heads: Heads, games: Rows[State]) -> None:
    from_columns(heads.fields, games, _START)


@inlined
def follow_pick_up(heads: Heads, member: int, game: State) -> None:
    """Take over what a pick-up has changed in the record."""
    fields, taker = heads.fields, game.taker
    fields[STATUS, member], fields[SIZE + taker, member] = game.status, game.size[taker]
    fields[FITS_LAST + taker, member] = game.fits_last[taker]
    fields[FITS_ALL + taker, member] = game.fits_all[taker]


@inlined
def having(heads: Heads, field: int, value: int) -> int:
    return to_set(read(heads.fields[field]) == value)


@inlined
def among(strategies: Array, those: int) -> int:
    """The games whose strategy is in a set."""
    return to_set((strategies >= 0) & (those >> (strategies & 15) & 1 != 0))


@inlined
def first_two(heads: Heads) -> tuple[Array, Array]:
    """Of the cards in each pot."""
    pot = read(heads.fields[POT])
    return pot & 255, pot >> 8


@inlined
def count_pairs_under(heads: Heads, members: int) -> None:
    """The rest of `put_pair_under`, once the cards are stored."""
    fields, is_member = heads.fields, from_set(members)
    gain_1 = 2 * read(fields[TAKER]) & is_member
    size_0, size_1 = read(fields[SIZE]) + (2 & is_member) - gain_1, read(fields[SIZE + 1]) + gain_1
    write(fields[SIZE], size_0)
    write(fields[SIZE + 1], size_1)
    change(heads, STATUS, is_member, where(least(size_0, size_1) == 0, WIN, PLAYING))


@inlined
def untidy(heads: Heads) -> int:
    """In a tidy game the decks start side by side, so early in their rings that no vector wraps."""
    top = read(heads.fields[TOP])
    return to_set((top != read(heads.fields[TOP + 1])) | (top >= SMALL_RING - SMALL_DECK - LANES))


@inlined
def follow_rewinding(heads: Heads, members: int) -> None:
    for seat in range(2):
        change(heads, TOP + seat, from_set(members), 0)


@inlined
def pass_rounds(heads: Heads, members: int, begun: int) -> None:
    """Count the lost pairs, which are under seat 1's deck, and lay the next of those `begun`."""
    fields, is_begun = heads.fields, from_set(begun)
    lost = read(heads.lost) & from_set(members)
    card_0, card_1 = read(heads.card_0), read(heads.card_1)
    laid, low = lost + (1 & is_begun), least(card_0, card_1)
    for seat in range(2):
        write(fields[TOP + seat], read(fields[TOP + seat]) + laid)
        write(fields[SIZE + seat], read(fields[SIZE + seat]) - laid + 2 * seat * lost)
    change(heads, STATUS, is_begun, WAITING)
    change(heads, TAKER, is_begun, 1 & (card_0 < card_1))
    change(heads, POT_SIZE, is_begun, 2)
    change(heads, POT, is_begun, card_0 + card_1 - low | low << 8)


@inlined
def change(heads: Heads, field: int, condition: Array, value: Array | int) -> None:
    write(heads.fields[field], where(condition, value, read(heads.fields[field])))
