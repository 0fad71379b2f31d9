"""Finding the table among the cells: what stands above, below and around it is left out."""

import re
from dataclasses import replace

import numpy as np

from fiberscope.errors import InputError, Remedy, listed, quoted
from fiberscope.io.columns import SAMPLE_ROWS, Table
from fiberscope.io.delimited import COMMENT
from fiberscope.io.grid import Grid, codes_in
from fiberscope.io.header import names_columns
from fiberscope.io.numerals import is_number, is_text, whole_numbers
from fiberscope.io.reading import Options, Reading
from fiberscope.io.vocabulary import Role, named_ends, roles
from fiberscope.io.weights import which_counts

_DECLARATIONS = {
    r"% sym\b|# undirected graph": "undirected",
    r"% asym\b|# directed graph": "directed",
    r"% bip\b": "bipartite",
}
_KONECT_RATINGS = re.compile(r"% \w+ (multi)?(weighted|signed|dynamic)")
_FOOTNOTE = re.compile(r"(?i)[*†‡]+ ?\w|(sources?|notes?|data|legend|key|n\.?b\.?)\b[^:]{0,20}:")


def declarations(grid: Grid, options: Options) -> tuple[str | None, Options]:
    """Return the kind that a KONECT or SNAP comment declares, and the options that it implies."""
    first = " ".join(filter(None, grid.row(0))) if grid.codes.size else ""
    found = (kind for text, kind in _DECLARATIONS.items() if re.match(text, first, re.IGNORECASE))
    kind = next(found, None)
    if kind is None or options.layout == "matrix":
        return None, options
    options = replace(options, layout="edges")
    if first.startswith("%") and options.source is None and options.target is None:
        # KONECT's columns are from, to, weight and time, but a weight may be a rating.
        options = replace(options, source=0, target=1)
        if options.weight is None and np.count_nonzero(grid.codes[grid.codes.any(axis=1)][-1]) > 2:
            if _KONECT_RATINGS.match(first):
                raise which_counts([2], "column")
            options = replace(options, weight=2)
    return kind, options


def find_table(grid: Grid, options: Options, reading: Reading) -> Grid:
    """Strip titles, comments, footnotes, and empty rows and columns."""
    reading.preview = grid.corner()
    if options.skip:
        reading.leave_out(f"the first {options.skip:,} lines, as asked")
    grid = _without_comments(grid.select(grid.lines > (options.skip or 0)), reading)
    grid = grid.select(grid.codes.any(axis=1))
    if not grid.codes.size:
        raise InputError("The file holds no table. It needs rows of at least two cells.")
    grid = _without_footnotes(grid, reading)
    grid = grid.select(columns=grid.codes.any(axis=0))
    if options.skip is None and (top := _first_row(grid, options, reading)):
        titles = listed((" ".join(filter(None, grid.row(k))) for k in range(top)), 3)
        reading.leave_out(f"the text above the table: {titles}")
        grid = grid.select(slice(top, None), grid.codes[top:].any(axis=0))
    if grid.codes.shape[1] < 2:
        raise InputError(
            f"The table has only one column, which starts with {quoted(grid.row(0)[0])}. An edge "
            "list needs a source and a target. Name what separates them with ",
            Remedy(delimiter=...),
            ".",
        )
    return grid if options.header is False else _with_corner(_with_index_name(grid))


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


def _without_footnotes(grid: Grid, reading: Reading) -> Grid:
    """Leave out the lines of prose below the table. A label without counts is no footnote."""
    end = len(grid.lines)
    filled = np.count_nonzero(grid.codes[-SAMPLE_ROWS:], axis=1)
    usual = filled.max() if reading.delimiter != " " else np.median(filled)
    is_full_matrix = usual > 3 and set(filled[1:].tolist()) <= {1, usual}
    for k in range(end - 1, max(end - 30, 1), -1):
        cells = list(filter(None, grid.row(k)))
        text = " ".join(cells)
        n_numbers = sum(map(is_number, cells))
        is_marked = bool(_FOOTNOTE.match(text)) and (cells[0].endswith(":") or len(cells) != usual)
        if len(cells) > 1 and not is_marked and (n_numbers or reading.delimiter != " "):
            break
        is_prose = len(cells) != usual and (len(text.split()) > 3 or ": " in text)
        is_apart = len(cells) == 1 and (grid.lines[k] > grid.lines[k - 1] + 1 or is_full_matrix)
        is_label = len(cells) == 1 and (grid.codes[:k] == grid.codes[k].max()).any()
        if is_marked or (not is_label and (is_prose or (is_apart and " " in text))):
            end = k
    if end < len(grid.lines):
        notes = (" ".join(filter(None, grid.row(k))) for k in range(end, len(grid.lines)))
        reading.leave_out(f"the text below the table: {listed(notes, 3)}")
    return grid.select(slice(end))


def _first_row(grid: Grid, options: Options, reading: Reading) -> int:
    """Return the position of the first row that is no title."""
    filled = np.count_nonzero(grid.codes[:SAMPLE_ROWS], axis=1)
    usual = int(np.median(filled[len(filled) // 2 :]))
    top = 0
    for k in range(min(len(filled) - 1, 30)):
        row, below = grid.row(k), grid.row(k + 1)
        words = list(filter(None, row))
        counted = len(words) == usual and is_number(words[-1])
        is_header = names_columns(row, options) and not names_columns(below, options)
        if counted or (is_header and usual - 1 <= len(words) <= usual):
            break
        is_prose = reading.delimiter == " " and abs(len(words) - usual + 0.5) > 1
        is_title = len(words) == 1 and (row[0] or usual > 2)
        set_apart = grid.lines[k + 1] > grid.lines[k] + 1 and filled[: k + 1].max() < usual - 1
        # A row of group names has gaps, and the real header lies beneath it.
        is_grouping = len(words) < filled[k + 1] and all(map(is_text, below[1:] + words))
        is_grouping &= not is_number(below[0]) and any(
            map(is_number, grid.row(min(k + 2, len(filled) - 1)))
        )
        above_header = filled[k + 1] == usual and names_columns(below, options)
        above_header &= not any(map(is_number, below)) and (usual > 2 or len(words) != usual)
        is_title = is_title or words[0].endswith(":") or (is_prose and not is_number(words[-1]))
        if set_apart or above_header or (top == k and (is_title or is_grouping)):
            top = k + 1
    return top


def _with_index_name(grid: Grid) -> Grid:
    """Move the heading of the row labels into the header, from the row that pandas gives it."""
    if len(grid.lines) < 3 or grid.codes.shape[1] < 3 or not grid.codes[0, 1:].all():
        return grid
    if grid.codes[1, 1:].any() or not roles(grid.row(1)[0]) & Role.HEADING:
        return grid
    rest = grid.select(np.arange(len(grid.lines)) != 1)
    rest.codes[0, 0] = grid.codes[1, 0]
    return rest


def _rises(words: list[str]) -> bool:
    numbers = whole_numbers(words)
    return numbers is not None and numbers.size > 2 and bool((np.diff(numbers) > 0).all())


def _with_corner(grid: Grid) -> Grid:
    """Give a header the empty first cell that R and whitespace files leave out."""
    head, body = grid.codes[0], grid.select(slice(1, SAMPLE_ROWS))
    if head[-1] or not head[:-1].all() or not body.codes.size:
        return grid
    names = grid.row(0)[:-1]
    ends_in_text = bool(roles(names[-1]) & (Role.DESCRIBES | Role.GROUP))
    if not (body.codes[:, -1].all() or ends_in_text):
        return grid
    first, *rest = Table.of(body, header=False).columns
    numbers = whole_numbers(first.sample)
    is_rising = _rises(first.sample)
    if named_ends(names) and not all(each.holds_text for each in rest[:2]):
        is_matrix = first.holds_text and not any(each.holds_text for each in rest)
        fits = (is_matrix and len(names) > 2) or is_rising
    elif all(map(is_number, names)):
        are_labels = names[: len(first.sample)] == first.sample or _rises(names)
        fits = len(names) > 2 and (are_labels or first.holds_text)
    else:
        # Row labels at the right, under an empty corner, are no sign of a short header.
        has_text = ends_in_text or any(each.holds_text for each in rest[:-1])
        has_labels = numbers is not None and (has_text or (first.is_in_turn and is_rising))
        fits = has_labels or not any(each.holds_text for each in rest)
    if not (fits and first.is_distinct):
        return grid
    return replace(grid, codes=np.vstack([np.roll(head, 1), grid.codes[1:]]))
