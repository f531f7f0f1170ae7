"""Measure War's speed side by side with its yardsticks. Run it on a quiet machine."""

import os
import platform
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

import llvmlite.binding as llvm

from war_gym import cli
from war_gym.arena.tables import table
from war_gym.extras import MissingExtraError
from war_gym.limits import whole
from war_gym.studies import pages, recurrent_speed, timings
from war_gym.studies.timings import CHECKOUT, Result, SkipError

HEADER = ("Work", "Against", "Must", "Aim", "Measured", "From")
PAGE = CHECKOUT / "docs" / "speed.md"
Row = tuple[str, str, str, str, Callable[[], Result]]


@dataclass
class Options:
    """Measure War's speed side by side with its yardsticks. Run it on a quiet machine.

    Example: war-gym bench --only simulate
    """

    turns: int = 15
    """How often each side of a ratio is timed."""
    only: str = ""
    """Measure only the rows whose work has this text in it, and write no page."""
    baseline: Path = CHECKOUT.parent / "shared" / "baseline.c"
    """War in plain C, to compare the simulator with."""


def rows(options: Options) -> list[Row]:
    turns, cart_pole = whole("--turns", options.turns, 1, 1000), "vector CartPole-v1"
    in_c = partial(timings.against_c, source=options.baseline, turns=turns)
    batch = partial(timings.batch_steps, turns)
    training, first_step = cache(timings.training), cache(timings.first_step)
    return [
        ("simulate, SMF v SMF", "plain C", "1.4x", "4x", lambda: in_c("SMF")),
        ("simulate, Random v Random", "plain C", "1.1x", "3x", lambda: in_c("Random")),
        (
            "simulate, two workers",
            "one worker",
            "1.7x",
            "1.95x",
            lambda: timings.two_workers(turns),
        ),
        (
            "simulate, SMF v SMF",
            "the Python referee",
            "",
            "",
            lambda: timings.against_referee(turns),
        ),
        ("simulate, time for 10M games", "1M games", "", "10x", timings.scaling),
        (
            "4,096 games a step, table view, v SMF",
            cart_pole,
            "0.8x",
            "2x",
            lambda: batch(opponent="SMF", observation="table"),
        ),
        (
            "4,096 games a step, memory view, v SMF",
            cart_pole,
            "0.18x",
            "0.5x",
            lambda: batch(opponent="SMF"),
        ),
        (
            "4,096 games a step, memory view, v Random",
            cart_pole,
            "0.08x",
            "0.3x",
            lambda: batch(opponent="Random"),
        ),
        ("One War-v0, v SMF", "one CartPole-v1", "1x", "2x", lambda: timings.single_steps(turns)),
        ("The environment's share of PPO's time", "", "under 15%", "5%", lambda: training()[0]),
        ("PPO's time to win 97% v SMF", "", "", "20 s", lambda: training()[1]),
        (
            "train/recurrent.py",
            "RecurrentPPO",
            "3x",
            "",
            lambda: recurrent_speed.against_recurrent_ppo(turns),
        ),
        ("Time to the first step, cold cache", "", "", "15 s", lambda: first_step()[0]),
        ("Time to the first step, warm cache", "", "", "1.5 s", lambda: first_step()[1]),
        ("Counter, a game v Random", "", "", "25 ms", lambda: timings.search_time("Counter")),
        (
            "CounterFree, a game v Random",
            "",
            "",
            "100 ms",
            lambda: timings.search_time("CounterFree"),
        ),
    ]


def machine() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "gymnasium"))
    processor = f"{os.cpu_count()} cores of {platform.machine()} ({llvm.get_host_cpu_name()})"
    return f"{processor}, {platform.system()}, Python {platform.python_version()}, {libraries}."


def main() -> None:
    options, measured = cli.parse(Options), []
    chosen = [row for row in rows(options) if options.only.casefold() in row[0].casefold()]
    if not chosen:
        raise ValueError(f"no row's work has {options.only!r} in it")
    with cli.progress_bar("Measuring") as show:
        for done, (*words, measure) in enumerate(chosen):
            show(done, len(chosen), words[0])
            try:
                measured.append([*words, *measure()])
            except (SkipError, MissingExtraError) as reason:
                measured.append([*words, "skipped", str(reason)])
    cli.console().print(table(HEADER, measured, names=2))
    cli.say(f"\n{machine()}")
    if PAGE.is_file() and not options.only:
        pages.fill(PAGE, "bench", f"{pages.markdown(HEADER, measured)}\n{machine()}\n")
        cli.say(f"The table is now in {os.path.relpath(PAGE)}")


if __name__ == "__main__":
    cli.run(main)
