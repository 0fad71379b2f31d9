"""The handle on work that goes on in the background, round by round."""

import atexit
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any, ClassVar, Generic, Self, TypeVar

from fiberscope.errors import InputError
from fiberscope.limits import real_number
from fiberscope.sampling.control import Cancelled, Control
from fiberscope.sampling.crew import Crew, check_crew, hire_crew
from fiberscope.sampling.snapshot import Status

News = TypeVar("News", bound=Any)  # a frozen dataclass with the fields `status` and `error`
Result = TypeVar("Result")
EXIT_SECONDS = 0.5

_under_way: set["Pass"] = set()


class Background(ABC, Generic[News, Result]):
    """Work that can start, pause, step, reset and close. A subclass says what the work is.

    `idle` is the snapshot before the first step, and `width` the most tasks in a round.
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
        check_crew(workers, executor)
        real_number("interval", interval, 0, 3600)
        self.workers, self.executor, self.interval = workers, executor, interval
        self._idle, self._width = idle, width
        self._pass: Pass[News, Result] = Pass(self._idle, after=None)

    @abstractmethod
    def _work(self, this: "Pass[News, Result]", crew: Crew) -> Result:
        """Loop over `_rounds`, leave each snapshot in `this.latest`, and return the result."""

    def _rounds(self, control: Control, is_over: Callable[[], bool]) -> Iterator[bool]:
        """Yield before each round whether it is a single step; pause or rest after it."""
        while not is_over():
            control.gate()
            began = time.monotonic()
            yield control.stepping
            if not is_over() and not control.pause_if_stepping() and self.interval:
                control.rest(began + self.interval - time.monotonic())

    def _reportable(self, error: BaseException) -> BaseException:
        """Return what to tell the user of an error that stopped the work."""
        return error

    def start(self) -> None:
        """Run, or go on after a pause."""
        self._pass.resume(self, stepping=False)

    def pause(self) -> None:
        """Stop within a few hundredths of a second. Nothing is lost."""
        self._pass.control.pause()

    def step(self) -> None:
        """Run the shortest possible round, or finish the one under way, and then pause."""
        self._pass.resume(self, stepping=True)

    def reset(self) -> None:
        """Go back to before the first step, with the same seed."""
        self._pass.control.close()
        self._pass = Pass(self._idle, after=self._pass)

    def close(self) -> None:
        """Stop for good. The threads end by themselves a moment later."""
        self._pass.control.close()

    def wait(self, timeout: float | None = None) -> bool:
        """Block until it is not running, and return True; or False after `timeout`."""
        deadline = None if timeout is None else time.monotonic() + timeout
        # Short waits let Ctrl-C through on every platform.
        while self._pass.status == "running":
            if deadline is not None and time.monotonic() >= deadline:
                return False
            self._pass.ended.wait(0.02)
        return True

    def snapshot(self) -> News:
        """Return the latest state. This never blocks, and may be called from any thread."""
        this = self._pass
        status = this.status  # read first, so that "finished" never comes with older news
        return replace(this.latest, status=status)

    def result(self) -> Result:
        """Wait for the result and return it. Raises whatever stopped the work."""
        self.wait()
        this = self._pass
        if this.latest.error is not None:
            raise this.latest.error
        if this.result is None:
            remedy = "reset() and start()" if this.control.closed else "start()"
            raise InputError(f"The {self._noun} is {this.status}, with no result. Call {remedy}.")
        return this.result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


class Pass(Generic[News, Result]):
    """One pass of the work from its first step, and the thread that leads it.

    Only that thread refers to the owner, so memory is freed as soon as the owner is dropped.
    """

    def __init__(self, idle: News, after: "Pass | None") -> None:
        self.control, self.ended = Control(), threading.Event()
        self.latest: News = idle
        self.result: Result | None = None
        self._thread: threading.Thread | None = None
        self.earlier: threading.Thread | None = (after._thread or after.earlier) if after else None
        self._starting = threading.Lock()

    @property
    def status(self) -> Status:
        if self.ended.is_set() and (self.result is not None or self.latest.error):
            return "failed" if self.result is None else "finished"
        if self.control.closed:
            return "closed"
        if self.control.running:
            return "running"
        return "paused" if self._thread else "idle"

    def resume(self, owner: Background[News, Result], stepping: bool) -> None:
        if self.control.closed:
            raise InputError(f"This {owner._noun} is closed. Call reset(), or make a new one.")
        self.control.resume(stepping)
        with self._starting:
            if self._thread is None:
                thread = threading.Thread(None, self._lead, "fiberscope", [owner], daemon=True)
                thread.start()
                self._thread = thread

    def _lead(self, owner: Background[News, Result]) -> None:
        _under_way.add(self)
        try:
            if self.earlier:
                self.earlier.join()  # it may share sinks and files with this pass
            crew = hire_crew(owner._width, owner.workers, owner.executor, self.control)
            with closing(crew):
                self.result = owner._work(self, crew)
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
    passes, deadline = list(_under_way), time.monotonic() + EXIT_SECONDS
    for each in passes:
        each.control.close()
    for each in passes:
        each.ended.wait(deadline - time.monotonic())
