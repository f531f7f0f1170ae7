"""Work to be timed. It uses only public names, so another checkout can run this file."""

import sys
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from war_gym import Rules, simulate

BATCH = 4096
Workload = Callable[[], int]  # does a moment's work, and returns how many games or steps that was


def games(players: list[str], count: int, workers: int = 1) -> Workload:
    rules = Rules(players=len(players))
    return lambda: len(simulate(players, count, rules, workers=workers).winner)


def batch_steps(env_id: str, size: int = BATCH, **arguments: Any) -> Workload:
    env = gymnasium.make_vec(env_id, size, **arguments)
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(64)]

    def play() -> int:
        for action in actions:
            env.step(action)
        return len(actions) * size

    for _ in range(4):  # until the games are at every stage
        play()
    return play


def single_steps(env: Any) -> Workload:
    env.reset(seed=0)
    actions = np.random.default_rng(0).integers(env.action_space.n, size=5000).tolist()

    def play() -> int:
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()
        return len(actions)

    return play


# What `checkouts` compares.
GAMES: dict[str, Callable[[], Workload]] = {
    "simulate, SMF v SMF": lambda: games(["SMF", "SMF"], 100_000),
    "simulate, Random v Random": lambda: games(["Random", "Random"], 100_000),
    "simulate, four players": lambda: games(["SMF", "Random", "RIML", "HighFirst"], 5000),
    "Counter v Random": lambda: games(["Counter", "Random"], 10),
    "Counter v SMF": lambda: games(["Counter", "SMF"], 20),
    "CounterFree v Random": lambda: games(["CounterFree", "Random"], 3),
}
STEPS: dict[str, Callable[[], Workload]] = {
    "4,096 games a step, table view, v SMF": lambda: batch_steps(
        "War-v0", opponent="SMF", observation="table"
    ),
    "4,096 games a step, memory view, v SMF": lambda: batch_steps("War-v0", opponent="SMF"),
    "4,096 games a step, memory view, v Random": lambda: batch_steps("War-v0", opponent="Random"),
    "4,096 games a step, WarFree-v0, v SMF": lambda: batch_steps("WarFree-v0", opponent="SMF"),
    "4,096 games a step, WarRecallEasy-v0": lambda: batch_steps("WarRecallEasy-v0"),
    "4,096 games a step, WarRecallHard-v0": lambda: batch_steps("WarRecallHard-v0"),
    "One War-v0, v SMF": lambda: single_steps(gymnasium.make("War-v0", opponent="SMF")),
}


def serve(name: str) -> None:
    """For each line of input, do the named work and print its rate by processor time."""
    work = (GAMES | STEPS)[name]()
    for _ in sys.stdin:
        start = time.process_time()
        print(work() / (time.process_time() - start), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
