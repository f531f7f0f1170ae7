"""How games ended: a table with a column for each."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from war_gym.engine.compiler.jit import inlined, kernel
from war_gym.engine.compiler.records import Array, Rows
from war_gym.engine.game.decks import seat_count
from war_gym.engine.game.setup import Setup
from war_gym.engine.game.state import CYCLE, OUTCOMES, State
from war_gym.engine.game.verdicts import winner

# The rows. The players' final deck sizes come last.
_STATUS, _WINNER, _ROUNDS, _WARS, _PERIOD, _SIZES = range(6)
_OUTCOME_NAMES = np.array([OUTCOMES.get(status, "") for status in range(max(OUTCOMES) + 1)])


@inlined
def write_result(table: Array, column: int, game: State, setup: Setup, period: int) -> None:
    table[_STATUS, column], table[_WINNER, column] = game.status, winner(game)
    table[_ROUNDS, column], table[_WARS, column] = game.rounds, game.wars
    table[_PERIOD, column] = period if game.status == CYCLE else 0
    for seat in range(seat_count(game, setup)):
        table[_SIZES + seat, column] = game.size[seat]


@kernel
def write_results(games: Rows[State], setups: Rows[Setup], table: Array) -> None:
    for column in range(len(games)):
        write_result(table, column, games[column], setups[0], 0)


@dataclass(frozen=True, eq=False)
class Results:
    """The table as Python reads it: each property has an entry for each game."""

    table: Array

    @classmethod
    def blank(cls, players: int, games: int) -> Self:
        """For a kernel or `paste` to fill."""
        return cls(np.empty((_SIZES + players, games), np.int64))

    def __len__(self) -> int:
        return int(self.table.shape[1])

    def paste(self, first: int, piece: Self) -> None:
        self.table[:, first : first + len(piece)] = piece.table

    @property
    def outcome(self) -> Array:
        return np.asarray(_OUTCOME_NAMES[self.table[_STATUS]])

    def ended_in(self, outcome: str) -> Array:
        return np.asarray(self.table[_STATUS] == _OUTCOME_NAMES.tolist().index(outcome))

    def all_alike(self) -> bool:
        return bool((self.table == self.table[:, :1]).all())

    @property
    def winner(self) -> Array:
        return np.asarray(self.table[_WINNER])

    @property
    def rounds(self) -> Array:
        return np.asarray(self.table[_ROUNDS])

    @property
    def wars(self) -> Array:
        return np.asarray(self.table[_WARS])

    @property
    def period(self) -> Array:
        return np.asarray(self.table[_PERIOD])

    @property
    def deck_sizes(self) -> Array:
        """A row a game."""
        return self.table[_SIZES:].T
