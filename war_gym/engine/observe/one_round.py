"""The parts for a two-player agent who is shown every round, and must remember for itself."""

import numpy as np

from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.records import Array
from war_gym.engine.game.decks import card, pile_size
from war_gym.engine.observe.parts import part
from war_gym.engine.observe.sight import Sight, laid_by
from war_gym.engine.observe.table import write_piles
from war_gym.rules import LOWEST_RANK, Rules

LONGEST_PILE = 33


def pile_places(rules: Rules) -> int:
    """Room for a war that uses up the shorter deck, however the cards are shared out."""
    stake = rules.face_down + 1
    wars = -(-(rules.cards // 2 - 1) // stake)
    return min(rules.cards - 1, 1 + stake * wars, LONGEST_PILE)


def pot_places(rules: Rules) -> int:
    return min(rules.cards, 2 * pile_places(rules))


@part(lambda rules: 2 * rules.distinct_ranks)
def deciders(out: Array, sight: Sight) -> None:
    """The last card that each pile has face up, one-hot."""
    game = sight.game
    for turn in range(2):
        seat = sight.seat ^ turn
        laid = shown = laid_by(sight, seat)
        while shown > 1 and not game.face_up[seat, shown - 1]:
            shown -= 1
        if laid:
            out[turn * (len(out) // 2) + card(game, seat, shown - 1 - laid) - LOWEST_RANK] = 1


@part(lambda rules: 2 * pile_places(rules), name="piles")
def whole_piles(out: Array, sight: Sight) -> None:
    write_piles(out, sight, len(out) // 2)


@part(1, reads="log")
def my_last_pot(out: Array, sight: Sight) -> None:
    out[0] = _has_last_pot(sight) & (sight.game.log.taker == sight.seat)


@part(1, reads="log")
def shuffled(out: Array, sight: Sight) -> None:
    out[0] = _has_last_pot(sight) & sight.game.log.shuffled


@part(pot_places, reads="log")
def order(out: Array, sight: Sight) -> None:
    """1 / k for the kth card of the viewer's pile, and -1 / k for the kth of the other."""
    log = sight.game.log
    for slot in range(min(_cards_followed(sight), len(out))):
        takers_pile = 1 if sight.plain else log.laid[log.taker]
        is_takers = log.order[slot] < takers_pile
        nth = log.order[slot] + 1 - takers_pile * (not is_takers)
        sign = 2 * (is_takers == (log.taker == sight.seat)) - 1
        out[slot] = np.float32(sign) / np.float32(nth)


@part(pot_places, reads="log")
def put_under(out: Array, sight: Sight) -> None:
    log = sight.game.log
    for slot in range(min(_cards_followed(sight), len(out))):
        if sight.plain or log.face_up[log.order[slot]] or log.taker == sight.seat:
            out[slot] = sight.setup.level[log.pot[log.order[slot]]]


@inlined
def _has_last_pot(sight: Sight) -> bool:
    """Whether the log is of the round before the one on the table, or of the game's last."""
    game = sight.game
    return sight.plain or game.log.number == game.rounds - (pile_size(game, 0) > 0)


@inlined
def _cards_followed(sight: Sight) -> int:
    log = sight.game.log
    return (2 if sight.plain else log.size) if _has_last_pot(sight) and not log.shuffled else 0
