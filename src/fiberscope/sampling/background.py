"""The handle on work that goes on in the background, round by round."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, ClassVar, Generic, Self, TypeVar

from fiberscope.errors import InputError
from fiberscope.sampling.control import Cancelled, Control
from fiberscope.sampling.crew import Crew, check_crew, hire_crew
from fiberscope.sampling.snapshot import Status

News = TypeVar("News", bound=Any)  # a frozen dataclass with the fields `status` and `error`
Result = TypeVar("Result")


class Background(ABC, Generic[News, Result]):
    """Work that can start, pause, step, reset and close. A subclass says what the work is.

    `idle` is the snapshot before the first step, and `width` the most tasks in a round.
    """

    _noun: ClassVar[str]

    def __init__(
        self, idle: News, width: int, workers: int | None, executor: Any, interval: float
    ) -> None:
        check_crew(workers, executor)
        self.workers, self.executor, self.interval = workers, executor, interval
        self._idle, self._width = idle, width
        self._pass: Pass[News, Result] = Pass(self, after=None)

    @abstractmethod
    def _work(self, this: "Pass[News, Result]", crew: Crew) -> Result:
        """Loop over `this.rounds`, leave each snapshot in `this.latest`, and return the result."""

    def start(self) -> None:
        """Run, or go on after a pause."""
        self._pass.resume(stepping=False)

    def pause(self) -> None:
        """Stop within a few hundredths of a second. Nothing is lost."""
        self._pass.control.pause()

    def step(self) -> None:
        """Run the shortest possible round, or finish the one under way, and then pause."""
        self._pass.resume(stepping=True)

    def reset(self) -> None:
        """Go back to before the first step, with the same seed."""
        self._pass.control.close()
        self._pass = Pass(self, after=self._pass)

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
            raise InputError(
                f"The {self._noun} is {this.status}, so it has no result. Call start()."
            )
        return this.result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


class Pass(Generic[News, Result]):
    """One pass of the work from its first step, and the thread that leads it."""

    def __init__(self, owner: Background[News, Result], after: "Pass | None") -> None:
        self.control, self.ended = Control(), threading.Event()
        self.latest: News = owner._idle
        self.result: Result | None = None
        self._owner = owner
        self._thread = threading.Thread(target=self._lead, name="fiberscope", daemon=True)
        self._earlier: threading.Thread | None = None
        if after:
            self._earlier = after._thread if after._thread.ident else after._earlier
        self._starting = threading.Lock()

    @property
    def status(self) -> Status:
        if self.ended.is_set() and (self.result is not None or self.latest.error):
            return "failed" if self.result is None else "finished"
        if self.control.closed:
            return "closed"
        if self.control.running:
            return "running"
        return "paused" if self._thread.ident else "idle"

    def resume(self, stepping: bool) -> None:
        if self.control.closed:
            raise InputError(
                f"This {self._owner._noun} is closed. Call reset(), or make a new one."
            )
        self.control.resume(stepping)
        with self._starting:
            if not self._thread.ident:
                self._thread.start()

    def rounds(self, is_over: Callable[[], bool]) -> Iterator[bool]:
        """Yield before each round whether it is a single step; pause or rest after it."""
        control = self.control
        while not is_over():
            control.gate()
            began = time.monotonic()
            yield control.stepping
            if control.stepping and not is_over():
                control.pause()
            elif self._owner.interval:
                control.rest(began + self._owner.interval - time.monotonic())

    def _lead(self) -> None:
        owner = self._owner
        if self._earlier:
            self._earlier.join()  # it may share sinks with this pass
        crew = hire_crew(owner._width, owner.workers, owner.executor, self.control)
        try:
            self.result = owner._work(self, crew)
        except Cancelled:
            pass
        except Exception as error:
            self.latest = replace(self.latest, error=error)
        finally:
            self.ended.set()
            crew.close()
