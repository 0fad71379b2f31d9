"""Where each chain begins, chosen so that chains which cannot mix are likely to show it."""

import numpy as np

from fiberscope.kernels.observe import OBSERVABLES
from fiberscope.kernels.problem import single_draw
from fiberscope.kernels.starts import Origin, origin_of, starting_table
from fiberscope.kernels.tilt import MAX_BLOCKS, settle
from fiberscope.kernels.walker import Gate, Walker
from fiberscope.model import Edges, Model
from fiberscope.sampling.job import Job

SCOUTS = 6
PLAUSIBLE_ENERGY = 12.0  # above the best scout's


def launch(job: Job, index: int, gate: Gate) -> tuple[Walker, Edges]:
    """Return a tuned walker, and the table at which it started."""
    seed = np.random.SeedSequence(job.seed, spawn_key=(index,))
    origin = "given" if job.starts else origin_of(job.problem, index)
    if origin in ("given", "observed") or not (job.has_tilt and is_rugged(job.model)):
        return _tuned_walker(job, index, origin, seed, gate)

    # A few chains could all fall into one basin by chance and agree. So each takes, of several
    # plausible scouts, the one furthest along a fixed direction, or the one furthest against it.
    scouts = [_tuned_walker(job, index, origin, own, gate) for own in seed.spawn(SCOUTS)]
    tables = (job.problem.restore(single_draw(walker.table())) for walker, _ in scouts)
    values = np.vstack([job.problem.observe(table)[0] for table in tables])
    energies, projections = (values[:, OBSERVABLES.index(n)] for n in ("energy", "projection"))
    sign = (-1) ** (index if job.problem.observed is None else index // 2)
    plausible = energies < energies.min() + PLAUSIBLE_ENERGY
    return scouts[np.where(plausible, sign * projections, -np.inf).argmax()]


def is_rugged(model: Model) -> bool:
    """Whether a model is small and heavy enough to have a few deep basins."""
    n_edges = model.n_edges or 0
    return 0 < n_edges <= 60 and model.total >= 6 * n_edges and not model.law.is_uniform


def _tuned_walker(
    job: Job, index: int, origin: Origin, seed: np.random.SeedSequence, gate: Gate
) -> tuple[Walker, Edges]:
    start_seed, own_seed = seed.spawn(2)
    problem = job.problem
    table = job.starts[index] if job.starts else starting_table(problem, origin, start_seed, gate)
    walker = Walker(problem, job.kernel, table, own_seed)
    walker.gate = gate
    if job.has_tilt:
        if origin in ("scrambled", "constructed") and not job.model.law.is_uniform:
            _anneal(walker, job.model)
        settle(walker, blocks=6)
    return walker, table


def _anneal(walker: Walker, model: Model) -> None:
    """Cool a table from near the flat law to the model's own."""
    # Energy differences grow with the weights, and so must the range. Only where a few basins can
    # be told apart is it worth crossing that range slowly.
    hottest = min(0.03, max(10 * walker.problem.residual.shape[0], 1) / max(model.total, 1))
    n_powers, patience = int(1.5 * np.log(1 / hottest)), MAX_BLOCKS
    if not is_rugged(model):
        n_powers, patience = min(n_powers, 8), 12
    for power in np.geomspace(hottest, 0.6, n_powers):
        walker.set_law(walker.theta, float(power))
        settle(walker, blocks=2, most_blocks=patience)
    walker.set_law(walker.theta / 0.6, 1.0)
