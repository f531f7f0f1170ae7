"""Intervals that cover both the luck of the deals and that of the training seeds."""

from collections.abc import Callable
from math import hypot

from war_gym.arena.estimate import Estimate
from war_gym.arena.statistics import Z
from war_gym.engine import Array


def over_seeds(shares: Array, over_deals: Callable[[Array], Estimate]) -> Estimate:
    """The mean of `shares`, which go by seed and then by deal, and lie between 0 and 1.

    The seeds' margin is Student's t: with a handful of seeds a bootstrap is far too narrow (Colas,
    Sigaud and Oudeyer, 2018). It adds to the deals' margin in quadrature, less the noise of single
    games, which both hold.
    """
    from scipy.special import stdtrit  # slow to import, and few callers need it

    value, low, high = over_deals(shares.mean(axis=0))
    seeds, margin = len(shares), 0.0
    if seeds > 1:
        between = stdtrit(seeds - 1, 0.975) ** 2 * shares.mean(axis=1).var(ddof=1) / seeds
        residual = (shares - shares.mean(axis=0)).var(axis=1).sum() / (seeds - 1)
        margin = max(between - Z**2 * residual / shares.size, 0.0) ** 0.5
    low, high = value - hypot(value - low, margin), value + hypot(high - value, margin)
    return Estimate(value, max(low, 0.0), min(high, 1.0))
