"""Players against opponents, on the same deals and from every seat."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from war_gym.arena import statistics as column
from war_gym.arena.matches import Match, in_order
from war_gym.arena.statistics import Estimate, Totals
from war_gym.engine.state import DRAW, WIN
from war_gym.engine.unwatched import ROUNDS, SIZES, STATUS
from war_gym.limits import MAX_EVALUATED_GAMES, MAX_WORKERS, checked_seed, whole
from war_gym.players.base import Player
from war_gym.players.lookup import PlayersLike, get_players
from war_gym.players.policy import Policy
from war_gym.rules import Rules, as_rules

Progress = Callable[[int, int], None]  # called with the games played, and the games in all
JOBS_AHEAD = 256  # enough to keep a cluster busy, and few enough to keep memory flat


@dataclass(frozen=True)
class Pairing:
    """How one player did against one opponent, who took all the other seats."""

    player: str
    opponent: str
    totals: Totals

    @property
    def games(self) -> int:
        return self.totals.count(column.GAMES)

    @property
    def wins(self) -> int:
        return self.totals.count(column.WINS)

    @property
    def losses(self) -> int:
        return self.totals.count(column.LOSSES)

    @property
    def draws(self) -> int:
        return self.totals.count(column.DRAWS)

    @property
    def unfinished(self) -> int:
        return self.totals.count(column.UNFINISHED)

    @property
    def win_rate(self) -> Estimate:
        """Out of all games."""
        return self.totals.rate(column.WINS)

    @property
    def finished_win_rate(self) -> Estimate:
        """Out of the games that finished, as the paper counts."""
        return self.totals.rate(column.WINS, column.FINISHED)

    @property
    def unfinished_rate(self) -> Estimate:
        return self.totals.rate(column.UNFINISHED)

    @property
    def mean_rounds(self) -> Estimate:
        """Of the games that finished."""
        return self.totals.mean(column.ROUNDS, column.FINISHED)


@dataclass(frozen=True)
class Evaluation:
    seed: int
    rules: Rules
    pairings: list[Pairing]
    views: dict[str, str] = field(default_factory=dict)  # of the players that are models

    @property
    def players(self) -> list[str]:
        return list(dict.fromkeys(pairing.player for pairing in self.pairings))

    @property
    def opponents(self) -> list[str]:
        return list(dict.fromkeys(pairing.opponent for pairing in self.pairings))

    def pairing(self, player: str, opponent: str) -> Pairing:
        return {(each.player, each.opponent): each for each in self.pairings}[player, opponent]

    def mean_win_rate(self, player: str) -> Estimate:
        """Over the opponents, who all met the same deals."""
        return column.pooled_rate([each.totals for each in self.pairings if each.player == player])


def compare(
    players: PlayersLike,
    opponents: PlayersLike = "all",
    games: int = 1000,
    rules: Rules | str = "paper",
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Play each player against each opponent. `games` is rounded up to a whole number of deals."""
    pairs = list(product(labelled(players).items(), labelled(opponents).items()))
    return play_pairs(pairs, games, rules, seed, workers, executor, progress)


def labelled(players: PlayersLike) -> dict[str, Player]:
    """Give each player a label of its own, numbering those that share a name."""
    found: dict[str, Player] = {}
    for player in get_players(players):
        label, copy = player.label, 1
        while label in found:
            copy += 1
            label = f"{player.label} #{copy}"
        found[label] = player
    return found


def play_pairs(
    pairs: Sequence[tuple[tuple[str, Player], tuple[str, Player]]],
    games: int = 1000,
    rules: Rules | str = "paper",
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    rules, seed = as_rules(rules), checked_seed(seed)
    seats = rules.players
    deals = -(-whole("games", games, 1, MAX_EVALUATED_GAMES) // seats)
    workers = whole(
        "workers", workers if workers is not None else os.cpu_count() or 1, 1, MAX_WORKERS
    )
    seatings = [
        [
            Match([player if seat == own else opponent for seat in range(seats)], rules, seed)
            for own in range(seats)
        ]
        for (_, player), (_, opponent) in pairs
    ]

    def jobs() -> Iterator[tuple[object, ...]]:
        for index, matches in enumerate(seatings):
            chunk = matches[0].chunk
            for first in range(0, deals, chunk):
                yield _play_deals, index, matches, first, min(chunk, deals - first)

    totals, played = [Totals()] * len(pairs), 0
    threads = ThreadPoolExecutor(workers)  # it starts none until it is given a job
    try:
        for index, part in in_order(
            executor or threads, jobs(), JOBS_AHEAD if executor else 16 * workers
        ):
            totals[index] += part
            played += part.deals * seats
            if progress:
                progress(played, deals * seats * len(pairs))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)  # so that Ctrl-C is heard at once
    labels = [(player, opponent) for (player, _), (opponent, _) in pairs]
    pairings = [Pairing(*pair, total) for pair, total in zip(labels, totals, strict=True)]
    views = {label: each.view for pair in pairs for label, each in pair if isinstance(each, Policy)}
    return Evaluation(seed, rules, pairings, views)


def _play_deals(index: int, matches: list[Match], first: int, deals: int) -> tuple[int, Totals]:
    """`matches[seat]` has the player in that seat. A player left with no cards has lost."""
    rows = np.zeros((deals, column.COLUMNS), np.int64)
    for seat, match in enumerate(matches):
        results = match.results(first, deals)
        won, drawn = results[STATUS] == WIN, results[STATUS] == DRAW
        holding, finished = results[SIZES + seat] > 0, won | drawn
        rows[:, column.GAMES] += 1
        rows[:, column.WINS] += won & holding
        rows[:, column.LOSSES] += ~holding
        rows[:, column.DRAWS] += drawn & holding
        rows[:, column.UNFINISHED] += ~finished & holding
        rows[:, column.FINISHED] += finished
        rows[:, column.ROUNDS] += finished * results[ROUNDS]
    return index, Totals.of(rows, first)
