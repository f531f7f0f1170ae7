"""The compiler's guard and cache, and the engine's refusal of silent defaults."""

import errno
import importlib.util
import os
import shutil
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from tables import ROOT, python, refused, succeeded

from war_gym import Rules
from war_gym.engine import ASK, STRATEGIES, Batch, View
from war_gym.engine.compiler import cache
from war_gym.engine.compiler.jit import kernel
from war_gym.engine.compiler.pipeline import NEWEST_TRIED
from war_gym.engine.game.chance import draw
from war_gym.engine.game.state import make_setup
from war_gym.envs.versions import VERSIONS


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Makes the same small kernel anew each time, as a new process would."""
    source = tmp_path / "source" / "small.py"
    source.parent.mkdir()
    source.write_text("def item(row, index):\n    return row[index]\n")
    spec = importlib.util.spec_from_file_location("war_gym.engine.compiler.jit", source)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    monkeypatch.setattr(cache, "FOLDER", tmp_path / "cache")
    return lambda: kernel(module.item)


def test_a_negative_index_is_caught(fresh_kernel):
    with pytest.raises(IndexError):
        fresh_kernel()(np.arange(3), -1)


def cached_files(tmp_path):
    return [file for file in (tmp_path / "cache").glob("item-*") if not file.suffix]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:99] + data[:98:-1]]
)
def test_a_damaged_kernel_is_compiled_again(fresh_kernel, tmp_path, damage):
    fresh_kernel()(np.arange(3), 1)
    (file,) = cached_files(tmp_path)
    file.write_bytes(damage(file.read_bytes()))
    for hits in (0, 1):
        item = fresh_kernel()
        assert (item(np.arange(3), 2), item.stats.cache_hits.total()) == (2, hits)


def test_each_signature_has_its_own_file_whichever_is_compiled_first(fresh_kernel, tmp_path):
    rows, names = [np.arange(3), np.arange(3) / 2], []
    for order in (rows, rows[::-1]):
        shutil.rmtree(tmp_path / "cache", ignore_errors=True)
        for row in order:
            fresh_kernel()(row, 1)
            names.append({file.name for file in cached_files(tmp_path)})
    assert names[0] != names[2] and names[0] | names[2] == names[1] == names[3]
    item = fresh_kernel()
    assert ([item(row, 1) for row in rows], item.stats.cache_hits.total()) == ([1, 0.5], 2)


def test_a_kernel_that_is_being_compiled_elsewhere_is_waited_for(fresh_kernel, tmp_path):
    fresh_kernel()(np.arange(3), 1)
    (file,), item = cached_files(tmp_path), fresh_kernel()
    data = file.read_bytes()
    file.unlink()
    with ThreadPoolExecutor(1) as threads:
        with FileLock(file.with_suffix(".lock")):
            waiting = threads.submit(item, np.arange(3), 2)
            with pytest.raises(TimeoutError):
                waiting.result(0.3)
            file.write_bytes(data)
        assert (waiting.result(30), item.stats.cache_hits.total()) == (2, 1)


def test_an_unusable_folder_only_costs_time(fresh_kernel, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert fresh_kernel()(np.arange(3), 2) == 2


def test_a_full_disk_only_costs_time(fresh_kernel, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fail)
    assert fresh_kernel()(np.arange(3), 2) == 2


def test_the_key_covers_all_that_is_compiled_in():
    package = ROOT / "war_gym"
    wanted = {*(package / "engine").rglob("*.py"), package / "rules.py", package / "limits.py"}
    assert {package / name for name in cache.engine_sources()} == wanted


def test_the_key_follows_the_code_and_not_its_comments(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "ROOT", tmp_path)
    texts = (
        b"def f():\n return 1",
        b'"A."\n\ndef f():\n "B."\n return 1  # C',
        b"def f():\n return 2",
    )
    plain, commented, changed = (cache.syntax_key({"a.py": text}) for text in texts)
    assert plain == commented == cache.syntax_key({"a.py": texts[0]}) != changed


def test_a_zipped_package_plays(tmp_path):
    archive = shutil.make_archive(tmp_path / "package", "zip", ROOT, "war_gym")
    program = "import war_gym as w; print(w.__file__, w.play_game(['SMF'] * 2, ['A', '2']).winner)"
    output = succeeded(
        python("-c", program, cwd=tmp_path, env=os.environ | {"PYTHONPATH": archive})
    )
    assert output.startswith(archive) and output.endswith(" 0\n")


def test_without_the_compiler_the_variable_is_named():
    words = "-m", "war_gym", "evaluate", "--players", "SMF", "--games", 2
    variables = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    assert "unset NUMBA_DISABLE_JIT" in refused(python(*words, env=variables))


def test_an_install_gets_the_lock_and_no_numba_newer_than_the_pipeline_has_tried():
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    by_name = {need.partition(">")[0]: need for need in needs}
    assert "filelock" in by_name
    assert by_name["numba"].endswith(f",<{NEWEST_TRIED[0]}.{NEWEST_TRIED[1] + 1}")


def test_purposes_past_the_eighth_repeat_no_draw():
    @kernel
    def fill(draws):
        for purpose in range(draws.shape[0]):
            for index in range(draws.shape[1]):
                draws[purpose, index] = draw(7, purpose, index - 5)

    draws = np.zeros((40, 200), np.int64)
    fill(draws)
    assert len(np.unique(draws)) == draws.size


def test_an_unknown_strategy_or_rule_is_refused():
    batch = Batch(Rules(), 1, 0)
    batch.start(0, 0)
    batch.play_on(batch.everyone)
    assert ASK not in range(len(STRATEGIES) + 1)
    with pytest.raises(ValueError, match="no branch"):
        batch.pick_up(batch.everyone, len(STRATEGIES))
    rules = Rules()
    vars(rules)["short"] = "new"
    with pytest.raises(KeyError, match="new"):
        make_setup(rules, tuple(rules.deck))


def test_a_part_is_the_same_alone_and_in_any_order():
    batch = Batch(Rules(), 50, 2)
    batch.start(0, 0)
    for _ in range(40):
        batch.pick_up(batch.play_on(batch.everyone), 0)
    asked, whole = batch.play_on(batch.everyone), VERSIONS["WarFree-v0"].view("memory")
    layout, views = whole.layout(batch.rules), batch.views.observe(asked, whole)
    for parts in [whole.parts[::-1], *zip(whole.parts)]:
        view = View("test", parts, whole.strengths)
        seen = batch.views.observe(asked, view)
        for name, span in view.layout(batch.rules).items():
            np.testing.assert_array_equal(seen[:, span], views[:, layout[name]], name)
