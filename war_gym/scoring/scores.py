"""Play a method on the benchmark's test deals."""

import json
from importlib.resources import files
from itertools import product

import numpy as np

from war_gym.arena.estimate import Estimate
from war_gym.arena.evaluation import labelled
from war_gym.arena.matches import Match
from war_gym.arena.statistics import mean_of, over_seeds, rate_of
from war_gym.cluster import in_order
from war_gym.engine import ACTIONS, Array, Solution, stoppable_threads
from war_gym.limits import check_int, checked_workers
from war_gym.players.base import Fixed, Player
from war_gym.players.lookup import PlayersLike
from war_gym.players.optimal import solve
from war_gym.progress import progress_bar
from war_gym.protocol import SOLVED_TASK, TEST_GAMES, TEST_SEED, task_rules
from war_gym.rules import Rules
from war_gym.scoring.method import Method
from war_gym.scoring.regret import play_with_regret
from war_gym.scoring.report import Reference, Report

REFERENCES = files("war_gym.scoring") / "references.json"


def score(
    agents: PlayersLike,
    task: str | None = None,
    opponent: PlayersLike = "SMF",
    games: int | None = None,
    workers: int | None = None,
) -> Report:
    """Score one method on the memory benchmark's test deals, each played from both seats.

    Args:
        agents: A run, a sweep, a built-in name or a `Policy`; or a list of one method's seeds.
        task: A recall task's id, or Easy, Medium or Hard. By default the agents' own, or Easy.
        opponent: "SMF" or "all", the benchmark's two settings. Any other players may be named, but
            have no floor or ceiling. Several count equally.
        games: Play only the first so many of the test's games against each opponent.
        workers: Threads; by default one for each core.

    Returns:
        The win rate, the normalised score, each opponent and seed, and on Easy the regret.

    Examples:
        >>> report = score("HighFirst", "Medium", games=200)
        >>> report.win_rate.low < 0.57 < report.win_rate.high
        True
    """
    return score_method(Method(agents), task, opponent, games, workers)


def score_method(
    method: Method, task: str | None, opponent: PlayersLike, games: int | None, workers: int | None
) -> Report:
    task, opponents = method.task(task), labelled(opponent)
    most, rules = TEST_GAMES[task], task_rules(task)
    deals = -(-check_int("games", most if games is None else games, 1, most) // 2)
    workers = checked_workers(workers)
    for player in (*method.seeds.values(), *opponents.values()):
        player.check(rules)
    fixed = [each.name if isinstance(each, Fixed) else None for each in opponents.values()]
    setting = "all" if sorted(map(str, fixed)) == sorted(ACTIONS) else ", ".join(opponents)
    solution = None
    if task == SOLVED_TASK and len(fixed) == 1 and fixed[0] in ACTIONS[1:]:
        solution = solve(rules, str(fixed[0]), orders="any").solution(rules)
    wins, unfinished, regrets = _play(
        method, [*opponents.values()], rules, deals, solution, workers
    )

    win_rate = over_seeds(wins.mean(axis=1), rate_of)
    known = json.loads(REFERENCES.read_bytes()).get(task, {}).get(setting, {}) if all(fixed) else {}
    floor, ceiling = (Reference(**known[end]) if known else None for end in ("floor", "ceiling"))
    normalized = None
    if floor and ceiling:
        span = ceiling.win_rate - floor.win_rate
        normalized = Estimate(*((each - floor.win_rate) / span for each in win_rate))
    by_opponent = [over_seeds(each, rate_of) for each in wins.swapaxes(0, 1)]
    return Report(
        name=method.name,
        task=task,
        opponent=setting,
        games=2 * deals,
        training=method.training,
        win_rate=win_rate,
        normalized=normalized,
        regret=over_seeds(regrets[:, 0], mean_of) if solution else None,
        unfinished=float(unfinished.mean()),
        by_opponent=dict(zip(opponents, by_opponent, strict=True)),
        by_seed=dict(zip(method.seeds, map(rate_of, wins.mean(axis=1)), strict=True)),
        floor=floor,
        ceiling=ceiling,
    )


def _play(
    method: Method,
    opponents: list[Player],
    rules: Rules,
    deals: int,
    solution: Solution | None,
    workers: int,
) -> Array:
    """Wins, unfinished games and regrets. Each goes by seed, opponent and deal, over both seats."""
    shares = np.zeros((3, len(method.seeds), len(opponents), 2, deals))

    def play(match: Match, seat: int, first: int, out: Array) -> int:
        if solution:
            results, out[2] = play_with_regret(match, seat, solution, first, out.shape[1])
        else:
            results = match.results(first, out.shape[1])
        out[0] = results.winner == seat
        out[1] = ~(results.ended_in("win") | results.ended_in("draw"))
        return out.shape[1]

    jobs = []
    players = enumerate(method.seeds.values())
    for (seed, player), (other, opponent), seat in product(players, enumerate(opponents), (0, 1)):
        match = Match([opponent, player] if seat else [player, opponent], rules, TEST_SEED)
        for first in range(0, deals, match.chunk):
            out = shares[:, seed, other, seat, first : first + match.chunk]
            jobs.append((play, match, seat, first, out))
    done = 0
    with stoppable_threads(workers) as threads, progress_bar("Scoring") as show:
        for played in in_order(threads, jobs, 2 * workers):
            show(done := done + played, shares[0].size, method.name)
    return shares.mean(axis=3)
