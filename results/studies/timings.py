"""The measurements of `bench`. Each gives a row of its table, or raises `SkipError`."""

import json
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

import gymnasium
import numpy as np

from results.studies import workloads
from results.studies.workloads import BATCH, Workload
from war_gym import Rules, compare, get_player, simulate
from war_gym.engine import Array, Batch
from war_gym.extras import require
from war_gym.players import Player

CHECKOUT = Path(__file__).parents[2]
FIRST_STEP = "import gymnasium as g; e = g.make('war_gym:War-v0'); e.reset(); e.step(1)"
Rate = Callable[[], float]  # does a moment's work, and returns how much it did in a second
Result = tuple[str, str]  # the figure, and the rates behind it
Row = tuple[str, str, Callable[[], Result]]  # work, against, and its measure


class SkipError(ValueError):
    """A measurement cannot be made here."""


def timed(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turns(ours: Rate, theirs: Rate, turns: int) -> tuple[str, float, float]:
    """Take turns, so that both meet the same disturbances. Return the median ratio and rates."""
    ours(), theirs()
    rates = np.array([(ours(), theirs()) for _ in range(turns)])
    one, other = np.median(rates, axis=0)
    ratio = float(f"{median(rates[:, 0] / rates[:, 1]):.3g}")
    return f"{ratio:,g}x", one, other


def side_by_side(ours: Rate, theirs: Rate, turns: int, unit: str) -> Result:
    ratio, one, other = in_turns(ours, theirs, turns)
    return ratio, f"{one:,.0f} v {other:,.0f} {unit}/s"


def rate_of(work: Workload) -> Rate:
    def rate() -> float:
        start = time.perf_counter()
        return work() / (time.perf_counter() - start)

    return rate


def simulator(strategy: str, games: int = 100_000, workers: int = 1) -> Rate:
    return rate_of(workloads.games([strategy] * 2, games, workers))


def batch(env_id: str, **arguments: Any) -> Rate:
    return rate_of(workloads.batch_steps(env_id, **arguments))


def against_c(strategy: str, source: Path, turns: int) -> Result:
    ours = simulator(strategy)
    if not (source.is_file() and shutil.which("cc")):
        lack = "no C compiler (cc)" if source.is_file() else "baseline.c is absent; see --baseline"
        ours()
        return f"{median(ours() for _ in range(turns)):,.0f} games/s", f"no ratio: {lack}"
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "baseline")
        output("cc", "-O3", "-march=native", source.absolute(), "-o", program)

        def baseline() -> float:
            return float(json.loads(output(program, strategy, "100000"))["games_per_second"])

        return side_by_side(ours, baseline, turns, "games")


def simulator_on_two(turns: int) -> Result:
    _need_two_cores()
    return side_by_side(simulator("SMF", 400_000, 2), simulator("SMF", 400_000), turns, "games")


def batch_on_two(turns: int) -> Result:
    _need_two_cores()
    two, one = (batch("War-v0", opponent="SMF", workers=workers) for workers in (2, 1))
    return side_by_side(two, one, 3 * turns, "steps")


def _need_two_cores() -> None:
    if (os.cpu_count() or 1) < 2:
        raise SkipError("there is only one core")


def against_vector_cart_pole(turns: int, env_id: str, **arguments: str) -> Result:
    return side_by_side(batch(env_id, **arguments), batch("CartPole-v1"), 3 * turns, "steps")


def against_cart_pole(turns: int) -> Result:
    return _singly(gymnasium.make("War-v0", opponent="SMF"), gymnasium.make("CartPole-v1"), turns)


def against_popgym(turns: int) -> Result:
    if not find_spec("popgym"):
        raise SkipError("POPGym is absent: pip install popgym")
    peer = gymnasium.make("popgym:popgym-CountRecallEasy-v0", disable_env_checker=True)
    return _singly(gymnasium.make("WarRecallEasy-v0"), peer, turns)


def _singly(ours: Any, theirs: Any, turns: int) -> Result:
    one, other = (rate_of(workloads.single_steps(env)) for env in (ours, theirs))
    return side_by_side(one, other, turns, "steps")


def peak_memory() -> Result:
    """Each batch has a process to itself, so Python and the libraries count too."""
    status, sizes = Path("/proc/self/status"), (BATCH, 10 * BATCH)
    if not status.is_file():
        raise SkipError("only Linux tells a process's own peak")
    workloads.batch_steps("War-v0", 1)  # compiling would take more memory than the games

    def peak(size: int) -> int:
        work = f"from {workloads.__name__} import batch_steps; batch_steps('War-v0', {size})"
        words = output(sys.executable, "-c", f"{work}; print(open('{status}').read())").split()
        return 1024 * int(words[words.index("VmHWM:") + 1])

    usual, large = map(peak, sizes)
    each = (large - usual) / (sizes[1] - sizes[0])
    return f"{large / 1e6:.0f} v {usual / 1e6:.0f} MB", f"{each / 1e3:.1f} kB for each game more"


def against_referee(turns: int) -> Result:
    source = CHECKOUT / "tests" / "referee.py"
    if not source.is_file():
        raise SkipError("the referee is only in the checkout")
    play, rules = runpy.run_path(str(source))["play"], Rules()
    deals = (
        np.random.default_rng(0).permuted([rules.deck] * 100, axis=1).reshape(100, 2, -1).tolist()
    )

    def referee() -> float:
        return len(deals) / timed(lambda: [play(["SMF", "SMF"], decks, rules) for decks in deals])

    return side_by_side(simulator("SMF"), referee, turns, "games")


def scaling() -> Result:
    simulator("SMF")()
    small, large = (games / simulator("SMF", games)() for games in (10**6, 10**7))
    return f"{large / small:.1f}x", f"{large:.1f} v {small:.2f} s"


def search_time(player: str) -> Result:
    simulate([player, "Random"], 1)
    return f"{10 * timed(lambda: simulate([player, 'Random'], 100)):.0f} ms", "100 games"


class Stopwatch(Player):
    """Times only a player's moves, with their observations, in the batches that it asks for."""

    def __init__(self, name: str) -> None:
        self.player, self.name = get_player(name), name
        self.remembers, self.games_at_once = self.player.remembers, self.player.games_at_once
        self.moves, self.seconds = 0, 0.0

    def move(self, batch: Batch, games: Array) -> None:
        self.seconds += timed(lambda: self.player.move(batch, games))
        self.moves += len(games)

    def rate(self) -> float:
        self.moves, self.seconds = 0, 0.0
        simulate([self, "Random"], self.games_at_once, workers=1)
        return self.moves / self.seconds


def against_champion(turns: int) -> Result:
    ours, theirs = Stopwatch("Apprentice"), Stopwatch("Champion")
    return side_by_side(ours.rate, theirs.rate, -(-turns // 3), "moves")


def first_step(turns: int) -> tuple[Result, Result]:
    """From starting Python: with an empty cache, then with the cache that this left."""

    def cold_and_warm() -> list[float]:
        with tempfile.TemporaryDirectory() as cache:
            variables = {**os.environ, "NUMBA_CACHE_DIR": cache}
            start = partial(output, sys.executable, "-c", FIRST_STEP, env=variables)
            return [timed(start), timed(start)]

    cold, warm = (
        (f"{median(times):.1f} s", f"{min(times):.1f} to {max(times):.1f} s")
        for times in zip(*(cold_and_warm() for _ in range(-(-turns // 3))), strict=True)
    )
    return cold, warm


def training() -> tuple[Result, Result]:
    """PPO's defaults against SMF: the environment's share of the time, and the time to 97%."""
    require("train")
    import torch

    from war_gym.envs.sb3 import WarVecEnv
    from war_gym.training.export import export

    script = runpy.run_path(str(CHECKOUT / "train" / "ppo.py"))
    options = script["Options"](opponent=("SMF",))
    torch.set_num_threads(1)
    env = WarVecEnv(options.num_envs, opponent="SMF", reward=options.reward, at_limit="draw")
    in_env = []
    env.seed(1)
    env.reset()
    step_wait = env.step_wait

    def timed_step() -> Any:
        start, step = time.perf_counter(), step_wait()
        in_env.append(time.perf_counter() - start)
        return step

    env.step_wait = timed_step  # type: ignore[method-assign]
    model, seconds, won = script["make_model"](env, options, 0), 0.0, 0.0
    model.lr_schedule = lambda _: options.falling_rate(1 - model.num_timesteps / options.steps)
    while won < 0.97 and model.num_timesteps < options.steps:
        seconds += timed(lambda: model.learn(1, reset_num_timesteps=False))
        won = (
            compare(export(model, options, "PPO"), "SMF", 4000, seed=1000).pairings[0].win_rate.low
        )
    steps = f"{model.num_timesteps:,} steps"
    return (f"{sum(in_env) / seconds:.1%}", steps), (
        f"{seconds:.1f} s" if won >= 0.97 else "not reached",
        steps,
    )


def output(*words: Any, **options: Any) -> str:
    done = subprocess.run(words, capture_output=True, text=True, **options)
    if done.returncode:
        raise SkipError(f"{Path(words[0]).name} failed with status {done.returncode}")
    return done.stdout
