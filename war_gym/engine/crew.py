"""Threads that share one batch. Kernels release the GIL, and no game depends on its thread."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

Result = TypeVar("Result")


class Crew:
    """The caller is worker 0. The others start when first needed, in a copy or a fork too."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._threads: ThreadPoolExecutor | None = None
        self._process = 0

    def share(self, work: Callable[[int, tuple[int, int]], Result], count: int) -> list[Result]:
        """Call `work(worker, (first, end))` on slices that together cover `range(count)`."""
        workers = min(self.workers, count)
        if workers <= 1:
            return [work(0, (0, count))]
        if self._threads is None or self._process != os.getpid():
            self._threads = ThreadPoolExecutor(self.workers - 1, "war-gym")
            self._process = os.getpid()
        others = []
        try:
            for worker in range(1, workers):
                span = count * worker // workers, count * (worker + 1) // workers
                others.append(self._threads.submit(work, worker, span))
            return [work(0, (0, count // workers)), *(other.result() for other in others)]
        except BaseException:
            wait(others)  # after Ctrl-C, none may still be writing when the games are dealt again
            raise

    def close(self) -> None:
        if self._threads is not None and self._process == os.getpid():
            self._threads.shutdown()
        self._threads = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Crew, (self.workers,)
