"""A labelled table of counts, stored sparsely."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fiberscope.display import facts_card
from fiberscope.errors import InputError, Remedy
from fiberscope.limits import MAX_DENSE_CELLS, MAX_EDGES, MAX_WEIGHT, require_at_most
from fiberscope.model.counts import as_counts, read_only, sum_by
from fiberscope.model.kinds import kind_by_labels, require_direction
from fiberscope.model.labels import Kind, Labels, checked_kind, checked_labels

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    from scipy.sparse import csr_array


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


NO_EDGES = Edges(*np.zeros((3, 0), dtype=np.int64))


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """An immutable directed or bipartite count network.

    Build one with `fiberscope.read`, `from_matrix` or `from_cells`. A directed network is square,
    with the same labels on both sides.

    Attributes
    ----------
    edges : Edges
        The non-zero cells, sorted by row and then by column.
    notes : tuple of str
        How the input was understood, and what was left out. Results repeat these sentences.
    """

    kind: Kind
    row_labels: Labels
    column_labels: Labels
    edges: Edges
    notes: tuple[str, ...] = ()

    @classmethod
    def from_matrix(
        cls,
        counts: Any,
        kind: str | None = None,
        *,
        row_labels: Iterable[Hashable] | None = None,
        column_labels: Iterable[Hashable] | None = None,
    ) -> Network:
        """Build a network from an array, a SciPy sparse matrix or a DataFrame of counts.

        Without `kind` the labels decide; a table without labels is directed if it is square. A
        table that may be undirected, or whose sides share few labels, needs `kind`.

        Examples
        --------
        >>> Network.from_matrix([[2, 0, 1], [0, 3, 0]], kind="bipartite").n_edges
        3
        """
        if hasattr(counts, "columns") and hasattr(counts, "index"):
            row_labels = counts.index if row_labels is None else row_labels
            column_labels = counts.columns if column_labels is None else column_labels
            counts = counts.to_numpy()
            if counts.dtype == object:
                from pandas import isna

                counts = np.where(isna(counts), None, counts)
        (n_rows, n_columns), cells = _cells_of(counts)
        is_stated, note = kind is not None, ""
        if row_labels is None or column_labels is None:
            if kind is None:
                kind = "directed" if n_rows == n_columns else "bipartite"
                shape = "square" if n_rows == n_columns else "not square"
                note = f"Taken as {kind}, because the table is {shape}."
            if kind == "directed" and n_rows != n_columns:
                raise InputError(
                    f"A directed network needs a square table, but this one is {n_rows} × "
                    f"{n_columns}. Label both sides, or give ",
                    Remedy(kind="bipartite"),
                    ".",
                )
            if kind == "directed":
                given = column_labels if row_labels is None else row_labels
                row_labels = column_labels = checked_labels(given, n_rows, "row")
        rows = checked_labels(row_labels, n_rows, "row")
        columns = checked_labels(column_labels, n_columns, "column")
        if kind is None:
            kind, note = kind_by_labels(rows, columns)
        network = cls.from_cells(*cells, rows, columns, kind)
        if not is_stated and kind == "directed":
            require_direction(network, rows, columns, is_matrix=True)
        return network if is_stated else network.with_notes(note)

    @classmethod
    def from_cells(
        cls,
        rows: ArrayLike,
        columns: ArrayLike,
        weights: ArrayLike,
        row_labels: Sequence[Hashable],
        column_labels: Sequence[Hashable],
        kind: str | None = None,
    ) -> Network:
        """Build a network from positions in two lists of labels. Repeated cells are summed.

        The nodes of a directed network are the row labels, then any further column labels.
        """
        sources = checked_labels(row_labels, len(row_labels), "row")
        targets = checked_labels(column_labels, len(column_labels), "column")
        if not sources or not targets:
            raise InputError("The table is empty. It needs at least one row and one column.")
        i, j = np.asarray(rows, dtype=np.int64), np.asarray(columns, dtype=np.int64)
        whole = np.array_equal(i, rows) and np.array_equal(j, columns)
        matched = whole and i.size == j.size == np.size(weights)
        if not (matched and ((i >= 0) & (i < len(sources)) & (j >= 0) & (j < len(targets))).all()):
            raise InputError("Each cell needs a weight, and a position in both lists of labels.")
        counts = as_counts(
            weights, lambda k: f"The count at ({sources[i[k]]!r}, {targets[j[k]]!r})", MAX_WEIGHT
        )
        chosen, note = (
            kind_by_labels(sources, targets) if kind is None else (checked_kind(kind), "")
        )
        sides = sources, targets
        if chosen == "directed" and sources != targets:
            nodes = {label: k for k, label in enumerate(dict.fromkeys(sources + targets))}
            j = np.array([nodes[label] for label in targets])[j]
            sources = targets = checked_labels(nodes, len(nodes), "node")
        summed = Edges(i, j, counts).summed(len(targets))
        edges = summed.select(summed.weights > 0)
        require_at_most(edges.rows.size, MAX_EDGES, "edges", "Merge or leave out some nodes.")
        heaviest = edges.weights.max(initial=0)
        require_at_most(heaviest, MAX_WEIGHT, "events on one pair", "Use a coarser unit.")
        network = cls(chosen, sources, targets, Edges(*map(read_only, edges)))
        if kind is None and chosen == "directed":
            require_direction(network, *sides)
        return network.with_notes(note) if note else network

    def with_notes(self, *notes: str) -> Network:
        """Return this network with more sentences about how it was understood."""
        return replace(self, notes=(*self.notes, *notes))

    def with_edges(self, edges: Edges) -> Network:
        """Return a network on the same nodes. The cells must be distinct and positive."""
        order = np.argsort(edges.rows * self.shape[1] + edges.columns, kind="stable")
        return replace(self, edges=Edges(*map(read_only, edges.select(order))))

    def without_loops(self) -> Network:
        """Return this network with its self-loops left out."""
        if not self.n_loops:
            return self
        kept = self.with_edges(self.edges.select(self.edges.rows != self.edges.columns))
        return kept.with_notes(f"{self.n_loops:,} self-loops were left out.")

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.row_labels), len(self.column_labels)

    @property
    def n_edges(self) -> int:
        """E, the number of non-zero cells."""
        return self.edges.weights.size

    @property
    def total(self) -> int:
        return int(self.edges.weights.sum())

    @property
    def n_loops(self) -> int:
        """The number of nodes with an edge to themselves; none in a bipartite network."""
        on_diagonal = self.edges.rows == self.edges.columns
        return int(on_diagonal.sum()) if self.kind == "directed" else 0

    @property
    def row_sums(self) -> np.ndarray:
        """Out-strengths."""
        return sum_by(self.edges.rows, self.edges.weights, self.shape[0])

    @property
    def column_sums(self) -> np.ndarray:
        """In-strengths."""
        return sum_by(self.edges.columns, self.edges.weights, self.shape[1])

    def counts_at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the counts in the cells at these positions, 0 where there is no edge."""
        n_rows, n_columns = self.shape
        cells = np.append(self.edges.rows * n_columns + self.edges.columns, n_rows * n_columns)
        wanted = rows * n_columns + columns
        found = np.searchsorted(cells, wanted)
        return np.where(cells[found] == wanted, np.append(self.edges.weights, 0)[found], 0)

    def roll_call(self) -> Edges:
        """Return cells of weight 0 that name every node in order, to head an edge list."""
        nodes = np.arange(max(self.shape))
        rows, columns = (nodes.clip(max=size - 1) for size in self.shape)
        return Edges(rows, columns, np.zeros_like(nodes))

    def to_numpy(self) -> np.ndarray:
        """Return the dense table of counts."""
        n_rows, n_columns = self.shape
        require_at_most(n_rows * n_columns, MAX_DENSE_CELLS, "cells", "Use to_scipy() instead.")
        table = np.zeros(self.shape, dtype=np.int64)
        table[self.edges.rows, self.edges.columns] = self.edges.weights
        return table

    def to_scipy(self) -> csr_array:
        """Return the counts as a sparse array."""
        from scipy.sparse import csr_array

        rows, columns, weights = self.edges
        return csr_array((weights, (rows, columns)), shape=self.shape)

    def to_pandas(self) -> pd.DataFrame:
        """Return the labelled table of counts, empty rows and columns included."""
        import pandas as pd

        return pd.DataFrame(self.to_numpy(), list(self.row_labels), list(self.column_labels))

    def to_edge_list(self) -> pd.DataFrame:
        """Return one row per edge: source, target and weight. The labels are categories."""
        import pandas as pd

        def labelled(positions: np.ndarray, labels: Labels) -> Any:
            # Left to infer a type, pandas would turn a mix of labels into floats.
            are_integers = all(type(label) is int for label in labels)
            index = pd.Index(labels, None if are_integers else object, tupleize_cols=False)
            return (
                index[positions] if index.hasnans else pd.Categorical.from_codes(positions, index)
            )

        rows, columns, weights = self.edges
        source, target = labelled(rows, self.row_labels), labelled(columns, self.column_labels)
        return pd.DataFrame({"source": source, "target": target, "weight": weights})

    def to_networkx(self) -> nx.Graph:
        """Return a DiGraph, or a Graph whose nodes have the attribute `bipartite` (rows are 0).

        If the two sides of a bipartite network share labels, its nodes are ("row", label) and
        ("column", label).
        """
        import networkx as nx

        sources, targets = self.row_labels, self.column_labels
        graph: nx.Graph = nx.DiGraph() if self.kind == "directed" else nx.Graph()
        if self.kind == "directed":
            graph.add_nodes_from(sources)
        else:
            if not set(sources).isdisjoint(targets):
                sources = tuple(("row", label) for label in sources)
                targets = tuple(("column", label) for label in targets)
            graph.add_nodes_from(sources, bipartite=0)
            graph.add_nodes_from(targets, bipartite=1)
        cells = zip(*(part.tolist() for part in self.edges), strict=True)
        graph.add_weighted_edges_from((sources[i], targets[j], t) for i, j, t in cells)
        return graph

    def facts(self) -> dict[str, str]:
        """Return the main figures as text, for display."""
        return {
            "Kind": self.kind,
            "Shape": "{:,} × {:,}".format(*self.shape),
            "Edges": f"{self.n_edges:,}",
            "Total": f"{self.total:,}",
            **({"Self-loops": f"{self.n_loops:,}"} if self.kind == "directed" else {}),
        }

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Network)
            and (self.kind, self.row_labels) == (other.kind, other.row_labels)
            and self.column_labels == other.column_labels
            and all(map(np.array_equal, self.edges, other.edges))
        )

    def __hash__(self) -> int:
        return hash((self.shape, *(part.tobytes() for part in self.edges)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickling unlocks arrays, and Numba would compile each statistic again for those.
        vars(self).update(state, edges=Edges(*map(read_only, state["edges"])))

    def __repr__(self) -> str:
        return "<Network: {Kind}, {Shape}, {Edges} edges, total {Total}>".format(**self.facts())

    def _repr_html_(self) -> str:
        return facts_card("Network", self.facts(), *self.notes)


def _cells_of(counts: Any) -> tuple[tuple[int, int], Edges]:
    """Return a matrix's shape and its cells that are not plainly zero, still unchecked."""
    is_sparse = hasattr(counts, "tocoo")
    if np.ma.is_masked(counts):
        counts = counts.astype(float).filled(np.nan)
    try:
        table: Any = counts.tocoo() if is_sparse else np.asarray(counts)
    except ValueError:
        raise InputError("The rows of the table differ in length. Fill the gaps with 0.") from None
    if table.ndim != 2:
        raise InputError(f"A table of counts has two dimensions, but this one has {table.ndim}.")
    if is_sparse:
        return table.shape, Edges(table.row, table.col, table.data)
    rows, columns = np.nonzero(table != 0)
    return table.shape, Edges(rows, columns, table[rows, columns])
