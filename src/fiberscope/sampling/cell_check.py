"""Comparing the chains cell by cell, which finds a frozen block that no observable feels."""

from collections.abc import Sequence

import numpy as np

from fiberscope.diagnostics.convergence import CellCheck
from fiberscope.kernels import LineKernel
from fiberscope.kernels.problem import Problem
from fiberscope.kernels.tilt import sweep_work
from fiberscope.kernels.walker import Walker
from fiberscope.model import Edges, Model
from fiberscope.model.counts import sum_by
from fiberscope.model.pairs import pair_name
from fiberscope.sampling.block import Block

MOST_CELLS = 1 << 16
PROBE_POINTS, PROBE_CAP = 64, 50
PROBE_STEP_WORK = 200  # a guess, to put a probe's points about a sweep apart
MOST_PROBED = 200  # cells; each then takes part in enough of the probe's moves
# A cell that is different in this share of a probe's tables cannot have been still by chance.
TELLING_SHARE = 0.25


def cells_to_compare(walkers: Sequence[Walker]) -> Edges:
    """Return the cells that some chain occupies, with their counts, by the model's positions.

    A cell on which chains go on disagreeing is among them. If they are too many, the heaviest
    and the most confined are kept, since those are the ones that freeze.
    """
    residual, options = walkers[0].problem.residual, walkers[0].selection.parts.members["options"]
    n_rows, width = residual.shape

    def likeliest_to_freeze(cells: Edges) -> Edges:
        if cells.weights.size <= MOST_CELLS:
            return cells
        fewest = np.minimum(options[cells.rows], options[n_rows + cells.columns]).clip(1)
        return cells.select(np.argsort(-cells.weights / fewest, kind="stable")[:MOST_CELLS])

    tables = (likeliest_to_freeze(walker.table()) for walker in walkers)
    cells = Edges(*map(np.concatenate, zip(*tables, strict=True)))
    _, first = np.unique(cells.rows * width + cells.columns, return_index=True)
    rows, columns, weights = likeliest_to_freeze(cells.select(first))
    return Edges(residual.row_origin[rows], residual.column_origin[columns], weights)


def check_cells(
    cells: Edges, sums: np.ndarray, points: int, walkers: Sequence[Walker], seed: int
) -> CellCheck | None:
    """Judge the cells from `sum_cells` of each chain, stacked."""
    if not cells.weights.size:
        return None
    nodes = walkers[0].problem.model.nodes
    means, squares = sums[:, 0] / points, sums[:, 1] / points
    within = (squares - means**2).clip(0).mean(axis=0)
    between = means.var(axis=0, ddof=1) if len(means) > 1 else 0 * within
    rhats = np.sqrt(1 + between / within.clip(1e-12))
    worst = int(rhats.argmax())
    still = cells.select(~squares.any(axis=0))
    frozen = _frozen_cell(still, walkers, seed) if still.weights.size else None
    return CellCheck(
        float(rhats[worst]),
        pair_name(nodes, cells.rows[worst], cells.columns[worst]),
        None if frozen is None else pair_name(nodes, still.rows[frozen], still.columns[frozen]),
    )


def _frozen_cell(still: Edges, walkers: Sequence[Walker], seed: int) -> int | None:
    """Return which of the cells that never changed would readily change, if one would.

    The rows and columns of those cells are sampled alone, with the rest of a chain's table held.
    That leaves the law as it is, so after true convergence the cells stay still there too.
    """
    rng = np.random.default_rng(seed)
    probed = np.sort(rng.permutation(still.weights.size)[:MOST_PROBED])
    changes = np.ones(probed.size, bool)
    for walker in walkers:
        changes &= _changing_share(still.select(probed), walker, rng) > TELLING_SHARE
        if not changes.any():
            return None
    return int(probed[changes.argmax()])


def _changing_share(cells: Edges, walker: Walker, rng: np.random.Generator) -> np.ndarray:
    model, residual = walker.problem.model, walker.problem.residual
    rows, row_of = np.unique(np.searchsorted(residual.row_origin, cells.rows), return_inverse=True)
    columns, column_of = np.unique(
        np.searchsorted(residual.column_origin, cells.columns), return_inverse=True
    )

    def inside(table: Edges) -> Edges:
        kept = table.select(np.isin(table.rows, rows) & np.isin(table.columns, columns))
        return Edges(rows.searchsorted(kept.rows), columns.searchsorted(kept.columns), kept.weights)

    table = inside(walker.table())
    blocked = inside(Edges(residual.blocked_rows, residual.blocked_columns, residual.blocked_rows))
    part = Model(
        sum_by(table.rows, table.weights, rows.size),
        sum_by(table.columns, table.weights, columns.size),
        None if model.n_edges is None else table.weights.size,
        model.family,
        model.layers,
        fixed=dict.fromkeys(zip(blocked.rows.tolist(), blocked.columns.tolist(), strict=True), 0),
        kind="bipartite",
    )
    probe = Walker(
        Problem(part), LineKernel(cap=PROBE_CAP), table, np.random.SeedSequence(rng.integers(2**63))
    )
    probe.set_law(walker.theta, 1.0)
    thin, changed = 4 * sweep_work(probe) // PROBE_STEP_WORK, np.zeros(row_of.size)
    for draws in probe.draw(thin * np.arange(1, PROBE_POINTS + 1)):
        tables = Block.pack(part, draws).tables(part)
        changed += (tables[:, row_of, column_of] != cells.weights).sum(axis=0)
    return changed / PROBE_POINTS
