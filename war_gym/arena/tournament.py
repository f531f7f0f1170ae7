"""Everyone against everyone: ratings, and the mix of entrants that no entrant beats."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import numpy as np

from war_gym.arena.comparison import Evaluation, Pairing
from war_gym.arena.estimate import Estimate
from war_gym.arena.evaluation import Progress, labelled, play_pairs
from war_gym.arena.statistics import GAMES, LOSSES, WINS
from war_gym.engine import Array
from war_gym.players.lookup import PlayersLike
from war_gym.rules import Rules, as_rules

ELO_POINTS = 400 / np.log(10)
RESAMPLES = 400


@dataclass(frozen=True)
class Standing:
    """One entrant's place in a tournament.

    Attributes:
        player: The entrant's name.
        rating: A Bradley-Terry fit on the Elo scale, with a mean of 0.
        equilibrium_share: Its share of a mix of entrants that no entrant beats on average.

    Examples:
        >>> tournament(["SMF", "Random"]).standings[0].rating > 0
        True
    """

    player: str
    rating: Estimate
    equilibrium_share: Estimate


class Tournament(Evaluation):
    """An `Evaluation` of everyone against everyone else, with ratings. `tournament` returns it.

    Examples:
        >>> tournament(["SMF", "SML", "Random"]).ranking
        ['SML', 'SMF', 'Random']
    """

    @cached_property
    def standings(self) -> list[Standing]:
        """Each entrant's rating and share of the equilibrium mix, best first."""
        return _standings(self)


def tournament(
    players: PlayersLike,
    rules: Rules | str = "paper",
    *,
    games: int = 1000,
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Tournament:
    """Play each two entrants against each other, on the same deals and from both seats.

    Args:
        players: Two or more entrants, named as for `compare`.
        rules: A `Rules` for two players, or the name of a preset.
        games: Games for each two entrants, rounded up to a whole number of deals.
        seed: Fixes the deals.
        workers: Threads; by default one for each core.
        executor: Plays the games in place of those threads, as a Dask cluster's can.
        progress: Called now and then with the games played, and the games in all.

    Returns:
        Each result from both sides, and the standings.

    Examples:
        >>> tournament(["Random", "IMF"]).standings[0].player
        'IMF'
    """
    entrants = labelled(players)
    if len(entrants) < 2 or as_rules(rules).players != 2:
        raise ValueError("a tournament needs at least two entrants, and rules for two players")
    pairs = list(combinations(entrants.items(), 2))
    played = play_pairs(pairs, games, rules, seed, workers, executor, progress)
    totals = {(each.player, each.opponent): each.totals for each in played.pairings}
    totals |= {(other, one): total.from_the_other_side() for (one, other), total in totals.items()}
    pairings = [Pairing(*pair, totals[pair]) for pair in permutations(entrants, 2)]
    return Tournament(played.seed, played.rules, pairings, played.views)


def _standings(table: Evaluation) -> list[Standing]:
    """Best first. The intervals come from resampling blocks of deals, in all pairings at once."""
    players = table.players
    blocks = np.flatnonzero(table.pairings[0].totals.blocks[:, GAMES])
    margins = np.zeros((len(players), len(players), len(blocks)))
    for each in table.pairings:
        sums = each.totals.blocks[blocks]
        cell = players.index(each.player), players.index(each.opponent)
        margins[cell] = sums[:, WINS] - sums[:, LOSSES]
    games = table.pairings[0].totals.blocks[blocks, GAMES]
    # One notional game more keeps an unbeaten entrant's rating finite. It is a draw, and in a
    # resample anything from a loss to a win, so that even a clean sweep leaves some doubt.
    payoffs, generator = [margins.sum(axis=2) / (games.sum() + 1)], np.random.default_rng(0)
    for counts in generator.multinomial(len(blocks), games / games.sum(), RESAMPLES):
        notional = np.triu(generator.uniform(-1, 1, margins.shape[:2]), 1)
        payoffs.append((margins @ counts + notional - notional.T) / (games @ counts + 1))
    rated, mixed = (_estimates(list(map(solve, payoffs))) for solve in (ratings, equilibrium))
    found = map(Standing, players, rated, mixed)
    return sorted(found, key=lambda standing: standing.rating, reverse=True)


def ratings(payoffs: Array) -> Array:
    """Fit by Newton's method. `payoffs` is wins less losses per game, so a draw is half a win."""
    scores, skills = (1 + payoffs).sum(axis=1) / 2, np.zeros(len(payoffs))
    for _ in range(100):
        chances = (1 + np.tanh((skills[:, None] - skills) / 2)) / 2
        weights = chances * (1 - chances)
        curvature = np.diag(weights.sum(axis=1)) - weights + 1  # + 1 holds the mean at 0
        step = np.linalg.solve(curvature, scores - chances.sum(axis=1))
        skills += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            break
    return np.asarray(ELO_POINTS * skills)


def equilibrium(payoffs: Array) -> Array:
    """The game is symmetric and zero-sum, so a mix is best if it breaks even against everyone."""
    from scipy.optimize import linprog  # slow to import, and few programs need it

    nothing = np.zeros(len(payoffs))
    mix = linprog(nothing, -payoffs.T, nothing, [np.ones(len(payoffs))], [1]).x
    return mix.clip(0, 1) + 0.0  # the sum turns -0.0 into 0.0


def _estimates(solutions: list[Array]) -> list[Estimate]:
    values = solutions[0]
    low, high = np.quantile(solutions[1:], [0.025, 0.975], axis=0)
    return list(map(Estimate, values, np.minimum(low, values), np.maximum(high, values)))
