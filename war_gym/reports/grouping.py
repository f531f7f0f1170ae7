"""Results in groups, for the sections of a table or the lines of a figure."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def grouped(items: Sequence[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """The groups, and the items in each, keep the order in which they were given."""
    return {name: [each for each in items if key(each) == name] for name in map(key, items)}
