"""The benchmark's rows for `train/recurrent.py` and the recall probe."""

import runpy
from dataclasses import replace
from typing import Any

from results.studies.timings import CHECKOUT, Rate, Result, SkipError, side_by_side, timed
from war_gym import recall_data
from war_gym.extras import require
from war_gym.probing.options import ENV, ProbeOptions
from war_gym.training.recurrent.options import RecurrentOptions

SCRIPT = CHECKOUT / "train" / "recurrent.py"
LSTM_WIDTHS = {"gru": 63, "lines": 78}  # which give it about as many weights as each memory does


def learner(options: RecurrentOptions) -> tuple[Any, Rate]:
    """The script's network, and the rate of one update of it."""
    if not SCRIPT.is_file():
        raise SkipError("the script is only in the checkout")
    require("train")
    import torch

    from war_gym.training.recurrent.network import Network

    torch.set_num_threads(1)
    options.check()
    network, steps = Network(options), options.num_envs * options.rollout
    optimizer = torch.optim.Adam(network.parameters(), options.learning_rate, fused=True)
    updates = runpy.run_path(str(SCRIPT))["updates"](network, optimizer, options, "SMF", seed=0)
    return network, lambda: steps / timed(lambda: next(updates))


def against_recurrent_ppo(turns: int, memory: str) -> Result:
    """Both learn Easy with the script's defaults, and RecurrentPPO in its faster, shared form."""
    options = RecurrentOptions(memory=memory)
    (network, ours), steps = learner(options), options.num_envs * options.rollout
    from sb3_contrib import RecurrentPPO

    from war_gym.envs.sb3 import WarVecEnv

    model = RecurrentPPO(
        "MlpLstmPolicy",
        WarVecEnv(options.num_envs, env=options.env, reward=options.reward, at_limit="draw"),
        n_steps=options.rollout,
        batch_size=steps // options.minibatches,
        n_epochs=options.epochs,
        policy_kwargs={
            "lstm_hidden_size": LSTM_WIDTHS[memory],
            "net_arch": [options.width],
            "shared_lstm": True,
            "enable_critic_lstm": False,
        },
        device="cpu",
    )
    ratio, rates = side_by_side(
        ours,
        lambda: steps / timed(lambda: model.learn(1, reset_num_timesteps=False)),
        -(-turns // 3),
        "steps",
    )
    return ratio, f"{rates}; {count_weights(network):,} v {count_weights(model.policy):,} weights"


def compiled_against_plain(turns: int) -> Result:
    """DeltaNet on Medium. The first update, which compiles, is not timed."""
    options = RecurrentOptions(env="WarRecallMedium-v0", track="standard", memory="deltanet")
    (_, compiled), (_, plain) = learner(replace(options, compile=True)), learner(options)
    from war_gym.training.recurrent.checks import check_compiler

    try:
        check_compiler(options.device)
    except ValueError as error:
        raise SkipError(str(error)) from None
    return side_by_side(compiled, plain, turns, "steps")


def probe_time() -> Result:
    """One seed with the probe's defaults, and then its test."""
    require("train")
    import torch

    from war_gym.probing.learning import guesses, trained

    torch.set_num_threads(1)
    options = ProbeOptions()
    (memory,), (suits,) = options.memory, options.suits
    test = recall_data(ENV, seed="test", suits=suits)
    seconds = timed(lambda: guesses(trained(options, memory, {}, suits, 0, lambda *_: None), test))
    return f"{seconds:.0f} s", f"{options.rounds:,} rounds"


def count_weights(network: Any) -> int:
    return sum(weights.numel() for weights in network.parameters())
