"""Decks as ring buffers, and the deal."""

import numpy as np

from war_gym.engine.compiler.jit import compiled, inlined, kernel
from war_gym.engine.compiler.lanes import LANES, blend, load, permute, repeat, store
from war_gym.engine.compiler.records import Array, Rows
from war_gym.engine.compiler.rows import copy_line
from war_gym.engine.game.chance import DEAL, GAMES, draw, scramble, shuffle_cards
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import NOBODY, PLAYING, SHAPES, STALLED, WAITING, State

SMALL_DECK, SMALL_RING = SHAPES[0].width, SHAPES[0].ring
ROTATIONS = np.arange(2 * LANES, dtype=np.uint8) % LANES


@inlined
def seat_count(game: State, setup: Setup) -> int:
    """A constant in the two-seat shape, so that loops over the seats unroll."""
    return 2 if len(game.top) == 2 else setup.players


@inlined
def seat_after(game: State, setup: Setup, seat: int, steps: int) -> int:
    seats = seat_count(game, setup)
    return seat + steps - seats * (seat + steps >= seats)


@inlined
def place(game: State, seat: int, depth: int) -> int:
    """Where in its ring the card `depth` below the top is. Negative depths reach the pile."""
    return (game.top[seat] + depth) & (len(game.cards[0]) - 1)


@inlined
def card(game: State, seat: int, depth: int) -> int:
    return game.cards[seat, place(game, seat, depth)] + 0  # + 0 widens the byte to a signed int


@inlined
def pot_waiting(game: State) -> int:
    """How many cards wait to be put under."""
    return game.pot_size if game.status == WAITING else 0


@inlined
def pile_size(game: State, seat: int) -> int:
    """How many of a seat's cards lie on the table."""
    return game.laid[seat] * ((game.status == WAITING) | (game.status == STALLED))


@inlined
def _give_chance(game: State, seed: int, number: int) -> None:
    game.key, game.seed, game.number = draw(scramble(seed), GAMES, number), seed, number


@kernel
def give_chance(games: Rows[State], seed: int) -> None:
    for number in range(len(games)):
        _give_chance(games[number], seed, number)


@compiled
def deal(game: State, setup: Setup, seed: int, number: int) -> None:
    """Start game `number` of `seed`."""
    _give_chance(game, seed, number)
    game.rounds = game.wars = game.pot_size = game.placed = 0
    game.status, game.taker = PLAYING, NOBODY
    pack = setup.given_cards if setup.decks_given else setup.deck
    copy_cards(game.pot, 0, pack, 0, setup.deck_size)
    if not setup.decks_given:
        shuffle_cards(game.pot, 0, setup.deck_size, draw(game.key, DEAL, 0))
    dealt, seats = 0, seat_count(game, setup)
    for seat in range(seats):
        hand = setup.given_sizes[seat] if setup.decks_given else setup.deck_size // seats
        game.top[seat] = game.laid[seat] = game.aside[seat] = 0
        game.size[seat], game.face_up[seat, 0] = hand, True
        for depth in range(0, hand, LANES):
            store(game.cards[seat], depth, load_around(game.pot, dealt + depth))
        dealt += hand


@inlined
def copy_cards(target: Array, at: int, source: Array, start: int, count: int) -> None:
    """Copy `count` cards, rounded up to whole vectors."""
    for offset in range(0, count, LANES):
        store(target, at + offset, load(source, start + offset))


@inlined
def clear_flags(row: Array, first: int, count: int) -> None:
    """It may clear a few more. For so few, a loop would spend its time in calling `memset`."""
    if count <= LANES and first + LANES <= len(row):
        store(row, first, repeat(0))
    else:
        for index in range(first, first + count):
            row[index] = False


@inlined
def load_around(ring: Array, at: int) -> Array:
    """A vector of cards from a ring, round its end if need be."""
    vectors, rotation = len(ring) - LANES, load(ROTATIONS, at & (LANES - 1))
    early = permute(load(ring, at & vectors), rotation)
    late = permute(load(ring, (at + LANES) & vectors), rotation)
    return blend(early, late, LANES - (at & (LANES - 1)))


@inlined
def store_around(ring: Array, at: int, cards: Array) -> None:
    """The reverse of `load_around`. It may also spoil the vector's length that follows."""
    vectors, rotated = len(ring) - LANES, permute(cards, load(ROTATIONS, -at & (LANES - 1)))
    store(ring, at & vectors, blend(load(ring, at & vectors), rotated, at & (LANES - 1)))
    store(ring, (at + LANES) & vectors, rotated)


@inlined
def straighten(target: Array, ring: Array, top: int, size: int) -> None:
    """Copy a deck to the start of another row."""
    if len(ring) == SMALL_RING and top <= SMALL_RING - SMALL_DECK:
        copy_line(target, ring, top)
        return
    count = SMALL_DECK if len(ring) <= SMALL_RING else size  # a constant takes no branches
    blocks = len(ring) - LANES  # as a mask: wrap round, and round down to a whole vector
    rotation = load(ROTATIONS, top & (LANES - 1))
    early = permute(load(ring, top & blocks), rotation)
    for depth in range(0, count, LANES):
        late = permute(load(ring, (top + depth + LANES) & blocks), rotation)
        store(target, depth, blend(early, late, LANES - (top & (LANES - 1))))
        early = late


@compiled
def rewind(game: State, setup: Setup) -> None:
    """In the two-seat shape, between rounds: move both decks to the start of their rings."""
    rewind_rings(game.cards, game, setup)
    game.top[0] = game.top[1] = 0


@compiled
def rewind_rings(rings: Array, game: State, setup: Setup) -> None:
    for seat in range(2):
        if setup.deck_size <= LANES:
            store(rings[seat], 0, load_around(rings[seat], game.top[seat]))
        elif game.top[seat] <= SMALL_RING - SMALL_DECK:
            copy_line(rings[seat], rings[seat], game.top[seat])
        else:
            straighten(game.straight, rings[seat], game.top[seat], SMALL_DECK)
            copy_line(rings[seat], game.straight, 0)


@inlined
def copy_position(target: State, source: State, setup: Setup) -> None:
    """Copy a game between rounds: all that its future depends on, side piles apart."""
    for seat in range(seat_count(source, setup)):
        ring, top, size = source.cards[seat], source.top[seat] + 0, source.size[seat] + 0
        if len(ring) <= SMALL_RING:
            copy_cards(target.cards[seat], 0, ring, 0, len(ring))
        else:
            straighten(target.cards[seat], ring, top, size)
            top = 0
        target.top[seat], target.size[seat] = top, size
        target.strategy[seat] = source.strategy[seat]
    target.key, target.status, target.taker = source.key, source.status, source.taker
    target.rounds, target.wars = source.rounds, source.wars
