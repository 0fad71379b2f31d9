"""The work of one chain. These functions run in a thread here, or on a worker elsewhere."""

import copy
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fiberscope.errors import InputError
from fiberscope.kernels.cell_counts import count_cells
from fiberscope.kernels.frame import Draws
from fiberscope.kernels.ladder import balance_ladder, build_ladder
from fiberscope.kernels.settings import LEAST_LINE_CAP
from fiberscope.kernels.tilt import follow, retune, sweep_work, take_drift
from fiberscope.kernels.walker import Gate, Walker, open_gate
from fiberscope.limits import MAX_STEPS
from fiberscope.model import Edges, Network
from fiberscope.sampling.block import Block
from fiberscope.sampling.job import Job
from fiberscope.sampling.launch import launch
from fiberscope.sampling.stage import BATCHES, Stage

SKETCH_WINDOW = 256
NUDGE_WORK = 300_000
TRIAL_POINTS = 8
RELAXING_SWEEPS, BRIDGE_SUBSTEP_WORK = 16, 28


@dataclass(frozen=True)
class Chain:
    """A walker, and its step and work counts when the present stage began."""

    walker: Walker
    first_step: int = 0
    first_work: int = 0

    @property
    def step_work(self) -> float:
        """The mean work of a step in this stage, without that of the hotter replicas."""
        work, steps = int(self.walker.walk["work"]), self.walker.steps
        return max(work - self.first_work, 1) / max(steps - self.first_step, 1)


class Leg(NamedTuple):
    """What one chain recorded over some successive points."""

    chain: Chain
    steps: np.ndarray  # the step count at each point
    values: np.ndarray  # (points, observables and then statistics)
    sketches: np.ndarray  # of the last points only
    cell_counts: np.ndarray  # from `count_cells`
    batch_sizes: np.ndarray
    draws: list[Block]
    latest: Block  # the last few tables, whether or not they are draws
    cpu_seconds: float


def start_chain(job: Job, index: int, gate: Gate = open_gate) -> Chain:
    """Put a chain on the fiber, tune its kernel, and measure what a step costs."""
    walker, table = launch(job, index, gate)
    first_step, first_work = walker.steps, walker.work
    walker.run(MAX_STEPS, work=2 * sweep_work(walker))
    walker.finish_step()
    # The count of steps begins with the first stage, and without warm-up at the start itself.
    first_step, walker.walk["steps"] = first_step - walker.steps, 0
    walker.load(table)
    if job.has_tilt and job.warmup != 0:
        _relax_large_table(walker)
    return Chain(walker, first_step, first_work)


def _relax_large_table(walker: Walker) -> None:
    """Take a large table through its first, quick relaxation by exact steps, with θ following.

    No one θ suits that stretch, and it outlasts a bridge, so later steps would all be undone.
    """
    sweep, first_work = sweep_work(walker), walker.work
    if RELAXING_SWEEPS * sweep > BRIDGE_SUBSTEP_WORK * LEAST_LINE_CAP:
        take_drift(walker)
        while walker.work < first_work + RELAXING_SWEEPS * sweep:
            walker.run(MAX_STEPS, work=sweep // 2)
            walker.finish_step()
            follow(walker)
    walker.walk["steps"], walker.walk["work"] = 0, first_work


def run_leg(
    job: Job,
    chain: Chain,
    stage: Stage,
    cells: Edges,
    first: int,
    last: int,
    gate: Gate = open_gate,
) -> Leg:
    """Record the points first … last − 1 of a stage, and count how `cells` vary in them."""
    began = time.thread_time()
    if first % stage.epoch == 0:
        # A cluster may run a task twice, so a parked chain is never changed in place.
        chain = replace(chain, walker=copy.copy(chain.walker))
    walker = chain.walker
    walker.gate = gate
    if first == 0:
        if stage.rungs > 1:
            if not walker.is_tempered:
                build_ladder(walker, stage.rungs, stage.steepest_tilt)
            balance_ladder(walker, stage.rungs, stage.step_work, stage.hot_work)
        elif stage.retunes and job.has_tilt:
            _retune_within_means(walker, stage)
        walker.clear_tally()
        take_drift(walker)
        chain = Chain(walker, walker.steps, int(walker.walk["work"]))

    due, is_draw = chain.first_step + stage.steps_at(first, last), stage.is_draw(first, last)
    values, draws, done, batches = [], [], 0, stage.batch_of(first, last)
    counts = np.zeros((BATCHES, 2, cells.weights.size), np.int32)
    sketches: list[np.ndarray] = []
    is_tuned, interval = stage.is_warmup and job.has_tilt, max(NUDGE_WORK, stage.point_work)
    for tables in _tuned_draws(walker, due, interval) if is_tuned else walker.draw(due):
        observed, sketched = job.problem.observe(tables)
        if cells.weights.size:
            own = batches[done : done + len(observed)]
            count_cells(tables, own, cells, job.model.shape[1], counts)
        block = Block.pack(job.model, tables)
        if job.statistics and not stage.is_warmup:
            measured = [_measure(job, network, gate) for network in block.networks(job.model)]
            observed = np.hstack([observed, measured])
        values.append(observed)
        sketches = [*sketches[-SKETCH_WINDOW:], sketched[-SKETCH_WINDOW:]]
        if (wanted := is_draw[done : done + block.n_draws]).any():
            draws.append(block.select(wanted))
        done += block.n_draws
    if last % stage.epoch == 0 or last == stage.points:
        walker.park()
    recent = np.vstack(sketches)[-SKETCH_WINDOW:]
    sizes, seconds = np.bincount(batches, minlength=BATCHES), time.thread_time() - began
    return Leg(chain, due, np.vstack(values), recent, counts, sizes, draws, block, seconds)


def _retune_within_means(walker: Walker, stage: Stage) -> None:
    """Retune θ, unless steps then cost far more than the stage was planned for.

    On a rugged fiber, a tilt that gets the chain to leave can also keep it from coming back.
    """
    steps, theta, table = walker.steps, walker.theta, walker.table()
    retune(walker)
    if walker.theta != theta:
        goal = walker.steps + TRIAL_POINTS * stage.thin
        walker.run(goal - walker.steps, work=4 * TRIAL_POINTS * stage.point_work)
        if walker.steps < goal:
            walker.load(table)
            walker.set_law(theta, 1.0)
    walker.walk["steps"] = steps


def _tuned_draws(walker: Walker, due: np.ndarray, interval: int) -> Iterator[Draws]:
    """Yield the tables at the due steps, and nudge θ each time so much work has been done.

    Work sets the pace, since the steps of a table that has relaxed away from its θ all but stop.
    """
    while due.size:
        next_nudge = (walker.work // interval + 1) * interval
        for tables in walker.draw(due, next_nudge):
            due = due[tables.starts.size - 1 :]
            yield tables
        if walker.work >= next_nudge:
            walker.finish_step()
            follow(walker)


def _measure(job: Job, network: Network, gate: Gate) -> list[float]:
    gate()
    return [evaluate(name, statistic, network) for name, statistic in job.statistics.items()]


def evaluate(name: str, statistic: Callable[[Network], float], network: Network) -> float:
    """Return a statistic of a network as a float, or say what went wrong in it."""
    try:
        value = statistic(network)
    except Exception as error:
        raise InputError(
            f"The statistic {name!r} failed: {type(error).__name__}: {error}"
        ) from error
    if np.ndim(value) != 0 or np.asarray(value).dtype.kind not in "biuf":
        raise InputError(f"The statistic {name!r} must return one number, not {value!r:.80}.")
    return float(value)
