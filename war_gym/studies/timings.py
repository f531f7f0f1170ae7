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
from pathlib import Path
from statistics import median
from typing import Any

import gymnasium
import numpy as np

from war_gym import Rules, compare, simulate
from war_gym.extras import require

CHECKOUT = Path(__file__).parents[2]
BATCH = 4096
Rate = Callable[[], float]  # does a moment's work, and returns how much it did in a second
Result = tuple[str, str]  # the figure, and the rates behind it


class SkipError(Exception):
    pass


def timed(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(ours: Rate, theirs: Rate, turns: int, unit: str) -> Result:
    """Take turns, so that both meet the same disturbances, and report the median ratio."""
    ours(), theirs()
    rates = np.array([(ours(), theirs()) for _ in range(turns)])
    one, other = np.median(rates, axis=0)
    ratio = float(f"{median(rates[:, 0] / rates[:, 1]):.3g}")
    return f"{ratio:,g}x", f"{one:,.0f} v {other:,.0f} {unit}/s"


def simulator(strategy: str, games: int = 100_000, workers: int = 1) -> Rate:
    return lambda: games / timed(lambda: simulate([strategy] * 2, games, workers=workers))


def against_c(strategy: str, source: Path, turns: int) -> Result:
    if not source.is_file():
        raise SkipError("baseline.c is absent; see --baseline")
    if not shutil.which("cc"):
        raise SkipError("there is no C compiler (cc)")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "baseline")
        _output("cc", "-O3", "-march=native", source.absolute(), "-o", program)

        def baseline() -> float:
            return float(json.loads(_output(program, strategy, "100000"))["games_per_second"])

        return side_by_side(simulator(strategy), baseline, turns, "games")


def two_workers(turns: int) -> Result:
    if (os.cpu_count() or 1) < 2:
        raise SkipError("there is only one core")
    return side_by_side(simulator("SMF", 400_000, 2), simulator("SMF", 400_000), turns, "games")


def batch_steps(turns: int, **arguments: str) -> Result:
    def stepper(env: Any) -> Rate:
        env.reset(seed=0)
        env.action_space.seed(0)
        actions = [env.action_space.sample() for _ in range(64)]

        def play() -> None:
            for action in actions:
                env.step(action)

        for _ in range(4):  # until the games are at every stage
            play()
        return lambda: len(actions) * BATCH / timed(play)

    war = stepper(gymnasium.make_vec("War-v0", BATCH, **arguments))  # type: ignore[arg-type]
    return side_by_side(war, stepper(gymnasium.make_vec("CartPole-v1", BATCH)), 3 * turns, "steps")


def single_steps(turns: int) -> Result:
    def stepper(env: Any) -> Rate:
        env.reset(seed=0)
        actions = np.random.default_rng(0).integers(env.action_space.n, size=5000).tolist()

        def play() -> None:
            for action in actions:
                if any(env.step(action)[2:4]):
                    env.reset()

        return lambda: len(actions) / timed(play)

    war = stepper(gymnasium.make("War-v0", opponent="SMF"))
    return side_by_side(war, stepper(gymnasium.make("CartPole-v1")), turns, "steps")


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


def first_step() -> tuple[Result, Result]:
    """From starting Python: with an empty cache, then with the cache that this left."""
    program = "import gymnasium as g; e = g.make('war_gym:War-v0'); e.reset(); e.step(1)"
    with tempfile.TemporaryDirectory() as cache:
        variables = {**os.environ, "NUMBA_CACHE_DIR": cache}
        cold, warm = (
            timed(lambda: _output(sys.executable, "-c", program, env=variables)) for _ in range(2)
        )
    return (f"{cold:.1f} s", ""), (f"{warm:.1f} s", "")


def training() -> tuple[Result, Result]:
    """PPO's defaults against SMF: the environment's share of the time, and the time to 97%."""
    require("train")
    import torch

    from war_gym.envs.sb3 import WarVecEnv
    from war_gym.training.export import export
    from war_gym.training.options import PPOOptions
    from war_gym.training.ppo import make_ppo

    options = PPOOptions(opponent=("SMF",))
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
    model, seconds, won = make_ppo(env, options, 0), 0.0, 0.0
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


def _output(*words: Any, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(words, capture_output=True, text=True, env=env)
    if done.returncode:
        raise SkipError(f"{Path(words[0]).name} failed with status {done.returncode}")
    return done.stdout
