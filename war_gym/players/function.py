"""Strategies that users write as plain functions."""

import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from war_gym.engine import AS_ORDERED, STRATEGIES, Array, Batch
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
    game, players = batch.game(index), batch.rules.players
    taker = game.taker or 0
    seats = [(taker + turn) % players for turn in range(players)]
    return Turn(
        piles=tuple(tuple(game.pile(seat)) for seat in seats),
        decks=tuple(tuple(game.known_deck(seat, taker)) for seat in seats),
        last_pick_ups=tuple(map(game.last_pick_up, seats)),
        round=game.rounds,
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
        turn, game = read_turn(batch, index), batch.game(index)
        where = f"in round {turn.round} of game {game.number}, seed {game.seed}"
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
        return AS_ORDERED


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
