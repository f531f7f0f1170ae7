"""A small number for each of 32 games, in one value. As an LLVM vector, it runs anywhere.

The operators work game by game, as NumPy's do, and take a plain number for either side. A
comparison gives -1 for true and 0 for false, so `number & condition` is the number or 0.
"""

import operator
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from war_gym.engine.compiler.jit import inlined
from war_gym.engine.compiler.memory import SHAPE, item_address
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
from war_gym.engine.compiler.records import Array

WIDTH = 32
Column = Annotated[Array, np.int16, WIDTH]  # a field that holds one
_VECTOR = ir.VectorType(ir.IntType(16), WIDTH)
_FLAGS = ir.VectorType(ir.IntType(1), WIDTH)


class _Column(types.Type):
    pass


_column = declare_vector(_Column, _VECTOR)


def _define(function: Any, build: Callable[[Any, Any, Any], Any]) -> None:
    """Let compiled code call `function` on two columns, or on a column and a number."""

    def result_type(left: Any, right: Any) -> Any:
        return _column if _column in (left, right) else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def widened(value: Any, kind: Any) -> Any:
            if kind == _column:
                return value
            return splat(builder, context.cast(builder, value, kind, types.int16), WIDTH)

        return build(builder, *map(widened, values, signature.args))

    type_callable(function)(lambda _: result_type)
    for kinds in ((_column, _column), (_column, types.Integer), (types.Integer, _column)):
        lower_builtin(function, *kinds)(emit)


def _comparison(sign: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, *values: builder.sext(builder.icmp_signed(sign, *values), _VECTOR)


def least(one: Any, other: Any) -> Any:
    """`min`, game by game."""
    raise NotImplementedError("it is for compiled code")


_define(operator.add, ir.IRBuilder.add)
_define(operator.sub, ir.IRBuilder.sub)
_define(operator.mul, ir.IRBuilder.mul)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.lshift, ir.IRBuilder.shl)  # both shifts must be by 0 to 15
_define(operator.rshift, ir.IRBuilder.lshr)
_define(operator.lt, _comparison("<"))
_define(operator.ge, _comparison(">="))
_define(operator.eq, _comparison("=="))
_define(operator.ne, _comparison("!="))
_define(least, lambda builder, *values: builder.select(builder.icmp_signed("<", *values), *values))


@inlined
def where(condition: Any, chosen: Any, other: Any) -> Any:
    return other ^ (chosen ^ other) & condition


@primitive
def read(_: Any, numbers: Any) -> Any:
    """A row of 32 int16."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return load_from(context, builder, numbers, values[0], INT(0), whole=_VECTOR)

    return _column(numbers), emit


@primitive
def write(_: Any, numbers: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        store_in(context, builder, numbers, values[0], INT(0), values[1])

    return types.void(numbers, _column), emit


@primitive
def read_bytes(_: Any, row: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        narrow = ir.VectorType(ir.IntType(8), WIDTH)
        return builder.zext(load_from(context, builder, row, *values, whole=narrow), _VECTOR)

    return _column(row, types.int64), emit


@primitive
def write_scaled(_: Any, out: Any, index: Any, column: Any, unit: Any) -> Any:
    """`column * unit` into a row of float32, from `index` on and as far as the row goes.

    To stop short takes a masked store, which is slow on AMD's processors without AVX-512.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        row, at, numbers, scale = values
        floats = ir.VectorType(ir.FloatType(), WIDTH)
        scaled = builder.fmul(builder.sitofp(numbers, floats), splat(builder, scale, WIDTH))
        left = builder.sub(builder.extract_value(row, [SHAPE, 0]), at)
        with builder.if_else(builder.icmp_signed(">=", left, left.type(WIDTH))) as (whole, part):
            with whole:
                store_in(context, builder, out, row, at, scaled)
            with part:
                count = splat(builder, builder.trunc(left, _VECTOR.element), WIDTH)
                fits = builder.icmp_signed("<", _VECTOR(list(range(WIDTH))), count)
                start = item_address(context, builder, row, [at])
                arguments = scaled, builder.bitcast(start, floats.as_pointer()), INDEX(4), fits
                call_llvm(builder, f"masked.store.v{WIDTH}f32.p0", ir.VoidType(), arguments)

    return types.void(out, types.int64, _column, types.float32), emit


@primitive
def places(_: Any) -> Any:
    """0, 1, 2 and so on."""
    return _column(), lambda *_: _VECTOR(list(range(WIDTH)))


@primitive
def moved_on(_: Any, column: Any, first: Any) -> Any:
    """Each number in the next place. Without AVX-512, a shifted set is unpacked bit by bit."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        before = splat(builder, builder.trunc(values[1], _VECTOR.element), WIDTH)
        sources = ir.VectorType(INDEX, WIDTH)(list(range(WIDTH - 1, 2 * WIDTH - 1)))
        return builder.shuffle_vector(before, values[0], sources)

    return _column(_column, types.int64), emit


@primitive
def count_each(_: Any, column: Any) -> Any:
    """How many bits each number has set."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return call_llvm(builder, f"ctpop.v{WIDTH}i16", _VECTOR, values)

    return _column(_column), emit


@primitive
def from_set(_: Any, games: Any) -> Any:
    """The condition that holds for a set of games, a bit each."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = builder.bitcast(builder.trunc(values[0], ir.IntType(WIDTH)), _FLAGS)
        return builder.sext(flags, _VECTOR)

    return _column(types.int64), emit


@primitive
def to_set(_: Any, condition: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = builder.icmp_signed("<", values[0], _VECTOR(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), INT)

    return types.int64(_column), emit
