"""Strategies that users write as plain functions."""

import traceback
from collections.abc import Callable, Iterable
from pathlib import Path

from war_gym.engine import Array, Batch
from war_gym.players.base import Player, PlayerError
from war_gym.players.choices import Choice, prepare
from war_gym.players.turn import Turn, read_turn

Strategy = Callable[[Turn], Choice]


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
            return prepare(batch, index, choice, turn.pot)
        except (TypeError, ValueError) as error:
            raise PlayerError(f"{self.name} returned {choice!r:.200} {where}: {error}") from None


def describe(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = Path(frame.filename)
    line = "" if where.parent == Path(__file__).parent else f" ({where.name}, line {frame.lineno})"
    return f"{type(error).__name__}: {error}{line}"
