"""A labelled table of counts, stored sparsely."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fiberscope.display import facts_card
from fiberscope.errors import InputError, Remedy
from fiberscope.lazy import higher_layer
from fiberscope.limits import MAX_DENSE_CELLS, MAX_EDGES, MAX_WEIGHT, require_at_most
from fiberscope.model.counts import as_counts
from fiberscope.model.direction import is_symmetric, kind_by_labels, require_direction
from fiberscope.model.edges import Edges
from fiberscope.model.labels import Labels, checked_labels
from fiberscope.model.topology import KINDS, Kind, Topology, checked_kind, is_one_mode

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """An immutable directed, bipartite or undirected count network.

    Build one with `fiberscope.read`, `from_matrix` or `from_cells`. A directed or undirected
    network is square, with the same labels on both sides. An undirected one counts each pair once,
    and its self-loops add twice to a node's strength and degree, as in NetworkX.

    Attributes
    ----------
    edges : Edges
        The non-zero cells, sorted by row and then by column. If undirected, row ≤ column.
    notes : tuple of str
        How the input was understood, and what was left out. Results repeat these sentences.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> web.shape, web.n_edges, web.total
    ((3, 3), 7, 17)
    >>> web.row_sums.tolist(), web.row_degrees.tolist()
    ([9, 3, 5], [3, 2, 2])
    >>> web.to_edge_list().columns.tolist()
    ['source', 'target', 'weight']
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

        Without `kind` the labels decide; a table without labels is directed if it is square, and
        undirected if it is symmetric too. One triangle, or a table whose sides share few labels,
        needs `kind`.

        Parameters
        ----------
        counts : array, sparse matrix or DataFrame
        kind : {"bipartite", "directed", "undirected"}, optional
        row_labels, column_labels : sequence, optional
            By default a DataFrame's own labels, or else positions.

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
        guess = None
        if row_labels is None or column_labels is None:
            is_square = n_rows == n_columns
            chosen = checked_kind(
                ("directed" if is_square else "bipartite") if kind is None else kind
            )
            shape = "square" if is_square else "not square"
            guess = chosen, f"Taken as {chosen}, because the table is {shape}."
            if is_one_mode(chosen):
                if not is_square:
                    raise InputError(
                        f"A network of kind {chosen!r} needs a square table, but this one is "
                        f"{n_rows} × {n_columns}. Label both sides, or give ",
                        Remedy(kind="bipartite"),
                        ".",
                    )
                given = column_labels if row_labels is None else row_labels
                row_labels = column_labels = checked_labels(given, n_rows, "row")
        rows = checked_labels(row_labels, n_rows, "row")
        columns = checked_labels(column_labels, n_columns, "column")
        if kind is not None and KINDS[checked_kind(kind)].is_symmetric:
            return _without_direction(cls.from_cells(*cells, rows, columns, "directed"))
        if kind is not None:
            return cls.from_cells(*cells, rows, columns, kind)
        return of_evident_kind(cells, rows, columns, guess, is_matrix=True)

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

        The nodes of a directed network are the row labels, then any further column labels. In an
        undirected one, (i, j) and (j, i) are summed too.

        Parameters
        ----------
        rows, columns : array of int
            The position of each cell in the two lists of labels.
        weights : array of int
            The count of each cell.
        row_labels, column_labels : sequence
        kind : {"bipartite", "directed", "undirected"}

        Examples
        --------
        >>> import fiberscope as fs
        >>> plants, insects = ["sage", "vetch"], ["bee", "moth"]
        >>> web = fs.Network.from_cells([0, 1], [0, 1], [3, 2], plants, insects, "bipartite")
        >>> web.to_numpy().tolist()
        [[3, 0], [0, 2]]
        """
        sources = checked_labels(row_labels, len(row_labels), "row")
        targets = checked_labels(column_labels, len(column_labels), "column")
        if kind is None:
            return of_evident_kind((rows, columns, weights), sources, targets)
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
        chosen = checked_kind(kind)
        if is_one_mode(chosen) and sources != targets:
            nodes = {label: k for k, label in enumerate(dict.fromkeys(sources + targets))}
            j = np.array([nodes[label] for label in targets])[j]
            sources = targets = checked_labels(nodes, len(nodes), "node")
        pairs = Topology(chosen, sources, targets).canonical(Edges(i, j, counts))
        summed = pairs.summed(len(targets))
        edges = summed.select(summed.weights > 0)
        require_at_most(edges.rows.size, MAX_EDGES, "edges", "Merge or leave out some nodes.")
        heaviest = edges.weights.max(initial=0)
        require_at_most(heaviest, MAX_WEIGHT, "events on one pair", "Use a coarser unit.")
        return cls(chosen, sources, targets, edges.read_only())

    def with_notes(self, *notes: str) -> Network:
        """Return this network with more sentences about how it was understood."""
        return replace(self, notes=(*self.notes, *notes))

    def with_edges(self, edges: Edges) -> Network:
        """Return a network on the same nodes. The cells must be distinct and positive."""
        edges = self.topology.canonical(edges)
        order = np.argsort(edges.rows * self.shape[1] + edges.columns)
        return replace(self, edges=edges.select(order).read_only())

    def without_loops(self) -> Network:
        """Return this network with its self-loops left out."""
        if not self.n_loops:
            return self
        kept = self.with_edges(self.edges.select(~self.topology.are_loops(self.edges)))
        return kept.with_notes(f"{self.n_loops:,} self-loops were left out.")

    @property
    def topology(self) -> Topology:
        return Topology(self.kind, self.row_labels, self.column_labels)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.row_labels), len(self.column_labels)

    @property
    def n_edges(self) -> int:
        """E, the number of pairs with a count above 0."""
        return self.edges.weights.size

    @property
    def total(self) -> int:
        return int(self.edges.weights.sum())

    @property
    def n_loops(self) -> int:
        """The number of nodes with an edge to themselves; none in a bipartite network."""
        return int(self.topology.are_loops(self.edges).sum())

    @property
    def row_sums(self) -> np.ndarray:
        """Out-strengths, or the strengths of an undirected network."""
        return self.topology.margins(self.edges)[0]

    @property
    def column_sums(self) -> np.ndarray:
        """In-strengths, or the strengths of an undirected network."""
        return self.topology.margins(self.edges)[1]

    @property
    def row_degrees(self) -> np.ndarray:
        """Out-degrees, or the degrees of an undirected network."""
        return self.topology.degrees(self.edges)[0]

    @property
    def column_degrees(self) -> np.ndarray:
        """In-degrees, or the degrees of an undirected network."""
        return self.topology.degrees(self.edges)[1]

    def counts_at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the counts in the cells at these positions, 0 where there is no edge."""
        topology = self.topology
        cells = np.append(topology.cells(*self.edges[:2]), np.prod(self.shape))
        wanted = topology.cells(rows, columns)
        found = np.searchsorted(cells, wanted)
        return np.where(cells[found] == wanted, np.append(self.edges.weights, 0)[found], 0)

    def to_numpy(self) -> np.ndarray:
        """Return the dense table of counts."""
        n_rows, n_columns = self.shape
        require_at_most(n_rows * n_columns, MAX_DENSE_CELLS, "cells", "Use to_scipy() instead.")
        table = np.zeros(self.shape, dtype=np.int64)
        rows, columns, weights = self.topology.as_matrix(self.edges)
        table[rows, columns] = weights
        return table

    def to_scipy(self) -> csr_array:
        """Return the counts as a sparse array."""
        from scipy.sparse import csr_array

        rows, columns, weights = self.topology.as_matrix(self.edges)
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
        """Return a DiGraph if the network is directed, and otherwise a Graph.

        The nodes of a bipartite one have the attribute `bipartite` (rows are 0). If its two sides
        share labels, they are ("row", label) and ("column", label).
        """
        import networkx as nx

        sources, targets = self.row_labels, self.column_labels
        is_directed = self.topology.is_one_mode and not self.topology.is_symmetric
        graph: nx.Graph = nx.DiGraph() if is_directed else nx.Graph()
        if self.topology.is_one_mode:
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

    def plot(self, *args: Any, **options: Any) -> Any:
        """Return a HoloViews figure of the network; see `fiberscope.figures.plot_network`."""
        return higher_layer("figures").plot_network(self, *args, **options)

    def facts(self) -> dict[str, str]:
        """Return the main figures as text, for display."""
        return {
            "Kind": self.kind,
            "Shape": "{:,} × {:,}".format(*self.shape),
            "Edges": f"{self.n_edges:,}",
            "Total": f"{self.total:,}",
            **({"Self-loops": f"{self.n_loops:,}"} if self.topology.is_one_mode else {}),
        }

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Network)
            and (self.kind, self.row_labels) == (other.kind, other.row_labels)
            and self.column_labels == other.column_labels
            and all(map(np.array_equal, self.edges, other.edges, strict=True))
        )

    def __hash__(self) -> int:
        return hash((self.shape, *(part.tobytes() for part in self.edges)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickling unlocks arrays, and Numba would compile each statistic again for those.
        vars(self).update(state, edges=state["edges"].read_only())

    def __repr__(self) -> str:
        return "<Network: {Kind}, {Shape}, {Edges} edges, total {Total}>".format(**self.facts())

    def _repr_html_(self) -> str:
        return facts_card("Network", self.facts(), *self.notes)


def of_evident_kind(
    cells: tuple[Any, Any, Any],
    rows: Labels,
    columns: Labels,
    guess: tuple[Kind, str] | None = None,
    **evidence: bool,
) -> Network:
    """Build the kind that a guess or the labels suggest, if `require_direction` bears it out."""
    kind, note = guess or kind_by_labels(rows, columns)
    network = Network.from_cells(*cells, rows, columns, kind)
    if is_one_mode(kind) and is_symmetric(network.edges) and not evidence.get("is_named"):
        note = "Taken as undirected, because each pair has the same count both ways."
        return _without_direction(network).with_notes(note)
    if is_one_mode(kind):
        require_direction(network.edges, network.row_labels, rows, columns, **evidence)
    return network.with_notes(note)


def _without_direction(square: Network) -> Network:
    """Return the undirected network that a symmetric matrix, or one triangle, holds."""
    rows, columns, weights = edges = square.edges
    if (rows < columns).any() and (rows > columns).any():
        reverse = square.counts_at(columns, rows)
        for k in np.flatnonzero(reverse != weights)[:1]:
            one, other = square.row_labels[rows[k]], square.row_labels[columns[k]]
            raise InputError(
                f"An undirected table is symmetric or holds one triangle, but ({one!r}, {other!r}) "
                f"holds {weights[k]:,} and its reverse {reverse[k]:,}. Add the table to its "
                "transpose if both directions count, or give ",
                Remedy(kind="directed"),
                ".",
            )
        edges = edges.select(rows <= columns)
    return replace(square, kind="undirected").with_edges(edges)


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
