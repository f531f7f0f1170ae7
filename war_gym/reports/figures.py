"""Figures. The scales and colours can be told apart with every common colour blindness."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure

from war_gym.arena.estimate import Estimate, whole_percent
from war_gym.engine import Array
from war_gym.files import replacing
from war_gym.reports.summary import shared_games
from war_gym.text import printable

# Okabe and Ito's palette.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#f0e442")
UNFINISHED: dict[str, Any] = {"facecolor": "white", "edgecolor": "#d0d0d0", "hatch": "////"}
FORMATS = (".png", ".svg", ".pdf")


class NotebookFigure(Figure):
    """A figure that a notebook shows by itself. A plain one needs pyplot to have been used."""

    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        self.savefig(picture, format="png", dpi=100)
        return picture.getvalue()


def new_figure(width: float, height: float) -> Figure:
    """Sizes are in inches. pyplot is not used, so it needs no display and no closing."""
    return NotebookFigure((width, height), 150, layout="constrained")


def save(figure: Figure, path: Path) -> None:
    with replacing(path) as draft:
        figure.savefig(draft)


def legend(figure: Figure, handles: Sequence[Any], names: Sequence[str], place: Any) -> None:
    texts = figure.legend(handles, ["-"] * len(names), loc=place, frameon=False).get_texts()
    for text, name in zip(texts, names, strict=True):
        text.set(text=label(name), parse_math=False)  # Matplotlib would drop a name like _mine


def heatmap(
    axes: Axes,
    values: Array,
    rows: Sequence[str],
    columns: Sequence[str],
    style: str | Array,
    **scale: Any,
) -> Any:
    """`style` is the format of the cells' labels, or the labels. `scale` goes to `imshow`."""
    image = axes.imshow(values, aspect="auto", **scale)
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    slant = slant if max(map(len, columns)) > 6 else {}
    axes.set_xticks(range(len(columns)), map(label, columns), parse_math=False, **slant)
    axes.set_yticks(range(len(rows)), map(label, rows), parse_math=False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    lightness = image.to_rgba(values)[..., :3] @ [0.3, 0.59, 0.11]
    for row, column in np.argwhere(~np.isnan(values)):
        colour = "black" if lightness[row, column] > 0.5 else "white"
        text = format(values[row, column], style) if isinstance(style, str) else style[row, column]
        axes.text(column, row, text, ha="center", va="center", color=colour, size=9)
    return image


def error_bars(rates: Iterable[Estimate]) -> tuple[Array, Array]:
    """The rates in percent, and how far their intervals reach below and above them."""
    value, low, high = 100 * np.array([tuple(rate) for rate in rates]).T
    return value, np.array([value - low, high - value])


def rate_bars(
    axes: Axes,
    rates: dict[str, Estimate],
    colours: Any = COLOURS[0],
    unfinished: Sequence[float] = (),
) -> None:
    """Bars in percent, from the top down, with their intervals, then the `unfinished` shares."""
    value, errors = error_bars(rates.values())
    bars = axes.barh(list(rates), value, xerr=errors, color=colours)
    if unfinished:
        axes.barh(list(rates), 100 * np.array(unfinished), left=value, zorder=0, **UNFINISHED)
    precise = errors.sum(0).max() < 1
    labels = [f"{100 * rate:.1f}" if precise else whole_percent(rate) for rate in rates.values()]
    axes.bar_label(bars, labels, padding=3)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set(xlabel="Wins out of all games (%), with 95% intervals", xlim=(0, 110))


def outcome_figure(rows: Sequence[dict[str, Any]], seats: int) -> Figure:
    """A heat map of an evaluation's `rows`, white where the interval includes an even score."""
    cells = {(row["player"], row["opponent"]): row for row in rows}
    players = _best_first(rows, "player")
    opponents = _best_first(rows, "opponent")[::-1]
    fair, shades = 1 / seats, np.full((len(players), len(opponents)), np.nan)
    texts = np.full(shades.shape, "", object)
    for (player, opponent), row in cells.items():
        at = players.index(player), opponents.index(opponent)
        shades[at] = fair if row["score_low"] <= fair <= row["score_high"] else row["score"]
        score, won = whole_percent(row["score"]), whole_percent(row["win_rate"])
        texts[at] = score if score == won else f"{score}\n({won})"
    names = 0.08 * max(len(label(player)) for player in players)
    figure = new_figure(max(6.5, 1.8 + names + 0.55 * len(opponents)), 2.4 + 0.4 * len(players))
    axes = figure.subplots()
    reach = max(0.05, float(np.nanmax(np.abs(shades - fair))))
    scale = TwoSlopeNorm(100 * fair, 100 * max(0, fair - reach), 100 * min(1, fair + reach))
    image = heatmap(axes, 100 * shades, players, opponents, texts, cmap="RdBu", norm=scale)
    figure.colorbar(image, label="Score (%); white is even, within its interval")
    axes.set(xlabel="Opponent, hardest first", ylabel="Player, best mean score first")
    margin = max(abs(row["score"] - row[f"score_{end}"]) for row in rows for end in ("low", "high"))
    figure.suptitle(
        f"Score, counting {shared_games(seats)}\n"
        "In brackets, where they differ: wins out of all games\n"
        f"{rows[0]['games']:,} games a cell; 95% intervals within ±{100 * margin:.1f}",
        size=10,
    )
    return figure


def _best_first(rows: Sequence[dict[str, Any]], side: str) -> list[str]:
    """The names in the column `side`, from the highest mean score in their rows down."""
    scores = defaultdict(list)
    for row in rows:
        scores[row[side]].append(row["score"])
    return sorted(scores, key=lambda name: -np.mean(scores[name]))


def label(name: str) -> str:
    name = printable(name)
    return name if len(name) <= 32 else f"…{name[-31:]}"
