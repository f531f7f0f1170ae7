"""Gymnasium's `np_random` and `np_random_seed`, tied to the games that an environment deals."""

from typing import Any

import numpy as np
from gymnasium.utils import seeding

from war_gym.limits import checked_seed


def fresh_seed(generator: np.random.Generator | None = None) -> int:
    return int(np.random.default_rng(generator).integers(2**63))


class Seeded:
    """Goes before `Env` or `VectorEnv`, whose own seeds have 128 bits where a game's has 64."""

    _np_random: np.random.Generator | None = None
    _np_random_seed: int | None = None
    _sequence_begun = False

    @property
    def np_random(self) -> np.random.Generator:
        """Assign a generator to start a new sequence of games at the next `reset`."""
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random(fresh_seed())
        return self._np_random

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        self._np_random, self._np_random_seed, self._sequence_begun = value, -1, False

    @property
    def np_random_seed(self) -> int:
        """The seed that deals these games again, or -1 if `np_random` was assigned."""
        _ = self.np_random
        assert self._np_random_seed is not None
        return self._np_random_seed

    def _begin_sequence(self, seed: Any) -> int | None:
        """The seed whose games a reset starts on, or None to go on to the next games."""
        if seed is not None:
            seed = checked_seed(seed)
            self._np_random, self._np_random_seed = seeding.np_random(seed)
        elif not self._sequence_begun:
            assigned = self.np_random_seed == -1
            seed = fresh_seed(self.np_random) if assigned else self.np_random_seed
        self._sequence_begun = True
        return seed
