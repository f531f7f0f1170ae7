"""The named parts of an observation, in the order in which `views` writes them."""

from collections.abc import Sequence
from itertools import accumulate

from war_gym.engine.orders import ACTION_COUNT
from war_gym.limits import one_of
from war_gym.rules import Rules

VIEWS = ("table", "memory", "full", "lookahead")
TABLE, MEMORY, FULL, LOOKAHEAD = range(4)

PILE_PLACES = 9  # a double war under the paper's rules
FORECAST_PLACES = 10  # the pot of a single war
PLACED_SHOWN = 4
LOOKAHEAD_SAMPLES = 128


def checked_view(observation: str, free: bool) -> str:
    view = one_of("observation", observation, VIEWS)
    if free and view == "lookahead":
        raise ValueError('the "lookahead" view values the actions of War-v0; WarFree-v0 lacks it')
    return view


def layout(rules: Rules, view: str, free: bool) -> dict[str, slice]:
    """Where each part of a view lies. `free` is for a player who places the pot card by card."""
    others = rules.players - 1
    sizes = {
        "piles": rules.players * PILE_PLACES,
        "pile_sizes": rules.players,
        "deck_sizes": rules.players,
        "round": 1,
        "last_pick_ups": others * ACTION_COUNT,
    }
    if free:
        sizes |= {"to_place": rules.distinct_ranks, "placed": PLACED_SHOWN, "placed_share": 1}
    if view != "table":
        sizes |= {
            "decks": rules.players * rules.cards,
            "strengths": rules.players,
            "unseen": rules.distinct_ranks,
            "habits": others * ACTION_COUNT,
            "meets": FORECAST_PLACES,
            "meets_strength": FORECAST_PLACES,
            "war_ahead": FORECAST_PLACES,
            "beats": 4,
            "ties": 4,
        }
        if free:
            sizes |= {"rank_beats": rules.distinct_ranks, "rank_ties": rules.distinct_ranks}
    if view == "lookahead":
        sizes |= {"regrets": ACTION_COUNT, "best": ACTION_COUNT}
    ends = accumulate(sizes.values())
    return {
        name: slice(end - size, end) for (name, size), end in zip(sizes.items(), ends, strict=True)
    }


def columns(rules: Rules, view: str, free: bool, parts: Sequence[str]) -> list[int]:
    """The places of the named parts in a view. To name none is to name them all."""
    known = layout(rules, view, free)
    chosen = [known[one_of(f"part of the {view} view", part, known)] for part in parts or known]
    return [place for part in chosen for place in range(part.start, part.stop)]


def view_size(rules: Rules, view: str, free: bool) -> int:
    return max(part.stop for part in layout(rules, view, free).values())
