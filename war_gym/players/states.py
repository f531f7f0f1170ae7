"""What a player keeps of each game. It lies with the batch, so threads can share the player."""

import numpy as np

from war_gym.engine.batch import Batch
from war_gym.engine.state import Array
from war_gym.players.base import Player


class States:
    """A row for each game and seat, which goes back to `initial` when its game is dealt again."""

    def __init__(self, batch: Batch, initial: Array) -> None:
        places = len(batch.everyone), batch.rules.players
        self.rows = np.empty((*places, *initial.shape), initial.dtype)
        self._initial, self._last = initial, np.full((*places, 2), -1)

    @classmethod
    def of(cls, player: Player, batch: Batch, initial: Array) -> "States":
        kept: dict[Player, States] = vars(batch).setdefault("kept", {})
        if player not in kept:
            kept[player] = cls(batch, initial)
        return kept[player]

    def read(self, batch: Batch, asked: Array, seats: Array) -> Array:
        now = np.column_stack([batch.games[name][asked].astype(int) for name in ("key", "rounds")])
        last, self._last[asked, seats] = self._last[asked, seats], now
        dealt = (last[:, 0] != now[:, 0]) | (last[:, 1] > now[:, 1])
        self.rows[asked[dealt], seats[dealt]] = self._initial
        return np.asarray(self.rows[asked, seats])
