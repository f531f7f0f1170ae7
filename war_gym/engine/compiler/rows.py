"""Whole rows and cache lines: copy them, clear them, and ask for them ahead of time."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from war_gym.engine.compiler.memory import DATA, STRIDES, check_bounds
from war_gym.engine.compiler.primitives import INDEX, INT, load_from, primitive, store_in
from war_gym.engine.compiler.records import CACHE_LINE


@primitive
def copy_line(_: Any, target: Any, source: Any, start: Any) -> Any:
    """The 64 bytes from `start` of one row, to the start of another."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        line = ir.VectorType(ir.IntType(8), CACHE_LINE)
        copied = load_from(context, builder, source, *values[1:], whole=line)
        store_in(context, builder, target, values[0], INT(0), copied)

    return types.void(target, source, types.int64), emit


@primitive
def clear_rows(_: Any, array: Any, first: Any, end: Any) -> Any:
    """`array[first:end] = 0` for a contiguous array, in one sweep."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        rows, start, stop = values
        check_bounds(context, builder, rows, builder.sub(stop, INT(1)))
        size = builder.mul(builder.sub(stop, start), builder.extract_value(rows, [STRIDES, 0]))
        cgutils.memset(builder, row_start(builder, rows, start), size, 0)

    return (types.void(array, types.int64, types.int64), emit) if array.layout == "C" else None


def row_start(builder: Any, rows: Any, index: Any) -> Any:
    start = builder.bitcast(builder.extract_value(rows, DATA), cgutils.voidptr_t)
    return builder.gep(start, [builder.mul(index, builder.extract_value(rows, [STRIDES, 0]))])


def _prefetcher(locality: int) -> Any:
    @primitive
    def ask(_: Any, array: Any, index: Any, first: Any, end: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
            start = row_start(builder, values[0], values[1])
            kind = ir.FunctionType(ir.VoidType(), [start.type, INDEX, INDEX, INDEX])
            function = builder.module.declare_intrinsic("llvm.prefetch", [start.type], kind)
            to_read, data = INDEX(0), INDEX(1)
            with cgutils.for_range_slice(builder, *values[2:], INT(CACHE_LINE)) as (line, _):
                builder.call(function, [builder.gep(start, [line]), to_read, INDEX(locality), data])

        return types.void(array, types.int64, types.int64, types.int64), emit

    return ask


# Each asks for bytes `first` to `end` of `array[index]`, and is harmless past the end. What is
# wanted only later waits in the second cache, where it crowds nothing out of the first.
prefetch, prefetch_soon = _prefetcher(2), _prefetcher(3)
