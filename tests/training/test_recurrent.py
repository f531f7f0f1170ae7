"""train/recurrent.py, its memories, and the agents that it stores."""

import json
import re
import runpy

import gymnasium
import numpy as np
import pytest
import torch
from recurrent_runs import BRIEF, SCRIPT, checked, played
from tables import ROOT, refused, succeeded

from war_gym import compare, simulate
from war_gym.envs.versions import get_version
from war_gym.players.learned.storage import load_card
from war_gym.players.lookup import get_player
from war_gym.protocol import task_rules
from war_gym.training.checkpoint import TorchLearner
from war_gym.training.recurrent.catalogue import MEMORY_NAMES, TUNED_LEARNING_RATES
from war_gym.training.recurrent.encoder import new_optimizer
from war_gym.training.recurrent.lines import DEPTHS, NEWER
from war_gym.training.recurrent.network import Network
from war_gym.training.recurrent.options import RecurrentOptions
from war_gym.training.resume import resume_flags

# A running sum, in both forms.
TWO_FORMS = """
import torch
from war_gym.training.recurrent.memories import Memory

class Mine(Memory):
    def __init__(self, width, layout, rules):
        super().__init__(width, layout, rules)
        self.state_size = width

    def step(self, inputs, views, state):
        return state + inputs, inputs + state

    def forward(self, inputs, views, starts, state):
        outputs = []
        for one, start in zip(inputs, starts):
            state = state * ~start[:, None] + one
            outputs.append(state)
        return torch.stack(outputs), state
"""


@pytest.mark.parametrize("memory", MEMORY_NAMES)
@torch.no_grad()
def test_a_memory_is_the_same_in_sequences_and_in_steps_and_forgets_old_games(memory):
    torch.manual_seed(0)
    network, (views, starts, _) = Network(checked(memory=memory)), played()
    whole = network(views, starts, network.initial_state(8) + 1)[0].scores
    assert starts[1:].any()

    state, never = network.initial_state(8), torch.zeros(1, 8, dtype=torch.bool)
    for view, start, expected in zip(views, starts, whole, strict=True):
        outputs, state = network(view[None], never, state * ~start[:, None])
        np.testing.assert_allclose(outputs.scores[0], expected, atol=1e-4)

    alone = network(views, torch.ones_like(starts), network.initial_state(8))[0].scores
    assert torch.equal(alone, whole) == (memory == "none")


@torch.no_grad()
def test_delay_lines_can_hold_the_card_that_the_next_place_will_meet():
    lines = Network(checked(env="WarRecallMedium-v0", memory="lines")).memory
    lines.gate.weight[0] = torch.tensor([0, -1.0, 0])
    lines.depth_scores[0, DEPTHS.index((-1, 1))] = 2
    reads, read = [], lines._read
    lines._read = lambda *arguments: reads.append(read(*arguments)) or reads[0]
    views, starts, meets = played("WarRecallMedium-v0", rounds=200)
    lines(torch.zeros(200, 8, 64), views, starts, torch.ones(8, lines.state_size))

    recalled = reads[0][:, :, 0, NEWER - 1].round()
    known = (recalled > 0) & (views[..., 0] > 0)
    assert known.sum() > 150
    assert torch.equal(recalled[known] + 1, meets[known].float())


@pytest.mark.parametrize("opponent", ["SMF", "RIMF", "Random"])
@pytest.mark.parametrize("env", ["WarRecallEasy-v0", "WarRecallHard-v0"])
def test_the_counted_decks_are_true_wherever_they_are_sure(env, opponent):
    decks, games = Network(checked(env=env)).memory.decks, {"rounds": 150, "opponent": opponent}
    views, starts, meets = played(env, **games)
    table, _ = decks(views, starts, torch.ones(8, decks.state_size))
    mine, rivals = decks.ahead(table)
    middle = (decks.ranks + 1) / 2

    full = get_version(env).view("full").layout(task_rules(env))["decks"]
    levels = played(env, observation="full", **games)[0][..., full].unflatten(-1, (2, -1))
    true = levels * decks.ranks - middle
    for seat, counted in enumerate((mine, rivals)):
        sure = (decks.spread(counted) < 0.01) & (decks.places < table.decks[..., seat, None])
        assert (sure.sum() > 500) == (seat == 0 or opponent != "Random")
        np.testing.assert_allclose(counted[:, :, 0][sure], true[:, :, seat][sure], atol=1e-3)

    # What the next place in the agent's deck will meet, which may be a pot that is not yet won.
    rival = rivals.gather(-1, table.decks[:, :, None, :1].expand(-1, -1, 2, -1))
    if opponent != "Random":
        habit = {"SMF": 1, "RIMF": -1}[opponent]
        assert set(table.habit.unique().tolist()) == {0, habit}
        sure = (decks.spread(rival)[..., 0] < 0.01) & (meets > 0) & (views[..., 0] > 0)
        right = (rival[:, :, 0, 0] + middle + 1 - meets).abs()[sure] < 1e-3
        assert len(right) > 10 and right.float().mean() > 0.98  # it looks past one doubtful round


def test_the_default_memory_is_the_best_that_the_track_and_the_rules_allow():
    flags = {}, {"track": "standard"}, {"lowest_beats_highest": True}
    assert [checked(**each).memory for each in flags] == ["counting", "gru", "lines"]


def test_the_loop_learns_the_target_and_credits_no_reward_to_an_earlier_game():
    script = runpy.run_path(str(ROOT / SCRIPT))
    torch.manual_seed(0)
    options = checked(num_envs=64, rollout=16, minibatches=8, reward="win", gamma=1, gae_lambda=1)
    network = Network(options)
    envs = gymnasium.make_vec(options.env, 64, at_limit="draw", autoreset_mode="SameStep")
    _, rollout = next(script["rollouts"](envs, network, options, 0))
    first_end = rollout.ended.int().argmax(0)[rollout.ended.any(0)], rollout.ended.any(0)
    results = rollout.returns[0, first_end[1]].round(decimals=3)
    assert set(results.tolist()) <= {-1, 0, 1}
    assert torch.equal(results == 1, rollout.won[first_end] > 0) and results.max() == 1

    optimizer = torch.optim.Adam(network.parameters(), 1e-2)
    updates = script["updates"](network, optimizer, options, "SMF", 0)
    first, *_, last = (next(updates) for _ in range(10))
    assert last["train/target"] < 0.85 * first["train/target"]

    # One who knew the next round's cards would have no prediction loss, even where a game ends.
    cards = rollout.views[1:, :, network.layout["deciders"]] * ~rollout.starts[1:, :, None]
    for guess, is_right in (cards, True), (cards.roll(1, 0), False):
        network.predict.forward = lambda _, guess=guess: 50 * torch.cat([guess, guess[:1]])
        loss = script["losses"](network, network.initial_state(64), rollout)["prediction"]
        assert (loss < 1e-6) == is_right


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("class Mine", "class Other", "has no class Mine"),
        ("import torch", "import tork", "No module named 'tork'"),
        ("    def ", "    def no_", "needs a method step"),
        (
            "(outputs), state",
            "(outputs), state[:, 1:]",
            r"\(5, 7\) where its state_size .* \(5, 8\)",
        ),
        ("+ one", "+ one.log()", "not finite"),
        ("+ one", "+ torch.nn.functional.dropout(one)", "draws random numbers in each call"),
        ("(outputs), state", "(outputs), state + 0j", "must return float32"),
        ("+ one", "+ one - one.mean(0)", "mixes the games of a batch"),
        ("* ~start[:, None]", "* ~start.any()", "mixes the games of a batch"),
        ("+ one", "+ inputs.mean(0)", "reads later rounds"),
        (" * ~start[:, None]", "", "carries state past a game's start"),
        ("state + inputs,", "state - inputs,", "a step and a forward that disagree"),
        ("+ one", "+ one + self.__dict__.pop('kept', 0); self.kept = one", "outside its state"),
    ],
)
def test_a_faulty_memory_gets_one_line_and_takes_no_folder(command, tmp_path, old, new, said):
    (tmp_path / "mine.py").write_text(TWO_FORMS.replace(old, new))
    message = refused(command(SCRIPT, *BRIEF, "--memory", "mine.py:Mine"))
    assert re.search(said, message) and not (tmp_path / "runs").exists()


ORDINARY = """
import torch
from torch import nn
from war_gym.training.recurrent.counting import Counting
from war_gym.training.recurrent.lines import DelayLines
from war_gym.training.recurrent.memories import GRU, Memory, Transformer

class Attending(Transformer):
    pass

class Dropping(GRU):
    def __init__(self, width, layout, rules):
        super().__init__(width, layout, rules)
        self.dropout, self.rnn = nn.Dropout(0.5), nn.GRU(width, width, 2, dropout=0.5)

    def step(self, inputs, views, state):
        return super().step(self.dropout(self.rnn(inputs[None])[0][0]), views, state)

class Complex(GRU):
    def __init__(self, width, layout, rules):
        super().__init__(width, layout, rules)
        self.turn = nn.Parameter(torch.randn(width, dtype=torch.cfloat))

    def step(self, inputs, views, state):
        return super().step((inputs * self.turn).real.sigmoid().cumprod(1), views, state)

class Caching(Memory):
    "Half of its state depends on earlier games, and is never read."

    def __init__(self, width, layout, rules):
        super().__init__(width, layout, rules)
        self.state_size = 2 * width

    def forward(self, inputs, views, starts, state):
        last = state.chunk(2, 1)[0]
        before = torch.cat([last[None], inputs[:-1]]) * ~starts[..., None]
        return inputs + before, torch.cat([inputs[-1], inputs[0]], 1)

class Heir(Counting):
    pass

class Holder(GRU):
    def __init__(self, width, layout, rules):
        super().__init__(width, layout, rules)
        self.lines = DelayLines(width, layout, rules)
"""


@pytest.mark.parametrize("name", ["Mine", "Attending", "Dropping", "Complex", "Caching"])
def test_an_ordinary_memory_is_taken_and_its_first_ratios_are_one(tmp_path, name):
    (tmp_path / "mine.py").write_text(TWO_FORMS + ORDINARY)
    script = runpy.run_path(str(ROOT / SCRIPT))
    options = checked(memory=f"{tmp_path}/mine.py:{name}", width=8, num_envs=8, rollout=8)
    script["check"](options)
    network = Network(options)
    envs = script["make_envs"](options, "SMF")
    state, rollout = next(script["rollouts"](envs, network, options, 0))
    log_probs = network(rollout.views, rollout.starts, state)[0].scores.log_softmax(2)
    relearned = log_probs.gather(2, rollout.actions[..., None])[..., 0]
    torch.testing.assert_close(relearned, rollout.log_probs, atol=1e-5, rtol=0)

    before = [weights.clone() for weights in network.parameters()]
    next(script["updates"](network, new_optimizer(network, 0.01), options, "SMF", 0))
    assert not torch.equal(before[0], network.first.weight)


def test_the_memory_that_opens_the_manual_passes_the_checks(tmp_path):
    page = (ROOT / "docs/benchmark.md").read_text(encoding="utf-8")
    (tmp_path / "mine.py").write_text(re.search(r"```py\n(.*?)```", page, re.DOTALL)[1])
    options = checked(memory=f"{tmp_path}/mine.py:Mine", track="standard")
    runpy.run_path(str(ROOT / SCRIPT))["check"](options)
    assert Network(options).details()["state_size"] == 64


def test_a_memory_that_no_seed_fixes_is_refused(command, tmp_path):
    drawn = "self.state_size, self.gain = width, __import__('numpy').random.default_rng().random()"
    code = TWO_FORMS.replace("self.state_size = width", drawn).replace("+ one", "+ one * self.gain")
    (tmp_path / "mine.py").write_text(code)
    assert "built from one seed" in refused(command(SCRIPT, *BRIEF, "--memory", "mine.py:Mine"))


@pytest.mark.parametrize("track", ["standard", "guided"])
@pytest.mark.parametrize("name", ["Heir", "Holder"])
def test_a_memory_that_is_built_on_ours_for_war_is_open(command, tmp_path, name, track):
    (tmp_path / "mine.py").write_text(ORDINARY)
    said = refused(command(SCRIPT, "--track", track, "--memory", f"mine.py:{name}"))
    assert "built for War" in said and not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("memory", "rounds"),
    [("transformer", [7, 5, 6, 5, 27, 34, 9, 13]), ("lru", [7, 5, 7, 15, 27, 7, 9, 10])],
)
def test_a_run_of_a_former_memory_plays_and_goes_on_as_it_was(tmp_path, memory, rounds):
    folder = ROOT / f"tests/data/run-format-3-{memory}"
    assert simulate([folder, "SMF"], 8, "easy", seed=0).rounds.tolist() == rounds
    options = RecurrentOptions.from_card(load_card(folder))
    network = Network(options)
    optimizer = new_optimizer(network, 0.01)
    learner = TorchLearner("Recurrent PPO", None, network=network, optimizer=optimizer)
    assert learner.load(folder / "checkpoint.zip") == 128

    agent, (views, _, _) = get_player(folder), played(rounds=40)
    starts = torch.zeros(views.shape[:2], dtype=torch.bool)
    expected = network(views, starts, network.initial_state(8))[0].scores.detach()
    states = np.zeros((8, agent.state_size), np.float32)
    for view, scores in zip(views, expected, strict=True):
        answer, states = agent.step(view.numpy(), states)
        np.testing.assert_allclose(answer, scores, atol=1e-5)
    script = runpy.run_path(str(ROOT / SCRIPT))
    assert next(script["updates"](network, optimizer, options, "SMF", 0))["train/value"] > 0


def test_a_win_bonus_is_paid_for_wins_alone_and_a_horizon_stops_at_a_games_end():
    script, returns = runpy.run_path(str(ROOT / SCRIPT)), []
    for bonus in (0, 0.5):
        torch.manual_seed(0)
        options = checked(
            memory="none", num_envs=16, gamma=0, win_bonus=bonus, prediction_horizon=3
        )
        network = Network(options)
        _, batch = next(
            script["rollouts"](script["make_envs"](options, "SMF"), network, options, 0)
        )
        returns.append(batch.returns)
    assert batch.won.any()
    torch.testing.assert_close(returns[1] - returns[0], 0.5 * batch.won)

    # Sure of every later card of the same game, and sure of a wrong one in any other.
    cards, games = batch.views[..., network.layout["deciders"]], batch.starts.cumsum(0)[..., None]
    later = [(cards.roll(-n, 0), games.roll(-n, 0) == games) for n in (1, 2, 3)]
    guess = torch.cat([each.where(is_same, 1 - each) for each, is_same in later], dim=2)
    for logits, is_right in (guess, True), (guess.roll(10, 2), False):
        network.predict.forward = lambda _, logits=logits: 50 * logits
        assert (script["prediction_loss"](network, cards, batch) < 1e-6) == is_right


def test_the_defaults_follow_the_track_the_task_and_the_memory():
    guided = checked(track="guided", env="WarRecallHard-v0", memory="clocks")
    assert (guided.target_weight, guided.rollout, guided.num_envs) == (0.5, 128, 64)
    assert guided.learning_rate == TUNED_LEARNING_RATES["clocks"]
    assert checked(memory="clocks", learning_rate=0.1).learning_rate == 0.1
    assert checked(env="WarRecall-v0", suits=8).to_rules().max_rounds == 4000


def test_tuning_widens_its_grid_until_the_best_rate_is_inside(command, tmp_path):
    search = runpy.run_path(str(ROOT / "train/tune.py"))["search"]
    assert list(search(lambda rate: -abs(rate - 0.005))) == [0.003, 0.006, 0.012]
    assert list(search(lambda rate: -abs(rate - 0.0015)))[:2] == [0.00075, 0.0015]
    assert list(search(lambda rate: -abs(rate - 0.024)))[-2:] == [0.024, 0.048]
    words = "--env", "WarRecallEasy-v0", "--steps", 512, "--json", "tuned.json"
    printed = succeeded(command("train/tune.py", *BRIEF, *words))
    tuned = json.loads((tmp_path / "tuned.json").read_text())
    assert printed.endswith(f"--learning-rate {tuned['learning_rate']:g}\n")
    assert tuned["win_rates"][str(tuned["learning_rate"])] == max(tuned["win_rates"].values())


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--memory gpt", "gru"),
        ("--memory mine.py", "file.py:Class"),
        ("--memory gone.py:Mine", "no file gone.py"),
        ("--memory transformer --memory-args depth=2", "it takes layers, heads, window"),
        ("--memory transformer --memory-args heads=5", "heads=5 does not divide"),
        ("--memory transformer --memory-args layers=two", "layers"),
        ("--memory-args layers", "name=value"),
        ("--device cuda:99", "--device cuda:99 is not available"),
        ("--observation memory", "--memory gru"),
        ("--num-players 3", "for 2 players"),
        ("--max-rounds none", "round limit"),
        ("--track standard --target-weight 0.2", "forbids --target-weight"),
        ("--track standard --memory lines", "forbids --memory lines"),
        ("--track standard --memory counting", "forbids --memory counting"),
        ("--memory counting --winnings reversed_pile", "it cannot follow the rule winnings"),
        ("--winnings reversed_pile", "cannot follow the rule winnings='reversed_pile'"),
        ("--track guided --memory lines", "forbids --memory lines"),
        ("--env WarRecall-v0 --suits 65", "at most 64"),
        ("--track standard --steps 10000001", "forbids --steps"),
        ("--track standard --opponent Counter", "forbids --opponent Counter"),
        ("--track open --memory gru --observation full", "forbids --observation full"),
        ("--track open --max-rounds 50", "forbids rules other"),
    ],
)
def test_wrong_flags_get_one_line(command, tmp_path, words, said):
    assert said in refused(command(SCRIPT, *words.split()))
    assert not (tmp_path / "runs").exists()


def test_a_compiled_network_learns_as_a_plain_one_does():
    """The backend runs each traced graph as it is, since compiling C++ would take minutes."""
    updates, graphs = runpy.run_path(str(ROOT / SCRIPT))["updates"], []

    def backend(graph, inputs):
        graphs.append(graph)
        return graph.forward

    def learned(**flags):
        torch.manual_seed(0)
        options = checked(memory="stack", num_envs=16, rollout=8, width=8, **flags)
        network = Network(options)
        learning = updates(network, new_optimizer(network, 0.01), options, "SMF", 0)
        next(learning), next(learning)
        return network.state_dict()

    with torch.compiler.set_stance(force_backend=backend):
        torch.testing.assert_close(learned(compile=True), learned())
    assert len(graphs) == 2  # the whole network, once for play and once for learning


def test_compiling_is_not_stored_with_a_run_but_is_advised_for_its_resume(tmp_path):
    assert checked(compile=True).stored() == checked().stored()
    assert resume_flags(checked(compile=True), tmp_path)[2:] == ["--resume", "--compile", "True"]


def test_a_missing_compiler_gets_one_line_before_any_training(command, tmp_path):
    def backend(graph, inputs):
        raise RuntimeError("No working C++ compiler found\nand a long trace")

    with torch.compiler.set_stance(force_backend=backend):
        assert "--compile does not work here" in refused(command(SCRIPT, "--compile"))
    assert not (tmp_path / "runs").exists()


def test_the_default_steps_stay_within_the_budget():
    assert 9_990_000 < checked(track="standard").steps <= 10_000_000


@pytest.mark.parametrize(
    ("task", "rules", "games", "musts"),
    [
        ("Easy", "easy", 5000, (0.78, 0.78, 0.58)),
        ("Medium", "medium", 150, (0.88, 0.88, 0.6)),
        ("Hard", "paper", 30, (0.85, 0.85, 0.6)),
    ],
)
def test_a_shipped_agent_adapts_from_the_round_view_alone(task, rules, games, musts):
    agent = get_player(f"Recall-{task}")
    assert (agent.view, agent.masked) == ("round", False)
    pairings = compare(agent, ["SMF", "RIMF", "Random"], games, rules, seed=21).pairings
    assert all(each.win_rate >= must for each, must in zip(pairings, musts, strict=True))
    assert len(agent.model) < 2e6
