"""Where each chain begins, chosen so that chains which cannot mix are likely to show it."""

from collections.abc import Callable

import numpy as np

from fiberscope.kernels.observe import OBSERVABLES
from fiberscope.kernels.problem import single_draw
from fiberscope.kernels.starts import Origin, anneal, origin_of, starting_table
from fiberscope.kernels.tilt import settle
from fiberscope.kernels.walker import Walker
from fiberscope.model import Edges, Model
from fiberscope.sampling.job import Job

SCOUTS = 6
PLAUSIBLE_ENERGY = 12.0  # above the best scout's


def launch(job: Job, index: int, gate: Callable[[], None]) -> tuple[Walker, Edges]:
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
    job: Job, index: int, origin: Origin, seed: np.random.SeedSequence, gate: Callable[[], None]
) -> tuple[Walker, Edges]:
    start_seed, own_seed = seed.spawn(2)
    problem = job.problem
    table = job.starts[index] if job.starts else starting_table(problem, origin, start_seed, gate)
    walker = Walker(problem, job.kernel, table, own_seed)
    walker.gate = gate
    if job.has_tilt:
        if origin in ("scrambled", "constructed") and not job.model.law.is_uniform:
            # Energy differences grow with the weights, and so must the range of the annealing.
            hottest = min(0.03, job.model.residual.row_sums.size / max(job.model.total, 1) * 10)
            n_powers = int(1.5 * np.log(1 / max(hottest, 1e-12)))
            anneal(walker, np.geomspace(max(hottest, 1e-12), 0.6, n_powers), blocks=2)
            walker.set_law(walker.theta / 0.6, 1.0)
        settle(walker, blocks=6)
    return walker, table
