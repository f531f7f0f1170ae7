"""Records of games, and getting one for a game that was played without."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from war_gym.engine import Array, Round
from war_gym.limits import MAX_RECORDED_ROUNDS, check_int
from war_gym.players.seating import Seating
from war_gym.rules import Rules

if TYPE_CHECKING:
    from war_gym.arena.matches import Match


@dataclass(frozen=True)
class Recording:
    """All that it takes to show a game again without its players."""

    rules: Rules
    players: tuple[str, ...]
    seed: int
    number: int
    decks: tuple[tuple[int, ...], ...]  # as dealt
    history: tuple[Round, ...]
    shuffled: tuple[bool, ...]  # by round: whether its order was hidden from everyone


class Recorder:
    """Game `number` of a match, and the rounds of it that have been noted."""

    def __init__(self, match: "Match", number: int, num_beliefs: int = 0) -> None:
        self.match, self.batch = match, match.seat(1, num_beliefs, logging=True)
        self.batch.start(match.seed, number)
        self.game, self.seating = self.batch.game(0), Seating(self.batch, match.players)
        self.names = tuple(player.label for player in match.players)
        self.history, self.shuffled = list[Round](), list[bool]()
        self._dealt = tuple(tuple(self.game.deck(seat)) for seat in self.game.seats)

    def note(self, played: Round | None) -> None:
        assert played is not None
        self.history.append(played)
        seat = played.taker
        self.shuffled.append(seat is not None and self.game.last_pick_up(seat) == ("Random",))

    def play(self, rounds: int | None = None) -> Recording:
        """Play a round at a time, to the end or for `rounds`. The game stays in the batch."""
        check_int("the rounds of a record", rounds or 0, 0, MAX_RECORDED_ROUNDS)
        batch, game = self.batch, self.game
        while len(self.history) != rounds and len(waiting := batch.play_on(batch.everyone)):
            check_int("the rounds of a record", game.rounds, 0, MAX_RECORDED_ROUNDS)
            self.seating.show(waiting)
            self.seating.answer(waiting)
            self.note(game.last_round())
        if game.outcome == "draw":
            self.note(game.drawn_round())
        return self.recording()

    def recording(self) -> Recording:
        """The rounds noted so far."""
        game = self.match.rules, self.names, self.match.seed, self.game.number, self._dealt
        return Recording(*game, tuple(self.history), tuple(self.shuffled))


def checksums(rounds: Any, wars: Any, deck_sizes: Any) -> Array:
    """Two bytes for each game, by which to tell whether a replay has ended in the same way."""
    endings = np.column_stack([rounds, wars, deck_sizes])
    return (endings @ 251 ** np.arange(endings.shape[1])).astype(np.uint16)


def check_replay(first: int, played: Array, replayed: Array) -> None:
    """Compare the checksums of the games from number `first` on."""
    if len(changed := np.flatnonzero(played != replayed)):
        raise ValueError(
            f"game {first + changed[0]} went another way this time, so a player has changed or "
            "leaves something to a chance of its own; a strategy can draw from turn.rng instead"
        )


class Replays:
    """The matches behind a result. A pickle leaves them out, since a player may be a lambda."""

    def __init__(self, matches: Sequence["Match"] = (), played: bytearray | None = None) -> None:
        self._matches, self._played = matches, np.frombuffer(played or b"", np.uint16)

    def check(self, first: int, replayed: Array) -> None:
        """`played` has each game's checksum. Fixed strategies always repeat, so they keep none."""
        if len(self._played):
            check_replay(first, self._played[first : first + len(replayed)], replayed)

    @property
    def matches(self) -> Sequence["Match"]:
        if not self._matches:
            raise ValueError(
                "only a result straight from simulate or compare can play its games again; "
                "play_game(players, seed=..., number=..., record=True) plays any one of them"
            )
        return self._matches

    def __reduce__(self) -> tuple[Any, ...]:
        return Replays, ()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self
