"""The warm-up of the hindsight loss: its inverse model learns first, from replayed random play.

With a large deck the model needs thousands of gradient steps to find when an action takes effect.
Beside PPO, that takes half of the budget or more.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from war_gym.engine import ACTION_COUNT
from war_gym.training.recurrent.encoder import new_optimizer
from war_gym.training.recurrent.network import Network

PASSES = 24
LEARNING_RATE = 0.006  # the inverse model has no memory in it, so one rate suits every memory


class Sequences(NamedTuple):
    """Each of these is indexed by round, and then by game."""

    standardised: Tensor
    starts: Tensor
    chose: Tensor
    actions: Tensor


def warm_up(network: Network, envs: Any, seed: int) -> Iterator[float]:
    """Play the rounds of --warmup, and yield the inverse model's loss in each pass over them."""
    model = network.hindsight
    batches = list(_random_play(network, envs, seed))
    optimizer = new_optimizer(model, LEARNING_RATE)
    for done in range(PASSES):
        # The rate falls, since at the full rate a model that has found the delay can lose it again.
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(2 * (1 - done / PASSES), 1)
        total = 0.0
        for index in torch.randperm(len(batches)):
            standardised, starts, chose, actions = batches[index]
            actions = actions[chose]
            uniform = standardised.new_full((len(actions), ACTION_COUNT), -math.log(ACTION_COUNT))
            future = model.attend(standardised, starts, chose)
            loss = model.inverse_loss(future, standardised, chose, actions, uniform)
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
            total += loss.item()
        yield total / len(batches)


def _random_play(network: Network, envs: Any, seed: int) -> Iterator[Sequences]:
    """Yield each rollout as minibatches."""
    options, generator = network.options, np.random.default_rng(seed)
    observations, _ = envs.reset(seed=seed)
    ended = np.ones(envs.num_envs, dtype=bool)
    for _ in range(options.warmup // (options.rollout * envs.num_envs)):
        steps = []
        for chosen in generator.integers(ACTION_COUNT, size=(options.rollout, envs.num_envs)):
            steps.append((observations, ended, chosen))
            observations, _, ended, _, _ = envs.step(chosen)
        views, starts, actions = (
            torch.as_tensor(np.stack(each), device=options.device)
            for each in zip(*steps, strict=True)
        )
        chose = views[..., network.layout["my_pot"].start] > 0
        rollout = Sequences(network.standardise(views), starts, chose, actions)
        for games in torch.arange(envs.num_envs).chunk(options.minibatches):
            yield Sequences._make(each[:, games] for each in rollout)
