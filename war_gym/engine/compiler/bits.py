"""Sets of small numbers, a bit for each."""

from typing import Any

from numba import types
from numba.core import cgutils

from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.primitives import primitive


@primitive
def count_bits(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, values: builder.ctpop(values[0])


@primitive
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit, or 64."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.false_bit)

    return types.int64(types.int64), emit


@inlined
def pop_lowest(bits: int) -> tuple[int, int]:
    """The lowest member of a set, and the rest of it."""
    return lowest_bit(bits), bits & (bits - 1)
