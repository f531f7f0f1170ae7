"""Decks as ring buffers, and the deal."""

from war_gym.engine.chance import DEAL, GAMES, draw, scramble, shuffle
from war_gym.engine.jit import compiled, inlined
from war_gym.engine.lanes import LANES, load, store
from war_gym.engine.state import NOBODY, PLAYING, SHAPES, WAITING, Array, Game, Setup

SMALL_DECK, SMALL_RING = SHAPES[0].width, SHAPES[0].ring


@inlined
def seat_count(game: Game, setup: Setup) -> int:
    """A constant in the two-seat shape, so that loops over the seats unroll."""
    return 2 if len(game.top) == 2 else setup.players


@inlined
def seat_after(game: Game, setup: Setup, seat: int, steps: int) -> int:
    seats = seat_count(game, setup)
    return seat + steps - seats * (seat + steps >= seats)


@inlined
def place(game: Game, seat: int, depth: int) -> int:
    """Where in its ring the card `depth` below the top is. Negative depths reach the pile."""
    return (game.top[seat] + depth) & (len(game.cards[0]) - 1)


@inlined
def card(game: Game, seat: int, depth: int) -> int:
    return game.cards[seat, place(game, seat, depth)] + 0  # + 0 widens the byte to a signed int


@inlined
def pot_waiting(game: Game) -> int:
    """How many cards lie on the table."""
    return game.pot_size if game.status == WAITING else 0


@inlined
def deck_value(game: Game, seat: int, values: Array) -> int:
    """The sum over a deck of a table by rank."""
    total = 0
    for depth in range(game.size[seat]):
        total += values[game.cards[seat, place(game, seat, depth)]]
    return total


@compiled
def deal(game: Game, setup: Setup, seed: int, number: int) -> None:
    """Start game `number` of `seed`."""
    game.key = draw(scramble(seed), GAMES, number)
    game.number = number
    game.rounds = game.wars = game.pot_size = game.placed = 0
    game.status, game.taker = PLAYING, NOBODY
    pack = setup.given_cards if setup.decks_given else setup.deck
    for index in range(setup.deck_size):
        game.pot[index] = pack[index]
    if not setup.decks_given:
        shuffle(game.pot, 0, setup.deck_size, draw(game.key, DEAL, 0))
    dealt, seats = 0, seat_count(game, setup)
    for seat in range(seats):
        hand = setup.given_sizes[seat] if setup.decks_given else setup.deck_size // seats
        game.top[seat] = game.laid[seat] = game.aside[seat] = 0
        game.size[seat] = hand
        for depth in range(hand):
            game.cards[seat, depth] = game.pot[dealt + depth]
        dealt += hand


@inlined
def copy_cards(target: Array, at: int, source: Array, start: int, count: int) -> None:
    """Copy `count` cards, rounded up to whole vectors."""
    for offset in range(0, count, LANES):
        store(target, at + offset, load(source, start + offset))


@inlined
def straighten(target: Array, ring: Array, top: int, size: int, spare: Array) -> None:
    """Copy a deck to the start of `target`, which may be its own ring."""
    if len(ring) <= SMALL_RING:  # copying it all takes no branches
        copy_cards(spare, 0, ring, 0, len(ring))
        copy_cards(spare, len(ring), ring, 0, SMALL_DECK)
        copy_cards(target, 0, spare, top, SMALL_DECK)
    else:
        for depth in range(size):
            spare[depth] = ring[(top + depth) & (len(ring) - 1)]
        copy_cards(target, 0, spare, 0, size)


@inlined
def copy_position(target: Game, source: Game, setup: Setup) -> None:
    """Copy a game between rounds: all that its future depends on, side piles apart."""
    for seat in range(seat_count(source, setup)):
        ring, top, size = source.cards[seat], source.top[seat] + 0, source.size[seat] + 0
        if len(ring) <= SMALL_RING:
            copy_cards(target.cards[seat], 0, ring, 0, len(ring))
        else:
            straighten(target.cards[seat], ring, top, size, target.straight)
            top = 0
        target.top[seat], target.size[seat] = top, size
        target.strategy[seat] = source.strategy[seat]
    target.key, target.status, target.taker = source.key, source.status, source.taker
    target.rounds, target.wars = source.rounds, source.wars
