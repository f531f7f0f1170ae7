"""Measure War's speed side by side with its yardsticks. Run it on a quiet machine."""

import os
import platform
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

import llvmlite.binding as llvm

from results.studies import checkouts, jax_speed, pages, recurrent_speed, timings
from results.studies.timings import CHECKOUT, Row, SkipError
from war_gym import cli
from war_gym.extras import MissingExtraError
from war_gym.limits import check_int
from war_gym.reports.tables import table

HEADER = ("Work", "Against", "Measured", "From")
PAGE = CHECKOUT / "docs" / "speed.md"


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
    against: Path | None = None
    """Take turns with another checkout of this project instead, and write no page."""


def rows(options: Options) -> list[Row]:
    turns = check_int("--turns", options.turns, 1, 1000)
    if options.against:
        return checkouts.rows(options.against, turns)
    return [*simulator_rows(options.baseline, turns), *step_rows(turns), *other_rows(turns)]


def simulator_rows(baseline: Path, turns: int) -> list[Row]:
    in_c = partial(timings.against_c, source=baseline, turns=turns)
    on_two = partial(timings.simulator_on_two, turns)
    in_python = partial(timings.against_referee, turns)
    return [
        ("simulate, SMF v SMF", "plain C", lambda: in_c("SMF")),
        ("simulate, Random v Random", "plain C", lambda: in_c("Random")),
        ("simulate, two workers", "one worker", on_two),
        ("simulate, SMF v SMF", "the Python referee", in_python),
        ("simulate, time for 10M games", "1M games", timings.scaling),
    ]


def step_rows(turns: int) -> list[Row]:
    def batch(what: str, env_id: str = "War-v0", **arguments: str) -> Row:
        measure = partial(timings.against_vector_cart_pole, turns, env_id, **arguments)
        return f"4,096 games a step, {what}", "vector CartPole-v1", measure

    on_two = partial(timings.batch_on_two, turns)
    cart_pole = partial(timings.against_cart_pole, turns)
    popgym = partial(timings.against_popgym, turns)
    return [
        batch("table view, v SMF", opponent="SMF", observation="table"),
        batch("memory view, v SMF", opponent="SMF"),
        batch("memory view, v Random", opponent="Random"),
        batch("WarRecallEasy-v0", "WarRecallEasy-v0"),
        batch("WarRecallHard-v0", "WarRecallHard-v0"),
        ("4,096 games a step, memory view, two workers", "one worker", on_two),
        ("Peak memory, 40,960 games a step", "4,096 games", timings.peak_memory),
        ("One War-v0, v SMF", "one CartPole-v1", cart_pole),
        ("One WarRecallEasy-v0", "POPGym's CountRecallEasy", popgym),
    ]


def other_rows(turns: int) -> list[Row]:
    training, first_step = cache(timings.training), cache(partial(timings.first_step, turns))
    recurrent = partial(recurrent_speed.against_recurrent_ppo, turns)
    compiled = partial(recurrent_speed.compiled_against_plain, turns)
    in_jax = partial(jax_speed.against_numba, turns)
    jax_ppo = partial(jax_speed.against_torch, turns)
    search, apprentice = timings.search_time, partial(timings.against_champion, turns)
    return [
        ("The environment's share of PPO's time", "", lambda: training()[0]),
        ("PPO's time to win 97% v SMF", "", lambda: training()[1]),
        ("train/recurrent.py, with a GRU", "RecurrentPPO", lambda: recurrent("gru")),
        ("train/recurrent.py, delay lines", "RecurrentPPO", lambda: recurrent("lines")),
        ("train/recurrent.py --compile, DeltaNet", "without --compile", compiled),
        ("The recall probe, one seed of a GRU, 24 cards", "", recurrent_speed.probe_time),
        ("train/jax_ppo.py, in JAX", "train/recurrent.py, with a GRU", jax_ppo),
        ("1,024 games a step in JAX, Easy", "Numba", lambda: in_jax("WarRecallEasy-v0")),
        ("1,024 games a step in JAX, Hard", "Numba", lambda: in_jax("WarRecallHard-v0")),
        ("Time to the first step, cold cache", "", lambda: first_step()[0]),
        ("Time to the first step, warm cache", "", lambda: first_step()[1]),
        ("Counter, a game v Random", "", lambda: search("Counter")),
        ("CounterFree, a game v Random", "", lambda: search("CounterFree")),
        ("Apprentice's moves, v Random", "Champion's", apprentice),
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
    if PAGE.is_file() and not (options.only or options.against):
        pages.fill(PAGE, "bench", f"{pages.markdown(HEADER, measured)}\n{machine()}\n")
        cli.say(f"The table is now in {os.path.relpath(PAGE)}")
