"""Everyone against everyone: ratings, and the mix of entrants that no entrant beats."""

from dataclasses import dataclass, replace
from itertools import combinations, permutations
from typing import Any

import numpy as np
from scipy.optimize import linprog
from scipy.special import expit

from war_gym.arena.evaluation import Evaluation, Pairing, labelled, play_pairs
from war_gym.arena.statistics import GAMES, LOSSES, WINS, Estimate
from war_gym.engine.state import Array
from war_gym.players.lookup import PlayersLike
from war_gym.rules import Rules, as_rules

ELO_POINTS = 400 / np.log(10)
RESAMPLES = 400


@dataclass(frozen=True)
class Standing:
    player: str
    rating: Estimate  # Bradley-Terry, on the Elo scale, with a mean of 0
    equilibrium_share: Estimate


def tournament(players: PlayersLike, rules: Rules | str = "paper", **options: Any) -> Evaluation:
    """Play each pair once, and list its result from both sides. `options` are `compare`'s."""
    entrants = labelled(players)
    if len(entrants) < 2 or as_rules(rules).players != 2:
        raise ValueError("a tournament needs at least two entrants, and rules for two players")
    played = play_pairs(list(combinations(entrants.items(), 2)), rules=rules, **options)
    totals = {(each.player, each.opponent): each.totals for each in played.pairings}
    totals |= {(other, one): total.from_the_other_side() for (one, other), total in totals.items()}
    pairings = [Pairing(*pair, totals[pair]) for pair in permutations(entrants, 2)]
    return replace(played, pairings=pairings)


def standings(table: Evaluation) -> list[Standing]:
    """Best first. The intervals come from resampling blocks of deals, in all pairings at once."""
    players = table.players
    blocks = np.flatnonzero(table.pairings[0].totals.blocks[:, GAMES])
    margins = np.zeros((len(players), len(players), len(blocks)))
    for each in table.pairings:
        sums = each.totals.blocks[blocks]
        margins[players.index(each.player), players.index(each.opponent)] = (
            sums[:, WINS] - sums[:, LOSSES]
        )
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
        chances = expit(skills[:, None] - skills)
        weights = chances * (1 - chances)
        curvature = np.diag(weights.sum(axis=1)) - weights + 1  # + 1 holds the mean at 0
        step = np.linalg.solve(curvature, scores - chances.sum(axis=1))
        skills += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            break
    return np.asarray(ELO_POINTS * skills)


def equilibrium(payoffs: Array) -> Array:
    """The game is symmetric and zero-sum, so a mix is best if it breaks even against everyone."""
    nothing = np.zeros(len(payoffs))
    return (
        np.asarray(linprog(nothing, -payoffs.T, nothing, [np.ones(len(payoffs))], [1]).x).clip(0, 1)
        + 0.0
    )


def _estimates(solutions: list[Array]) -> list[Estimate]:
    values = solutions[0]
    low, high = np.quantile(solutions[1:], [0.025, 0.975], axis=0)
    return list(
        map(
            Estimate,
            values.tolist(),
            np.minimum(low, values).tolist(),
            np.maximum(high, values).tolist(),
        )
    )
