"""Strategies in a user's own file."""

from typing import Any

from war_gym.players.base import PlayerError
from war_gym.players.function import FunctionPlayer, describe
from war_gym.players.sources import MAIN, Modules, Sources


class FilePlayer(FunctionPlayer):
    """`file.py:function` or `file.py:Class`. It is pickled with its sources, for other machines."""

    def __init__(self, path: str, function: str, sources: Sources) -> None:
        self._origin = path, function, sources
        try:
            module = Modules(sources).load(MAIN)
        except (Exception, SystemExit) as error:
            raise PlayerError(f"{path} could not be loaded: {describe(error)}") from error
        functions = [name for name, value in vars(module).items() if callable(value)]
        if function not in functions:
            found = ", ".join(functions) or "none"
            raise PlayerError(f"{path} has no function {function!r}; it has: {found}")
        super().__init__(vars(module)[function], f"{path}:{function}")

    def __reduce__(self) -> tuple[Any, ...]:
        return FilePlayer, self._origin
