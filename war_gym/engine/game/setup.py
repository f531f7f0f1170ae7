"""`Rules` as a record that compiled code reads."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Annotated

import numpy as np

from war_gym.engine.compiler.records import Array, Float32, Record, dtype_of
from war_gym.engine.game.state import ENDLESS
from war_gym.limits import MAX_CARDS, MAX_PLAYERS, MAX_RANK
from war_gym.rules import Rules

# What each value of a rule means to the engine. One that is missing here is a KeyError.
SHORT_LAYS_LAST_CARD, SHORT_LOSES, SHORT_DRAWS = range(3)
_SHORT = {"last_card": SHORT_LAYS_LAST_CARD, "lose": SHORT_LOSES, "draw": SHORT_DRAWS}
_ONLY_TIED_FIGHT = {"all": False, "tied": True}
_SIDE_PILES = {"bottom": False, "shuffled_pile": True}

FloatByRank = Annotated[Array, np.float32, MAX_RANK + 1]


class Setup(Record):
    """The rules, what follows from them, and how a batch plays them."""

    players: int
    face_down: int
    short: int
    only_tied_fight: bool
    side_piles: bool
    seat_0_ends_game: bool  # stop once seat 0 is out, whoever else plays on
    logging: bool
    decks_given: bool
    max_rounds: int
    deck_size: int
    top_rank: int
    per_level: Float32
    given_sizes: Annotated[Array, np.int64, MAX_PLAYERS]
    given_cards: Annotated[Array, np.uint8, MAX_CARDS]
    deck: Annotated[Array, np.uint8, MAX_CARDS]
    per_card: Annotated[Array, np.float32, MAX_CARDS + 1]  # by number of cards: their share
    copies: Annotated[Array, np.int16, MAX_RANK + 1]
    level: FloatByRank  # a rank as observations show it
    per_copy: FloatByRank


@lru_cache(maxsize=64)
def make_setup(rules: Rules, deck: tuple[int, ...]) -> Array:
    """`deck` is the make-up of the whole deck, which all know. Write only to a copy."""
    setups = np.zeros(1, dtype_of(Setup))
    setup = setups[0]
    setup["players"] = rules.players
    setup["face_down"] = min(rules.face_down, MAX_CARDS)  # more than that can make no difference
    setup["short"] = _SHORT[rules.short]
    setup["only_tied_fight"] = _ONLY_TIED_FIGHT[rules.war_among]
    setup["side_piles"] = _SIDE_PILES[rules.winnings]
    setup["max_rounds"] = rules.max_rounds or ENDLESS
    setup["deck_size"] = len(deck)
    setup["top_rank"] = max(deck)
    setup["deck"][: len(deck)] = deck
    setup["copies"] = np.bincount(deck, minlength=MAX_RANK + 1)
    ranks = np.unique(deck)
    setup["per_card"] = np.arange(MAX_CARDS + 1) / len(deck)
    setup["per_level"] = _share_of(len(ranks))
    setup["level"][ranks] = np.arange(1, len(ranks) + 1, dtype=np.float32) * setup["per_level"]
    setup["per_copy"][ranks] = [_share_of(copies) for copies in setup["copies"][ranks]]
    return setups


def _share_of(whole: int) -> np.float32:
    """1 / whole, rounded so that no multiple of it up to `whole` is more than 1."""
    share = np.float32(1 / whole)
    return share if float(share) * int(whole) <= 1 + 2**-24 else np.nextafter(share, np.float32(0))


def give_decks(setups: Array, decks: Sequence[Sequence[int]] | None) -> None:
    """Have the games that start from now on begin with `decks`, or with None be dealt."""
    setups["decks_given"] = decks is not None
    if decks is not None:
        cards = list(chain(*decks))
        setups["given_sizes"][0, : len(decks)] = [len(deck) for deck in decks]
        setups["given_cards"][0, : len(cards)] = cards
