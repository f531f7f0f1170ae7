"""Rates and means with 95% intervals, from running totals.

The games of one deal, played from each seat, are not independent. So the deal is the unit: each
gives one row of counts, and the totals keep the sums of their products, for the variances.
"""

from dataclasses import dataclass, field
from math import nan
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from war_gym.engine.state import Array

Z = NormalDist().inv_cdf(0.975)
# The columns of a deal's row.
GAMES, WINS, LOSSES, DRAWS, UNFINISHED, FINISHED, ROUNDS = range(7)
COLUMNS = 7
BLOCKS = 200


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


UNDEFINED = Estimate(nan, nan, nan)  # as the mean length of no games is


@dataclass(frozen=True, eq=False)
class Totals:
    deals: int = 0
    products: Array = field(default_factory=lambda: np.zeros((COLUMNS, COLUMNS)))
    # Sums by deal number modulo BLOCKS, so that a bootstrap can resample all pairings together.
    blocks: Array = field(default_factory=lambda: np.zeros((BLOCKS, COLUMNS)))

    @classmethod
    def of(cls, rows: Array, first_deal: int = 0) -> "Totals":
        rows, blocks = rows.astype(np.float64), (first_deal + np.arange(len(rows))) % BLOCKS
        sums = np.column_stack([np.bincount(blocks, column, BLOCKS) for column in rows.T])
        return cls(len(rows), np.einsum("di,dj->ij", rows, rows), sums)

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(
            self.deals + other.deals, self.products + other.products, self.blocks + other.blocks
        )

    def from_the_other_side(self) -> "Totals":
        """The same two-player games, as the opponent counts them."""
        order = np.arange(COLUMNS)
        order[[WINS, LOSSES]] = LOSSES, WINS
        return Totals(self.deals, self.products[np.ix_(order, order)], self.blocks[:, order])

    def count(self, column: int) -> int:
        return int(self.blocks[:, column].sum())

    def rate(self, part: int, whole: int = GAMES, per_deal: float | None = None) -> Estimate:
        """As Agresti and Coull do, add about two deals that are all `part` and two that have none.

        That keeps the interval honest near 0 and 1, and where few deals were played.
        """
        if not self.count(whole):
            return UNDEFINED
        per_deal, pad = per_deal or self.count(GAMES) / self.deals, Z**2 / 2
        value = self.count(part) / self.count(whole)
        size = self.count(whole) + 2 * pad * per_deal
        centre = (self.count(part) + pad * per_deal) / size
        scatter = self._scatter(part, whole, centre) + pad * per_deal**2 * (
            centre**2 + (1 - centre) ** 2
        )
        margin = Z * scatter**0.5 / size
        return Estimate(
            value, max(0.0, min(value, centre - margin)), min(1.0, max(value, centre + margin))
        )

    def mean(self, part: int, whole: int) -> Estimate:
        if not self.count(whole):
            return UNDEFINED
        value = self.count(part) / self.count(whole)
        margin = Z * self._scatter(part, whole, value) ** 0.5 / self.count(whole)
        return Estimate(value, max(0.0, value - margin), value + margin)

    def _scatter(self, part: int, whole: int, ratio: float) -> float:
        """The sum over the deals of (part - ratio * whole) squared."""
        sums = self.products
        return max(
            0.0,
            float(sums[part, part] - 2 * ratio * sums[part, whole] + ratio**2 * sums[whole, whole]),
        )


def rate_of(hits: Array) -> Estimate:
    """The rate of hits among independent games."""
    return _single_games(hits).rate(WINS)


def mean_of(values: Array) -> Estimate:
    return _single_games(values).mean(WINS, GAMES)


def _single_games(values: Array) -> Totals:
    rows = np.zeros((len(values), COLUMNS))
    rows[:, GAMES], rows[:, WINS] = 1, values
    return Totals.of(rows)


def pooled_rate(pairings: list[Totals]) -> Estimate:
    """The win rate over pairings that share their deals, with each block of deals as one unit."""
    if len(pairings) == 1:
        return pairings[0].rate(WINS)
    blocks = np.sum([totals.blocks for totals in pairings], axis=0)
    pooled = Totals.of(blocks[blocks[:, GAMES] > 0])
    return pooled.rate(WINS, per_deal=pairings[0].count(GAMES) / pairings[0].deals)
