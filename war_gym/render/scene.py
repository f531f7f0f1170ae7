"""A moment of a game, in the plain terms that drawing needs, and as text."""

from collections.abc import Sequence
from dataclasses import dataclass

from war_gym.engine import UNKNOWN, Batch
from war_gym.rules import LOWEST_RANK, Rules
from war_gym.text import printable

RENDER_MODES = ("ansi", "rgb_array", "human")
AT_LIMIT = "Stopped at the round limit"
COURT = {11: "J", 12: "Q", 13: "K", 14: "A"}


@dataclass(frozen=True)
class Seat:
    name: str
    deck: list[int]  # top first; here and in the pile, UNKNOWN is a card that the viewer cannot see
    pile: list[int]
    face_up: list[bool]


@dataclass(frozen=True)
class Scene:
    rules: Rules
    seats: list[Seat]
    round: int
    wars: int
    news: str
    full_view: bool
    chosen: Sequence[int] = ()  # the last pot that `chooser` put under, in order
    chooser: int = 0

    @property
    def heading(self) -> str:
        wars = f"{self.wars} war{'s' * (self.wars != 1)}"
        return f"Round {self.round}, {wars}{', full view' * self.full_view}"

    @property
    def chosen_caption(self) -> str:
        verb = "put" if any(self.chosen) else "shuffled the pot"
        return f"{self.seats[self.chooser].name} {verb} under"


def read_scene(batch: Batch, index: int, names: Sequence[str], viewer: int | None) -> Scene:
    """What `viewer` sees and remembers of a game; with None, everything."""
    game, names = batch.game(index), [printable(name) for name in names]
    seats = []
    for seat, name in enumerate(names):
        deck = game.deck(seat)
        if viewer is not None:
            deck = [rank or UNKNOWN for rank in game.known_deck(seat, viewer)]
        seats.append(Seat(name, deck, game.pile(seat, viewer), game.face_up(seat)))
    taker = names[game.taker or 0]
    if game.waiting:
        news = f"Pot to {taker}"
    elif game.outcome:
        news = {"win": f"Winner: {taker}", "draw": "A draw"}.get(game.outcome, AT_LIMIT)
    elif seats[0].pile:
        news = "Nobody can take the pot"
    else:
        news = "" if seats[0].deck else f"Out of cards: {names[0]}"
    return Scene(batch.rules, seats, game.rounds, game.wars, news, viewer is None)


def card_name(rank: int, rules: Rules) -> str:
    if rank == UNKNOWN:
        return "?"
    if rules.jokers and rank == LOWEST_RANK + rules.ranks:
        return "Jk"
    return COURT.get(rank, str(rank)) if rules.ranks <= 13 else str(rank)


def card_names(ranks: Sequence[int], rules: Rules) -> str:
    return " ".join(card_name(rank, rules) for rank in ranks)


def pile_text(seat: Seat, rules: Rules) -> str:
    """Cards that were laid face down stand in brackets."""
    names = (card_name(rank, rules) for rank in seat.pile)
    return " ".join(
        name if up else f"({name})" for name, up in zip(names, seat.face_up, strict=True)
    )


def as_text(scene: Scene) -> str:
    lines = [f"{scene.heading}. {scene.news}".strip()]
    if scene.chosen:
        lines.append(f"{scene.chosen_caption}: {card_names(scene.chosen, scene.rules)}")
    width = max(len(seat.name) for seat in scene.seats)
    for seat in scene.seats:
        lines.append(
            f"{seat.name:{width}}  deck {len(seat.deck):>2}: {card_names(seat.deck, scene.rules)}"
        )
        if seat.pile:
            lines.append(f"{'':{width}}  laid   : {pile_text(seat, scene.rules)}")
    return "".join(f"{line.rstrip()}\n" for line in lines)
