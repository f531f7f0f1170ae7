"""Dreams: games that could be the true one, as far as the taker of a waiting pot can tell.

A dream is built from the taker's memory and the public pick-ups alone. Its guesses are keyed by the
round, never by the game's own key, so that games which look alike are dreamt alike.
"""

from war_gym.engine.chance import GUESS, HABIT, below, draw, shuffle, swap
from war_gym.engine.decks import SMALL_DECK, SMALL_RING, copy_cards, seat_count, straighten
from war_gym.engine.duel import is_duel
from war_gym.engine.jit import compiled, inlined
from war_gym.engine.lanes import LANES, count_bits, equal, join, load, lowest_bit, store
from war_gym.engine.orders import ORDERED, RANDOM, SMF
from war_gym.engine.race import race
from war_gym.engine.rounds import fight, take_back
from war_gym.engine.state import DRAW, PLAYING, Array, Doubts, Game, Memory, Setup
from war_gym.engine.unwatched import settle

WORD = 32  # places that are scanned together, a bit each
EVERY_BYTE = 0x0101010101010101


@inlined
def recall(doubts: Doubts, game: Game, memory: Memory, setup: Setup) -> None:
    """Lay the remembered decks out, and list their holes. Runs stay as they are remembered."""
    holes = doubts.runs = doubts.pool_size = 0
    for seat in range(seat_count(game, setup)):
        top, size, cards = game.top[seat] + 0, game.size[seat] + 0, doubts.cards[seat]
        straighten(cards, memory.cards[seat], top, size)
        straighten(doubts.joined[seat], memory.joined[seat], top, size)
        earlier_holes = holes
        for start in range(0, size if memory.unseen_count else 0, WORD):
            unknown = _zeros(cards, start, size)
            while unknown:
                doubts.hole_spot[holes] = seat * len(cards) + start + lowest_bit(unknown)
                holes += 1
                unknown &= unknown - 1
        doubts.holes_of[seat] = holes - earlier_holes
    doubts.holes = holes
    if doubts.holes:
        pool_size = 0
        for rank in range(1, setup.top_rank + 1):
            same = join(rank * EVERY_BYTE, rank * EVERY_BYTE)
            store(doubts.pool, pool_size, same)
            for offset in range(LANES, memory.unseen[rank], LANES):
                store(doubts.pool, pool_size + offset, same)
            pool_size += memory.unseen[rank]
        doubts.pool_size = pool_size


@inlined
def list_runs(doubts: Doubts, game: Game, setup: Setup) -> None:
    """After `recall`, have each dream shuffle the runs anew."""
    for seat in range(seat_count(game, setup)):
        joined, first = doubts.joined[seat], 0
        for last in range(game.size[seat]):
            if not joined[last]:
                if last > first:
                    doubts.run_spot[doubts.runs] = seat * len(joined) + first
                    doubts.run_size[doubts.runs] = last + 1 - first
                    doubts.runs += 1
                first = last + 1


@inlined
def _zeros(row: Array, start: int, size: int) -> int:
    """A bit for each of a word of places from `start` that is in the deck and holds 0."""
    bits = 0
    for offset in range(0, WORD, LANES):
        bits |= equal(load(row, start + offset), join(0, 0)) << offset
    return bits & first_bits(size - start)


@inlined
def first_bits(count: int) -> int:
    return (1 << max(0, min(count, WORD))) - 1


@inlined
def dream_up(dream: Game, game: Game, doubts: Doubts, setup: Setup, sample: int) -> int:
    """Guess what is in doubt, then play until the pot is about to come up again.

    Return how many cards still lie above it: none, unless a war reaches into the pot.
    """
    ring, taker = len(game.cards[0]), game.taker
    key = draw(draw(0, GUESS, game.rounds), GUESS, sample)
    for seat in range(seat_count(game, setup)):
        dream.top[seat], dream.size[seat] = 0, game.size[seat]
        count = SMALL_DECK if ring <= SMALL_RING else game.size[seat]
        copy_cards(dream.cards[seat], 0, doubts.cards[seat], 0, count)
    for hole in range(doubts.holes):
        swap(doubts.pool, hole, hole + below(draw(key, GUESS, hole), doubts.pool_size - hole))
        spot = doubts.hole_spot[hole]
        dream.cards[spot // ring, spot % ring] = doubts.pool[hole]
    coins = draw(key, GUESS, -1) if doubts.runs else 0
    for run in range(doubts.runs):
        cards, first = dream.cards[doubts.run_spot[run] // ring], doubts.run_spot[run] % ring
        if doubts.run_size[run] == 2 and run < 64:
            swap(cards, first, first + (coins >> run & 1))
        else:
            shuffle(cards, first, doubts.run_size[run] + 0, draw(key, GUESS, -2 - run))
    for seat in range(seat_count(game, setup)):
        dream.strategy[seat] = _guess_habit(game, seat, key) if seat != taker else SMF
    dream.key, dream.rounds, dream.status = key, 0, PLAYING

    above = game.size[taker] + 0
    for index in range(game.pot_size):
        dream.cards[taker, above + index] = game.pot[index]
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
    if habits & (habits - 1):
        for _ in range(below(draw(key, HABIT, seat), count_bits(habits))):
            habits &= habits - 1
    return lowest_bit(habits)


@compiled
def play_cards(dream: Game, setup: Setup, seat: int, cards: int, overrun: bool) -> int:
    """Play until `seat` has laid `cards` cards, and return how many it has still to lay.

    A war that needs more is fought if `overrun` is set, and otherwise left for later.
    """
    while cards > 0 and dream.status == PLAYING and dream.size[seat]:
        if is_duel(dream, setup):
            cards -= race(dream, setup, cards)
            if cards == 0 or dream.status != PLAYING:
                break
            if not overrun and cards < setup.face_down + 2 <= min(dream.size[0], dream.size[1]):
                break  # the tie that stopped the race needs more cards
        fight(dream, setup)
        if dream.laid[seat] > cards and not overrun:
            if dream.status != DRAW:
                take_back(dream, setup)
            dream.status, dream.rounds = PLAYING, dream.rounds - 1
            break
        cards -= dream.laid[seat]
        settle(dream, setup)
    return cards
