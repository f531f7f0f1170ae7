"""A Dask cluster as a `concurrent.futures.Executor`."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from war_gym.extras import require

CONNECT_SECONDS = 10


@contextmanager
def executor_for(scheduler: str | None) -> Iterator[Executor | None]:
    """Yield None if no scheduler's address is given. Dask itself reruns a lost worker's tasks."""
    if scheduler is None:
        yield None
        return
    require("cluster")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise OSError(f"no Dask scheduler answered at {scheduler}") from None
    with client:
        yield client.get_executor(pure=False)


def abandoned() -> bool:
    """On a worker: whether the running task's client has cancelled it, or has gone.

    Dask cannot stop a thread, so a long task has to ask.
    """
    from distributed import get_worker

    worker = get_worker()
    return worker.state.tasks[worker.get_current_task()].state == "cancelled"
