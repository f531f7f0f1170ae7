"""An auxiliary loss that learns when an action takes effect, and predicts the cards of that time.

It uses the agent's own observations and actions, and no rule of War.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import nll_loss, pad

from war_gym.engine import ACTION_COUNT
from war_gym.rules import Rules
from war_gym.training.recurrent.memories.clocks import LOWEST_SCORE, OFFSET_GAIN, TICK_GAIN
from war_gym.training.recurrent.sparse import SparseLinear

# These parts of the next view repeat the action, and so would give it away to the inverse model.
LAST_ACTION = ("shuffled", "order", "put_under")
HIDDEN_SIZE, KEY_SIZE = 32, 16  # of the inverse model
NULL_SCORE = -3.0  # an effect that lies beyond the game or the rollout is matched with no round
# Left to widen, the attention may settle on whether a card is played at all, and never learn when.
MAX_SPREAD = 8.0
PREDICTED = 3  # rounds: the one after the attended round, that round, and the one before


class Future(NamedTuple):
    """The rounds that follow each choice, by choice and lag."""

    rounds: Tensor  # with `games`, an index into a rollout
    games: Tensor
    is_known: Tensor  # whether the round is in the same game and the same rollout
    attention: Tensor


class Hindsight(nn.Module):
    """An inverse model that attends to one later round, and a head that predicts that round.

    The inverse model must tell which action was taken from the cards of a later round. It can do
    better than the policy's own probabilities only by attending to a round that the action changed.
    The head then predicts the cards around that round, from the features that the policy reads.
    """

    def __init__(self, width: int, layout: dict[str, slice], rules: Rules) -> None:
        super().__init__()
        parts = (part for name, part in layout.items() if name not in LAST_ACTION)
        shown = torch.cat([torch.arange(part.start, part.stop) for part in parts])
        self.shown = nn.Buffer(shown, persistent=False)
        self.deciders, self.longest_lag = layout["deciders"], rules.cards
        card_size = 2 * rules.distinct_ranks

        self.tick = SparseLinear(len(shown), 1, TICK_GAIN, bias=False)
        self.delay = SparseLinear(len(shown), 1, OFFSET_GAIN)
        nn.init.constant_(self.delay.bias, self.longest_lag / 3 / OFFSET_GAIN)
        self.log_spread = nn.Parameter(torch.tensor(math.log(0.15 * self.longest_lag)))

        self.query = nn.Sequential(
            nn.Linear(len(shown), HIDDEN_SIZE), nn.ReLU(), nn.Linear(HIDDEN_SIZE, KEY_SIZE)
        )
        self.key = nn.Linear(card_size, KEY_SIZE)
        self.evidence = nn.Linear(KEY_SIZE, ACTION_COUNT)
        with torch.no_grad():
            self.evidence.weight *= 0.1  # so that at first it agrees with the policy
        self.predict = nn.Linear(width, PREDICTED * card_size)

    def attend(self, standardised: Tensor, starts: Tensor, chose: Tensor) -> Future:
        """Attend to the round in which a learned clock has advanced by a learned delay.

        The arguments are indexed by round and game. `chose` is true where the action counted.
        """
        now, games = chose.nonzero().split(1, dim=1)
        later = now + torch.arange(1, self.longest_lag + 1, device=now.device)
        rounds, episodes = later.clamp(max=len(starts) - 1), starts.cumsum(0)
        is_known = (rounds == later) & (episodes[rounds, games] == episodes[now, games])

        shown = standardised[..., self.shown]
        clock = (1 + self.tick(shown)[..., 0]).cumsum(0)
        due = clock[now, games] + self.delay(shown[chose])
        self.log_spread.data.clamp_(max=math.log(MAX_SPREAD))  # in place, so that it can come back
        distances = (clock[rounds, games] - due) * (-self.log_spread).exp()
        scores = (-distances * distances).clamp(min=LOWEST_SCORE).masked_fill(~is_known, -1e9)
        attention = pad(scores, (0, 1), value=NULL_SCORE).softmax(1)[:, :-1]
        return Future(rounds, games, is_known, attention)

    def inverse_loss(
        self, future: Future, standardised: Tensor, chose: Tensor, actions: Tensor, policy: Tensor
    ) -> Tensor:
        """The cross-entropy of the actions in hindsight, less that under the policy.

        `actions` and `policy`, which holds log-probabilities, have a row for each choice. With the
        policy as its prior, the model gains nothing from cards that the policy merely foresaw.
        """
        cards = standardised[..., self.deciders][future.rounds, future.games]
        key = self.key((future.attention[:, None] @ cards)[:, 0])
        query = self.query(standardised[chose][:, self.shown])
        prior = policy.detach()
        posterior = (prior + self.evidence(query * key)).log_softmax(1)
        return nll_loss(posterior - prior, actions)

    def prediction_loss(self, future: Future, views: Tensor, features: Tensor) -> Tensor:
        """The cross-entropy of the deciding cards around the attended round.

        `features` has a row for each choice. The attention is held fixed here, or it would drift
        to whichever round is the easiest to predict.
        """
        cards = views[..., self.deciders][future.rounds, future.games] * future.is_known[..., None]
        margin = PREDICTED // 2
        around = pad(future.attention.detach(), (margin, margin)).unfold(1, self.longest_lag, 1)
        targets = (around @ cards).unflatten(2, (2, -1))
        log_probs = self.predict(features).view_as(targets).log_softmax(3)
        return -(targets * log_probs).sum() / targets.sum().clamp(min=1)
