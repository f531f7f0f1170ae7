"""Worlds: games that could be the true one, as far as the taker of a waiting pot can tell.

A world is built from the taker's belief and the public pick-ups alone. Its guesses are keyed by the
round, never by the game's own key, so that games which look alike give the same worlds.
"""

from typing import Annotated

import numpy as np

from war_gym.engine.belief.pick_ups import guess_habit
from war_gym.engine.compiler import Array, Record, compiled, inlined, pop_lowest
from war_gym.engine.compiler.rings import swap, unwind
from war_gym.engine.compiler.simd_cards import LANES, repeat, store
from war_gym.engine.compiler.simd_games import WIDTH, places, read_bytes, to_set
from war_gym.engine.fast.blocks import Blocks
from war_gym.engine.fast.playouts import begin_playout
from war_gym.engine.game.chance import GUESS, below, draw, shuffle
from war_gym.engine.game.decks import holders, seat_count
from war_gym.engine.game.state import (
    ENDLESS,
    PLAYING,
    UNKNOWN,
    WIN,
    BySeat,
    Places,
    Rings,
    Setup,
    State,
)
from war_gym.engine.game.strategies import SMF
from war_gym.engine.tables import Belief, Tracked

# The variants in which a world holds. A shuffled pile leaves nothing to foresee, and has none.
WORLD_VARIANTS = (
    *("short='lose'", "short='draw'", "short='match'", "short='reuse'", "war_among='tied'"),
    *("winnings='shuffled_pile'", "lowest_beats_highest=True"),
)
Spots = Annotated[Array, np.uint16, "width"]  # each is seat * ring + depth


class Uncertainty(Record):
    """A belief with each deck laid out from its top, and what must be guessed to play it."""

    holes: int  # places of unknown cards
    runs: int
    pool_size: int  # cards that could fill the holes
    cards: Rings
    joined: Rings
    holes_of: BySeat
    hole_spot: Spots
    run_spot: Spots
    run_size: Places
    pool: Annotated[Array, np.uint8, "padded_width"]


@inlined
def lay_out(uncertainty: Uncertainty, game: State, belief: Belief, setup: Setup) -> None:
    """Lay the remembered decks out, and list their holes. Runs stay as they are remembered."""
    uncertainty.holes = uncertainty.runs = uncertainty.pool_size = 0
    for seat in range(seat_count(game, setup)):
        top, size, uncertainty.holes_of[seat] = game.top[seat] + 0, game.size[seat] + 0, 0
        unwind(uncertainty.cards[seat], belief.cards[seat], top, size)
        unwind(uncertainty.joined[seat], belief.joined[seat], top, size)
    if belief.unseen_count:
        _list_holes(uncertainty, game, belief, setup)


@compiled
def _list_holes(uncertainty: Uncertainty, game: State, belief: Belief, setup: Setup) -> None:
    holes = pool_size = 0
    for seat in range(seat_count(game, setup)):
        cards, size, earlier_holes = uncertainty.cards[seat], game.size[seat] + 0, holes
        for start in range(0, size, WIDTH):
            unknown = to_set((read_bytes(cards, start) == UNKNOWN) & (places() < size - start))
            while unknown:
                depth, unknown = pop_lowest(unknown)
                uncertainty.hole_spot[holes] = seat * len(cards) + start + depth
                holes += 1
        uncertainty.holes_of[seat] = holes - earlier_holes
    for rank in range(UNKNOWN + 1, setup.top_rank + 1 if holes else 0):  # given decks may have a 1
        same, copies = repeat(rank), belief.unseen[rank]
        store(uncertainty.pool, pool_size, same)
        for offset in range(LANES, copies, LANES):
            store(uncertainty.pool, pool_size + offset, same)
        pool_size += copies
    uncertainty.holes, uncertainty.pool_size = holes, pool_size


@inlined
def list_runs(uncertainty: Uncertainty, game: State, setup: Setup) -> None:
    """After `lay_out`, have each world shuffle the runs anew."""
    for seat in range(seat_count(game, setup)):
        joined, first = uncertainty.joined[seat], 0
        for last in range(game.size[seat]):
            if not joined[last]:
                if last > first:
                    uncertainty.run_spot[uncertainty.runs] = seat * len(joined) + first
                    uncertainty.run_size[uncertainty.runs] = last + 1 - first
                    uncertainty.runs += 1
                first = last + 1


@inlined
def determinize(
    guess: State, game: State, uncertainty: Uncertainty, setup: Setup, key: int
) -> None:
    """Fill the decks of `guess` with cards that fit, each from the start of its ring."""
    ring = len(game.cards[0])
    for seat in range(seat_count(game, setup)):
        guess.top[seat], guess.size[seat] = 0, game.size[seat]
        unwind(guess.cards[seat], uncertainty.cards[seat], 0, game.size[seat])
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
def guess_world(
    world: Tracked, game: Tracked, uncertainty: Uncertainty, setup: Setup, sample: int
) -> None:
    """Guess the game with its pot put under."""
    taker = game.taker
    key = draw(draw(0, GUESS, game.rounds), GUESS, sample)
    determinize(world, game, uncertainty, setup, key)
    for seat in range(seat_count(game, setup)):
        world.strategy[seat] = guess_habit(game, seat, key) if seat != taker else SMF
    world.key, world.rounds, world.taker = key, 0, taker

    above = game.size[taker] + 0
    if game.pot_size == 2:
        world.cards[taker, above], world.cards[taker, above + 1] = game.pot[0], game.pot[1]
    else:
        for index in range(game.pot_size):
            world.cards[taker, above + index] = game.pot[index]
    world.size[taker] += game.pot_size
    world.status = PLAYING if holders(world, setup) != 1 << taker else WIN


@inlined
def begin_world(blocks: Blocks, index: int, world: Tracked, game: State) -> None:
    """Its playout lasts until the pot is about to come up again.

    `cards_left` is then how many still lie above the pot: none, unless a war reaches into it.
    """
    begin_playout(blocks, index, world, game.taker, game.size[game.taker], ENDLESS)
