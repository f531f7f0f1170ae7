"""Counter's advice on a pot, with its reasons in plain words."""

from typing import NamedTuple

import numpy as np

from war_gym.engine import Array, strength_by_rank
from war_gym.interactive.labels import clause_of, the_cards
from war_gym.interactive.live import LiveGame
from war_gym.interactive.outlook import LIKELY, Claim, Outlook
from war_gym.players.searching.counter import STRENGTHS, advise, total_strength
from war_gym.players.turn import read_turn
from war_gym.render.scene import names_of
from war_gym.render.text import card_names
from war_gym.render.words import ORDERINGS, set_aside

NO_DIFFERENCE = "As far as Counter can tell, the order makes no difference here."
TOO_CLOSE = "The game was played on many times, and no order came out clearly ahead. Any will do."
WAR_SOUGHT = (
    "Counter's order should bring a war that reaches the cards behind this pot. Counter expects "
    "to gain by that war, if the next pots are put under to suit it."
)
WAR_AVOIDED = (
    "The weakest order should bring a war that reaches the cards behind this pot. Counter expects "
    "to lose by that war."
)
SECOND_LOOK = 192  # samples, where fewer did not show a gain of which Counter is confident


class Advice(NamedTuple):
    ordering: str | None  # None if no order is clearly best
    order: str
    reasons: list[str]


def advice_on(game: LiveGame) -> Advice:
    if not game.can_foresee:
        rules = game.match.rules
        refusal = f"Counter gives no advice under the rule winnings={rules.winnings}."
        return Advice(None, "", [refusal, set_aside(rules)])
    return Adviser(game).advice()


class Adviser:
    """Sets Counter's best ordering beside its worst. It stays valid when the game moves on."""

    def __init__(self, game: LiveGame) -> None:
        values, self.outlook = advise(read_turn(game.batch, 0)), Outlook(game)
        self._best = max(values, key=values.__getitem__)
        self._worst = min(values, key=values.__getitem__)
        self._gap = (values[self._best] - values[self._worst]) * total_strength(game.batch.deck)
        self._rules, pack = self.outlook.rules, self.outlook.pack
        self._strength = strength_by_rank(STRENGTHS, pack)[: max(pack) + 1]
        self._is_large = self._gap > self._strength.max() / 5
        # Among hidden cards, Counter's own luck makes gaps as large as two of the lowest.
        least = 0 if self.outlook.faces_known_card else 2 * self._strength[min(pack)]
        compared = (self._best, self._worst) if self._gap > least else ()
        self.orders = [self.outlook.orderings[name] for name in compared]

    def advice(self) -> Advice:
        """An order is advised only if there is a reason to give."""
        if not self.orders:
            return Advice(None, "", [TOO_CLOSE if self._gap else NO_DIFFERENCE])
        reasons = self._reasons()
        is_confident = self._gap > self._strength.max() / 3
        if is_confident and not reasons and len(self._gains()) < SECOND_LOOK:
            Outlook.prepare([(self.outlook, order) for order in self.orders], SECOND_LOOK)
            reasons = self._reasons()
        if not reasons:
            return Advice(None, "", [TOO_CLOSE])
        order = card_names(self.orders[0], self._rules)
        return Advice(self._best, order, [*reasons, self._worth()])

    def _reasons(self) -> list[str]:
        other = f'the weakest order, "{ORDERINGS[self._worst].lower()}"'
        if len(self.orders[0]) == 2:
            other = "the other way round"
        if trade := self._trade():
            return [*self._stories(), f"Compared with {other}, Counter's order {trade}."]
        # Counter also plans how later pots go under, which the trials leave to chance.
        last_claims = (self.outlook.forecast(order).claims[-1] for order in self.orders)
        good, bad = (it.result in ("war", "down") and it.mood != "may" for it in last_claims)
        if not (self._is_large and (good or bad)):
            return []
        return [WAR_SOUGHT if good else WAR_AVOIDED]

    def _stories(self) -> list[str]:
        """What becomes of two cards either way round, if that shows why one way is better."""
        good, bad = (self.outlook.forecast(order).claims for order in self.orders)
        if len(good) > 2 or sum(map(self._stake, good)) <= sum(map(self._stake, bad)):
            return []
        told = [" and ".join(clause_of(it, self._rules) for it in each) for each in (good, bad)]
        return [f"In Counter's order, {told[0]}.", f"The other way round, {told[1]}."]

    def _stake(self, claim: Claim) -> int:
        """What a reader sees a card win or lose."""
        if claim.result == "wins":
            rival = claim.rivals[0] if claim.against_rivals else min(self.outlook.pack)
            return self._strength[rival]
        return -self._strength[claim.card] if claim.result == "loses" else 0

    def _gains(self) -> Array:
        """By sample and rank, how many more cards the best order ends up with than the worst."""
        good, bad = (self.outlook.forecast(order).holdings for order in self.orders)
        return good - bad

    def _trade(self) -> str:
        """What the best order keeps and gives up; empty if the samples show no clear gain."""
        gains = self._gains()
        if self._clear_mean(gains @ self._strength) <= 0:
            return ""
        kept, worth = self._side(gains, "should end up with", "more often ends up with")
        lost, price = self._side(-gains, "should give up", "more often gives up")
        if worth <= price:
            return ""
        return f"{kept}. In return it {lost}" if lost else kept

    def _side(self, gains: Array, usually: str, at_times: str) -> tuple[str, float]:
        """One side of a trade in words, and the worth of the cards that they name."""
        usual = np.sort(gains, axis=0)[int(len(gains) * (1 - LIKELY))].clip(0)
        weights = self._clear_mean(gains) * self._strength
        weighty = [rank for rank in np.argsort(-weights)[:3] if weights[rank] > weights.max() / 5]
        others = [rank for rank in weighty if not usual[rank]]
        parts = {usually: np.arange(len(usual)).repeat(usual).tolist(), at_times: others}
        told = [f"{verb} {the_cards(cards, self._rules)}" for verb, cards in parts.items() if cards]
        return ", and ".join(told), weights[usual > 0].sum() + weights[others].sum()

    def _clear_mean(self, samples: Array) -> Array:
        """The mean, or 0 where luck could explain it. A large gap is evidence already."""
        mean, error = samples.mean(axis=0), samples.std(axis=0) / len(samples) ** 0.5
        errors = 1.5 if self._is_large else 2.5
        return np.where(mean > errors * error, mean, 0)

    def _worth(self) -> str:
        """The gap between the orders, measured in the card that comes nearest to it."""
        ranks = sorted(set(self.outlook.pack))
        nearest = min(ranks, key=lambda rank: abs(self._strength[rank] - self._gap))
        (name,) = names_of([nearest], self._rules)
        copies = round(self._gap / self._strength[nearest])
        if not copies:
            return "To Counter, that is a very small gain."
        cards = f"one more {name}" if copies == 1 else f"{copies} more {name}'s"
        return f"To Counter, that is about as good as having {cards}."
