"""The rows of `bench --against`: this checkout and another take turns, by processor time."""

import inspect
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import ModuleType

from results.studies import workloads
from results.studies.timings import (
    CHECKOUT,
    FIRST_STEP,
    Rate,
    Result,
    Row,
    SkipError,
    in_turns,
    output,
    side_by_side,
)


def rows(other: Path, turns: int) -> list[Row]:
    check_checkout(other)
    measures = {
        name: partial(_rates, name, unit, other, turns)
        for unit, names in (("games", workloads.GAMES), ("steps", workloads.STEPS))
        for name in names
    }
    measures["The first step, cold cache"] = partial(_first_steps, False, other, -(-turns // 5))
    measures["The first step, warm cache"] = partial(_first_steps, True, other, turns)
    return [(name, str(other), measure) for name, measure in measures.items()]


def check_checkout(folder: Path) -> None:
    if not (folder / "war_gym" / "__init__.py").is_file():
        raise ValueError(f"--against needs a checkout, and {folder} has no war_gym package")


def _rates(name: str, unit: str, other: Path, turns: int) -> Result:
    with worker(workloads, CHECKOUT, name) as ours, worker(workloads, other, name) as theirs:
        return side_by_side(ours, theirs, turns, unit)


@contextmanager
def worker(program: ModuleType, checkout: Path, *arguments: str) -> Iterator[Rate]:
    """A process that runs our own `program` on the package in `checkout`, whenever it is asked."""
    words = sys.executable, "-c", inspect.getsource(program), *arguments
    pipe = subprocess.PIPE
    with subprocess.Popen(words, cwd=checkout, stdin=pipe, stdout=pipe, bufsize=0) as process:

        def rate() -> float:
            assert process.stdin and process.stdout
            with suppress(OSError):  # a worker that has died gives no answer
                process.stdin.write(b"\n")
            if not (answer := process.stdout.readline()):
                raise SkipError(f"{arguments[0]} failed in {checkout}")
            return float(answer)

        yield rate


def _first_steps(warm: bool, other: Path, turns: int) -> Result:
    program = f"{FIRST_STEP}; import time; print(time.process_time())"

    def starts_a_second(checkout: Path) -> float:
        cache = caches if warm else tempfile.mkdtemp(dir=caches)
        variables = {**os.environ, "NUMBA_CACHE_DIR": cache}
        return 1 / float(output(sys.executable, "-c", program, cwd=checkout, env=variables))

    with tempfile.TemporaryDirectory() as caches:
        ratio, ours, theirs = in_turns(
            lambda: starts_a_second(CHECKOUT), lambda: starts_a_second(other), turns
        )
    return ratio, f"{1 / ours:.2f} v {1 / theirs:.2f} s"
