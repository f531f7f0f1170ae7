"""What a search is told, and the room that it works in."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from war_gym.engine.belief.uncertainty import Uncertainty
from war_gym.engine.compiler.records import Array, Record, Rows, blank
from war_gym.engine.game.blocks import Blocks
from war_gym.engine.game.state import Shape, State
from war_gym.engine.game.strength import StrengthByRank, Strengths, strength_by_rank


@dataclass(frozen=True, kw_only=True)
class Search:
    """The engine has no defaults for these, so that tuning one caller cannot change another."""

    samples: int
    strengths: Strengths
    follow_up_cards: int  # how far behind the pot a war is tried both ways round
    swap_passes: int = 0  # these two are for `find_orders` alone
    longest_swapped_pot: int = 0


class Bench(Record):
    follow_up_cards: int
    swap_passes: int
    longest_swapped_pot: int
    strength: StrengthByRank
    uncertainty: Uncertainty
    trial: State
    blocks: Blocks


class Workspace(NamedTuple):
    benches: Rows[Bench]  # one
    worlds: Rows[State]
    strengths: Array  # by world: of the taker's deck, before the pot is played


def make_workspace(search: Search, shape: Shape, deck: tuple[int, ...]) -> Workspace:
    benches = blank(Bench, shape, 1)
    benches["strength"] = strength_by_rank(search.strengths, deck)
    for name in ("follow_up_cards", "swap_passes", "longest_swapped_pot"):
        benches[name] = getattr(search, name)
    worlds = blank(State, shape, search.samples)
    return Workspace(benches, worlds, np.zeros(search.samples, np.int64))
