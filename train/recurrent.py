"""Recurrent PPO on a recall task, in one loop: python train/recurrent.py

The network and its memories are in war_gym/training/recurrent/. Each function imports torch for
itself, so that --help and a mistake in the flags are answered at once.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import gymnasium

from war_gym.training.launch import launch
from war_gym.training.recurrent.options import RecurrentOptions
from war_gym.training.user_code import names_python_file

if TYPE_CHECKING:
    from torch import Tensor
    from torch.optim import Optimizer

    from war_gym.training.recurrent.network import Network
    from war_gym.training.run import Run

CLIP_RANGE = 0.2
MAX_GRAD_NORM = 0.5


class Rollout(NamedTuple):
    """Each of these is indexed by round, and then by game."""

    views: Tensor  # the observations
    starts: Tensor  # whether the observation is the first of a game
    meets: Tensor  # the privileged auxiliary target
    actions: Tensor
    log_probs: Tensor
    won: Tensor
    ended: Tensor
    advantages: Tensor
    returns: Tensor


def make_envs(options: RecurrentOptions, opponents: Any) -> Any:
    return gymnasium.make_vec(
        options.env,
        options.num_envs,
        opponent=opponents,
        observation=options.observation,
        reward=options.reward,
        rules=options.to_rules(),
        targets=bool(options.target_weight),
        at_limit="draw",
        autoreset_mode="SameStep",
    )


def rollouts(
    envs: Any, network: Network, options: RecurrentOptions, seed: int
) -> Iterator[tuple[Tensor, Rollout]]:
    """Play without end, and yield each rollout together with the memory's state before it."""
    import torch

    observations, infos = envs.reset(seed=seed)
    tensor = partial(torch.as_tensor, device=options.device)
    views, starts = tensor(observations), tensor([True] * envs.num_envs)
    state, zeros = network.initial_state(envs.num_envs), tensor([0.0] * envs.num_envs)
    while True:
        first_state, steps = state.clone(), []
        with torch.no_grad():
            for _ in range(options.rollout):
                seen = views, starts, infos.get("meets", zeros)
                outputs, state = network(views[None], starts[None], state)
                log_probs = outputs.scores[0].log_softmax(1)
                if not log_probs.isfinite().all():
                    raise FloatingPointError("the network's outputs are no longer finite numbers")
                actions = log_probs.exp().multinomial(1)
                chosen = actions[:, 0], log_probs.gather(1, actions)[:, 0], outputs.values[0]
                observations, rewards, ended, _, infos = envs.step(actions[:, 0].cpu().numpy())
                won = infos.get("final_info", {}).get("is_success", zeros)
                rewards = rewards.astype("float32")  # Apple's GPUs have no float64
                steps.append([*map(tensor, (*seen, *chosen, rewards, won, ended))])
                views, starts = tensor(observations), tensor(ended)
            next_value = network(views[None], starts[None], state.clone())[0].values[0]
        *played, values, rewards, won, ended = map(torch.stack, zip(*steps, strict=True))
        rewards = rewards + options.win_bonus * won

        # Generalised advantage estimation. The round limit ends a game, so nothing is truncated.
        advantages, later = torch.zeros_like(values), zeros
        for step in reversed(range(options.rollout)):
            ahead = options.gamma * ~ended[step] * (next_value + options.gae_lambda * later)
            advantages[step] = later = rewards[step] + ahead - values[step]
            next_value = values[step]
        yield first_state, Rollout._make([*played, won, ended, advantages, advantages + values])


def prediction_loss(network: Network, features: Tensor, batch: Rollout) -> Tensor:
    """The cross-entropy of the cards that decide the next rounds, as later views show them."""
    import torch
    from torch.nn.functional import pad

    horizon, rounds = network.options.prediction_horizon, len(features)
    # Both are padded, so that a round past the end of the rollout has no cards to predict.
    cards = pad(batch.views[..., network.layout["deciders"]], (0, 0, 0, 0, 0, horizon))
    games = pad(batch.starts.cumsum(0), (0, 0, 0, horizon))[..., None]
    later = (slice(ahead, ahead + rounds) for ahead in range(1, horizon + 1))
    targets = torch.cat([cards[each] * (games[each] == games[:rounds]) for each in later], dim=2)
    log_probs = network.predict(features).unflatten(2, (2 * horizon, -1)).log_softmax(3)
    return -(targets * log_probs.flatten(2)).sum() / targets.sum().clamp(min=1)


def losses(network: Network, state: Tensor, batch: Rollout) -> dict[str, Tensor]:
    """An action counts only where the pot was the agent's, so the policy learns only there."""
    import torch
    from torch.nn.functional import cross_entropy, mse_loss

    outputs, _ = network(batch.views, batch.starts, state)
    parts = {"value": mse_loss(outputs.values, batch.returns)}
    if network.options.prediction_weight:
        parts["prediction"] = prediction_loss(network, outputs.features, batch)
    mine = batch.views[..., network.layout["my_pot"].start] > 0
    if mine.sum() < 2:
        return parts
    actions, all_log_probs = batch.actions[mine], outputs.scores[mine].log_softmax(1)
    log_probs = all_log_probs.gather(1, actions[:, None])[:, 0]
    ratios = (log_probs - batch.log_probs[mine]).exp()
    clipped_ratios = ratios.clamp(1 - CLIP_RANGE, 1 + CLIP_RANGE)
    advantages = batch.advantages[mine]
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    if network.options.hindsight_weight:
        model, views = network.hindsight, network.standardise(batch.views)
        future = model.attend(views, batch.starts, mine)
        parts["inverse"] = model.inverse_loss(future, views, mine, actions, all_log_probs)
        parts["hindsight"] = model.prediction_loss(future, batch.views, outputs.features[mine])
    return parts | {
        "policy": -torch.minimum(ratios * advantages, clipped_ratios * advantages).mean(),
        "entropy": -(all_log_probs.exp() * all_log_probs).sum(1).mean(),
        "target": cross_entropy(outputs.meets[mine], batch.meets[mine].long()),
    }


def updates(
    network: Network, optimizer: Optimizer, options: RecurrentOptions, opponents: Any, seed: int
) -> Iterator[dict[str, float]]:
    """Learn from one rollout after another, and yield the figures of each for TensorBoard."""
    import torch

    weights = {
        "value": 1,
        "policy": 1,
        "entropy": -options.entropy,
        "target": options.target_weight or 0,
        "prediction": options.prediction_weight,
        "inverse": 1,  # no other loss trains the inverse model, so there is nothing to balance
        "hindsight": options.hindsight_weight,
    }
    if options.compile:  # a wrapper with the same weights, so checkpoints and exports are as usual
        network = cast("Network", torch.compile(network, dynamic=False))
    for states, rollout in rollouts(make_envs(options, opponents), network, options, seed):
        for _ in range(options.epochs):
            # A minibatch holds whole sequences, so that gradients flow back through the memory.
            for games in torch.randperm(options.num_envs).chunk(options.minibatches):
                batch = Rollout._make(each[:, games] for each in rollout)
                parts = losses(network, states[games], batch)
                optimizer.zero_grad()
                torch.autograd.backward([weights[name] * part for name, part in parts.items()])
                torch.nn.utils.clip_grad_norm_(network.parameters(), MAX_GRAD_NORM)
                optimizer.step()
        figures = {f"train/{name}": part.item() for name, part in parts.items() if weights[name]}
        if rollout.ended.any():
            figures["games/win_rate"] = float(rollout.won.sum() / rollout.ended.sum())
        yield figures


def check(options: RecurrentOptions) -> None:
    """Refuse a run that would fail, or give a false result, before it takes a folder."""
    from war_gym.training.recurrent import checks
    from war_gym.training.recurrent.network import Network, sample_games

    checks.check_device(options.device)
    if options.compile:
        checks.check_compiler(options.device)
    options.check_track(Network(options).details())
    make_envs(options, "SMF").close()  # it refuses the rules that the target cannot follow
    if names_python_file(options.memory):
        sample = sample_games(options, *checks.SAMPLE_SHAPE)
        checks.check_memory(options.memory, partial(Network, options), sample)


def train(run: Run, options: RecurrentOptions) -> None:
    from war_gym.training.checkpoint import TorchLearner
    from war_gym.training.recurrent.encoder import new_optimizer
    from war_gym.training.recurrent.export import Exporter
    from war_gym.training.recurrent.network import Network
    from war_gym.training.recurrent.warmup import warm_up

    network = Network(options).to(options.device)
    optimizer = new_optimizer(network, options.learning_rate)
    run.details |= network.details()
    learner = TorchLearner("Recurrent PPO", Exporter(network), network=network, optimizer=optimizer)
    with run.training(learner):
        if run.steps < options.warmup:
            for loss in warm_up(network, make_envs(options, run.opponents), run.deal_seed):
                run.log({"warmup/inverse": loss})
                run.advance(run.steps)
            run.advance(options.warmup)
        learning = updates(network, optimizer, options, run.opponents, run.deal_seed)
        while run.steps < options.steps:
            optimizer.param_groups[0]["lr"] = run.learning_rate
            run.log(next(learning))
            run.advance(run.steps + options.rollout * options.num_envs)


if __name__ == "__main__":
    launch(RecurrentOptions, train, check)
