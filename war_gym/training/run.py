"""One training run: the object that a script calls as it trains, whatever its algorithm."""

import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from typing import Any

from war_gym import cli
from war_gym.players.base import PlayerError
from war_gym.players.learned.agent import NOT_FINITE, Agent
from war_gym.players.learned.native import NativeAgent
from war_gym.players.learned.saving import finish_save
from war_gym.players.learned.storage import CARD, CURVE, load_card, load_weights
from war_gym.training import storage
from war_gym.training.curve import Point, measure, restore_curve
from war_gym.training.folders import CHECKPOINT
from war_gym.training.job import Job
from war_gym.training.logs import ScalarLog
from war_gym.training.seeding import seed_everything
from war_gym.training.storage import Learner

TRAINING_SEEDS = 2**63  # far above the seeds of evaluations and of the learning curve
# How an error says that it met NaN or infinity. The last two are torch's, which has no type for it.
DIVERGED = (NOT_FINITE, "NaN or infinite", "probability tensor contains", "satisfy the constraint")


class DivergedError(ValueError):
    """Training met NaN or infinity. A script that finds one may raise `FloatingPointError`."""


class Run:
    """One seed's training, in its folder. `launch` makes it, and hands it to the script.

    Attributes:
        options: The script's options, as given or as stored on the card.
        opponents: The players that `--opponent` names.
        rules: The rules that the flags give.
        seed: This run's seed. `random`, NumPy's global generator and torch are seeded with it.
        folder: Where the run is saved.
        steps: The steps so far, those before a resume included.
        details: The script's own entries for the card, as JSON values.

    Examples:
        ```python
        with run.training(learner):
            env.reset(seed=run.deal_seed)
            while run.steps < options.steps:
                ...
                run.advance(run.steps + steps_taken)
        ```
    """

    def __init__(
        self,
        job: Job,
        stop: Callable[[], bool] = lambda: False,
        show: Callable[[int, int, str], None] = lambda done, total, note: None,
    ) -> None:
        if "torch" in job.options.libraries:
            import torch

            torch.set_num_threads(1)  # networks this small train faster on one
        job.require_unedited_code()
        seed_everything(job.seed)
        self.options, self.rules = job.options, job.options.to_rules()
        self.opponents, self.seed, self.folder = job.opponents, job.seed, job.folder
        self.steps = self.resumed_steps = self._saved_steps = 0
        self.curve: list[Point] = []
        self.details: dict[str, Any] = {}
        self._has_warned = False
        self._job, self._stop, self._show = job, stop, show
        self._started_at = time.monotonic()

    @property
    def deal_seed(self) -> int:
        """A seed for training deals, which differs with the run's seed and with its steps."""
        return TRAINING_SEEDS + (self.seed << 30) + self.steps % 2**30

    @property
    def learning_rate(self) -> float:
        """The current learning rate, which decays from `--learning-rate` to 0 at `--steps`."""
        return self.options.falling_rate(1 - self.steps / self.options.steps)

    @contextmanager
    def training(self, learner: Learner) -> Iterator[None]:
        """Load the last checkpoint if there is one, and save a last one when the block ends.

        Args:
            learner: What to load, measure and save, such as a `TorchLearner`.
        """
        self.load(learner)
        with self.recording(learner):
            yield

    def load(self, learner: Learner) -> bool:
        """Put the last checkpoint into `learner`, and return whether there was one."""
        finish_save(self.folder)
        if not ((self.folder / CHECKPOINT).exists() and (self.folder / CARD).exists()):
            return False
        card = load_card(self.folder)
        if card["algorithm"] != learner.algorithm:
            raise ValueError(f"{self.folder} was trained by another script: {card['command']}")
        self.steps, self.curve = storage.load_checkpoint(self._job, learner)
        self.resumed_steps = self._saved_steps = self.steps
        self._started_at -= card["seconds"]
        return True

    @contextmanager
    def recording(self, learner: Learner) -> Iterator[None]:
        """The second half of `training`, for a learner that is already loaded."""
        self._learner = learner
        if self.steps >= self.options.steps:
            self._replace_lost_files()
            yield
            return
        with self._stopping_if_diverged():
            self._save(learner.agent())  # from here on, the run can be resumed
            with closing(ScalarLog(self.folder)) as self._log:
                if not self.steps and not self.curve:
                    self._checkpoint()
                self._show_progress()
                yield
                if self.steps > self._saved_steps:
                    self._checkpoint()
                self._show_progress()

    def advance(self, steps: int) -> bool:
        """Show progress, and make a checkpoint if one is due. Call this between updates.

        Args:
            steps: The total number of environment steps so far.

        Returns:
            Whether it made a checkpoint.
        """
        if self._stop():
            raise CancelledError
        self.steps, every = steps, self.options.checkpoint_every
        due = steps // every > self._saved_steps // every
        if due:
            with self._stopping_if_diverged():
                self._checkpoint()
        self._show_progress()
        return due

    def log(self, scalars: Mapping[str, float], steps: int | None = None) -> None:
        """Write to TensorBoard.

        Args:
            scalars: Values by their tags.
            steps: The step to log them at; by default the current one.
        """
        self._log.write(scalars, self.steps if steps is None else steps)

    def _show_progress(self) -> None:
        note = ""
        if self.curve:
            last = self.curve[-1]  # that of an old run may lack its number of games
            games = f" of {last['games']:,} games" if "games" in last else ""
            note = f"won {last['win_rate']:.1%}{games} at the last checkpoint"
        self._show(self.steps, self.options.steps, note)

    def _checkpoint(self) -> None:
        agent = self._learner.agent()
        point = measure(agent, self._job)
        self.curve.append({"steps": self.steps, "seconds": self._seconds(), **point})
        self.log({"unseen/win_rate": point["win_rate"]})
        self._save(agent)

    def _save(self, agent: Agent) -> None:
        progress = {"steps": self.steps, "seconds": self._seconds()}
        details = {"algorithm": self._learner.algorithm, **self.details, **progress}
        storage.save_run(self._job, self._learner, agent, details, self.curve)
        self._saved_steps = self.steps
        if isinstance(agent, NativeAgent) and agent.reason and not self._has_warned:
            self._has_warned = True
            cli.warn(
                f"{self.folder} is stored as {agent.library} weights, so war-gym score will need "
                f"--memory again. The reason: {agent.reason:.300}"
            )

    def _replace_lost_files(self) -> None:
        """Leave a finished run as it is, unless a file is lost or is not its checkpoint's."""
        try:
            has_its_weights = load_weights(self.folder)[0]["steps"] == self.steps
        except PlayerError:
            has_its_weights = False
        if not has_its_weights:
            self._save(self._learner.agent())
        if self.curve:
            restore_curve(self.folder / CURVE, self.curve)

    @contextmanager
    def _stopping_if_diverged(self) -> Iterator[None]:
        """A save refuses NaN before it replaces anything, so the last checkpoint is a good one."""
        try:
            yield
        except DivergedError:  # from another seed that trains in the same call
            raise
        except (ValueError, RuntimeError, FloatingPointError) as error:
            is_diverged = any(words in str(error) for words in DIVERGED)
            if not (is_diverged or isinstance(error, FloatingPointError)):
                raise
            kept = f" The checkpoint of step {self._saved_steps:,} is kept." if self.curve else ""
            cause = str(error).partition("\n")[0]
            raise DivergedError(
                f"{self.folder} stopped at step {self.steps:,}, since training met NaN or infinity "
                f"({cause:.200}).{kept} A lower --learning-rate may help"
            ) from error

    def _seconds(self) -> float:
        return round(time.monotonic() - self._started_at, 1)
