"""The speed of the JAX environments and of `train/jax_ppo.py`.

`python -m results.studies.jax_speed --against CHECKOUT` writes the table in docs/jax.md. The rows
that `war-gym bench` has for JAX are here too.
"""

import runpy
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np

from results.studies import checkouts, jax_workload, pages, recurrent_speed, timings
from results.studies.timings import CHECKOUT, Rate, Result, side_by_side, timed
from war_gym import cli
from war_gym.extras import require
from war_gym.limits import check_int
from war_gym.training.recurrent.options import RecurrentOptions

PAGE = CHECKOUT / "docs" / "jax.md"
HEADER = ("Environment", "Against", "Ratio", "From")
EASY, MEDIUM, HARD = (f"WarRecall{size}-v0" for size in ("Easy", "Medium", "Hard"))
PEER = "MemoryChain-bsuite"  # gymnax's test of memory


@dataclass
class Options:
    """Measure the JAX environments against an earlier release and against gymnax.

    It needs gymnax, which is no dependency: pip install --no-deps gymnax seaborn pandas
    """

    against: Path
    """A checkout of the earlier release."""
    turns: int = 9
    """How often each side of a ratio is timed."""


def main() -> None:
    options = cli.parse(Options)
    turns = check_int("--turns", options.turns, 1, 1000)
    checkouts.check_checkout(options.against)
    if not find_spec("gymnax"):
        raise ValueError("this needs gymnax: pip install --no-deps gymnax seaborn pandas")

    rows, worker = [], partial(checkouts.worker, jax_workload)

    def add(name: str, ours: Rate, against: str, theirs: Rate) -> None:
        rows.append([name, against, *side_by_side(ours, theirs, turns, "steps")])
        cli.say(" | ".join(rows[-1]))

    with worker(CHECKOUT, PEER) as peer:
        for task in (EASY, MEDIUM, HARD):
            with worker(CHECKOUT, task) as ours, worker(options.against, task) as earlier:
                add(f"`{task}`", ours, "The same in the previous release", earlier)
                add(f"`{task}`", ours, f"gymnax's `{PEER}`", peer)
                with worker(CHECKOUT, task, "targets") as guided:
                    add(f"`{task}` with `targets=True`", guided, "The same without", ours)
    libraries = ", ".join(f"{name} {version(name)}" for name in ("jax", "gymnax"))
    machine = f"One core ({llvm.get_host_cpu_name()}), with {libraries}."
    pages.fill(PAGE, "speed", f"{pages.markdown(HEADER, rows)}\n{machine}\n")


def against_numba(turns: int, task: str) -> Result:
    """Both play random actions against SMF."""
    _require_jax()
    from war_gym.envs.jax import make

    ours = timings.rate_of(jax_workload.random_steps(*make(task)))
    return side_by_side(ours, timings.batch(task, size=jax_workload.GAMES), turns, "steps")


def against_torch(turns: int) -> Result:
    """Both learn Easy on the standard track, each with its own defaults."""
    _require_jax()
    import jax

    script = runpy.run_path(str(CHECKOUT / "train" / "jax_ppo.py"))
    options = script["JaxOptions"]()
    ppo, key = script["PPO"](options), jax.random.key(0)
    seeds = jax.tree.map(lambda leaf: leaf[None], ppo.begin(key, key))
    rates, steps = np.array([options.learning_rate]), options.num_envs * options.rollout

    def ours() -> None:
        nonlocal seeds
        seeds, _ = jax.block_until_ready(ppo.update_seeds(seeds, rates))

    network, theirs = recurrent_speed.learner(RecurrentOptions(track="standard"))
    ratio, text = side_by_side(lambda: steps / timed(ours), theirs, 3 * turns, "steps")
    weights = sum(leaf.size for leaf in jax.tree.leaves(seeds.variables))
    return ratio, f"{text}; {weights:,} v {recurrent_speed.count_weights(network):,} weights"


def _require_jax() -> None:
    jax_workload.use_one_thread()  # as the other side has
    require("jax")


if __name__ == "__main__":
    cli.run(main)
