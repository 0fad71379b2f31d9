"""What is left to sample once fixed pairs are taken out."""

from typing import NamedTuple

import numpy as np

from fiberscope.errors import InfeasibleError
from fiberscope.model.constraints import Constraints, Margins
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
    degrees: tuple[np.ndarray, np.ndarray] | None = None  # if they are held
    is_symmetric: bool = False  # then each pair is listed once, with row ≤ column

    @property
    def shape(self) -> tuple[int, int]:
        return self.row_sums.size, self.column_sums.size

    @property
    def strengths(self) -> Margins:
        return self.row_sums, self.column_sums

    @property
    def total(self) -> int:
        """The number of free events."""
        return int(self.row_sums.sum()) // (1 + self.is_symmetric)

    def as_matrix(self, free: Edges) -> Edges:
        """Return the cells of the matrix that these pairs fill."""
        return free.mirrored() if self.is_symmetric else free

    @property
    def blocked_matrix(self) -> Edges:
        """The blocked cells of the matrix, each with the count 0."""
        rows, columns = self.blocked_rows, self.blocked_columns
        return self.as_matrix(Edges(rows, columns, np.zeros_like(rows)))

    def margins(self, free: Edges) -> Margins:
        """Add up a free table's weights by row and by column."""
        return free.margins(self.shape, self.is_symmetric)

    def degree_surplus(self, free: Edges) -> np.ndarray:
        """Return each node's edges beyond its held degree: the rows, then any separate columns."""
        assert self.degrees is not None
        rows, columns = map(np.subtract, self.margins(free.support), self.degrees, strict=True)
        return rows if self.is_symmetric else np.append(rows, columns)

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
    """Subtract the fixed pairs from the margins, the degrees and the edge count."""
    fixed, n_edges = topology.fixed, constraints.n_edges
    left = _less(constraints.margins, topology.margins(fixed), "strength", topology)
    degrees = None
    if constraints.degrees is not None:
        links = _less(constraints.degrees, topology.degrees(fixed), "degree", topology)
        _require_events_for_links(left, links, topology)
        degrees = links[0][left[0] > 0], links[1][left[1] > 0]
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
        degrees,
        topology.is_symmetric,
    )


def _less(held: Margins, fixed: Margins, what: str, topology: Topology) -> Margins:
    sides = topology.margin_names, topology.sides.values()
    for side, labels, whole, part in zip(*sides, held, fixed, strict=True):
        if (part > whole).any():
            k = int((part - whole).argmax())
            raise InfeasibleError(
                f"The fixed pairs of {side} {labels[k]!r} add up to {part[k]:,}, more than its "
                f"{what} of {whole[k]:,}. {what.title()}s include the fixed pairs, so lower those "
                "counts."
            )
    return held[0] - fixed[0], held[1] - fixed[1]


def _require_events_for_links(strengths: Margins, degrees: Margins, topology: Topology) -> None:
    sides = topology.margin_names, topology.sides.values()
    for side, labels, events, links in zip(*sides, strengths, degrees, strict=True):
        for k in np.flatnonzero((links > events) | ((links == 0) & (events > 0)))[:1]:
            raise InfeasibleError(
                f"{side.title()} {labels[k]!r} cannot spread {events[k]:,} free events over "
                f"{links[k]:,} free edges. Compute strengths and degrees from the same table."
            )
