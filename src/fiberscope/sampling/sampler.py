"""The sampler that the library, the command line, the app and notebooks all drive."""

import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any, Self

from fiberscope.errors import InputError
from fiberscope.limits import MAX_DRAWS, whole_number
from fiberscope.model import Model
from fiberscope.sampling.block import Sink
from fiberscope.sampling.control import Cancelled, Control
from fiberscope.sampling.course import Course
from fiberscope.sampling.crew import Crew, check_crew, hire_crew
from fiberscope.sampling.job import plan_job
from fiberscope.sampling.monitor import Monitor
from fiberscope.sampling.precompile import precompile
from fiberscope.sampling.run import Run
from fiberscope.sampling.snapshot import Snapshot, Status
from fiberscope.sampling.store import MemoryStore, require_memory

# A round is one leg of every chain. These bounds set how often news arrives, not what is drawn.
WATCHED_ROUND_WORK, UNWATCHED_ROUND_WORK = 16_000_000, 80_000_000
ROUND_POINTS = 8192


class Sampler:
    """Runs chains in the background. It can start, pause, step, reset and close.

    Parameters
    ----------
    model : Model
    **options
        `draws`, `chains`, `seed`, `kernel`, `warmup`, `thin`, `start`, `effort` and `statistics`, as
        in `sample`. With `draws=None` it samples until closed and keeps no draws.
    workers, executor
        As in `sample`.
    keep : bool
        Whether the run keeps its draws in memory.
    sinks : sequence of Sink
        Objects that are handed the draws as they are made.
    watch : bool
        Whether snapshots carry traces, counters and verdicts. Always so with `draws=None`.
    batch, interval
        To slow a run for the eye: the most points per chain in a round, and the least seconds that
        a round takes. Neither changes the draws, and both attributes may be set while it runs.

    Examples
    --------
    >>> with Sampler(Model([2, 2], [2, 2], n_edges=2), seed=1) as sampler:
    ...     sampler.start()
    ...     run = sampler.result()
    >>> run.converged
    True
    """

    def __init__(
        self,
        model: Model,
        *,
        workers: int | None = None,
        executor: Any = None,
        keep: bool = True,
        sinks: Sequence[Sink] = (),
        watch: bool = False,
        batch: int = ROUND_POINTS,
        interval: float = 0.0,
        **options: Any,
    ) -> None:
        self.job = plan_job(model, **options)
        check_crew(workers, executor)
        self.workers, self.executor, self.sinks = workers, executor, tuple(sinks)
        self.keep = keep and self.job.draws is not None
        self.watch = watch or self.job.draws is None
        self.batch, self.interval = whole_number("batch", batch, 1, MAX_DRAWS), interval
        if self.keep and self.job.draws:
            require_memory(model, self.job.draws * self.job.chains)
        self._session = _Session(self, after=None)

    def start(self) -> None:
        """Run, or go on after a pause."""
        self._session.resume(stepping=False)

    def pause(self) -> None:
        """Stop within a few hundredths of a second. Nothing is lost."""
        self._session.control.pause()

    def step(self) -> None:
        """Record one more point in each chain, or finish the round under way, and then pause."""
        self._session.resume(stepping=True)

    def reset(self) -> None:
        """Go back to before the first step, with the same seed."""
        self._session.control.close()
        self._session = _Session(self, after=self._session)

    def close(self) -> None:
        """Stop for good. The threads end by themselves a moment later."""
        self._session.control.close()

    def wait(self, timeout: float | None = None) -> bool:
        """Block until the sampler is not running, and return True; or False after `timeout`."""
        deadline = None if timeout is None else time.monotonic() + timeout
        # Short waits let Ctrl-C through on every platform.
        while self._session.status == "running":
            if deadline is not None and time.monotonic() >= deadline:
                return False
            self._session.ended.wait(0.02)
        return True

    def snapshot(self) -> Snapshot:
        """Return the latest state. This never blocks, and may be called from any thread."""
        session = self._session
        return replace(session.latest, status=session.status)

    def result(self) -> Run:
        """Wait for the run and return it, converged or not. Raises whatever stopped it."""
        if self.job.draws is None:
            raise InputError("A sampler with draws=None never finishes. Read its snapshot().")
        self.wait()
        session = self._session
        if session.latest.error is not None:
            raise session.latest.error
        if session.run is None:
            raise InputError(f"The sampler is {session.status}, so it has no result. Call start().")
        return session.run

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


class _Session:
    """One pass of a sampler from its first step, and the thread that leads it."""

    def __init__(self, sampler: Sampler, after: "_Session | None") -> None:
        self.control, self.ended = Control(), threading.Event()
        self.latest = Snapshot("idle", "compiling")
        self.run: Run | None = None
        self._sampler = sampler
        self._thread = threading.Thread(target=self._lead, name="fiberscope", daemon=True)
        self._earlier = after and (after._thread if after._thread.ident else after._earlier)
        self._starting = threading.Lock()

    @property
    def status(self) -> Status:
        if self.ended.is_set() and (self.run or self.latest.error):
            return "finished" if self.run else "failed"
        if self.control.closed:
            return "closed"
        if self.control.running:
            return "running"
        return "paused" if self._thread.ident else "idle"

    def resume(self, stepping: bool) -> None:
        if self.control.closed:
            raise InputError("This sampler is closed. Call reset(), or make a new one.")
        self.control.resume(stepping)
        with self._starting:
            if not self._thread.ident:
                self._thread.start()

    def _lead(self) -> None:
        sampler = self._sampler
        if self._earlier:
            self._earlier.join()  # it shares the sinks
        crew = hire_crew(sampler.job.chains, sampler.workers, sampler.executor, self.control)
        try:
            self._follow_course(crew)
        except Cancelled:
            pass
        except Exception as error:
            self.latest = replace(self.latest, error=error)
        finally:
            self.ended.set()
            crew.close()

    def _follow_course(self, crew: Crew) -> None:
        sampler, control, job = self._sampler, self.control, self._sampler.job
        # The check's library takes a second to import; the chains need not wait for it.
        threading.Thread(target=import_module, args=["arviz_stats.base"], daemon=True).start()
        if crew.is_local:
            precompile()
        self.latest = replace(self.latest, phase="starting")
        store = MemoryStore(job.chains)
        course = Course.begin(job, crew, (*sampler.sinks, *[store] * sampler.keep))
        monitor = Monitor(course) if sampler.watch else None
        self._publish(course, 0, {})
        round_work = WATCHED_ROUND_WORK if sampler.watch else UNWATCHED_ROUND_WORK
        while not course.is_over:
            control.gate()
            began, stepping = time.monotonic(), control.stepping
            affordable = max(1, round_work // job.chains // course.stage.point_work)
            legs = course.run_round(crew, 1 if stepping else min(affordable, sampler.batch))
            figures = monitor.absorb(legs) if monitor else course.absorb(legs)
            self._publish(course, self.latest.rounds + 1, figures or {})
            if control.stepping and not course.is_over:
                control.pause()
            elif sampler.interval:
                control.rest(began + sampler.interval - time.monotonic())
        self.run = Run.of(course, store.blocks if sampler.keep else None)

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
