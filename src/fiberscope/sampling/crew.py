"""Who runs the chains: threads of this process, or an executor's workers."""

import os
from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any, Protocol

from fiberscope.errors import InputError
from fiberscope.limits import whole_number
from fiberscope.sampling.control import Control


class Crew(Protocol):
    is_local: bool

    def run(self, task: Callable[..., Any], shared: Any, calls: Sequence[tuple]) -> list[Any]:
        """Return task(shared, *arguments) for each tuple of arguments, in order."""

    def close(self) -> None: ...


def check_crew(workers: int | None, executor: Any) -> None:
    """Refuse unusable choices before any work starts."""
    if workers is not None:
        whole_number("workers", workers, 1, 4096)
    if executor is not None and not hasattr(executor, "submit"):
        raise InputError(
            f"executor must be a concurrent.futures.Executor or a Dask Client, not {executor!r}."
        )


def hire_crew(chains: int, workers: int | None, executor: Any, control: Control) -> Crew:
    """Return the crew for a run."""
    if executor is not None:
        return RemoteCrew(executor, control)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadCrew(min(chains, int(workers or cores or 1)), control)


class ThreadCrew:
    """Compiled code releases the GIL, so threads run in parallel. Tasks are given the gate."""

    is_local = True

    def __init__(self, workers: int, control: Control) -> None:
        # Unlike ThreadPoolExecutor's, these threads never keep a paused interpreter from exiting.
        self._pool, self._control = ThreadPool(workers), control

    def run(self, task: Callable[..., Any], shared: Any, calls: Sequence[tuple]) -> list[Any]:
        gate = self._control.gate
        return self._pool.map(lambda arguments: task(shared, *arguments, gate), calls, chunksize=1)

    def close(self) -> None:
        self._pool.close()
        self._pool.join()


class RemoteCrew:
    """Sends tasks to a user's executor, which it never shuts down."""

    is_local = False

    def __init__(self, executor: Any, control: Control) -> None:
        is_dask = hasattr(executor, "get_executor")
        self._executor = executor.get_executor(pure=False) if is_dask else executor
        self._control = control

    def run(self, task: Callable[..., Any], shared: Any, calls: Sequence[tuple]) -> list[Any]:
        from concurrent.futures import wait

        self._control.gate()
        futures = [self._executor.submit(task, shared, *arguments) for arguments in calls]
        try:
            while wait(futures, timeout=0.1).not_done:
                self._control.gate()
            return [future.result() for future in futures]
        finally:
            for future in futures:
                future.cancel()

    def close(self) -> None:
        """There is nothing to release."""
