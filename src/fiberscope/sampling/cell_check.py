"""Comparing the chains cell by cell, which finds a frozen block that no observable feels."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from fiberscope.diagnostics.convergence import MIN_ESS, CellCheck
from fiberscope.errors import LimitError
from fiberscope.kernels import LineKernel
from fiberscope.kernels.chain import Chain
from fiberscope.kernels.problem import Problem
from fiberscope.model import NO_EDGES, Edges, Model, Network
from fiberscope.model.pairs import pair_name
from fiberscope.sampling.star_check import least_shortfall
from fiberscope.sampling.trace import StageTrace
from fiberscope.storage.blocks import Block
from fiberscope.tuning.tilt import sweep_work

MOST_CELLS = 1 << 15
# Each cell needs the ESS of an observable, less the error that the worst of so many estimates has
# with this chance. A cell that hardly varies is given this much variance, since it matters little.
FALSE_ALARMS, LEAST_VARIANCE = 0.05, 0.05
PROBE_POINTS, PROBE_CAP = 128, 50
PROBE_STEP_WORK = 200  # a guess, to put a probe's points about a sweep apart
MOST_LISTED_PAIRS, MOST_LISTED_TABLES = 150, 5000
MOST_PROBED = 200  # cells; each then takes part in enough of the probe's moves
# A cell is probed if it differs in so few tables. If it then differs in so many more, from every
# chain's table, it was not still by chance.
STILL_SHARE, TELLING_SHARE = 0.15, 0.25


def cells_to_compare(chains: Sequence[Chain]) -> Edges:
    """Return the cells that some chain occupies, with their counts, by the model's positions.

    A cell on which chains go on disagreeing is among them. If they are too many, the heaviest
    and the most confined are kept, since those are the ones that freeze.
    """
    residual, options = chains[0].problem.residual, chains[0].selection.parts.members["options"]
    n_rows, width = residual.shape

    def likeliest_to_freeze(cells: Edges) -> Edges:
        if cells.weights.size <= MOST_CELLS:
            return cells
        fewest = np.minimum(options[cells.rows], options[n_rows + cells.columns]).clip(1)
        return cells.select(np.argsort(-cells.weights / fewest, kind="stable")[:MOST_CELLS])

    tables = (likeliest_to_freeze(chain.table()) for chain in chains)
    cells = Edges(*map(np.concatenate, zip(*tables, strict=True)))
    _, first = np.unique(cells.rows * width + cells.columns, return_index=True)
    rows, columns, weights = likeliest_to_freeze(cells.select(first))
    return Edges(residual.row_origin[rows], residual.column_origin[columns], weights)


def check_cells(record: StageTrace, chains: Sequence[Chain], seed: int | None) -> CellCheck | None:
    """Judge the compared cells. With a seed, probe those that hardly changed.

    A cell is scored −1, 0 or 1 as it is below, at or above its given weight. The spread of that
    score's means over batches of all chains gives its effective sample size.
    """
    from scipy.special import chdtri

    cells, counts, sizes = record.cells, record.cell_counts, record.batch_sizes
    if not cells.weights.size:
        return None
    at, above = np.concatenate(counts[:, sizes > 0]).swapaxes(0, 1)
    sizes = np.tile(sizes[sizes > 0], len(counts))
    n_points, freedom = int(sizes.sum()), max(sizes.size - 1, 1)
    means = (2 * above + at) / sizes[:, None] - 1
    mean, changed = sizes @ means / n_points, 1 - at.sum(axis=0) / n_points
    between = sizes @ (means - mean) ** 2 / freedom
    memory = (between / (changed - mean**2 + LEAST_VARIANCE)).clip(1)
    worst = int(memory.argmax())
    by_chance = chdtri(freedom, FALSE_ALARMS / memory.size) / freedom

    still = np.flatnonzero((changed < STILL_SHARE) & (seed is not None))
    still = still[np.argsort(-cells.weights[still], kind="stable")[:MOST_PROBED]]
    frozen = still[_are_frozen(cells.select(still), changed[still], chains, seed)]
    nodes = chains[0].problem.model.nodes
    check = CellCheck(
        float(n_points / memory[worst]),
        float(MIN_ESS * len(counts) / by_chance),
        pair_name(nodes, cells.rows[worst], cells.columns[worst]),
        pair_name(nodes, cells.rows[frozen[0]], cells.columns[frozen[0]]) if frozen.size else None,
    )
    if stars := least_shortfall(chains):
        return check._replace(star_shortfall=stars.shortfall, star_centre=stars.centre)
    return check


def _are_frozen(
    still: Edges, changed: np.ndarray, chains: Sequence[Chain], seed: int | None
) -> np.ndarray:
    """Return which of the cells that seldom changed would readily change.

    The rows and columns of those cells are sampled alone, with the rest of a chain's table held.
    That leaves the law as it is, so after true convergence the cells are as still there.
    """
    rng, frozen = np.random.default_rng(seed), np.ones(changed.size, bool)
    is_probed = np.zeros_like(frozen)
    for chain in chains:
        if frozen.any():
            shares = _changing_share(still, chain, rng)
            frozen &= ~(shares <= changed + TELLING_SHARE)
            is_probed |= ~np.isnan(shares)
    return frozen & is_probed


def _changing_share(cells: Edges, chain: Chain, rng: np.random.Generator) -> np.ndarray:
    model = chain.problem.model
    rows, columns = np.unique(cells.rows), np.unique(cells.columns)
    if model.topology.is_symmetric:
        rows = columns = np.union1d(rows, columns)
    row_of, column_of = rows.searchsorted(cells.rows), columns.searchsorted(cells.columns)

    def inside(table: Edges) -> Edges:
        kept = table.select(np.isin(table.rows, rows) & np.isin(table.columns, columns))
        return Edges(rows.searchsorted(kept.rows), columns.searchsorted(kept.columns), kept.weights)

    residual = model.residual._replace(fixed_edges=NO_EDGES)
    table = inside(residual.restore(chain.table()))
    if not table.weights.size:
        return np.full(row_of.size, np.nan)
    blocked = inside(residual.restore(residual.blocked_matrix))
    shape, is_symmetric = (rows.size, columns.size), residual.is_symmetric
    degrees = table.support.margins(shape, is_symmetric) if residual.degrees else (None, None)
    part = model.replace(
        **dict(zip(("row_sums", "column_sums"), table.margins(shape, is_symmetric), strict=True)),
        **dict(zip(("row_degrees", "column_degrees"), degrees, strict=True)),
        n_edges=None if model.n_edges is None else table.weights.size,
        self_loops=True,
        **dict.fromkeys(("observed", "row_labels", "column_labels", "coordinates")),
        fixed=blocked,
        kind=model.kind if is_symmetric else "bipartite",
        cost=model.costs and model.costs.at(*np.meshgrid(rows, columns, indexing="ij")),
        gamma=model.costs and chain.gamma,
    )
    present = part.nodes.with_edges(table)
    tables, chances = _listed(part) or _sampled(present, part, chain, rng)
    changed = chances @ (tables[:, row_of, column_of] != cells.weights)
    # A cell that happens to be off its usual count in this table says nothing of being frozen.
    return np.where(present.counts_at(row_of, column_of) == cells.weights, changed, np.nan)


def _listed(part: Model) -> tuple[np.ndarray, np.ndarray] | None:
    """Return all tables of a small part and their chances, if degrees are held.

    Such a fiber can be a few lone tables that no chain travels between, not even the probe's.
    """
    from fiberscope.oracle import enumerate_fiber

    if part.constraints.holds_degrees and part.topology.n_free <= MOST_LISTED_PAIRS:
        with suppress(LimitError):
            fiber = enumerate_fiber(part, max_tables=MOST_LISTED_TABLES)
            return fiber.tables, fiber.probabilities
    return None


def _sampled(
    start: Network, part: Model, chain: Chain, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    seed = np.random.SeedSequence(rng.integers(2**63))
    probe = Chain(Problem(part), LineKernel(cap=PROBE_CAP), part.residual.free_part(start), seed)
    probe.gate = chain.gate
    probe.set_law(chain.theta, 1.0)
    due = 4 * sweep_work(probe) // PROBE_STEP_WORK * np.arange(1, PROBE_POINTS + 1)
    tables = np.concatenate([Block.pack(part, draws).tables(part) for draws in probe.draw(due)])
    return tables, np.full(PROBE_POINTS, 1 / PROBE_POINTS)
