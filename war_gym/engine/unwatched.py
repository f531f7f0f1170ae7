"""Games between fixed strategies, which nobody has to remember: the simulator, and cycles."""

from war_gym.engine.decks import card, copy_position, deal, seat_count
from war_gym.engine.duel import is_duel
from war_gym.engine.jit import compiled, inlined, kernel
from war_gym.engine.orders import arrange
from war_gym.engine.race import race
from war_gym.engine.rounds import fight, put_under
from war_gym.engine.state import CYCLE, ENDLESS, LIMIT, PLAYING, WAITING, Array, Game, Setup

# Watching for a cycle is slow, so only games that last this long are watched.
PATIENCE = 8192
# The rows of a table of results; the players' final deck sizes follow.
STATUS, TAKER, ROUNDS, WARS, PERIOD, SIZES = range(6)


@kernel
def play_games(
    games: Array, setups: Array, seed: int, first: int, by_chance: bool, results: Array
) -> None:
    """Fill a column of `results` a game. `games[0]` brings the strategies, and keeps the last."""
    game, spare, setup = games[0], games[1], setups[0]
    for column in range(results.shape[1]):
        deal(game, setup, seed, first + column)
        period = 0
        if not by_chance:
            play_until(game, setup, min(PATIENCE, setup.max_rounds))
            period = _find_period(game, spare, setup)
        if period and setup.max_rounds == ENDLESS:
            deal(game, setup, seed, first + column)
            _replay_to_first_repeat(game, spare, setup, period)
        elif period:
            laps = (setup.max_rounds - game.rounds) // period
            game.wars += laps * (game.wars - spare.wars)
            game.rounds += laps * period
        play_until(game, setup, setup.max_rounds)
        if game.status == PLAYING:
            game.status = LIMIT
        results[STATUS, column], results[TAKER, column] = game.status, game.taker
        results[ROUNDS, column], results[WARS, column] = game.rounds, game.wars
        results[PERIOD, column] = period if game.status == CYCLE else 0
        for seat in range(seat_count(game, setup)):
            results[SIZES + seat, column] = game.size[seat]


@compiled
def play_until(game: Game, setup: Setup, last_round: int) -> None:
    while game.status == PLAYING and game.rounds < last_round:
        if is_duel(game, setup):
            race(game, setup, last_round - game.rounds)
            if game.status != PLAYING or game.rounds == last_round:
                return
        fight(game, setup)
        settle(game, setup)


@inlined
def settle(game: Game, setup: Setup) -> None:
    """Let the taker's fixed strategy pick up the pot, if there is one."""
    if game.status == WAITING:
        arrange(game, setup, game.strategy[game.taker] + 0, game.order)
        put_under(game, setup)


@compiled
def _find_period(game: Game, landmark: Game, setup: Setup) -> int:
    """Brent's method: play on until the game is back at a landmark, moved ever more rarely."""
    stride = 1
    while game.status == PLAYING and game.rounds < setup.max_rounds:
        copy_position(landmark, game, setup)
        stop = min(game.rounds + stride, setup.max_rounds)
        while game.status == PLAYING and game.rounds < stop:
            play_until(game, setup, game.rounds + 1)
            if game.status == PLAYING and _same_decks(game, landmark, setup):
                return game.rounds - landmark.rounds
        stride *= 2
    return 0


@compiled
def _replay_to_first_repeat(game: Game, behind: Game, setup: Setup, period: int) -> None:
    copy_position(behind, game, setup)
    play_until(game, setup, period)
    while not _same_decks(game, behind, setup):
        play_until(game, setup, game.rounds + 1)
        play_until(behind, setup, behind.rounds + 1)
    game.status = CYCLE


@inlined
def _same_decks(game: Game, other: Game, setup: Setup) -> bool:
    for seat in range(seat_count(game, setup)):
        if game.size[seat] != other.size[seat]:
            return False
        for depth in range(game.size[seat]):
            if card(game, seat, depth) != card(other, seat, depth):
                return False
    return True
