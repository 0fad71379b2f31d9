"""Counting, cell by cell, how the draws compare with the observed network."""

from typing import NamedTuple

import numpy as np

from fiberscope.compiling import hot_loop, inlined
from fiberscope.model import Network
from fiberscope.storage.blocks import Block

MAX_FOLLOWED_CELLS = 2_000_000
MOST_EXTREMES = 1 << 23  # of each tail, over all cells
CLASS_STARTS = np.ceil(2 ** (np.arange(4 * 52) / 4)).astype(np.int64)

# The sums are over the draws that occupy the cell, and measured from its observed count.
SLOT = np.dtype(
    [("observed", "i8"), ("deviations", "f8"), ("squares", "f8")]
    + [(counter, "i4") for counter in ("occupied", "reached", "passed")],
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
    row_classes: np.ndarray  # nodes of like strength share a class
    column_classes: np.ndarray


class CellTally:
    """A sink whose memory depends on neither the number of draws nor the size of the table.

    Attributes
    ----------
    slots : ndarray of SLOT
        For each followed cell: its observed count, its moments, and the draws in which it was
        occupied, occupied with at least the observed count, and above that count.
    highest, lowest : ndarray
        For each of the `n_inner` cells of the staircase, a heap of its `depth` largest counts, and
        one of minus its smallest positive counts. They show which counts are among the `ranks` most
        extreme, or among fewer if the table is large.
    outer_counts : ndarray
        The draws' edges outside the staircase, by the classes of their row, column and count.
    """

    def __init__(self, observed: Network, ranks: int = 25, limit: int = MAX_FOLLOWED_CELLS) -> None:
        row_sums, column_sums = observed.row_sums, observed.column_sums
        self._by_rank = np.argsort(-column_sums, kind="stable")
        places = np.argsort(self._by_rank)
        widths = _staircase(row_sums, column_sums[self._by_rank], limit)
        starts = np.append(0, np.cumsum(widths))

        rows, columns, weights = observed.edges
        outside = places[columns] >= widths[rows]
        outer_starts = np.searchsorted(rows[outside], np.arange(row_sums.size + 1))
        classes = [count_class(sums + 1) // 2 for sums in (row_sums, column_sums)]
        self.layout = Layout(starts, places, outer_starts, columns[outside], *classes)
        self.n_inner = int(starts[-1])
        self.slots = np.zeros(self.n_inner + outside.sum(), SLOT)
        self.slots["observed"][(starts[rows] + places[columns])[~outside]] = weights[~outside]
        self.slots["observed"][self.n_inner :] = weights[outside]

        self.depth = min(ranks + 1, MOST_EXTREMES // max(self.n_inner, 1))
        self.highest = np.zeros((self.n_inner, self.depth), np.float32)
        self.lowest = np.full_like(self.highest, -np.inf)
        sizes = [side.max() + 1 for side in (*classes, count_class(row_sums + 1) + 1)]
        is_whole = self.n_inner == row_sums.size * column_sums.size
        self.outer_counts = np.zeros((0, 0, 0) if is_whole else sizes, np.int64)
        self.n_draws = 0

    def restart(self) -> None:
        if self.n_draws:
            for counter in ("deviations", "squares", "occupied", "reached", "passed"):
                self.slots[counter] = 0
            self.highest[:], self.lowest[:], self.outer_counts[:] = 0, -np.inf, 0
        self.n_draws = 0

    def add(self, chain: int, block: Block) -> None:
        # One compiled version serves blocks of every storage type.
        cells, weights = block.cells.astype("u8"), block.weights.astype("i8")
        kept = self.slots, self.highest, self.lowest, self.outer_counts
        _count(*kept, self.layout, cells, weights, self.n_draws)
        self.n_draws += block.n_draws

    def cells(self) -> np.ndarray:
        """Return the cell of each slot, as row × n_columns + column."""
        starts, ranks, outer_starts, outer_columns = self.layout[:4]
        rows = np.arange(starts.size - 1)
        inner_rows = np.repeat(rows, np.diff(starts))
        inner_columns = self._by_rank[np.arange(starts[-1]) - starts[inner_rows]]
        outer_rows = np.repeat(rows, np.diff(outer_starts))
        return np.append(inner_rows, outer_rows) * ranks.size + np.append(
            inner_columns, outer_columns
        )


def count_class(counts: np.ndarray) -> np.ndarray:
    """Return the class of each positive count: there are four from one power of 2 to the next."""
    return np.searchsorted(CLASS_STARTS, counts, side="right") - 1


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
def _count(
    slots: np.ndarray,
    highest: np.ndarray,
    lowest: np.ndarray,
    outer_counts: np.ndarray,
    layout: Layout,
    cells: np.ndarray,
    weights: np.ndarray,
    earlier_draws: int,
) -> None:
    starts, ranks, outer_starts, outer_columns, row_classes, column_classes = layout
    n_columns = np.uint64(ranks.size)
    for k in range(cells.size):
        row, column = np.int64(cells[k] // n_columns), np.int64(cells[k] % n_columns)
        index, weight = starts[row] + ranks[column], weights[k]
        if index < starts[row + 1]:
            _keep(highest, index, np.float32(weight))
            # Enough zeros leave no room for a positive count among the smallest.
            if earlier_draws - slots[index]["occupied"] < lowest.shape[1]:
                _keep(lowest, index, -np.float32(weight))
        else:
            size = _first_above(CLASS_STARTS, 0, CLASS_STARTS.size, weight) - 1
            outer_counts[row_classes[row], column_classes[column], size] += 1
            place = (
                _first_above(outer_columns, outer_starts[row], outer_starts[row + 1], column) - 1
            )
            if place < outer_starts[row] or outer_columns[place] != column:
                continue
            index = starts[-1] + place
        slot = slots[index]
        deviation = float(weight - slot["observed"])
        slot["deviations"] += deviation
        slot["squares"] += deviation * deviation
        slot["occupied"] += 1
        slot["reached"] += deviation >= 0
        slot["passed"] += deviation > 0


@inlined
def _first_above(rising: np.ndarray, low: int, high: int, value: int | np.int64) -> int:
    while low < high:
        middle = (low + high) >> 1
        if rising[middle] <= value:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def _keep(heaps: np.ndarray, cell: int, value: np.float32) -> None:
    """Let a value replace the least in a cell's heap, if it is larger."""
    if value <= heaps[cell, 0]:
        return
    position, depth = 0, heaps.shape[1]
    while 2 * position + 1 < depth:
        child = 2 * position + 1
        if child + 1 < depth and heaps[cell, child + 1] < heaps[cell, child]:
            child += 1
        if heaps[cell, child] >= value:
            break
        heaps[cell, position], position = heaps[cell, child], child
    heaps[cell, position] = value
