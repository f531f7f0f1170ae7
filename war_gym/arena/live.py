"""One game, a pot at a time, for those who watch it or play in it."""

from collections.abc import Sequence
from dataclasses import replace

from war_gym.arena.matches import Match
from war_gym.engine.orders import ASK, RANDOM
from war_gym.engine.state import UNKNOWN
from war_gym.envs.scene import Scene, read_scene
from war_gym.limits import checked_game_number
from war_gym.players.base import Player


class LiveGame:
    """Game `number` of a match as `viewer` sees it; with None, every card is on show."""

    def __init__(self, match: Match, number: int, names: Sequence[str], viewer: int | None) -> None:
        self.players, self.names, self.viewer = match.players, names, viewer
        self.batch = match.seat(1, watchers=match.rules.players)
        self.batch.games["strategy"] = ASK
        self.batch.setups["seat_0_ends_game"] = viewer == 0
        self.batch.start(match.seed, checked_game_number(number))

    def next_pot(self) -> bool:
        """Fight a round. Return False if the game is over instead."""
        return len(self.batch.play_on(self.batch.everyone)) > 0

    @property
    def taker(self) -> int:
        return int(self.batch.games["taker"][0])

    def scene(self) -> Scene:
        return read_scene(self.batch, 0, self.names, self.viewer)

    def pick_up(self, player: Player | None = None) -> Scene:
        """Have the taker move, or `player` for them. Return the pot's scene and the order seen."""
        scene, taker, game = self.scene(), self.taker, self.batch.games[0]
        (player or self.players[taker]).move(self.batch, self.batch.everyone)
        pot = [card for seat in scene.seats[taker:] + scene.seats[:taker] for card in seat.pile]
        shuffled = game["fits_last"][taker] == 1 << RANDOM
        chosen = [UNKNOWN if shuffled else pot[place] for place in game["order"][: len(pot)]]
        return replace(scene, chosen=chosen, chooser=taker)
