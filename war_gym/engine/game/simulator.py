"""Games between fixed strategies, which nobody has to remember: the simulator, and cycles."""

from war_gym.engine.compiler.jit import compiled, inlined, kernel
from war_gym.engine.compiler.records import Array, Rows
from war_gym.engine.game.blocks import play_blocks
from war_gym.engine.game.decks import card, copy_position, deal, seat_count
from war_gym.engine.game.orders import arrange
from war_gym.engine.game.pairs import has_short_cuts
from war_gym.engine.game.results import write_result
from war_gym.engine.game.rounds import fight, put_under, take_back
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import CYCLE, DRAW, ENDLESS, LIMIT, PLAYING, WAITING, State

# Looking for a cycle is slow, so it starts only once a game has lasted this long.
PATIENCE = 8192


@kernel
def play_games(
    games: Rows[State], setups: Rows[Setup], seed: int, first: int, by_chance: bool, results: Array
) -> None:
    """Fill a column of `results` a game. `games[0]` brings the strategies, and keeps the last."""
    game, setup = games[0], setups[0]
    for column in range(results.shape[1]):
        deal(game, setup, seed, first + column)
        period = _finish(game, games[1], games[2], setup, setup.max_rounds, by_chance)
        write_result(results, column, game, setup, period)


@kernel
def play_out(
    games: Rows[State],
    spares: Rows[State],
    setups: Rows[Setup],
    rounds: int,
    by_chance: bool,
    results: Array,
) -> None:
    """Take each game on from where it stands, for at most `rounds` more rounds."""
    setup = setups[0]
    for column in range(len(games)):
        game = games[column]
        settle(game, setup)
        last_round = min(game.rounds + rounds, setup.max_rounds)
        period = _finish(game, spares[0], spares[1], setup, last_round, by_chance)
        write_result(results, column, game, setup, period)


@inlined
def _finish(
    game: State, landmark: State, origin: State, setup: Setup, last_round: int, by_chance: bool
) -> int:
    """Play to the end, and return the period of a cycle if one was found."""
    period = 0
    if last_round == ENDLESS:
        copy_position(origin, game, setup)
    if not by_chance:
        play_until(game, setup, min(game.rounds + PATIENCE, last_round))
        period = _find_period(game, landmark, setup, last_round)
    if period and last_round == ENDLESS:
        copy_position(game, origin, setup)
        _replay_to_first_repeat(game, origin, setup, period)
    elif period:
        laps = (last_round - game.rounds) // period
        game.wars += laps * (game.wars - landmark.wars)
        game.rounds += laps * period
    play_until(game, setup, last_round)
    if game.status == PLAYING:
        game.status = LIMIT
    return period


@compiled
def play_until(game: State, setup: Setup, last_round: int) -> None:
    while game.status == PLAYING and game.rounds < last_round:
        if has_short_cuts(game, setup):
            play_blocks(game, setup, last_round - game.rounds)
            if game.status != PLAYING or game.rounds == last_round:
                return
        fight(game, setup)
        settle(game, setup)


@inlined
def settle(game: State, setup: Setup) -> None:
    """Let the taker's fixed strategy pick up the pot, if there is one."""
    if game.status == WAITING:
        arrange(game, setup, game.strategy[game.taker] + 0, game.order)
        put_under(game, setup)


@compiled
def play_cards(game: State, setup: Setup, seat: int, cards: int, overrun: bool) -> int:
    """Play until `seat` has laid `cards` cards, and return how many it has still to lay.

    A war that needs more is fought if `overrun` is set, and otherwise left for later.
    """
    while cards > 0 and game.status == PLAYING and game.size[seat]:
        if has_short_cuts(game, setup):
            cards -= play_blocks(game, setup, cards)
            if cards == 0 or game.status != PLAYING:
                break
            needs_more = cards < setup.face_down + 2 <= min(game.size[0], game.size[1])
            if not overrun and needs_more and card(game, 0, 0) == card(game, 1, 0):
                break
        fight(game, setup)
        if game.laid[seat] > cards and not overrun:
            if game.status != DRAW:
                take_back(game, setup)
            game.status, game.rounds = PLAYING, game.rounds - 1
            break
        cards -= game.laid[seat]
        settle(game, setup)
    return cards


@compiled
def _find_period(game: State, landmark: State, setup: Setup, last_round: int) -> int:
    """Brent's method: play on until the game is back at a landmark, moved ever more rarely."""
    stride = 1
    while game.status == PLAYING and game.rounds < last_round:
        copy_position(landmark, game, setup)
        stop = min(game.rounds + stride, last_round)
        while game.status == PLAYING and game.rounds < stop:
            play_until(game, setup, game.rounds + 1)
            if game.status == PLAYING and _same_decks(game, landmark, setup):
                return game.rounds - landmark.rounds
        stride *= 2
    return 0


@compiled
def _replay_to_first_repeat(game: State, behind: State, setup: Setup, period: int) -> None:
    """Both start from the same position."""
    play_until(game, setup, game.rounds + period)
    while not _same_decks(game, behind, setup):
        play_until(game, setup, game.rounds + 1)
        play_until(behind, setup, behind.rounds + 1)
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
