"""The results of the recall probe, as `war-gym probe --json` writes them."""

from dataclasses import dataclass, field, replace
from math import nan
from pathlib import Path
from typing import Any

from war_gym.arena.estimate import Estimate
from war_gym.probing.results import FORMAT
from war_gym.scoring.saved import PUBLISHED, read_document, rows_of, typed

# By task, the size of the probe's deck that is nearest to the task's own.
SUITS = {"WarRecallEasy-v0": 2, "WarRecallMedium-v0": 4, "WarRecallHard-v0": 8}


@dataclass(frozen=True)
class Probe:
    """One memory's accuracy at one size of deck."""

    memory: str
    suits: int
    test_suits: int
    accuracy: float
    low: float | None = None
    high: float | None = None
    memory_args: dict[str, Any] = field(default_factory=dict)
    source: str | None = None  # the hash of the code of a user's memory
    width: int | None = None
    rounds: int | None = None
    published: bool = False

    @property
    def task(self) -> str | None:
        """The task whose size the memory was both trained and tested on, if any."""
        return next((task for task, n in SUITS.items() if self.suits == self.test_suits == n), None)

    @property
    def estimate(self) -> Estimate:
        return Estimate(
            self.accuracy, *(nan if end is None else end for end in (self.low, self.high))
        )


def probes_in(document: dict[str, Any], path: Path) -> list[Probe]:
    rows = rows_of(document, "results", FORMAT, path)
    try:
        return [typed(row, Probe) for row in rows]
    except TypeError as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def published_probes() -> list[Probe]:
    paths = sorted(PUBLISHED.glob("probe*.json"))
    probes = (each for path in paths for each in probes_in(read_document(path), path))
    return [replace(each, published=True) for each in probes]
