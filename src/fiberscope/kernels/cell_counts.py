"""Counts of how some cells vary in a chain's tables, by which chains are compared cell by cell."""

import numpy as np

from fiberscope.compiling import compiled
from fiberscope.kernels.frame import Draws
from fiberscope.kernels.rng import scramble
from fiberscope.model import Edges


@compiled
def count_cells(
    draws: Draws, batches: np.ndarray, cells: Edges, n_columns: int, out: np.ndarray
) -> None:
    """Count in out[batch, 0] the tables in which a cell is at its given weight, and in
    out[batch, 1] those in which it is above."""
    mask = 3
    while mask < 4 * cells.weights.size:
        mask = 2 * mask + 1
    keys, slots = cells.rows * n_columns + cells.columns, np.full(mask + 1, -1, np.int32)
    for cell in range(keys.size):
        slot = scramble(keys[cell]) & mask
        while slots[slot] >= 0:
            slot = (slot + 1) & mask
        slots[slot] = cell
    for draw in range(batches.size):
        counts = out[batches[draw]]
        for k in range(draws.starts[draw], draws.starts[draw + 1]):
            key = draws.rows[k] * n_columns + draws.columns[k]
            slot = scramble(key) & mask
            while slots[slot] >= 0 and keys[slots[slot]] != key:
                slot = (slot + 1) & mask
            cell = slots[slot]
            if cell >= 0:
                counts[0, cell] += draws.weights[k] == cells.weights[cell]
                counts[1, cell] += draws.weights[k] > cells.weights[cell]
