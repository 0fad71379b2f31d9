"""Where a run's draws and progress go: memory, a stream on disk, a checkpoint, users' sinks."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from fiberscope.errors import InputError
from fiberscope.files import PathLike, output_path
from fiberscope.sampling.job import Job
from fiberscope.sampling.memory import require_disk, require_memory
from fiberscope.sampling.run import Run, load
from fiberscope.storage.blocks import Sink
from fiberscope.storage.saving import netcdf_path, save_run
from fiberscope.storage.stores import MemoryStore, Spool

STREAM_COPIES = 2.3  # the spool, and the slightly larger file that is made from it


@dataclass(frozen=True)
class Outputs:
    """The checked choices. None of them changes what is drawn."""

    keep: bool
    sinks: tuple[Sink, ...]
    stream: Path | None
    overwrite: bool
    checkpoint: Path | None

    @property
    def uses_draws(self) -> bool:
        return self.keep or bool(self.sinks)

    def open_store(self, chains: int, files: ExitStack) -> MemoryStore | Spool | None:
        """Return the sink that keeps the draws, if they are kept."""
        if self.stream:
            return files.enter_context(closing(Spool(chains, self.stream)))
        return MemoryStore(chains) if self.keep else None

    def finish(self, run: Run, gate: Callable[[], None]) -> Run:
        """Save a streamed run, and return it with its draws in that file."""
        if self.stream is None:
            return run
        save_run(run, self.stream, self.overwrite, gate)
        return replace(run, blocks=load(self.stream).blocks)


def plan_outputs(
    job: Job,
    keep: bool,
    sinks: Sequence[Sink],
    stream: PathLike | None,
    overwrite: bool,
    checkpoint: PathLike | None,
) -> Outputs:
    """Check the arguments of `sample`, and refuse a run that would not fit."""
    if not isinstance(sinks, Sequence) or not all(map(_is_sink, sinks)):
        raise InputError("sinks must be a list of objects with the methods restart() and add().")
    if job.request.draws is None:
        if stream is not None or checkpoint is not None:
            raise InputError("stream and checkpoint need a run that ends. Give a number of draws.")
        return Outputs(False, tuple(sinks), None, False, None)
    if stream is not None and not keep:
        raise InputError("stream keeps the draws on disk, but keep=False drops them. Choose one.")
    outputs = Outputs(
        bool(keep),
        tuple(sinks),
        None if stream is None else netcdf_path(stream, overwrite),
        overwrite,
        None if checkpoint is None else output_path(checkpoint, overwrite=True),
    )
    model, n_draws = job.model, job.request.draws * job.chains
    require_memory(model, n_draws, len(job.columns), keep and stream is None)
    if outputs.stream:
        if outputs.stream == outputs.checkpoint:
            raise InputError(f"stream and checkpoint are both {stream}. Give them different names.")
        require_disk(model, n_draws, outputs.stream, STREAM_COPIES)
    if outputs.checkpoint and outputs.uses_draws and not outputs.checkpoint.exists():
        require_disk(model, n_draws, outputs.checkpoint, 1)
    return outputs


def _is_sink(sink: object) -> bool:
    return all(callable(getattr(sink, method, None)) for method in ("restart", "add"))
