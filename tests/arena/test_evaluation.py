"""Counts, intervals, ratings, and the files that hold them."""

import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tables import NO_TORCH, python, refused, succeeded

from war_gym import ACTIONS, Policy, Rules, compare, simulate
from war_gym.arena.statistics import mean_of, rate_of
from war_gym.arena.tournament import ELO_POINTS, equilibrium, ratings, tournament
from war_gym.cli import console
from war_gym.reports import figures, summary, tables


def test_each_deal_is_played_with_both_hands():
    (pairing,) = compare("SML", "SMF", 2000, seed=3).pairings
    first, second = (simulate(seats, 1000, seed=3) for seats in (["SML", "SMF"], ["SMF", "SML"]))
    assert pairing.wins == np.sum(first.winner == 0) + np.sum(second.winner == 1)
    assert pairing.unfinished == sum(np.sum(games.outcome == "limit") for games in (first, second))
    assert pairing.wins + pairing.losses + pairing.draws + pairing.unfinished == 2000
    lengths = [games.rounds[games.outcome != "limit"] for games in (first, second)]
    assert pairing.mean_rounds.value == pytest.approx(np.concatenate(lengths).mean())
    assert pairing.finished_win_rate.value == pairing.wins / (2000 - pairing.unfinished)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_strategy_against_itself_wins_its_share_exactly(players):
    rules = Rules(players=players, ranks=6)
    (pairing,) = compare("IMF", "IMF", 600 * players, rules).pairings
    assert pairing.wins == np.sum(simulate(["IMF"] * players, 600, rules).outcome == "win")


def test_intervals_respect_the_pairing():
    rate = compare("SMF", "SMF", 10_000).pairings[0].win_rate
    assert rate.high - rate.low < 0.002  # independent games would give 0.02


def test_intervals_cover_the_truth_95_times_in_100():
    truth = compare("Random", "SMF", 400_000, seed=999).pairings[0]
    samples = [
        compare("Random", "SMF", 400, seed=seed, workers=1).pairings[0] for seed in range(400)
    ]
    for name in ("win_rate", "mean_rounds"):
        estimates, value = (getattr(sample, name) for sample in samples), getattr(truth, name).value
        assert 0.92 <= np.mean([low <= value <= high for _, low, high in estimates]) <= 0.98


def test_intervals_of_independent_games():
    assert rate_of(np.arange(100) < 50)[:] == pytest.approx((0.5, 0.4038, 0.5962), abs=1e-4)
    assert rate_of(np.ones(100))[:] == pytest.approx((1, 0.9556, 1), abs=1e-4)
    # t(100) = 1.984, and the relative error is the root of 0.05 ** 2 + 0.01 ** 2.
    assert mean_of(np.array([1, 3] * 50))[:] == pytest.approx((2, 1.808, 2.213), abs=1e-3)


@pytest.mark.parametrize("games", [10, 20, 100])
def test_the_interval_of_the_mean_length_covers_the_truth_after_few_games(games):
    rounds = simulate(["SMF", "SMF"], 20_000, "pagat").rounds  # from either seat, the same game
    generator, truth = np.random.default_rng(0), rounds.mean()
    means = [mean_of(generator.choice(rounds, games // 2)) for _ in range(2000)]
    assert 0.93 <= np.mean([low <= truth <= high for _, low, high in means]) <= 0.98


def test_a_replay_that_goes_another_way_is_refused():
    answer = ["SMF"]
    players = [lambda turn: answer[0], "RIMF"]
    (pairing,), games = compare(*players, 40, "easy").pairings, simulate(players, 20, "easy")
    lost = list(pairing.lost_games())
    assert len(lost) == pairing.losses and pairing.record(lost[-1]).winner == 1 - lost[-1] % 2
    answer[0] = "SML"
    changed = np.flatnonzero(simulate(players, 20, "easy").rounds != games.rounds)[0]
    for replay in (
        lambda: next(pairing.lost_games()),
        lambda: pairing.record(2 * changed),
        lambda: games.record(changed),
    ):
        with pytest.raises(ValueError, match=r"went another way.*turn\.rng"):
            replay()


def test_with_a_shuffled_side_pile_no_strategy_beats_another():
    result = compare(
        [*ACTIONS, "HighFirst"], ["SMF", "RIMF"], 4000, Rules(winnings="shuffled_pile")
    )
    for each in result.pairings:
        assert abs(each.wins - each.losses) < 3.5 * each.games**0.5


def test_memory_stays_flat():
    def peak(games):
        tracemalloc.start()
        compare("SMF", "SMF", games, Rules(max_rounds=1), workers=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(2)
    assert peak(4_000_000) < 1.5 * peak(400_000)


def test_any_executor_gives_the_same_results():
    with ThreadPoolExecutor(3) as executor:
        shared = compare("Random", "SML", 50_000, executor=executor)
    assert tables.as_json(shared) == tables.as_json(compare("Random", "SML", 50_000, workers=1))


def test_ratings_recover_known_skills():
    skills = np.array([1.5, 0.25, -1.75])
    payoffs = np.tanh((skills[:, None] - skills) / 2)
    assert ratings(payoffs) == pytest.approx(skills * ELO_POINTS)


def test_the_equilibrium_of_a_lopsided_rock_paper_scissors():
    payoffs = np.array(
        [[0, -0.1, 0.2, 0.5], [0.1, 0, -0.1, 0.5], [-0.2, 0.1, 0, 0.5], [-0.5, -0.5, -0.5, 0]]
    )
    assert equilibrium(payoffs) == pytest.approx([0.25, 0.5, 0.25, 0])


def test_a_tournament_lists_each_result_from_both_sides():
    table = tournament(["SMF", "Counter:4", "Random"], games=200)
    alone = compare("Random", "SMF", 200).pairings[0]
    assert table.pairing("Random", "SMF").win_rate[:] == alone.win_rate[:]
    best = table.standings[0]
    assert (best.player, best.equilibrium_share.value) == ("Counter:4", 1)
    assert 0 < best.rating.low < best.rating.value < best.rating.high


def test_a_clean_sweep_of_a_few_games_leaves_a_rating_in_doubt():
    table = tournament(["Counter:4", "SMF"], games=4)
    value, low, high = table.standings[0].rating
    assert table.pairings[0].wins == 4 and low < value - 40 < value + 40 < high


@pytest.mark.parametrize(
    "name", ["=SUM(A1)", "[/bold] :smile:", r"$\broken$", 'a,"b"\n\x1b[2J', "_é"]
)
def test_a_name_stays_text(tmp_path, capsys, name):
    result = compare(Policy(lambda views: np.ones(len(views), int), name), "SMF", 2)
    shown = name.replace("\n", r"\n").replace("\x1b", r"\x1b")
    console().print(*tables.fitted(summary.pairings(result), 999))
    assert shown in capsys.readouterr().out
    tables.write_csv(tmp_path / "out.csv", result.rows())
    assert tables.read_csv(tmp_path / "out.csv")[0]["player"] == "'" * name.startswith("=") + shown
    figure = result.plot()
    figures.save(figure, tmp_path / "out.png")
    assert figure.axes[0].get_yticklabels()[0].get_text() == shown


def test_the_command_writes_json_csv_and_a_plot_without_torch(tmp_path):
    folder = tmp_path / "mes résultats"
    outputs = ["--json", folder / "a.json", "--csv", folder / "a.csv", "--plot", folder / "a.png"]
    program = f"{NO_TORCH}; runpy.run_module('war_gym.evaluate', run_name='__main__')"
    done = python("-c", program, "--games", 20, "--seed", 4, "--face-down", 1, *outputs)
    assert "Champion" in succeeded(done) and not done.stderr
    saved = json.loads((folder / "a.json").read_text())
    assert (saved["format"], saved["seed"], saved["rules"]["face_down"]) == (1, 4, 1)
    assert saved["views"] == {"Apprentice": "memory", "Champion": "lookahead", "PPO-SMF": "memory"}
    assert len(saved["pairings"]) == len(tables.read_csv(folder / "a.csv")) == 12 * 9
    for entry in saved["pairings"]:
        assert entry["wins"] + entry["losses"] + entry["draws"] + entry["unfinished"] == 20
        assert entry["win_rate_interval"][0] <= entry["win_rate"] <= entry["win_rate_interval"][1]
    assert (folder / "a.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_holds_a_tournament(command, tmp_path):
    done = command(
        "evaluate",
        "--tournament",
        "--players",
        "SMF",
        "SMF",
        "Random",
        "--json",
        tmp_path / "t.json",
    )
    assert "equilibrium" in succeeded(done)
    ranked = json.loads((tmp_path / "t.json").read_text())["standings"]
    assert {each["player"] for each in ranked[:2]} == {"SMF", "SMF #2"}


def test_games_that_never_finish_have_no_mean_length():
    (entry,) = tables.as_json(compare("SMF", "SML", 10, Rules(max_rounds=1)))["pairings"]
    assert (entry["unfinished"], entry["mean_rounds"], entry["finished_win_rate"]) == (
        10,
        None,
        None,
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--players SMFF", "Did you mean 'SMF'"),
        ("--games 0", "games must be at least 1"),
        ("--num-players 9", "players must be at most 8"),
        ("--plot out.doc", "must end in .png"),
        ("--json .", "is a folder"),
        ("--json a --csv a", "a file of its own"),
        ("--tournament --players SMF", "at least two"),
    ],
)
def test_the_command_refuses_in_one_line(command, words, message):
    assert message in refused(command("evaluate", *words.split()))
