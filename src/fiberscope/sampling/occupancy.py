"""How often each cell is occupied, in a grid of bounded size."""

from typing import NamedTuple

import numpy as np

from fiberscope.model import Edges, Model
from fiberscope.storage.blocks import Block

MAX_BINS = 80
CELLS_PER_SEGMENT = 30_000  # more tables than this would cost the sampler time and add little


class Axis(NamedTuple):
    """The nodes of one side, strongest first, and where each bin of them starts."""

    order: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, strengths: np.ndarray) -> Axis:
        bounds = np.linspace(0, strengths.size, min(strengths.size, MAX_BINS) + 1).round()
        return cls(np.argsort(-strengths, kind="stable"), bounds.astype(int))

    def bin_by_node(self) -> np.ndarray:
        return np.searchsorted(self.bounds, np.argsort(self.order), side="right") - 1


class Occupancy(NamedTuple):
    """The share of the tables seen in which a cell is occupied, averaged over each bin's cells."""

    shares: np.ndarray
    rows: Axis
    columns: Axis
    n_tables: int


class OccupancyGrid:
    """Accumulates an `Occupancy`."""

    def __init__(self, model: Model) -> None:
        self._rows, self._columns = Axis.of(model.row_sums), Axis.of(model.column_sums)
        self._sizes = np.outer(np.diff(self._rows.bounds), np.diff(self._columns.bounds))
        self._row_offsets = self._rows.bin_by_node() * self._sizes.shape[1]
        self._column_bins = self._columns.bin_by_node()
        self._topology = model.topology
        self.restart()

    def restart(self) -> None:
        self._counts, self._n_tables = np.zeros(self._sizes.size), 0

    def add(self, block: Block) -> None:
        n_tables = max(1, int(np.searchsorted(block.starts, CELLS_PER_SEGMENT)) - 1)
        cells = block.cells[: block.starts[n_tables]].astype(np.int64)
        rows, columns, _ = self._topology.as_matrix(Edges(*self._topology.pairs(cells), cells))
        bins = self._row_offsets[rows] + self._column_bins[columns]
        self._counts += np.bincount(bins, minlength=self._counts.size)
        self._n_tables += n_tables

    def read(self) -> Occupancy:
        shares = self._counts.reshape(self._sizes.shape) / self._sizes / max(self._n_tables, 1)
        return Occupancy(shares, self._rows, self._columns, self._n_tables)
