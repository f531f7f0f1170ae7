"""The ways in which engine functions are compiled.

Compiled code must use no negative index: the quick pipeline takes indexes as unsigned, so `a[i]`
with i = -1 reads outside the array. Under NUMBA_BOUNDSCHECK=1, as in the tests, that raises.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher

from war_gym.engine.compiler.cache import CachedKernel
from war_gym.engine.compiler.pipeline import IS_QUICK, PIPELINES

Function = TypeVar("Function", bound=Callable[..., Any])

# The engine allocates nothing, so it can do without Numba's reference counts (_nrt).
_COMMON: dict[str, Any] = {
    "nopython": True,
    "boundscheck": None,  # as NUMBA_BOUNDSCHECK says
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_SPECIALISED: dict[Any, Any] = {}


def kernel(function: Function) -> Function:
    """An entry point from Python: compiled at its first call, and cached on disk."""
    return _kernel(function, "kernel")


def staged_kernel(function: Function) -> Function:
    """A large kernel, in which each `compiled` function stays a function."""
    return _kernel(function, "staged")


def vectorised_kernel(function: Function) -> Function:
    """A kernel with long loops, which do gain from the loop vectoriser."""
    return _kernel(function, "vectorised")


def _kernel(function: Function, kind: str) -> Function:
    dispatcher = CachedKernel(function, targetoptions={**_COMMON}, pipeline_class=PIPELINES[kind])
    return cast(Function, dispatcher)


def compiled(function: Function) -> Function:
    """Called only from compiled code. Unless told, it would inherit its caller's inlining."""
    return cast(Function, _callee(function, forceinline=False))


def inlined(function: Function) -> Function:
    """Called only from compiled code, and too hot to pay for the call."""
    return cast(Function, _callee(function, forceinline=True))


def _callee(function: Callable[..., Any], forceinline: bool) -> Any:
    """Numba would compile it anew for each constant argument, and for each width of number."""
    options = {**_COMMON, "no_cpython_wrapper": True, "forceinline": forceinline}
    dispatcher: Any = CPUDispatcher(function, {}, options, PIPELINES["callee"])
    if IS_QUICK:
        template = dispatcher.get_call_template
        dispatcher.get_call_template = lambda kinds, named: template([*map(_plain, kinds)], named)
    return dispatcher


def _plain(kind: Any) -> Any:
    is_narrow = isinstance(kind, numba.types.Integer) and cast(Any, kind).bitwidth < 64
    return numba.types.int64 if is_narrow else numba.types.unliteral(kind)


def specialised(a_kernel: Function, *arguments: Any) -> Function:
    """The kernel for arguments like these, without the look at their types before each call."""
    dispatcher: Any = a_kernel
    if (key := (a_kernel, _type_key(arguments))) not in _SPECIALISED:
        _SPECIALISED[key] = dispatcher.compile(tuple(map(numba.typeof, arguments)))
    return cast(Function, _SPECIALISED[key])


def _type_key(value: Any) -> Any:
    """All that `numba.typeof` goes by. That takes milliseconds for each array of records."""
    if isinstance(value, tuple):
        return type(value), *map(_type_key, value)
    return (value.dtype, value.ndim, value.flags.num) if hasattr(value, "flags") else type(value)
