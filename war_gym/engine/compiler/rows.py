"""Whole rows and cache lines: copy them, clear them, and ask for them ahead of time."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.memory import DATA, STRIDES, check_bounds
from war_gym.engine.compiler.primitives import INDEX, INT, load_from, primitive, store_in
from war_gym.engine.compiler.records import CACHE_LINE, Array

_FLOATS = CACHE_LINE // 4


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
        cgutils.memset(builder, row_start(builder, array, rows, start), size, 0)

    return (types.void(array, types.int64, types.int64), emit) if array.layout == "C" else None


@primitive
def _clear_line(_: Any, row: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        zeros = ir.VectorType(ir.FloatType(), _FLOATS)(None)
        store_in(context, builder, row, values[0], values[1], zeros)

    return types.void(row, types.int64), emit


@inlined
def clear_floats(row: Array) -> None:
    """`row[:] = 0` for float32. Other work cannot overlap with `memset`, and can with this."""
    if len(row) < _FLOATS:
        clear_rows(row, 0, len(row))
        return
    index, last = 0, len(row) - _FLOATS
    _clear_line(row, index)
    while index < last:
        index = min(index + _FLOATS, last)
        _clear_line(row, index)


def row_start(builder: Any, kind: Any, rows: Any, index: Any) -> Any:
    start = builder.bitcast(builder.extract_value(rows, DATA), cgutils.voidptr_t)
    stride = builder.extract_value(rows, [STRIDES, 0])
    if kind.ndim == 1 and isinstance(kind.dtype, types.Record):
        stride = INT(kind.dtype.size)  # a constant is folded into each address
    return builder.gep(start, [builder.mul(index, stride)])


def _prefetcher(locality: int) -> Any:
    @primitive
    def ask(_: Any, array: Any, index: Any, first: Any, end: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
            start = row_start(builder, array, values[0], values[1])
            kind = ir.FunctionType(ir.VoidType(), [start.type, INDEX, INDEX, INDEX])
            function = builder.module.declare_intrinsic("llvm.prefetch", [start.type], kind)
            to_read, data = INDEX(0), INDEX(1)
            lines = cgutils.for_range_slice(builder, values[2], values[3], INT(CACHE_LINE))
            with lines as (line, _):
                builder.call(function, [builder.gep(start, [line]), to_read, INDEX(locality), data])

        return types.void(array, types.int64, types.int64, types.int64), emit

    return ask


# Each asks for bytes `first` to `end` of `array[index]`, and is harmless past the end. What is
# wanted only later waits in the second cache, where it crowds nothing out of the first.
prefetch, prefetch_soon = _prefetcher(2), _prefetcher(3)
