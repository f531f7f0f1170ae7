"""What a player keeps of each game. It lies with the batch, so threads can share the player."""

import numpy as np

from war_gym.engine import Array, Batch
from war_gym.players.base import Player


class States:
    """A row for each game and seat, which goes back to `initial` when its game is dealt again."""

    def __init__(self, batch: Batch, initial: Array) -> None:
        places = len(batch.everyone), batch.rules.players
        self.rows = np.empty((*places, *initial.shape), initial.dtype)
        self._initial, self._deals = initial, np.full(places, -1)

    @classmethod
    def of(cls, player: Player, batch: Batch, initial: Array) -> "States":
        kept: dict[Player, States] = vars(batch).setdefault("kept", {})
        if player not in kept:
            kept[player] = cls(batch, initial)
        return kept[player]

    def read(self, batch: Batch, asked: Array, seats: Array) -> Array:
        dealt = self._deals[asked, seats] != batch.deals(asked)
        self._deals[asked, seats] = batch.deals(asked)
        self.rows[asked[dealt], seats[dealt]] = self._initial
        return np.asarray(self.rows[asked, seats])
