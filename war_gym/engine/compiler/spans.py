"""Call a table of compiled functions, each on its own span of an array."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

SPAN = np.dtype([("wanted", np.int32), ("start", np.int32), ("size", np.int32)])


def span_caller(functions: Mapping[str, Any]) -> Callable[[Any, Any, Any], None]:
    """Make `call(array, spans, argument)`, where `spans` is a record of SPANs.

    For each wanted span whose name is in `functions`, in order, it calls that function with
    `(array[the span], argument)`. The loop is unrolled as it is compiled, so the calls can be
    inlined, and only they are compiled.
    """

    def call(typing: Any, array: Any, spans: Any, argument: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
            whole = context.make_array(array)(context, builder, values[0])
            for name in filter(functions.__contains__, spans.dtype.names):
                wanted, start, size = _read_span(context, builder, values[1], spans.offset(name))
                with builder.if_then(cgutils.is_not_null(builder, wanted)):
                    span = context.make_array(array)(context, builder, values[0])
                    span.data = builder.gep(whole.data, [start])
                    span.nitems, span.shape = size, cgutils.pack_array(builder, [size])
                    callee = typing.resolve_value_type(functions[name])
                    signature = typing.resolve_function_type(callee, (array, argument), {})
                    context.get_function(callee, signature)(builder, [span._getvalue(), values[2]])

        return types.void(array, spans, argument), emit

    caller: Any = intrinsic(call)
    return caller


def _read_span(context: Any, builder: Any, record: Any, offset: int) -> list[Any]:
    narrow, wide = context.get_value_type(types.int32), context.get_value_type(types.intp)
    members = (cgutils.get_record_member(builder, record, offset + at, narrow) for at in (0, 4, 8))
    return [builder.zext(builder.load(member), wide) for member in members]
