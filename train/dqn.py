"""Train an agent with Stable-Baselines3's DQN: python train/dqn.py --opponent SMF"""

from typing import TYPE_CHECKING

from war_gym.training.launch import launch
from war_gym.training.options import DQNOptions

if TYPE_CHECKING:
    from war_gym.training.run import Run

WARM_UP_STEPS = 40  # of each game, before the first update


def train(run: "Run", options: DQNOptions) -> None:
    from stable_baselines3 import DQN

    model = DQN(
        "MlpPolicy",
        run.make_env(),
        learning_rate=options.falling_rate,
        buffer_size=options.buffer_size,
        batch_size=options.batch_size,
        gamma=options.gamma,
        n_steps=options.n_steps,
        train_freq=1,
        target_update_interval=100 * options.num_envs,
        exploration_fraction=0.2,
        exploration_final_eps=options.exploration,
        policy_kwargs={"net_arch": list(options.hidden)},
        seed=run.seed,
        device="cpu",
    )
    run.restore(model)
    # A checkpoint holds no replay buffer, so a resumed run warms up again.
    model.learning_starts = model.num_timesteps + WARM_UP_STEPS * options.num_envs
    run.learn(model)


if __name__ == "__main__":
    launch(DQNOptions, train)
