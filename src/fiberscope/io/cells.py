"""From listed edges, and what their file declares, to a network."""

from collections.abc import Hashable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from fiberscope.errors import AmbiguousError, Choice, InputError, Remedy, listed, quoted
from fiberscope.io.reading import Options, Reading
from fiberscope.io.undirected import without_direction
from fiberscope.model import Network
from fiberscope.model.direction import is_symmetric, maybe_undirected
from fiberscope.model.topology import KINDS, checked_kind


class Cells(NamedTuple):
    """The arguments of `Network.from_cells`, not yet checked."""

    rows: np.ndarray
    columns: np.ndarray
    weights: np.ndarray
    row_labels: Sequence[Hashable]
    column_labels: Sequence[Hashable]

    def keeping(self, rows: np.ndarray, columns: np.ndarray) -> Cells:
        """Return the cells within the rows and columns that two masks pick."""
        kept = rows[self.rows] & columns[self.columns]
        return Cells(
            (np.cumsum(rows) - 1)[self.rows[kept]],
            (np.cumsum(columns) - 1)[self.columns[kept]],
            self.weights[kept],
            list(compress(self.row_labels, rows)),
            list(compress(self.column_labels, columns)),
        )

    def without(self, drop: Sequence[str], reading: Reading) -> Cells:
        """Leave out the nodes that the user named."""
        if not drop:
            return self
        rows, columns = dropped([self.row_labels, self.column_labels], drop, reading)
        return self.keeping(~rows, ~columns)

    def on_one_set(self) -> Cells:
        """Give rows and columns the same labels: the sources, then any further targets."""
        nodes = list(dict.fromkeys([*self.row_labels, *self.column_labels]))
        position = {label: k for k, label in enumerate(nodes)}
        columns = np.array([position[label] for label in self.column_labels], dtype=np.int64)
        return Cells(self.rows, columns[self.columns], self.weights, nodes, nodes)

    def both_ways(self, which: np.ndarray) -> Cells:
        """Add the reverse of the marked edges between one set of nodes."""
        mirrored = which & (self.rows != self.columns)
        return self._replace(
            rows=np.concatenate([self.rows, self.columns[mirrored]]),
            columns=np.concatenate([self.columns, self.rows[mirrored]]),
            weights=np.concatenate([self.weights, self.weights[mirrored]]),
        )

    def between(self, is_row: np.ndarray) -> Cells:
        """Split one set of nodes into two sides, and turn each edge to start at a row."""
        for k in np.flatnonzero(is_row[self.rows] == is_row[self.columns])[:1]:
            ends = listed(self.row_labels[end[k]] for end in (self.rows, self.columns))
            raise InputError(
                f"The edge ({ends}) joins two nodes of one side, so the network is not bipartite. "
                "Correct the edge, or give ",
                Remedy(kind="directed"),
                ".",
            )
        forward = is_row[self.rows]
        turned = self._replace(
            rows=np.where(forward, self.rows, self.columns),
            columns=np.where(forward, self.columns, self.rows),
        )
        return turned.keeping(is_row, ~is_row)


def dropped(
    sides: Sequence[Sequence[Hashable]], drop: Sequence[str], reading: Reading
) -> list[np.ndarray]:
    """Mark on each side the labels that the user wants left out."""
    if not drop:
        return [np.zeros(len(side), dtype=bool) for side in sides]
    spelled = [[str(label) for label in side] for side in sides]
    for label in set(drop).difference(*spelled):
        raise InputError(
            f"Cannot drop {quoted(label)}: nothing has that label. Rows are "
            f"{listed(spelled[0], 4)}; columns are {listed(spelled[1], 4)}."
        )
    reading.leave_out(f"{listed(drop)}, as asked")
    unwanted = set(drop)
    return [np.array([label in unwanted for label in side], dtype=bool) for side in spelled]


def with_declared_direction(
    cells: Cells, undirected: np.ndarray, options: Options, reading: Reading
) -> tuple[Cells, str]:
    """Return the cells and the kind of a one-mode input that marks these edges as undirected."""
    if not undirected.any():
        return cells, "directed"
    if options.is_undirected or (options.kind is None and undirected.all()):
        return cells, "undirected"
    if options.kind is None:
        raise AmbiguousError(
            f"The input declares {undirected.sum():,} of its {undirected.size:,} edges undirected, "
            "and the others directed.",
            [
                Choice("no edge's direction matters", {"kind": "undirected"}),
                Choice("an undirected edge counts once in each direction", {"kind": "directed"}),
            ],
        )
    reading.notes.append("Each undirected edge was counted once in each direction.")
    return cells.on_one_set().both_ways(undirected), "directed"


def network_of(cells: Cells, kind: str, options: Options, reading: Reading) -> Network:
    """Build a network of a kind that is settled."""
    if KINDS[checked_kind(kind)].is_symmetric:
        return without_direction(Network.from_cells(*cells, "directed"), options, reading)
    return Network.from_cells(*cells, kind)


def build(cells: Cells, declared: str, options: Options, reading: Reading) -> Network:
    """Build the network. The user's kind beats the declared one."""
    network = network_of(cells, options.kind or declared, options, reading)
    if options.kind is not None:
        return network
    topology = network.topology
    if topology.is_one_mode and not topology.is_symmetric and is_symmetric(network.edges):
        raise maybe_undirected("The input declares directed edges, but is exactly symmetric.")
    return network.with_notes(f"Taken as {declared}, as the input declares.")
