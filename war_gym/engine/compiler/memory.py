"""Reaching the items of an array, and telling LLVM which accesses cannot overlap."""

from typing import Any

from numba.core import cgutils

ITEMS, ITEM_SIZE, DATA, SHAPE, STRIDES = range(2, 7)  # among the members of Numba's array


def item_address(context: Any, builder: Any, array: Any, indexes: list[Any]) -> Any:
    """In a contiguous array. With fewer indexes than axes, the start of a row."""
    offset = None
    for axis in range(array.type.elements[SHAPE].count):
        if offset is not None:
            offset = builder.mul(offset, builder.extract_value(array, [SHAPE, axis]), flags=["nsw"])
        if axis < len(indexes):
            check_bounds(context, builder, array, indexes[axis], axis)
            offset = builder.add(offset, indexes[axis], flags=["nsw"]) if axis else indexes[axis]
    return builder.gep(builder.extract_value(array, DATA), [offset], inbounds=True)


def check_bounds(context: Any, builder: Any, array: Any, index: Any, axis: int = 0) -> None:
    if context.enable_boundscheck:
        is_outside = builder.icmp_unsigned(">=", index, builder.extract_value(array, [SHAPE, axis]))
        with cgutils.if_unlikely(builder, is_outside):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))


def mark_access(access: Any, item: Any, field: str | None = None) -> Any:
    """Items of two types never share memory, and nor do fields of two names.

    Unless told, LLVM would read every size and rule again after each card that is stored.
    """
    module = access.module
    node = module.add_metadata(["war_gym"])
    for name in filter(None, (str(item), field)):
        node = module.add_metadata([name, node, cgutils.intp_t(0)])
    access.set_metadata("tbaa", module.add_metadata([node, node, cgutils.intp_t(0)]))
    return access
