"""The PPO model that the scripts share."""

from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from torch import nn

from war_gym.envs.sb3 import WarVecEnv
from war_gym.training.options import PPOOptions


def make_ppo(env: WarVecEnv, options: PPOOptions, seed: int) -> Any:
    """WarFree-v0 gets MaskablePPO, which tries only the ranks that are in the pot."""
    batch_size = options.batch_size
    # MaskablePPO divides by a minibatch's deviation even if the last one holds a single step.
    while env.version.by_card and options.rollout * options.num_envs % batch_size == 1:
        batch_size += 1
    return (MaskablePPO if env.version.by_card else PPO)(
        "MlpPolicy",
        env,
        n_steps=options.rollout,
        batch_size=batch_size,
        n_epochs=options.epochs,
        learning_rate=options.falling_rate,
        gamma=options.gamma,
        gae_lambda=options.gae_lambda,
        ent_coef=options.entropy,
        policy_kwargs={"net_arch": list(options.hidden), "activation_fn": nn.ReLU},
        seed=seed,
        device="cpu",
    )
