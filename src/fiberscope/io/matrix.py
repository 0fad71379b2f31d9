"""Tables with one row for each source and one column for each target."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import compress, pairwise

import numpy as np

from fiberscope.errors import InputError
from fiberscope.io.cells import dropped
from fiberscope.io.grid import Grid
from fiberscope.io.numerals import is_number, is_text, parse_counts
from fiberscope.io.reading import Options, Reading, listed, quoted
from fiberscope.io.table import numeric_columns
from fiberscope.io.totals import is_total, total_rows
from fiberscope.io.vocabulary import is_heading
from fiberscope.model import Network

_EFFORT = re.compile(r"\b(sampled|effort|abundance|frequency)\b", re.IGNORECASE)

Side = Sequence[Hashable] | None


def read_matrix(grid: Grid, options: Options, reading: Reading) -> Network:
    """Read a matrix, with or without labels on either side."""
    options.refuse(("source", "target", "weight"), "a matrix")
    grid = _labels_first(grid) if options.row_labels is not False else grid
    header = reading.header = _has_header(grid) if options.header is None else options.header
    body = grid.select(slice(int(header), None))
    if not body.codes.size:
        raise InputError("The table has a header but no rows of counts. Export it again.")
    labelled = _has_row_labels(grid, header) if options.row_labels is None else options.row_labels
    reading.row_labels = labelled
    for absent, option, side in (
        (not header, "header", "row"),
        (not labelled, "row_labels", "column"),
    ):
        if absent and getattr(options, option) is None:
            reading.notes.append(
                f"The first {side} was read as counts. If it holds labels, give {option}=True."
            )
    first = int(labelled)
    reading.columns = grid.row(0)[first:] if header else []
    rows = grid.labels(body.codes[:, 0]) if labelled else None
    columns = grid.labels(grid.codes[0, first:]) if header else None
    codes = body.codes[:, first:]
    n_rows, n_columns = codes.shape
    names = [
        list(range(n)) if side is None else side
        for side, n in ((rows, n_rows), (columns, n_columns))
    ]
    keep_rows, keep_columns = (~side for side in dropped(names, options.drop, reading))
    for j in _text_columns(body.select(keep_rows, slice(first, None))):
        if keep_columns[j] and keep_columns.sum() > 2:
            keep_columns[j] = False
            reading.leave_out(f"the column {quoted(names[1][j])}, which holds only text")

    def place(position: int) -> str:
        i, j = divmod(position, n_columns)
        return (
            f"The count at ({quoted(names[0][i])}, {quoted(names[1][j])}) on line {body.lines[i]:,}"
        )

    counts = np.zeros(codes.shape)
    wanted = np.outer(keep_rows, keep_columns)
    if not codes[-1, -1] and _corner_is_spare(names):
        wanted[-1, -1] = False
    positions = np.flatnonzero(wanted)
    counts[wanted] = parse_counts(
        grid, codes[wanted], lambda k: place(positions[k]), options, reading, dash_is_zero=True
    )
    counts = counts[keep_rows][:, keep_columns]
    return matrix_network(
        counts, _kept(rows, keep_rows), _kept(columns, keep_columns), options, reading
    )


def matrix_network(
    counts: np.ndarray, rows: Side, columns: Side, options: Options, reading: Reading
) -> Network:
    """Leave out a matrix's totals, and build the network."""
    if options.totals and counts.size and np.isfinite(counts).all():
        # The corner of two lines of totals is often empty, so each is judged without the other.
        inner = slice(-1 if _corner_is_spare([rows, columns]) else None)
        keep_rows = ~total_rows(counts[:, inner], rows, "row", reading)
        keep_columns = ~total_rows(counts[keep_rows].T, columns, "column", reading)
        counts = counts[keep_rows][:, keep_columns]
        rows, columns = _kept(rows, keep_rows), _kept(columns, keep_columns)
    for side, labels in (("row", rows), ("column", columns)):
        if labels and "" in labels:
            k = labels.index("")
            where = f"after {quoted(labels[k - 1])}" if k else "at the start"
            raise InputError(f"The {side} {where} has no label. Label or delete it.")
        reading.notes += [
            f"CHECK: the {side} {quoted(label)} was counted, but sounds like sampling effort. If "
            f"it is, leave it out with drop={quoted(label)} (--drop)."
            for label in labels or ()
            if _EFFORT.search(str(label))
        ]
    if options.kind is None and (rows is None) != (columns is None) and len(set(counts.shape)) == 1:
        reading.notes.append("Only one side has labels, and the table is square.")
    return Network.from_matrix(counts, options.kind, row_labels=rows, column_labels=columns)


def _labels_first(grid: Grid) -> Grid:
    """Move row labels that stand at the right to the left."""
    body = grid.select(slice(1, None))
    last = body.codes[:, -1]
    is_distinct = last.all() and np.unique(last).size == last.size
    if is_distinct and grid.codes[0, 0] and _text_columns(body) == [body.codes.shape[1] - 1]:
        return replace(grid, codes=np.roll(grid.codes, 1, axis=1))
    return grid


def _text_columns(body: Grid) -> list[int]:
    """Return the columns that hold text and not one number. One row is too few to tell."""
    suspects = [j for j, numeric in enumerate(numeric_columns(body)) if not numeric]
    words = (body.spell(np.unique(body.codes[:, j])) for j in suspects)
    return [
        j
        for j, column in zip(suspects, words, strict=True)
        if len(body.lines) > 1 and not any(re.match(r"[-+#<>~]?\d|#|[xX+]$", w) for w in column)
    ]


def _kept(labels: Side, keep: np.ndarray) -> Side:
    return None if labels is None else list(compress(labels, keep))


def _corner_is_spare(sides: Sequence[Side]) -> bool:
    return all(side and len(side) > 1 and is_total(side[-1]) for side in sides)


def _counts_up(words: list[str]) -> bool:
    """Whether these look like numbers given as names: 1, 2, 3 or 2019, 2020, 2021."""
    if len(words) < 2 or not all(word.isdecimal() and len(word) < 19 for word in words):
        return False
    return all(int(after) == int(before) + 1 for before, after in pairwise(words))


def _has_header(grid: Grid) -> bool:
    head, starts = grid.row(0), grid.spell(grid.codes[1:, 0])
    if not head[0] or 2 * sum(map(is_text, head[1:])) >= len(head) - 1:
        return True
    if len(set(head[1:])) < len(head) - 1:
        return False
    if len(starts) > 1 and head[1:] == starts and (is_text(head[0]) or len(starts) > 2):
        return True
    if is_text(head[0]):
        if is_heading(head[0]) or not any(map(is_text, starts)):
            return True
        if "0" in head and not _counts_up(head[1:]):
            return False
        raise InputError(
            f"The first row, {listed(head, 5)}, holds distinct numbers, which could be labels or "
            "counts. Give header=True if they are labels, or header=False."
        )
    return head[0] == "0" and len(head) > 3 and len(head) != len(starts) + 1 and _counts_up(head)


def _has_row_labels(grid: Grid, header: bool) -> bool:
    head, body = grid.row(0), grid.select(slice(int(header), None))
    starts = grid.spell(body.codes[:, 0])
    if not numeric_columns(body.select(columns=slice(1)))[0] or not head[0]:
        return True
    if not header or len(set(starts)) < len(starts):
        return False
    if (
        is_heading(head[0])
        or set(starts) == set(head[1:])
        or (len(starts) > 2 and _counts_up(starts))
    ):
        return True
    if is_number(head[0]) or (len(starts) == len(head) and "0" in starts):
        return False
    raise InputError(
        f"The first column, {quoted(head[0])}, holds distinct numbers, which could be labels or "
        "counts. Give row_labels=True if they are labels, or row_labels=False."
    )
