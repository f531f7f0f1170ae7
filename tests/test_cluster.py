"""A real Dask cluster, on loopback."""

import json

import pytest
from distributed import LocalCluster
from tables import ROOT, python, succeeded

from war_gym import compare
from war_gym.arena.tables import as_json
from war_gym.cluster import executor_for
from war_gym.players.storage import load_card

PLAYERS = ["Random", "PPO-SMF"]


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as local:
        yield local


def test_the_command_gives_one_worker_s_results(cluster, tmp_path):
    players = [*PLAYERS, f"{ROOT}/agents/example.py:just_enough"]
    words = [
        "--players",
        *players,
        "--opponents",
        "SMF",
        "--games",
        40,
        "--json",
        tmp_path / "a.json",
    ]
    succeeded(python("-m", "war_gym.evaluate", *words, "--scheduler", cluster.scheduler_address))
    alone = as_json(compare(players, "SMF", 40, workers=1))
    assert json.loads((tmp_path / "a.json").read_text()) == alone


def test_a_sweep_trains_its_seeds_on_the_cluster(cluster, tmp_path):
    words = ["--seeds", 2, "--steps", 1, "--num-envs", 8, "--batch-size", 64, "--test-games", 20]
    address = ["--scheduler", cluster.scheduler_address]
    assert "Mean of 2 seeds" in succeeded(
        python("train/ppo.py", *words, *address, "--out", tmp_path)
    )
    assert [load_card(tmp_path / f"seed-{seed}")["steps"] for seed in (0, 1)] == [512, 512]


def test_a_lost_worker_changes_nothing(cluster):
    lost = []

    def kill_a_worker(played, total):
        if not lost:
            lost.append(played / total)
            cluster.workers[0].process.process._process.kill()

    with executor_for(cluster.scheduler_address) as executor:
        shared = compare(PLAYERS, "all", 1000, executor=executor, progress=kill_a_worker)
    assert lost[0] < 0.5
    assert as_json(shared) == as_json(compare(PLAYERS, "all", 1000, workers=1))
