"""Turn the 16-bit fields of 32 records into columns, and back, eight fields at a time."""

from collections.abc import Iterable, Iterator
from typing import Any

from llvmlite import ir
from numba import types

from war_gym.engine.compiler.columns import WIDTH
from war_gym.engine.compiler.memory import check_bounds, item_address
from war_gym.engine.compiler.primitives import INDEX, INT, primitive
from war_gym.engine.compiler.rows import row_start

SIDE = 8  # of the squares that are turned. Four lie side by side, each in 128 bits of a vector.
_FIELDS, _COLUMN = (ir.VectorType(ir.IntType(16), count) for count in (SIDE, WIDTH))


@primitive
def to_columns(_: Any, columns: Any, records: Any, offset: Any) -> Any:
    """Fill each row of `columns`, which is a field of a record, from byte `offset` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for rows, fields in _blocks(context, builder, signature, values):
            loaded = [builder.load(each, align=2) for each in fields]
            vectors = [_chain(builder, loaded[line::SIDE]) for line in range(SIDE)]
            for row, column in zip(rows, _turn(builder, vectors), strict=True):
                builder.store(column, row, align=2)

    return types.void(columns, records, types.int64), emit


@primitive
def from_columns(_: Any, columns: Any, records: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for rows, fields in _blocks(context, builder, signature, values):
            vectors = _turn(builder, [builder.load(row, align=2) for row in rows])
            for record, address in enumerate(fields):
                square, line = divmod(record, SIDE)
                lanes = range(square * SIDE, (square + 1) * SIDE)
                builder.store(_pick(builder, vectors[line], vectors[line], lanes), address, align=2)

    return types.void(columns, records, types.int64), emit


def _blocks(context: Any, builder: Any, signature: Any, values: Any) -> Iterator[tuple[Any, Any]]:
    """For each eight fields: the addresses of their columns, and where each record has them."""
    columns, records, offset = values
    check_bounds(context, builder, records, INT(WIDTH - 1))
    start = builder.gep(row_start(builder, signature.args[1], records, INT(0)), [offset])
    stride = signature.args[1].dtype.size
    for first in range(0, signature.args[0].shape[0], SIDE):
        rows = (item_address(context, builder, columns, [INT(first + at)]) for at in range(SIDE))
        fields = (builder.gep(start, [INT(at * stride + 2 * first)]) for at in range(WIDTH))
        yield (
            [builder.bitcast(row, _COLUMN.as_pointer()) for row in rows],
            [builder.bitcast(field, _FIELDS.as_pointer()) for field in fields],
        )


def _turn(builder: Any, vectors: list[Any]) -> list[Any]:
    """Three perfect shuffles of its lines transpose a square of eight."""
    for _ in range(3):
        vectors = [
            _pick(builder, vectors[line], vectors[line + SIDE // 2], _zipped(half))
            for line in range(SIDE // 2)
            for half in (0, SIDE // 2)
        ]
    return vectors


def _zipped(half: int) -> list[int]:
    return [at // SIDE * SIDE + half + at % SIDE // 2 + at % 2 * WIDTH for at in range(WIDTH)]


def _chain(builder: Any, parts: list[Any]) -> Any:
    if len(parts) == 1:
        return parts[0]
    low, high = _chain(builder, parts[: len(parts) // 2]), _chain(builder, parts[len(parts) // 2 :])
    return _pick(builder, low, high, range(2 * low.type.count))


def _pick(builder: Any, one: Any, other: Any, lanes: Iterable[int]) -> Any:
    chosen = list(lanes)
    return builder.shuffle_vector(one, other, ir.VectorType(INDEX, len(chosen))(chosen))
