"""From whatever names a player to the player."""

import os
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import TypeAlias

from war_gym.engine.orders import ACTIONS, STRATEGIES
from war_gym.limits import one_of
from war_gym.players.base import Fixed, Player, PlayerError
from war_gym.players.counter import Counter, CounterFree
from war_gym.players.file import FilePlayer
from war_gym.players.function import FunctionPlayer, Strategy
from war_gym.players.storage import CARD, load_agent
from war_gym.players.thumb import RuleOfThumb

PlayerLike: TypeAlias = Player | str | os.PathLike[str] | Strategy
PlayersLike: TypeAlias = PlayerLike | Iterable[PlayerLike]

SEARCHERS = {"Counter": Counter, "CounterFree": CounterFree}


def shipped_agents() -> dict[str, Path]:
    folders = sorted(Path(str(files("war_gym_agents"))).iterdir())
    return {folder.name: folder for folder in folders if (folder / CARD).is_file()}


def player_names() -> list[str]:
    """Every built-in and shipped name."""
    return [*STRATEGIES, *SEARCHERS, RuleOfThumb.name, *shipped_agents()]


def get_player(player: PlayerLike) -> Player:
    """Take a name, a run's folder, "file.py:function", a function, or a player as it is."""
    if isinstance(player, Player):
        return player
    if isinstance(player, os.PathLike):
        return _from_path(os.fspath(player))
    if isinstance(player, str):
        return _from_text(player)
    if hasattr(player, "predict"):
        raise TypeError(
            "wrap a trained model in war_gym.Policy.from_sb3(model) to make it a player"
        )
    if callable(player):
        return FunctionPlayer(player)
    raise TypeError(
        f"a player is a name, a folder, 'file.py:function' or a function, not {player!r}"
    )


def get_players(players: PlayersLike) -> list[Player]:
    """Take one player or several, where "all" stands for the paper's nine strategies."""
    listed = (
        [players]
        if isinstance(players, str) or not isinstance(players, Iterable)
        else list(players)
    )
    if not listed:
        raise ValueError("the list of players is empty")
    found: list[Player] = []
    for player in listed:
        is_all = isinstance(player, str) and player.casefold() == "all"
        found += map(Fixed, ACTIONS) if is_all else [get_player(player)]
    return found


def _from_text(text: str) -> Player:
    names = player_names()
    head, _, budget = text.partition(":")
    if budget and head.casefold() in map(str.casefold, SEARCHERS):
        if not budget.isdecimal():
            raise ValueError(f"the budget in {text!r} must be a number of samples, as in {head}:64")
        return SEARCHERS[one_of("player", head, SEARCHERS)](int(budget))
    looks_like_path = os.path.isdir(text) or ".py" in text or "/" in text or os.sep in text
    if looks_like_path and text.casefold() not in map(str.casefold, names):
        return _from_path(text)
    name = one_of("player", text, names)
    if name in STRATEGIES:
        return Fixed(name)
    if name in SEARCHERS:
        return SEARCHERS[name]()
    if name == RuleOfThumb.name:
        return RuleOfThumb()
    return load_agent(shipped_agents()[name], name)


def _from_path(text: str) -> Player:
    path = Path(text).expanduser()
    if path.is_dir():
        return load_agent(path, text)
    file, _, function = os.path.expanduser(text).rpartition(":")
    if file.endswith(".py") and os.path.isfile(file):
        return FilePlayer(file, function, Path(file).read_bytes())
    if text.endswith(".py"):
        raise PlayerError(f"name the function to use, as in {text}:my_strategy")
    if path.is_file():
        raise PlayerError(f"{text} is a file; give the run's folder, {path.parent}")
    raise PlayerError(
        f"there is no file {file}" if file.endswith(".py") else f"there is no folder {text}"
    )
