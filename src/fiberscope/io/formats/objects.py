"""Arrays, sparse matrices, data frames and lists, and Matrix Market files."""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np

from fiberscope.errors import InputError
from fiberscope.io.cells import Cells, network_of
from fiberscope.io.grid import Grid, require_room, word_for
from fiberscope.io.reading import Options, Reading
from fiberscope.io.undirected import matrix_network
from fiberscope.io.vocabulary import Role, named_ends, roles
from fiberscope.limits import MAX_EDGES, MAX_NODES, require_at_most
from fiberscope.model import Network


def read_matrix_market(text: str, options: Options, reading: Reading) -> Network:
    """Read a Matrix Market file. One that is stored as symmetric is undirected."""
    matrix, is_symmetric = _parse_matrix_market(text)
    if is_symmetric and options.kind is None:
        options = replace(options, kind="undirected")
        reading.notes.append("Taken as undirected, as the input declares.")
    return read_unlabelled(matrix, options, reading)


def _parse_matrix_market(text: str) -> tuple[Any, bool]:
    from scipy.io import mminfo, mmread

    # SciPy would cut 2.5 down to 2 in a file that promises integers.
    banner, _, rest = text.lstrip().partition("\n")
    banner = re.sub("(?i)(unsigned-)?integer", "real", banner)
    content = f"{banner}\n{rest}\n".encode(errors="replace")
    try:
        n_rows, n_columns, n_entries, storage, field, symmetry = mminfo(io.BytesIO(content))
        require_at_most(max(n_rows, n_columns), MAX_NODES, "declared nodes", "Leave some out.")
        require_at_most(n_entries, MAX_EDGES, "declared entries", "Leave some out.")
        if field == "complex" or min(n_rows, n_columns) < 1:
            raise ValueError("it is complex or empty")
        if symmetry != "general" and n_rows != n_columns:
            raise ValueError("it is symmetric but not square")
        # SciPy also stops reading a line at the first thing that is no number, as in "2,5".
        n_indices = 2 if storage == "coordinate" else 0
        value = "" if field == "pattern" else r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
        entry = rf"[ \t]*(\d+(?!\d)[ \t]*){{{n_indices}}}{value}[ \t]*$"
        entries = re.sub(r"\A(\s*%[^\n]*\n)*\s*[^\n]*", "", rest)
        if odd := re.search(rf"(?m)^(?!{entry}|[ \t]*$).+", entries):
            raise ValueError(f"the line {odd[0][:60]!r} is no entry")
        return mmread(io.BytesIO(content), spmatrix=False), symmetry != "general"
    except InputError:
        raise
    except (ValueError, OverflowError, IndexError, RuntimeError) as error:
        raise InputError(
            f"The file is not a Matrix Market table of counts: {str(error)[:200].rstrip('.')}. "
            "Export it again."
        ) from None


def read_unlabelled(matrix: Any, options: Options, reading: Reading) -> Network:
    """Read an array or a sparse matrix. Positions, counted from 0, are its labels."""
    reading.layout = "matrix"
    return without_nodes(matrix_network(matrix, options, reading), options, reading)


def without_nodes(network: Network, options: Options, reading: Reading) -> Network:
    """Apply `kind` and `drop` to a network."""
    if not options.drop and options.kind in (None, network.kind):
        return network
    kind = options.kind or network.kind
    edges = network.edges if kind == network.kind else network.topology.as_matrix(network.edges)
    cells = Cells(*edges, network.row_labels, network.column_labels).without(options.drop, reading)
    return network_of(cells, kind, options, reading).with_notes(*network.notes)


def split_rows(rows: Any) -> Grid:
    """Return the cells of a list of rows."""
    objects: dict[str, Any] = {}

    def spelled(row: Any) -> list[str]:
        if isinstance(row, str) or not np.iterable(row):
            raise InputError(f"A table is a list of rows, but {row!r} is no row.")
        words = list(map(word_for, row))
        objects.update((w, v) for w, v in zip(words, row, strict=True) if isinstance(v, int))
        return words

    return replace(Grid.from_rows(map(spelled, rows)), objects=objects)


def split_frame(frame: Any, options: Options) -> tuple[Grid, Options]:
    """Return the cells of a DataFrame or Series, and what its axes say about the layout."""
    import pandas as pd

    frame = frame.to_frame("weight") if isinstance(frame, pd.Series) else frame
    levels, options = _label_columns(frame, options)
    grid = _frame_cells([*levels, *frame.items()], len(frame))
    return grid.select(slice(int(not options.header), None)), options


def whole_frame(frame: Any) -> Grid:
    """Return a DataFrame or Series with its index and its header, as `to_csv` would lay it out."""
    frame, index = frame.to_frame() if frame.ndim == 1 else frame, frame.index
    levels = [(name, index.get_level_values(k)) for k, name in enumerate(index.names)]
    return _frame_cells([*levels, *frame.items()], len(frame))


def _frame_cells(columns: list[tuple[Any, Any]], n_rows: int) -> Grid:
    import pandas as pd

    require_room(n_rows + 1, len(columns))
    code_of = {"": 0}
    objects: dict[str, Any] = {}

    def code(value: Any) -> int:
        word = word_for(value)
        if isinstance(value, str):
            objects[word] = word  # the label "7" stays text beside a count of 7
        elif word:
            objects.setdefault(word, value)
        return code_of.setdefault(word, len(code_of))

    codes = np.zeros((n_rows + 1, len(columns)), dtype=np.int32)
    for j, (name, values) in enumerate(columns):
        try:
            positions, distinct = pd.factorize(
                values.astype(int) if values.dtype == bool else values
            )
        except TypeError:
            raise InputError(f"The column {name!r} holds lists or the like. Drop it.") from None
        codes[0, j] = code(name)
        codes[1:, j] = np.array([*map(code, distinct.tolist()), 0])[positions]
    return Grid(codes, list(code_of), np.arange(len(codes)), objects)


def _label_columns(frame: Any, options: Options) -> tuple[list[tuple[Any, Any]], Options]:
    """Return the levels of the index that may hold labels, and what the axes decide."""
    import pandas as pd

    index = frame.index
    by_position = [
        axis.names == [None] and axis.equals(pd.RangeIndex(len(axis))) for axis in frame.axes
    ]
    if options.header is None:
        options = replace(options, header=not by_position[1])
    levels = [(name, index.get_level_values(k)) for k, name in enumerate(index.names)]
    names = [*map(word_for, index.names), *map(word_for, frame.columns)]
    is_numbered = index.names == [None] and pd.api.types.is_integer_dtype(index)
    is_list = (
        options.layout == "edges" or options.names_columns or (index.nlevels > 1 == frame.shape[1])
    )
    if is_list and options.layout != "matrix":
        return [] if is_numbered else levels, replace(options, layout="edges")
    # An index of numbers, or names of a list's columns, leave the layout to the evidence.
    is_plain = all(by_position) or not (
        is_numbered or (any(index.names) and named_ends(names) and Role.COUNT in roles(names[-1]))
    )
    is_numeric = all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
    if is_numeric and (is_plain or by_position[1]) and not options.layout:
        options = replace(options, layout="matrix")
        levels = [(None, index.to_flat_index())]
    if by_position[0] or options.row_labels is False:
        is_bare = is_numeric and by_position[1] and options.row_labels is None
        return [], replace(options, row_labels=False) if is_bare else options
    return levels, options
