"""Strategies in a user's own file."""

import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from war_gym.players.base import PlayerError
from war_gym.players.function import FunctionPlayer, describe


class FilePlayer(FunctionPlayer):
    """`file.py:function`. A pickled one carries its source, for workers that lack the file."""

    def __init__(self, path: str, function: str, source: bytes) -> None:
        self._origin = path, function, source
        module = ModuleType(f"war_gym_strategy_{Path(path).stem}")
        module.__file__ = path
        sys.modules[module.__name__] = module  # dataclasses look their module up
        try:
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            raise PlayerError(f"{path} could not be loaded: {describe(error)}") from error
        functions = [name for name, value in vars(module).items() if callable(value)]
        if function not in functions:
            found = ", ".join(functions) or "none"
            raise PlayerError(f"{path} has no function {function!r}; it has: {found}")
        super().__init__(vars(module)[function], f"{path}:{function}")

    def __reduce__(self) -> tuple[Any, ...]:
        return FilePlayer, self._origin
