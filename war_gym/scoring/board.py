"""Results side by side, in the order and the groups that every table and figure shares."""

from collections.abc import Sequence
from dataclasses import dataclass

from war_gym.reports.grouping import grouped
from war_gym.scoring.comparing import Difference, baseline_for, checked_baseline, difference
from war_gym.scoring.probes import Probe
from war_gym.scoring.result import Result, Setting
from war_gym.scoring.skills import Skills, skills_of


@dataclass(frozen=True)
class Row:
    result: Result
    difference: Difference | None
    is_baseline: bool
    probe: Probe | None


@dataclass(frozen=True)
class Section:
    """The results of one task, opponent and test.

    Attributes:
        groups: By their caption, the rows that may be ranked together, with the best first.
        skills: Each method's three results, or nothing if no method has more than one.
        lacks: The name of the baseline, if one was asked for and this section has no such row.
    """

    setting: Setting
    groups: dict[str, list[Row]]
    skills: list[Skills]
    lacks: str | None

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.groups.values() for row in rows]

    @property
    def title(self) -> str:
        title = f"{self.setting.task} against {self.setting.opponent}"
        return title if self.setting.is_current else f"{title}, on an earlier test"


def arranged(
    results: Sequence[Result], probes: Sequence[Probe] = (), baseline: str | None = None
) -> list[Section]:
    """A section for each setting, in the order in which they were given."""
    if baseline is not None:
        baseline = checked_baseline(baseline, [each.name for each in results])
    return [
        _section(setting, alike, [each for each in probes if each.task == setting.task], baseline)
        for setting, alike in grouped(results, lambda each: each.setting).items()
    ]


def _section(
    setting: Setting, results: list[Result], probes: list[Probe], baseline: str | None
) -> Section:
    skills = skills_of(results, probes)

    def row(result: Result) -> Row:
        other = None if baseline is None else baseline_for(result, baseline, results)
        lead = difference(result, other) if other and other is not result else None
        probe = next((each.probe for each in skills if result in each.by_track.values()), None)
        return Row(result, lead, other is result, probe)

    groups = {
        caption: [row(each) for each in sorted(alike, key=lambda each: -each.win_rate.value)]
        for caption, alike in grouped(results, class_of).items()
    }
    is_telling = any(each.count > 1 or (each.probe and not each.published) for each in skills)
    lacks = None if any(each.name == baseline for each in results) else baseline
    return Section(setting, groups, skills if is_telling else [], lacks)


def class_of(result: Result) -> str:
    """The caption of the rows that `result` may be ranked with."""
    part = f", first {result.games:,} games only" if result.games < result.test_games else ""
    return _training_class(result) + part


def _training_class(result: Result) -> str:
    made = result.training
    if made.sees_hidden_cards:
        return "Outside the benchmark: sees hidden cards"
    if made.view not in (None, "round"):
        return f"Outside the benchmark: reads the {made.view} view"
    if made.rounds is None:
        return "Track and budget not stated" if made.view else "Not trained on the task"
    budget = f"{budget_of(made.rounds):,} rounds"
    if made.track is None:
        return f"On no track, {budget}"
    if result.provisional:
        return f"Provisional ({made.track} rules), {budget}"
    return f"{made.track.capitalize()} track, {budget}"


def budget_of(rounds: int) -> int:
    """Whole rollouts seldom hit a budget exactly, so it is rounded to two significant figures."""
    return round(float(f"{rounds:.2g}"))
