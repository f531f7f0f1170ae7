"""A quicker way through Numba's compiler for an engine made of many small functions.

Numba optimises each function and makes machine code of it, and does so again inside every caller.
Here only a kernel is optimised, once, with all that it calls: a third of the time. Loops
are neither vectorised nor partly unrolled, since they are a few cards long and both slow them down.

This leans on Numba's internals, so only `pipeline` imports it, after a look at the version.
"""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite.ir import Branch, MDValue
from numba.core import ir, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, DefaultPassBuilder, Flags
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.runtime.nrt import rtsys
from numba.core.typed_passes import NoPythonSupportedFeatureValidation
from numba.core.types.functions import BaseFunction

# These serve closures, `with`, array expressions and the like, none of which the engine has.
_IDLE_PASSES = {
    "with_lifting",
    "inline_closure_likes",
    "make_function_op_code_to_jit_function",
    "inline_inlinables",
    "find_literally",
    "literal_unroll",
    "LiteralPropagation",
    "nopython_rewrites",
    "dead_branch_prune",
}


class _Flags(Flags):
    """Numba compares its flags for each overload that it tries, and works them all out to do so."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Flags) and self._values == other._values

    def __hash__(self) -> int:
        return hash(tuple(self._values))


class _Library(JITCodeLibrary):
    def add_ir_module(self, module: Any) -> None:
        """Mark every jump, and so every loop: unroll it only if its length is a constant."""
        loop = MDValue(module, [], name=str(len(module.metadata)))
        loop.operands = loop, module.add_metadata(["llvm.loop.unroll.runtime.disable"])
        for block in (block for function in module.functions for block in function.blocks):
            if isinstance(block.terminator, Branch):
                block.terminator.set_metadata("llvm.loop", loop)
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """As Numba's, which also builds a pass manager for each function that is only declared."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)


class _KernelLibrary(_Library):
    _final_module: Any

    def _optimize_final_module(self) -> None:
        settings: Any = numba.config
        usual, settings.LOOP_VECTORIZE = settings.LOOP_VECTORIZE, 0
        try:
            super()._optimize_final_module()
        finally:
            settings.LOOP_VECTORIZE = usual
        self._final_module = _at_preferred_width(self._final_module)


def _at_preferred_width(module: Any) -> Any:
    """Let LLVM split a 512-bit vector on the processors that slow down for one, as clang does."""
    heading, allowance = r"(?m)^define .*\)( \w*unnamed_addr)?", '"min-legal-vector-width"="0"'
    narrowed = llvm.parse_assembly(re.sub(heading, rf"\g<0> {allowance}", str(module)))
    narrowed.name = module.name
    return narrowed


class _CalleeLibrary(_Library):
    """Code that is only ever linked into a kernel."""

    _final_module: Any

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        # Numba stores a pointer in each function's NumbaEnv global, so those must exist.
        whole = self._final_module
        names = [item.name for item in whole.global_variables if "NumbaEnv" in item.name]
        stub = "".join(f'@"{name}" = common global i8* null\n' for name in names)
        self._final_module = llvm.parse_assembly(stub)
        super()._finalize_final_module()
        self._final_module = whole


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndexes(FunctionPass):
    """Spare every access Numba's test for a negative index. `jit` says what that asks of us."""

    _name = "war_gym_unsigned_indexes"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            if not (isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"):
                continue
            array, index, *value = signature.args
            indexes = getattr(index, "types", [index])
            if isinstance(array, types.Array) and all(
                isinstance(at, types.Integer) for at in indexes
            ):
                unsigned = (
                    types.UniTuple(types.uintp, len(indexes)) if len(indexes) > 1 else types.uintp
                )
                del state.calltypes[node]  # it refuses to overwrite
                state.calltypes[node] = signature.replace(args=(array, unsigned, *value))
        return True


_find_signature, _SIGNATURES = BaseFunction.get_call_type, dict[Any, Any]()


def _recall_signature(function: Any, context: Any, kinds: Any, named: Any) -> Any:
    """At every `+`, Numba tries all that it knows of `+`, and words an error for each misfit."""
    key = function, tuple(kinds), tuple(dict(named).items())
    if key not in _SIGNATURES:
        _SIGNATURES[key] = _find_signature(function, context, kinds, named)
    return _SIGNATURES[key]


@contextmanager
def _hurrying() -> Iterator[None]:
    """Collect no garbage, and find no signature twice. Each would take a tenth of the time.

    Numba compiles under one lock, so no other code is compiled meanwhile.
    """
    functions: Any = BaseFunction
    collecting, usual = gc.isenabled(), functions.get_call_type
    gc.disable()
    functions.get_call_type = _recall_signature
    try:
        yield
    finally:
        functions.get_call_type = usual
        if collecting:
            gc.enable()


def _pipeline(library_class: type[JITCodeLibrary]) -> type[Compiler]:
    class Pipeline(Compiler):
        def __init__(self, typing_context: Any, context: Any, _: Any, *rest: Any) -> None:
            library = library_class(context.codegen(), "war_gym")
            library.enable_object_caching()
            super().__init__(typing_context, context, library, *rest)
            self.state.flags = _Flags(self.state.flags)

        def compile_extra(self, function: Any) -> Any:
            with _hurrying():
                return super().compile_extra(function)

        def define_pipelines(self) -> list[Any]:
            passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
            passes.passes = [each for each in passes.passes if each[0].name() not in _IDLE_PASSES]
            passes.add_pass_after(_UnsignedIndexes, NoPythonSupportedFeatureValidation)
            passes.finalize()
            return [passes]

    return Pipeline


def load_without_compiler(dispatcher: Any) -> None:
    """To read its cache, Numba would import all that it can compile: a third of a warm start."""
    cache = dispatcher._cache

    def load(signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # a kernel's wrapper names its functions
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)

    cache.load_overload = load


KERNEL_PIPELINE = _pipeline(_KernelLibrary)
CALLEE_PIPELINE = _pipeline(_CalleeLibrary)
