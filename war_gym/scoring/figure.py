"""Results as figures, sized for one column of a two-column paper."""

import textwrap
from collections.abc import Sequence
from itertools import cycle, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from war_gym.reports.figures import COLOURS, label, new_figure
from war_gym.reports.grouping import grouped
from war_gym.scoring.board import Section
from war_gym.scoring.result import Curve, Result
from war_gym.text import printable

COLUMN = 3.4  # inches
TEXT = 7  # points
LINE = 0.16  # inches for a line of text
DPI = 300
# Yellow, the palette's last colour, is too pale for a thin line.
STYLES: list[dict[str, Any]] = [
    {"linestyle": dash, "color": hue} for dash, hue in product(("-", "--", "-."), COLOURS[:-1])
]


def scores_figure(sections: Sequence[Section]) -> Figure:
    """A panel for each section, with each row's mean, interval and seeds."""
    heights = [0.8 + LINE * (len(each.rows) + len(each.groups)) for each in sections]
    figure, panels = _panels(heights)
    for axes, section in zip(panels, sections, strict=True):
        _draw_scores(axes, section)
    figure.supxlabel("Wins out of all games (%): mean, 95% interval, each seed", size=TEXT)
    return figure


def _draw_scores(axes: Axes, section: Section) -> None:
    names: dict[int, str] = {}
    line = 0
    for (caption, rows), colour in zip(section.groups.items(), cycle(COLOURS[:-1]), strict=False):
        # The caption starts at the figure's left edge, so it takes no width from the panel.
        place = ("figure fraction", "data")
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        style: dict[str, Any] = {"size": 6.5, "style": "italic", "va": "center", "bbox": backing}
        note = axes.annotate(caption, (0.015, line), xycoords=place, color=colour, **style)
        note.set_in_layout(False)
        for result in (row.result for row in rows):
            line += 1
            value, low, high = (100 * each for each in result.win_rate)
            axes.plot([low, high], [line, line], color=colour, linewidth=1)
            axes.plot(value, line, "o", color=colour, markersize=3.5)
            seeds = [100 * each.value for each in result.by_seed.values()]
            axes.plot(seeds, [line] * len(seeds), "|", color=colour, markersize=6, mew=0.6)
            names[line] = _name(result, [row.result for row in section.rows])
        line += 1
    axes.set_yticks(list(names), list(names.values()), parse_math=False)
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.set_ylim(line - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ends = _draw_references(axes.axvline, section.rows[0].result)
    _title(axes, section.title, ends)


def curves_figure(results: Sequence[Result]) -> Figure:
    """A panel for each task, set of training opponents and track. Each result has its curves."""
    groups = grouped(results, _curve_title)
    names = list(dict.fromkeys(_name(each, results) for each in results))
    columns = max(1, min(4, 50 // (max(map(len, names)) + 8)))
    figure, panels = _panels([1.9] * len(groups), LINE * -(-len(names) // columns))
    styles, lines = dict(zip(names, cycle(STYLES), strict=False)), {}
    for axes, (title, alike) in zip(panels, groups.items(), strict=True):
        for result in alike:
            name = _name(result, results)
            weight = {"linewidth": 0.9} if result.published else {"linewidth": 1.6, "zorder": 3}
            lines[name] = _draw_curves(axes, result.curves, styles[name] | weight)
        # A curve is measured against the training opponents, which may not be those of the test.
        same = [each for each in alike if _trained_against(each) == each.opponent.casefold()]
        _title(axes, title, _draw_references(axes.axhline, same[0]) if same else "")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.set_xlim(left=0)
        axes.set_ylabel("Wins (%)", size=TEXT)
    panels[-1].set_xlabel("Rounds of training; mean and range of the seeds", size=TEXT)
    style: dict[str, Any] = {"fontsize": TEXT, "frameon": False, "columnspacing": 1}
    place: Any = "outside lower center"
    key = figure.legend(lines.values(), ["-"] * len(lines), loc=place, ncols=columns, **style)
    for text, name in zip(key.get_texts(), lines, strict=True):
        text.set(text=name, parse_math=False)  # Matplotlib would drop a name like _mine
    return figure


def _draw_curves(axes: Axes, curves: Sequence[Curve], style: dict[str, Any]) -> Any:
    """Seeds that were measured at different rounds are interpolated, as far as all of them go."""
    end = min(curve.rounds[-1] for curve in curves)
    rounds = sorted({each for curve in curves for each in curve.rounds if each <= end})
    rates = 100 * np.array([np.interp(rounds, each.rounds, each.win_rates) for each in curves])
    axes.fill_between(rounds, rates.min(0), rates.max(0), color=style["color"], alpha=0.12, lw=0)
    return axes.plot(rounds, rates.mean(0), marker=".", markersize=2, **style)[0]


def _curve_title(result: Result) -> str:
    opponents = ", ".join(dict.fromkeys(result.training.opponents or ()))
    return f"{result.task} against {opponents}, {result.training.track or 'no'} track"


def _trained_against(result: Result) -> str:
    return ", ".join(result.training.opponents or ()).casefold()


def _name(result: Result, shown: Sequence[Result]) -> str:
    """A published row is marked only if one of the user's has the same name."""
    clashes = any(each.name == result.name and not each.published for each in shown)
    name = label(result.name) + " (published)" * (result.published and clashes)
    return name + " (as stated)" * result.training.stated


def _panels(heights: Sequence[float], extra_height: float = 0) -> tuple[Figure, list[Axes]]:
    figure = new_figure(COLUMN, sum(heights) + extra_height)
    figure.set_dpi(DPI)
    panels = list(figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=TEXT, length=2)
    return figure, panels


def _draw_references(draw_line: Any, result: Result) -> str:
    """Draw the floor and the ceiling, and return the words that explain the two lines."""
    if not (result.floor and result.ceiling):
        return ""
    for reference, dashes in ((result.floor, ":"), (result.ceiling, "--")):
        draw_line(100 * reference.win_rate, color="0.3", linestyle=dashes, linewidth=0.7)
    floor, ceiling = result.floor.win_rate, result.ceiling.win_rate
    return f"Floor {floor:.1%} (dotted), ceiling {ceiling:.1%} (dashed)"


def _title(axes: Axes, title: str, subtitle: str) -> None:
    """The title ends at the right edge, so that long names at the left cannot push it out."""
    lines = [*textwrap.wrap(printable(title), 56), *filter(None, [subtitle])]
    axes.set_title("\n".join(lines), size=TEXT, loc="right", parse_math=False)
