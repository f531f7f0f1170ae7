"""From a command line to finished runs: folders, resuming, several seeds, and the closing report.

This module imports no torch, so that --help and mistakes in the options answer at once.
"""

import re
import shlex
import sys
from collections.abc import Callable
from concurrent.futures import Executor
from itertools import count
from pathlib import Path
from statistics import mean, stdev
from typing import Any, TypeVar

from war_gym import cli
from war_gym.arena.evaluation import compare, labelled
from war_gym.arena.matches import in_order
from war_gym.arena.tables import percent, table
from war_gym.cluster import executor_for
from war_gym.engine.orders import ACTIONS
from war_gym.envs.core import env_rules
from war_gym.extras import require
from war_gym.players.lookup import get_players
from war_gym.players.storage import CARD, load_card
from war_gym.training.options import RunOptions, games_each

Options = TypeVar("Options", bound=RunOptions)


def launch(options_type: type[Options], train: Callable[[Any, Options], None]) -> None:
    """Read the command line, and call train(run, options) for each seed."""
    cli.run(lambda: _main(options_type, train))


def _main(options_type: type[Options], train: Callable[[Any, Options], None]) -> None:
    options, script = cli.parse(options_type), Path(sys.argv[0])
    command = ["python", f"{script.parent.name or 'train'}/{script.name}"]
    typed = shlex.join([*command, *sys.argv[1:]])
    if options.resume:
        options, typed = _resumed(options_type, options)
    _check(options)
    require("train")
    folder = options.out if options.resume and options.out else _new_folder(options, script.stem)
    seeds = range(options.seed, options.seed + options.seeds)
    folders = [folder] if len(seeds) == 1 else [folder / f"seed-{seed}" for seed in seeds]
    jobs = [
        (train, options, seed, at.absolute(), typed)
        for seed, at in zip(seeds, folders, strict=True)
    ]
    again = shlex.join([*command, "--out", str(folder), "--resume"])
    advice = f"To go on from the last checkpoint: {again}"
    with cli.interruptible(advice), executor_for(options.scheduler) as executor:
        _train_all(jobs, executor)
    _report(options, folders)


def _check(options: RunOptions) -> None:
    options.check()
    rules = env_rules(options.to_rules())
    for opponent in get_players(options.opponent):
        opponent.check(rules)


def _train_all(jobs: list[tuple[Any, ...]], executor: Executor | None) -> None:
    if executor is None:
        for job in jobs:
            _train_one(*job)
        return
    with cli.progress_bar("Training on the cluster") as show:
        show(0, len(jobs))
        runs = in_order(executor, ((_train_one, *job) for job in jobs), len(jobs))
        for done, _ in enumerate(runs, 1):
            show(done, len(jobs))


def _train_one(
    train: Callable[[Any, Options], None], options: Options, seed: int, folder: Path, command: str
) -> None:
    from war_gym.training.run import Run

    train(Run(options, seed, folder, command), options)


def _new_folder(options: RunOptions, script: str) -> Path:
    if options.out is not None:
        if options.out.exists() and (options.out.is_file() or any(options.out.iterdir())):
            raise ValueError(
                f"{options.out} is already in use; choose another --out, or add --resume"
            )
        options.out.mkdir(parents=True, exist_ok=True)
        return options.out
    against = re.sub(r"\W+", "-", "-".join(Path(name).name for name in options.opponent))[:40]
    numbered = (Path("runs", f"{script}-{against}-{number}") for number in count(1))
    return next(folder for folder in numbered if _claim(folder))


def _claim(folder: Path) -> bool:
    folder.parent.mkdir(exist_ok=True)
    try:
        folder.mkdir()
    except FileExistsError:
        return False
    return True


def _resumed(options_type: type[Options], given: Options) -> tuple[Options, str]:
    """The stored options, with only --steps open to change, and the command that began the run."""
    if given.out is None:
        raise ValueError("--resume needs --out, the folder of the run to go on with")
    sweep = sorted(given.out.glob(f"seed-*/{CARD}"))
    card = load_card(sweep[0].parent if sweep else given.out)
    stored: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value
        for key, value in card["options"].items()
    }
    if stored.keys() - vars(given).keys():
        raise ValueError(f"{given.out} was trained by another script: {card['command']}")
    if not sweep:
        stored |= {"seed": card["seed"], "seeds": 1}
    options = cli.parse(options_type, default=options_type(**stored))
    for key, value in stored.items():
        if key != "steps" and getattr(options, key) != value:
            raise ValueError(
                f"{given.out} was trained with {cli.flag(key)} {value}; --resume cannot change that"
            )
    return options, card["command"]


def _report(options: RunOptions, folders: list[Path]) -> None:
    opponents, rules = get_players(options.opponent), options.to_rules()
    agents, games = labelled(folders), games_each(options.test_games, opponents)
    with cli.progress_bar("Testing") as show:
        result = compare([*agents.values(), *ACTIONS], opponents, games, rules, progress=show)
    rates = {player: result.mean_win_rate(player) for player in result.players}
    best_fixed = max(ACTIONS, key=rates.__getitem__)
    rows = [(agent, percent(rates[agent])) for agent in agents]
    if len(agents) > 1:
        values = [rates[agent].value for agent in agents]
        rows.append(
            (f"Mean of {len(values)} seeds", f"{mean(values):.1%} (s.d. {stdev(values) * 100:.1f})")
        )
    rows.append((f"{best_fixed}, the best of the nine", percent(rates[best_fixed])))

    console, total = cli.console(), result.pairings[0].games * len(opponents)
    console.print(
        f"{total:,} unseen games against {', '.join(options.opponent)}, with 95% intervals:",
        soft_wrap=True,
    )
    console.print(table(("Player", "Won"), rows))
    words = ["python", "-m", "war_gym.evaluate", "--players", *map(str, folders), *ACTIONS]
    words += ["--opponents", *dict.fromkeys(options.opponent), *options.rule_flags()]
    console.print(f"\nTo evaluate it:\n{shlex.join(words)}", soft_wrap=True)
