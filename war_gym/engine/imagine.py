"""Dreams: games that could be the true one, as far as the taker of a waiting pot can tell.

A dream is built from the taker's memory and the public pick-ups alone. Its guesses are keyed by the
round, never by the game's own key, so that games which look alike are dreamt alike.
"""

from war_gym.engine.chance import GUESS, HABIT, below, draw, shuffle, swap
from war_gym.engine.decks import copy_decks, place, seat_count
from war_gym.engine.duel import is_duel, race
from war_gym.engine.jit import compiled, inlined
from war_gym.engine.orders import ACTION_COUNT, HIGH_FIRST, ORDERED, RANDOM
from war_gym.engine.rounds import fight, take_back
from war_gym.engine.state import DRAW, PLAYING, UNKNOWN, Doubts, Game, Memory, Setup
from war_gym.engine.unwatched import settle


@compiled
def list_doubts(doubts: Doubts, game: Game, memory: Memory, setup: Setup) -> None:
    """Find the shuffled runs, the places of unknown cards, and the cards that could fill them."""
    width = len(game.pot)
    holes = runs = pool_size = 0
    for seat in range(seat_count(game, setup)):
        if memory.saw_shuffle:
            size = 1
            for depth in range(game.size[seat]):
                doubts.run_spot[runs] = seat * width + place(game, seat, depth + 1 - size)
                doubts.run_size[runs] = size
                joined = memory.joined[seat, place(game, seat, depth)]
                runs += (size > 1) & (not joined)
                size = size * joined + 1
        if memory.unseen_count:
            for depth in range(game.size[seat]):
                index = place(game, seat, depth)
                doubts.hole_spot[holes] = seat * width + index
                holes += memory.cards[seat, index] == UNKNOWN
    if holes:
        for rank in range(setup.top_rank + 1):
            for _ in range(memory.unseen[rank]):
                doubts.pool[pool_size] = rank
                pool_size += 1
    doubts.holes, doubts.runs, doubts.pool_size = holes, runs, pool_size


@compiled
def dream_up(dream: Game, game: Game, memory: Memory, doubts: Doubts, setup: Setup, sample: int) -> int:
    """Guess what is in doubt, then play until the pot is about to come up again.

    Return how many cards still lie above it: none, unless a war reaches into the pot.
    """
    width, taker = len(game.pot), game.taker
    key = draw(draw(0, GUESS, game.rounds), GUESS, sample)
    copy_decks(dream, game, memory.cards, setup)
    for hole in range(doubts.holes):
        swap(doubts.pool, hole, hole + below(draw(key, GUESS, hole), doubts.pool_size - hole))
        spot = doubts.hole_spot[hole]
        dream.cards[spot // width, spot % width] = doubts.pool[hole]
    coins = draw(key, GUESS, -1)
    for run in range(doubts.runs):
        ring, first = dream.cards[doubts.run_spot[run] // width], doubts.run_spot[run] % width
        if doubts.run_size[run] == 2 and run < 64:
            swap(ring, first, (first + (coins >> run & 1)) % width)
        else:
            shuffle(ring, first, doubts.run_size[run] + 0, draw(key, GUESS, -2 - run))
    for seat in range(seat_count(game, setup)):
        dream.strategy[seat] = _guess_habit(game, seat, key) if seat != taker else HIGH_FIRST
    dream.key, dream.rounds, dream.status = key, 0, PLAYING

    above = game.size[taker] + 0
    for index in range(game.pot_size):
        dream.cards[taker, place(dream, taker, above + index)] = game.pot[index]
    dream.size[taker] += game.pot_size
    return play_cards(dream, setup, taker, above, False)


@inlined
def likely_habits(game: Game, seat: int) -> int:
    """The ordered actions that fit all of a seat's pick-ups, or failing that its plain ones."""
    habits = game.fits_all[seat] & ORDERED
    return habits if habits else game.fits_plain[seat] & ORDERED


@inlined
def _guess_habit(game: Game, seat: int, key: int) -> int:
    habits = likely_habits(game, seat)
    if not habits:
        return RANDOM
    count = 0
    for action in range(ACTION_COUNT):
        count += habits >> action & 1
    for _ in range(below(draw(key, HABIT, seat), count)):
        habits &= habits - 1
    action = 0
    while not habits >> action & 1:
        action += 1
    return action


@compiled
def play_cards(dream: Game, setup: Setup, seat: int, cards: int, overrun: bool) -> int:
    """Play until `seat` has laid `cards` cards, and return how many it has still to lay.

    A war that needs more is fought if `overrun` is set, and otherwise left for later.
    """
    while cards > 0 and dream.status == PLAYING and dream.size[seat]:
        if is_duel(dream, setup):
            cards -= race(dream, cards)
            if cards == 0 or dream.status != PLAYING:
                break
        fight(dream, setup)
        if dream.laid[seat] > cards and not overrun:
            if dream.status != DRAW:
                take_back(dream, setup)
            dream.status = PLAYING
            break
        cards -= dream.laid[seat]
        settle(dream, setup)
    return cards
