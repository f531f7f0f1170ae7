"""The ways in which engine functions are compiled."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_dir

from war_gym.engine.pipeline import KERNEL_PIPELINE, PART_PIPELINE

Function = TypeVar("Function", bound=Callable[..., Any])

# The engine allocates nothing, so it can do without Numba's reference counts (_nrt).
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_PART = {**_OPTIONS, "no_cpython_wrapper": True, "pipeline_class": PART_PIPELINE}


def _cache_folder() -> str:
    """Name the cache after all of the engine: Numba watches only a kernel's own file."""
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "0").encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("war-gym")
    return os.path.join(root, digest.hexdigest()[:16])


CACHE_FOLDER = _cache_folder()


def kernel(function: Function) -> Function:
    """An entry point from Python: compiled at its first call, and cached on disk."""
    return cast(Function, _cached(numba.njit(**_OPTIONS, pipeline_class=KERNEL_PIPELINE)(function)))


def vectorised_kernel(function: Function) -> Function:
    """A kernel with long loops, which do gain from the loop vectoriser."""
    return cast(Function, _cached(numba.njit(**_OPTIONS)(function)))


def compiled(function: Function) -> Function:
    """Called only from compiled code. Unless told, it would inherit its caller's inlining."""
    return cast(Function, numba.njit(**_PART, forceinline=False)(function))


def inlined(function: Function) -> Function:
    """Called only from compiled code, and too hot to pay for the call."""
    return cast(Function, numba.njit(**_PART, forceinline=True)(function))


def _cached(dispatcher: Any) -> Any:
    settings: Any = numba.config
    usual_folder, settings.CACHE_DIR = settings.CACHE_DIR, CACHE_FOLDER
    with suppress(RuntimeError):  # no folder is writable: compile in each process
        dispatcher.enable_caching()
    settings.CACHE_DIR = usual_folder
    return dispatcher
