"""Results side by side: saved and published rows, differences, and the tables for a paper."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from entrants import EASY, MEDIUM, STORED, always, sweep
from tables import ROOT, refused, succeeded

from results.studies import intervals
from war_gym import Report, score
from war_gym.arena.statistics import paired_over_seeds
from war_gym.files import write_json
from war_gym.players.learned.storage import load_card
from war_gym.reports.tables import read_csv
from war_gym.scoring import probes, saved
from war_gym.scoring.comparing import baseline_for
from war_gym.scoring.latex import escaped
from war_gym.scoring.skills import skills_of

FORMAT_1, FORMAT_2 = (ROOT / f"tests/data/scores-format-{each}.json" for each in (1, 2))
ODD_NAMES = ["=SUM(A1), a_b & c", "[1] 50% #2 $x^2$ {y} ~z\\w", '*λ-Élan <a|b> -- "q" `记忆\'']


@pytest.fixture(scope="module")
def report():
    seeds = [always(each) for each in ("SML", "IML", "RIMF")]
    return score(seeds, games=400, name="gru", track="standard", rounds=10_000_000)


def changed(report, name=None, **training):
    return replace(report, name=name or report.name, training=replace(report.training, **training))


@pytest.mark.parametrize("scenario", [intervals.SCENARIOS[at] for at in (0, 3, 4, 6)])
def test_a_difference_holds_the_truth_about_19_times_in_20(scenario):
    found = intervals.coverage(scenario, trials=1000, deals=300)
    assert 0.93 < found["paired_coverage"] < 0.99 and found["unpaired_coverage"] > 0.94
    assert found["paired_margin"] < found["unpaired_margin"]


def test_without_deals_to_tell_apart_the_interval_is_welchs():
    from scipy.stats import ttest_ind

    ones, others = [0.6, 0.7, 0.65], [0.5, 0.52, 0.58]
    lead = paired_over_seeds(*(np.repeat([each], 100_000, axis=0).T for each in (ones, others)))
    expected = ttest_ind(ones, others, equal_var=False).confidence_interval()
    assert (lead.low, lead.high) == pytest.approx(tuple(expected), abs=1e-6)


def test_the_manual_has_the_measured_tables():
    page = (ROOT / "docs/scoring.md").read_text(encoding="utf-8")
    assert [name for name, it in intervals.tables(ROOT / "results").items() if it not in page] == []


def test_shared_deals_are_paired_and_a_verdict_says_what_is_shown():
    best, fixed = (score(each, "Easy", games=2000) for each in ("Optimal:SMF:any", "SML"))
    lead = best.difference(fixed)
    assert lead.win_rate.value == pytest.approx(best.win_rate - fixed.win_rate)
    assert (lead.paired, lead.verdict, fixed.difference(best).verdict) == (True, "better", "worse")
    same, apart = fixed.difference(fixed), fixed.difference(replace(fixed, wins_by_deal=None))
    assert (same.verdict, apart.paired) == ("not shown", False)
    assert same.win_rate.high < apart.win_rate.high / 3
    assert score("Recall-Easy", games=2000).difference(fixed).verdict == "not shown by one seed"
    assert not score("IMF", games=200).difference(fixed).paired


def test_the_baseline_is_the_namesake_on_the_nearest_track(report):
    standard = replace(report, published=True)
    guided, own = changed(standard, track="guided"), report
    for track, expected in {"standard": standard, "guided": guided, "open": guided}.items():
        assert (
            baseline_for(changed(report, "Mine", track=track), "gru", [guided, standard])
            is expected
        )
    assert baseline_for(changed(report, "SMF", track=None), "gru", [guided, standard]) is standard
    assert baseline_for(standard, "gru", [standard, own]) is own
    with pytest.raises(ValueError, match="2 rows are named gru"):
        baseline_for(standard, "gru", [own, replace(own, unfinished=0.5)])


def test_results_of_two_tests_are_never_ranked_or_compared_together(command, tmp_path):
    old = json.loads(FORMAT_1.read_bytes())
    old["scores"][0] |= {
        "name": "old",
        "task": "WarRecallHard-v0",
        "opponent": "SMF",
        "games": 1000,
    }
    write_json(tmp_path / "old.json", old)
    words = "old.json", "new=SML", "--games", 1000, "--baseline", "old", "--csv", "out.csv"
    printed = succeeded(command("score", *words))
    assert "on an earlier test: the test has 1,000" in printed and "No row named old" in printed
    rows = read_csv(tmp_path / "out.csv")
    assert [(row["test_games"], row["difference"]) for row in rows] == [("12000", ""), ("1000", "")]
    with pytest.raises(ValueError, match="cannot be compared"):
        score("SML", "Hard", games=1000).difference(*Report.load(tmp_path / "old.json"))


@pytest.mark.parametrize("sample", [FORMAT_1, FORMAT_2])
def test_the_scores_of_every_release_open_whole(command, sample):
    [row], [report] = json.loads(sample.read_bytes())["scores"], Report.load(sample)
    [again] = report.as_json()["scores"]
    rescaled = {"floor", "ceiling", "normalized"}
    assert all(again[key] == row[key] for key in row.keys() - rescaled - {"training"})
    assert again["training"].items() >= row["training"].items()
    assert f"{row['win_rate']['value']:.1%}" in succeeded(command("score", sample))


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda whole, row: whole.update(format=3), "upgrade war-gym"),
        (lambda whole, row: whole.pop("scores"), "not written by `war-gym score`"),
        (lambda whole, row: row.pop("win_rate"), "win_rate"),
        (lambda whole, row: row.update(games="many"), "damaged"),
        (lambda whole, row: row.update(wins_by_deal="AAAA"), "damaged"),
        (lambda whole, row: row["win_rate"].update(value=row["win_rate"]["high"]), "its deals"),
    ],
)
def test_a_damaged_file_gets_one_line(command, tmp_path, edit, said):
    document = json.loads(FORMAT_2.read_bytes())
    edit(document, document["scores"][0])
    write_json(tmp_path / "scores.json", document)
    assert said in refused(command("score", "scores.json"))


def test_scores_that_another_program_saved_again_are_the_same(tmp_path):
    document = json.loads(FORMAT_2.read_bytes(), parse_int=float)
    (tmp_path / "again.json").write_text(json.dumps(document, sort_keys=True), encoding="utf-16")
    assert Report.load(tmp_path / "again.json") == Report.load(FORMAT_2)


def test_the_published_results_are_whole_small_and_free_of_paths():
    rows = saved.published_results()
    keys = [(row.name, row.setting, row.training.track) for row in rows]
    assert len(set(keys)) == len(keys) and {(EASY, "SMF"), (MEDIUM, "SMF")} <= {
        key[1][:2] for key in keys
    }
    for row in rows:
        made = row.training
        assert row.setting.is_current and row.games == row.test_games and not row.provisional
        assert made.track and made.parameters and made.commands and len(row.curves) >= 3
        lacks_the_loss = made.track == "standard" and "--hindsight-weight 0" in made.commands[0]
        assert row.name.endswith("-no-hindsight") == lacks_the_loss
    for path in saved.PUBLISHED.iterdir():
        assert (
            not re.search(r"""[" ](/\w+){2,}[/" ]""", path.read_text())
            and path.stat().st_size < 10**5
        )
    assert all(0 <= each.accuracy <= 1 for each in probes.published_probes())


def test_a_run_stands_beside_the_published_rows_in_every_output(command, tmp_path):
    sweep(tmp_path / "run", parameters=4321)
    outputs = "--json", "out.json", "--csv", "out.csv", "--latex", "out.tex", "--curves", "out.svg"
    words = "--published", "--baseline", "GRU"
    printed = succeeded(command("score", "Mine=run", "--games", 200, *words, *outputs))
    rows = {
        row["name"]: row for row in read_csv(tmp_path / "out.csv") if row["track"] == "standard"
    }
    mine, gru = rows["Mine"], rows["gru"]
    assert {(row["task"], row["opponent"]) for row in rows.values()} == {(EASY, "SMF")}
    lead = float(mine["win_rate"]) - float(gru["win_rate"])
    assert float(mine["difference"]) == pytest.approx(lead, abs=1e-4)
    assert (mine["parameters"], mine["state_size"], gru["source"]) == ("4321", "8", "published")
    stored = json.loads((tmp_path / "out.json").read_bytes())["scores"][0]["difference"]
    assert (stored["baseline"], stored["win_rate"]["value"]) == (
        "gru",
        pytest.approx(lead, abs=1e-4),
    )
    for text in (printed, *((tmp_path / f"out.{end}").read_text() for end in ("tex", "svg"))):
        assert "Mine" in text and "lstm" in text
    assert succeeded(command("score", "out.json", *words)) == printed


def test_a_memorys_three_results_share_a_row(command, tmp_path):
    options = load_card(STORED)["options"] | {
        "memory": "mine.py:Mine",
        "memory_args": ["layers=2", "sizes=(1", "2)"],
    }
    for track in ("standard", "guided"):
        entries = {"memory": "mine.py:Mine", "auxiliary_target": track == "guided"}
        sweep(
            tmp_path / track,
            seeds=2 + (track == "guided"),
            options=options | {"track": track},
            **entries,
        )
    probe = {
        "memory": "./mine.py:Mine",
        "memory_args": {"layers": 2, "sizes": [1, 2]},
        "width": 8,
        "suits": 2,
        "test_suits": 2,
    }
    others = [{"suits": 4, "test_suits": 4}, {"test_suits": 4}, {"width": 16}]
    results = [probe | other | {"accuracy": 0.111} for other in others]
    results.append(probe | {"accuracy": 0.625, "low": 0.6, "high": 0.65, "by_seed": [0.625]})
    write_json(tmp_path / "probe.json", {"format": 1, "results": results})
    printed = succeeded(
        command("score", "standard", "guided", "probe.json", "--games", 40, "--json", "out.json")
    )
    standard, guided = (f"{each.win_rate:.1%}" for each in Report.load(tmp_path / "out.json"))
    assert standard != guided
    assert re.search(
        rf"layers=2 .*width=8 +62.5% \(60.0-65.0\) +{guided}.* {standard}.*provisional", printed
    )
    assert re.search(r"width=16 +11.1% +- +-", printed)
    assert "suits=4" in succeeded(command("score", "probe.json"))


def test_a_variant_of_a_memory_does_not_take_the_place_of_a_namesake(report):
    rows = [("variant", "standard"), ("gru", "standard"), ("gru", "guided")]
    for order in permutations(changed(report, name, memory="gru", track=it) for name, it in rows):
        joined = [[it.name for it in each.by_track.values()] for each in skills_of(order, [])]
        assert sorted(joined) == [["gru", "gru"], ["variant"]]
    pair = [changed(report, name, memory="gru", track=it) for name, it in rows[::2]]
    published = [replace(each, published=True) for each in pair]
    assert (len(skills_of(pair, [])), len(skills_of(published, []))) == (1, 2)


def test_a_probe_joins_only_the_memory_that_it_tested(report):
    def joins(probed, **trained):
        probe = probes.Probe(**{"memory": "m", "suits": 4, "test_suits": 4, "accuracy": 1} | probed)
        return skills_of([changed(report, memory="m", **trained)], [probe])[0].probe is probe

    assert joins({"memory_args": {"window": 48}}, memory_args={"window": 52})
    assert not joins({"memory_args": {"layers": 2}})
    assert joins({"source": "a"}, memory_hash="a") and not joins({"source": "b"}, memory_hash="a")
    assert not joins({"memory_args": {"window": 48}}, memory_hash="a")


def test_a_name_stays_text_in_csv_and_latex_and_the_latex_compiles(command, tmp_path, report):
    report.save(tmp_path / "one.json")
    named = [f"{name}=one.json" for name in ODD_NAMES]
    outputs = "--csv", "out.csv", "--latex", "out.tex", "--plot", "out.pdf"
    succeeded(command("score", *named, "--published", "--baseline", ODD_NAMES[0], *outputs))
    names = [row["name"] for row in read_csv(tmp_path / "out.csv")]
    assert names[:3] == ["'" + ODD_NAMES[0], *ODD_NAMES[1:]]
    assert escaped("[a_b & 5%--λé") == r"{}[a\_b \& 5\%-{}-$\lambda$\'{e}"
    if not shutil.which("pdflatex"):
        pytest.skip("compiling the table needs pdflatex")
    for preamble in ("", r"\usepackage{booktabs}"):
        paper = (
            rf"\documentclass{{article}}{preamble}\begin{{document}}\input{{out}}\end{{document}}"
        )
        (tmp_path / "paper.tex").write_text(paper)
        words = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
        compiled = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
        assert compiled.returncode == 0, compiled.stdout
