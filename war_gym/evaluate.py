"""Compare players on the same deals, each played from every seat."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from war_gym import cli
from war_gym.arena import figures, tables
from war_gym.arena.evaluation import Evaluation, compare
from war_gym.arena.tournament import Standing, standings, tournament
from war_gym.cluster import executor_for
from war_gym.files import checked_output, write_json
from war_gym.players import Player, get_players
from war_gym.players.lookup import shipped_agents
from war_gym.rules import Rules


@dataclass
class Options(cli.RuleFlags):
    """Compare players on the same deals, each played from every seat.

    A player is a name, a run's folder or file.py:function; all stands for the paper's nine.
    """

    players: tuple[str, ...] | None = None
    """By default the paper's nine, and the shipped agents that can play by the rules."""
    opponents: tuple[str, ...] | None = None
    """By default the paper's nine. At a bigger table, one opponent fills all the other seats."""
    games: int = 1000
    """Games for each pairing, rounded up to whole deals."""
    seed: int = 0
    """Fixes the deals."""
    tournament: bool = False
    """Play the players against each other, and add ratings and the equilibrium mix."""
    json: Path | None = None
    """Write the results here as JSON."""
    csv: Path | None = None
    """Write the pairings here as CSV."""
    plot: Path | None = None
    """Draw the win rates here: .png, .svg or .pdf."""
    workers: int | None = None
    """Threads; by default one for each core."""
    scheduler: str | None = None
    """The address of a Dask scheduler whose workers play the games."""


def main() -> None:
    options = cli.parse(Options)
    _check(options)
    rules = options.to_rules()
    players = _default_players(rules) if options.players is None else options.players
    with executor_for(options.scheduler) as executor, cli.progress_bar("Playing") as show:
        how: dict[str, Any] = {
            "games": options.games,
            "seed": options.seed,
            "workers": options.workers,
            "rules": rules,
            "executor": executor,
            "progress": show,
        }
        if options.tournament:
            result = tournament(players, **how)
        else:
            result = compare(
                players, "all" if options.opponents is None else options.opponents, **how
            )
    ranked = standings(result) if options.tournament else None
    try:
        _save(options, result, ranked)
    finally:
        _show(result, ranked)


def _check(options: Options) -> None:
    """Find what would stop the results from being saved before any game is played."""
    if options.tournament and options.opponents is not None:
        raise ValueError(
            "--tournament plays the --players against each other, so it takes no --opponents"
        )
    outputs = (options.json, None), (options.csv, None), (options.plot, figures.FORMATS)
    paths = [checked_output(path, suffixes).resolve() for path, suffixes in outputs if path]
    if len(set(paths)) < len(paths):
        raise ValueError("--json, --csv and --plot each need a file of their own")


def _default_players(rules: Rules) -> list[Player]:
    players = []
    for agent in get_players(shipped_agents()):
        try:
            agent.check(rules)
            players.append(agent)
        except ValueError as reason:
            cli.say(f"Left out: {reason}.")
    return players + get_players("all")


def _save(options: Options, result: Evaluation, ranked: list[Standing] | None) -> None:
    if options.json:
        write_json(options.json, tables.as_json(result, ranked))
    if options.csv:
        tables.write_csv(options.csv, tables.pairing_rows(result))
    if options.plot:
        figures.save(figures.win_rate_figure(result), options.plot)


def _show(result: Evaluation, ranked: list[Standing] | None) -> None:
    games, console = result.pairings[0].games, cli.console()
    cli.say(
        f"Rules: {result.rules}. Seed {result.seed}. {games:,} games a pairing; 95% intervals.\n"
    )
    console.print(tables.pairings_table(result))
    if ranked or len(result.opponents) > 1:
        console.print(
            "", tables.standings_table(ranked) if ranked else tables.ranking_table(result)
        )
    for player, view in result.views.items():
        if view == "lookahead":
            cli.say(f"\n{player} uses the look-ahead view, which includes a search.")


if __name__ == "__main__":
    cli.run(main)
