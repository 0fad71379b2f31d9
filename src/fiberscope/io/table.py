"""Finding the table among the cells, and telling an edge list from a matrix."""

import re
from dataclasses import replace

import numpy as np

from fiberscope.errors import InputError
from fiberscope.io.delimited import COMMENT
from fiberscope.io.grid import Grid, codes_in
from fiberscope.io.numerals import is_number, is_text
from fiberscope.io.reading import Options, Reading, listed, quoted
from fiberscope.io.vocabulary import find, is_heading, known_ends, known_weights, names_edge_list

# Guesses look at this many rows; every row is checked when it is read.
SAMPLE_ROWS = 200
_DECLARATIONS = {
    r"% sym\b|# undirected graph": "undirected",
    r"% asym\b|# directed graph": "directed",
    r"% bip\b": "bipartite",
}


def declared_kind(grid: Grid) -> str | None:
    """Return the kind that a KONECT or SNAP comment declares."""
    first = " ".join(grid.row(0)) if grid.codes.size else ""
    found = (kind for text, kind in _DECLARATIONS.items() if re.match(text, first, re.IGNORECASE))
    return next(found, None)


def find_table(grid: Grid, options: Options, reading: Reading) -> Grid:
    """Strip titles, comments, and empty rows and columns."""
    reading.preview = grid.corner()
    if options.skip:
        reading.leave_out(f"the first {options.skip:,} lines, as asked")
    grid = _without_comments(grid.select(grid.lines > (options.skip or 0)), reading)
    grid = grid.select(grid.codes.any(axis=1))
    if not grid.codes.size:
        raise InputError("The file holds no table. It needs rows of at least two cells.")
    grid = grid.select(columns=grid.codes.any(axis=0))
    if options.skip is None and (top := _first_row(grid, options, reading)):
        titles = listed((" ".join(filter(None, grid.row(k))) for k in range(top)), 3)
        reading.leave_out(f"the text above the table: {titles}")
        grid = grid.select(slice(top, None), grid.codes[top:].any(axis=0))
    if grid.codes.shape[1] < 2:
        raise InputError(
            f"The table has only one column, which starts with {quoted(grid.row(0)[0])}. An edge "
            "list needs a source and a target. Name what separates them with delimiter=."
        )
    return _with_corner(grid) if options.header is not False else grid


def _without_comments(grid: Grid, reading: Reading) -> Grid:
    if reading.delimiter is None or not grid.codes.size:
        return grid
    marks = [k for k in codes_in(grid.codes[:, 0]).tolist() if COMMENT.match(grid.words[k])]
    comments = np.isin(grid.codes[:, 0], marks)
    if reading.delimiter != " " and comments.any():
        # "# of visits" can be a label, or head a column: then it fills a row of the table.
        filled = np.count_nonzero(grid.codes, axis=1)
        comments &= filled != max(2, filled[~comments].max(initial=0))
    if comments.any():
        reading.leave_out(f"comment lines ({comments.sum():,})")
    return grid.select(~comments)


def names_ends(row: list[str], options: Options) -> bool:
    """Whether a row holds the names of a source and a target column."""
    named = [end for end in (options.source, options.target) if isinstance(end, str)]
    if named and not any(map(is_number, named)):
        return all(find(name, row) is not None for name in named)
    return known_ends(row) is not None


def _first_row(grid: Grid, options: Options, reading: Reading) -> int:
    """Return the position of the first row that is no title."""
    filled = np.count_nonzero(grid.codes[:SAMPLE_ROWS], axis=1)
    usual = int(np.median(filled[len(filled) // 2 :]))
    top = 0
    for k in range(min(len(filled) - 1, 30)):
        row, below = grid.row(k), grid.row(k + 1)
        words = list(filter(None, row))
        counted = len(words) == usual and is_number(words[-1])
        if counted or (len(words) == usual and names_ends(row, options)):
            break
        is_prose = reading.delimiter == " " and abs(len(words) - usual + 0.5) > 1
        is_title = len(words) == 1 and (row[0] or usual > 2)
        set_apart = grid.lines[k + 1] > grid.lines[k] + 1 and filled[: k + 1].max() < usual - 1
        # A row of group names has gaps, and the real header lies beneath it.
        is_grouping = len(words) < filled[k + 1] and all(map(is_text, below[1:] + words))
        is_grouping &= any(map(is_number, grid.row(min(k + 2, len(filled) - 1))))
        above_header = filled[k + 1] == usual and names_ends(below, options)
        above_header &= not any(map(is_number, below)) and (usual > 2 or len(words) != usual)
        is_title = is_title or words[0].endswith(":") or (is_prose and not is_number(words[-1]))
        if set_apart or above_header or (top == k and (is_title or is_grouping)):
            top = k + 1
    return top


def _with_corner(grid: Grid) -> Grid:
    """Give a header the empty first cell that R and whitespace files leave out."""
    head, body = grid.codes[0], grid.select(slice(1, SAMPLE_ROWS))
    if head[-1] or not head[:-1].all() or not body.codes.size or not body.codes[:, -1].all():
        return grid
    names, starts = grid.row(0)[:-1], grid.spell(body.codes[:, 0])
    numbered = starts == [str(k + 1) for k in range(len(starts))]
    if names_edge_list(names, starts):
        fits = numbered and len(names) > 2
    elif all(map(is_number, names)):
        fits = len(names) > 2 and (names[: len(starts)] == starts or all(map(is_text, starts)))
    else:
        fits = len(set(starts)) == len(starts) and (numbered or all(numeric_columns(body)[1:]))
    if not fits:
        return grid
    return replace(grid, codes=np.vstack([np.roll(head, 1), grid.codes[1:]]))


def numeric_columns(grid: Grid) -> list[bool]:
    """Say for each column whether numbers outweigh text in it."""
    sample = grid.codes[:SAMPLE_ROWS]
    used = codes_in(sample)
    vote = np.zeros(len(grid.words), dtype=np.int8)
    vote[used] = [is_number(word) - is_text(word) for word in grid.spell(used)]
    return (vote[sample].sum(axis=0) >= 0).tolist()


def guess_layout(grid: Grid, options: Options) -> str:
    """Return "edges" or "matrix", or ask if the table could well be either."""
    head = grid.row(0)
    body = grid.select(slice(1, None)) if len(grid.lines) > 1 else grid
    numeric, width = numeric_columns(body), len(head)
    may_have_header = options.header is not False
    starts = body.codes[:, 0]
    repeats = np.unique(starts).size < starts.size
    text_at_right = width > 3 and not numeric[-1] and all(numeric[:-1])
    could_be_matrix = text_at_right or (all(numeric[1:]) and not repeats and width > 2)
    is_named = names_edge_list(head, body.spell(starts)) if could_be_matrix else known_ends(head)
    if could_be_matrix and not head[0] and not numeric[0] and max(map(len, head)) == 1:
        is_named = False  # beside labelled rows, u, v and w are nodes
    if options.names_columns or (may_have_header and is_named):
        return "edges"
    if text_at_right and any(map(is_text, head)) and not known_weights(head):
        return "matrix"
    if options.row_labels is not None:
        return "matrix"
    if not head[0]:
        # An exported data frame starts with a nameless column of row numbers.
        if width > 2 and numeric[0] and not (numeric[1] or numeric[2]):
            return "edges"
        return "edges" if width == 4 and numeric[0] and known_weights(head) == [3] else "matrix"
    if width == 2 or not numeric[1] or (repeats and numeric.count(False) > 1):
        return "edges"
    if known_weights(head[2:]) and (repeats or width == 3):
        return "edges"
    if (
        may_have_header
        and is_heading(head[0])
        and could_be_matrix
        and (all(map(is_number, head[1:])) or _has_zero_weight(body))
    ):
        return "matrix"
    has_header = options.header or (may_have_header and any(map(is_text, head[1:])))
    if not numeric[0]:
        return "edges" if width == 3 and (repeats or not has_header) else "matrix"
    if not has_header:
        if width > 4 or (len(grid.lines) == width and (width == 4 or _has_zero_weight(grid))):
            return "matrix"
        if width == 3 and not _has_zero_weight(grid):
            return "edges"
    elif not all(numeric):
        return "edges"
    elif _has_zero_weight(body):
        if width > 3 or len(starts) == 3:
            return "matrix"
    elif repeats == (width == 3):
        return "edges" if repeats else "matrix"
    raise InputError(
        f"The table holds only numbers in {width} columns, so it could be an edge list or a "
        "matrix. Say which with layout='edges' or layout='matrix' (--layout)."
    )


def _has_zero_weight(grid: Grid) -> bool:
    """Zeros are common in a matrix, and rare among the weights of an edge list."""
    words = grid.spell(grid.codes[:SAMPLE_ROWS, 2])
    return any(re.fullmatch(r"0(\.0*)?(e\+00)?", word) for word in words)
