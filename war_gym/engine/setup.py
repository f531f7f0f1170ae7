"""Turn `Rules` into the record that compiled code reads."""

from itertools import chain
from typing import get_args

import numpy as np

from war_gym.engine.state import ENDLESS, SETUP, Array
from war_gym.limits import MAX_CARDS, MAX_RANK
from war_gym.rules import Decks, Rules, Short

# What ranks 2 to ace count for, in hundredths. Other decks stretch these over their own ranks.
STRENGTH = (20, 20, 25, 30, 35, 45, 55, 70, 90, 120, 170, 260, 600)


def make_setup(rules: Rules, deck: list[int]) -> Array:
    """`deck` is the make-up of the whole deck, which every player knows."""
    setups = np.zeros(1, SETUP)
    setup = setups[0]
    setup["players"] = rules.players
    setup["face_down"] = min(rules.face_down, MAX_CARDS)  # more than that can make no difference
    setup["short"] = get_args(Short).index(rules.short)
    setup["only_tied_fight"] = rules.war_among == "tied"
    setup["side_piles"] = rules.winnings == "shuffled_pile"
    setup["max_rounds"] = rules.max_rounds or ENDLESS
    setup["deck_size"] = len(deck)
    setup["top_rank"] = max(deck)
    setup["deck"][: len(deck)] = deck
    setup["copies"] = np.bincount(deck, minlength=MAX_RANK + 1)
    ranks = np.unique(deck)
    standing = np.linspace(len(STRENGTH) - 1, 0, len(ranks))[::-1]
    setup["strength"][ranks] = np.interp(standing, range(len(STRENGTH)), STRENGTH).round()
    setup["total_strength"] = setup["strength"][deck].sum()
    setup["relative_strength"] = setup["strength"] / setup["strength"].max()
    setup["per_card"] = np.arange(MAX_CARDS + 1) / len(deck)
    setup["per_strength"] = 1 / setup["total_strength"]
    setup["per_level"] = _share_of(len(ranks))
    setup["level"][ranks] = np.arange(1, len(ranks) + 1, dtype=np.float32) * setup["per_level"]
    setup["per_copy"][ranks] = [_share_of(copies) for copies in setup["copies"][ranks]]
    return setups


def _share_of(whole: int) -> np.float32:
    """1 / whole, rounded so that no multiple of it up to `whole` is more than 1."""
    share = np.float32(1 / whole)
    return share if float(share) * int(whole) <= 1 + 2**-24 else np.nextafter(share, np.float32(0))


def give_decks(setups: Array, decks: Decks | None) -> None:
    """Have the games that start from now on begin with `decks`, or with None be dealt."""
    setups["decks_given"] = decks is not None
    if decks is not None:
        cards = list(chain(*decks))
        setups["given_sizes"][0, : len(decks)] = [len(deck) for deck in decks]
        setups["given_cards"][0, : len(cards)] = cards
