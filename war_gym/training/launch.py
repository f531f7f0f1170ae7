"""From a command line to finished runs, here or on a cluster.

This module imports no torch, so that --help and mistakes in the options answer at once.
"""

import shlex
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from war_gym import cli
from war_gym.arena.matches import in_order
from war_gym.cluster import abandoned, executor_for
from war_gym.extras import require
from war_gym.training import folders
from war_gym.training.options import RunOptions, TrainingOptions
from war_gym.training.plan import Plan, checked_opponents, new_plans, resumed_plans
from war_gym.training.report import report

Options = TypeVar("Options", bound=TrainingOptions)
Train = Callable[[Any, Any], None]
STOPPING_SECONDS = 60
# torch and NumPy each have one generator for the whole process, so its threads must take turns.
_generators = threading.Lock()


def launch(options_type: type[Options], train: Callable[[Any, Options], None]) -> None:
    """Be a training script: read the command line, train each seed, and report the results.

    Args:
        options_type: The script's flags. Its docstring opens --help.
        train: Called as `train(run, options)` for each seed. `run` is a `Run`, or an `SB3Run` if
            the options are `RunOptions`.

    Examples:
        ```python
        if __name__ == "__main__":
            launch(PPOOptions, train)
        ```
    """
    cli.run(lambda: _main(options_type, train))


def _main(options_type: type[TrainingOptions], train: Train) -> None:
    given, script = cli.parse(options_type), Path(sys.argv[0])
    command = ["python", f"{script.parent.name or 'train'}/{script.name}"]
    if given.resume:
        if given.out is None:
            raise ValueError("--resume needs --out, the folder of the run to go on with")
        folder, plans = given.out, resumed_plans(options_type, given.out, script.stem)
        require("train", given.libraries)
    else:
        opponents = checked_opponents(given)
        if given.out:
            folders.require_unused(given.out)
        require("train", given.libraries)
        folder = given.out or folders.new_folder(script.stem, given.opponent)
        plans = new_plans(given, opponents, folder, shlex.join([*command, *sys.argv[1:]]))

    def advice() -> str:
        if not folders.started_runs(folder):
            return "Nothing was saved yet, so start it again in the same way."
        again = ["python", sys.argv[0], "--out", cli.path_word(folder), "--resume"]
        again += ["--scheduler", given.scheduler] if given.scheduler else []
        return f"To go on from the last checkpoint: {shlex.join(again)}"

    with cli.interruptible(advice), folders.locked(folder, folders.LAUNCHING):
        if not given.resume:
            folders.require_unused(folder)  # another run may have begun since the first look
        if given.scheduler:
            _train_on_cluster(train, plans, given.scheduler)
        else:
            for plan in plans:
                _train(train, plan)
    report(plans)


def _train_on_cluster(train: Train, plans: list[Plan], scheduler: str) -> None:
    jobs = [
        (_train, train, replace(plan, folder=plan.folder.absolute()), abandoned) for plan in plans
    ]
    try:
        with executor_for(scheduler) as executor, cli.progress_bar("Training") as show:
            assert executor is not None
            show(0, len(jobs))
            for done, _ in enumerate(in_order(executor, jobs, len(jobs)), 1):
                show(done, len(jobs))
    except KeyboardInterrupt:
        for folder in (plan.folder for plan in plans if plan.folder.exists()):
            with folders.locked(folder, folders.TRAINING, STOPPING_SECONDS):
                pass  # its worker has stopped
        raise


def _train(train: Train, plan: Plan, stop: Callable[[], bool] = lambda: False) -> None:
    from war_gym.training.run import Run

    kind = Run
    if isinstance(plan.options, RunOptions):
        from war_gym.training.sb3 import SB3Run

        kind = SB3Run
    with _generators, folders.locked(plan.folder, folders.TRAINING):
        if stop():  # it was cancelled while it waited for its turn
            raise CancelledError
        train(kind(plan, stop), plan.options)
