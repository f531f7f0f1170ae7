"""Draw what Champion does with a pot of two cards, by the two cards that they look set to meet."""

from pathlib import Path

import gymnasium
import numpy as np

from war_gym import cli
from war_gym.arena import figures
from war_gym.engine.orders import LOSER_FIRST, RANDOM
from war_gym.engine.state import Array
from war_gym.envs.scene import card_name
from war_gym.players.lookup import shipped_agents
from war_gym.players.storage import load_agent
from war_gym.rules import Rules

RULES = Rules()
GAMES, STEPS, SEED = 1024, 400, 1
FEWEST_POTS = 30  # a cell with fewer stays blank
OUT = Path("results/champion.png")


def high_first_share(opponent: str) -> Array:
    """By the ranks forecast for the first and the second place. A shuffle counts as a half."""
    champion = load_agent(shipped_agents()["Champion"], "Champion")
    env = gymnasium.make_vec("War-v0", GAMES, opponent=opponent, observation=champion.view)
    parts, views = env.unwrapped.layout, env.reset(seed=SEED)[0]  # type: ignore[attr-defined]
    high_first, pots = np.zeros((2, RULES.ranks + 1, RULES.ranks + 1))
    for _ in range(STEPS):
        actions = champion.act(views.take(champion.columns(RULES), axis=1))
        pair = np.rint(views[:, parts["pile_sizes"]].sum(axis=1) * RULES.cards) == 2
        cells = tuple(np.rint(views[pair, parts["meets"]][:, :2] * RULES.ranks).astype(int).T)
        np.add.at(
            high_first, cells, np.where(actions == RANDOM, 0.5, ~LOSER_FIRST >> actions & 1)[pair]
        )
        np.add.at(pots, cells, 1)
        views = env.step(actions)[0]
    return np.asarray(high_first / np.where(pots < FEWEST_POTS, np.nan, pots))[1:, 1:]


def main() -> None:
    names = [card_name(rank, RULES) for rank in sorted(set(RULES.deck))]
    figure, opponents = figures.new_figure(12, 5.6), ("SMF", "Random")
    with cli.progress_bar("Playing") as show:
        for done, (axes, opponent) in enumerate(zip(figure.subplots(1, 2), opponents, strict=True)):
            show(done, len(opponents))
            shares = 100 * high_first_share(opponent)
            image = figures.heatmap(
                axes, shares, names, names, ".0f", cmap="PuOr", vmin=0, vmax=100
            )
            axes.set(title=f"Against {opponent}", ylabel="Card that the first place should meet")
            axes.set(xlabel="Card that the second place should meet")
    figure.colorbar(image, label="High card first (%)")
    figure.suptitle("How often Champion puts the higher of two cards under first")
    figures.save(figure, OUT)
    cli.say(f"Saved {OUT}")


if __name__ == "__main__":
    cli.run(main)
