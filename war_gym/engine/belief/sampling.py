"""Whole games that fit what one seat has seen, for users' own searches."""

import numpy as np

from war_gym.engine.belief.tables import Tables
from war_gym.engine.belief.uncertainty import Uncertainty, lay_out, list_runs
from war_gym.engine.belief.worlds import determinize
from war_gym.engine.compiler.jit import kernel
from war_gym.engine.compiler.records import Array, Rows
from war_gym.engine.game.chance import SAMPLE, draw, scramble
from war_gym.engine.game.decks import place, seat_count
from war_gym.engine.game.state import State
from war_gym.engine.game.strategies import ASK

# All that the taker of a waiting pot may know of a State, besides the pot.
_PUBLIC = ["rounds", "wars", "status", "taker", "pot_size"]
_PUBLIC_BY_SEAT = ["top", "size", "laid", "aside", "reshuffled", "face_up"]
_PUBLIC_BY_SEAT += ["fits_last", "fits_plain", "fits_all"]


def without_secrets(games: Array) -> Array:
    """A copy of one game that has no deck, no chance, and no word of who plays."""
    seen: Array = np.zeros(1, games.dtype)
    public = _PUBLIC + _PUBLIC_BY_SEAT
    seen[public], size = games[public], games["pot_size"][0]
    seen["pot"][0, :size], seen["strategy"] = games["pot"][0, :size], ASK
    return seen


def turn_table(games: Array, beliefs: Array, players: int) -> None:
    """Move the taker of one game without secrets to seat 0."""
    seats = (np.arange(players) + games["taker"][0]) % players
    for records, names in ((games, _PUBLIC_BY_SEAT), (beliefs, ["cards", "joined"])):
        for name in names:
            records[name][0, :players] = records[name][0, seats]
    games["taker"] = 0


@kernel
def fill_in(
    tables: Tables, uncertainties: Rows[Uncertainty], guesses: Rows[State], seed: int
) -> None:
    """Give cards and chance to copies of one game without secrets, whose taker is seat 0."""
    setup, uncertainty, guess = tables.setups[0], uncertainties[0], guesses[0]
    lay_out(uncertainty, tables.games[0], tables.beliefs[0][0], setup)
    list_runs(uncertainty, tables.games[0], setup)
    for sample in range(len(tables.games)):
        game, in_pot = tables.games[sample], 0
        key = draw(draw(scramble(seed), SAMPLE, game.rounds), SAMPLE, sample)
        determinize(guess, game, uncertainty, setup, key)
        game.key, game.seed, game.number = draw(key, SAMPLE, 0), seed, sample
        for seat in range(seat_count(game, setup)):
            for depth in range(-game.laid[seat], 0):
                game.cards[seat, place(game, seat, depth)] = game.pot[in_pot]
                in_pot += 1
            for depth in range(game.size[seat]):
                game.cards[seat, place(game, seat, depth)] = guess.cards[seat, depth]
