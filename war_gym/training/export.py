"""From a Stable-Baselines3 model to a network that plays without torch."""

from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN
from torch import nn

from war_gym.players.network import Network
from war_gym.training.options import RunOptions


def export(model: Any, options: RunOptions, name: str) -> Network:
    policy = model.policy
    if isinstance(model, DQN):
        modules = list(policy.q_net.q_net)
    else:
        modules = [*policy.mlp_extractor.policy_net, policy.action_net]
    layers = [
        (module.weight.detach().numpy().T.copy(), module.bias.detach().numpy().copy())
        for module in modules
        if isinstance(module, nn.Linear)
    ]
    activation = {nn.Tanh: "tanh", nn.ReLU: "relu"}[policy.activation_fn]
    masked = isinstance(model, MaskablePPO)
    return Network(name, layers, activation, options.env, options.observation, options.to_rules(), masked)
