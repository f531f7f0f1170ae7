"""Call a table of compiled functions, each on its own span of an array."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from war_gym.engine.compiler.memory import DATA, ITEMS, SHAPE, mark_access

SPAN = np.dtype([("start", np.int32), ("size", np.int32)])


def span_caller(functions: Mapping[str, Any]) -> Callable[[Any, Any, Any], None]:
    """Make `call(array, spans, argument)`, where `spans` is a record of SPANs.

    For each span whose name is in `functions`, in order, it calls that function with
    `(array[the span], argument)`. The loop is unrolled as it is compiled, so the calls can be
    inlined, and only they are compiled.
    """

    def call(typing: Any, array: Any, spans: Any, argument: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
            whole = builder.extract_value(values[0], DATA)
            for name in filter(functions.__contains__, spans.dtype.names):
                start, size = _read_span(context, builder, values[1], spans.offset(name))
                span = builder.insert_value(values[0], builder.gep(whole, [start]), DATA)
                for place in (ITEMS, [SHAPE, 0]):
                    span = builder.insert_value(span, size, place)
                callee = typing.resolve_value_type(functions[name])
                signature = typing.resolve_function_type(callee, (array, argument), {})
                context.get_function(callee, signature)(builder, [span, values[2]])

        return types.void(array, spans, argument), emit

    caller: Any = intrinsic(call)
    return caller


def _read_span(context: Any, builder: Any, record: Any, offset: int) -> list[Any]:
    narrow, wide = context.get_value_type(types.int32), context.get_value_type(types.intp)
    members = (cgutils.get_record_member(builder, record, offset + at, narrow) for at in (0, 4))
    return [builder.zext(mark_access(builder.load(each), "span"), wide) for each in members]
