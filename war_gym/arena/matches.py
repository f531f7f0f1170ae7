"""Play one game, or many."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from war_gym.engine import reading
from war_gym.engine.batch import Batch, signed
from war_gym.engine.setup import give_decks
from war_gym.engine.state import NOBODY, OUTCOMES, WIN, Array
from war_gym.engine.unwatched import PERIOD, ROUNDS, SIZES, STATUS, TAKER, WARS, play_games
from war_gym.limits import (
    MAX_SIMULATED_GAMES,
    MAX_WORKERS,
    checked_game_number,
    checked_seed,
    whole,
)
from war_gym.players.base import Fixed, Player, answer
from war_gym.players.lookup import PlayerLike, get_player
from war_gym.players.policy import Policy
from war_gym.rules import Decks, Rules, as_rules, checked_decks, foreign_cards, require_own_cards


@dataclass(frozen=True)
class Game:
    """How one game ended."""

    outcome: str  # "win", "draw", "limit" or "cycle"
    winner: int | None
    rounds: int
    wars: int
    decks: list[list[int]]
    period: int | None  # of a cycle, in rounds


@dataclass(frozen=True, eq=False)
class Games:
    """How many games ended: an array entry for each."""

    _results: Array = field(repr=False)

    def __len__(self) -> int:
        return int(self._results.shape[1])

    @cached_property
    def winner(self) -> Array:
        """The winner's seat, or -1."""
        return np.where(self._results[STATUS] == WIN, self._results[TAKER], NOBODY)

    @cached_property
    def outcome(self) -> Array:
        names = np.array([OUTCOMES.get(status, "") for status in range(max(OUTCOMES) + 1)])
        return np.asarray(names[self._results[STATUS]])

    @property
    def rounds(self) -> Array:
        return np.asarray(self._results[ROUNDS])

    @property
    def wars(self) -> Array:
        return np.asarray(self._results[WARS])

    @property
    def period(self) -> Array:
        """The period of a cycle, or 0."""
        return np.asarray(self._results[PERIOD])

    @property
    def deck_sizes(self) -> Array:
        """The cards that each seat ends with, a row a game."""
        return self._results[SIZES:].T


class Match:
    """Players in their seats, checked against the rules and ready to play numbered games."""

    def __init__(
        self,
        players: Sequence[PlayerLike],
        rules: Rules | str,
        seed: int,
        decks: Decks | None = None,
    ) -> None:
        self.rules, self.seed = as_rules(rules), checked_seed(seed)
        if isinstance(players, str) or not isinstance(players, Iterable):
            raise TypeError("players must be a list with one player for each seat")
        self.players: list[Player] = [get_player(player) for player in players]
        if len(self.players) != self.rules.players:
            raise ValueError(
                f"the rules are for {self.rules.players} players, not {len(self.players)}"
            )
        self.decks = None if decks is None else checked_decks(decks, self.rules)
        for player in self.players:
            player.check(self.rules)
            if self.decks and player.knows_only_its_deck:
                require_own_cards(self.decks, self.rules, player.name)
        self.all_fixed = all(isinstance(player, Fixed) for player in self.players)

    @property
    def chunk(self) -> int:
        """How many games make a piece of work that takes a moment, and no longer."""
        games = min(player.games_at_once for player in self.players)
        return max(1, games * 52**2 // max(self.rules.cards, 52) ** 2)

    def seat(self, size: int, watchers: int = 0) -> Batch:
        """A batch with the players seated. Cards foreign to the rules make a deck of their own."""
        deck = None
        if self.decks and foreign_cards(self.decks, self.rules):
            deck = sorted(card for hand in self.decks for card in hand)
        remembering = [seat + 1 for seat, player in enumerate(self.players) if player.remembers]
        batch = Batch(self.rules, size, max([watchers, *remembering]), deck)
        give_decks(batch.setups, self.decks)
        batch.games["player"][:, : len(self.players)] = range(len(self.players))
        batch.games["strategy"][:, : len(self.players)] = [
            player.strategy for player in self.players
        ]
        return batch

    def play(self, first: int, results: Array) -> Batch:
        """Fill `results` with the games from number `first` on."""
        if self.all_fixed:
            batch = self.seat(2)
            by_chance = self.rules.winnings == "shuffled_pile" or any(
                p.by_chance for p in self.players
            )
            play_games(batch.games, batch.setups, signed(self.seed), first, by_chance, results)
            return batch
        batch = self.seat(results.shape[1])
        batch.start(self.seed, first)
        asked = batch.everyone
        while len(asked := batch.play_on(asked)):
            answer(batch, self.players, asked)
        for row, name in ((STATUS, "status"), (TAKER, "taker"), (ROUNDS, "rounds"), (WARS, "wars")):
            results[row] = batch.games[name]
        results[SIZES:] = batch.games["size"][:, : self.rules.players].T
        return batch

    def blank_results(self, games: int) -> Array:
        return np.zeros((SIZES + self.rules.players, games), np.int64)

    def results(self, first: int, games: int) -> Array:
        results = self.blank_results(games)
        self.play(first, results)
        return results


def play_game(
    players: Sequence[PlayerLike],
    decks: Decks | None = None,
    rules: Rules | str = "paper",
    seed: int = 0,
    number: int = 0,
) -> Game:
    """Play game `number` of `seed`, from `decks` if they are given."""
    match = Match(players, rules, seed, decks)
    results = match.blank_results(1)
    batch = match.play(checked_game_number(number), results)
    status, taker, rounds, wars, period = results[:SIZES, 0].tolist()
    decks = [reading.deck(batch.games[0], seat) for seat in range(match.rules.players)]
    return Game(
        OUTCOMES[status], taker if status == WIN else None, rounds, wars, decks, period or None
    )


def simulate(
    players: Sequence[PlayerLike],
    games: int = 10_000,
    rules: Rules | str = "paper",
    seed: int = 0,
    workers: int = 1,
    decks: Decks | None = None,
) -> Games:
    """Play the first `games` games of `seed` on `workers` threads."""
    match = Match(players, rules, seed, decks)
    games = whole("games", games, 1, MAX_SIMULATED_GAMES)
    workers = whole("workers", workers, 1, MAX_WORKERS)
    results, chunk = match.blank_results(games), match.chunk
    if not any(isinstance(player, Policy) for player in match.players):
        chunk = min(chunk, -(-games // workers))  # a model's rounding can change with its batch

    def play_chunk(first: int) -> None:
        results[:, first : first + chunk] = match.results(first, min(chunk, games - first))

    jobs = ((play_chunk, first) for first in range(0, games, chunk))
    if workers == 1:
        for _, first in jobs:
            play_chunk(first)
    else:
        with ThreadPoolExecutor(workers) as threads:
            list(in_order(threads, jobs, 2 * workers))
    return Games(results)


def in_order(executor: Executor, jobs: Iterable[tuple[Any, ...]], ahead: int) -> Iterator[Any]:
    """Yield the result of each (function, *arguments), with at most `ahead` of them submitted."""
    pending: deque[Future[Any]] = deque()
    try:
        for job in jobs:
            pending.append(executor.submit(*job))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
