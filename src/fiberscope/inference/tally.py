"""Counting, cell by cell, how the draws compare with the observed network."""

from typing import NamedTuple

import numpy as np

from fiberscope.compiling import hot_loop
from fiberscope.model import Network
from fiberscope.storage.blocks import Block

MAX_FOLLOWED_CELLS = 2_000_000

# One record is half a cache line, so an edge of a draw costs one memory access.
SLOT = np.dtype(
    [("observed", "i8"), ("total", "f8"), ("occupied", "u4"), ("reached", "u4"), ("passed", "u4")],
    align=True,
)


class Layout(NamedTuple):
    """Which cells have a slot.

    Row i has one for each of its `starts[i + 1] − starts[i]` strongest columns: all of them, unless
    the table is too large. The observed edges outside that staircase come after it, in order.
    """

    starts: np.ndarray
    column_ranks: np.ndarray
    outer_starts: np.ndarray  # of each row in `outer_columns`
    outer_columns: np.ndarray


class CellTally:
    """A sink whose memory depends on neither the number of draws nor the size of the table.

    Attributes
    ----------
    slots : ndarray of SLOT
        For each followed cell: its observed count, its total over the draws, and the draws in which
        it was occupied, occupied with at least the observed count, and above that count.
    """

    def __init__(self, observed: Network, limit: int = MAX_FOLLOWED_CELLS) -> None:
        row_sums, column_sums = observed.row_sums, observed.column_sums
        self._by_rank = np.argsort(-column_sums, kind="stable")
        ranks = np.argsort(self._by_rank)
        widths = _staircase(row_sums, column_sums[self._by_rank], limit)
        starts = np.append(0, np.cumsum(widths))

        rows, columns, weights = observed.edges
        outside = ranks[columns] >= widths[rows]
        outer_starts = np.searchsorted(rows[outside], np.arange(row_sums.size + 1))
        self._layout = Layout(starts, ranks, outer_starts, columns[outside])
        self.slots = np.zeros(starts[-1] + outside.sum(), SLOT)
        self.slots["observed"][(starts[rows] + ranks[columns])[~outside]] = weights[~outside]
        self.slots["observed"][starts[-1] :] = weights[outside]
        self.n_draws = 0

    def restart(self) -> None:
        if self.n_draws:
            for counter in ("total", "occupied", "reached", "passed"):
                self.slots[counter] = 0
        self.n_draws = 0

    def add(self, chain: int, block: Block) -> None:
        # One compiled version serves blocks of every storage type.
        _count(self.slots, self._layout, block.cells.astype("u8"), block.weights.astype("i8"))
        self.n_draws += block.n_draws

    def cells(self) -> np.ndarray:
        """Return the cell of each slot, as row × n_columns + column."""
        starts, ranks, outer_starts, outer_columns = self._layout
        rows = np.arange(starts.size - 1)
        inner_rows = np.repeat(rows, np.diff(starts))
        inner_columns = self._by_rank[np.arange(starts[-1]) - starts[inner_rows]]
        outer_rows = np.repeat(rows, np.diff(outer_starts))
        return np.append(inner_rows, outer_rows) * ranks.size + np.append(
            inner_columns, outer_columns
        )


def _staircase(row_sums: np.ndarray, falling_column_sums: np.ndarray, limit: int) -> np.ndarray:
    """Return each row's width, so as to cover the cells with the largest product of strengths.

    An empty cell can be significant only if nearly every draw occupies it, and these are the cells
    that draws occupy most.
    """
    if row_sums.size * falling_column_sums.size <= limit:
        return np.full(row_sums.size, falling_column_sums.size)
    strengths, strength_of, sizes = np.unique(row_sums, return_inverse=True, return_counts=True)
    rising = -falling_column_sums.astype(float)

    def widths(least_product: float) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.searchsorted(rising, -least_product / strengths, side="right")

    too_low, enough = 0.5, 2.0 + 2.0 * float(strengths[-1]) * float(falling_column_sums[0])
    for _ in range(40):
        middle = (too_low * enough) ** 0.5
        too_low, enough = (middle, enough) if widths(middle) @ sizes > limit else (too_low, middle)
    return widths(enough)[strength_of]


@hot_loop
def _count(slots: np.ndarray, layout: Layout, cells: np.ndarray, weights: np.ndarray) -> None:
    starts, ranks, outer_starts, outer_columns = layout
    n_columns = np.uint64(ranks.size)
    for k in range(cells.size):
        row, column = np.int64(cells[k] // n_columns), np.int64(cells[k] % n_columns)
        index = starts[row] + ranks[column]
        if index >= starts[row + 1]:
            low, high = outer_starts[row], outer_starts[row + 1]
            while low < high:
                middle = (low + high) >> 1
                if outer_columns[middle] < column:
                    low = middle + 1
                else:
                    high = middle
            if low == outer_starts[row + 1] or outer_columns[low] != column:
                continue
            index = starts[-1] + low
        slot, weight = slots[index], weights[k]
        slot["total"] += weight
        slot["occupied"] += 1
        slot["reached"] += weight >= slot["observed"]
        slot["passed"] += weight > slot["observed"]
