"""Worlds: games that could be the true one, as far as the taker of a waiting pot can tell.

A world is built from the taker's belief and the public pick-ups alone. Its guesses are keyed by the
round, never by the game's own key, so that games which look alike give the same worlds.
"""

from war_gym.engine.belief.habits import guess_habit
from war_gym.engine.belief.uncertainty import Uncertainty
from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.records import Record
from war_gym.engine.game.chance import GUESS, below, draw, shuffle, swap
from war_gym.engine.game.decks import SMALL_DECK, SMALL_RING, copy_cards, seat_count
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.simulator import play_cards
from war_gym.engine.game.state import PLAYING, State
from war_gym.engine.game.strategies import SMF


class World(Record):
    """A guessed game, played until the pot is about to come up again."""

    above: int  # how many cards still lie above the pot: none, unless a war reaches into it
    game: State


@inlined
def determinize(
    guess: State, game: State, uncertainty: Uncertainty, setup: Setup, key: int
) -> None:
    """Fill the decks of `guess` with cards that fit, each from the start of its ring."""
    ring = len(game.cards[0])
    for seat in range(seat_count(game, setup)):
        guess.top[seat], guess.size[seat] = 0, game.size[seat]
        count = SMALL_DECK if ring <= SMALL_RING else game.size[seat]
        copy_cards(guess.cards[seat], 0, uncertainty.cards[seat], 0, count)
    for hole in range(uncertainty.holes):
        left = uncertainty.pool_size - hole
        swap(uncertainty.pool, hole, hole + below(draw(key, GUESS, hole), left))
        spot = uncertainty.hole_spot[hole]
        guess.cards[spot // ring, spot % ring] = uncertainty.pool[hole]
    coins = draw(key, GUESS, -1) if uncertainty.runs else 0
    for run in range(uncertainty.runs):
        spot, size = uncertainty.run_spot[run], uncertainty.run_size[run] + 0
        cards, first = guess.cards[spot // ring], spot % ring
        if size == 2 and run < 64:
            swap(cards, first, first + (coins >> run & 1))
        else:
            shuffle(cards, first, size, draw(key, GUESS, -2 - run))


@inlined
def make_world(
    world: World, game: State, uncertainty: Uncertainty, setup: Setup, sample: int
) -> None:
    guess, taker = world.game, game.taker
    key = draw(draw(0, GUESS, game.rounds), GUESS, sample)
    determinize(guess, game, uncertainty, setup, key)
    for seat in range(seat_count(game, setup)):
        guess.strategy[seat] = guess_habit(game, seat, key) if seat != taker else SMF
    guess.key, guess.rounds, guess.status = key, 0, PLAYING

    above = game.size[taker] + 0
    for index in range(game.pot_size):
        guess.cards[taker, above + index] = game.pot[index]
    guess.size[taker] += game.pot_size
    world.above = play_cards(guess, setup, taker, above, False)
