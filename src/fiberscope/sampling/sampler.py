"""The sampler that the library, the command line, the app and notebooks all drive."""

import sys
import threading
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

from fiberscope.errors import InputError, LimitError, Remedy
from fiberscope.files import PathLike
from fiberscope.limits import MAX_DRAWS, whole_number
from fiberscope.model import Model
from fiberscope.sampling.background import Background, Pass
from fiberscope.sampling.block import Sink
from fiberscope.sampling.course import Course
from fiberscope.sampling.crew import Crew
from fiberscope.sampling.job import Job, plan_job
from fiberscope.sampling.keeping import Keeper, Keeping, plan_keeping
from fiberscope.sampling.memory import require_chain_memory, require_edge_room
from fiberscope.sampling.monitor import Monitor
from fiberscope.sampling.precompile import precompile
from fiberscope.sampling.run import Run
from fiberscope.sampling.snapshot import Snapshot
from fiberscope.sampling.storage.checkpoint import job_to_resume

# A round is one leg of every chain. These bounds set how often news arrives, not what is drawn.
WATCHED_ROUND_WORK, UNWATCHED_ROUND_WORK = 20_000_000, 80_000_000
ROUND_POINTS = 8192
CHECK_LIBRARY = "arviz_stats.base"


class Sampler(Background[Snapshot, Run]):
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
    watch: bool
    batch: int
    _noun = "sampler"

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
        require_edge_room(model)
        if executor is None:
            require_chain_memory(model, job.chains, "chains")
        super().__init__(Snapshot("idle", "compiling"), job.chains, workers, executor, interval)
        self.batch = whole_number("batch", batch, 1, MAX_DRAWS)
        self.keeping = keeping = plan_keeping(job, keep, sinks, stream, overwrite, checkpoint)
        if keeping.checkpoint:
            has_seed = options.get("seed") is not None
            job = job_to_resume(keeping.checkpoint, job, has_seed, keeping.uses_draws)
        self.job = job
        self.watch = watch or job.draws is None

    def reset(self) -> None:
        """Go back to before the first step, with the same seed. Its files start over too."""
        self.close()
        self.keeping = self.keeping.afresh(has_streamed=self._pass.result is not None)
        super().reset()

    def result(self) -> Run:
        """Wait for the run and return it, converged or not. Raises whatever stopped it."""
        if self.job.draws is None:
            raise InputError("A sampler with draws=None never finishes. Read its snapshot().")
        return super().result()

    def _work(self, this: Pass[Snapshot, Run], crew: Crew) -> Run:
        control, job = this.control, self.job
        with Keeper(job, self.keeping, control.gate) as keeper:
            if crew.is_local:
                if not self.watch:
                    _import_check_library()
                precompile()
            control.stop_if_closed()
            this.latest = replace(this.latest, phase="starting")
            course = keeper.begin(crew, afresh=this.earlier is not None)
            monitor = Monitor(course) if self.watch else None
            this.latest = _snapshot_of(course, 0, {})
            round_work = WATCHED_ROUND_WORK if self.watch else UNWATCHED_ROUND_WORK
            for stepping in self._rounds(control, lambda: course.is_over):
                affordable = round_work // job.chains // course.stage.point_work
                points = 1 if stepping else max(1, min(affordable, int(self.batch)))
                legs = course.run_round(crew, points)
                control.stop_if_closed()  # the sinks may have a new owner by now
                figures = (monitor or course).absorb(legs)
                keeper.after_round(course)
                this.latest = _snapshot_of(course, this.latest.rounds + 1, figures or {})
                if crew.is_local and this.latest.rounds == 1:
                    _import_check_library()  # a view gets its first picture before this
            return keeper.finish(course)

    def _reportable(self, error: BaseException) -> BaseException:
        if isinstance(error, MemoryError):
            return LimitError(
                "The run ran out of memory. Use fewer chains or draws, or keep the draws on disk "
                "with ",
                Remedy(stream="run.nc"),
                ".",
            )
        if isinstance(error, Exception):
            return error
        return InputError(f"A statistic or a sink stopped the run by raising {error!r}.")


def _import_check_library() -> None:
    """Begin an import that takes a second, so that the chains need not wait for it.

    Never do so beside a process pool: forked during an import, its workers could hang.
    """
    if CHECK_LIBRARY not in sys.modules:
        threading.Thread(None, import_module, args=[CHECK_LIBRARY], daemon=True).start()


def _snapshot_of(course: Course, rounds: int, figures: dict[str, Any]) -> Snapshot:
    stage = course.stage
    return Snapshot(
        "running",
        "warm-up" if stage.is_warmup else "sampling",
        rounds=rounds,
        progress=None if stage.purpose == "endless" else course.position / stage.points,
        steps=course.chains[0].walker.steps,
        draws=course.n_draws,
        thin=None if stage.is_warmup else stage.thin,
        **figures,
    )
