"""Reading a learning curve back, perhaps as a spreadsheet saved it."""

import csv
import re
from pathlib import Path

Point = dict[str, float]
COLUMNS = ("steps", "seconds", "win_rate", "win_rate_low", "win_rate_high", "games")
COUNTS = ("steps", "games")
REQUIRED = COLUMNS[:3]


def read_curve(path: Path) -> list[Point]:
    """Raise ValueError, naming the line, if a point cannot be read for certain."""
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    delimiter = max(",;\t", key="".join(lines[:1]).count)
    rows = csv.DictReader(lines, delimiter=delimiter, skipinitialspace=True)
    rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
    if not set(REQUIRED) <= set(rows.fieldnames):
        raise ValueError(f"{path} does not begin with the columns {', '.join(REQUIRED)}")
    points = []
    for row in rows:
        cells = {key: row[key] for key in COLUMNS if row.get(key)}
        if not cells:
            continue
        try:
            point = {key: _number(key, text) for key, text in cells.items()}
            if None in row or not set(REQUIRED) <= set(point) or not 0 <= point["win_rate"] <= 1:
                raise ValueError("it is not a point of a curve")
        except ValueError as error:
            raise ValueError(f"{path}, line {rows.line_num}: {error}") from None
        points.append(point)
    return sorted(points, key=lambda point: point["steps"])


def _number(column: str, text: str) -> float:
    """Only a count reaches the thousands in practice, so a comma elsewhere is a decimal one."""
    if column not in COUNTS:
        return float(text.removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
    if re.search(r"[.,]\d{3}$", text) or not float(text).is_integer():
        raise ValueError(f"{text} is not surely a whole number; write {column} as plain digits")
    return int(float(text))
