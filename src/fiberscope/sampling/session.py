"""One pass of a sampler from its first step, and the thread that leads it."""

from __future__ import annotations

import atexit
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

from fiberscope.errors import InputError, LimitError
from fiberscope.sampling.control import Cancelled, Control
from fiberscope.sampling.course import Course
from fiberscope.sampling.crew import Crew, hire_crew
from fiberscope.sampling.keeping import Keeper
from fiberscope.sampling.monitor import Monitor
from fiberscope.sampling.precompile import precompile
from fiberscope.sampling.run import Run
from fiberscope.sampling.snapshot import Snapshot, Status

if TYPE_CHECKING:
    from fiberscope.sampling.sampler import Sampler

# A round is one leg of every chain. These bounds set how often news arrives, not what is drawn.
WATCHED_ROUND_WORK, UNWATCHED_ROUND_WORK = 16_000_000, 80_000_000
EXIT_SECONDS = 0.5
CHECK_LIBRARY = "arviz_stats.base"

_under_way: set[Session] = set()


class Session:
    """Only its thread refers to the sampler, so a dropped run is freed at once."""

    def __init__(self, after: Session | None) -> None:
        self.control, self.ended = Control(), threading.Event()
        self.latest = Snapshot("idle", "compiling")
        self.run: Run | None = None
        self._thread: threading.Thread | None = None
        self._earlier: threading.Thread | None = (
            (after._thread or after._earlier) if after else None
        )
        self._starting = threading.Lock()

    @property
    def status(self) -> Status:
        if self.ended.is_set() and (self.run or self.latest.error):
            return "finished" if self.run else "failed"
        if self.control.closed:
            return "closed"
        if self.control.running:
            return "running"
        return "paused" if self._thread else "idle"

    def resume(self, sampler: Sampler, stepping: bool) -> None:
        if self.control.closed:
            raise InputError("This sampler is closed. Call reset(), or make a new one.")
        self.control.resume(stepping)
        with self._starting:
            if self._thread is None:
                thread = threading.Thread(None, self._lead, "fiberscope", [sampler], daemon=True)
                thread.start()
                self._thread = thread

    def _lead(self, sampler: Sampler) -> None:
        _under_way.add(self)
        try:
            if self._earlier:
                self._earlier.join()  # it shares the sinks and the files
            job, control = sampler.job, self.control
            crew = hire_crew(job.chains, sampler.workers, sampler.executor, control)
            with closing(crew), Keeper(job, sampler.keeping, control.gate) as keeper:
                self.run = self._follow_course(sampler, crew, keeper)
        except Cancelled:
            pass
        except BaseException as error:
            self.latest = replace(self.latest, error=_reportable(error))
        finally:
            self.ended.set()
            _under_way.discard(self)

    def _follow_course(self, sampler: Sampler, crew: Crew, keeper: Keeper) -> Run:
        control, job = self.control, sampler.job
        if crew.is_local:
            # The check's library takes a second to import, and the chains need not wait for it.
            # A process pool is left alone: if it forked during an import, its workers could hang.
            if CHECK_LIBRARY not in sys.modules:
                threading.Thread(target=import_module, args=[CHECK_LIBRARY], daemon=True).start()
            precompile()
        control.stop_if_closed()
        self.latest = replace(self.latest, phase="starting")
        course = keeper.begin(crew, afresh=self._earlier is not None)
        monitor = Monitor(course) if sampler.watch else None
        self._publish(course, 0, {})
        round_work = WATCHED_ROUND_WORK if sampler.watch else UNWATCHED_ROUND_WORK
        while not course.is_over:
            control.gate()
            began = time.monotonic()
            affordable = round_work // job.chains // course.stage.point_work
            points = 1 if control.stepping else max(1, min(affordable, int(sampler.batch)))
            legs = course.run_round(crew, points)
            control.stop_if_closed()  # the sinks may have a new owner by now
            figures = (monitor or course).absorb(legs)
            keeper.after_round(course)
            self._publish(course, self.latest.rounds + 1, figures or {})
            if not course.is_over and not control.pause_if_stepping() and sampler.interval:
                control.rest(began + sampler.interval - time.monotonic())
        return keeper.finish(course)

    def _publish(self, course: Course, rounds: int, figures: dict[str, Any]) -> None:
        stage = course.stage
        self.latest = Snapshot(
            "running",
            "warm-up" if stage.is_warmup else "sampling",
            rounds=rounds,
            progress=None if stage.purpose == "endless" else course.position / stage.points,
            steps=course.chains[0].walker.steps,
            draws=course.n_draws,
            thin=None if stage.is_warmup else stage.thin,
            **figures,
        )


def _reportable(error: BaseException) -> Exception:
    if isinstance(error, MemoryError):
        return LimitError(
            "The run ran out of memory. Use fewer chains or draws, or keep the draws on disk with "
            "stream='run.nc'."
        )
    if isinstance(error, Exception):
        return error
    return InputError(f"A statistic or a sink stopped the run by raising {error!r}. Remove that.")


@atexit.register
def _stop_all() -> None:
    """Let the threads close their files before the interpreter goes."""
    sessions, deadline = list(_under_way), time.monotonic() + EXIT_SECONDS
    for session in sessions:
        session.control.close()
    for session in sessions:
        session.ended.wait(deadline - time.monotonic())
