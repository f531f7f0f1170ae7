"""The manual's examples run, its links lead somewhere, and its figures are those in results/."""

import json
import re

import pytest
from tables import ROOT, succeeded

from results.studies import exact, findings, recall_tables
from results.studies.recall_results import (
    BEST_THREE,
    EVERY_MEMORY,
    QUICK_CHECK,
    VARIANTS,
    Cell,
    Results,
)
from war_gym.reports.tables import read_csv
from war_gym.scoring.result import REFERENCES
from war_gym.training.recurrent.catalogue import GENERAL_MEMORIES, TUNED_LEARNING_RATES

PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
EXAMPLES = {
    f"{path.stem}-{number}": code
    for path, text in PAGES.items()
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs(command, tmp_path, name):
    assert "war_gym" in EXAMPLES[name], "a new process would not know the ids"
    (tmp_path / "example.py").write_text(EXAMPLES[name], encoding="utf-8")
    succeeded(command(tmp_path / "example.py"))


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / file).resolve() if file else page.resolve()
            assert target.exists(), (page, file)
            if anchor:
                linked = target.read_text(encoding="utf-8").lower()
                headings = re.findall(r"^(?:#+|:::) (.*)", linked, re.MULTILINE)
                assert anchor.lower().replace("-", " ") in headings, (page, anchor)


def test_the_sources_page_quotes_every_measure():
    page = PAGES[ROOT / "docs/sources.md"]
    assert [
        claim for claim in read_csv(ROOT / "results/claims.csv") if claim["figure"] not in page
    ] == []


def test_the_findings_page_is_up_to_date_and_the_readme_agrees():
    page = PAGES[ROOT / "docs/findings.md"]
    assert [
        name for name, table in findings.tables(ROOT / "results").items() if table not in page
    ] == []
    assert findings.readme_table(ROOT / "results") in PAGES[ROOT / "README.md"]


def test_the_benchmark_page_is_up_to_date_and_the_readme_agrees():
    results = Results()
    for (page, name), make in recall_tables.TABLES.items():
        assert make(results) in PAGES[page], name
    assert json.loads(REFERENCES.read_bytes()) == recall_tables.references(results)


def test_each_win_rate_in_the_benchmarks_tables_was_trained_with_todays_defaults():
    results = Results()
    cells = list(VARIANTS)
    for column in (*EVERY_MEMORY, *BEST_THREE, QUICK_CHECK):
        cells += [Cell(column, name) for name in results.memories_in(column)]
    assert [cell for cell in cells if not results.is_current(cell)] == []


def test_each_memorys_default_learning_rate_is_the_best_of_its_tuning_and_inside_the_grid():
    assert tuple(TUNED_LEARNING_RATES) == GENERAL_MEMORIES
    for memory, rate in TUNED_LEARNING_RATES.items():
        tried = {
            float(key): won for key, won in Results().read("tuning", memory)["win_rates"].items()
        }
        assert min(tried) < rate == max(tried, key=tried.get) < max(tried), memory


def test_the_readme_quotes_only_figures_that_have_their_method_in_the_manual():
    pages = PAGES[ROOT / "docs/findings.md"] + PAGES[ROOT / "docs/benchmark.md"]
    quoted = re.findall(r"[\d.]+% \([\d.-]+\)", PAGES[ROOT / "README.md"])
    assert quoted and [figure for figure in quoted if figure not in pages] == []


def test_the_page_on_exact_play_is_up_to_date():
    page = PAGES[ROOT / "docs/exact.md"]
    assert [
        name for name, table in exact.tables(ROOT / "results").items() if table not in page
    ] == []
