"""The memory benchmark's baselines: tune, train and score them.

Each result is a file in results/recall/, and is not made again while it is there. So the study
goes on where it stopped, and copies that are given different cells may run side by side.
"""

import runpy
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any

from results.studies import recall_tables
from results.studies.recall_tables import FLOOR, GENERAL, LEARNERS, SETTINGS, Results
from results.studies.timings import CHECKOUT
from war_gym import cli, score, solve
from war_gym.engine import ACTIONS, STRATEGIES
from war_gym.extras import require
from war_gym.files import write_json
from war_gym.limits import check_choice
from war_gym.players.learned.storage import CURVE
from war_gym.players.lookup import get_players
from war_gym.protocol import SOLVED_TASK, task_rules
from war_gym.scoring.method import TASK_NAMES
from war_gym.training.curve import read_curve
from war_gym.training.folders import started_runs
from war_gym.training.recurrent.options import RecurrentOptions
from war_gym.training.run import TRAINING_SEEDS

SCRIPT = "train/recurrent.py"
TUNING_RATES, TUNING_SEED, TUNING_ROUNDS = (3e-3, 6e-3), 1000, 1_000_000
SEEDS = "--seed", "1", "--seeds", "3"
CURVES = "--checkpoint-every", "2000000", "--test-games", "4000"
Work = tuple[Path, Callable[[], Any]]  # a result's file, and what makes its JSON


@dataclass
class Options:
    """Tune, train and score the memory benchmark's baselines, and write their tables.

    Example: python -m results.studies.recall --tasks Easy --opponents SMF --learners gru
    """

    tasks: tuple[str, ...] = tuple(TASK_NAMES)
    """Any of Easy, Medium and Hard."""
    opponents: tuple[str, ...] = SETTINGS
    """SMF, all, or both."""
    learners: tuple[str, ...] | None = None
    """Rows of the table. By default all on Easy and Medium against SMF, and elsewhere the floor
    and the best two of those."""
    runs: Path = Path("runs/recall")
    """The folder for the runs."""
    out: Path = Path("results/recall")
    """The folder for the results."""


def main() -> None:
    options = cli.parse(Options)
    require("train")
    from filelock import FileLock

    options.runs.mkdir(parents=True, exist_ok=True)
    for path, make in _work(options, results := Results(options.out)):
        with FileLock(options.runs / f".{path.stem}"):
            if not path.exists():
                cli.say(f"Making {path}")
                write_json(path, make())
    if options.out.resolve() == CHECKOUT / "results/recall":
        recall_tables.publish(results)


def _work(options: Options, results: Results) -> Iterator[Work]:
    opponents = [check_choice("opponent", each, SETTINGS) for each in options.opponents]
    tasks = [check_choice("task", each, TASK_NAMES) for each in options.tasks]
    asked = [check_choice("learner", each, LEARNERS) for each in options.learners or ()]
    for opponent, task in product(opponents, tasks):
        yield results.path(task, opponent, "untrained"), partial(_untrained, task, opponent)
        learners = asked or list(LEARNERS)
        if not asked and (opponent != "SMF" or task == "Hard"):
            learners = [FLOOR, *sorted(GENERAL, key=results.merit, reverse=True)[:2]]
        for learner in learners:
            yield results.path("tuning", learner), partial(_tuning, learner)
            tried = results.read("tuning", learner)
            flags = "--env", TASK_NAMES[task], "--opponent", opponent, *LEARNERS[learner].flags
            flags += "--learning-rate", max(tried, key=tried.__getitem__), *SEEDS, *CURVES
            path = results.path(task, opponent, learner)
            yield path, partial(_trained, flags, options.runs / path.stem, opponent)


def _tuning(name: str) -> dict[str, float]:
    """By learning rate, the win rate in the last quarter of a short run on Easy."""
    import torch

    from war_gym.training.recurrent.network import Network

    torch.set_num_threads(1)
    learn, found, learner = runpy.run_path(str(CHECKOUT / SCRIPT))["updates"], {}, LEARNERS[name]
    for rate in TUNING_RATES:
        options = RecurrentOptions(
            memory=learner.memory, track=learner.track, width=learner.width, learning_rate=rate
        )
        options.check()
        torch.manual_seed(TUNING_SEED)
        network, count = Network(options), TUNING_ROUNDS // (options.rollout * options.num_envs)
        optimizer = torch.optim.Adam(network.parameters(), fused=True)
        updates = learn(network, optimizer, options, "SMF", TRAINING_SEEDS + TUNING_SEED)
        wins = []
        for done in range(count):
            optimizer.param_groups[0]["lr"] = options.falling_rate(1 - done / count)
            wins.append(next(updates)["games/win_rate"])
        found[str(rate)] = round(mean(wins[-count // 4 :]), 4)
    return found


def _trained(flags: tuple[str, ...], folder: Path, opponent: str) -> dict[str, Any]:
    words = ["--resume"] if started_runs(folder) else flags
    subprocess.run([sys.executable, CHECKOUT / SCRIPT, *words, "--out", folder], check=True)
    scored = score(folder, opponent=opponent).as_json()["scores"][0]
    curves = [read_curve(run / CURVE) for run in started_runs(folder)]
    return {
        "command": " ".join(["python", SCRIPT, *flags]),
        **{key: scored[key] for key in ("win_rate", "regret", "unfinished", "by_opponent")},
        "by_seed": list(scored["by_seed"].values()),
        "curve_rounds": [point["steps"] for point in curves[0]],
        "curves": [[point["win_rate"] for point in curve] for curve in curves],
    }


def _untrained(task: str, opponent: str) -> dict[str, Any]:
    """The fixed rules' win rates, and the ceiling."""
    names = [each.name for each in get_players(opponent)]
    fixed = {
        each: score(each, task, opponent).win_rate.value for each in (*STRATEGIES, "RuleOfThumb")
    }
    exact = [each for each in names if TASK_NAMES[task] == SOLVED_TASK and each in ACTIONS[1:]]
    best = [solve(task_rules(SOLVED_TASK), each).win_rate for each in exact]
    source = "the exact optimum" if exact else "Counter's search"
    if searched := [each for each in names if each not in exact]:
        best += map(float, score("Counter", task, searched).by_opponent.values())
        source += " if told the opponent, and Counter's search against Random" * bool(exact)
    return {"fixed": fixed, "ceiling": {"win_rate": round(mean(best), 6), "source": source}}


if __name__ == "__main__":
    cli.run(main)
