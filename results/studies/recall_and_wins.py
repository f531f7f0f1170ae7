"""Whether the memories that recall more also win more, on Medium against SMF."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import kendalltau

from results.studies.pages import markdown
from results.studies.recall_results import (
    MEDIUM,
    MEDIUM_SUITS,
    NOT_RUN,
    PROBED_SUITS,
    Column,
    Results,
)
from war_gym import Estimate
from war_gym.probing.figure import memory_styles
from war_gym.probing.options import deck_rules
from war_gym.reports.figures import error_bars, legend, new_figure
from war_gym.training.recurrent.catalogue import GENERAL_MEMORIES, WINDOWED

RECURRENT = tuple(name for name in GENERAL_MEMORIES if name not in ("none", *WINDOWED))


def table(results: Results) -> str:
    """Kendall's rank correlation, with the exact two-sided p-value."""

    def cell(memories: Sequence[str], suits: int, column: Column) -> str:
        pairs = _pairs(results, memories, suits, column)
        if len(pairs) < len(memories):
            return NOT_RUN
        recalls, wins = np.array([(one.value, other.value) for one, other in pairs.values()]).T
        found = kendalltau(recalls, wins, method="exact")
        return f"{found.statistic:+.2f} (p = {found.pvalue:.2g})"

    def line(title: str, memories: Sequence[str], suits: int) -> list[str]:
        cells = (cell(memories, suits, column) for column in MEDIUM)
        return [title, f"{deck_rules(suits).cards} cards", *cells]

    rows = [line("All", GENERAL_MEMORIES, suits) for suits in PROBED_SUITS]
    rows.append(line("The recurrent ones", RECURRENT, MEDIUM_SUITS))
    return markdown(["Memories", "Recall with", "Guided wins", "Standard wins"], rows)


def figure(results: Results) -> Figure:
    drawn, styles = new_figure(9.5, 3.8), memory_styles(GENERAL_MEMORIES)
    panels = drawn.subplots(1, len(MEDIUM), sharex=True, sharey=True)
    for axes, column in zip(panels, MEDIUM, strict=True):
        for name, pair in _pairs(results, GENERAL_MEMORIES, MEDIUM_SUITS, column).items():
            (recall, across), (wins, up) = (error_bars([each]) for each in pair)
            axes.errorbar(recall, wins, xerr=across, yerr=up, linewidth=0.8, **styles[name])
        floor = results.read(column.task, column.opponent, "floor")["win_rate"]
        line = axes.axhline(100 * floor, color="0.3", linestyle=":")
        axes.set_title(f"{column.track.capitalize()} track", size=10)
        axes.set_xlabel(f"Recall with {deck_rules(MEDIUM_SUITS).cards} cards (%)")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Wins out of all games (%)")
    keys = [panels[0].plot([], linestyle="", **style)[0] for style in styles.values()]
    legend(drawn, [*keys, line], [*styles, "Floor"], "outside right upper")
    return drawn


def _pairs(
    results: Results, memories: Sequence[str], suits: int, column: Column
) -> dict[str, tuple[Estimate, Estimate]]:
    """The recall and the win rate of each memory that has both."""
    return {
        name: (probe.estimate, row.win_rate)
        for name in memories
        if (probe := results.probe(name, suits, suits)) and (row := results.row(*column, name))
    }
