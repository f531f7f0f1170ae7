"""The tables of docs/exact.md: the best play on small decks, and how far players fall short."""

from dataclasses import dataclass, replace
from pathlib import Path
from time import process_time
from typing import Any, Literal

from results.studies.pages import fill, markdown
from results.studies.stored import Row, csv_rows, estimate
from war_gym import cli
from war_gym.arena.estimate import percent
from war_gym.arena.evaluation import compare
from war_gym.players.optimal import Orders, Sees, solve
from war_gym.reports.tables import read_csv, write_csv
from war_gym.rules import PRESETS, Rules

RESULTS, PAGE = Path("results"), Path("docs/exact.md")
OPTIMA, PLAYERS = "exact-optima.csv", "exact-players.csv"
DECKS = [(4, 2), (5, 2), (3, 4), (4, 3)]  # ranks and suits
LARGEST = (6, 2)  # solved in one way only, since it takes a minute
WAYS: dict[str, tuple[str, Sees, Orders]] = {
    "Memory": ("SMF", "memory", "paper"),
    "Memory, any order": ("SMF", "memory", "any"),
    "Every card": ("SMF", "full", "paper"),
    "Every card, any order": ("SMF", "full", "any"),
    "Every card, v Random": ("Random", "full", "paper"),
    "Every card, v optimal": ("optimal", "full", "paper"),
}
ANY_ORDER = ("Planner", "CounterFree", "HighFirst")
SEARCHERS = ("Planner", "CounterFree", "Counter")
GAMES, SEED = 20_000, 1


@dataclass
class Options:
    """Solve small decks, measure players on them, and write the tables of docs/exact.md.

    Example: python -m results.studies.exact --redo players
    """

    redo: Literal["all", "optima", "players"] = "all"
    """What to measure anew. The rest is read from results/."""


def small_rules(ranks: int, suits: int) -> Rules:
    return replace(PRESETS["easy"], ranks=ranks, suits=suits)


def deck_name(ranks: int, suits: int) -> str:
    is_easy = small_rules(ranks, suits) == PRESETS["easy"]
    return f"{ranks} ranks, {suits} suits" + " (Easy)" * is_easy


def optima() -> list[dict[str, Any]]:
    solve(small_rules(2, 2))  # so that compiling is not timed
    rows = []
    for deck, way in [*((deck, way) for deck in DECKS for way in WAYS), (LARGEST, "Memory")]:
        start = process_time()
        best = solve(small_rules(*deck), *WAYS[way])
        rows.append(
            {"deck": deck_name(*deck), "way": way, "win_rate": f"{best.win_rate:.6f}"}
            | {"positions": best.positions, "seconds": round(process_time() - start, 2)}
        )
    return rows


def players() -> list[dict[str, Any]]:
    rows = []
    for deck in DECKS:
        rules = small_rules(*deck)
        trial = compare("all", "SMF", 10 * GAMES, rules, SEED + 1)  # so as to pick no lucky one
        best_fixed = max(trial.pairings, key=lambda pairing: pairing.win_rate.value).player
        entrants = [*SEARCHERS, "HighFirst", best_fixed]
        rows += [
            {"deck": deck_name(*deck), "player": each.player, "games": GAMES}
            | {"win_rate": each.win_rate}
            for each in compare(entrants, "SMF", GAMES, rules, SEED).pairings
        ]
    return rows


def tables(results: Path) -> dict[str, str]:
    solved = {(row["deck"], row["way"]): row for row in read_csv(results / OPTIMA)}

    def optimum(deck: str, way: str) -> float:
        return float(solved[deck, way]["win_rate"])

    def shortfall(row: Row) -> list[str]:
        rate = estimate(row)
        best = optimum(row["deck"], "Memory, any order" if row["player"] in ANY_ORDER else "Memory")
        return [row["player"], percent(rate), f"{(best - rate.value) * 100:.1f}"]

    names = [deck_name(*deck) for deck in DECKS]
    return {
        "optima": markdown(
            ["Deck", *WAYS],
            ([name, *(f"{optimum(name, way):.2%}" for way in WAYS)] for name in names),
        ),
        "shortfalls": markdown(
            ["Player", "Wins", "Points below the optimum"],
            (shortfall(row) for row in csv_rows(results / PLAYERS) if "Easy" in row["deck"]),
        ),
    }


def main() -> None:
    redo = cli.parse(Options).redo
    for name, file, measure in (("optima", OPTIMA, optima), ("players", PLAYERS, players)):
        if redo in ("all", name):
            write_csv(RESULTS / file, measure())
    for name, table in tables(RESULTS).items():
        fill(PAGE, name, table)
    cli.say(f"Updated {PAGE}")


if __name__ == "__main__":
    cli.run(main)
