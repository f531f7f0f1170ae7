"""Strategies that users write as plain functions."""

import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from war_gym.engine import reading
from war_gym.engine.batch import Batch
from war_gym.engine.orders import STRATEGIES
from war_gym.engine.state import Array
from war_gym.engine.watched import NO_STRATEGY
from war_gym.limits import one_of, whole
from war_gym.players.base import Player, PlayerError
from war_gym.rules import Rules


@dataclass(frozen=True)
class Turn:
    """What the taker of a pot may see. Tuples by seat go round the table from the taker."""

    piles: tuple[tuple[int, ...], ...]  # by seat, each in the order laid
    decks: tuple[tuple[int | None, ...], ...]  # by seat, top first; None for a card not known
    last_pick_ups: tuple[tuple[str, ...], ...]  # by seat: the orderings that its last pick-up fits
    round: int
    rules: Rules

    @property
    def mine(self) -> list[int]:
        return list(self.piles[0])

    @property
    def theirs(self) -> list[int]:
        return [card for pile in self.piles[1:] for card in pile]

    @property
    def pot(self) -> list[int]:
        return self.mine + self.theirs

    @property
    def deck_sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.decks))


Strategy = Callable[[Turn], str | Iterable[int]]


def read_turn(batch: Batch, index: int) -> Turn:
    game, players = batch.games[index], batch.rules.players
    taker = int(game["taker"])
    memory = batch.memories[index, taker]
    seats = [(taker + turn) % players for turn in range(players)]
    return Turn(
        piles=tuple(tuple(reading.pile(game, seat)) for seat in seats),
        decks=tuple(tuple(reading.known_deck(game, memory, seat)) for seat in seats),
        last_pick_ups=tuple(reading.action_names(int(game["fits_last"][seat])) for seat in seats),
        round=int(game["rounds"]),
        rules=batch.rules,
    )


class FunctionPlayer(Player):
    remembers = True

    def __init__(self, function: Strategy, name: str | None = None) -> None:
        self.function = function
        self.name = name or str(getattr(function, "__name__", type(function).__name__))

    def move(self, batch: Batch, asked: Array) -> None:
        batch.pick_up(asked, [self._choose(batch, index) for index in asked])

    def _choose(self, batch: Batch, index: int) -> int:
        turn = read_turn(batch, index)
        where = f"in round {turn.round} of game {batch.games['number'][index]}, seed {batch.seed}"
        try:
            choice = self.function(turn)
            if isinstance(choice, Iterable) and not isinstance(choice, str):
                choice = list(choice)  # a generator runs the user's code only now
        except (Exception, SystemExit) as error:
            raise PlayerError(f"{self.name} raised {describe(error)} {where}") from error
        try:
            if isinstance(choice, str):
                return STRATEGIES.index(one_of("ordering", choice, STRATEGIES))
            batch.set_order(index, _checked_order(choice, turn.pot))
        except (TypeError, ValueError) as error:
            raise PlayerError(f"{self.name} returned {choice!r:.200} {where}: {error}") from None
        return NO_STRATEGY


def _checked_order(choice: Any, pot: list[int]) -> list[int]:
    if not isinstance(choice, list):
        raise TypeError("a strategy returns an ordering's name, or the pot's cards in any order")
    ranks = [whole("a card's rank", card, 1) for card in choice]
    if sorted(ranks) != sorted(pot):
        raise ValueError(f"those are not the cards of the pot, {pot}")
    return ranks


def describe(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = Path(frame.filename)
    line = "" if where.parent == Path(__file__).parent else f" ({where.name}, line {frame.lineno})"
    return f"{type(error).__name__}: {error}{line}"
