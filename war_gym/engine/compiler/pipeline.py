"""Which way through Numba's compiler the engine takes. The games are the same either way."""

import os
from collections.abc import Callable
from typing import Any

import numba

NEWEST_TRIED = (0, 68)
IS_QUICK = numba.version_info.short <= NEWEST_TRIED and not os.environ.get("WAR_GYM_STOCK_PIPELINE")

# Options for `numba.njit`.
FOR_KERNELS: dict[str, Any] = {}
FOR_VECTORISED: dict[str, Any] = {}
FOR_CALLEES: dict[str, Any] = {}
AFTER_CACHING: list[Callable[[Any], None]] = []  # each is given a kernel's dispatcher
if IS_QUICK:
    # It imports Numba's internals, which a newer version may have moved.
    from war_gym.engine.compiler.quick_pipeline import (
        CALLEE_PIPELINE,
        KERNEL_PIPELINE,
        VECTORISED_PIPELINE,
        load_without_compiler,
    )

    FOR_KERNELS["pipeline_class"], FOR_CALLEES["pipeline_class"] = KERNEL_PIPELINE, CALLEE_PIPELINE
    FOR_VECTORISED["pipeline_class"] = VECTORISED_PIPELINE
    AFTER_CACHING.append(load_without_compiler)
