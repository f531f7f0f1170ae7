"""Compiled kernels on disk."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numba
from platformdirs import user_cache_dir

from war_gym.engine.compiler.pipeline import AFTER_CACHING, IS_QUICK


def sources(package: Path) -> list[Path]:
    """Every file whose code or constants are compiled in."""
    return [*sorted(package.glob("engine/**/*.py")), package / "limits.py", package / "rules.py"]


def _folder() -> Path:
    """Named after all the sources, since Numba watches only a kernel's own file."""
    settings: Any = numba.config
    digest = hashlib.sha256(repr((settings.BOUNDSCHECK, IS_QUICK)).encode())
    for source in sources(Path(__file__).parents[2]):
        digest.update(source.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("war-gym")
    return Path(root, digest.hexdigest()[:16]).absolute()


FOLDER = _folder()


def cached(make_dispatcher: Callable[[], Any]) -> Any:
    """A dispatcher that caches in FOLDER, or if that is unusable, one that caches nowhere."""
    dispatcher = make_dispatcher()
    settings: Any = numba.config
    usual_folder, settings.CACHE_DIR = settings.CACHE_DIR, str(FOLDER)
    try:
        dispatcher.enable_caching()
    except RuntimeError:
        return dispatcher
    finally:
        settings.CACHE_DIR = usual_folder
    if not Path(dispatcher.stats.cache_path).is_relative_to(FOLDER):
        return make_dispatcher()  # Numba chose a folder without our key, where code goes stale
    for adjust in (*AFTER_CACHING, _survive_damage):
        adjust(dispatcher)
    return dispatcher


def _survive_damage(dispatcher: Any) -> None:
    load_or_compile = dispatcher.compile

    def compile_afresh_if_damaged(signature: Any) -> Any:
        try:
            return load_or_compile(signature)
        except (EOFError, UnpicklingError):
            for file in Path(dispatcher.stats.cache_path).glob(f"*.{dispatcher.__name__}-*"):
                file.unlink(missing_ok=True)
            return load_or_compile(signature)

    dispatcher.compile = compile_afresh_if_damaged
