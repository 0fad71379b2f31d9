"""Sums over a chain's tables for each of some cells, by which chains are compared cell by cell."""

import numpy as np

from fiberscope.compiling import compiled
from fiberscope.kernels.frame import Draws
from fiberscope.kernels.rng import scramble
from fiberscope.model import Edges

# Changes are cut off here, so that their sums are exact in whatever order they are added.
LARGEST_CHANGE = 1 << 13


@compiled
def sum_cells(draws: Draws, cells: Edges, n_columns: int) -> np.ndarray:
    """Return sums of each cell's change from its given weight, its square, and its being any."""
    n_cells, n_draws = cells.weights.size, draws.starts.size - 1
    mask = 3
    while mask < 4 * n_cells:
        mask = 2 * mask + 1
    keys, slots = cells.rows * n_columns + cells.columns, np.full(mask + 1, -1, np.int32)
    sums, if_empty = (
        np.full((3, n_cells), float(n_draws)),
        -np.minimum(cells.weights, LARGEST_CHANGE),
    )
    for cell in range(n_cells):
        slot = scramble(keys[cell]) & mask
        while slots[slot] >= 0:
            slot = (slot + 1) & mask
        slots[slot] = cell
        sums[0, cell], sums[1, cell] = n_draws * if_empty[cell], n_draws * if_empty[cell] ** 2
    for k in range(draws.starts[-1]):
        key = draws.rows[k] * n_columns + draws.columns[k]
        slot = scramble(key) & mask
        while slots[slot] >= 0 and keys[slots[slot]] != key:
            slot = (slot + 1) & mask
        cell = slots[slot]
        if cell >= 0:
            change = draws.weights[k] - cells.weights[cell]
            change = max(-LARGEST_CHANGE, min(change, LARGEST_CHANGE))
            sums[0, cell] += change - if_empty[cell]
            sums[1, cell] += change**2 - if_empty[cell] ** 2
            sums[2, cell] -= change == 0
    return sums
