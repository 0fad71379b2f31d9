"""Fixed and forbidden pairs, in the forms in which users give them."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from fiberscope.errors import InputError
from fiberscope.limits import MAX_FIXED_PAIRS, MAX_WEIGHT, require_at_most, whole_number
from fiberscope.model.counts import as_counts
from fiberscope.model.edges import Edges
from fiberscope.model.labels import LabelIndex
from fiberscope.model.network import Network
from fiberscope.model.topology import Topology

Pairs = Mapping[tuple[Any, Any], int] | Iterable[tuple[Any, ...]] | Edges


def triples(fixed: Pairs | None) -> Iterator[tuple[Hashable, Hashable, Any]]:
    """Yield (row, column, count) from a mapping, from its items, from triples or from Edges."""
    if isinstance(fixed, Edges):
        fixed = zip(*(part.tolist() for part in fixed), strict=True)
    entries: Any = () if fixed is None else fixed.items() if isinstance(fixed, Mapping) else fixed
    for entry in entries if isinstance(entries, Iterable) else [entries]:
        match entry.tolist() if isinstance(entry, np.ndarray) else entry:
            case ((row, column), count) | (row, column, count):
                yield row, column, count
            case _:
                raise InputError(
                    f"{entry!r} is not a fixed pair. Write fixed={{(row, column): count}}; a count "
                    "of 0 forbids the pair."
                )


def by_position(fixed: Pairs | None, nodes: Network) -> list[tuple[int, int, Any]]:
    """Translate pairs given by label."""
    if fixed is None:
        return []
    rows, columns = (LabelIndex(labels, side) for side, labels in nodes.topology.sides.items())
    return [
        (rows.position(row), columns.position(column), count)
        for row, column, count in triples(fixed)
    ]


def checked_pairs(fixed: Pairs | None, nodes: Network) -> Edges:
    """Validate pairs given by position, and sort them."""
    given = list(triples(fixed))
    require_at_most(len(given), MAX_FIXED_PAIRS, "fixed pairs", "Split the network instead.")
    rows, columns = (
        np.array([whole_number(name, pair[side], 0, size - 1) for pair in given], dtype=np.int64)
        for side, name, size in [
            (0, "The row position of a fixed pair", nodes.shape[0]),
            (1, "The column position of a fixed pair", nodes.shape[1]),
        ]
    )

    def place(k: int) -> str:
        return f"The fixed pair {pair_name(nodes, rows[k], columns[k])}"

    counts = as_counts(np.fromiter((pair[2] for pair in given), object), place, MAX_WEIGHT)
    cells = nodes.topology.cells(rows, columns)
    order = np.lexsort((rows, cells))
    is_repeat = np.diff(cells[order], prepend=-1) == 0
    # An undirected pair may be given once in each direction, if both give the same count.
    is_reverse = (np.diff(rows[order], prepend=0) != 0) & (np.diff(counts[order], prepend=0) == 0)
    for k in order[is_repeat & ~is_reverse][:1]:
        raise InputError(f"{place(k)} is given twice. Keep one count for each pair.")
    order = order[~is_repeat]
    return nodes.topology.canonical(Edges(rows, columns, counts)).select(order).read_only()


def broken_pair(network: Network, fixed: Edges) -> str | None:
    """Name the first fixed pair at which a network has another count."""
    rows, columns, counts = fixed
    found = network.counts_at(rows, columns)
    for k in np.flatnonzero(found != counts)[:1]:
        return (
            f"the pair {pair_name(network, rows[k], columns[k])} holds {found[k]:,} but is "
            f"fixed at {counts[k]:,}. Correct the count, or leave the pair free."
        )
    return None


def pair_name(nodes: Network | Topology, row: int, column: int) -> str:
    """Name a cell by its labels."""
    return f"({nodes.row_labels[row]!r}, {nodes.column_labels[column]!r})"
