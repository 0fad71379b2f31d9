"""What is left to sample once fixed pairs are taken out."""

from typing import NamedTuple

import numpy as np

from fiberscope.errors import InfeasibleError
from fiberscope.model.constraints import Constraints
from fiberscope.model.counts import sum_by
from fiberscope.model.edges import Edges
from fiberscope.model.network import Network
from fiberscope.model.topology import Topology


class Residual(NamedTuple):
    """The free part of a model, on only those rows and columns that have strength left.

    Fixed pairs, forbidden pairs and banned self-loops all become `blocked` cells, which stay empty.
    """

    row_sums: np.ndarray
    column_sums: np.ndarray
    n_edges: int | None
    blocked_rows: np.ndarray
    blocked_columns: np.ndarray
    row_origin: np.ndarray  # the model's position of each residual row
    column_origin: np.ndarray
    fixed_edges: Edges  # the positive fixed pairs, by the model's positions

    @property
    def shape(self) -> tuple[int, int]:
        return self.row_sums.size, self.column_sums.size

    def restore(self, free: Edges) -> Edges:
        """Return the model's whole table, given its free part."""
        moved = Edges(self.row_origin[free.rows], self.column_origin[free.columns], free.weights)
        return moved.joined(self.fixed_edges)

    def free_part(self, table: Network) -> Edges:
        """Return the free part of a table that satisfies the model."""
        cells, fixed = (table.topology.cells(*each[:2]) for each in (table.edges, self.fixed_edges))
        free = table.edges.select(~np.isin(cells, fixed))
        rows = np.searchsorted(self.row_origin, free.rows)
        return Edges(rows, np.searchsorted(self.column_origin, free.columns), free.weights)


def residualise(constraints: Constraints, topology: Topology) -> Residual:
    """Subtract the fixed pairs from the margins and from the edge count."""
    left, fixed, n_edges = [], topology.fixed, constraints.n_edges
    sides = topology.sides.items()
    for sums, positions, (side, labels) in zip(constraints.margins, fixed[:2], sides, strict=True):
        left.append(sums - sum_by(positions, fixed.weights, sums.size))
        if (left[-1] < 0).any():
            k = int(left[-1].argmin())
            raise InfeasibleError(
                f"The fixed pairs of {side} {labels[k]!r} add up to {sums[k] - left[-1][k]:,}, "
                f"more than its strength of {sums[k]:,}. Strengths include the fixed pairs, so "
                "lower those counts."
            )
    rows, columns = topology.pairs(topology.blocked_cells())
    matters = (left[0][rows] > 0) & (left[1][columns] > 0)
    row_origin, column_origin = map(np.flatnonzero, left)
    fixed_edges = fixed.select(fixed.weights > 0)
    return Residual(
        left[0][row_origin],
        left[1][column_origin],
        None if n_edges is None else n_edges - fixed_edges.weights.size,
        np.searchsorted(row_origin, rows[matters]),
        np.searchsorted(column_origin, columns[matters]),
        row_origin,
        column_origin,
        fixed_edges,
    )
