"""A moment of a game, in the plain terms that drawing needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from war_gym.cards import card_name
from war_gym.engine import UNKNOWN, Batch
from war_gym.render.words import counted, does
from war_gym.rules import Rules
from war_gym.text import printable

RENDER_MODES = ("ansi", "rgb_array", "human")
AT_LIMIT = "Stopped at the round limit"


@dataclass(frozen=True)
class Seat:
    """UNKNOWN stands for a card that the viewer cannot see."""

    name: str
    groups: list[list[int]]  # the deck, top first; the cards of a group lie in an order not known
    pile: list[int]
    face_up: list[bool]

    @property
    def deck(self) -> list[int]:
        return [card for group in self.groups for card in group]

    @property
    def joined(self) -> list[bool]:
        """For each place in the deck, whether it was shuffled together with the next."""
        return [at < len(group) for group in self.groups for at in range(1, len(group) + 1)]

    @property
    def turned_up(self) -> list[int]:
        return list(compress(self.pile, self.face_up))

    @property
    def cards(self) -> int:
        return sum(map(len, self.groups)) + len(self.pile)


@dataclass(frozen=True)
class Scene:
    rules: Rules
    seats: list[Seat]
    round: int
    wars: int
    news: str
    full_view: bool
    taker: int | None  # of the pot on the table
    chosen: Sequence[int] = ()  # the last pot that `chooser` put under, in order
    chooser: int = 0
    chosen_now: bool = False  # that pot is the one on the table, and not an earlier one

    @property
    def heading(self) -> str:
        return f"Round {self.round}, {counted(self.wars, 'war')}{', full view' * self.full_view}"

    @property
    def chosen_caption(self) -> str:
        name = self.seats[self.chooser].name
        return f"{name} {'put' if any(self.chosen) else 'shuffled the pot'} under"

    @property
    def ties(self) -> int:
        """The wars of this round, counting one that nobody had the cards to fight."""
        battles = max(len(seat.turned_up) for seat in self.seats)
        last = [seat.turned_up[-1] for seat in self.seats if len(seat.turned_up) == battles > 0]
        return battles - (last.count(max(last)) == 1) if last else 0

    @property
    def landing(self) -> range:
        """The places in the taker's deck that the pot will fill."""
        if self.taker is None:
            return range(0)
        first = len(self.seats[self.taker].deck)
        return range(first, first + sum(len(seat.pile) for seat in self.seats))


def read_scene(batch: Batch, index: int, names: Sequence[str], viewer: int | None) -> Scene:
    """What `viewer` sees and remembers of a game; with None, everything."""
    game, names = batch.game(index), [printable(name) for name in names]
    seats = []
    for seat, name in enumerate(names):
        if viewer is None:
            groups = [[card] for card in game.deck(seat)]
        else:
            groups = [sorted(group, reverse=True) for group in game.groups(seat, viewer)]
        seats.append(Seat(name, groups, game.pile(seat, viewer), game.face_up(seat)))
    taker = names[game.taker or 0]
    if game.waiting:
        news = f"{does(taker, 'take')} the pot"
    elif game.outcome:
        news = {"win": f"Winner: {taker}", "draw": "A draw"}.get(game.outcome, AT_LIMIT)
    elif seats[0].pile:
        news = "Nobody can take the pot"
    else:
        news = "" if seats[0].deck else f"Out of cards: {names[0]}"
    waiting = game.taker if game.waiting else None
    return Scene(batch.rules, seats, game.rounds, game.wars, news, viewer is None, waiting)


def names_of(ranks: Sequence[int], rules: Rules) -> list[str]:
    return ["?" if rank == UNKNOWN else card_name(rank, rules) for rank in ranks]


def shortened(name: str, most: int) -> str:
    """The ends of a name tell most: a run's folder differs from its neighbours' at the last."""
    return name if len(name) <= most else f"{name[: most // 2 - 2]}...{name[1 - most // 2 :]}"
