"""Cells of a table, by position."""

from typing import NamedTuple

import numpy as np

from fiberscope.model.counts import read_only, sum_by


class Edges(NamedTuple):
    """Cells of a table by position: three int64 arrays of one length."""

    rows: np.ndarray
    columns: np.ndarray
    weights: np.ndarray

    def select(self, which: np.ndarray) -> Edges:
        """Return the cells that a mask or an index array picks."""
        return Edges(self.rows[which], self.columns[which], self.weights[which])

    def summed(self, n_columns: int) -> Edges:
        """Return each cell once, with its counts added up, sorted by row and then by column."""
        cells, cell_of = np.unique(self.rows * n_columns + self.columns, return_inverse=True)
        return Edges(*np.divmod(cells, n_columns), sum_by(cell_of, self.weights, cells.size))

    def joined(self, other: Edges) -> Edges:
        """Return these cells, followed by the other's."""
        return Edges(*map(np.concatenate, zip(self, other, strict=True)))

    @property
    def support(self) -> Edges:
        """These cells, with the count 1 in each that is occupied."""
        return self._replace(weights=np.sign(self.weights))

    def margins(self, shape: tuple[int, int], is_symmetric: bool) -> tuple[np.ndarray, np.ndarray]:
        """Add up the counts by row and by column. An undirected pair counts at both its ends."""
        rows, columns = (sum_by(self[k], self.weights, shape[k]) for k in range(2))
        return (rows + columns, rows + columns) if is_symmetric else (rows, columns)

    def mirrored(self) -> Edges:
        """Return these cells, followed by the reverse of each that is off the diagonal."""
        rows, columns, weights = self.select(self.rows != self.columns)
        return self.joined(Edges(columns, rows, weights))

    def read_only(self) -> Edges:
        """Lock the arrays, for an immutable object to hand out."""
        return Edges(*map(read_only, self))


NO_EDGES = Edges(*np.zeros((3, 0), dtype=np.int64))
