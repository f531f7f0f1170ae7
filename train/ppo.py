"""Train an agent with Stable-Baselines3's PPO: python train/ppo.py --opponent SMF"""

from typing import TYPE_CHECKING

from war_gym.training.launch import launch
from war_gym.training.options import PPOOptions

if TYPE_CHECKING:
    from war_gym.training.sb3 import SB3Run


def train(run: "SB3Run", options: PPOOptions) -> None:
    from war_gym.training.ppo import make_ppo

    model = make_ppo(run.make_env(), options, run.seed)
    run.restore(model)
    run.learn(model)


if __name__ == "__main__":
    launch(PPOOptions, train)
