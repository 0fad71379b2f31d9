"""The handle on work that goes on in the background, round by round."""

import atexit
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any, ClassVar, Self

from fiberscope.errors import InputError
from fiberscope.limits import real_number
from fiberscope.sampling.snapshot import Status
from fiberscope.sampling.workers import Cancelled, ThreadWorkers, Workers, check_workers

EXIT_SECONDS = 0.5

_under_way: set[RunThread] = set()


class Handle[News: Any, Result](ABC):
    """Work that can start, pause, step, reset and close. A subclass says what the work is.

    `idle` is the snapshot before the first step, and `width` the most tasks in a round. `News` is
    a frozen dataclass with the fields `status` and `error`.
    """

    _noun: ClassVar[str]
    workers: int | None
    executor: Any
    interval: float
    _idle: News
    _width: int

    def __init__(
        self, idle: News, width: int, workers: int | None, executor: Any, interval: float
    ) -> None:
        check_workers(workers, executor)
        real_number("interval", interval, 0, 3600)
        self.workers, self.executor, self.interval = workers, executor, interval
        self._idle, self._width = idle, width
        self._thread: RunThread[News, Result] = RunThread(self._idle, after=None)

    @abstractmethod
    def _work(self, thread: RunThread[News, Result], workers: Workers) -> Result:
        """Loop over `_rounds`, leave each snapshot in `thread.latest`, and return the result."""

    def _rounds(self, thread: RunThread, is_over: Callable[[], bool]) -> Iterator[bool]:
        """Yield before each round whether it is a single step; pause or rest after it."""
        while not is_over():
            thread.gate()
            began = time.monotonic()
            yield thread.stepping
            if not is_over():
                thread.end_round(rest=began + self.interval - time.monotonic())

    def _reportable(self, error: BaseException) -> BaseException:
        """Return what to tell the user of an error that stopped the work."""
        return error

    def start(self) -> None:
        """Run, or go on after a pause."""
        self._thread.resume(self, stepping=False)

    def pause(self) -> None:
        """Stop within a few hundredths of a second. Nothing is lost."""
        self._thread.pause()

    def step(self) -> None:
        """Run the shortest possible round, or finish the one under way, and then pause."""
        self._thread.resume(self, stepping=True)

    def reset(self) -> None:
        """Go back to before the first step, with the same seed."""
        self._thread.close()
        self._thread = RunThread(self._idle, after=self._thread)

    def close(self) -> None:
        """Stop for good. The threads end by themselves a moment later."""
        self._thread.close()

    def wait(self, timeout: float | None = None) -> bool:
        """Block until it is not running, and return True; or False after `timeout`."""
        deadline = None if timeout is None else time.monotonic() + timeout
        # Short waits let Ctrl-C through on every platform.
        while self._thread.status == "running":
            if deadline is not None and time.monotonic() >= deadline:
                return False
            self._thread.ended.wait(0.02)
        return True

    def snapshot(self) -> News:
        """Return the latest state. This never blocks, and may be called from any thread."""
        thread = self._thread
        status = thread.status  # read first, so that "finished" never comes with older news
        return replace(thread.latest, status=status)

    def result(self) -> Result:
        """Wait for the result and return it. Raises whatever stopped the work."""
        self.wait()
        thread = self._thread
        if thread.latest.error is not None:
            raise thread.latest.error
        if thread.result is None:
            remedy = "reset() and start()" if thread.closed else "start()"
            raise InputError(f"The {self._noun} is {thread.status}, with no result. Call {remedy}.")
        return thread.result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


class RunThread[News: Any, Result]:
    """The thread that does a handle's work from its first step, and the switch that pauses it.

    The work calls `gate` between slices, which blocks if paused and raises once closed. Only the
    thread refers to the handle, so memory is freed as soon as the handle is dropped.
    """

    def __init__(self, idle: News, after: RunThread | None) -> None:
        self.latest: News = idle
        self.result: Result | None = None
        self.stepping = False  # pause again after the next round
        self.ended, self._open, self._closed = (threading.Event() for _ in range(3))
        self._switching = threading.RLock()
        self._thread: threading.Thread | None = None
        self.earlier: threading.Thread | None = (after._thread or after.earlier) if after else None

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    @property
    def status(self) -> Status:
        if self.ended.is_set() and (self.result is not None or self.latest.error):
            return "failed" if self.result is None else "finished"
        if self.closed:
            return "closed"
        if self._open.is_set():
            return "running"
        return "paused" if self._thread else "idle"

    def resume(self, owner: Handle[News, Result], stepping: bool) -> None:
        with self._switching:
            if self.closed:
                raise InputError(f"This {owner._noun} is closed. Call reset(), or make a new one.")
            self.stepping = stepping
            self._open.set()
            if self._thread is None:
                thread = threading.Thread(None, self._run, "fiberscope", [owner], daemon=True)
                thread.start()
                self._thread = thread

    def pause(self) -> None:
        with self._switching:
            if not self.closed:
                self._open.clear()

    def close(self) -> None:
        with self._switching:
            self._closed.set()
            self._open.set()

    def gate(self) -> None:
        self._open.wait()
        self.stop_if_closed()

    def stop_if_closed(self) -> None:
        if self.closed:
            raise Cancelled

    def end_round(self, rest: float) -> None:
        """End a single step, unless a start has overtaken it; or else rest for so many seconds."""
        with self._switching:
            if self.stepping:
                return self.pause()
        self.rest(rest)

    def rest(self, seconds: float) -> None:
        """Sleep, but no longer than until closed."""
        self._closed.wait(seconds)

    def _run(self, owner: Handle[News, Result]) -> None:
        _under_way.add(self)
        try:
            if self.earlier:
                self.earlier.join()  # it may share sinks and files with this one
            workers: Workers
            if owner.executor is None:
                workers = ThreadWorkers(owner._width, owner.workers, self.gate)
            else:
                from fiberscope.sampling.remote import RemoteWorkers

                workers = RemoteWorkers(owner.executor, self.gate, self.stop_if_closed)
            with closing(workers):
                self.result = owner._work(self, workers)
        except Cancelled:
            pass
        except BaseException as error:
            self.latest = replace(self.latest, error=owner._reportable(error))
        finally:
            self.ended.set()
            _under_way.discard(self)


@atexit.register
def _stop_all() -> None:
    """Let the threads close their files before the interpreter goes."""
    threads, deadline = list(_under_way), time.monotonic() + EXIT_SECONDS
    for each in threads:
        each.close()
    for each in threads:
        each.ended.wait(deadline - time.monotonic())
