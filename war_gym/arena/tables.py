"""Results as terminal tables, CSV and JSON."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.table import Table

from war_gym.arena.evaluation import Evaluation, Pairing
from war_gym.arena.statistics import Estimate
from war_gym.files import write_text
from war_gym.text import printable, spreadsheet_safe

if TYPE_CHECKING:
    from war_gym.arena.tournament import Standing

FORMAT = 1
COUNTS = ("player", "opponent", "games", "wins", "losses", "draws", "unfinished")
ESTIMATES = ("win_rate", "finished_win_rate", "unfinished_rate", "mean_rounds")


def percent(estimate: Estimate) -> str:
    if isnan(estimate.value):
        return "-"
    return f"{estimate.value:.1%} ({estimate.low * 100:.1f}-{estimate.high * 100:.1f})"


def number(estimate: Estimate, digits: int = 0) -> str:
    if isnan(estimate.value):
        return "-"
    return f"{estimate.value:.{digits}f} ±{estimate.high - estimate.value:.{digits}f}"


def rating(estimate: Estimate) -> str:
    return f"{estimate.value:+z.0f} ({estimate.low:+z.0f} to {estimate.high:+z.0f})"


def table(header: Sequence[str], rows: Iterable[Sequence[object]], names: int = 1) -> Table:
    """A table whose first `names` columns are text."""
    result = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0))
    for index, title in enumerate(header):
        is_name = index < names
        result.add_column(printable(title), justify="left" if is_name else "right", overflow="fold")
    for row in rows:
        result.add_row(*(printable(str(cell)) for cell in row))
    return result


def pairings_table(evaluation: Evaluation) -> Table:
    def row(each: Pairing) -> list[str]:
        shares = (
            f"{count / each.games:.1%}" for count in (each.losses, each.draws, each.unfinished)
        )
        won = percent(each.win_rate), *shares, percent(each.finished_win_rate)
        return [each.player, each.opponent, *won, number(each.mean_rounds)]

    header = "Player", "Opponent", "Won", "Lost", "Drawn", "Unfinished", "Won of finished", "Rounds"
    return table(header, map(row, evaluation.pairings), names=2)


def ranking_table(evaluation: Evaluation) -> Table:
    rates = {player: evaluation.mean_win_rate(player) for player in evaluation.players}
    ranked = sorted(rates, key=rates.__getitem__, reverse=True)
    return table(
        ("Player", "Won, over all opponents"), ((name, percent(rates[name])) for name in ranked)
    )


def standings_table(standings: Sequence["Standing"]) -> Table:
    rows = (
        (each.player, rating(each.rating), percent(each.equilibrium_share)) for each in standings
    )
    return table(("Player", "Rating", "Share of the equilibrium mix"), rows)


def as_json(
    evaluation: Evaluation, standings: Sequence["Standing"] | None = None
) -> dict[str, Any]:
    document = {"format": FORMAT, "seed": evaluation.seed, "rules": asdict(evaluation.rules)}
    document["views"] = evaluation.views
    document["pairings"] = [_with_intervals(row) for row in pairing_rows(evaluation)]
    if standings:
        document["standings"] = [_with_intervals(vars(standing)) for standing in standings]
    return document


def _with_intervals(row: dict[str, Any]) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    for key, value in row.items():
        if not isinstance(value, Estimate):
            entry[key] = value
        elif isnan(value.value):
            entry[key] = entry[f"{key}_interval"] = None
        else:
            entry |= {key: value.value, f"{key}_interval": [value.low, value.high]}
    return entry


def pairing_rows(evaluation: Evaluation) -> list[dict[str, Any]]:
    return [
        {name: getattr(each, name) for name in COUNTS + ESTIMATES} for each in evaluation.pairings
    ]


def write_csv(path: Path, rows: Sequence[dict[str, Any]]) -> None:
    """An Estimate takes three columns: its own, and `_low` and `_high`."""
    flat = [{key: _cell(value) for key, value in _flatten(row).items()} for row in rows]
    header, text = list({key: None for row in flat for key in row}), io.StringIO()
    writer = csv.DictWriter(text, header, lineterminator="\n")
    writer.writeheader()
    writer.writerows(flat)
    write_text(path, text.getvalue())


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _flatten(row: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in row.items():
        if isinstance(value, Estimate):
            flat |= {key: value.value, f"{key}_low": value.low, f"{key}_high": value.high}
        else:
            flat[key] = value
    return flat


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return "" if isnan(value) else round(value, 5)
    return spreadsheet_safe(value) if isinstance(value, str) else value
