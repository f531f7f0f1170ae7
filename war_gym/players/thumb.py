"""A rule that a person can follow without counting cards."""

import numpy as np

from war_gym.engine.batch import Batch
from war_gym.engine.layout import layout
from war_gym.engine.orders import ACTION_COUNT, HIGH_FIRST, LOSER_FIRST, LOW_FIRST, ORDERED
from war_gym.engine.state import Array
from war_gym.players.base import Player

_ACTION_BITS = 1 << np.arange(ACTION_COUNT)


class RuleOfThumb(Player):
    """Watch whether the next player puts the high or the low card under first.

    If you won with one of the top two ranks, copy them. Otherwise do the opposite. After a war, or
    when you cannot tell, put the cards under from highest to lowest.
    """

    name = "RuleOfThumb"

    def move(self, batch: Batch, asked: Array) -> None:
        view, parts = batch.observe(asked, "table"), layout(batch.rules, "table", False)
        fits = view[:, parts["last_pick_ups"]][:, :ACTION_COUNT].astype(np.int64) @ _ACTION_BITS
        they_lead_low = fits & ORDERED & LOSER_FIRST > 0
        they_lead_high = fits & ORDERED & ~LOSER_FIRST > 0
        ranks_above_mine = (1 - view[:, parts["piles"].start]) / batch.setups["per_level"]
        after_war = view[:, parts["pile_sizes"].start] * batch.setups["deck_size"] > 1.5

        lead_low = np.where(ranks_above_mine < 1.5, they_lead_low, they_lead_high)
        lead_low &= (they_lead_low != they_lead_high) & ~after_war
        batch.pick_up(asked, np.where(lead_low, LOW_FIRST, HIGH_FIRST))
