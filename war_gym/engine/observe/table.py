"""The parts that show what lies on the table."""

import numpy as np

from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.records import Array
from war_gym.engine.game.decks import card, seat_count
from war_gym.engine.game.strategies import ACTION_COUNT
from war_gym.engine.observe.parts import part
from war_gym.engine.observe.sight import Sight, first_laid, is_my_pot, laid_by, nth_seat

PILE_PLACES = 9  # a double war under the paper's rules
# A set of actions as a row of flags.
_FLAGS = (np.arange(1 << ACTION_COUNT)[:, None] >> np.arange(ACTION_COUNT) & 1).astype(np.float32)


@part(1)
def my_pot(out: Array, sight: Sight) -> None:
    out[0] = is_my_pot(sight)


@part(lambda rules: rules.players * PILE_PLACES)
def piles(out: Array, sight: Sight) -> None:
    write_piles(out, sight, PILE_PLACES)


@inlined
def write_piles(out: Array, sight: Sight, places: int) -> None:
    """Only the taker sees the cards that lie face down."""
    game, level = sight.game, sight.setup.level
    sees_all = sight.lens.sees_all | (sight.seat == game.taker)
    for turn in range(seat_count(game, sight.setup)):
        seat = nth_seat(sight, turn)
        laid = laid_by(sight, seat)
        out[turn * places] = level[first_laid(sight, seat)]
        for index in range(1, min(laid, places)):
            is_shown = sees_all | game.face_up[seat, index]
            out[turn * places + index] = level[card(game, seat, index - laid) * is_shown]


@part(lambda rules: rules.players)
def pile_sizes(out: Array, sight: Sight) -> None:
    for turn in range(seat_count(sight.game, sight.setup)):
        out[turn] = sight.setup.per_card[laid_by(sight, nth_seat(sight, turn))]


@part(lambda rules: rules.players)
def deck_sizes(out: Array, sight: Sight) -> None:
    for turn in range(seat_count(sight.game, sight.setup)):
        out[turn] = sight.setup.per_card[sight.game.size[nth_seat(sight, turn)]]


@part(1, name="round")
def round_number(out: Array, sight: Sight) -> None:
    out[0] = np.float32(sight.game.rounds) / np.float32(sight.setup.max_rounds)


@part(lambda rules: (rules.players - 1) * ACTION_COUNT)
def last_pick_ups(out: Array, sight: Sight) -> None:
    for turn in range(1, seat_count(sight.game, sight.setup)):
        write_actions(out, turn - 1, sight.game.fits_last[nth_seat(sight, turn)] + 0)


@inlined
def write_actions(out: Array, row: int, actions: int) -> None:
    for action in range(ACTION_COUNT):
        out[row * ACTION_COUNT + action] = _FLAGS[actions & (len(_FLAGS) - 1), action]
