"""Whether the first row of a table holds names or data."""

from collections.abc import Callable

import numpy as np

from fiberscope.errors import AmbiguousError, Choice, listed
from fiberscope.io.grid import Grid
from fiberscope.io.numerals import counts_up, is_number, is_text
from fiberscope.io.reading import Options
from fiberscope.io.tables.columns import SAMPLE_ROWS, Table
from fiberscope.io.vocabulary import Role, are_peers, find, is_column_name, named_ends, roles

# With this many rows, it is no accident if the first alone has labels that never recur.
_ROWS_TO_STAND_OUT = 20
_TRAITS: tuple[Callable[[str], bool], ...] = (
    lambda word: any(map(str.isdigit, word)),
    lambda word: len(word) == 1,
    str.isupper,
)


def has_header(grid: Grid, options: Options) -> bool:
    """Decide from the evidence, or ask."""
    found = header_by_evidence(grid, options)
    if found is None:
        raise AmbiguousError(
            f"The first row, {listed(grid.row(0), 5)}, could be a header or data.",
            [
                Choice("it names the columns", {"header": True}),
                Choice("it is data", {"header": False}),
            ],
        )
    return found


def header_by_evidence(grid: Grid, options: Options) -> bool | None:
    """Return None if nothing decides it."""
    if options.header is not None:
        return options.header
    head = grid.row(0)
    if names_columns(head, options) and (
        max(map(len, head)) > 1
        or not np.isin(grid.codes[1:], grid.codes[0][grid.codes[0] > 0]).any()
    ):
        return True
    if len(grid.lines) == 1:
        return len(head) > 2 and all(map(is_text, head)) and any(map(roles, head))
    table = Table.of(grid, header=True)
    over_numbers = [column for column in table.columns if not column.holds_text]
    named = [column for column in over_numbers if is_text(column.name)]
    if any(column.roles for column in named) or (not head[0] and all(head[1:]) and len(head) > 2):
        return bool(named) or not _recurs(grid) or _names_the_rows(table)
    if _names_the_rows(table):
        return True
    if not over_numbers:
        return _stands_out(table, grid)
    if not named:
        return _are_numbers_names(table, grid)
    if _recurs(grid):
        return False
    # Labels such as 12 and A7 can share a column, so one word above numbers is not enough.
    return True if 2 * len(named) > len(over_numbers) else None


def names_columns(row: list[str], options: Options) -> bool:
    """Whether a row holds the names that the user gave, or those of a source and a target."""
    given = (options.source, options.target, options.weight)
    if wanted := [name for name in given if isinstance(name, str) and not is_number(name)]:
        return all(find(name, row) is not None for name in wanted)
    return bool(named_ends(row)) and not any(map(is_number, row))


def _recurs(grid: Grid) -> bool:
    """Whether a word of the first row is a label further down, other than in a copy of that row."""
    first, body = grid.codes[0], grid.codes[1:]
    is_label = np.array([is_text(word) for word in grid.row(0)])
    same = body == first
    return bool(same[~same.all(axis=1)][:, is_label].any())


def _names_the_rows(table: Table) -> bool:
    """Whether the first row repeats the first column, as in a square matrix."""
    names, starts = [column.name for column in table.columns], table.columns[0].sample
    is_square = len(names) == table.n_rows + 1 and table.columns[0].is_distinct
    is_telling = len(names) > 3 or not is_number(names[0])
    numeric = not any(column.holds_text for column in table.columns[1:3])
    return is_square and is_telling and numeric and names[1 : SAMPLE_ROWS + 1] == starts


def _are_numbers_names(table: Table, grid: Grid) -> bool | None:
    """Judge a first row that has numbers above numbers."""
    head = grid.row(0)
    if head[0] == "0" and counts_up(head):  # pandas numbers the columns that have no name
        if any(column.holds_text for column in table.columns):
            return True
        if len(head) > 3:
            return None if len(head) == table.n_rows + 1 else True
        # Or it is an edge from node 0, which then has others.
        return False if (table.body.codes == grid.codes[0, 0]).any() else None
    numbers = head[1:]
    if not is_text(head[0]) or not all(map(is_number, numbers)) or _recurs(grid):
        return False
    if len(numbers) < 2 or len(set(numbers)) < len(numbers):
        return False
    if roles(head[0]) & Role.HEADING:
        return True
    return False if "0" in numbers and not counts_up(numbers) else None


def _stands_out(table: Table, grid: Grid) -> bool | None:
    """Judge a first row of text above text."""
    head = grid.row(0)
    if head[0] == "0" and counts_up(head):
        return True
    occurrences = np.bincount(grid.codes[(grid.codes != grid.codes[0]).any(axis=1)].ravel())
    if occurrences[grid.codes[0][grid.codes[0] < occurrences.size]].any() or not occurrences.size:
        return False
    if not all(map(is_text, filter(None, head))):
        return False
    if 2 * sum(map(is_column_name, filter(None, head))) > len(head):
        return True
    words = [word for column in table.columns for word in column.sample]
    # "bird1, bird2" is a header, unless bird3 is among the labels.
    is_numbered = are_peers(*head[:2]) or head[:2] in (["V1", "V2"], ["X1", "X2"])
    if is_numbered and not any(word.startswith(head[0][:-1]) for word in words):
        return True
    if table.n_rows > 1 and any(
        all(map(has, words)) and not any(map(has, head)) for has in _TRAITS
    ):
        return True
    is_alone = (np.bincount(table.body.codes.ravel())[table.body.codes] == 1).all(axis=1)
    is_repeated = (table.body.codes == grid.codes[0]).all(axis=1).any()
    if table.n_rows >= _ROWS_TO_STAND_OUT and not (is_repeated or is_alone.any()):
        return True
    return None
