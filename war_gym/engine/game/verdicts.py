"""Who has won and who has lost. Every adaptor and every table of results asks here."""

from war_gym.engine.compiler.jit import inlined
from war_gym.engine.game.decks import pile_size
from war_gym.engine.game.state import DRAW, LIMIT, NOBODY, WIN, State

UNDECIDED, WON, LOST, DRAWN, STOPPED = range(5)


@inlined
def verdict(game: State, seat: int, limit_is_draw: bool) -> int:
    """A seat without cards has lost, whatever becomes of the others."""
    has_lost = game.size[seat] + pile_size(game, seat) == 0
    if has_lost | (seat == winner(game)):
        return WON + (LOST - WON) * has_lost  # a branch here would be wrongly guessed half the time
    if game.status == LIMIT:
        return DRAWN if limit_is_draw else STOPPED
    return DRAWN if game.status == DRAW else UNDECIDED


@inlined
def winner(game: State) -> int:
    return game.taker if game.status == WIN else NOBODY


@inlined
def score(decided: int) -> int:
    return (decided == WON) - (decided == LOST)


@inlined
def is_terminal(decided: int) -> bool:
    """A game that was STOPPED could have gone on."""
    return (decided == WON) | (decided == LOST) | (decided == DRAWN)
