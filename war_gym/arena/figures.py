"""Figures. The scales and colours can be told apart with every common colour blindness."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure

from war_gym.arena.evaluation import Evaluation
from war_gym.arena.statistics import Estimate
from war_gym.engine.state import Array
from war_gym.files import replacing
from war_gym.text import printable

# Okabe and Ito's palette.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#f0e442")
FORMATS = (".png", ".svg", ".pdf")


def new_figure(width: float, height: float) -> Figure:
    """Sizes are in inches. It is no pyplot figure, so it needs no display and no closing."""
    return Figure((width, height), 150, layout="constrained")


def save(figure: Figure, path: Path) -> None:
    with replacing(path) as draft:
        figure.savefig(draft)


def legend(figure: Figure, handles: Sequence[Any], names: Sequence[str], place: Any) -> None:
    texts = figure.legend(handles, ["-"] * len(names), loc=place, frameon=False).get_texts()
    for text, name in zip(texts, names, strict=True):
        text.set(text=_label(name), parse_math=False)  # Matplotlib would drop a name like _mine


def heatmap(
    axes: Axes, values: Array, rows: Sequence[str], columns: Sequence[str], style: str, **scale: Any
) -> Any:
    """Label every cell in the format `style`. `scale` goes to `imshow`."""
    image = axes.imshow(values, aspect="auto", **scale)
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    slant = slant if max(map(len, columns)) > 6 else {}
    axes.set_xticks(range(len(columns)), map(_label, columns), parse_math=False, **slant)
    axes.set_yticks(range(len(rows)), map(_label, rows), parse_math=False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    lightness = image.to_rgba(values)[..., :3] @ [0.3, 0.59, 0.11]
    for row, column in np.argwhere(~np.isnan(values)):
        colour = "black" if lightness[row, column] > 0.5 else "white"
        axes.text(
            column,
            row,
            format(values[row, column], style),
            ha="center",
            va="center",
            color=colour,
            size=9,
        )
    return image


def rate_bars(axes: Axes, rates: dict[str, Estimate], colours: Any = COLOURS[0]) -> None:
    """Labelled bars in percent, from the top down, with their intervals."""
    value, low, high = 100 * np.array(list(rates.values())).T
    bars = axes.barh(list(rates), value, xerr=[value - low, high - value], color=colours)
    axes.bar_label(bars, fmt="%.1f", padding=3)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set(xlabel="Wins out of all games (%), with 95% intervals", xlim=(0, 110))


def win_rate_figure(evaluation: Evaluation) -> Figure:
    players = evaluation.players
    opponents = players if set(players) == set(evaluation.opponents) else evaluation.opponents
    rates, margin = np.full((len(players), len(opponents)), np.nan), 0.0
    for each in evaluation.pairings:
        value, low, high = each.win_rate
        rates[players.index(each.player), opponents.index(each.opponent)] = 100 * value
        margin = max(margin, value - low, high - value)
    names = 0.08 * max(len(_label(player)) for player in players)
    figure = new_figure(max(5.5, 1.8 + names + 0.62 * len(opponents)), 2.2 + 0.36 * len(players))
    axes = figure.subplots()
    fair = 100 / evaluation.rules.players
    reach = max(5.0, float(np.nanmax(np.abs(rates - fair))))
    scale = TwoSlopeNorm(fair, max(0, fair - reach), min(100, fair + reach))
    image = heatmap(axes, rates, players, opponents, ".1f", cmap="RdBu", norm=scale)
    figure.colorbar(image, label="Won (%)")
    axes.set(xlabel="Opponent", ylabel="Player")
    games = evaluation.pairings[0].games
    figure.suptitle(
        f"Wins out of all games\n{games:,} games a cell; 95% intervals within ±{100 * margin:.1f}",
        size=11,
    )
    return figure


def _label(name: str) -> str:
    name = printable(name)
    return name if len(name) <= 32 else f"…{name[-31:]}"
