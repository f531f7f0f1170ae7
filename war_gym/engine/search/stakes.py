"""What a planner is told: what a hand is worth, and how far to look."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.records import Array, Record, blank
from war_gym.engine.game.state import SHAPES
from war_gym.engine.game.strength import StrengthByRank, strength_by_rank
from war_gym.engine.search.settings import Search

MOST_CARDS = SHAPES[0].width
CERTAIN_LOSS = 1 << 24  # risks are whole numbers, so that their sums do not depend on the machine
_SURE = 1500  # log-odds are in hundredths, and cut off at this


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The log-odds of a win are `lead` for half of each rank. They rise by the strength of each
    card, less `per_card`, and by `per_doubling` for twice the cards. All are in hundredths.
    """

    search: Search  # its strengths rise from 0 to at most 500, and `follow_up_cards` are planned
    lead: int
    per_card: int
    per_doubling: int
    full_risk: float  # at which every sample is used
    restarts: int


class Stakes(Record):
    full_risk: int
    restarts: int
    mean_strength: int
    strength: StrengthByRank
    by_cards: Annotated[Array, np.int32, MOST_CARDS + 1]  # the log-odds that strength adds to
    risks: Annotated[Array, np.int32, 2 * _SURE + 1]  # by log-odds


def make_stakes(plan: Plan, deck: tuple[int, ...]) -> Array:
    stakes, strength = blank(Stakes, None, 1), strength_by_rank(plan.search.strengths, deck)
    cards, half, total = np.arange(1, len(deck)), len(deck) / 2, strength[list(deck)].sum()
    odds = plan.per_doubling * np.log2(cards / half) - plan.per_card * (cards - half)
    beyond_doubt = 2 * _SURE + total
    by_cards = [-beyond_doubt, *(plan.lead - total / 2 + odds).round(), beyond_doubt]
    stakes["by_cards"][0, : len(by_cards)] = by_cards
    stakes["risks"] = (CERTAIN_LOSS / (1 + np.exp(np.arange(-_SURE, _SURE + 1) / 100))).round()
    stakes["strength"], stakes["mean_strength"] = strength, total // len(deck)
    stakes["full_risk"], stakes["restarts"] = plan.full_risk * CERTAIN_LOSS, plan.restarts
    return stakes


@inlined
def risk(stakes: Stakes, strength: int, cards: int) -> int:
    """The chance of losing with such a hand, out of CERTAIN_LOSS."""
    return stakes.risks[max(0, min(_SURE + strength + stakes.by_cards[cards], 2 * _SURE))] + 0
