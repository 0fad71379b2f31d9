"""Saving a run as it goes, so that the same call can take it up again.

The journal holds the call's arguments, the state of the chains, and a log of the present stage's
draws and trace. The log only grows, so each save costs as much as what is new.
"""

import hashlib
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from fiberscope import __version__
from fiberscope.diagnostics.attractors import SKETCH_SIZE
from fiberscope.diagnostics.convergence import Convergence, Stillness
from fiberscope.kernels.ladder import MOST_RUNGS, build_ladder
from fiberscope.kernels.state import DRIFT_SUMS
from fiberscope.kernels.walker import RECORDS, Walker
from fiberscope.limits import MAX_DRAWS, MAX_STEPS, whole_number
from fiberscope.model import Edges
from fiberscope.sampling.block import Block, Sink
from fiberscope.sampling.chain import Chain, evaluate
from fiberscope.sampling.course import Course
from fiberscope.sampling.crew import Crew
from fiberscope.sampling.job import Job, checked_seed
from fiberscope.sampling.record import Record
from fiberscope.sampling.stage import BATCHES, Stage
from fiberscope.sampling.stillness import FORCED
from fiberscope.sampling.storage.checks import FileRefused, checked_block, integers, require
from fiberscope.sampling.storage.journal import REMEDY, Entry, Journal

ARGUMENTS, STATE, FIRST_LOG = range(3)
# The clock decides only when to save, never what is drawn.
SAVE_SECONDS, RUN_PER_SAVE = 2.0, 20
_CHAIN_COUNTS = [field.name for field in fields(Chain) if field.name != "walker"]
# What changes in a walker's records. All else follows from the call, and is never read from a file.
_SAVED_FIELDS = {
    "walks": ("words", "steps", "work", "rho", *DRIFT_SUMS),
    **{record: RECORDS[record].names or () for record in ("tallies", "rungs", "scan")},
}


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
        self, crew: Crew, sinks: Sequence[Sink], gate: Callable[[], None], afresh: bool
    ) -> Course:
        """Return the saved course, with its draws handed to the sinks again; or a new one."""
        if _is_begun(self._path):
            self._open()
            if not afresh and self._journal.read(ARGUMENTS).facts["has_state"]:
                return self._resume(crew, sinks, gate)
        else:
            Journal.create(self._path, Entry(self._arguments | {"has_state": False}, {}))
            self._open()
        self._journal.write(ARGUMENTS, Entry(self._arguments | {"has_state": True}, {}))
        course = Course.begin(self._job, crew, (*sinks, self))
        self.save_if_due(course)
        return course

    def restart(self) -> None:
        self._journal.forget_from(FIRST_LOG)
        self._log_end, self._logged_points = FIRST_LOG, 0

    def add(self, chain: int, block: Block) -> None:
        if self._with_draws:
            self._log(Entry({"chain": chain}, block._asdict()))

    def save_if_due(self, course: Course) -> None:
        """Save the course, if it is where it can be saved and the last save is long enough ago."""
        began = time.monotonic()
        if not (course.is_over or (course.is_parked and began >= self._due)):
            return
        self._log(
            Entry({}, {"trace": course.record.values[:, self._logged_points : course.position]})
        )
        self._logged_points = course.position
        self._journal.write(STATE, _state_of(course, self._log_end))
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

    def _resume(self, crew: Crew, sinks: Sequence[Sink], gate: Callable[[], None]) -> Course:
        journal, model = self._journal, self._job.model
        with journal.reading():
            state = journal.read(STATE)
            course = _course_of(self._job, state, (*sinks, self))
            self._log_end = int(state.facts["log_end"])
        for sink in sinks:
            sink.restart()
        record = course.record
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
            require(record.filled == course.position, "the trace is cut short")
        self._logged_points = course.position
        self._require_same_statistics(course, crew)
        return course

    def _require_same_statistics(self, course: Course, crew: Crew) -> None:
        """A function can be edited and keep its name, so measure the last saved tables again."""
        if not self._job.statistics or course.stage.is_warmup or not course.position:
            return
        repeats = crew.run(_measure_twice, self._job, [(chain,) for chain in course.chains])
        for name in self._job.statistics:
            now = np.array([values[name] for values in repeats]).T
            is_random = not np.array_equal(now[0], now[1], equal_nan=True)
            then = course.record.trace[name][:, -1]
            if not is_random and not np.allclose(now[0], then, 1e-9, 0, equal_nan=True):
                raise FileRefused(
                    f"The checkpoint {self._path} was made with another function as the statistic "
                    f"{name!r}. {REMEDY}"
                )


def _measure_twice(job: Job, chain: Chain, gate: object = None) -> dict[str, list[float]]:
    network = chain.walker.network()
    return {
        name: [evaluate(name, statistic, network) for _ in range(2)]
        for name, statistic in job.statistics.items()
    }


def _is_begun(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _arguments(job: Job, with_draws: bool) -> dict[str, Any]:
    """Return all that decides a run, as plain values."""
    model = job.model.description
    return {
        "release of fiberscope": __version__,
        "network": model.digest,
        **model.settings,
        **{name: getattr(job, name) for name in ("seed", "chains", "draws", "warmup", "thin")},
        "effort": job.effort,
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


def _state_of(course: Course, log_end: int) -> Entry:
    record, chains = course.record, []
    arrays = {"sketches": record.sketches, "cell_counts": record.cell_counts}
    arrays |= _narrowed(record.cells, "compared")
    for k, chain in enumerate(course.chains):
        walker = chain.walker
        for replica, table in enumerate(walker.replicas()):
            arrays |= _narrowed(table, f"{k}_{replica}")
        chains.append(
            {name: getattr(chain, name) for name in _CHAIN_COUNTS}
            | {name: walker.walks[name].tolist() for name in ("theta", "power")}
            | {
                record: {name: getattr(walker, record)[name].tolist() for name in names}
                for record, names in _SAVED_FIELDS.items()
            }
        )
    facts = {
        "log_end": log_end,
        "chains": chains,
        "stage": asdict(course.stage),
        "check": course.check and course.check.to_dict(),
        **{name: getattr(course, name) for name in ("position", "warmup_steps", "is_over")},
        "stillness": course.stillness,
    }
    return Entry(facts, arrays)


def _course_of(job: Job, state: Entry, sinks: Sequence[Sink]) -> Course:
    """Return the course that a state describes, with its trace still empty."""
    facts, arrays = state
    stage = Stage(**facts["stage"])
    chains = [_chain_of(job, stage, facts["chains"][k], arrays, k) for k in range(job.chains)]
    course = Course(job, chains, sinks)
    course.stage = stage
    for name in ("thin", "epoch", "per_draw"):
        whole_number(name, getattr(stage, name), 1, MAX_STEPS)
    whole_number("points", stage.points, 1, 2 * MAX_DRAWS)
    course.position = whole_number("position", facts["position"], 0, stage.points)
    course.warmup_steps, course.is_over = int(facts["warmup_steps"]), bool(facts["is_over"])
    course.check = facts["check"] and Convergence.from_dict(facts["check"])
    stillness = facts["stillness"] and Stillness(*facts["stillness"])
    course.stillness = FORCED if stillness == FORCED else stillness
    course.record = record = Record(job, stage, _cells(arrays, "compared", job.model.shape, job))
    record.sketches = arrays["sketches"].reshape(job.chains, -1, SKETCH_SIZE)
    record.cell_counts[:] = arrays["cell_counts"]
    record.batch_sizes[:] = np.bincount(stage.batch_of(0, course.position), minlength=BATCHES)
    return course


def _narrowed(table: Edges, name: str) -> dict[str, np.ndarray]:
    return {
        f"{part}_{name}": values.astype(np.min_scalar_type(values.max(initial=0)))
        for part, values in table._asdict().items()
    }


def _cells(arrays: dict[str, np.ndarray], name: str, shape: tuple[int, int], job: Job) -> Edges:
    limits = zip(Edges._fields, (shape[0] - 1, shape[1] - 1, job.model.total), strict=True)
    return Edges(*(integers(arrays[f"{part}_{name}"], 0, most, "cells") for part, most in limits))


def _chain_of(
    job: Job, stage: Stage, saved: dict[str, Any], arrays: dict[str, np.ndarray], index: int
) -> Chain:
    residual, n_rungs = (
        job.problem.residual,
        whole_number("rungs", len(saved["power"]), 1, MOST_RUNGS),
    )
    tables = [_cells(arrays, f"{index}_{k}", residual.shape, job) for k in range(n_rungs)]
    for whole in map(residual.restore, tables):
        checked_block(job.model, whole, np.array([whole.weights.size]))
    theta, power = np.array([saved["theta"], saved["power"]], float)
    is_valid = np.isfinite(theta).all() and power[0] == 1 and (power.clip(0, 1) == power).all()
    require(is_valid, "a chain's law is invalid")

    walker = Walker(job.problem, job.kernel, tables[0], np.random.SeedSequence(0))
    if n_rungs > 1:
        build_ladder(walker, n_rungs, stage.steepest_tilt)
    walker.load_replicas(tables)
    for record, names in _SAVED_FIELDS.items():
        for name in names:
            getattr(walker, record)[name] = saved[record][name]
    rungs, scan = walker.rungs, walker.scan[0]
    counts = (rungs["scan_steps"] - 1, walker.walks["steps"], walker.walks["work"])
    is_valid = sorted(rungs["replica"]) == list(range(n_rungs)) and np.min(counts) >= 0
    require(is_valid and scan["rung"] == 0 <= scan["steps_left"], "a chain's ladder is invalid")
    walker.set_law(theta, power)
    return Chain(walker, **{name: saved[name] for name in _CHAIN_COUNTS})
