"""A random sparse table with the right strengths. Its E or its degrees may be yet to be met."""

from contextlib import suppress

import numpy as np

from fiberscope.errors import InfeasibleError
from fiberscope.limits import MAX_EDGES, require_at_most
from fiberscope.model import Edges, Model
from fiberscope.tuning.builder import Builder, DeadEnd
from fiberscope.tuning.scatter import scatter

# A greedy table is a forest of heavy cells. Past this size, a law that weighs against them takes
# hundreds of sweeps to break them up.
SCATTER_FROM_EDGES = 10_000


def construct(model: Model, rng: np.random.Generator, jitter: float) -> Edges | None:
    """Return a residual table with the model's strengths, or show that none exists.

    An undirected model can fail either way, and None then asks for another try.
    """
    require_at_most(model.edge_range[0], MAX_EDGES, "edges", "Use more layers, or another family.")
    residual = model.residual
    n_edges, margins = residual.n_edges or 0, (residual.row_sums, residual.column_sums)
    is_large = n_edges >= max(SCATTER_FROM_EDGES, 3 * max(residual.shape))
    # These shortcuts fail where many cells are blocked or full, which proves nothing.
    with suppress(InfeasibleError, DeadEnd):
        if residual.degrees is not None:
            return _with_degrees(model, residual.degrees, rng, jitter)
        if is_large and model.family != "B" and not model.is_uniform:
            most = scatter(residual, n_edges, rng)
            rows, columns = residual.margins(most)
            rest = Builder(model, margins[0] - rows, margins[1] - columns)
            return most.joined(rest.fill(rng, jitter)).summed(residual.shape[1])
    builder = Builder(model, *margins)
    if residual.n_edges is not None:
        # A connected table has one edge fewer than nodes at least; each separate part saves one.
        builder.pair_equals(sum(residual.shape) // (1 + residual.is_symmetric) - n_edges, rng)
    with suppress(DeadEnd):
        return builder.fill(rng, jitter)
    return None


def _with_degrees(
    model: Model, degrees: tuple[np.ndarray, np.ndarray], rng: np.random.Generator, jitter: float
) -> Edges:
    """Place the events beyond one per edge on few edges, and fill the degrees with light ones.

    The order is that of MENoBiS. Fixing the edges first leaves the weights too little freedom.
    """
    residual = model.residual
    spare = residual.row_sums - degrees[0], residual.column_sums - degrees[1]
    builder = Builder(model, *spare, ceiling=model.law.ceiling - 1)
    builder.fill_within(degrees, rng, jitter)
    heavy = builder.fill(rng, jitter)
    used = residual.margins(heavy.support)
    left = degrees[0] - used[0], degrees[1] - used[1]
    if min(side.min(initial=0) for side in left) < 0:
        raise DeadEnd
    light = Builder(model, *left, ceiling=1, taken=heavy).fill(rng, jitter)
    return heavy._replace(weights=heavy.weights + 1).joined(light)
