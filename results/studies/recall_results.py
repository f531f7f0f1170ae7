"""Which results the memory benchmark has, where they are kept, and how to read them."""

import json
import shlex
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from results.studies.timings import CHECKOUT
from war_gym import Estimate
from war_gym.cli import flag
from war_gym.probing.results import Result as ProbeResult
from war_gym.scoring.method import TASK_NAMES
from war_gym.scoring.result import Result
from war_gym.scoring.saved import PUBLISHED, published_results
from war_gym.training.recurrent.catalogue import GENERAL_MEMORIES
from war_gym.training.recurrent.options import RecurrentOptions


class Column(NamedTuple):
    """Where memories are compared."""

    task: str
    opponent: str
    track: str


class Cell(NamedTuple):
    """A row of the benchmark: a memory in a column, with the defaults or a variant of them."""

    column: Column
    memory: str
    variant: str = ""

    @property
    def name(self) -> str:
        return f"{self.memory}-{self.variant}" if self.variant else self.memory

    def settings(self) -> dict[str, float]:
        """By flag, the values that a run of this cell has today for the options that vary."""
        task, _, track = self.column
        changes = VARIANT_OPTIONS.get(self.variant, {})
        options = RecurrentOptions(env=TASK_NAMES[task], track=track, memory=self.memory, **changes)  # type: ignore[arg-type]
        options.check()
        return {flag(name): getattr(options, name) for name in VARIED}


COMPARED_TRACKS = ("guided", "standard")
MEDIUM = tuple(Column("Medium", "SMF", track) for track in COMPARED_TRACKS)
GUIDED, STANDARD = MEDIUM
EVERY_MEMORY = *MEDIUM, Column("Easy", "all", "standard")
BEST_THREE = tuple(Column("Hard", "SMF", track) for track in COMPARED_TRACKS)
QUICK_CHECK = Column("Easy", "SMF", "standard")
PROBED_SUITS = {2: (2,), 4: (4, 8), 8: (8,)}  # by the deck of training, the decks of the tests
MEDIUM_SUITS = 4  # the probe's deck that has as many cards as Medium's
VARIANT_OPTIONS: dict[str, dict[str, Any]] = {
    "no-hindsight": {"hindsight_weight": 0},
    "warmup": {"prediction_weight": 4, "hindsight_weight": 4, "warmup": 500_000},
}
NO_HINDSIGHT = tuple(Cell(STANDARD, memory, "no-hindsight") for memory in ("gru", "clocks"))
WARMED_UP = tuple(
    Cell(Column("Hard", "SMF", "standard"), memory, "warmup") for memory in ("clocks", "deltanet")
)
VARIANTS = *NO_HINDSIGHT, *WARMED_UP
# By its name in results/studies/trials.py, each change to the trainer that was tried.
TRIALS = {
    "defaults": "None",
    "rollout": "Rollouts twice as long",
    "win-bonus": "A reward of 1 for the win",
    "weights": "A weight of 4 for both prediction losses",
    "replay": "Replaying the last 16 rollouts for both prediction losses",
    "sharing": "A policy that reads the hindsight head's predictions",
    "growing": "Half of the deck for the first 40% of the rounds",
}
NOT_RUN = "not run"  # a table's cell for a result that is missing
# The options that vary by row.
VARIED = "learning_rate", "rollout", "prediction_weight", "hindsight_weight", "warmup"


class Results:
    """Scores and probes are installed with the package. The rest is in results/recall/."""

    folder = CHECKOUT / "results/recall"

    def path(self, *names: str) -> Path:
        return self.folder / f"{'-'.join(names).lower()}.json"

    def read(self, *names: str) -> dict[str, Any]:
        """Empty if it was not run."""
        return json.loads(path.read_bytes()) if (path := self.path(*names)).exists() else {}

    @staticmethod
    def published_path(task: str, opponent: str, track: str, name: str) -> Path:
        return PUBLISHED / f"{task}-{opponent}-{track}-{name}.json".lower()

    @staticmethod
    def probe_path(memory: str, suits: int, test_suits: int) -> Path:
        other = f"-to-{test_suits}" if test_suits != suits else ""
        return PUBLISHED / f"probe-{suits}{other}-{memory}.json"

    @cached_property
    def rows(self) -> list[Result]:
        return published_results()

    @cached_property
    def probes(self) -> list[ProbeResult]:
        paths = (
            self.probe_path(name, suits, size)
            for name in GENERAL_MEMORIES
            for suits, sizes in PROBED_SUITS.items()
            for size in sizes
        )
        files = (json.loads(path.read_bytes()) for path in paths if path.exists())
        return [ProbeResult(**each) for file in files for each in file["results"]]

    def row(self, task: str, opponent: str, track: str, name: str) -> Result | None:
        wanted = TASK_NAMES[task], opponent, track, name
        found = (
            it for it in self.rows if (it.task, it.opponent, it.training.track, it.name) == wanted
        )
        return next(found, None)

    def is_current(self, cell: Cell) -> bool:
        """Whether the cell has a row, whose command has the settings that the cell has today."""
        if not (row := self.row(*cell.column, cell.name)):
            return False
        given = dict(pairwise(shlex.split(row.training.commands[0])))
        return all(float(given.get(key, "nan")) == value for key, value in cell.settings().items())

    def probe(self, memory: str, suits: int, test_suits: int) -> ProbeResult | None:
        wanted = memory, suits, test_suits
        return next(
            (it for it in self.probes if (it.memory, it.suits, it.test_suits) == wanted), None
        )

    def memories_in(self, column: Column) -> list[str]:
        """The memories that the manual's tables have in a column."""
        if column in EVERY_MEMORY:
            return list(GENERAL_MEMORIES)
        if column in BEST_THREE:
            rows = filter(None, (self.row(*GUIDED, name) for name in GENERAL_MEMORIES))
            return [row.name for row in sorted(rows, key=lambda row: -row.win_rate)[:3]]
        return ["none", "gru"] if column == QUICK_CHECK else []

    def by_opponent(self, task: str, player: str) -> dict[str, Estimate]:
        rates = self.read(task, player)["by_opponent"]
        return {opponent: Estimate(**rate) for opponent, rate in rates.items()}

    def references(self, task: str, opponent: str) -> dict[str, Any]:
        ends = {end: self.read(task, opponent, end) for end in ("floor", "ceiling")}
        return {end: {key: ends[end][key] for key in ("win_rate", "source")} for end in ends}
