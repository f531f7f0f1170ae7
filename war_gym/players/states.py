"""What a policy keeps of each game of one batch."""

import numpy as np

from war_gym.engine import Array, Batch


class States:
    """A row for each game and seat, which goes back to `initial` when its game is dealt again."""

    def __init__(self, batch: Batch, initial: Array) -> None:
        places = len(batch), batch.rules.players
        self.rows = np.empty((*places, *initial.shape), initial.dtype)
        self._initial, self._deals = initial, np.full(places, -1)

    def read(self, batch: Batch, asked: Array, seats: Array | int) -> Array:
        deals, rows = batch.deals(asked), np.asarray(self.rows[asked, seats])
        rows[self._deals[asked, seats] != deals] = self._initial
        self._deals[asked, seats] = deals
        return rows
