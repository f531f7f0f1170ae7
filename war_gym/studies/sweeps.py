"""Test every seed of a folder of sweeps, and draw their learning curves."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import tyro

from war_gym import cli
from war_gym.arena import figures
from war_gym.arena.evaluation import compare
from war_gym.arena.tables import read_csv, write_csv
from war_gym.players.lookup import get_players
from war_gym.players.storage import CARD, CURVE, load_card
from war_gym.training.options import games_each

COLUMNS = 3


@dataclass
class Options:
    """Test every seed of a folder of sweeps, and write NAME.csv, NAME-curves.csv and NAME.png."""

    folder: Annotated[Path, tyro.conf.Positional]
    """It holds runs made with --seeds; its name is NAME."""
    out: Path = Path("results")
    """The folder to write in."""
    games: int = 10_000
    """Unseen games for each seed, against the opponents that it was trained on."""
    seed: int = 1
    """Fixes the deals."""


def main() -> None:
    options = cli.parse(Options)
    runs = [card.parent for card in sorted(options.folder.glob(f"*/seed-*/{CARD}"))]
    if not runs:
        raise ValueError(f"{options.folder} holds no run made with --seeds")
    results, points = [], []
    with cli.progress_bar("Testing") as show:
        for done, run in enumerate(runs):
            show(done, len(runs))
            card = load_card(run)
            opponents = get_players(card["options"]["opponent"])
            played = compare(
                run, opponents, games_each(options.games, opponents), seed=options.seed
            )
            which = {"sweep": _title(card), "seed": card["seed"]}
            rate = played.mean_win_rate(played.players[0])
            results.append(which | {"steps": card["steps"], "win_rate": rate})
            for point in read_csv(run / CURVE):
                points.append(which | {key: point[key] for key in ("steps", "win_rate")})
    name = options.folder.resolve().name
    write_csv(options.out / f"{name}.csv", results)
    write_csv(options.out / f"{name}-curves.csv", points)
    _draw(points, options.out / f"{name}.png")
    cli.say(f"Tested {len(runs)} runs; see {options.out / name}.csv")


def _title(card: dict[str, Any]) -> str:
    opponents = " ".join(card["options"]["opponent"])
    return f"{card['algorithm']}, {card['env']}, {card['observation']} view, v {opponents}"


def _draw(points: list[dict[str, Any]], path: Path) -> None:
    curves: dict[str, dict[int, list[tuple[float, float]]]] = {}
    for point in points:
        curve = curves.setdefault(point["sweep"], {}).setdefault(point["seed"], [])
        curve.append((int(point["steps"]) / 1e6, 100 * float(point["win_rate"])))
    rows = -(-len(curves) // COLUMNS)
    figure = figures.new_figure(4.2 * COLUMNS, 3.2 * rows)
    for axes, (title, seeds) in zip(
        figure.subplots(rows, COLUMNS, sharey=True).flat, curves.items(), strict=False
    ):
        axes.set_prop_cycle(color=figures.COLOURS)
        for seed, curve in seeds.items():
            axes.plot(*np.transpose(curve), marker=".", label=f"Seed {seed}")
        axes.set_title(title, size=10, parse_math=False)
        axes.set(xlabel="Steps (millions)", xlim=0)
        axes.grid(alpha=0.3)
    figure.axes[0].legend(frameon=False)
    figure.supylabel("Wins out of all unseen games (%)", size=10)
    figures.save(figure, path)


if __name__ == "__main__":
    cli.run(main)
