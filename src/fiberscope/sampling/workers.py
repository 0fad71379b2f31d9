"""Who runs the chains: threads of this process, or an executor's workers."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from fiberscope.errors import InputError
from fiberscope.kernels.chain import Gate
from fiberscope.limits import whole_number


class Cancelled(Exception):
    """Unwinds work whose handle has been closed or reset."""


class Workers(Protocol):
    is_local: bool

    def run(self, task: Callable[..., Any], shared: Any, calls: Sequence[tuple]) -> list[Any]:
        """Return task(shared, *arguments) for each tuple of arguments, in order."""

    def close(self) -> None: ...


def check_workers(workers: int | None, executor: Any) -> None:
    """Refuse unusable choices before any work starts."""
    if workers is not None:
        whole_number("workers", workers, 1, 4096)
    if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
        raise InputError(
            f"executor must be a concurrent.futures.Executor or a Dask Client, not {executor!r}."
        )


class ThreadWorkers:
    """Compiled code releases the GIL, so threads run in parallel. Tasks are given the gate."""

    is_local = True

    def __init__(self, chains: int, workers: int | None, gate: Gate) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._workers, self._gate = min(chains, int(workers or cores or 1)), gate

    def run(self, task: Callable[..., Any], shared: Any, calls: Sequence[tuple]) -> list[Any]:
        waiting, results = iter(list(enumerate(calls))), [None] * len(calls)
        errors: list[BaseException] = []

        def gate() -> None:
            self._gate()
            if errors:
                raise Cancelled  # one chain has failed, so the others need not finish

        def work() -> None:
            try:
                for index, arguments in waiting:
                    gate()
                    results[index] = task(shared, *arguments, gate)
            except BaseException as error:
                errors.append(error)

        # Unlike a ThreadPoolExecutor's, these threads never keep a paused interpreter from exiting.
        helpers = [
            threading.Thread(target=work, name="fiberscope-chain", daemon=True)
            for _ in range(self._workers - 1)
        ]
        for helper in helpers:
            helper.start()
        work()
        for helper in helpers:
            helper.join()
        if errors:
            try:
                raise errors[0]
            finally:
                errors.clear()  # their tracebacks would hold the chains in a cycle
        return results

    def close(self) -> None:
        """Its threads last for one round only."""
