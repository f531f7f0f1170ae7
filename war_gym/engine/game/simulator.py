"""Games between fixed strategies, which nobody has to remember: the simulator, and cycles."""

from war_gym.engine.compiler.bits import pop_lowest
from war_gym.engine.compiler.columns import WIDTH
from war_gym.engine.compiler.jit import compiled, inlined, kernel
from war_gym.engine.compiler.records import Array, Rows
from war_gym.engine.game.blocks import Blocks
from war_gym.engine.game.decks import card, copy_position, deal, seat_count
from war_gym.engine.game.laps import begin_lap, finish_laps, take_turns
from war_gym.engine.game.quick import fight_quickly, settle
from war_gym.engine.game.results import write_result
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import CYCLE, ENDLESS, LIMIT, PLAYING, State

# Looking for a cycle is slow, so it starts only once a game has lasted this long.
PATIENCE = 8192


@kernel
def play_games(
    games: Rows[State],
    spares: Rows[State],
    blocks: Rows[Blocks],
    setups: Rows[Setup],
    seed: int,
    first: int,
    by_chance: bool,
    results: Array,
) -> None:
    """Fill a column of `results` a game. `games` and `spares` bring the strategies.

    Up to WIDTH `games` are played side by side, and each keeps the last that it played.
    """
    setup, number, end = setups[0], first, first + results.shape[1]
    pause = setup.max_rounds if by_chance else min(PATIENCE, setup.max_rounds)
    free, playing = (1 << len(games)) - 1, 0
    while playing or number != end:
        while free and number != end:
            index, free = pop_lowest(free)
            deal(games[index], setup, seed, number)
            begin_lap(blocks[0], index, games[index], setup, 0, ENDLESS, pause)
            playing, number = playing | 1 << index, number + 1
        free = stopped = playing & ~take_turns(blocks[0], games, setup, playing)
        playing ^= stopped
        while stopped:
            index, stopped = pop_lowest(stopped)
            game, period = games[index], 0
            if game.status == PLAYING:
                deal(spares[1], setup, seed, game.number)
                period = _finish(game, spares[0], spares[1], setup, setup.max_rounds)
            write_result(results, game.number - first, game, setup, period)


@kernel
def play_out(
    games: Rows[State],
    spares: Rows[State],
    blocks: Rows[Blocks],
    setups: Rows[Setup],
    rounds: int,
    by_chance: bool,
    results: Array,
) -> None:
    """Take each game on from where it stands, for at most `rounds` more rounds.

    `spares` has WIDTH + 1 records.
    """
    setup = setups[0]
    for first in range(0, len(games), WIDTH):
        count = min(WIDTH, len(games) - first)
        for index in range(count):
            game = games[first + index]
            settle(game, setup)
            copy_position(spares[index], game, setup)
            pause = game.rounds + (rounds if by_chance else min(rounds, PATIENCE))
            begin_lap(blocks[0], index, game, setup, 0, ENDLESS, min(pause, setup.max_rounds))
        finish_laps(blocks[0], games[first:], setup, (1 << count) - 1)
        for index in range(count):
            game, origin = games[first + index], spares[index]
            last_round = min(origin.rounds + rounds, setup.max_rounds)
            period = _finish(game, spares[WIDTH], origin, setup, last_round)
            write_result(results, first + index, game, setup, period)


@compiled
def _finish(game: State, landmark: State, origin: State, setup: Setup, last_round: int) -> int:
    """End a game that started as `origin`, and return the period of a cycle if one is found."""
    period = _find_period(game, landmark, setup, last_round)
    if period and last_round == ENDLESS:
        copy_position(game, origin, setup)
        _replay_to_first_repeat(game, origin, setup, period)
    elif period:
        laps = (last_round - game.rounds) // period
        game.wars += laps * (game.wars - landmark.wars)
        game.rounds += laps * period
    _play_until(game, setup, last_round)
    if game.status == PLAYING:
        game.status = LIMIT
    return period


@compiled
def _play_until(game: State, setup: Setup, last_round: int) -> None:
    while game.status == PLAYING and game.rounds < last_round:
        fight_quickly(game, setup)
        settle(game, setup)


@compiled
def _find_period(game: State, landmark: State, setup: Setup, last_round: int) -> int:
    """Brent's method: play on until the game is back at a landmark, moved ever more rarely."""
    stride = 1
    while game.status == PLAYING and game.rounds < last_round:
        copy_position(landmark, game, setup)
        stop = min(game.rounds + stride, last_round)
        while game.status == PLAYING and game.rounds < stop:
            _play_until(game, setup, game.rounds + 1)
            if game.status == PLAYING and _same_decks(game, landmark, setup):
                return game.rounds - landmark.rounds
        stride *= 2
    return 0


@compiled
def _replay_to_first_repeat(game: State, behind: State, setup: Setup, period: int) -> None:
    """Both start from the same position."""
    _play_until(game, setup, game.rounds + period)
    while not _same_decks(game, behind, setup):
        _play_until(game, setup, game.rounds + 1)
        _play_until(behind, setup, behind.rounds + 1)
    game.status = CYCLE


@inlined
def _same_decks(game: State, other: State, setup: Setup) -> bool:
    for seat in range(seat_count(game, setup)):
        if game.size[seat] != other.size[seat]:
            return False
        for depth in range(game.size[seat]):
            if card(game, seat, depth) != card(other, seat, depth):
                return False
    return True
