"""Any rules, actions and resets, with Numba's bounds checks on; and input that is refused."""

import random
from itertools import chain

import gymnasium
import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from soak import check_cards, soak
from tables import any_rules, python, random_decks, succeeded

from war_gym import Counter, Rules, compare, play_game, simulate
from war_gym.engine import Batch
from war_gym.envs import multiagent
from war_gym.envs.sb3 import WarFreeVecEnv, WarVecEnv
from war_gym.players.searching.counter import total_strength

OPPONENTS = ["Random", "RIML", "Casual", "Counter:2", "CounterFree:1", "RuleOfThumb"]
scripts = st.randoms(use_true_random=True)
kinds = st.sampled_from(
    [(free, view) for free in (False, True) for view in ("table", "memory", "full")]
    + [(False, "lookahead")]
)


def test_bounds_are_checked_here():
    assert numba.config.BOUNDSCHECK
    with pytest.raises(IndexError):
        Batch(Rules(), 1, 0).play_on(np.array([1]))


@settings(max_examples=60)
@given(any_rules, kinds, scripts)
def test_the_single_environment(rules, kind, rng):
    env_id = "WarFree-v0" if kind[0] else "War-v0"
    options = {"observation": kind[1], "reward": "shaped", "render_mode": "ansi"}
    env, ended = gymnasium.make(env_id, rules=rules, opponent=OPPONENTS, **options).unwrapped, True
    env.reset(seed=rng.getrandbits(64))
    for _ in range(30):
        if ended or rng.random() < 0.05:
            decks = random_decks(rng, rules) if rng.random() < 0.5 else None
            view, ended = env.reset(options={"decks": decks})[0], False
        else:
            view, _, terminated, truncated, _ = env.step(rng.randrange(env.action_space.n))
            ended = terminated or truncated
        assert view in env.observation_space and env.action_masks().any() and env.render()
        check_cards(env.episodes.batch, decks and rules.cards)


@settings(max_examples=30)
@given(any_rules, kinds, scripts)
def test_the_batch_environments(rules, kind, rng):
    options = {"rules": rules, "opponent": OPPONENTS, "observation": kind[1]}
    vector = gymnasium.make_vec("WarFree-v0" if kind[0] else "War-v0", 3, **options)
    sb3 = (WarFreeVecEnv if kind[0] else WarVecEnv)(3, **options)
    vector.reset(seed=sb3.seed(rng.getrandbits(31))[0])
    sb3.reset()
    for _ in range(25):
        if rng.random() < 0.1:
            vector.reset(options={"reset_mask": np.array(rng.choices([False, True], k=3))})
            sb3.reset()
        actions = np.array(rng.choices(range(sb3.action_space.n), k=3))
        for env in (vector, sb3):
            assert env.step(actions)[0] in vector.observation_space
            check_cards(env.episodes.batch)


@settings(max_examples=40)
@given(any_rules, st.sampled_from(["table", "memory", "full", "lookahead"]), scripts)
def test_the_multiagent_environment(rules, view, rng):
    env = multiagent.env(rules=rules, observation=view)
    env.reset(seed=rng.getrandbits(32))
    for _ in range(30):
        if not env.agents or rng.random() < 0.05:
            env.reset()
        env.step(None if any(env.last()[2:4]) else rng.randrange(9))
        assert all(
            env.observe(agent) in env.observation_space(agent) for agent in env.possible_agents
        )
        check_cards(env._batch)


@settings(max_examples=60)
@given(st.lists(st.lists(st.integers(1, 255), min_size=1, max_size=40), min_size=2, max_size=3))
def test_any_ranks_can_be_played(decks):
    players = ["CounterFree:2", "RuleOfThumb", "Random"][: len(decks)]
    game = play_game(players, decks, Rules(players=len(decks), max_rounds=50))
    assert sorted(chain(*game.decks)) == sorted(chain(*decks))


@pytest.mark.parametrize(
    "rules",
    [
        Rules(ranks=1, suits=2),
        Rules(ranks=1, suits=64),
        Rules(ranks=62, suits=1, jokers=0),
        Rules(ranks=2, suits=32, face_down=0),
        Rules(ranks=1, suits=1024, face_down=10**30),
        Rules(ranks=2, suits=512, face_down=200, max_rounds=30),
        Rules(players=8, ranks=253, suits=4, jokers=12, max_rounds=30),
        Rules(players=8, ranks=2, suits=32, winnings="shuffled_pile"),
    ],
    ids=str,
)
def test_decks_at_the_edges(rules):
    rng = random.Random(0)
    for env_id, view in (("War-v0", "memory"), ("WarFree-v0", "full")):
        env = gymnasium.make_vec(env_id, 4, rules=rules, observation=view, opponent=OPPONENTS)
        env.reset(seed=0)
        for _ in range(40):
            actions = np.array(rng.choices(range(env.single_action_space.n), k=4))
            assert env.step(actions)[0] in env.observation_space
        check_cards(env.episodes.batch)


def test_a_short_soak():
    assert soak(60_000, size=32, steps_each=50) >= 60_000


def stepped(action, env_id="War-v0", size=None):
    env = gymnasium.make_vec(env_id, size) if size else gymnasium.make(env_id).unwrapped
    env.reset(seed=0)
    env.step(action)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Rules(players=9), "players must be at most 8"),
        (lambda: Rules(players=3, ranks=1, suits=2), "number of cards"),
        (lambda: Rules(ranks=254, suits=1, jokers=1), "counting the joker"),
        (lambda: Rules(face_down=-1), "face_down must be at least 0"),
        (lambda: Rules(max_rounds=2.5), "whole number"),
        (lambda: Rules(suits=True), "whole number"),
        (lambda: Rules(short="loose"), "Did you mean 'lose'"),
        (lambda: simulate(["SMF", "SFM"]), "Did you mean 'SMF'"),
        (lambda: simulate(["SMF", "champoin"]), "Did you mean 'Champion'"),
        (lambda: simulate("SMF"), "one player for each seat"),
        (lambda: simulate(["SMF"] * 3), "for 2 players"),
        (lambda: simulate(["SMF", 3]), "a player is a name"),
        (lambda: simulate(["SMF"] * 2, seed=-1), "seed must be at least 0"),
        (lambda: simulate(["SMF"] * 2, rules="papr"), "Did you mean 'paper'"),
        (lambda: simulate(["SMF", "Random"], rules=Rules(max_rounds=None)), "Random is not one"),
        (lambda: simulate(["SMF", "Counter:many"]), "number of samples"),
        (lambda: play_game(["SMF"] * 2, [[2], []]), "at least one card"),
        (lambda: play_game(["SMF"] * 2, [[2], [256]]), "at most 255"),
        (lambda: play_game(["SMF"] * 2, [[2], [0]]), "at least 1"),
        (lambda: play_game(["SMF"] * 2, [2, 3]), "one list of ranks"),
        (lambda: play_game(["SMF", "PPO-SMF"], [[2], [99]]), "too few of rank 99"),
        (lambda: compare([], "SMF"), "empty"),
        (lambda: Counter(0), "samples must be at least 1"),
        (lambda: gymnasium.make("War-v0", observation="all"), "unknown observation"),
        (lambda: gymnasium.make("WarFree-v0", observation="lookahead"), "lacks the .look"),
        (lambda: gymnasium.make("War-v0", rules=Rules(max_rounds=None)), "needs a round limit"),
        (lambda: gymnasium.make("War-v0").reset(options={"decks": [[14] * 5, [2]]}), "rank 14"),
        (lambda: stepped(9), "from 0 to 8"),
        (lambda: stepped(-1), "from 0 to 8"),
        (lambda: stepped(1.0), "whole number"),
        (lambda: stepped(13, "WarFree-v0"), "from 0 to 12"),
        (lambda: stepped([0, -1], size=2), "from 0 to 8"),
        (lambda: stepped([0], size=2), r"shape \(2,\)"),
        (lambda: stepped([0.5, 1], size=2), "whole numbers"),
    ],
)
def test_bad_input_gets_a_clear_error(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_limits_are_refused_under_a_cap_on_memory_and_time():
    pytest.importorskip("resource")
    program = """
import resource, gymnasium
from war_gym import *
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for call in (
    lambda: Rules(suits=10**12),
    lambda: Rules(max_rounds=10**18),
    lambda: play_game(["SMF"] * 2, [range(10**12), [2]]),
    lambda: simulate(["SMF"] * 2, 10**12),
    lambda: simulate(["SMF"] * 2, workers=10**6),
    lambda: compare("SMF", games=10**15),
    lambda: Counter(10**9),
    lambda: gymnasium.make_vec("War-v0", 10**9),
    lambda: gymnasium.make_vec("War-v0", 10**6, rules=Rules(suits=70)),
):
    try:
        call()
    except ValueError as error:
        print(error)
"""
    lines = succeeded(python("-c", program)).splitlines()
    assert ["limit" in line for line in lines] == [True] * 9


def test_a_search_ends_at_a_pot_that_holds_every_card():
    """The rings still have the cards of earlier games, which are no part of this one."""
    batch = Batch(Rules(ranks=6, suits=3), 50, 2)
    batch.start(0, 0)
    for _ in range(40):
        batch.pick_up(batch.play_on(batch.everyone), 1)
    batch.give_decks([[5, 7, 2, 6, 3, 3, 4, 5, 4], [5, 4, 7, 2, 3, 7, 6, 2, 6]])
    batch.start(0, 0)
    values = batch.search.action_values(batch.play_on(batch.everyone), Counter(8).search)
    assert (values[:, 1:] == total_strength(batch.deck)).all()
