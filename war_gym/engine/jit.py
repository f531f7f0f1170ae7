"""The three ways in which engine functions are compiled."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

# The engine allocates nothing, so it can do without Numba's reference counts (_nrt).
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}
_INTERNAL = {**_OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
import llvmlite.binding as ll
X=os.environ.get("X","h")
def pipeline(attrs, internal):
    class Lib(JITCodeLibrary):
        def add_ir_module(self, module):
            for f in module.functions:
                if f.blocks:
                    for a in attrs: f.attributes.add(a)
            super().add_ir_module(module)
        if internal and "h" in X:
            def _optimize_final_module(self): pass
            def _finalize_final_module(self):
                whole=self._final_module
                self._final_module = ll.parse_assembly("".join(f'@"{g.name}" = common global i8* null\n' for g in whole.global_variables if "NumbaEnv" in g.name))
                super()._finalize_final_module()
                self._final_module = whole
    class P(Compiler):
        def __init__(self, t, c, lib, *rest):
            lib=Lib(c.codegen(), "war_gym"); lib.enable_object_caching()
            super().__init__(t, c, lib, *rest)
    return P
O=["optsize"] if "o" in X else []
def _cache_folder() -> str:
    """Name the cache after all of the engine: Numba watches only a kernel's own file."""
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "0").encode()+X.encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("war-gym")
    return os.path.join(root, digest.hexdigest()[:16])


CACHE_FOLDER = _cache_folder()


def kernel(function: Function) -> Function:
    """An entry point from Python: compiled at its first call, and cached on disk."""
    dispatcher = numba.njit(**_OPTIONS, no_cfunc_wrapper=True, pipeline_class=pipeline(O,False))(function)
    settings: Any = numba.config
    usual_folder, settings.CACHE_DIR = settings.CACHE_DIR, CACHE_FOLDER
    with suppress(RuntimeError):  # no folder is writable: compile in each process
        dispatcher.enable_caching()
    settings.CACHE_DIR = usual_folder
    return cast(Function, dispatcher)


def compiled(function: Function) -> Function:
    """Called only from compiled code."""
    return cast(Function, numba.njit(**_INTERNAL, forceinline=False, pipeline_class=pipeline(O+['noinline']*('n' in X),True))(function))


def inlined(function: Function) -> Function:
    """Called only from compiled code, and too hot to pay for the call."""
    return cast(Function, numba.njit(**_INTERNAL, forceinline=True, pipeline_class=pipeline(O,True))(function))
