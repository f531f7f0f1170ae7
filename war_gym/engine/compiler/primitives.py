"""What the engine's own instructions are written with. Each obeys NUMBA_BOUNDSCHECK."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from war_gym.engine.compiler.memory import check_bounds, item_address, mark_access

INT, INDEX = ir.IntType(64), ir.IntType(32)
# Callers leave out the first parameter, Numba's typing context.
primitive: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


def declare_vector(kind: type[types.Type], vector: Any) -> Any:
    """A type for Numba whose values are these LLVM vectors."""

    @register_model(kind)
    class Model(models.PrimitiveModel):
        def __init__(self, manager: Any, declared: Any) -> None:
            super().__init__(manager, declared, vector)

    return kind(kind.__name__)


def load_from(context: Any, builder: Any, kind: Any, row: Any, index: Any, *, whole: Any) -> Any:
    """Load a value of the LLVM type `whole` from a row of the Numba type `kind`."""
    address = _address(context, builder, row, index, whole)
    return mark_access(builder.load(address, align=1), kind.dtype)


def store_in(context: Any, builder: Any, kind: Any, row: Any, index: Any, value: Any) -> None:
    address = _address(context, builder, row, index, value.type)
    mark_access(builder.store(value, address, align=1), kind.dtype)


def _address(context: Any, builder: Any, row: Any, index: Any, whole: Any) -> Any:
    check_bounds(context, builder, row, builder.add(index, INT(whole.count - 1)))
    return builder.bitcast(item_address(context, builder, row, [index]), whole.as_pointer())


def splat(builder: Any, value: Any, width: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, width)(None), value, INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INDEX, width)(None))


def call_llvm(builder: Any, name: str, result: Any, arguments: Sequence[Any]) -> Any:
    kind = ir.FunctionType(result, [each.type for each in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments)
