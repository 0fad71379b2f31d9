"""The kinds of network, and which pairs of nodes a network of each kind may fill."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from fiberscope.errors import InputError, Message, Remedy
from fiberscope.model.edges import NO_EDGES, Edges
from fiberscope.model.labels import Labels, checked_labels

Kind = Literal["directed", "bipartite", "undirected"]


class Traits(NamedTuple):
    """What sets a kind apart. Other code asks for a trait, and not for the kind's name."""

    is_one_mode: bool  # rows and columns are the same nodes
    axes: tuple[str, str]  # the titles of the rows and of the columns
    strengths: str  # what a null model keeps
    degrees: str  # and what it may keep besides
    is_symmetric: bool = False  # (i, j) and (j, i) are one pair, which is listed with i ≤ j


KINDS: dict[Kind, Traits] = {
    "directed": Traits(
        True, ("Sources", "Targets"), "every node's in- and out-strength", "its in- and out-degree"
    ),
    "bipartite": Traits(
        False, ("Rows", "Columns"), "every row and column total", "the number of links of each"
    ),
    "undirected": Traits(True, ("Nodes", "Nodes"), "every node's strength", "its degree", True),
}


def checked_kind(kind: object) -> Kind:
    """Return a user's `kind`, or refuse it."""
    for known in KINDS:
        if kind == known:
            return known
    raise InputError(f"kind must be {' or '.join(map(repr, KINDS))}, not {kind!r}.")


def is_one_mode(kind: object) -> bool:
    """Whether the rows and the columns of this kind are the same nodes."""
    return KINDS[checked_kind(kind)].is_one_mode


@dataclass(frozen=True, eq=False)
class Topology:
    """The nodes, and which of their pairs are free. A network's own topology leaves all free.

    Attributes
    ----------
    fixed : Edges
        The fixed pairs, sorted, with the count 0 for a forbidden one.
    """

    kind: Kind
    row_labels: Labels
    column_labels: Labels
    self_loops: bool = True
    fixed: Edges = NO_EDGES

    @classmethod
    def of_shape(
        cls,
        shape: tuple[int, int],
        kind: str | None,
        row_labels: Iterable[Hashable] | None,
        column_labels: Iterable[Hashable] | None,
    ) -> Topology:
        """Check a user's kind and labels. By default one set of nodes is directed."""
        rows = checked_labels(row_labels, shape[0], "row")
        columns = checked_labels(column_labels, shape[1], "column")
        are_same_nodes = shape[0] == shape[1] and (column_labels is None or columns == rows)
        chosen = checked_kind(kind or ("directed" if are_same_nodes else "bipartite"))
        if is_one_mode(chosen) and not are_same_nodes:
            raise InputError(
                f"A model of kind {chosen!r} needs the same nodes as rows and as columns. Give "
                "margins of one length and one set of labels, or use ",
                Remedy(kind="bipartite"),
                ".",
            )
        return cls(chosen, rows, rows if is_one_mode(chosen) else columns)

    def __post_init__(self) -> None:
        if self.self_loops not in (True, False):
            raise InputError(f"self_loops must be True or False, not {self.self_loops!r}.")
        if not (self.self_loops or self.is_one_mode):
            raise InputError(
                "self_loops=False applies to networks on one set of nodes, whose tables are "
                "square. To keep cells of a bipartite table empty, forbid them with "
                "fixed={(row, column): 0}."
            )

    @property
    def traits(self) -> Traits:
        return KINDS[self.kind]

    @property
    def is_one_mode(self) -> bool:
        return self.traits.is_one_mode

    @property
    def is_symmetric(self) -> bool:
        return self.traits.is_symmetric

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.row_labels), len(self.column_labels)

    @property
    def sides(self) -> dict[str, Labels]:
        """The labels of the two margins, under the word for one entry of each."""
        return {"row": self.row_labels, "column": self.column_labels}

    @property
    def margin_names(self) -> tuple[str, str]:
        """The word for one entry of each margin, in a message."""
        return ("node", "node") if self.is_symmetric else ("row", "column")

    @property
    def node_sets(self) -> dict[str, Labels]:
        """Every node once, under the word for one node of its set."""
        return {"node": self.row_labels} if self.is_one_mode else self.sides

    @property
    def loop_rule(self) -> str:
        """The rule on self-loops, in words."""
        if not self.is_one_mode:
            return f"self-loops do not apply to a {self.kind} network"
        return f"self-loops are {'allowed' if self.self_loops else 'forbidden'}"

    def cells(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the one number that stands for each pair: row × n_columns + column."""
        if self.is_symmetric:
            rows, columns = np.minimum(rows, columns), np.maximum(rows, columns)
        return rows * self.shape[1] + columns

    def canonical(self, edges: Edges) -> Edges:
        """Return these cells as the pairs are listed."""
        return Edges(*self.pairs(self.cells(*edges[:2])), edges[2]) if self.is_symmetric else edges

    def as_matrix(self, edges: Edges) -> Edges:
        """Return the cells of the matrix that these pairs fill."""
        return edges.mirrored() if self.is_symmetric else edges

    def margins(self, edges: Edges) -> tuple[np.ndarray, np.ndarray]:
        """Return the strengths that these cells give the rows and the columns."""
        return edges.margins(self.shape, self.is_symmetric)

    def degrees(self, edges: Edges) -> tuple[np.ndarray, np.ndarray]:
        return self.margins(edges.support)

    def pairs(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Undo `cells`."""
        return np.divmod(cells, self.shape[1])

    def blocked_cells(self) -> np.ndarray:
        """Return the cells that no draw changes, in order: fixed pairs and banned self-loops."""
        cells, nodes = self.cells(self.fixed.rows, self.fixed.columns), np.arange(self.shape[0])
        return cells if self.self_loops else np.union1d(cells, self.cells(nodes, nodes))

    @property
    def n_free(self) -> int:
        """The number of pairs that are not blocked."""
        n_rows, n_columns = self.shape
        n_pairs = n_rows * (n_rows + 1) // 2 if self.is_symmetric else n_rows * n_columns
        return n_pairs - self.blocked_cells().size

    def are_loops(self, edges: Edges) -> np.ndarray:
        """Mark the edges that join a node to itself."""
        return (edges.rows == edges.columns) & self.is_one_mode

    def banned_loop(self, edges: Edges) -> Message | None:
        """Name the first self-loop among these cells, if self-loops are forbidden."""
        if not self.self_loops:
            for node in edges.rows[self.are_loops(edges) & (edges.weights > 0)][:1]:
                return Message(
                    f"{self.row_labels[node]!r} has a self-loop, and those are forbidden. Allow "
                    "self-loops, or leave them out (",
                    Remedy("Network.without_loops", drop_loops=True),
                    ").",
                )
        return None
