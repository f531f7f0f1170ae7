"""SIMD over cards: 16 bytes in one register. They are LLVM vectors, so any processor runs them."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target
from numba.core.types import int64, void

from war_gym.engine.compiler.primitives import (
    INDEX,
    INT,
    ROW,
    Row,
    call_extern,
    declare_vector,
    primitive,
    splat,
)
from war_gym.engine.compiler.records import Array

LANES = 16
HALF = LANES // 2
_VECTOR = ir.VectorType(ir.IntType(8), LANES)


class _Cards(types.Type):
    pass


_cards = declare_vector(_Cards, _VECTOR)


def table_of(rows: Iterable[list[int]]) -> Array:
    """Rows of at most 16 bytes, padded so that row i is `load(table, i * LANES)`."""
    return np.array([row + [0] * (LANES - len(row)) for row in rows], np.uint8).ravel()


@primitive(_cards, ROW, int64)
def load(builder: Any, row: Row, index: Any) -> Any:
    return row.load(index, _VECTOR)


@primitive(int64, ROW, int64)
def load_half(builder: Any, row: Row, index: Any) -> Any:
    """Eight bytes, as a number."""
    return builder.bitcast(row.load(index, ir.VectorType(_VECTOR.element, HALF)), INT)


@primitive(void, ROW, int64, _cards)
def store(builder: Any, row: Row, index: Any, cards: Any) -> None:
    row.store(index, cards)


@primitive(int64, _cards, _cards)
def total(builder: Any, one: Any, other: Any) -> Any:
    """The sum of the lanes of both."""
    wide = ir.VectorType(INDEX, 2 * LANES)
    both = builder.zext(builder.shuffle_vector(one, other, wide(list(range(2 * LANES)))), wide)
    added = call_extern(builder, f"llvm.vector.reduce.add.v{2 * LANES}i32", INDEX, [both])
    return builder.zext(added, INT)


@primitive(_cards, int64, int64)
def join(builder: Any, low: Any, high: Any) -> Any:
    """Two halves side by side."""
    pair = builder.insert_element(ir.VectorType(INT, 2)(None), low, INDEX(0))
    return builder.bitcast(builder.insert_element(pair, high, INDEX(1)), _VECTOR)


@primitive(_cards, int64)
def repeat(builder: Any, byte: Any) -> Any:
    return splat(builder, byte, _VECTOR)


@primitive(_cards, int64, _cards, _cards)
def choose(builder: Any, bits: Any, chosen: Any, other: Any) -> Any:
    """From `chosen` in each lane whose bit is set."""
    low = builder.trunc(bits, ir.IntType(LANES))
    return builder.select(builder.bitcast(low, ir.VectorType(ir.IntType(1), LANES)), chosen, other)


@primitive(_cards, _cards, _cards)
def permute(builder: Any, cards: Any, sources: Any) -> Any:
    """Lane i gets cards[sources[i]]."""
    if "+ssse3" in cpu_target.target_context.codegen().magic_tuple()[2]:  # LLVM can miss it
        return call_extern(builder, "llvm.x86.ssse3.pshuf.b.128", _VECTOR, [cards, sources])
    result = _VECTOR(None)
    for lane in map(INDEX, range(LANES)):
        picked = builder.extract_element(cards, builder.extract_element(sources, lane))
        result = builder.insert_element(result, picked, lane)
    return result


@primitive(_cards, _cards, _cards, int64)
def blend(builder: Any, early: Any, late: Any, count: Any) -> Any:
    """The first `count` lanes from `early`, and the rest from `late`."""
    is_early = builder.icmp_signed("<", _VECTOR([*range(LANES)]), splat(builder, count, _VECTOR))
    return builder.select(is_early, early, late)


@primitive(_cards, _cards, _cards)
def maximum(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.icmp_unsigned(">", one, other), one, other)


def _comparison(operator: str) -> Any:
    @primitive(int64, _cards, _cards)
    def compare(builder: Any, left: Any, right: Any) -> Any:
        flags = builder.icmp_unsigned(operator, left, right)
        return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), INT)

    return compare


equal, greater = _comparison("=="), _comparison(">")  # each gives a bit for each lane


@primitive(void, ROW, _cards, _cards, _cards)
def store_words(builder: Any, row: Row, low: Any, middle: Any, high: Any) -> None:
    """Three vectors as the low bytes of a row's first 16 int32."""
    words = ir.VectorType(INDEX, LANES)
    shifted = [
        builder.shl(builder.zext(cards, words), words([8 * byte] * LANES))
        for byte, cards in enumerate((low, middle, high))
    ]
    row.store(INT(0), reduce(builder.or_, shifted))
