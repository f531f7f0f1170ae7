"""Find a memory's learning rate as the built-in memories' were found: python train/tune.py

Each rate trains one short run of `recurrent.py`, which is judged on validation deals. The grid
grows by a factor of two at whichever end is best, until the best rate lies inside it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from recurrent import check, make_envs, updates

from war_gym import cli
from war_gym.extras import require
from war_gym.files import check_outputs, write_json
from war_gym.players.lookup import get_players
from war_gym.protocol import Track
from war_gym.training.job import checked_opponents
from war_gym.training.recurrent.options import RecurrentOptions, Task

FIRST_GRID = (0.003, 0.006, 0.012)
MOST_RATES = 8


@dataclass
class Options(RecurrentOptions):
    """Tune the learning rate of a memory, away from the test deals.

    It takes the flags of recurrent.py. With the defaults it is the tuning that each built-in memory
    had. It stores no run, and prints the flag to train with.

    Example: python train/tune.py --memory mine.py:Mine
    """

    env: Task = "WarRecallMedium-v0"
    """The task."""
    track: Track | None = "guided"
    """The benchmark's track. It sets the defaults, and whatever it forbids is refused."""
    steps: int = 2_000_000
    """Rounds to train for at each rate."""
    seed: int = 1000
    """Fixes the network's start and the training deals, which are the same at each rate."""
    test_games: int = 4000
    """Validation games for each rate. They are not the benchmark's test deals."""
    json: cli.OutputFile | None = None
    """Write the win rate at each learning rate here."""


def win_rate(options: Options) -> float:
    """Train one run, and return its win rate on validation deals."""
    import torch

    from war_gym.training.recurrent.encoder import new_optimizer
    from war_gym.training.recurrent.network import Network
    from war_gym.training.recurrent.validation import take_updates, validation_win_rate
    from war_gym.training.recurrent.warmup import warm_up
    from war_gym.training.run import TRAINING_SEEDS
    from war_gym.training.seeding import seed_everything

    torch.set_num_threads(1)
    seed_everything(options.seed)
    network = Network(options).to(options.device)
    optimizer = new_optimizer(network, options.learning_rate)
    opponents, seed = get_players(options.opponent), TRAINING_SEEDS + options.seed
    if options.warmup:
        list(warm_up(network, make_envs(options, opponents), seed))
    learning = updates(network, optimizer, options, opponents, seed + options.warmup)
    try:
        take_updates(learning, optimizer, options)
    except FloatingPointError:  # the rate is too high
        return 0.0
    return validation_win_rate(network)


def search(measure: Callable[[float], float]) -> dict[float, float]:
    """Return the result of each rate that was tried, from the lowest rate up."""
    found = {rate: measure(rate) for rate in FIRST_GRID}
    while len(found) < MOST_RATES:
        best = max(sorted(found), key=found.__getitem__)
        if min(found) < best < max(found):
            break
        rate = best / 2 if best == min(found) else best * 2
        found[rate] = measure(rate)
    return dict(sorted(found.items()))


def main() -> None:
    options = cli.parse(Options)
    for name in ("learning_rate", "seeds", "out", "resume", "scheduler"):
        if getattr(options, name) != getattr(Options, name):
            raise ValueError(f"{cli.flag(name)} is for training a run, and not for tuning")
    checked_opponents(options)
    check_outputs([options.json])
    require(options.extra, options.libraries)
    check(options)

    def measure(rate: float) -> float:
        won = win_rate(replace(options, learning_rate=rate))
        print(f"Learning rate {rate:g}: won {won:.1%} of the validation games.", flush=True)
        return round(won, 4)

    found = search(measure)
    best = max(found, key=found.__getitem__)
    if options.json:
        write_json(options.json, {"learning_rate": best, "win_rates": found})
    if best in (min(found), max(found)):
        cli.warn("the best rate is still at the edge of the grid; the runs may be too short")
    cli.say(f"Train it with: --learning-rate {best:g}")


if __name__ == "__main__":
    cli.run(main)
