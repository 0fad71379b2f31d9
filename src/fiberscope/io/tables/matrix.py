"""Tables with one row for each source and one column for each target."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from fiberscope.errors import AmbiguousError, InputError, Remedy, quoted
from fiberscope.io.cells import Cells, dropped
from fiberscope.io.grid import Grid, codes_in
from fiberscope.io.numerals import is_error, is_missing, is_number, parse_counts
from fiberscope.io.reading import Options, Reading
from fiberscope.io.spellings import as_r_names, one_spelling_each
from fiberscope.io.tables.columns import Table
from fiberscope.io.tables.matrix_columns import count_columns, effort_rows, label_column
from fiberscope.io.tables.totals import is_total, total_rows
from fiberscope.io.undirected import matrix_network
from fiberscope.model import Network
from fiberscope.model.direction import AS_BIPARTITE, AS_DIRECTED, AS_UNDIRECTED, maybe_undirected
from fiberscope.model.labels import loose_spelling, spelling

# Below this chance, an empty diagonal suggests that rows and columns are the same nodes.
_CHANCE_OF_EMPTY_DIAGONAL = 0.001

Side = Sequence[Hashable] | None
Diagonal = tuple[list[int], ...]


class Matrix(NamedTuple):
    counts: np.ndarray
    rows: Side
    columns: Side
    is_triangle: bool = False  # one half was left empty


def read_matrix(table: Table, options: Options, reading: Reading) -> Network:
    """Read a matrix, with or without labels on either side."""
    counts, rows, columns, is_triangle = find_matrix(table, options, reading)
    if is_triangle and options.kind is None:
        options = replace(options, kind="undirected")
        reading.notes.append("Taken as undirected, because one half of the matrix is empty.")
    if rows and columns:
        columns = _same_nodes_by_position(Matrix(counts, rows, columns), options, reading)
        for side, labels in (("row", rows), ("column", columns)):
            label, times = Counter(map(spelling, labels)).most_common(1)[0]
            if times > 1:
                raise InputError(
                    f"The {side} label {quoted(label)} appears more than once. Rename or merge "
                    f"those {side}s."
                )
        i, j = np.nonzero(counts)
        cells = Cells(i, j, counts[i, j], rows, columns)
        i, j, weights, rows, columns = one_spelling_each(cells, options.kind, options, reading)
        if (len(rows), len(columns)) != counts.shape:
            counts = np.zeros((len(rows), len(columns)))
            np.add.at(counts, (i, j), weights)
    is_half_labelled = (rows is None) != (columns is None) and len(set(counts.shape)) == 1
    is_symmetric = is_half_labelled and np.array_equal(counts, counts.T)
    if is_half_labelled and options.kind is None and counts.diagonal().any() and not is_symmetric:
        cause = "The matrix is square, but only one of its sides has labels."
        raise AmbiguousError(cause, [AS_DIRECTED, AS_BIPARTITE])
    network = matrix_network(counts, options, reading, row_labels=rows, column_labels=columns)
    if options.layout is None:
        sides = ", with sources as rows and targets as columns" * (
            not network.topology.is_symmetric
        )
        reading.notes.insert(0, f"Read as a matrix{sides}.")
    return network


def find_matrix(table: Table, options: Options, reading: Reading) -> Matrix:
    """Return the counts and their labels, without totals and whatever else is no node."""
    options.refuse(("source", "target", "weight"), "a matrix")
    labels = label_column(table, options)
    reading.row_labels = labels is not None
    if labels and labels.position:
        reading.notes.append(f"The rows are named by {labels.title}.")
    if table.head is None or not labels:
        absent = ["rows"] * (not labels) + ["columns"] * (table.head is None)
        reading.notes.append(f"The {' and '.join(absent)} have no labels.")
    positions = [each.position for each in count_columns(table, labels, options, reading)]
    body = table.body.select(columns=positions)
    rows: Side = body.labels(labels.codes) if labels else None
    columns: Side = None if table.head is None else body.labels(table.head[positions])
    if rows and columns and not options.is_two_mode:
        columns = _as_the_rows_spell_them(rows, columns, reading)
    reading.columns = list(map(str, columns or ()))
    names = [
        list(range(n)) if side is None else side
        for side, n in zip((rows, columns), body.codes.shape, strict=True)
    ]
    keep_rows, keep_columns = (~side for side in dropped(names, options.drop, reading))
    if effort := effort_rows(list(map(str, rows or ())), options, reading):
        keep_rows &= np.array([str(label) not in effort for label in names[0]])

    def place(position: int) -> str:
        i, j = divmod(position, len(positions))
        return f"The count at ({quoted(names[0][i])}, {quoted(names[1][j])}) {body.place(i, j)}"

    wanted = np.outer(keep_rows, keep_columns)
    if wanted.size and not body.codes[-1, -1] and _corner_is_spare(names):
        wanted[-1, -1] = False
    is_triangle = False
    if not options.is_two_mode and (diagonal := _diagonal(rows, columns, wanted.shape)):
        _skip_marked_diagonal(body, diagonal, wanted, reading)
        is_triangle = _skip_empty_half(body, diagonal, wanted, options)
    counts, cells = np.zeros(wanted.shape), np.flatnonzero(wanted)
    counts[wanted] = parse_counts(
        body, body.codes[wanted], lambda k: place(cells[k]), options, reading, dash_is_zero=True
    )
    kept = _keeping(Matrix(counts, rows, columns), keep_rows, keep_columns)
    kept = _without_totals(kept, options, reading)
    for side, side_labels in (("row", kept.rows), ("column", kept.columns)):
        if side_labels and "" in side_labels:
            k = side_labels.index("")
            where = f"after {quoted(side_labels[k - 1])}" if k else "at the start"
            raise InputError(f"The {side} {where} has no label. Label or delete it.")
    return kept._replace(is_triangle=is_triangle)


def _as_the_rows_spell_them(
    rows: Sequence[Hashable], columns: Sequence[Hashable], reading: Reading
) -> Sequence[Hashable]:
    """Undo what R does to the names of columns, where that makes them the labels of the rows."""
    originals = {as_r_names(label): label for label in rows}
    is_numbered = list(map(str, rows)) == [str(k + 1) for k in range(len(rows))]
    restored = [originals.get(str(name), name) for name in columns]
    if restored == columns or is_numbered or len(originals) < len(rows):
        return columns
    if 2 * len(set(restored) & set(rows)) <= len(columns):
        return columns
    reading.notes.append("Names of columns that R had altered were matched with the rows.")
    return restored


def _diagonal(rows: Side, columns: Side, shape: tuple[int, ...]) -> Diagonal | None:
    """Return the cells that join a node to itself, if rows and columns are mostly the same."""
    if not (rows and columns):
        return (list(range(shape[0])),) * 2 if shape[0] == shape[1] > 1 else None
    position = {_loosely(label): j for j, label in enumerate(columns)}
    found = [(i, position.get(_loosely(label))) for i, label in enumerate(rows)]
    cells = [(i, j) for i, j in found if j is not None and not is_total(rows[i])]
    return tuple(map(list, zip(*cells, strict=True))) if 2 * len(cells) > max(shape) else None


def _skip_marked_diagonal(
    body: Grid, diagonal: Diagonal, wanted: np.ndarray, reading: Reading
) -> None:
    """A diagonal of NA or x means no loops."""
    marks = set(body.spell(body.codes[diagonal]))
    if all(len(w) < 2 or is_missing(w) for w in marks) and not any(
        is_number(word) or is_error(word) for word in marks
    ):
        wanted[diagonal] = False
        reading.notes.append("The diagonal holds no counts, and was read as no self-loops.")


def _skip_empty_half(body: Grid, diagonal: Diagonal, wanted: np.ndarray, options: Options) -> bool:
    """Return whether a whole triangle of gaps stands for no direction, and then pass over it."""
    size, square = len(diagonal[0]), np.ix_(*diagonal)
    if not options.is_undirected and (options.kind or size < 3):
        return False
    used = codes_in(body.codes[square])
    gaps = np.isin(body.codes[square], used[list(map(is_missing, body.spell(used)))])
    above = np.triu(np.ones((size, size), dtype=bool), 1)
    for half in (half for half in (above, above.T) if gaps[half].all()):
        # Among other gaps it may be zeros, as below the diagonal of a strict pecking order.
        if options.kind is None and gaps[half.T].any():
            raise maybe_undirected("The matrix is triangular, so it holds each pair once.")
        wanted[square] &= ~half
        return True
    return False


def _same_nodes_by_position(
    matrix: Matrix, options: Options, reading: Reading
) -> Sequence[Hashable]:
    """Return the labels of the columns; those of the rows, if V1, V2 or the like stand for them."""
    counts, rows, columns = matrix.counts, matrix.rows or (), matrix.columns or ()
    n = len(rows)
    if n != len(columns) or options.is_two_mode or n < 2:
        return columns
    is_symmetric = n > 2 and np.array_equal(counts, counts.T) and np.triu(counts, 1).any()
    if not {_loosely(k) for k in rows}.isdisjoint(_loosely(k) for k in columns):
        if is_symmetric and (options.kind is None or options.is_undirected):
            _require_same_spelling(rows, columns)
        return columns
    is_default = any(
        list(map(str, columns)) == [f"{prefix}{k + first}" for k in range(n)]
        for prefix, first in (("V", 1), ("X", 1), ("", 0), ("", 1))
    )
    no_loops = not counts.diagonal().any()
    if options.is_one_mode and (is_default or no_loops or options.is_undirected):
        reading.notes.append("The columns were taken to be the rows, in the same order.")
        return rows
    chance = (1 - np.count_nonzero(counts) / (n * (n - 1))) ** n if no_loops else 1
    is_suspect = (n > 3 and chance < _CHANCE_OF_EMPTY_DIAGONAL) or (
        is_default and (no_loops or str(rows[0]) == "1") and n > 2
    )
    if options.kind is None and (is_suspect or (is_symmetric and is_default)):
        raise AmbiguousError(
            "The matrix is square, and its columns may be its rows under other names, as "
            f"{quoted(columns[0])} for {quoted(rows[0])}.",
            [*[AS_UNDIRECTED] * bool(is_symmetric), AS_DIRECTED, AS_BIPARTITE],
        )
    return columns


def _require_same_spelling(rows: Sequence[Hashable], columns: Sequence[Hashable]) -> None:
    """In a symmetric table, a label on one side alone is a slip that would make it directed."""
    shared = set(map(_loosely, rows)).intersection(map(_loosely, columns))
    for row, column in zip(rows, columns, strict=True):
        if shared.isdisjoint((_loosely(row), _loosely(column))):
            raise InputError(
                f"The matrix is symmetric, but the row {quoted(row)} goes with the column "
                f"{quoted(column)}. Spell them alike or, if they are different nodes, give ",
                Remedy(kind="directed"),
                ".",
            )


def _without_totals(matrix: Matrix, options: Options, reading: Reading) -> Matrix:
    counts, rows, columns, _ = matrix
    if not (options.totals and counts.size and np.isfinite(counts).all()):
        return matrix
    # The corner of two lines of totals is often empty, so each is judged without the other.
    inner = slice(-1 if _corner_is_spare([rows, columns]) else None)
    keep_rows = ~total_rows(counts[:, inner], rows, "row", options, reading)
    keep_columns = ~total_rows(counts[keep_rows].T, columns, "column", options, reading)
    return _keeping(matrix, keep_rows, keep_columns)


def _keeping(matrix: Matrix, rows: np.ndarray, columns: np.ndarray) -> Matrix:
    return Matrix(
        matrix.counts[rows][:, columns],
        None if matrix.rows is None else list(compress(matrix.rows, rows)),
        None if matrix.columns is None else list(compress(matrix.columns, columns)),
    )


def _corner_is_spare(sides: Sequence[Side]) -> bool:
    return all(side and len(side) > 1 and is_total(side[-1]) for side in sides)


def _loosely(label: Hashable) -> str:
    return loose_spelling(spelling(label))
