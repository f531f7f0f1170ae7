"""The player that plans several pots together."""

from dataclasses import replace

from war_gym.engine import AS_ORDERED, Array, Batch, PlanSettings
from war_gym.players.searching.counter import CounterFree

# These and the odds below are rounded from a logistic fit of wins against Random to the cards held.
STRENGTHS = (0, 0, 0, 0, 0, 0, 1, 5, 6, 13, 24, 47, 112)
FINISHING_SAMPLES = 32


class Planner(CounterFree):
    """Orders each pot together with the next four, for the least risk of losing the game.

    Args:
        samples: Its budget for a pot when it is in most danger: 1,024 by default, and at most
            10,000.

    Examples:
        >>> Planner(64).name
        'Planner:64'
    """

    default_samples = 1024

    @property
    def plan(self) -> PlanSettings:
        return PlanSettings(
            search=replace(self.search, strengths=STRENGTHS),
            lead=330,
            per_card=11,
            per_doubling=124,
            full_risk=0.25,
            restarts=2,
        )

    def move(self, batch: Batch, games: Array) -> None:
        if not batch.search.can_plan:
            super().move(batch, games)
            return
        rest = batch.search.plan_orders(games, self.plan)
        finishing = replace(self.search, samples=min(self.samples, FINISHING_SAMPLES))
        batch.search.find_orders(rest, finishing)
        batch.pick_up(games, AS_ORDERED)
