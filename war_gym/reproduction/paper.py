"""Torvik's experiment: each of the nine strategies as player 1 against each as player 2."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

import numpy as np

from war_gym.arena.estimate import Estimate
from war_gym.arena.statistics import mean_of, rate_of
from war_gym.engine import ACTIONS
from war_gym.reports import figures
from war_gym.reports.tables import write_csv
from war_gym.reproduction.study import Study
from war_gym.rules import Rules

Pair = tuple[str, str]
Cells = dict[Pair, dict[str, Any]]
PAPER_GAMES = 10_000
ORDERED = ACTIONS[1:]
WIN_RATE = "finished_win_rate"


def run(study: Study) -> None:
    cells = {(one, two): _cell(study, one, two) for one, two in product(ACTIONS, ACTIONS)}
    write_csv(study.folder / "paper.csv", list(cells.values()))
    _draw(study, cells)
    _note_win_rates(study, cells)
    _note_unfinished(study, cells)
    _note_lengths(study, cells)


def _cell(study: Study, first: str, second: str) -> dict[str, Any]:
    games = study.play(first, second)
    finished = games.outcome != "limit"
    rounds = games.rounds[finished]
    return {
        "player_1": first,
        "player_2": second,
        "games": len(games),
        "win_rate": rate_of(games.winner == 0),
        WIN_RATE: rate_of(games.winner[finished] == 0),
        "unfinished_rate": rate_of(~finished),
        "mean_rounds": mean_of(rounds),
        "rounds_sd": float(rounds.std()),
        "rounds_99th_percentile": float(np.quantile(rounds, 0.99)),
        "shortest": int(rounds.min()),
        "longest": int(rounds.max()),
        "longest_of_first_10000": int((games.rounds * finished)[:PAPER_GAMES].max()),
    }


def _draw(study: Study, cells: Cells) -> None:
    games = f"{study.games:,} games a cell"
    for name, key, title in (
        ("win-rate", WIN_RATE, "Player 1's wins, of games that finish (%)"),
        ("unfinished", "unfinished_rate", "Games that pass 5,000 rounds (%)"),
        ("rounds", "mean_rounds", "Mean rounds of games that finish, to the nearest ten"),
    ):
        figure = figures.new_figure(7.6, 5.6)
        _panel(figure.subplots(), cells, key, f"{title}\n{games}")
        figures.save(figure, study.folder / f"paper-{name}.png")

    figure = figures.new_figure(14.5, 5.6)
    titles = {"rounds_sd": "Standard deviation", "rounds_99th_percentile": "99th percentile"}
    for axes, (key, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        _panel(axes, cells, key, title)
    figure.suptitle(f"Rounds in the games that finish, rounded; {games}")
    figures.save(figure, study.folder / "paper-spread.png")


def _panel(axes: Any, cells: Cells, key: str, title: str) -> None:
    """Sorted by the rows' means, and rounded so that noise does not show as a difference."""
    values = np.reshape([float(cell[key]) for cell in cells.values()], (len(ACTIONS), -1))
    order = np.argsort(-values.mean(axis=1), kind="stable")
    values, names = values[np.ix_(order, order)], [ACTIONS[at] for at in order]
    if key.endswith("_rate"):
        values = np.round(100 * values)
    else:
        values = np.round(values, -2 if key.endswith("percentile") else -1)
    colours = {"cmap": "RdBu", "vmin": 30, "vmax": 70} if key == WIN_RATE else {"cmap": "cividis"}
    axes.figure.colorbar(figures.heatmap(axes, values, names, names, ".0f", **colours))
    axes.set(title=title, xlabel="Player 2", ylabel="Player 1, highest mean first")


def _shortest(cells: Cells) -> str:
    return f"{min(cell['shortest'] for cell in cells.values())} rounds"


def _extremes(
    note: Callable[[str, Estimate], None], what: str, key: str, cells: Cells, pairs: Iterable[Pair]
) -> None:
    ranked = sorted(pairs, key=lambda pair: cells[pair][key])
    for end, pair in (("lowest", ranked[0]), ("highest", ranked[-1])):
        note(f"{what}, {end}: {' v '.join(pair)}", cells[pair][key])


def _note_win_rates(study: Study, cells: Cells) -> None:
    groups = {
        "SML and RSMF v SMF, RSML, IMF and RIML": product(
            ("SML", "RSMF"), ("SMF", "RSML", "IMF", "RIML")
        ),
        "Random as player 1": product(["Random"], ORDERED),
        "Random as player 2": product(ORDERED, ["Random"]),
        "RIMF v the other eight": product(["RIMF"], (name for name in ACTIONS if name != "RIMF")),
    }
    for what, pairs in groups.items():
        _extremes(study.note_rate, f"Player 1 wins, {what}", WIN_RATE, cells, pairs)
    rates = np.reshape([cell[WIN_RATE].value for cell in cells.values()], (len(ACTIONS), -1))
    uneven = np.abs(rates - 0.5)[~np.eye(len(ACTIONS), dtype=bool)] > 0.01
    study.note("Unlike pairings more than a point from 50%", f"{uneven.sum()} of {uneven.size}")
    study.note(
        "Largest break of antisymmetry", f"{100 * np.abs(rates + rates.T - 1).max():.1f} points"
    )
    study.note_rate("Player 1 wins, RIMF v IML", cells["RIMF", "IML"][WIN_RATE])
    study.note_rate("Player 1 wins of all games, RIMF v SMF", cells["RIMF", "SMF"]["win_rate"])


def _note_unfinished(study: Study, cells: Cells) -> None:
    unfinished = cells["SML", "SMF"]["unfinished_rate"]
    study.note_rate("Unfinished, SML v SMF", unfinished)
    study.note_rate(
        "Unfinished per finished game, SML v SMF",
        Estimate(*(rate / (1 - rate) for rate in unfinished)),
    )
    at_limit = study.play("SML", "SMF").outcome == "limit"
    endless = study.play("SML", "SMF", Rules(max_rounds=None))
    cycles = np.sum(endless.outcome[at_limit] == "cycle")
    study.note("True cycles among those unfinished", f"{cycles:,} of {at_limit.sum():,}")
    study.note_rate(
        "Cycles with a period of 52 rounds", rate_of(endless.period[endless.period > 0] == 52)
    )
    winner_first = ("SMF", "RSML", "IMF", "RIML")
    pairs = list(product(ORDERED, ORDERED))
    alike = [(one, two) for one, two in pairs if (one in winner_first) == (two in winner_first)]
    opposite = [pair for pair in pairs if pair not in alike]
    for kind, those in (("opposite", opposite), ("alike", alike)):
        what = f"Unfinished, {kind} strategies"
        _extremes(study.note_rate, what, "unfinished_rate", cells, those)


def _note_lengths(study: Study, cells: Cells) -> None:
    with_random = (pair for pair in cells if "Random" in pair)
    _extremes(study.note_mean, "Mean rounds with Random", "mean_rounds", cells, with_random)
    _extremes(study.note_mean, "Mean rounds", "mean_rounds", cells, cells)
    for pair in (("RSMF", "SMF"), ("RSML", "RSMF"), ("RSML", "SML")):
        study.note_mean(f"Mean rounds, {' v '.join(pair)}", cells[pair]["mean_rounds"])
    spreads = [cell["rounds_sd"] / cell["mean_rounds"].value for cell in cells.values()]
    study.note("Standard deviation over the mean", f"{min(spreads):.2f} to {max(spreads):.2f}")
    study.note("Shortest game", _shortest(cells))
    longest = [
        cell["longest_of_first_10000"]
        for cell in cells.values()
        if not cell["unfinished_rate"].value
    ]
    if longest:
        study.note(
            "Longest of 10,000 games, where all finish", f"{min(longest):,} to {max(longest):,}"
        )
