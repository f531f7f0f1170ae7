"""What a batch of episodes keeps beside its games, and what a step reports."""

from typing import Annotated, NamedTuple

import numpy as np

from war_gym.engine.compiler.records import Array, Record, Rows
from war_gym.engine.game.state import Short
from war_gym.engine.game.strength import StrengthByRank
from war_gym.engine.observe.sight import Lens

# Where an episode stands between calls.
UNDEALT, OPENING, READY, MOVING, OVER = range(5)
# Why `step` is called: to take actions, to deal the UNDEALT, or to go on after opponents answered.
ACT, RESET, RESUME = range(3)


class Slot(Record):
    """A place in the batch, and the sequence of games that it plays."""

    stage: Short
    chosen: Short  # how many cards of `Course.choices` count
    steps: int  # counted only under `Plan.max_steps`
    shown_round: int  # as the step began, if a step is a round
    strength: int
    dealt_strength: int
    seed: int
    next_number: int
    stride: int


class Plan(Record):
    by_card: bool  # a step is one card of a pot
    by_round: bool  # a step is one round, whoever takes it
    limit_is_draw: bool
    redeal_at_once: bool
    followed: bool  # an opponent must be shown every pot
    notes_choices: bool
    max_steps: int  # 0 for no limit
    shaping_scale: Annotated[float, np.float64]  # 0 for a reward at the end alone
    strength: StrengthByRank


class Course(NamedTuple):
    slots: Rows[Slot]
    plans: Rows[Plan]  # one
    lenses: Rows[Lens]  # one
    pool: Array  # the strategy of each opponent that can be drawn
    indexes: Array  # 0, 1, 2 and so on
    opponents: Array  # by slot: the strategy that seat 1 has drawn
    shares: Array  # of the workers
    actions: Array
    choices: Array  # by slot: the ranks that the agent last put under


class Report(NamedTuple):
    """An entry a game. The final ones hold only where a game was dealt again at once."""

    rewards: Array
    terminated: Array
    truncated: Array
    ended: Array  # either way
    won: Array
    rounds: Array
    wars: Array
    final_rounds: Array
    final_wars: Array
    final_views: Array
