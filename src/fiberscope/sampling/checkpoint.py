"""Saving a run as it goes, so that the same call can take it up again.

The journal holds the call's arguments, the state of the chains, and a log of the present stage's
draws and trace. The log only grows, so each save costs as much as what is new.
"""

import hashlib
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from fiberscope import __version__
from fiberscope.diagnostics.attractors import SKETCH_SIZE
from fiberscope.diagnostics.convergence import Convergence, Stillness
from fiberscope.kernels.chain import Chain
from fiberscope.limits import MAX_DRAWS, MAX_STEPS, whole_number
from fiberscope.model import Edges
from fiberscope.sampling.job import Job, checked_seed
from fiberscope.sampling.measuring import Entries, measure
from fiberscope.sampling.state import RunState, planned_entries
from fiberscope.sampling.stillness import FORCED
from fiberscope.sampling.trace import StageTrace
from fiberscope.sampling.workers import Workers
from fiberscope.storage.blocks import Block, Sink
from fiberscope.storage.checks import FileRefused, checked_block, integers, require
from fiberscope.storage.journal import REMEDY, Entry, Journal
from fiberscope.tuning.constants import MOST_RUNGS
from fiberscope.tuning.stage import BATCHES, Pace, Stage

ARGUMENTS, STATE, FIRST_LOG = range(3)
# The clock decides only when to save, never what is drawn.
SAVE_SECONDS, RUN_PER_SAVE = 2.0, 20


def job_to_resume(path: Path, job: Job, has_seed: bool, with_draws: bool) -> Job:
    """Return the job, with the checkpoint's seed if it has none; or refuse another call's file."""
    if not _is_begun(path):
        return job
    with closing(Journal(path)) as journal, journal.reading():
        if not has_seed:
            job = replace(job, seed=checked_seed(journal.read(ARGUMENTS).facts["seed"]))
        _require_same_call(journal, _arguments(job, with_draws))
    return job


class Checkpoint:
    """An open checkpoint. It is a sink too, and then keeps the draws for the other sinks."""

    def __init__(self, path: Path, job: Job, with_draws: bool) -> None:
        self._job, self._with_draws = job, with_draws
        self._arguments = _arguments(job, with_draws)
        self._path = path
        self._journal: Journal
        self._is_open = False
        self._log_end, self._logged_points, self._due = FIRST_LOG, 0, 0.0

    def begin(
        self, workers: Workers, sinks: Sequence[Sink], gate: Callable[[], None], afresh: bool
    ) -> RunState:
        """Return the saved state, with its draws handed to the sinks again; or a new one."""
        if _is_begun(self._path):
            self._open()
            if not afresh and self._journal.read(ARGUMENTS).facts["has_state"]:
                return self._resume(workers, sinks, gate)
        else:
            Journal.create(self._path, Entry(self._arguments | {"has_state": False}, {}))
            self._open()
        self._journal.write(ARGUMENTS, Entry(self._arguments | {"has_state": True}, {}))
        state = RunState.begin(self._job, workers, (*sinks, self))
        self.save_if_due(state)
        return state

    def restart(self) -> None:
        self._journal.forget_from(FIRST_LOG)
        self._log_end, self._logged_points = FIRST_LOG, 0

    def add(self, chain: int, block: Block) -> None:
        if self._with_draws:
            self._log(Entry({"chain": chain}, block._asdict()))

    def save_if_due(self, state: RunState) -> None:
        """Save the state, if it is where it can be saved and the last save is long enough ago."""
        began = time.monotonic()
        if not (state.is_over or (state.is_parked and began >= self._due)):
            return
        self._log(
            Entry({}, {"trace": state.record.values[:, self._logged_points : state.position]})
        )
        self._logged_points = state.position
        self._journal.write(STATE, _entry_of(state, self._log_end))
        self._journal.commit()
        ended = time.monotonic()
        self._due = ended + max(SAVE_SECONDS, RUN_PER_SAVE * (ended - began))

    def close(self) -> None:
        if self._is_open:
            self._journal.close()

    def _open(self) -> None:
        self._journal, self._is_open = Journal(self._path), True
        _require_same_call(self._journal, self._arguments)

    def _log(self, entry: Entry) -> None:
        self._journal.write(self._log_end, entry)
        self._log_end += 1

    def _resume(
        self, workers: Workers, sinks: Sequence[Sink], gate: Callable[[], None]
    ) -> RunState:
        journal, model = self._journal, self._job.model
        entry, entries = journal.read(STATE), planned_entries(self._job, workers)
        saved, labels = entry.facts.get("entries", {}), _label_digests(entries)
        for name in self._job.statistics:
            if saved.get(name) != labels.get(name):
                raise self._another_function(name)
        with journal.reading():
            state = _state_of(self._job, entry, (*sinks, self), entries)
            self._log_end = int(entry.facts["log_end"])
        for sink in sinks:
            sink.restart()
        record = state.record
        for number in range(FIRST_LOG, self._log_end):
            gate()
            facts, arrays = journal.read(number)
            with journal.reading():
                if "trace" in arrays:
                    record.extend(arrays["trace"])
                    continue
                chain = whole_number("chain", facts["chain"], 0, self._job.chains - 1)
                block = Block(**arrays)
                block = checked_block(model, block.edges(model), np.diff(block.starts))
            for sink in sinks:
                sink.add(chain, block)
        with journal.reading():
            require(record.filled == state.position, "the trace is cut short")
        self._logged_points = state.position
        self._require_same_statistics(state, workers)
        return state

    def _require_same_statistics(self, state: RunState, workers: Workers) -> None:
        """A function can be edited and keep its name, so measure the last saved tables again."""
        if not self._job.statistics or state.stage.is_warmup or not state.position:
            return
        calls = [(chain, state.entries) for chain in state.chains]
        repeats = state.record.by_name(np.array(workers.run(_measure_twice, self._job, calls)))
        for name in self._job.statistics:
            now, again = repeats[name].swapaxes(0, 1)
            is_random = not np.array_equal(now, again, equal_nan=True)
            then = state.record.trace[name][:, -1]
            if not is_random and not np.allclose(now, then, 1e-9, 0, equal_nan=True):
                raise self._another_function(name)

    def _another_function(self, name: str) -> FileRefused:
        return FileRefused(
            f"The checkpoint {self._path} was made with another function as the statistic "
            f"{name!r}. {REMEDY}"
        )


def _measure_twice(job: Job, chain: Chain, entries: Entries, gate: object = None) -> list[Any]:
    """Return two rows of the trace, with only the statistics filled in."""
    network, skipped = chain.network(), np.zeros(len(job.columns) - len(job.statistics))
    return [np.append(skipped, measure(job.statistics, entries, network)) for _ in range(2)]


def _label_digests(entries: Entries) -> dict[str, str]:
    texts = {name: ascii(labels.tolist()) for name, labels in entries.items()}
    return {name: hashlib.sha256(text.encode()).hexdigest()[:16] for name, text in texts.items()}


def _is_begun(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _arguments(job: Job, with_draws: bool) -> dict[str, Any]:
    """Return all that decides a run, as plain values."""
    model = job.model.description
    return {
        "release of fiberscope": __version__,
        "network": model.digest,
        **model.settings,
        "seed": job.seed,
        "chains": job.chains,
        **job.request._asdict(),
        "kernel": job.kernel.to_dict(),
        "start": job.starts and _digest(part for table in job.starts for part in table),
        "statistics": list(job.statistics),
        "keep": with_draws,
    }


def _digest(arrays: Iterable[np.ndarray]) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.append(array.size, array).astype("<i8").tobytes())
    return digest.hexdigest()[:16]


def _require_same_call(journal: Journal, arguments: dict[str, Any]) -> None:
    saved = journal.read(ARGUMENTS).facts
    for name, value in arguments.items():
        if saved.get(name) != value:
            raise FileRefused(
                f"The checkpoint {journal.path} belongs to another call: its {name} is "
                f"{saved.get(name)!r}, not {value!r}. Repeat that call to resume it. {REMEDY}"
            )


def _entry_of(state: RunState, log_end: int) -> Entry:
    record = state.record
    arrays = {"sketches": record.sketches, "cell_counts": record.cell_counts}
    arrays |= {f"compared {part}": values for part, values in record.cells._asdict().items()}
    for k, chain in enumerate(state.chains):
        arrays |= {f"{k} {name}": values for name, values in chain.to_arrays().items()}
    for name, values in arrays.items():
        if values.dtype.kind == "i" and values.min(initial=0) >= 0:
            arrays[name] = values.astype(np.min_scalar_type(values.max(initial=0)))
    facts = {
        "log_end": log_end,
        "stage": asdict(state.stage),
        "check": state.check and state.check.to_dict(),
        **{name: getattr(state, name) for name in ("position", "warmup_steps", "is_over")},
        "stillness": state.stillness,
        "entries": _label_digests(state.entries),
    }
    return Entry(facts, arrays)


def _state_of(job: Job, entry: Entry, sinks: Sequence[Sink], entries: Entries) -> RunState:
    """Return the state that an entry describes, with its trace still empty."""
    facts, arrays = entry

    def group(prefix: str) -> dict[str, np.ndarray]:
        return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}

    chains = [_checked_chain(job, group(f"{k} ")) for k in range(job.chains)]
    state = RunState(job, chains, sinks, entries)
    state.stage = stage = Stage(**facts["stage"] | {"pace": Pace(**facts["stage"]["pace"])})
    for name in ("thin", "park_every", "per_draw"):
        whole_number(name, getattr(stage, name), 1, MAX_STEPS)
    whole_number("points", stage.points, 1, 4 * MAX_DRAWS)
    whole_number("rungs", stage.pace.rungs, 1, MOST_RUNGS)
    state.position = whole_number("position", facts["position"], 0, stage.points)
    state.warmup_steps, state.is_over = int(facts["warmup_steps"]), bool(facts["is_over"])
    state.check = facts["check"] and Convergence.from_dict(facts["check"])
    stillness = facts["stillness"] and Stillness(*facts["stillness"])
    state.stillness = FORCED if stillness == FORCED else stillness
    cells = _checked_cells(group("compared "), "", job.model.shape, job.model.total)
    state.record = record = StageTrace(job, stage, cells, entries)
    record.sketches = arrays["sketches"].reshape(job.chains, -1, SKETCH_SIZE)
    record.cell_counts[:] = arrays["cell_counts"]
    record.batch_sizes[:] = np.bincount(stage.batch_of(0, state.position), minlength=BATCHES)
    return state


def _checked_cells(
    arrays: dict[str, np.ndarray], suffix: str, shape: tuple[int, int], total: int
) -> Edges:
    limits = zip(Edges._fields, (shape[0] - 1, shape[1] - 1, total), strict=True)
    cells = Edges(*(integers(arrays[part + suffix], 0, most, "cells") for part, most in limits))
    require(len({part.shape for part in cells}) == 1, "cells are cut short")
    return cells


def _checked_chain(job: Job, arrays: dict[str, np.ndarray]) -> Chain:
    """Compiled code trusts a chain, so all that it uses as an index or a size is checked."""
    residual, n_rungs = job.problem.residual, len(arrays["walks.steps"])
    for k in range(whole_number("rungs", n_rungs, 1, MOST_RUNGS)):
        table = _checked_cells(arrays, str(k), residual.shape, job.model.total)
        checked_block(job.model, whole := residual.restore(table), np.array([whole.weights.size]))
        arrays |= {f"{part}{k}": values for part, values in table._asdict().items()}
    for name, least, most in (
        ("walks.steps", 0, 2**62),
        ("walks.work", 0, 2**62),
        ("walks.bridge.cap", 1, job.kernel.cap or 1),
        ("rungs.scan_steps", 1, MAX_STEPS),
        ("scan.steps_left", 0, MAX_STEPS),
        ("scan.rung", 0, 0),
    ):
        integers(arrays[name], least, most, "a chain's counts")
    require(sorted(arrays["rungs.replica"]) == list(range(n_rungs)), "a chain's ladder is invalid")
    thetas, powers = arrays["walks.potential.theta"], arrays["walks.law.power"]
    is_valid = np.isfinite(thetas).all() and powers[0] == 1 and (powers.clip(0, 1) == powers).all()
    require(is_valid and np.isfinite(arrays["walks.law.gamma"]).all(), "a chain's law is invalid")
    return Chain.from_arrays(job.problem, job.kernel, arrays)
