"""Everything that can sit at the table."""

# mypy: implicit-reexport
# ruff: noqa: F401

from war_gym.players.base import Player, PlayerError
from war_gym.players.lookup import PlayerLike, PlayersLike, get_player, get_players, player_names
from war_gym.players.policy import Policy
from war_gym.players.searching.counter import Counter, CounterFree
from war_gym.players.searching.planner import Planner
from war_gym.players.turn import Turn
