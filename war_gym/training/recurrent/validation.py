"""A network's win rate on validation deals, by which settings are chosen away from the test."""

from war_gym.arena.evaluation import compare
from war_gym.players.lookup import get_players
from war_gym.players.policy import Policy
from war_gym.training.curve import CURVE_SEEDS
from war_gym.training.options import games_each
from war_gym.training.recurrent.export import numpy_player
from war_gym.training.recurrent.network import Network
from war_gym.training.recurrent.tracing import OneRound


def validation_win_rate(network: Network) -> float:
    """It plays --test-games games against its training opponents, on deals that --seed fixes."""
    options = network.options
    step, state = numpy_player(OneRound(network))
    agent = Policy(
        step, "agent", options.observation, options.env, initial_state=state, scores=True
    )
    opponents = get_players(options.opponent)
    games = games_each(options.test_games, opponents)
    result = compare(agent, opponents, games, network.rules, CURVE_SEEDS + options.seed, workers=1)
    return result.mean_win_rate(agent.label).value
