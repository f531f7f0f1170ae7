"""What a seat's pick-ups, which everyone sees, say of its strategy."""

from war_gym.engine.compiler.bits import count_bits, lowest_bit
from war_gym.engine.compiler.columns import from_set, read, where
from war_gym.engine.compiler.jit import inlined
from war_gym.engine.game.chance import HABIT, below, draw
from war_gym.engine.game.heads import FITS_ALL, FITS_LAST, FITS_PLAIN, Heads, change
from war_gym.engine.game.pairs import actions_matching_pair
from war_gym.engine.game.state import State
from war_gym.engine.game.strategies import ORDERED, RANDOM


@inlined
def forget_habits(game: State, seat: int) -> None:
    game.fits_last[seat] = 0
    game.fits_plain[seat] = game.fits_all[seat] = ORDERED | 1 << RANDOM


@inlined
def note_habit(game: State, taker: int, matches: int, plain: bool) -> None:
    """The taker's pick-up fits the actions `matches`. A `plain` pot had no war."""
    game.fits_last[taker] = matches
    game.fits_all[taker] &= matches
    if plain:
        game.fits_plain[taker] &= matches


@inlined
def likely_habits(game: State, seat: int) -> int:
    """The ordered actions that fit all of a seat's pick-ups, or failing that its plain ones."""
    habits = game.fits_all[seat] & ORDERED
    return habits if habits else game.fits_plain[seat] & ORDERED


@inlined
def guess_habit(game: State, seat: int, key: int) -> int:
    habits = likely_habits(game, seat)
    if not habits:
        return RANDOM
    if habits & (habits - 1):
        for _ in range(below(draw(key, HABIT, seat), count_bits(habits))):
            habits &= habits - 1
    return lowest_bit(habits)


@inlined
def note_pairs(heads: Heads, seat: int, members: int, turned: int, shuffled: int) -> None:
    """`note_habit` for the pairs that a seat takes in these games of `heads`."""
    high_first, low_first = actions_matching_pair(0, False), actions_matching_pair(1, False)
    matches = where(from_set(shuffled), 1 << RANDOM, where(from_set(turned), low_first, high_first))
    change(heads, FITS_LAST + seat, from_set(members), matches)
    for field in (FITS_PLAIN + seat, FITS_ALL + seat):
        change(heads, field, from_set(members), read(heads.fields[field]) & matches)
