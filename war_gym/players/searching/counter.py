"""Counter, who counts cards and searches, and its advice."""

from war_gym.engine import (
    ACTIONS,
    AS_ORDERED,
    SMF,
    WORLD_VARIANTS,
    Array,
    Batch,
    Search,
    SnapshotBatch,
    strength_by_rank,
)
from war_gym.limits import MAX_SAMPLES, check_int
from war_gym.players.base import Player
from war_gym.players.turn import Turn, information_state_of
from war_gym.rules import Rules, require_support

# Released players keep their games, so a search that is tuned needs a new name.
STRENGTHS = (20, 20, 25, 30, 35, 45, 55, 70, 90, 120, 170, 260, 600)


def total_strength(deck: tuple[int, ...]) -> int:
    return int(strength_by_rank(STRENGTHS, deck)[list(deck)].sum())


class Counter(Player):
    """Tries the paper's eight orderings on `samples` guesses at the cards it has not seen.

    Args:
        samples: Its budget for each pot: 512 by default, and at most 10,000.

    Examples:
        >>> compare(Counter(8), "SMF", games=20).pairings[0].win_rate > 0.8
        True
    """

    remembers = True
    default_samples = 512

    def __init__(self, samples: int | None = None) -> None:
        self.name, self.samples = type(self).__name__, self.default_samples
        if samples is not None:
            self.samples = check_int("samples", samples, 1, MAX_SAMPLES)
            self.name += f":{self.samples}"
        self.games_at_once = min(256, 1 + 16_000 // self.samples)

    def check(self, rules: Rules) -> None:
        super().check(rules)
        require_support(self.name, rules, WORLD_VARIANTS)

    @property
    def search(self) -> Search:
        return Search(
            samples=self.samples,
            strengths=STRENGTHS,
            follow_up_cards=8,
            swap_passes=3,
            longest_swapped_pot=26,  # the work grows with the cube of the pot
        )

    def move(self, batch: Batch, games: Array) -> None:
        values = batch.search.action_values(games, self.search)
        batch.pick_up(games, SMF + values[:, SMF:].argmax(axis=1))


class CounterFree(Counter):
    """Starts from Counter's choice, and swaps cards for as long as that helps.

    Args:
        samples: Its budget for each pot, as Counter's.

    Examples:
        >>> CounterFree(64).name
        'CounterFree:64'
    """

    def move(self, batch: Batch, games: Array) -> None:
        batch.search.find_orders(games, self.search)
        batch.pick_up(games, AS_ORDERED)


def advise(turn: Turn, samples: int | None = None) -> dict[str, float]:
    """Value each of the paper's eight fixed orderings, from what the taker has seen alone.

    Args:
        turn: A strategy's argument, `position.turn` or `env.unwrapped.turn`.
        samples: How many guesses to try them on; by default Counter's own number.

    Returns:
        By name, the share of the deck's strength that the taker can expect to hold once the pot
        has been played again. Counter plays the first of the highest. All are 0 under
        `winnings="shuffled_pile"`, where the order counts for nothing.

    Examples:
        >>> from war_gym import Position
        >>> advice = advise(Position.start(seed=1).turn)
        >>> max(advice, key=advice.get) in ("SMF", "SML")
        True
    """
    batch = SnapshotBatch.as_seen(information_state_of(turn))
    values = batch.search.action_values(batch.everyone, Counter(samples).search)[0]
    shares = values / total_strength(batch.deck)
    return dict(zip(ACTIONS[SMF:], shares[SMF:].tolist(), strict=True))
