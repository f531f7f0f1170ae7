"""The hindsight loss, which must find when an action takes effect without being told."""

import json
import math
import runpy
from unittest.mock import patch

import gymnasium
import pytest
import torch
from recurrent_runs import BRIEF, SCRIPT, checked, played, random_actions
from tables import ROOT, succeeded

from war_gym.training.recurrent.network import Network
from war_gym.training.recurrent.warmup import warm_up

ROUNDS = 32


def random_play(rounds):
    """Rollouts of Easy, side by side: views, starts, targets and actions."""
    games = *played(rounds=rounds), torch.tensor(random_actions(rounds))
    return [torch.cat(each.split(ROUNDS), dim=1) for each in games]


def inverse_loss(network, views, starts, actions):
    chose, standardised = views[..., 0] > 0, network.standardise(views)
    future = network.hindsight.attend(standardised, starts, chose)
    uniform = torch.full((int(chose.sum()), 9), -math.log(9))
    loss = network.hindsight.inverse_loss(future, standardised, chose, actions[chose], uniform)
    return loss, future


@pytest.fixture
def network():
    torch.manual_seed(0)
    return Network(checked(track="standard", memory="none"))


def test_it_finds_the_round_in_which_the_pot_comes_back(network):
    views, starts, meets, actions = random_play(50 * ROUNDS)
    chose = views[..., 0] > 0

    def agreement():
        """How often the best of the three predicted rounds shows the privileged target."""
        _, future = inverse_loss(network, views, starts, actions)
        rivals = views[..., network.layout["deciders"]].chunk(2, dim=2)[1].argmax(2) + 2
        weight, lag = future.attention.max(1, keepdim=True)
        around = future.rounds.gather(1, lag) + torch.tensor([-1, 0, 1])
        shown = rivals[around.clamp(max=ROUNDS - 1), future.games]
        counted = (meets[chose] > 0) & (weight[:, 0] > 0.3)
        return (shown == meets[chose][:, None])[counted].float().mean(0).max()

    before = agreement()
    optimizer = torch.optim.Adam(network.hindsight.parameters(), 0.012)
    for _ in range(300):
        games = torch.randint(views.shape[1], (64,))
        loss, _ = inverse_loss(network, views[:, games], starts[:, games], actions[:, games])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    assert before < 0.5 and agreement() > 0.7


def test_a_spread_that_grows_too_wide_is_held_back_and_can_still_learn(network):
    views, starts, _, actions = random_play(ROUNDS)
    log_spread = network.hindsight.log_spread
    log_spread.data.fill_(math.log(30))
    inverse_loss(network, views, starts, actions)[0].backward()
    assert log_spread.exp().item() == pytest.approx(8) and log_spread.grad != 0


def test_the_next_view_does_not_give_the_action_away(network):
    views, starts, _, actions = random_play(ROUNDS)
    for weights in network.parameters():
        weights.data += 0.02 * torch.randn_like(weights)
    expected = inverse_loss(network, views, starts, actions)[0]
    for name, part in network.layout.items():
        changed = views.clone()
        changed[..., part] *= 2
        is_read = inverse_loss(network, changed, starts, actions)[0] != expected
        assert is_read == (name not in ("shuffled", "order", "put_under")), name


def test_it_predicts_the_cards_around_the_attended_round_of_the_same_game(network):
    views, starts, _, actions = random_play(ROUNDS)
    model, cards = network.hindsight, views[..., network.layout["deciders"]]
    model.delay.bias.data[:] = 3 / model.delay.gain
    model.log_spread.data -= 5
    _, future = inverse_loss(network, views, starts, actions)
    choices = (views[..., 0] > 0).nonzero().tolist()

    def is_known(now, game, lag):
        return now + lag < ROUNDS and not starts[now + 1 : now + lag + 1, game].any()

    found = [is_known(*each, 3) for each in choices]
    assert (future.attention.sum(1) > 0.9).tolist() == found and 0.2 < sum(found) / len(found) < 0.9

    def guess(now, game, lag):
        """Sure of the right cards, and sure of wrong ones where the round must not count."""
        shown = cards[min(now + lag, ROUNDS - 1), game]
        return 50 * (shown if is_known(now, game, lag) else 1 - shown)

    model.predict = torch.nn.Identity()
    for lags, is_right in ((4, 3, 2), True), ((5, 4, 3), False), ((2, 3, 4), False):
        logits = torch.stack([torch.cat([guess(*it, lag) for lag in lags]) for it in choices])
        assert (model.prediction_loss(future, views, logits) < 1e-4) == is_right


def test_each_loss_trains_its_own_part_and_neither_needs_the_privileged_target(network):
    script, options = runpy.run_path(str(ROOT / SCRIPT)), network.options
    state, batch = next(
        script["rollouts"](script["make_envs"](options, "SMF"), network, options, 0)
    )
    assert not batch.meets.any() and not network.details()["auxiliary_target"]
    losses = script["losses"](network, state, batch)
    clock, encoder = network.hindsight.tick.weight, network.first.weight
    for name, moved in {"inverse": [True, False], "hindsight": [False, True]}.items():
        gradients = torch.autograd.grad(
            losses[name], [clock, encoder], retain_graph=True, allow_unused=True
        )
        assert [each is not None and bool(each.any()) for each in gradients] == moved


def test_it_is_the_default_of_the_standard_track_alone():
    tracks = "standard", "guided", "open", None
    assert [checked(track=each).hindsight_weight for each in tracks] == [1, 0, 0, 0]
    assert not hasattr(Network(checked(track="standard", hindsight_weight=0)), "hindsight")
    with pytest.raises(ValueError, match="--hindsight-weight needs the round view"):
        checked(memory="gru", observation="full", hindsight_weight=1)


@pytest.mark.parametrize(
    "given, message",
    [
        ({"track": "guided", "warmup": 8192}, "--warmup is a part of the hindsight loss"),
        ({"track": "standard", "warmup": 2_000_001}, "--warmup"),
        ({"track": "standard", "warmup": 60_000, "steps": 100_000}, "--warmup"),
        ({"track": "standard", "hindsight_weight": math.nan}, "must be from 0 to 100"),
    ],
)
def test_a_warm_up_or_a_weight_that_cannot_work_is_refused(given, message):
    with pytest.raises(ValueError, match=message):
        checked(**given)


def test_the_warm_up_trains_the_inverse_model_alone():
    torch.manual_seed(0)
    options = checked(track="standard", memory="none", warmup=3 * 8192)
    network, envs = Network(options), runpy.run_path(str(ROOT / SCRIPT))["make_envs"]
    before = {name: weights.clone() for name, weights in network.named_parameters()}
    first, *_, last = warm_up(network, envs(options, "SMF"), seed=0)
    assert first > -0.02 and last < -0.1
    for name, weights in network.named_parameters():
        is_inverse_model = name.startswith("hindsight.") and "predict" not in name
        assert weights.equal(before[name]) != is_inverse_model, name


def test_the_warm_up_counts_towards_the_steps_and_a_resume_does_not_repeat_it(command, tmp_path):
    kind = type(gymnasium.make_vec("WarRecallEasy-v0", 1))

    def rounds_played(*words):
        with patch.object(kind, "step", autospec=True, side_effect=kind.step) as step:
            succeeded(command(SCRIPT, "--out", "run", *words))
        return sum(6 for call in step.call_args_list if call.args[0].num_envs == 6)

    # Six games make three minibatches, and not four.
    sizes = "--num-envs", 6, "--minibatches", 4, "--warmup", 200, "--steps", 480
    assert rounds_played("--track", "standard", "--memory", "none", *BRIEF, *sizes) == 480
    assert rounds_played("--resume", "--steps", 576) == 96
    card = json.loads((tmp_path / "run/card.json").read_text())
    assert (card["steps"], card["options"]["warmup"], card["track"]) == (576, 192, "standard")
