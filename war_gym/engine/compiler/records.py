"""Records, declared as typed classes. Their dtypes follow, and mypy sees a misspelt field.

A class is never instantiated: compiled code gets the items of an array of `dtype_of(the class)`.
"""

from functools import cache
from typing import Annotated, Any, Protocol, TypeAlias, TypeVar, get_args, get_type_hints

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
FLAG = np.uint8  # Numba has no arrays of bool inside records
Float32 = Annotated[np.float32, np.float32]
Item = TypeVar("Item", covariant=True)


class Record:
    """A field is an `int`, a `bool`, a record, or `Annotated[Array, its item type, *lengths]`.

    A name in place of the item type or a length stands for that attribute of the shape.
    """


class Rows(Protocol[Item]):
    """An array of records."""

    def __getitem__(self, index: int, /) -> Item: ...

    def __len__(self) -> int: ...


@cache
def dtype_of(record: type[Record], shape: Any = None) -> np.dtype[Any]:
    hints = get_type_hints(record, include_extras=True)
    return np.dtype([(name, _field(hint, shape)) for name, hint in hints.items()], align=True)


def _field(hint: Any, shape: Any) -> Any:
    if hint in (int, bool):
        return np.int64 if hint is int else np.bool_
    if isinstance(hint, type):
        return dtype_of(hint, shape)
    item, *lengths = (
        getattr(shape, each) if isinstance(each, str) else each for each in get_args(hint)[1:]
    )
    return item, tuple(lengths)
