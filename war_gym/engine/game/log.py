"""Keep a round for those who are shown it once the next one lies on the table."""

from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.compiler.lanes import blend, load, store, store_wide
from war_gym.engine.compiler.records import Array
from war_gym.engine.game.decks import load_around, seat_after, seat_count
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import State


@compiled
def log_round(game: State, setup: Setup, shuffled: bool) -> None:
    """Note the waiting pot, which is about to go under in `game.order`."""
    log, at = game.log, 0
    log.number, log.taker, log.size, log.shuffled = game.rounds, game.taker, game.pot_size, shuffled
    for turn in range(seat_count(game, setup)):
        seat = seat_after(game, setup, game.taker, turn)
        log.laid[seat] = game.laid[seat]
        for index in range(game.laid[seat]):
            log.pot[at], log.face_up[at] = game.pot[at], game.face_up[seat, index]
            log.order[at] = game.order[at]
            at += 1


@inlined
def log_pair(
    game: State, taker: int, high: int, low: int, loser_first: int, shuffled: bool
) -> None:
    """The short cut for a pot of `pairs`."""
    log = game.log
    log.number, log.taker, log.size, log.shuffled = game.rounds, taker, 2, shuffled
    log.pot[0], log.pot[1] = high, low
    for at in range(2):
        log.laid[at], log.face_up[at], log.order[at] = 1, True, at ^ loser_first


@inlined
def log_war(game: State, order: Array, shuffled: bool) -> None:
    """The short cut for a pot of `wars`."""
    log, taker, mine = game.log, game.taker, game.laid[game.taker] + 0
    log.number, log.taker, log.size, log.shuffled = game.rounds, taker, game.pot_size, shuffled
    log.laid[0], log.laid[1] = game.laid[0], game.laid[1]
    others = load_around(game.face_up[1 - taker], -mine)
    store(log.face_up, 0, blend(load(game.face_up[taker], 0), others, mine))
    store(log.pot, 0, load(game.pot, 0))
    store_wide(log.order, 0, order)
