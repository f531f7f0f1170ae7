"""Turn the files in results/ into the figures and tables of docs/findings.md and the README."""

from pathlib import Path

from results.studies.curves import draw_curves
from results.studies.headline import draw_headline, headline_table
from results.studies.pages import fill, markdown
from results.studies.stored import Row, best_first, csv_rows, estimate, grid, json_rows, overall
from war_gym import cli
from war_gym.arena.estimate import percent, rating
from war_gym.engine import ACTIONS
from war_gym.reports import figures

SWEEPS = ("seeds", "forecast", "knowledge")
# The sweeps of `make forecast`, by their folders.
POLICY_READS = {
    "table": "The table alone",
    "no-forecast": "The table and the remembered cards, with no forecast",
    "beats-ties": "Eight numbers of the forecast, `beats` and `ties`",
    "whole": "The whole memory view",
}
DUELS = (
    ("CounterFree", "Counter"),
    ("CounterFree", "Champion"),
    ("Counter", "Champion"),
    ("BestResponse", "Champion"),
)


def against_nine_rows(results: Path) -> list[Row]:
    """A player who came later has a file of its own, played on the same deals."""
    return csv_rows(*sorted(results.glob("against-nine*.csv")))


def against_nine(rows: list[Row]) -> str:
    def line(player: str) -> list[str]:
        row = cells[player]
        hardest = min(ACTIONS[1:], key=lambda name: row[name]["score"])
        smf, worst, random = (percent(estimate(row[each])) for each in ("SMF", hardest, "Random"))
        means = percent(overall(row, "score")), percent(overall(row))
        unfinished = f"{overall(row, 'unfinished_rate'):.1%}"
        return [player, *means, unfinished, smf, f"{worst}, {hardest}", random]

    cells = grid(rows)
    header = ["Player", "Score", "Won", "Unfinished", "Won v SMF"]
    header += ["Won v the ordered one that it scores least against", "Won v Random"]
    return markdown(header, map(line, best_first(cells)))


def win_rates(rows: list[Row], down: str, across: str, corner: str, prefix: str) -> str:
    cells = grid(rows, down, across)
    header = [corner, *(prefix + column for column in next(iter(cells.values())))]
    ranked = sorted(cells, key=lambda name: overall(cells[name]), reverse=True)
    lines = ([name, *(percent(estimate(row)) for row in cells[name].values())] for name in ranked)
    return markdown(header, lines)


def by_seed(rows: list[Row], corner: str = "Run") -> str:
    return win_rates(rows, "sweep", "seed", corner, "Seed ")


def forecast(rows: list[Row]) -> str:
    named = [row | {"sweep": POLICY_READS[row["sweep"].rpartition(" ")[2]]} for row in rows]
    return by_seed(named, "The policy reads")


def bigger_tables(results: Path) -> str:
    tables = {seats: grid(csv_rows(results / f"champion-{seats}.csv")) for seats in (3, 4)}
    measures = {"Score": "score", "Won": "win_rate"}
    header = ["Player", *(f"{title}, {seats} players" for seats in tables for title in measures)]
    rows = (
        [
            name,
            *(
                percent(overall(at[name], key))
                for at in tables.values()
                for key in measures.values()
            ),
        ]
        for name in ("Champion", "RuleOfThumb")
    )
    return markdown(header, rows)


def tournament(results: Path) -> str:
    rows = (
        [
            row["player"],
            rating(estimate(row, "rating")),
            percent(estimate(row, "equilibrium_share")),
        ]
        for row in json_rows(results / "tournament.json", "standings")
        if row["player"] not in (*ACTIONS, "HighFirst")
    )
    return markdown(["Player", "Rating", "Share of the equilibrium mix"], rows)


def duels(results: Path) -> str:
    played = {
        (Path(row["player"]).name, row["opponent"]): row
        for name in ("best-response.json", "tournament.json")
        for row in json_rows(results / name, "pairings")
    }

    def line(pair: tuple[str, str]) -> list[str]:
        row = played[pair]
        rest = (f"{row[key] / row['games']:.1%}" for key in ("unfinished", "losses"))
        return [" v ".join(pair), f"{row['games']:,}", percent(estimate(row)), *rest]

    return markdown(["Match", "Games", "Won", "Unfinished", "Lost"], map(line, DUELS))


def shuffles(results: Path) -> str:
    rows = (
        [row["opponent"], f"{row['pots']:,}", f"{row['shuffled']:.0%}"]
        for row in csv_rows(results / "champion-shuffles.csv")
    )
    return markdown(["Against", "Pots", "Shuffled"], rows)


def tables(results: Path) -> dict[str, str]:
    never_met = csv_rows(*sorted(results.glob("never-met*.csv")))
    return {
        "against-nine": against_nine(against_nine_rows(results)),
        "never-met": win_rates(never_met, "player", "opponent", "Player", "v "),
        "seeds": by_seed(csv_rows(results / "seeds.csv")),
        "forecast": forecast(csv_rows(results / "forecast.csv")),
        "knowledge": by_seed(csv_rows(results / "knowledge.csv")),
        "shuffles": shuffles(results),
        "bigger-tables": bigger_tables(results),
        "tournament": tournament(results),
        "duels": duels(results),
    }


def readme_table(results: Path) -> str:
    return headline_table(grid(against_nine_rows(results)))


def draw(results: Path) -> None:
    rows = against_nine_rows(results)
    draw_headline(grid(rows), results / "headline.png")
    figures.save(figures.outcome_figure(rows, 2), results / "against-nine.png")
    for name in SWEEPS:
        draw_curves(csv_rows(results / f"{name}-curves.csv"), results / f"{name}.png")


def main() -> None:
    results, page, readme = Path("results"), Path("docs/findings.md"), Path("README.md")
    for name, table in tables(results).items():
        fill(page, name, table)
    fill(readme, "headline", readme_table(results))
    draw(results)
    cli.say(f"Updated {page}, {readme} and their figures")


if __name__ == "__main__":
    cli.run(main)
