"""Where a run's draws and progress go: memory, a stream on disk, a checkpoint, users' sinks."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from fiberscope.errors import InputError
from fiberscope.files import PathLike, output_path
from fiberscope.sampling.block import Sink
from fiberscope.sampling.course import Course
from fiberscope.sampling.crew import Crew
from fiberscope.sampling.job import Job
from fiberscope.sampling.memory import require_disk, require_memory
from fiberscope.sampling.run import Run
from fiberscope.sampling.storage.checkpoint import Checkpoint
from fiberscope.sampling.storage.loading import load
from fiberscope.sampling.storage.saving import netcdf_path, save_run
from fiberscope.sampling.storage.spool import Spool
from fiberscope.sampling.store import MemoryStore

STREAM_COPIES = 2.3  # the spool, and the slightly larger file that is made from it


@dataclass(frozen=True)
class Keeping:
    """The checked choices. None of them changes what is drawn."""

    keep: bool
    sinks: tuple[Sink, ...]
    stream: Path | None
    overwrite: bool
    checkpoint: Path | None

    @property
    def uses_draws(self) -> bool:
        return self.keep or bool(self.sinks)

    def afresh(self, has_streamed: bool) -> "Keeping":
        """Return the choices for a new pass, which may replace the stream of the one before."""
        return replace(self, overwrite=self.overwrite or has_streamed)


def plan_keeping(
    job: Job,
    keep: bool,
    sinks: Sequence[Sink],
    stream: PathLike | None,
    overwrite: bool,
    checkpoint: PathLike | None,
) -> Keeping:
    """Check the arguments of `sample`, and refuse a run that would not fit."""
    if not isinstance(sinks, Sequence) or not all(map(_is_sink, sinks)):
        raise InputError("sinks must be a list of objects with the methods restart() and add().")
    if job.draws is None:
        if stream is not None or checkpoint is not None:
            raise InputError("stream and checkpoint need a run that ends. Give a number of draws.")
        return Keeping(False, tuple(sinks), None, False, None)
    if stream is not None and not keep:
        raise InputError("stream keeps the draws on disk, but keep=False drops them. Choose one.")
    keeping = Keeping(
        bool(keep),
        tuple(sinks),
        None if stream is None else netcdf_path(stream, overwrite),
        overwrite,
        None if checkpoint is None else output_path(checkpoint, overwrite=True),
    )
    model, n_draws = job.model, job.draws * job.chains
    require_memory(model, n_draws, len(job.columns), keep and stream is None)
    if keeping.stream:
        if keeping.stream == keeping.checkpoint:
            raise InputError(f"stream and checkpoint are both {stream}. Give them different names.")
        require_disk(model, n_draws, keeping.stream, STREAM_COPIES)
    if keeping.checkpoint and keeping.uses_draws and not keeping.checkpoint.exists():
        require_disk(model, n_draws, keeping.checkpoint, 1)
    return keeping


def _is_sink(sink: object) -> bool:
    return all(callable(getattr(sink, method, None)) for method in ("restart", "add"))


class Keeper(ExitStack):
    """Carries out a Keeping for one pass. Leaving its context closes the files."""

    def __init__(self, job: Job, keeping: Keeping, gate: Callable[[], None]) -> None:
        super().__init__()
        self._job, self._keeping, self._gate = job, keeping, gate
        self._store: MemoryStore | Spool | None = None
        self._checkpoint: Checkpoint | None = None

    def begin(self, crew: Crew, afresh: bool) -> Course:
        """Start the chains, or take them up from the checkpoint unless `afresh`."""
        job, keeping = self._job, self._keeping
        if keeping.stream:
            self._store = self.enter_context(closing(Spool(job.chains, keeping.stream)))
        elif keeping.keep:
            self._store = MemoryStore(job.chains)
        sinks = (*keeping.sinks, self._store) if self._store else keeping.sinks
        if keeping.checkpoint is None:
            return Course.begin(job, crew, sinks)
        self._checkpoint = Checkpoint(keeping.checkpoint, job, keeping.uses_draws)
        self.callback(self._checkpoint.close)
        return self._checkpoint.begin(crew, sinks, self._gate, afresh)

    def after_round(self, course: Course) -> None:
        if self._checkpoint:
            self._checkpoint.save_if_due(course)

    def finish(self, course: Course) -> Run:
        run, stream = (
            Run.of(course, self._store.blocks if self._store else None),
            self._keeping.stream,
        )
        if stream is None:
            return run
        save_run(run, stream, self._keeping.overwrite, self._gate)
        return replace(run, blocks=load(stream).blocks)
