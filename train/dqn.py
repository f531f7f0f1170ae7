"""Train an agent with Stable-Baselines3's DQN: python train/dqn.py --opponent SMF"""

from typing import TYPE_CHECKING

from war_gym.training.launch import launch
from war_gym.training.options import DQNOptions

if TYPE_CHECKING:
    from war_gym.training.sb3 import SB3Run

WARM_UP_STEPS = 40  # of each game, before the first update, unless the run is too short for that


def train(run: "SB3Run", options: DQNOptions) -> None:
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
    steps_left = options.steps - model.num_timesteps
    warm_up = min(WARM_UP_STEPS * options.num_envs, steps_left // 2)
    model.learning_starts = model.num_timesteps + warm_up
    run.learn(model)


if __name__ == "__main__":
    launch(DQNOptions, train)
