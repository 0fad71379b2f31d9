"""Where each chain begins, chosen so that chains which cannot mix are likely to show it."""

import numpy as np

from fiberscope.kernels.starts import origin_of, starting_table
from fiberscope.kernels.tilt import settle
from fiberscope.kernels.walker import Gate, Walker
from fiberscope.model import Edges, Model
from fiberscope.sampling.job import Job

MOST_POWERS, BLOCKS_PER_POWER = 8, 12


def launch(job: Job, index: int, gate: Gate) -> tuple[Walker, Edges]:
    """Return a walker that has roamed to tune its θ, and the table at which it must start."""
    problem = job.problem
    start_seed, own_seed = np.random.SeedSequence(job.seed, spawn_key=(index,)).spawn(2)
    origin = "given" if job.starts else origin_of(problem, index)
    table = job.starts[index] if job.starts else starting_table(problem, origin, start_seed, gate)
    walker = Walker(problem, job.kernel, table, own_seed)
    walker.gate = gate
    if not job.has_tilt:
        return walker, table
    # A table of the flat law is so far from a weighted law that exact steps would take very long.
    anneals = origin in ("scrambled", "constructed") and not job.model.law.is_uniform
    if anneals:
        _anneal(walker, job.model)
    settle(walker, blocks=6)
    return walker, walker.table() if anneals and job.warmup != 0 else table


def _anneal(walker: Walker, model: Model) -> None:
    """Cool a table from near the flat law to the model's own."""
    # Energy differences grow with the weights, and so must the range.
    hottest = min(0.03, max(10 * walker.problem.residual.shape[0], 1) / max(model.total, 1))
    for power in np.geomspace(hottest, 0.6, min(int(1.5 * np.log(1 / hottest)), MOST_POWERS)):
        walker.set_law(walker.theta, float(power))
        settle(walker, blocks=2, most_blocks=BLOCKS_PER_POWER)
    walker.set_law(walker.theta / 0.6, 1.0)
