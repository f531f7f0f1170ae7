"""A progress bar for commands, and for the library's few long calls."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, TextColumn


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[..., None]]:
    """Yield update(done, total, note=""). The bar shows only on a terminal, on standard error."""
    if not sys.stderr.isatty():
        yield lambda done, total, note="": None
        return
    columns = *Progress.get_default_columns(), TextColumn("{task.fields[note]}", markup=False)
    terminal = Console(stderr=True)
    with Progress(*columns, console=terminal, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None, note="")
        yield lambda done, total, note="": bar.update(task, completed=done, total=total, note=note)
