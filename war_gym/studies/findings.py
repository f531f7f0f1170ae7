"""Turn the results of the players into the tables of docs/findings.md and the headline figure."""

import json
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from war_gym import cli
from war_gym.arena import figures
from war_gym.arena.statistics import Estimate
from war_gym.arena.tables import percent, rating, read_csv
from war_gym.engine import ACTIONS
from war_gym.studies.pages import fill, markdown

Rates = dict[str, dict[str, Estimate]]  # by player, then by opponent


def win_rates(path: Path, row: str = "player", column: str = "opponent") -> Rates:
    rates: Rates = defaultdict(dict)
    for line in read_csv(path):
        ends = (float(line[f"win_rate{end}"]) for end in ("", "_low", "_high"))
        rates[line[row]][line[column]] = Estimate(*ends)
    return rates


def overall(rates: dict[str, Estimate]) -> Estimate:
    """The mean of the intervals' ends is wide enough however the pairings are correlated."""
    return Estimate(*map(mean, zip(*rates.values(), strict=True)))


def grid(rates: Rates, corner: str, prefix: str) -> str:
    header = [corner, *(prefix + column for column in next(iter(rates.values())))]
    return markdown(header, ([name, *map(percent, row.values())] for name, row in rates.items()))


def against_nine(rates: Rates) -> str:
    rows = []
    for player in sorted(rates, key=lambda name: overall(rates[name]), reverse=True):
        row = rates[player]
        hardest = min(ACTIONS[1:], key=row.__getitem__)
        cells = percent(overall(row)), percent(row["SMF"]), f"{percent(row[hardest])}, {hardest}"
        rows.append([player, *cells, percent(row["Random"])])
    return markdown(
        ["Player", "Mean of the nine", "v SMF", "v its hardest ordered one", "v Random"], rows
    )


def bigger_tables(results: Path) -> str:
    tables = [win_rates(results / f"champion-{players}.csv") for players in (3, 4)]
    rates = {
        name: {f"{3 + at} players": overall(table[name]) for at, table in enumerate(tables)}
        for name in tables[0]
    }
    return grid(rates, "Player", "")


def tournament(path: Path) -> str:
    rows = []
    for entry in json.loads(path.read_bytes())["standings"]:
        rated, share = _estimate(entry, "rating"), _estimate(entry, "equilibrium_share")
        rows.append([entry["player"], rating(rated), percent(share)])
    return markdown(["Player", "Rating", "Share of the equilibrium mix"], rows)


def against_champion(results: Path) -> str:
    rows = []
    for name in ("best-response.json", "tournament.json"):
        for entry in json.loads((results / name).read_bytes())["pairings"]:
            player = Path(entry["player"]).name
            if entry["opponent"] == "Champion" and player.startswith(("Best", "Counter")):
                rest = (f"{entry[key] / entry['games']:.1%}" for key in ("losses", "unfinished"))
                rows.append([player, percent(_estimate(entry, "win_rate")), *rest])
    return markdown(["Player v Champion", "Won", "Lost", "Unfinished"], rows)


def _estimate(entry: dict[str, Any], key: str) -> Estimate:
    return Estimate(entry[key], *entry[f"{key}_interval"])


def tables(results: Path) -> dict[str, str]:
    return {
        "against-nine": against_nine(win_rates(results / "against-nine.csv")),
        "never-met": grid(win_rates(results / "never-met.csv"), "Player", "v "),
        "seeds": grid(win_rates(results / "seeds.csv", "sweep", "seed"), "Run", "Seed "),
        "knowledge": grid(win_rates(results / "knowledge.csv", "sweep", "seed"), "Run", "Seed "),
        "bigger-tables": bigger_tables(results),
        "tournament": tournament(results / "tournament.json"),
        "against-champion": against_champion(results),
    }


def draw_headline(rates: Rates, path: Path) -> None:
    players = sorted(rates, key=lambda name: overall(rates[name]), reverse=True)
    colours = [
        "#999999" if name in (*ACTIONS, "HighFirst") else figures.COLOURS[0] for name in players
    ]
    figure = figures.new_figure(9.5, 4.6)
    for axes, opponent in zip(figure.subplots(1, 2), ("SMF", "Random"), strict=True):
        figures.rate_bars(axes, {name: rates[name][opponent] for name in players}, colours)
        axes.set_title(f"Against {opponent}")
    figure.suptitle(
        "Players that adapt (blue) and fixed strategies (grey). The top three search ahead."
    )
    figures.save(figure, path)


def main() -> None:
    results, page = Path("results"), Path("docs/findings.md")
    for name, table in tables(results).items():
        fill(page, name, table)
    draw_headline(win_rates(results / "against-nine.csv"), results / "headline.png")
    cli.say(f"Updated {page} and {results / 'headline.png'}")


if __name__ == "__main__":
    cli.run(main)
