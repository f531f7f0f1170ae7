"""Worlds: games that could be the true one, as far as the taker of a waiting pot can tell.

A world is built from the taker's belief and the public pick-ups alone. Its guesses are keyed by the
round, never by the game's own key, so that games which look alike give the same worlds.
"""

from war_gym.engine.belief.habits import guess_habit
from war_gym.engine.belief.uncertainty import Uncertainty
from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.rows import copy_line
from war_gym.engine.game.blocks import Blocks
from war_gym.engine.game.chance import GUESS, below, draw, shuffle, shuffle_cards, swap
from war_gym.engine.game.decks import SMALL_RING, copy_cards, seat_count
from war_gym.engine.game.laps import begin_lap
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import ENDLESS, PLAYING, State
from war_gym.engine.game.strategies import SMF


@inlined
def determinize(
    guess: State, game: State, uncertainty: Uncertainty, setup: Setup, key: int
) -> None:
    """Fill the decks of `guess` with cards that fit, each from the start of its ring."""
    ring = len(game.cards[0])
    for seat in range(seat_count(game, setup)):
        guess.top[seat], guess.size[seat] = 0, game.size[seat]
        if ring <= SMALL_RING:
            copy_line(guess.cards[seat], uncertainty.cards[seat], 0)
        else:
            copy_cards(guess.cards[seat], 0, uncertainty.cards[seat], 0, game.size[seat])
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
        elif ring == SMALL_RING:
            shuffle_cards(cards, first, size, draw(key, GUESS, -2 - run))
        else:
            shuffle(cards, first, size, draw(key, GUESS, -2 - run))


@inlined
def guess_world(
    world: State, game: State, uncertainty: Uncertainty, setup: Setup, sample: int
) -> None:
    """Guess the game with its pot put under."""
    taker = game.taker
    key = draw(draw(0, GUESS, game.rounds), GUESS, sample)
    determinize(world, game, uncertainty, setup, key)
    for seat in range(seat_count(game, setup)):
        world.strategy[seat] = guess_habit(game, seat, key) if seat != taker else SMF
    world.key, world.rounds, world.status = key, 0, PLAYING

    above = game.size[taker] + 0
    if game.pot_size == 2:
        world.cards[taker, above], world.cards[taker, above + 1] = game.pot[0], game.pot[1]
    elif len(game.cards[0]) == SMALL_RING:  # which has room for the largest pot under any deck
        copy_cards(world.cards[taker], above, game.pot, 0, game.pot_size)
    else:
        for index in range(game.pot_size):
            world.cards[taker, above + index] = game.pot[index]
    world.size[taker] += game.pot_size


@inlined
def begin_world(blocks: Blocks, index: int, world: State, game: State, setup: Setup) -> None:
    """Its lap lasts until the pot is about to come up again.

    `lap.cards` is then how many still lie above the pot: none, unless a war reaches into it.
    """
    begin_lap(blocks, index, world, setup, game.taker, game.size[game.taker], ENDLESS)
