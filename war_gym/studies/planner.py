"""Planner beside CounterFree at equal time, and against the others: the table in docs/search.md."""

from pathlib import Path
from time import process_time
from typing import Any

from war_gym import cli
from war_gym.arena.estimate import Estimate, percent
from war_gym.arena.evaluation import compare
from war_gym.arena.statistics import Totals, difference
from war_gym.arena.tables import read_csv, write_csv
from war_gym.engine import ACTIONS, SMF
from war_gym.studies.pages import fill, markdown

RESULTS, PAGE = Path("results/planner.csv"), Path("docs/search.md")
RIVAL = "CounterFree:224"  # the budget that takes Planner's time against Random
GAMES, SEED = 10_000, 1


def measure(
    player: str, label: str, opponents: list[str], games_each: int
) -> tuple[dict[str, Any], list[Totals]]:
    compare(player, opponents, 2, seed=SEED)  # so that compiling is not timed
    start, games = process_time(), games_each * len(opponents)
    result = compare(player, opponents, games_each, seed=SEED, workers=1)
    row = {"player": player, "opponent": label, "games": games}
    cost = {"milliseconds": round(1000 * (process_time() - start) / games)}
    totals = [pairing.totals for pairing in result.pairings]
    return row | cost | {"win_rate": result.mean_win_rate(player)}, totals


def rows() -> list[dict[str, Any]]:
    (ours, our_totals), (theirs, their_totals) = (
        measure(player, "Random", ["Random"], GAMES) for player in ("Planner", RIVAL)
    )
    return [
        ours,
        theirs | {"lead": difference(our_totals, their_totals)},
        measure("Planner", "The eight ordered", list(ACTIONS[SMF:]), GAMES // 20)[0],
        *(measure("Planner", name, [name], GAMES // 10)[0] for name in ("Casual", "LowFirst")),
    ]


def table(results: Path) -> str:
    def cells(row: dict[str, str]) -> list[str]:
        wins, lead = (
            percent(Estimate(*(float(row[name + end] or "nan") for end in ("", "_low", "_high"))))
            for name in ("win_rate", "lead")
        )
        return [row["player"], row["opponent"], row["games"], row["milliseconds"], wins, lead]

    header = "Player", "Opponent", "Games", "CPU ms a game", "Wins", "Planner's lead"
    return markdown(header, map(cells, read_csv(results)))


def main() -> None:
    write_csv(RESULTS, rows())
    fill(PAGE, "planner", table(RESULTS))
    cli.say(f"Wrote the table in {PAGE}")


if __name__ == "__main__":
    cli.run(main)
