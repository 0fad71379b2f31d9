"""The work of one chain. These functions run in a thread here, or on a worker elsewhere."""

import copy
import time
from functools import cache
from typing import NamedTuple

import numpy as np

from fiberscope.kernels.chain import Chain, Gate, open_gate
from fiberscope.kernels.observe import count_cells
from fiberscope.kernels.problem import is_extended
from fiberscope.model import Edges, Model
from fiberscope.sampling.job import Job, plan_job
from fiberscope.sampling.measuring import Entries, entries_of, evaluate, measure
from fiberscope.storage.blocks import Block
from fiberscope.tuning.gamma import guess_gamma
from fiberscope.tuning.ladder import balance_ladder, build_ladder
from fiberscope.tuning.stage import BATCHES, Pace, Stage
from fiberscope.tuning.starts import origin_of, started_chain
from fiberscope.tuning.tilt import draw_and_follow, retune_for_new_law, retune_within_means

SKETCH_WINDOW = 256


class Segment(NamedTuple):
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


def first_gamma(job: Job, gate: Gate = open_gate) -> float:
    return guess_gamma(job.problem, job.seed, gate)


def start_chain(job: Job, index: int, gamma: float | None = None, gate: Gate = open_gate) -> Chain:
    seed = np.random.SeedSequence(job.seed, spawn_key=(index,))
    start = job.starts[index] if job.starts else origin_of(job.problem, index)
    is_warmed = job.request.warmup != 0
    return started_chain(job.problem, job.kernel, seed, start, is_warmed, gate, gamma)


def find_entries(job: Job, chain: Chain | None, gate: Gate = open_gate) -> Entries:
    """Return the labels of each Series: in the observed network, or at the first chain's start."""
    network = job.model.observed or (chain or start_chain(job, 0, gate=gate)).network()
    return entries_of(
        {k: evaluate(k, statistic, network) for k, statistic in job.statistics.items()}
    )


def run_segment(
    job: Job,
    chain: Chain,
    stage: Stage,
    cells: Edges,
    first: int,
    last: int,
    entries: Entries | None = None,
    gate: Gate = open_gate,
) -> Segment:
    """Record the points first … last − 1 of a stage, and count how `cells` vary in them."""
    began = time.thread_time()
    if first % stage.park_every == 0:
        # A cluster may run a task twice, so a parked chain is never changed in place.
        chain = copy.copy(chain)
    chain.gate = gate
    if first == 0:
        _tune_for(stage, chain)

    due, is_draw = chain.stage_start + stage.steps_at(first, last), stage.is_draw(first, last)
    values, draws, done, batches = [], [], 0, stage.batch_of(first, last)
    counts = np.zeros((BATCHES, 2, cells.weights.size), np.int32)
    sketches: list[np.ndarray] = []
    is_tuned = stage.is_warmup and job.kernel.has_tilt
    for tables in draw_and_follow(chain, due, stage.point_work) if is_tuned else chain.draw(due):
        observed, sketched = job.problem.observe(tables, chain.gamma)
        if cells.weights.size:
            own = batches[done : done + len(observed)]
            count_cells(tables, own, cells, job.model.shape[1], counts)
        block = Block.pack(job.model, tables)
        if job.statistics and not stage.is_warmup:
            measured = []
            for network in block.networks(job.model):
                gate()
                measured.append(measure(job.statistics, entries or {}, network))
            observed = np.hstack([observed, measured])
        values.append(observed)
        sketches = [*sketches[-SKETCH_WINDOW:], sketched[-SKETCH_WINDOW:]]
        if (wanted := is_draw[done : done + block.n_draws]).any():
            draws.append(block.select(wanted))
        done += block.n_draws
    if last % stage.park_every == 0 or last == stage.points:
        chain.park()
    recent = np.vstack(sketches)[-SKETCH_WINDOW:]
    sizes, seconds = np.bincount(batches, minlength=BATCHES), time.thread_time() - began
    return Segment(chain, due, np.vstack(values), recent, counts, sizes, draws, block, seconds)


def _tune_for(stage: Stage, chain: Chain) -> None:
    pace = stage.pace
    is_refitted = pace.gamma not in (None, chain.gamma)
    chain.set_gamma(chain.gamma if pace.gamma is None else pace.gamma)
    if pace.rungs > 1:
        if not chain.is_tempered:
            build_ladder(chain, pace.rungs, pace.steepest_tilt)
        balance_ladder(chain, pace.rungs, pace.step_work, pace.hot_work)
    elif is_refitted and chain.kernel.has_tilt:
        retune_for_new_law(chain)
    elif stage.retunes and chain.kernel.has_tilt:
        retune_within_means(chain, stage.thin, stage.point_work)
    chain.set_bulk(stage.bulk_period, stage.bulk_period * pace.bulk_work)
    chain.clear_tally()
    chain.clear_drift()
    chain.begin_stage()


def precompile(model: Model | None = None) -> None:
    """Compile the kernels that a model needs, or load them from the cache on disk."""
    _run_tiny_chain(model is not None and is_extended(model))


@cache
def _run_tiny_chain(extended: bool) -> None:
    model = Model([1, 1], [1, 1], self_loops=False, kind="undirected" if extended else None)
    job = plan_job(model, chains=1, seed=0, start=[[0, 1], [1, 0]], warmup=0)
    chain = start_chain(job, 0)
    run_segment(job, chain, Stage("pilot", Pace(1, 1), 1, 1), chain.table(), 0, 1)
