"""Train with PPO against fixed strategies and the agent's own past: python train/selfplay.py"""

from typing import TYPE_CHECKING

from war_gym.training.launch import launch
from war_gym.training.options import SelfPlayOptions

if TYPE_CHECKING:
    from war_gym.training.sb3 import SB3Run


def train(run: "SB3Run", options: SelfPlayOptions) -> None:
    from war_gym.training.export import export
    from war_gym.training.pool import PastVersions
    from war_gym.training.ppo import make_ppo

    model = make_ppo(run.make_env(), options, run.seed)
    run.restore(model)
    past = PastVersions(run.folder, options.past, export(model, options, "past"))
    model.set_env(run.make_env(more_opponents=past.players))
    run.learn(model, after_checkpoint=past.add)


if __name__ == "__main__":
    launch(SelfPlayOptions, train)
