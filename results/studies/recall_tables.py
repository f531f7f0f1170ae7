"""From the benchmark's results to the floors and ceilings of `score`, and the manual's tables."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from scipy import stats

from results.studies import recall_and_wins
from results.studies.pages import fill, markdown
from results.studies.recall_results import (
    BEST_THREE,
    EVERY_MEMORY,
    MEDIUM,
    MEDIUM_SUITS,
    NO_HINDSIGHT,
    NOT_RUN,
    PROBED_SUITS,
    QUICK_CHECK,
    TRIALS,
    WARMED_UP,
    Cell,
    Column,
    Results,
)
from results.studies.timings import CHECKOUT
from war_gym import cli
from war_gym.arena.estimate import Estimate, percent, points
from war_gym.engine import ACTIONS
from war_gym.files import write_json
from war_gym.probing.figure import probe_figure
from war_gym.probing.options import deck_rules
from war_gym.protocol import SETTINGS, task_rules
from war_gym.reports import figures
from war_gym.scoring.comparing import difference
from war_gym.scoring.figure import curves_figure
from war_gym.scoring.method import TASK_NAMES
from war_gym.scoring.result import Result
from war_gym.training.recurrent.catalogue import GENERAL_MEMORIES

NEVER_MET = ("Casual", "HighFirst", "LowFirst")
BENCHMARK, FINDINGS, README = (
    CHECKOUT / page for page in ("docs/benchmark.md", "docs/findings.md", "README.md")
)


def publish(results: Results) -> None:
    write_json(CHECKOUT / "war_gym/scoring/references.json", references(results))
    for (page, name), make in TABLES.items():
        fill(page, name, make(results))
    medium = (results.row(*it, name) for it in MEDIUM for name in GENERAL_MEMORIES)
    figures.save(curves_figure(list(filter(None, medium))), results.folder / "curves.png")
    figures.save(probe_figure(results.probes), results.folder / "probe.png")
    figures.save(recall_and_wins.figure(results), results.folder / "recall-and-wins.png")


def references(results: Results) -> dict[str, Any]:
    return {
        task: {opponent: results.references(name, opponent) for opponent in SETTINGS}
        for name, task in TASK_NAMES.items()
    }


def probe_table(results: Results) -> str:
    tests = [(suits, suits) for suits in PROBED_SUITS]
    tests += [(suits, size) for suits, sizes in PROBED_SUITS.items() for size in sizes[1:]]

    def title(suits: int, test_suits: int) -> str:
        trained = f", trained on {deck_rules(suits).cards}" * (suits != test_suits)
        return f"{deck_rules(test_suits).cards} cards{trained}"

    rows = [
        [f"`{name}`", *(_recall(results, name, *it) for it in tests)] for name in GENERAL_MEMORIES
    ]
    return markdown(["Memory", *(title(*each) for each in tests)], rows)


def wins_table(columns: Sequence[Column], results: Results) -> str:
    """The columns are ones that have the same memories."""
    rows = [
        [f"`{name}`", *(_won(results, column, name) for column in columns)]
        for name in results.memories_in(columns[0])
    ]
    for end in ("floor", "ceiling"):
        rates = (results.read(each.task, each.opponent, end)["win_rate"] for each in columns)
        rows.append([end.capitalize(), *(f"{rate:.1%}" for rate in rates)])
    titles = (f"{task} against {opponent}, {track}" for task, opponent, track in columns)
    return markdown(["Memory", *titles], rows)


def variants_table(cells: Sequence[Cell], change: str, results: Results) -> str:
    def line(cell: Cell) -> list[str]:
        varied, usual = (results.row(*cell.column, name) for name in (cell.name, cell.memory))
        return [f"`{cell.memory}`", _won(results, cell.column, cell.name), _gain(varied, usual)]

    return markdown(["Memory", f"Wins {change}", "Points over the defaults"], map(line, cells))


def gaps_table(results: Results) -> str:
    def on_both_tracks(name: str) -> list[Result | None]:
        return [results.row(*column, name) for column in MEDIUM]

    def line(name: str) -> list[str]:
        guided, standard = on_both_tracks(name)
        over_gru = (
            ["", ""] if name == "gru" else map(_gain, (guided, standard), on_both_tracks("gru"))
        )
        return [f"`{name}`", *over_gru, _gain(guided, standard)]

    header = "Memory", "Guided, less the GRU", "Standard, less the GRU", "Guided less standard"
    return markdown(header, map(line, GENERAL_MEMORIES))


def trials_table(results: Results) -> str:
    """Each seed plays its own deals, so Student's t over the seeds covers the deals too."""

    def by_seed(trial: str) -> list[float]:
        return list(results.read("trial", trial).get("win_rates", {}).values())

    def line(trial: str, change: str) -> list[str]:
        rates, defaults = by_seed(trial), by_seed("defaults")
        if not (rates and defaults):
            return [change, NOT_RUN, NOT_RUN]
        won = Estimate(mean(rates), *stats.ttest_1samp(rates, 0).confidence_interval())
        if trial == "defaults":
            return [change, percent(won), ""]
        ends = stats.ttest_ind(rates, defaults, equal_var=False).confidence_interval()
        return [change, percent(won), points(Estimate(won - mean(defaults), *ends))]

    return markdown(["Change", "Wins", "Points gained"], (line(*it) for it in TRIALS.items()))


def references_table(results: Results) -> str:
    def line(task: str, opponent: str) -> list[str]:
        floor, ceiling = (results.read(task, opponent, end) for end in ("floor", "ceiling"))
        rate = Estimate(floor["win_rate"], floor["low"], floor["high"])
        ends = (
            f"{percent(rate)}, {floor['source']}",
            f"{ceiling['win_rate']:.1%}, {ceiling['source']}",
        )
        return [f"{task} against {opponent}", *ends]

    return markdown(
        ["Task", "Floor", "Ceiling"], (line(*it) for it in product(TASK_NAMES, SETTINGS))
    )


def tuning_table(results: Results) -> str:
    tuned = {name: results.read("tuning", name) for name in GENERAL_MEMORIES}
    rates = sorted(
        {rate for each in tuned.values() for rate in each.get("win_rates", ())}, key=float
    )

    def cell(found: dict[str, Any], rate: str) -> str:
        if rate not in found.get("win_rates", ()):
            return ""
        won = f"{found['win_rates'][rate]:.1%}"
        return f"**{won}**" if float(rate) == found["learning_rate"] else won

    rows = (
        [f"`{name}`", *(cell(found, it) for it in rates)] for name, found in tuned.items() if found
    )
    return markdown(["Learning rate", *rates], rows)


def shipped_table(results: Results) -> str:
    optimum = results.read("Easy", "Counter")["optimum"]

    def line(opponent: str) -> list[str]:
        players = product(TASK_NAMES, ("shipped", "Counter"))
        cells = [percent(results.by_opponent(*each)[opponent]) for each in players]
        cells.insert(2, f"{optimum[opponent]:.1%}" if opponent in optimum else "")
        return [opponent + ", never met" * (opponent in NEVER_MET), *cells]

    header = [name for task in TASK_NAMES for name in (f"Recall-{task}", "Counter")]
    header.insert(2, "Optimum, if told")
    return markdown(["Against", *header], map(line, (*ACTIONS[1:], ACTIONS[0], *NEVER_MET)))


def regret_table(results: Results) -> str:
    def line(player: str, found: dict[str, Any]) -> list[str]:
        first, *later = 100 * np.multiply(found["regret"], found["choices_a_game"])
        return [player, f"{first:.1f}", f"{sum(later):.1f}"]

    header = "Points of regret in a game", "Before the opponent's first pick-up", "After it"
    return markdown(header, (line(*each) for each in results.read("Easy", "choices").items()))


def readme_table(results: Results) -> str:
    def line(name: str, title: str) -> list[str]:
        wins = (_won(results, column, name) for column in MEDIUM)
        return [title, _recall(results, name, MEDIUM_SUITS, MEDIUM_SUITS), *wins]

    titles = {"none": "No memory", "gru": "GRU", "clocks": "Attention with learned clocks"}
    header = f"{task_rules(TASK_NAMES['Medium']).cards} cards", "Recall", "Guided", "Standard"
    return markdown(header, (line(*each) for each in titles.items()))


def _recall(results: Results, memory: str, suits: int, test_suits: int) -> str:
    found = results.probe(memory, suits, test_suits)
    return percent(found.estimate) if found else NOT_RUN


def _won(results: Results, column: Column, name: str) -> str:
    return percent(row.win_rate) if (row := results.row(*column, name)) else NOT_RUN


def _gain(row: Result | None, baseline: Result | None) -> str:
    return points(difference(row, baseline).win_rate) if row and baseline else NOT_RUN


TABLES: dict[tuple[Path, str], Callable[[Results], str]] = {
    (BENCHMARK, "probe"): probe_table,
    (BENCHMARK, "every memory"): partial(wins_table, EVERY_MEMORY),
    (BENCHMARK, "best three"): partial(wins_table, BEST_THREE),
    (BENCHMARK, "quick check"): partial(wins_table, [QUICK_CHECK]),
    (FINDINGS, "recall and wins"): recall_and_wins.table,
    (FINDINGS, "gaps"): gaps_table,
    (FINDINGS, "hindsight"): partial(variants_table, NO_HINDSIGHT, "without hindsight"),
    (FINDINGS, "warm-up"): partial(variants_table, WARMED_UP, "with the warm-up and the weights"),
    (FINDINGS, "trials"): trials_table,
    (BENCHMARK, "references"): references_table,
    (BENCHMARK, "tuning"): tuning_table,
    (BENCHMARK, "shipped"): shipped_table,
    (FINDINGS, "not knowing"): regret_table,
    (README, "recall"): readme_table,
}

if __name__ == "__main__":
    cli.run(lambda: publish(Results()))
