"""Files of forbidden and fixed pairs."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from fiberscope.errors import AmbiguousError, Choice, InputError, listed
from fiberscope.io.cells import Cells
from fiberscope.io.grid import Grid
from fiberscope.io.reader import as_table, split_table
from fiberscope.io.reading import Options, Reading, does_not_apply
from fiberscope.io.spellings import one_spelling_each
from fiberscope.io.tables.edge_list import find_edge_list, listed_cells
from fiberscope.io.tables.header import header_by_evidence
from fiberscope.io.tables.matrix import find_matrix
from fiberscope.limits import MAX_WEIGHT
from fiberscope.model import Network
from fiberscope.model.counts import as_counts
from fiberscope.model.labels import LabelIndex
from fiberscope.model.pairs import by_position

Triples = list[tuple[Hashable, Hashable, int]]
_TRUTH_VALUES = {"true": "1", "false": "0"}


def read_pairs(
    data: Any, network: Network | None = None, *, forbidden: int | None = None, **options: Any
) -> Triples:
    """Read (source, target, count) triples, to pass as `fixed=`.

    Two columns list forbidden pairs, which get the count 0. A third gives the count at which each
    pair is fixed. In a matrix of 0 and 1, the ones are forbidden. A pair of an undirected network
    may be given either way, or both.

    Parameters
    ----------
    data : text file, workbook or DataFrame
    network : Network, optional
        The labels are checked against this network at once, and returned in its spelling.
    forbidden : {1, 0}, optional
        The value that marks a forbidden pair in a matrix.
    **options
        Those of `read`.

    Examples
    --------
    >>> read_pairs(b"source,target\\nsage,moth\\n")
    [('sage', 'moth', 0)]
    """
    return pairs_of(data, network, options | {"forbidden": forbidden}, Reading())


def pairs_of(
    data: Any, network: Network | None, given: dict[str, Any], reading: Reading
) -> Triples:
    """Do the work of `read_pairs`, and record how the file was understood."""
    forbidden = given.get("forbidden")
    if forbidden not in (None, 0, 1):
        raise InputError(f"forbidden must be 1 or 0, not {forbidden!r}.")
    options = Options.checked({name: given[name] for name in given.keys() - {"forbidden"}})
    options = replace(options, kind=network.kind if network else options.kind, totals=False)
    grid, options = split_table(data, options, reading)
    grid = replace(grid, words=[_TRUTH_VALUES.get(word.casefold(), word) for word in grid.words])
    table = as_table(grid, replace(options, header=_has_header(grid, network, options)), reading)
    if reading.layout == "matrix":
        matrix = find_matrix(table, replace(options, missing_as_zero=True), reading)
        marked = _marked_pairs(*matrix[:3], network, forbidden)
        return _once_each(marked) if options.is_undirected else marked
    if forbidden is not None:
        raise does_not_apply("forbidden", "a list of pairs")
    try:
        edges = find_edge_list(table, options, reading)
    except AmbiguousError as error:
        none = Choice("the pairs are all forbidden", {"weight": False})
        choices = (none if each.options == none.options else each for each in error.choices)
        raise AmbiguousError(error.cause, choices) from None
    cells, rows = listed_cells(edges, options, reading)
    if not edges.weight:
        cells = cells._replace(weights=np.zeros(rows.size))
    # The network's own labels settle near matches.
    similar = options.similar_labels or "keep"
    cells = one_spelling_each(
        cells, options.kind, replace(options, similar_labels=similar), reading
    )
    triples = _triples(cells, network)
    seen: dict[tuple[Hashable, Hashable], tuple[int, int]] = {}
    for (source, target, count), line in zip(triples, edges.body.lines[rows].tolist(), strict=True):
        earlier = seen.get((source, target))
        # An undirected pair may be listed both ways, if the two agree.
        if options.is_undirected and seen.get((target, source), (0, count))[1] != count:
            earlier = seen[target, source]
        if earlier:
            raise InputError(
                f"The pair {(source, target)!r} is given twice, on lines {earlier[0]:,} and "
                f"{line:,}. Keep one count for each pair."
            )
        seen[source, target] = line, count
    return _once_each(triples) if options.is_undirected else triples


def _once_each(triples: Triples) -> Triples:
    return list({frozenset(triple[:2]): triple for triple in triples[::-1]}.values())[::-1]


def _has_header(grid: Grid, network: Network | None, options: Options) -> bool:
    found = header_by_evidence(grid, options)
    if found is not None:
        return found
    if network is None:
        return False  # a model refuses labels that are no nodes, so nothing is lost in silence
    nodes = LabelIndex((*dict.fromkeys(network.row_labels + network.column_labels),), "node")
    return all(nodes.find(label) is None for label in grid.labels(grid.codes[0]))


def _triples(cells: Cells, network: Network | None) -> Triples:
    pairs = [
        (cells.row_labels[i], cells.column_labels[j])
        for i, j in zip(cells.rows.tolist(), cells.columns.tolist(), strict=True)
    ]
    counts = as_counts(cells.weights, lambda k: f"The fixed pair {pairs[k]!r}", MAX_WEIGHT)
    triples = [(*pair, count) for pair, count in zip(pairs, counts.tolist(), strict=True)]
    if network is None:
        return triples
    rows, columns = network.row_labels, network.column_labels
    return [(rows[i], columns[j], count) for i, j, count in by_position(triples, network)]


def _marked_pairs(
    marks: np.ndarray, rows: Any, columns: Any, network: Network | None, forbidden: int | None
) -> Triples:
    if (odd := np.setdiff1d(marks, (0, 1))).size:
        raise InputError(
            f"A matrix of pairs may hold only 0 and 1, not {listed(f'{k:g}' for k in odd)}. To fix "
            "counts, list the pairs in the three columns source, target and count."
        )
    if rows is None or columns is None:
        if network and marks.shape != network.shape:
            raise InputError(
                f"The matrix of pairs has the shape {marks.shape}, and the network "
                f"{network.shape}. Label its rows and columns."
            )
        own = (network.row_labels, network.column_labels) if network else map(range, marks.shape)
        rows, columns = (given or side for given, side in zip((rows, columns), own, strict=True))

    def cells_with(value: int) -> Triples:
        i, j = np.nonzero(marks == value)
        triples = _triples(Cells(i, j, np.zeros(i.size), rows, columns), network)
        if value or not (network and network.topology.is_symmetric):
            return triples
        # A 1 in either half speaks for an undirected pair, since the other half may be empty.
        ones = {frozenset(triple[:2]) for triple in cells_with(1)}
        return [triple for triple in triples if frozenset(triple[:2]) not in ones]

    marked = cells_with(1 if forbidden is None else forbidden)
    is_doubtful = network and forbidden is None and _has_edge(network, marked)
    if network and is_doubtful and not _has_edge(network, cells_with(0)):
        raise AmbiguousError(
            "The network has edges where the matrix of pairs has a 1, and none where it has a 0.",
            [Choice("the zeros are the forbidden pairs", {"forbidden": 0})],
        )
    return marked


def _has_edge(network: Network, pairs: Triples) -> bool:
    rows, columns, _ = np.array(by_position(pairs, network), dtype=np.int64).reshape(-1, 3).T
    return bool(network.counts_at(rows, columns).any())
