"""The memory benchmark's baselines: tune, probe, train and score them, and measure the floors.

Each result is a file, which is not made again while it is there and current. So the study goes on
where it stopped, and copies that are given different parts may run side by side.
"""

import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean

from results.studies import recall_tables
from results.studies.recall_results import (
    COMPARED_TRACKS,
    PROBED_SUITS,
    VARIANTS,
    Cell,
    Column,
    Results,
)
from results.studies.timings import CHECKOUT
from war_gym import Estimate, cli, compare, score, solve
from war_gym.engine import ACTIONS, STRATEGIES
from war_gym.extras import require
from war_gym.files import write_json
from war_gym.limits import check_choice
from war_gym.players.lookup import get_players
from war_gym.probing.options import ProbeOptions
from war_gym.probing.results import as_json
from war_gym.protocol import MIN_SEEDS, SETTINGS, SOLVED_TASK, task_rules
from war_gym.scoring.method import TASK_NAMES
from war_gym.training.folders import started_runs
from war_gym.training.recurrent.catalogue import GENERAL_MEMORIES, WINDOWED

PARTS = ("tuning", "probe", "runs", "variants", "floors", "ceilings")
COMPILED = ("deltanet", "transformer", "clocks")  # the memories that --compile speeds up
FIRST_SEED = 1
CURVES = "--checkpoint-every", "2000000", "--test-games", "4000"
# A floor is chosen on one seed's deals, and measured on another's. The games are for all opponents.
CHOOSING_SEED, CHOOSING_GAMES = 1000, 18_000
MEASURING_SEED, MEASURING_GAMES = 1, 90_000
# A floor is no baseline, so its network may have more rounds than the budget, and the meets target.
FLOOR_RUN = "--memory", "none", "--learning-rate", "0.003", "--steps", "30000000"
COUNTER_GAMES = {"Easy": None, "Medium": None, "Hard": 1000}  # of the test, as its search is slow
Work = tuple[Path, Callable[[], object]]  # a result's file, and what writes it


@dataclass
class Options:
    """Make the results of the memory benchmark that are missing, and write the manual's tables.

    Example: python -m results.studies.recall --parts runs --tasks Medium --memories gru clocks
    """

    parts: tuple[str, ...] = PARTS
    """Any of tuning, probe, runs, variants, floors and ceilings. After tuning, copy each best
    rate to war_gym/training/recurrent/catalogue.py."""
    memories: tuple[str, ...] | None = None
    """By default, those of the manual's tables."""
    tasks: tuple[str, ...] = tuple(TASK_NAMES)
    """Any of Easy, Medium and Hard."""
    opponents: tuple[str, ...] = SETTINGS
    """SMF, all, or both."""
    tracks: tuple[str, ...] = COMPARED_TRACKS
    """guided, standard, or both."""
    suits: tuple[int, ...] = tuple(PROBED_SUITS)
    """The decks on which the probe trains."""
    runs: Path = Path("runs/recall")
    """The folder for the runs."""

    def check(self) -> None:
        self.parts = tuple(check_choice("part", each, PARTS) for each in self.parts)
        self.tasks = tuple(check_choice("task", each, TASK_NAMES) for each in self.tasks)
        self.opponents = tuple(check_choice("opponent", each, SETTINGS) for each in self.opponents)
        self.tracks = tuple(check_choice("track", each, COMPARED_TRACKS) for each in self.tracks)
        for suits in self.suits:
            check_choice("number of suits", str(suits), list(map(str, PROBED_SUITS)))
        if self.memories:
            self.memories = tuple(
                check_choice("memory", it, GENERAL_MEMORIES) for it in self.memories
            )


def main() -> None:
    options, results = cli.parse(Options), Results()
    options.check()
    require("train")
    memories = options.memories or GENERAL_MEMORIES
    if "tuning" in options.parts:
        _make_missing((results.path("tuning", it), partial(_tune, results, it)) for it in memories)
    for suits in options.suits if "probe" in options.parts else ():
        _probe(memories, suits)
    for cell in _cells(options) if "runs" in options.parts else ():
        _train_and_score(results, options.runs, cell)
    for cell in VARIANTS if "variants" in options.parts else ():
        if cell.memory in memories and cell.column.task in options.tasks:
            _train_and_score(results, options.runs, cell)
    for task, opponent in product(options.tasks, options.opponents):
        work: list[Work] = []
        if "floors" in options.parts:
            path = results.path(task, opponent, "floor")
            work.append((path, partial(_floor, path, options.runs, task, opponent)))
        if "ceilings" in options.parts:
            path = results.path(task, opponent, "ceiling")
            work.append((path, partial(_ceiling, path, task, opponent)))
        _make_missing(iter(work))
    recall_tables.publish(Results())


def _make_missing(work: Iterator[Work]) -> None:
    for path, make in work:
        if not path.exists():
            cli.say(f"Making {path.name}")
            make()


def _run(script: str, *words: object) -> None:
    subprocess.run([sys.executable, CHECKOUT / "train" / script, *map(str, words)], check=True)


def _train(folder: Path, flags: list[str], compiled: bool = False) -> None:
    """Start a run with these flags, or go on with the one that is in `folder`."""
    words = ["--resume"] if started_runs(folder) else flags
    _run("recurrent.py", *words, *["--compile"] * compiled, "--out", folder)


def _tune(results: Results, memory: str) -> None:
    _run("tune.py", "--memory", memory, "--json", results.path("tuning", memory))


def _probe(memories: tuple[str, ...], suits: int) -> None:
    """Each result is what `war-gym probe` gives for that one memory and test."""
    from war_gym.probing.experiment import run_probe

    memories_by_tests: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for memory in memories:
        missing = [
            size
            for size in PROBED_SUITS[suits]
            if not Results.probe_path(memory, suits, size).exists()
        ]
        if memory in WINDOWED:  # a larger test widens the window, so it needs its own training
            for size in missing:
                memories_by_tests[(size,)].append(memory)
        elif missing:
            memories_by_tests[tuple(missing)].append(memory)
    for tests, alike in memories_by_tests.items():
        options = ProbeOptions(tuple(alike), (), (suits,), tests, MIN_SEEDS, FIRST_SEED)
        for result in run_probe(options):
            path = Results.probe_path(result.memory, suits, result.test_suits)
            write_json(path, as_json([result]))


def _cells(options: Options) -> Iterator[Cell]:
    """The results are read again for each column, since Hard's memories depend on Medium's."""
    for column in map(Column._make, product(options.tasks, options.opponents, options.tracks)):
        memories = options.memories or Results().memories_in(column)
        yield from (Cell(column, memory) for memory in memories)


def _train_and_score(results: Results, runs: Path, cell: Cell) -> None:
    if results.is_current(cell):
        return
    (task, opponent, track), path = cell.column, results.published_path(*cell.column, cell.name)
    folder = runs / path.stem
    cli.say(f"Making {path.name}")
    flags = ["--track", track, "--env", TASK_NAMES[task], "--opponent", opponent]
    flags += "--memory", cell.memory, "--seed", str(FIRST_SEED), "--seeds", str(MIN_SEEDS), *CURVES
    # These are spelled out, so that the row's command stays right when a default changes.
    flags += (str(word) for setting in cell.settings().items() for word in setting)
    _train(folder, flags, compiled=cell.memory in COMPILED)
    score(folder, opponent=opponent, name=cell.name).save(path)


def _floor(path: Path, runs: Path, task: str, opponent: str) -> None:
    """The candidates are the fixed rules, and a network without memory that is trained for this."""
    folder = runs / f"{task}-{opponent}-longer-none".lower() / f"seed-{FIRST_SEED}"
    flags = ["--env", TASK_NAMES[task], "--opponent", opponent, "--seed", str(FIRST_SEED)]
    _train(folder, [*flags, *FLOOR_RUN, "--checkpoint-every", "10000000"])
    sources = {name: f"the fixed rule {name}" for name in (*STRATEGIES, "RuleOfThumb")}
    sources[cli.path_word(folder)] = "a network without memory, trained past the budget"

    def win_rate(player: str, games: int, seed: int) -> Estimate:
        each, rules = games // len(get_players(opponent)), task_rules(TASK_NAMES[task])
        result = compare(player, opponent, each, rules, seed)
        return result.mean_win_rate(result.players[0])

    tried = {player: win_rate(player, CHOOSING_GAMES, CHOOSING_SEED) for player in sources}
    best = max(tried, key=tried.__getitem__)
    value, low, high = (round(each, 5) for each in win_rate(best, MEASURING_GAMES, MEASURING_SEED))
    candidates = {"/".join(Path(name).parts[-2:]): round(rate, 5) for name, rate in tried.items()}
    floor = {"win_rate": value, "source": sources[best], "low": low, "high": high}
    write_json(path, floor | {"candidates": candidates})


def _ceiling(path: Path, task: str, opponent: str) -> None:
    names = [each.name for each in get_players(opponent)]
    exact = [each for each in names if TASK_NAMES[task] == SOLVED_TASK and each in ACTIONS[1:]]
    best = [solve(task_rules(SOLVED_TASK), each).win_rate for each in exact]
    source = "the exact optimum" if exact else "Counter's search"
    if searched := [each for each in names if each not in exact]:
        searching = score("Counter", task, searched, COUNTER_GAMES[task])
        best += map(float, searching.by_opponent.values())
        source += " if told the opponent, and Counter's search against Random" * bool(exact)
    write_json(path, {"win_rate": round(mean(best), 6), "source": source})


if __name__ == "__main__":
    cli.run(main)
