"""Who has won and who has lost, and a table of how games ended. Every adaptor asks here."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from war_gym.engine.compiler import Array, Rows, inlined, kernel
from war_gym.engine.game.decks import pile_size, seat_count
from war_gym.engine.game.state import CYCLE, DRAW, LIMIT, NOBODY, OUTCOMES, WIN, Setup, State
from war_gym.engine.tables import Tables

UNDECIDED, WON, LOST, DRAWN, STOPPED = range(5)  # verdicts
# The rows of the table. The players' final deck sizes come last.
_STATUS, _WINNER, _ROUNDS, _WARS, _PERIOD, _SIZES = range(6)
_OUTCOME_NAMES = np.array([OUTCOMES.get(status, "") for status in range(max(OUTCOMES) + 1)])


@inlined
def verdict(game: State, seat: int, limit_is_draw: bool) -> int:
    """A seat without cards has lost, whatever becomes of the others."""
    has_lost = game.size[seat] + pile_size(game, seat) == 0
    if has_lost | (seat == _winner(game)):
        return WON + (LOST - WON) * has_lost  # a branch here would be wrongly guessed half the time
    if game.status == LIMIT:
        return DRAWN if limit_is_draw else STOPPED
    return DRAWN if game.status == DRAW else UNDECIDED


@inlined
def _winner(game: State) -> int:
    return game.taker if game.status == WIN else NOBODY


@inlined
def score(decided: int) -> int:
    return (decided == WON) - (decided == LOST)


@inlined
def is_terminal(decided: int) -> bool:
    """A game that was STOPPED could have gone on."""
    return (decided == WON) | (decided == LOST) | (decided == DRAWN)


@kernel
def judge(tables: Tables, index: int, seat: int, limit_is_draw: bool) -> tuple[int, bool, bool]:
    decided = verdict(tables.games[index], seat, limit_is_draw)
    return score(decided), is_terminal(decided), decided == STOPPED


@inlined
def write_result(table: Array, column: int, game: State, setup: Setup, period: int) -> None:
    table[_STATUS, column], table[_WINNER, column] = game.status, _winner(game)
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
        return _OUTCOME_NAMES[self.table[_STATUS]]

    def ended_in(self, outcome: str) -> Array:
        return self.table[_STATUS] == _OUTCOME_NAMES.tolist().index(outcome)

    def all_alike(self) -> bool:
        return bool((self.table == self.table[:, :1]).all())

    @property
    def winner(self) -> Array:
        return self.table[_WINNER]

    @property
    def rounds(self) -> Array:
        return self.table[_ROUNDS]

    @property
    def wars(self) -> Array:
        return self.table[_WARS]

    @property
    def period(self) -> Array:
        return self.table[_PERIOD]

    @property
    def deck_sizes(self) -> Array:
        """A row a game."""
        return self.table[_SIZES:].T
