"""Which way through Numba's compiler the engine takes. The games are the same either way."""

import os
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numba

NEWEST_TRIED = (0, 68)
IS_QUICK = numba.version_info.short <= NEWEST_TRIED and not os.environ.get("WAR_GYM_STOCK_PIPELINE")

OPTIONS: dict[str, dict[str, Any]] = defaultdict(dict)  # for `numba.njit`, by the kind of function
AFTER_CACHING: list[Callable[[Any], None]] = []  # each is given a kernel's dispatcher
if IS_QUICK:
    # It imports Numba's internals, which a newer version may have moved.
    from war_gym.engine.compiler.quick_pipeline import PIPELINES, load_without_compiler

    OPTIONS |= {kind: {"pipeline_class": pipeline} for kind, pipeline in PIPELINES.items()}
    AFTER_CACHING.append(load_without_compiler)
