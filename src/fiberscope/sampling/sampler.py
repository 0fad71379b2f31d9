"""The sampler that the library, the command line, the app and notebooks all drive."""

import time
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from statistics import median
from typing import Any

from fiberscope.errors import InputError, LimitError, Remedy
from fiberscope.files import PathLike
from fiberscope.limits import MAX_DRAWS, whole_number
from fiberscope.model import Model
from fiberscope.sampling.checkpoint import Checkpoint, job_to_resume
from fiberscope.sampling.handle import Handle, RunThread
from fiberscope.sampling.job import Job, plan_job
from fiberscope.sampling.memory import require_chain_memory, require_edge_room
from fiberscope.sampling.monitor import Monitor
from fiberscope.sampling.outputs import Outputs, plan_outputs
from fiberscope.sampling.run import Run
from fiberscope.sampling.snapshot import Snapshot
from fiberscope.sampling.state import RunState
from fiberscope.sampling.tasks import precompile
from fiberscope.sampling.workers import Workers
from fiberscope.storage.blocks import Sink

# A round is one segment of every chain. These bounds set how often news arrives, not what is drawn.
WATCHED_ROUND_WORK, UNWATCHED_ROUND_WORK = 20_000_000, 80_000_000
ROUND_POINTS = 8192
PACED_ROUNDS = 25


class Sampler(Handle[Snapshot, Run]):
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
    outputs: Outputs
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
        self.outputs = outputs = plan_outputs(job, keep, sinks, stream, overwrite, checkpoint)
        if outputs.checkpoint:
            has_seed = options.get("seed") is not None
            job = job_to_resume(outputs.checkpoint, job, has_seed, outputs.uses_draws)
        self.job = job
        self.watch = watch or job.request.draws is None

    def reset(self) -> None:
        """Go back to before the first step, with the same seed. Its files start over too."""
        self.close()
        if self._thread.result is not None:  # the stream is then its own
            self.outputs = replace(self.outputs, overwrite=True)
        super().reset()

    def result(self) -> Run:
        """Wait for the run and return it, converged or not. Raises whatever stopped it."""
        if self.job.request.draws is None:
            raise InputError("A sampler with draws=None never finishes. Read its snapshot().")
        return super().result()

    def _work(self, thread: RunThread[Snapshot, Run], workers: Workers) -> Run:
        job, outputs = self.job, self.outputs
        with ExitStack() as files:
            if workers.is_local:
                precompile(job.model)
            thread.stop_if_closed()
            thread.latest = replace(thread.latest, phase="starting")
            store = outputs.open_store(job.chains, files)
            sinks = (*outputs.sinks, store) if store else outputs.sinks
            checkpoint = None
            if outputs.checkpoint:
                checkpoint = Checkpoint(outputs.checkpoint, job, outputs.uses_draws)
                files.callback(checkpoint.close)
                state = checkpoint.begin(workers, sinks, thread.gate, thread.earlier is not None)
            else:
                state = RunState.begin(job, workers, sinks)
            self._advance(state, checkpoint, thread, workers)
            return outputs.finish(Run.of(state, store.blocks if store else None), thread.gate)

    def _advance(
        self, state: RunState, checkpoint: Checkpoint | None, thread: RunThread, workers: Workers
    ) -> None:
        monitor = Monitor(state) if self.watch else None
        thread.latest = _snapshot_of(state, 0, {})
        round_work = WATCHED_ROUND_WORK if self.watch else UNWATCHED_ROUND_WORK
        paces: deque[float] = deque(maxlen=PACED_ROUNDS)  # seconds for a point
        for stepping in self._rounds(thread, lambda: state.is_over):
            affordable = round_work // state.job.chains // state.stage.point_work
            points = 1 if stepping else max(1, min(affordable, int(self.batch)))
            stage, began = state.stage, time.monotonic()
            segments = state.run_round(workers, points)
            thread.stop_if_closed()  # the sinks may have a new owner by now
            figures = (monitor or state).absorb(segments)
            if checkpoint:
                checkpoint.save_if_due(state)
            paces.append((time.monotonic() - began) / segments[0].steps.size)
            if state.position == 0:
                paces.clear()
            figures = figures or {}
            if paces and stage.purpose == "sampling":  # a median, since a round may hold a pause
                figures["seconds_left"] = median(paces) * (state.stage.points - state.position)
            thread.latest = _snapshot_of(state, thread.latest.rounds + 1, figures)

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


def _snapshot_of(state: RunState, rounds: int, figures: dict[str, Any]) -> Snapshot:
    stage = state.stage
    return Snapshot(
        "running",
        "warm-up" if stage.is_warmup else "sampling",
        rounds=rounds,
        progress=None if stage.purpose == "endless" else state.position / stage.points,
        steps=state.chains[0].steps,
        draws=state.n_draws,
        thin=None if stage.is_warmup else stage.thin,
        gamma=state.gamma,
        **figures,
    )
