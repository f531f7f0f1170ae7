"""Decks as ring buffers, and the deal."""

from war_gym.engine.chance import DEAL, GAMES, draw, scramble, shuffle
from war_gym.engine.jit import compiled, inlined
from war_gym.engine.state import NOBODY, PLAYING, WAITING, Array, Game, Setup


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
    return (game.top[seat] + depth) & (len(game.pot) - 1)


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
def copy_decks(target: Game, source: Game, cards: Array, setup: Setup) -> None:
    """Give `target` the decks of `source`, with their ranks read from `cards`."""
    width = len(target.pot)
    for seat in range(seat_count(source, setup)):
        target.top[seat], target.size[seat] = source.top[seat], source.size[seat]
        if width <= 64:  # a few vector moves beat a loop over the live cards
            for index in range(width):
                target.cards[seat, index] = cards[seat, index]
        else:
            for depth in range(source.size[seat]):
                index = place(source, seat, depth)
                target.cards[seat, index] = cards[seat, index]


@inlined
def copy_position(target: Game, source: Game, setup: Setup) -> None:
    """Copy a game between rounds: all that its future depends on, side piles apart."""
    copy_decks(target, source, source.cards, setup)
    target.key, target.status, target.taker = source.key, source.status, source.taker
    target.rounds, target.wars = source.rounds, source.wars
    for seat in range(seat_count(source, setup)):
        target.strategy[seat] = source.strategy[seat]
