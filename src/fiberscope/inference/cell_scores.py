"""How surprising each count is, on one scale for all cells, so that they can be pooled.

A score is minus the logarithm of a tail probability under a law fitted to the cell's counts in all
the other networks. The observed network is treated exactly like a draw, so a poor fit can lose a
discovery but not make a false one.
"""

from typing import NamedTuple

import numpy as np

from fiberscope.inference.pvalues import Pool
from fiberscope.inference.tally import CLASS_STARTS, CellTally, count_class
from fiberscope.model import Model

# A cell that few draws occupy borrows from its row and column, as if from this many events, and
# takes the spread of its family's law as if from this many draws.
PRIOR_EVENTS, PRIOR_DRAWS = 2.0, 10.0
LEAST_DISPERSION = 0.05
WELL_SEEN = 30  # edges of one class that are at least so heavy
VALUES_AT_ONCE = 1 << 19


class Moments(NamedTuple):
    """Of each cell, over all networks. An occupied cell's excess is its count less 1."""

    observed: np.ndarray
    occupied: np.ndarray
    deviations: np.ndarray  # from the observed count, summed where the cell is occupied
    squares: np.ndarray
    likely_occupancy: np.ndarray  # going by its row and its column
    likely_excess: np.ndarray

    def take(self, which: np.ndarray) -> Moments:
        return Moments(*(part[which] for part in self))


def pooled_q_values(tally: CellTally, tested: np.ndarray, model: Model) -> np.ndarray:
    """Return the q-values of the tested slots, pooled over both tails of all cells."""
    inner, outer = np.flatnonzero(tested < tally.n_inner), np.flatnonzero(tested >= tally.n_inner)
    observed, found = np.full(tested.size, np.nan), []
    moments = _moments(tally, tested[inner], model)
    step = max(VALUES_AT_ONCE // tally.depth, 1)
    for first in range(0, inner.size, step):
        slots = tested[inner[first : first + step]]
        for is_upper in (True, False):
            cells, values, counts = _extremes(tally, slots, is_upper)
            own = moments.take(first + cells)
            scores = _scores(values, own, is_upper, tally.n_draws, model)
            is_observed = values == own.observed.astype(values.dtype)
            observed[inner[first + cells[is_observed]]] = scores[is_observed]
            found.append((scores, counts))
    if tally.outer_counts.size:
        observed[outer], scores, counts = _outer_scores(tally, tested[outer])
        found.append((scores, counts))
    q, is_scored = np.ones(tested.size), ~np.isnan(observed)
    pool = Pool(observed[is_scored], tally.n_draws + 1)
    for scores, counts in found:
        pool.add(scores, counts)
    q[is_scored] = pool.q_values()
    return q


def _moments(tally: CellTally, which: np.ndarray, model: Model) -> Moments:
    slots, (rows, columns) = tally.slots[which], model.topology.pairs(tally.cells()[which])
    observed, occupied = slots["observed"], slots["occupied"] + (slots["observed"] > 0)

    def by_row_and_column(values: np.ndarray) -> np.ndarray:
        sums = [
            np.bincount(*side)
            for side in zip((rows, columns), [values] * 2, model.shape, strict=True)
        ]
        if model.topology.is_symmetric:
            sums = [sums[0] + sums[1]] * 2
        return (sums[0][rows] + 0.5) * (sums[1][columns] + 0.5) / (sums[0].sum() + 0.5)

    links = by_row_and_column(occupied)
    excess = by_row_and_column(slots["deviations"] + occupied * (observed - 1.0)) / links
    occupancy = np.minimum(links / (tally.n_draws + 1), 1.0)
    return Moments(observed, occupied, slots["deviations"], slots["squares"], occupancy, excess)


def _extremes(
    tally: CellTally, slots: np.ndarray, is_upper: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the counts that few networks reach: which cell, the count, and how many have it."""
    observed = tally.slots["observed"][slots, None].astype(np.float32)
    if is_upper:
        lists = [tally.highest[slots], observed]
    else:
        zeros = np.arange(tally.depth) < tally.n_draws - tally.slots["occupied"][slots, None]
        lists = [tally.lowest[slots], -observed, np.where(zeros, np.float32(0), -np.inf)]
    values = np.sort(np.hstack(lists), axis=1)[:, -tally.depth :]
    # Further networks may tie with the least of these, so only those beyond it are known to be few.
    cells, places = np.nonzero(values[:, 1:] > values[:, :1])
    values = np.abs(values[cells, places + 1])
    first = np.flatnonzero((np.diff(cells, prepend=-1) != 0) | (np.diff(values, prepend=-1) != 0))
    return cells[first], values[first], np.diff(first, append=cells.size).astype(np.int32)


def _scores(values: np.ndarray, cell: Moments, is_upper: bool, n: int, model: Model) -> np.ndarray:
    """Score counts against the n other networks, as a zero or else 1 + a negative binomial."""
    from scipy.special import betainc

    counts = values.astype(float)
    own = np.where(counts > 0, counts - cell.observed, 0.0)
    occupied, deviations = cell.occupied - (counts > 0), cell.deviations - own
    events = np.maximum(deviations + occupied * (cell.observed - 1.0), 0)
    scatter = np.maximum(cell.squares - own**2 - deviations**2 / np.maximum(occupied, 1), 0)

    clumping = (model.family == "W") / model.layers
    prior = PRIOR_EVENTS * (1 + clumping * cell.likely_excess)
    mean = (events + prior) / (occupied + prior / cell.likely_excess)
    freedom = np.maximum(occupied - 1, 0) + PRIOR_DRAWS
    dispersion = (scatter / mean + PRIOR_DRAWS * (1 + clumping * mean)) / freedom
    dispersion *= 1 + mean / (events + prior)  # the mean itself is uncertain
    # No negative binomial is narrower than a Poisson law, so for those the score is scaled.
    wide, narrow = np.maximum(dispersion, 1.01), dispersion.clip(LEAST_DISPERSION, 1)
    size = mean / (wide - 1)
    if is_upper:
        occupancy = (occupied + PRIOR_EVENTS) / (n + PRIOR_EVENTS / cell.likely_occupancy)
        beyond = np.where(counts > 1, betainc(np.maximum(counts - 1, 1), size, 1 - 1 / wide), 1)
        tail = occupancy * beyond ** (1 / narrow)
    else:
        within = np.where(counts > 0, betainc(size, np.maximum(counts, 1), 1 / wide), 0)
        unseen_zeros = np.minimum(wide ** (-size / narrow), 1 / (n + 1)) / 2
        tail = (n - occupied + occupied * within ** (1 / narrow)) / (n + 1) + unseen_zeros
    return -np.log(tail.clip(1e-300, 1)).astype(np.float32)


def _outer_scores(tally: CellTally, slots: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Score the cells that are not followed, by how often like cells hold as much.

    Return the scores of these observed edges; and all scores, with how many times each occurred.
    """
    layout, counts = tally.layout, tally.outer_counts.copy()
    rows, columns = np.divmod(tally.cells(), layout.column_classes.size)
    classes = layout.row_classes[rows], layout.column_classes[columns]

    def places(which: np.ndarray) -> tuple[np.ndarray, ...]:
        weights = tally.slots["observed"][which]
        return classes[0][which], classes[1][which], count_class(weights)

    fixed = np.setdiff1d(np.arange(tally.n_inner, tally.slots.size), slots)
    np.subtract.at(counts, places(fixed), tally.n_draws)
    np.add.at(counts, places(slots), 1)
    n_cells = np.outer(np.bincount(layout.row_classes), np.bincount(layout.column_classes))
    np.subtract.at(n_cells, tuple(side[: tally.n_inner] for side in classes), 1)
    reached = counts[:, :, ::-1].cumsum(axis=2)[:, :, ::-1]
    scores = np.log((tally.n_draws + 1.0) * n_cells.clip(1)[:, :, None] / reached.clip(1))
    # Past the last count that is well seen, let the tail go on falling as it has so far.
    last = np.maximum((reached >= WELL_SEEN).sum(axis=2, keepdims=True) - 1, 0)
    rise = np.take_along_axis(scores, last, axis=2) - scores[:, :, :1]
    excess = CLASS_STARTS[: counts.shape[2]] - 1
    extended = scores[:, :, :1] + rise * excess / excess[last].clip(1)
    scores = np.where(reached < WELL_SEEN, np.maximum(scores, extended), scores)
    return scores[places(slots)], scores[counts > 0], counts[counts > 0]
