"""One game, a pot at a time, for those who watch it or play in it."""

from collections.abc import Sequence
from dataclasses import replace

from war_gym.arena.matches import Match
from war_gym.engine import UNKNOWN
from war_gym.limits import checked_game_number
from war_gym.players.base import Player
from war_gym.players.seating import Seating
from war_gym.render.scene import Scene, read_scene


class LiveGame:
    """Game `number` of a match as `viewer` sees it; with None, every card is on show."""

    def __init__(self, match: Match, number: int, names: Sequence[str], viewer: int | None) -> None:
        self.players, self.names, self.viewer = match.players, names, viewer
        self.batch = match.seat(1, observers=match.rules.players, logging=True)
        self.batch.start(match.seed, checked_game_number(number))
        self.game, self._seating = self.batch.game(0), Seating(self.batch, match.players)

    def next_pot(self) -> bool:
        """Fight a round. Return False if the game is over instead."""
        if self.viewer == 0 and not (self.game.waiting or self.game.deck(0)):
            return False  # the others may play on, but the viewer is out
        self._seating.show(self.batch.play_on(self.batch.everyone))
        return self.game.waiting

    @property
    def taker(self) -> int:
        return self.game.taker or 0

    def scene(self) -> Scene:
        return read_scene(self.batch, 0, self.names, self.viewer)

    def pick_up(self, player: Player | None = None) -> Scene:
        """Have the taker move, or `player` for them. Return the pot's scene and the order seen."""
        scene, taker = self.scene(), self.taker
        if player is None or player is self.players[taker]:
            player = self._seating.players[taker]
        player.move(self.batch, self.batch.everyone)
        seen = self.game.last_round(taker if self.viewer is None else self.viewer)
        assert seen is not None
        return replace(scene, chosen=[card or UNKNOWN for card in seen.put_under], chooser=taker)
