"""Sixteen cards in one register. They are LLVM vectors, so any processor runs them.

Loads and stores take a row of bytes and an index.
"""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types

from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.primitives import (
    INDEX,
    INT,
    call_llvm,
    declare_vector,
    load_from,
    primitive,
    splat,
    store_in,
)

LANES = 16
HALF = LANES // 2
_VECTOR = ir.VectorType(ir.IntType(8), LANES)


class _Lanes(types.Type):
    pass


_lanes = declare_vector(_Lanes, _VECTOR)


@primitive
def load(_: Any, row: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return load_from(context, builder, row, *values, whole=_VECTOR)

    return _lanes(row, types.int64), emit


@primitive
def load_half(_: Any, row: Any, index: Any) -> Any:
    """Eight bytes, as a number."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        half = ir.VectorType(_VECTOR.element, HALF)
        return builder.bitcast(load_from(context, builder, row, *values, whole=half), INT)

    return types.int64(row, types.int64), emit


@primitive
def store(_: Any, row: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        store_in(context, builder, row, *values)

    return types.void(row, types.int64, _lanes), emit


@primitive
def store_bytes(_: Any, row: Any, low: Any, middle: Any, high: Any) -> Any:
    """As the three low bytes of the first 16 of a row of 32-bit numbers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        wide = ir.VectorType(INDEX, LANES)
        shifted = (
            builder.shl(builder.zext(lanes, wide), wide([8 * byte] * LANES))
            for byte, lanes in enumerate(values[1:])
        )
        store_in(context, builder, row, values[0], INT(0), reduce(builder.or_, shifted))

    return types.void(row, _lanes, _lanes, _lanes), emit


@primitive
def total(_: Any, one: Any, other: Any) -> Any:
    """Of the lanes of both."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide = ir.VectorType(INDEX, 2 * LANES)
        both = builder.zext(builder.shuffle_vector(*values, wide(list(range(2 * LANES)))), wide)
        added = call_llvm(builder, f"vector.reduce.add.v{2 * LANES}i32", INDEX, [both])
        return builder.zext(added, INT)

    return types.int64(_lanes, _lanes), emit


@primitive
def join(_: Any, low: Any, high: Any) -> Any:
    """Two halves side by side."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pair = ir.VectorType(INT, 2)(None)
        for half, value in enumerate(values):
            pair = builder.insert_element(pair, value, INDEX(half))
        return builder.bitcast(pair, _VECTOR)

    return _lanes(types.int64, types.int64), emit


@primitive
def repeat(_: Any, byte: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return splat(builder, builder.trunc(values[0], _VECTOR.element), LANES)

    return _lanes(types.int64), emit


@primitive
def flags(_: Any, bits: Any) -> Any:
    """1 in each lane whose bit is set."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(_condition(builder, values[0]), _VECTOR)

    return _lanes(types.int64), emit


@primitive
def choose(_: Any, bits: Any, chosen: Any, other: Any) -> Any:
    """From `chosen` in each lane whose bit is set."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(_condition(builder, values[0]), *values[1:])

    return _lanes(types.int64, _lanes, _lanes), emit


def _condition(builder: Any, bits: Any) -> Any:
    low = builder.trunc(bits, ir.IntType(LANES))
    return builder.bitcast(low, ir.VectorType(ir.IntType(1), LANES))


@primitive
def permute(_: Any, lanes: Any, sources: Any) -> Any:
    """Lane i gets lanes[sources[i]]."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if "+ssse3" in context.codegen().magic_tuple()[2]:  # LLVM does not always find it itself
            return call_llvm(builder, "x86.ssse3.pshuf.b.128", _VECTOR, values)
        result = _VECTOR(None)
        for lane in map(INDEX, range(LANES)):
            picked = builder.extract_element(values[0], builder.extract_element(values[1], lane))
            result = builder.insert_element(result, picked, lane)
        return result

    return _lanes(_lanes, _lanes), emit


@primitive
def blend(_: Any, early: Any, late: Any, count: Any) -> Any:
    """The first `count` lanes from `early`, and the rest from `late`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count = splat(builder, builder.trunc(values[2], _VECTOR.element), LANES)
        is_early = builder.icmp_signed("<", _VECTOR(list(range(LANES))), count)
        return builder.select(is_early, *values[:2])

    return _lanes(_lanes, _lanes, types.int64), emit


@primitive
def maximum(_: Any, one: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.icmp_unsigned(">", *values), *values)

    return _lanes(_lanes, _lanes), emit


def _comparison(operator: str) -> Any:
    @primitive
    def compare(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            flags = builder.icmp_unsigned(operator, *values)
            return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), INT)

        return types.int64(_lanes, _lanes), emit

    return compare


# Each gives a bit for each lane.
equal = _comparison("==")
greater = _comparison(">")
_differ = _comparison("!=")


@inlined
def nonzero(lanes: Any) -> int:
    return _differ(lanes, repeat(0))
