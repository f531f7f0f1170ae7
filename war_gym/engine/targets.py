"""Training targets. They read hidden cards, so they are never part of a view."""

from war_gym.engine.belief.tables import Tables
from war_gym.engine.compiler.jit import inlined, kernel
from war_gym.engine.compiler.records import Array
from war_gym.engine.game.decks import card
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.simulator import play_cards, settle
from war_gym.engine.game.state import PLAYING, WAITING, State
from war_gym.engine.game.strategies import ASK, SMF


@kernel
def write_meets(tables: Tables, pool: Array, trials: Array, out: Array) -> None:
    """For each two-player game, the true rank that the next place in seat 0's deck will meet."""
    setup = tables.setups[0]
    for index in range(len(tables.games)):
        trials[0] = tables.games[index]
        out[index] = _meets(trials[0], setup, pool[trials[0].player[1]])


@inlined
def _meets(trial: State, setup: Setup, opponent: int) -> int:
    """0 if the game ends first, or if that hangs on a choice that nobody has made yet."""
    above = trial.size[0] + 0
    if trial.status != WAITING or setup.side_piles:
        return 0
    if opponent == ASK and trial.size[1] <= above:
        return 0
    trial.strategy[0], trial.strategy[1] = SMF, SMF if opponent == ASK else opponent
    settle(trial, setup)
    above = play_cards(trial, setup, 0, above, False)
    if trial.status != PLAYING or min(trial.size[0], trial.size[1]) <= above:
        return 0
    return card(trial, 1, above)
