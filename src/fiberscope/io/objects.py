"""Arrays, sparse matrices, data frames and lists, and Matrix Market files."""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np

from fiberscope.errors import InputError
from fiberscope.io.cells import Cells, allow_undirected
from fiberscope.io.grid import Grid, require_room, word_for
from fiberscope.io.reading import Options, Reading
from fiberscope.io.vocabulary import known_ends, known_weights, names_edge_list
from fiberscope.limits import MAX_EDGES, MAX_NODES, require_at_most
from fiberscope.model import Network


def parse_matrix_market(text: str, options: Options, reading: Reading) -> Any:
    """Return the array or sparse matrix in a Matrix Market file."""
    from scipy.io import mminfo, mmread

    # SciPy would cut 2.5 down to 2 in a file that promises integers.
    banner, _, rest = text.lstrip().partition("\n")
    banner = re.sub("(?i)integer", "real", banner)
    content = f"{banner}\n{rest}\n".encode(errors="replace")
    try:
        n_rows, n_columns, n_entries, storage, field, symmetry = mminfo(io.BytesIO(content))
        require_at_most(max(n_rows, n_columns), MAX_NODES, "declared nodes", "Leave some out.")
        require_at_most(n_entries, MAX_EDGES, "declared entries", "Leave some out.")
        if field == "complex" or min(n_rows, n_columns) < 1:
            raise ValueError("it is complex or empty")
        if symmetry != "general" and n_rows != n_columns:
            raise ValueError("it is symmetric but not square")
        if symmetry != "general" and options.kind != "bipartite":
            allow_undirected(options, reading)
        # SciPy also stops reading a line at the first thing that is no number, as in "2,5".
        n_indices = 2 if storage == "coordinate" else 0
        value = "" if field == "pattern" else r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
        entry = rf"[ \t]*(\d+(?!\d)[ \t]*){{{n_indices}}}{value}[ \t]*$"
        entries = re.sub(r"\A(\s*%[^\n]*\n)*\s*[^\n]*", "", rest)
        if odd := re.search(rf"(?m)^(?!{entry}|[ \t]*$).+", entries):
            raise ValueError(f"the line {odd[0][:60]!r} is no entry")
        return mmread(io.BytesIO(content), spmatrix=False)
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
    return without_nodes(Network.from_matrix(matrix, options.kind), options, reading)


def without_nodes(network: Network, options: Options, reading: Reading) -> Network:
    """Apply `kind` and `drop` to a network."""
    if not options.drop and options.kind in (None, network.kind):
        return network
    cells = Cells(*network.edges, network.row_labels, network.column_labels)
    cells = cells.without(options.drop, reading)
    return Network.from_cells(*cells, options.kind or network.kind).with_notes(*network.notes)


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
    columns = [*levels, *frame.items()]
    require_room(len(frame) + 1, len(columns))
    code_of = {"": 0}
    objects: dict[str, Any] = {}

    def code(value: Any) -> int:
        word = word_for(value)
        if word and not isinstance(value, str):
            objects.setdefault(word, value)
        return code_of.setdefault(word, len(code_of))

    codes = np.zeros((len(frame) + 1, len(columns)), dtype=np.int32)
    for j, (name, values) in enumerate(columns):
        try:
            positions, distinct = pd.factorize(
                values.astype(int) if values.dtype == bool else values
            )
        except TypeError:
            raise InputError(f"The column {name!r} holds lists or the like. Drop it.") from None
        codes[0, j] = code(name)
        codes[1:, j] = np.array([*map(code, distinct.tolist()), 0])[positions]
    grid = Grid(codes, list(code_of), np.arange(len(codes)), objects)
    return grid.select(slice(int(not options.header), None)), options


def _label_columns(frame: Any, options: Options) -> tuple[list[tuple[Any, Any]], Options]:
    """Return the levels of the index that hold labels, and settle the layout if it is plain."""
    import pandas as pd

    index, names = frame.index, [word_for(name) for name in frame.columns]
    positional = [
        axis.name is None and axis.equals(pd.RangeIndex(len(axis))) for axis in frame.axes
    ]
    if options.header is None:
        options = replace(options, header=not positional[1])
    # Row numbers left over from filtering are no labels, unless the frame is a matrix.
    only_numbers = index.names == [None] and pd.api.types.is_integer_dtype(index)
    levels = [(name, index.get_level_values(k)) for k, name in enumerate(index.names)]
    is_list = (
        options.names_columns
        or names_edge_list([*map(word_for, index.names), *names], index)
        or (only_numbers and (known_ends(names) or known_weights(names) == [2] == [len(names) - 1]))
        or (index.nlevels > 1 and len(names) == 1)
    )
    layout = options.layout or ("edges" if is_list else None)
    if layout == "edges" or not all(map(pd.api.types.is_numeric_dtype, frame.dtypes)):
        return [] if only_numbers else levels, replace(options, layout=layout)
    unlabelled = all(positional) or (positional[0] and isinstance(index, pd.RangeIndex))
    labelled = not unlabelled if options.row_labels is None else options.row_labels
    options = replace(options, layout="matrix", row_labels=labelled)
    return [] if unlabelled or not labelled else [(None, index.to_flat_index())], options
