"""Read a game's records as plain lists of ranks."""

import numpy as np

from war_gym.engine.orders import ACTIONS
from war_gym.engine.state import WAITING, Array, Game, Memory


def deck(game: Game, seat: int) -> list[int]:
    """A seat's true cards, top first."""
    return _along(game["cards"], game, seat, 0, game["size"][seat])


def known_deck(game: Game, memory: Memory, seat: int) -> list[int | None]:
    """A seat's deck, with None wherever the owner of `memory` is not sure of the card."""
    ranks = _along(memory["cards"], game, seat, 0, game["size"][seat])
    joined = [False, *_along(memory["joined"], game, seat, 0, len(ranks))]
    return [None if joined[at] or joined[at + 1] else rank or None for at, rank in enumerate(ranks)]


def pile(game: Game, seat: int) -> list[int]:
    """What a seat has on the table, in the order laid."""
    laid = int(game["laid"][seat]) if game["status"] == WAITING else 0
    return _along(game["cards"], game, seat, -laid, laid)


def face_up(game: Game, seat: int) -> list[bool]:
    return list(game["face_up"][seat, : len(pile(game, seat))].tolist())


def action_names(bits: int) -> tuple[str, ...]:
    return tuple(name for action, name in enumerate(ACTIONS) if bits >> action & 1)


def _along(rings: Array, game: Game, seat: int, depth: int, count: int) -> list[int]:
    places = int(game["top"][seat]) + depth + np.arange(count)
    return list(rings[seat].take(places, mode="wrap").tolist())
