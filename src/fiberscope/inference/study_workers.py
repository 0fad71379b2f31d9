"""Who tests the networks of a study: this process with a few helpers, or a user's executor.

A small test spends most of its time in Python, so threads would only wait for each other. A new
process needs seconds for its imports, so this one starts work at once, and helpers join when they
are ready. A short study is over before any has been started.
"""

import gc
import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from multiprocessing import resource_tracker
from typing import Any

import cloudpickle

from fiberscope.errors import FiberscopeError
from fiberscope.sampling.remote import packed_for_workers
from fiberscope.sampling.tasks import precompile
from fiberscope.sampling.workers import Cancelled

SECONDS_ALONE = 1.0
HELPER_BYTES = 500 * 2**20
POLL_SECONDS = 0.05

Gate = Callable[[], None]  # blocks while the study is paused, and raises once it is closed
Task = Callable[[Gate], Any]
Deliver = Callable[[int, Any], None]  # takes a task's position, and its result or its error


def affordable_workers() -> int:
    """Return one for each core that this process may use, as far as memory allows."""
    import psutil
    from loky import cpu_count

    return max(1, min(cpu_count(), 1 + psutil.virtual_memory().available // HELPER_BYTES))


class Helpers:
    """Runs tasks, the first ones first, in this process and in some others."""

    def __init__(self, tasks: Sequence[Task], gate: Gate, deliver: Deliver) -> None:
        self._waiting, self._unfinished = deque(enumerate(tasks)), set(range(len(tasks)))
        self._gate, self._deliver, self._is_over = gate, deliver, threading.Event()

    def run(self, n_helpers: int) -> None:
        precompile()  # once, so that the helpers find it in the cache
        threads = [
            threading.Thread(target=self._keep_a_helper, name="fiberscope-helper", daemon=True)
            for _ in range(n_helpers)
        ]
        for thread in threads:
            thread.start()
        try:
            while self._unfinished:
                for position, task in self._turns():
                    self._finish(position, _outcome(task, self._gate))
                time.sleep(POLL_SECONDS * bool(self._unfinished))
        finally:
            self._is_over.set()
            for thread in threads:
                thread.join()
            if self._unfinished:  # an interrupted command exits at once, and would leak their locks
                gc.collect()

    def _turns(self) -> Iterator[tuple[int, Task]]:
        with suppress(IndexError):
            while not self._is_over.is_set():
                self._gate()
                yield self._waiting.popleft()

    def _finish(self, position: int, outcome: Any) -> None:
        self._deliver(position, outcome)
        self._unfinished.remove(position)

    def _keep_a_helper(self) -> None:
        from loky import ProcessPoolExecutor

        # Where no process can be started or be sent a task, this one does the work alone.
        with suppress(Exception):
            while not self._is_over.wait(SECONDS_ALONE) and self._waiting:
                process = ProcessPoolExecutor(1, initializer=_attach, initargs=(os.getpid(),))
                try:
                    _hold_back_ctrl_c()
                    self._result(process.submit(precompile))
                    self._serve(process)
                finally:
                    process.shutdown(kill_workers=True)

    def _serve(self, process: Any) -> None:
        """Hand tasks to a helper until there are none, or one of them kills it."""
        from loky import BrokenProcessPool

        for position, task in self._turns():
            try:
                reply = self._result(process.submit(_work, cloudpickle.dumps(task)))
                self._finish(position, pickle.loads(reply))
            except BrokenProcessPool:
                death = "The process that tested it died, perhaps for want of memory."
                return self._finish(position, FiberscopeError(f"{death} Test it on its own."))
            except BaseException:
                self._waiting.appendleft((position, task))
                raise

    def _result(self, future: Future) -> Any:
        while not wait([future], POLL_SECONDS).done:
            if self._is_over.is_set():
                raise Cancelled
        return future.result()


def run_on(executor: Any, tasks: Sequence[Task], gate: Gate, deliver: Deliver) -> None:
    """Run tasks on a user's executor or Dask client, which is never shut down."""
    client = executor if hasattr(executor, "get_executor") else None
    submit = (client.get_executor(pure=False) if client else executor).submit
    packed = [packed_for_workers(task) for task in tasks]
    pending: dict[Future, int] = {}
    try:
        for position, task in enumerate(packed):
            try:
                pending[submit(_work, task)] = position
            except Exception as error:
                deliver(position, _executor_failure(error))
        while pending:
            gate()
            finished = wait(pending, POLL_SECONDS, FIRST_COMPLETED).done
            # Dask never ends a task that was on its way when the scheduler went.
            for future in list(pending) if client and client.status != "running" else finished:
                try:
                    outcome = pickle.loads(future.result(timeout=0))
                except Exception as error:
                    outcome = _executor_failure(error)
                deliver(pending.pop(future), outcome)
    finally:
        for future in pending:
            future.cancel()


def _executor_failure(error: Exception) -> FiberscopeError:
    cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    return FiberscopeError(
        f"The executor failed ({cause}). Check that it is running and that its workers have this "
        "release of fiberscope."
    )


def _outcome(task: Task, gate: Gate) -> Any:
    """Return a task's result, or else its error, which must not cost the others theirs."""
    try:
        return task(gate)
    except Cancelled:
        raise
    except FiberscopeError as error:
        return error.with_traceback(None)
    except Exception as error:
        return FiberscopeError(f"The test stopped with {type(error).__name__}: {error}")


def _work(task: bytes) -> bytes:
    # Packed by us, arrays come back writable, and a notebook's own functions can travel.
    return cloudpickle.dumps(_outcome(pickle.loads(task), lambda: None))


def _hold_back_ctrl_c() -> None:
    """Keep it from a helper that this thread starts, until the helper can ignore it itself."""
    if hasattr(signal, "pthread_sigmask"):
        resource_tracker.ensure_running()  # starting it later would let the signal through again
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


def _attach(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow() -> None:
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()
