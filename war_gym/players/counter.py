"""The players that count cards and search."""

from war_gym.engine.batch import Batch
from war_gym.engine.orders import SMF
from war_gym.engine.state import Array
from war_gym.limits import MAX_SAMPLES, whole
from war_gym.players.base import Player


class Counter(Player):
    """Tries the paper's eight orderings on `samples` guesses at the cards it has not seen."""

    remembers = True
    default_samples = 512

    def __init__(self, samples: int | None = None) -> None:
        self.name, self.samples = type(self).__name__, self.default_samples
        if samples is not None:
            self.samples = whole("samples", samples, 1, MAX_SAMPLES)
            self.name += f":{self.samples}"
        self.games_at_once = min(256, 1 + 16_000 // self.samples)

    def move(self, batch: Batch, asked: Array) -> None:
        values = batch.action_values(asked, self.samples)
        batch.pick_up(asked, SMF + values[:, SMF:].argmax(axis=1))


class CounterFree(Counter):
    """Starts from Counter's choice, and swaps cards for as long as that helps."""

    def move(self, batch: Batch, asked: Array) -> None:
        batch.find_orders(asked, self.samples)
        batch.pick_up_as_ordered(asked)
