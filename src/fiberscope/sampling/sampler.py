"""The sampler that the library, the command line, the app and notebooks all drive."""

import time
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Self

from fiberscope.errors import InputError
from fiberscope.files import PathLike
from fiberscope.limits import MAX_DRAWS, whole_number
from fiberscope.model import Model
from fiberscope.sampling.block import Sink
from fiberscope.sampling.crew import check_crew
from fiberscope.sampling.job import Job, plan_job
from fiberscope.sampling.keeping import Keeping, plan_keeping
from fiberscope.sampling.run import Run
from fiberscope.sampling.session import Session
from fiberscope.sampling.snapshot import Snapshot
from fiberscope.sampling.storage.checkpoint import job_to_resume

ROUND_POINTS = 8192


class Sampler:
    """Runs chains in the background. It can start, pause, step, reset and close.

    Parameters
    ----------
    model : Model
    **options
        `draws`, `chains`, `seed`, `kernel`, `warmup`, `thin`, `start`, `effort` and `statistics`,
        as in `sample`. With `draws=None` it samples until closed and keeps no draws.
    workers, executor, stream, overwrite, checkpoint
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

    job: Job
    keeping: Keeping
    workers: int | None
    executor: Any
    watch: bool
    batch: int
    interval: float
    _session: Session

    def __init__(
        self,
        model: Model,
        *,
        workers: int | None = None,
        executor: Any = None,
        keep: bool = True,
        sinks: Sequence[Sink] = (),
        stream: PathLike | None = None,
        overwrite: bool = False,
        checkpoint: PathLike | None = None,
        watch: bool = False,
        batch: int = ROUND_POINTS,
        interval: float = 0.0,
        **options: Any,
    ) -> None:
        for name in options.keys() - plan_job.__kwdefaults__.keys():  # type: ignore[union-attr]
            raise InputError(f"A Sampler has no option {name!r}. See help(fiberscope.Sampler).")
        job = plan_job(model, **options)
        check_crew(workers, executor)
        if not isinstance(interval, Real) or not 0 <= float(interval) <= 3600:
            raise InputError(f"interval must be from 0 to 3,600 seconds, not {interval!r}.")
        self.batch, self.interval = whole_number("batch", batch, 1, MAX_DRAWS), interval
        self.keeping = keeping = plan_keeping(job, keep, sinks, stream, overwrite, checkpoint)
        if keeping.checkpoint:
            has_seed = options.get("seed") is not None
            job = job_to_resume(keeping.checkpoint, job, has_seed, keeping.uses_draws)
        self.job, self.workers, self.executor = job, workers, executor
        self.keep, self.sinks = keeping.keep, keeping.sinks
        self.watch = watch or job.draws is None
        self._session = Session(after=None)

    def start(self) -> None:
        """Run, or go on after a pause."""
        self._session.resume(self, stepping=False)

    def pause(self) -> None:
        """Stop within a few hundredths of a second. Nothing is lost."""
        self._session.control.pause()

    def step(self) -> None:
        """Record one more point in each chain, or finish the round under way, and then pause."""
        self._session.resume(self, stepping=True)

    def reset(self) -> None:
        """Go back to before the first step, with the same seed. Its files start over too."""
        self._session.control.close()
        self.keeping = self.keeping.afresh(has_streamed=self._session.run is not None)
        self._session = Session(after=self._session)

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
            remedy = "reset() and start()" if session.control.closed else "start()"
            raise InputError(f"The sampler is {session.status}, with no result. Call {remedy}.")
        return session.run

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()
