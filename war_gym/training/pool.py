"""The past versions that a self-play run plays against. Each is stored as an agent of its own."""

from copy import deepcopy
from pathlib import Path

from war_gym.players.network import Network
from war_gym.players.storage import CARD, load_agent, save_agent


class PastVersions:
    """A fixed number of players, who take on the weights of the latest versions."""

    def __init__(self, run_folder: Path, size: int, untrained: Network) -> None:
        self.folder = run_folder / "past"
        self.players = [deepcopy(untrained) for _ in range(size)]
        self.stored = len(list(self.folder.glob(f"*/{CARD}")))
        for version in range(max(0, self.stored - size), self.stored):
            self._seat(version, load_agent(self.folder / str(version), "past"))

    def add(self, agent: Network) -> None:
        save_agent(self.folder / str(self.stored), agent, {})
        self._seat(self.stored, agent)
        self.stored += 1

    def _seat(self, version: int, agent: Network) -> None:
        self.players[version % len(self.players)].layers = agent.layers
