"""Keep a round for those who are shown it once the next one lies on the table."""

from war_gym.engine.compiler.jit import compiled, inlined
from war_gym.engine.game.decks import seat_after, seat_count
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
def log_pair(game: State, loser_first: int, shuffled: bool) -> None:
    """The short cut for a pot of `pairs`."""
    log = game.log
    log.number, log.taker, log.size, log.shuffled = game.rounds, game.taker, 2, shuffled
    for at in range(2):
        log.laid[at], log.pot[at], log.face_up[at] = 1, game.pot[at], True
        log.order[at] = at ^ loser_first
