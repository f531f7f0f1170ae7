"""A run that is not stored, and is judged on validation deals, to choose settings off the test."""

from collections.abc import Iterator

from torch.optim import Optimizer

from war_gym.arena.evaluation import compare
from war_gym.players.lookup import get_players
from war_gym.players.policy import Policy
from war_gym.training.curve import CURVE_SEEDS
from war_gym.training.options import games_each
from war_gym.training.recurrent.export import numpy_player
from war_gym.training.recurrent.network import Network
from war_gym.training.recurrent.options import RecurrentOptions
from war_gym.training.recurrent.tracing import OneRound


def take_updates(
    learning: Iterator[object], optimizer: Optimizer, options: RecurrentOptions
) -> None:
    """Take the updates from the end of the warm-up to --steps, as the learning rate falls."""
    for done in range(options.warmup, options.steps, options.rollout * options.num_envs):
        optimizer.param_groups[0]["lr"] = options.falling_rate(1 - done / options.steps)
        next(learning)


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
