"""Numbers in a row of int64 that several threads use at once. They order no other memory."""

from typing import Any

from numba import types

from war_gym.engine.compiler.memory import item_address
from war_gym.engine.compiler.primitives import primitive


@primitive
def add_atomically(_: Any, row: Any, index: Any, amount: Any) -> Any:
    """Return the number as it was."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = item_address(context, builder, values[0], [values[1]])
        return builder.atomic_rmw("add", address, values[2], "monotonic")

    return types.int64(row, types.int64, types.int64), emit


@primitive
def read_afresh(_: Any, row: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = item_address(context, builder, values[0], [values[1]])
        return builder.load_atomic(address, "monotonic", 8)

    return types.int64(row, types.int64), emit
