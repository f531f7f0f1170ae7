"""Sixteen cards in one register. They are LLVM vectors, so any processor runs them.

Loads and stores take a row of bytes and an index, and obey NUMBA_BOUNDSCHECK.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from war_gym.engine.compiler.memory import check_bounds, item_address, mark_access

LANES = 16
# Callers leave out the first parameter, Numba's typing context.
primitive: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic
_VECTOR = ir.VectorType(ir.IntType(8), LANES)
_INT, _INDEX = ir.IntType(64), ir.IntType(32)


class _LanesType(types.Type):
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_lanes = _LanesType("lanes")


def load_from(context: Any, builder: Any, kind: Any, row: Any, index: Any, whole: Any) -> Any:
    """Load a value of the LLVM type `whole` from a row of the Numba type `kind`."""
    address = _address(context, builder, row, index, whole)
    return mark_access(builder.load(address, align=1), kind.dtype)


def store_in(context: Any, builder: Any, kind: Any, row: Any, index: Any, value: Any) -> None:
    address = _address(context, builder, row, index, value.type)
    mark_access(builder.store(value, address, align=1), kind.dtype)


def _address(context: Any, builder: Any, row: Any, index: Any, whole: Any) -> Any:
    if context.enable_boundscheck:
        check_bounds(context, builder, row, builder.add(index, _INT(whole.count - 1)))
    return builder.bitcast(item_address(context, builder, row, [index]), whole.as_pointer())


@primitive
def load(_: Any, row: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return load_from(context, builder, row, *values, _VECTOR)

    return _lanes(row, types.int64), emit


@primitive
def load_half(_: Any, row: Any, index: Any) -> Any:
    """Eight bytes, as a number."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        half = ir.VectorType(_VECTOR.element, LANES // 2)
        return builder.bitcast(load_from(context, builder, row, *values, half), _INT)

    return types.int64(row, types.int64), emit


@primitive
def store(_: Any, row: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        store_in(context, builder, row, *values)

    return types.void(row, types.int64, _lanes), emit


@primitive
def copy_line(_: Any, target: Any, source: Any, start: Any) -> Any:
    """The 64 bytes from `start` of one row, to the start of another."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        line = load_from(context, builder, source, *values[1:], ir.VectorType(_VECTOR.element, 64))
        store_in(context, builder, target, values[0], _INT(0), line)

    return types.void(target, source, types.int64), emit


@primitive
def store_wide(_: Any, row: Any, index: Any, lanes: Any) -> Any:
    """Into a row of 16-bit numbers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        wide = builder.zext(values[2], ir.VectorType(ir.IntType(16), LANES))
        store_in(context, builder, row, *values[:2], wide)

    return types.void(row, types.int64, _lanes), emit


@primitive
def store_bytes(_: Any, row: Any, low: Any, middle: Any, high: Any) -> Any:
    """As the three low bytes of the first 16 of a row of 32-bit numbers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        wide = ir.VectorType(_INDEX, LANES)
        shifted = (
            builder.shl(builder.zext(lanes, wide), wide([8 * byte] * LANES))
            for byte, lanes in enumerate(values[1:])
        )
        store_in(context, builder, row, values[0], _INT(0), reduce(builder.or_, shifted))

    return types.void(row, _lanes, _lanes, _lanes), emit


@primitive
def total(_: Any, one: Any, other: Any) -> Any:
    """Of the lanes of both."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide, name = ir.VectorType(_INDEX, 2 * LANES), f"llvm.vector.reduce.add.v{2 * LANES}i32"
        add_up = builder.module.declare_intrinsic(name, fnty=ir.FunctionType(_INDEX, [wide]))
        both = builder.shuffle_vector(*values, wide(list(range(2 * LANES))))
        return builder.zext(builder.call(add_up, [builder.zext(both, wide)]), _INT)

    return types.int64(_lanes, _lanes), emit


@primitive
def join(_: Any, low: Any, high: Any) -> Any:
    """Two halves side by side."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pair = ir.VectorType(_INT, 2)(None)
        for half, value in enumerate(values):
            pair = builder.insert_element(pair, value, _INDEX(half))
        return builder.bitcast(pair, _VECTOR)

    return _lanes(types.int64, types.int64), emit


@primitive
def permute(_: Any, lanes: Any, sources: Any) -> Any:
    """Lane i gets lanes[sources[i]]."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if "+ssse3" in context.codegen().magic_tuple()[2]:  # LLVM does not always find it itself
            kind = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
            name = "llvm.x86.ssse3.pshuf.b.128"
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)
        result = _VECTOR(None)
        for lane in map(_INDEX, range(LANES)):
            picked = builder.extract_element(values[0], builder.extract_element(values[1], lane))
            result = builder.insert_element(result, picked, lane)
        return result

    return _lanes(_lanes, _lanes), emit


@primitive
def blend(_: Any, early: Any, late: Any, count: Any) -> Any:
    """The first `count` lanes from `early`, and the rest from `late`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count = splat(builder, builder.trunc(values[2], _VECTOR.element))
        is_early = builder.icmp_signed("<", _VECTOR(list(range(LANES))), count)
        return builder.select(is_early, *values[:2])

    return _lanes(_lanes, _lanes, types.int64), emit


@primitive
def maximum(_: Any, one: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.icmp_unsigned(">", *values), *values)

    return _lanes(_lanes, _lanes), emit


def splat(builder: Any, value: Any, width: int = LANES) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, width)(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, width)(None))


def _comparison(operator: str) -> Any:
    @primitive
    def compare(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            flags = builder.icmp_unsigned(operator, *values)
            return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _INT)

        return types.int64(_lanes, _lanes), emit

    return compare


# Each gives a bit for each lane.
equal = _comparison("==")
greater = _comparison(">")


@primitive
def count_bits(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, values: builder.ctpop(values[0])


@primitive
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit, or 64."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.false_bit)

    return types.int64(types.int64), emit


@primitive
def clear_rows(_: Any, array: Any, first: Any, end: Any) -> Any:
    """`array[first:end] = 0` for a contiguous array, in one sweep."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        items = context.make_array(signature.args[0])(context, builder, values[0])
        length, stride = (builder.extract_value(each, 0) for each in (items.shape, items.strides))
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, builder.sub(values[2], _INT(1)), length)
        start = builder.bitcast(items.data, cgutils.voidptr_t)
        size = builder.mul(builder.sub(values[2], values[1]), stride)
        cgutils.memset(builder, builder.gep(start, [builder.mul(values[1], stride)]), size, 0)

    return (types.void(array, types.int64, types.int64), emit) if array.layout == "C" else None


@primitive
def prefetch(_: Any, array: Any, index: Any, first: Any, end: Any) -> Any:
    """Ask for bytes `first` to `end` of `array[index]`. It is harmless past the end."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        items = context.make_array(signature.args[0])(context, builder, values[0])
        offset = builder.mul(values[1], builder.extract_value(items.strides, 0))
        start = builder.gep(builder.bitcast(items.data, cgutils.voidptr_t), [offset])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INDEX, _INDEX, _INDEX])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        with cgutils.for_range_slice(builder, values[2], values[3], _INT(64)) as (line, _):
            builder.call(
                function,
                [
                    builder.gep(start, [line]),
                    _INDEX(0),
                    _INDEX(3),
                    _INDEX(1),
                ],
            )

    return types.void(array, types.int64, types.int64, types.int64), emit


@primitive
def prefetch_far(_: Any, array: Any, index: Any, first: Any, end: Any) -> Any:
    """Ask for bytes `first` to `end` of `array[index]`. It is harmless past the end."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        items = context.make_array(signature.args[0])(context, builder, values[0])
        offset = builder.mul(values[1], builder.extract_value(items.strides, 0))
        start = builder.gep(builder.bitcast(items.data, cgutils.voidptr_t), [offset])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INDEX, _INDEX, _INDEX])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        with cgutils.for_range_slice(builder, values[2], values[3], _INT(64)) as (line, _):
            builder.call(
                function,
                [
                    builder.gep(start, [line]),
                    _INDEX(0),
                    _INDEX(2),
                    _INDEX(1),
                ],
            )

    return types.void(array, types.int64, types.int64, types.int64), emit
