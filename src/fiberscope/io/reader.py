"""The way in: any supported file or object becomes a network."""

from dataclasses import replace
from typing import Any

import numpy as np

from fiberscope.display import WARNING
from fiberscope.errors import InputError
from fiberscope.io.formats import files
from fiberscope.io.formats.delimited import split_text
from fiberscope.io.formats.graphs import parse_graph, read_graph
from fiberscope.io.formats.objects import (
    read_matrix_market,
    read_unlabelled,
    split_frame,
    split_rows,
    without_nodes,
)
from fiberscope.io.formats.pajek import read_pajek
from fiberscope.io.formats.workbook import split_workbook
from fiberscope.io.grid import Grid
from fiberscope.io.reading import Options, Reading
from fiberscope.io.tables.columns import Table
from fiberscope.io.tables.edge_list import read_edge_list
from fiberscope.io.tables.header import has_header
from fiberscope.io.tables.layout import find_layout
from fiberscope.io.tables.matrix import read_matrix
from fiberscope.io.tables.trimming import declarations, find_table
from fiberscope.io.undirected import remark_on_diagonal
from fiberscope.model import Network

_TABLE_OPTIONS = ("source", "target", "sheet", "header", "row_labels", "skip", "delimiter")


def read(
    data: Any,
    kind: str | None = None,
    *,
    source: str | int | None = None,
    target: str | int | None = None,
    weight: str | int | None = None,
    sheet: str | int | None = None,
    drop: Any = None,
    **options: Any,
) -> Network:
    """Read a count network, if the input's own evidence decides how. Its `notes` say how.

    Parameters
    ----------
    data : path, open file, bytes, array, sparse matrix, DataFrame, NetworkX graph or Network
        A file is an edge list or a matrix (CSV, TSV, whitespace or xlsx), or is in Pajek,
        GraphML, GML or Matrix Market format.
    kind : {"directed", "bipartite", "undirected"}, optional
    directions : {"sum", "same"}, optional
        Whether an undirected pair that is listed both ways has two counts to add, or one twice.
    source, target, weight : str or int, optional
        Columns of an edge list, by name or by position from 0. `weight` also names an edge
        attribute of a graph; `weight=False` counts each row or edge once.
    sheet : str or int, optional
    drop : label or list of labels, optional
        Rows, columns or nodes to leave out.
    nodes : label or list of labels, optional
        Rows or columns that are nodes, though named like effort or a measurement.
    similar_labels : {"merge", "keep"}, optional
        Whether labels that differ in letter case, accents or dots for spaces are one node.
    relation : str or int, optional
        The relation to read from a Pajek file that has several.
    layout : {"edges", "matrix"}, optional
    header, row_labels : bool, optional
        Whether the first row, and the first column of a matrix, hold labels.
    skip : int, optional
        The number of lines above the table.
    totals : bool
        False keeps rows and columns that look like totals.
    missing_as_zero : bool
        True reads empty and NA counts as 0.
    delimiter, decimal, encoding, format : str, optional
    name : str, optional
        The file name of an upload.

    Raises
    ------
    AmbiguousError
        If it can be read in several ways. `choices` holds the readings.
    InputError
        If the input is damaged or not made of counts.

    Examples
    --------
    >>> read(b"plant,visitor,visits\\nsage,bee,3\\nsage,moth,1\\nvetch,bee,2\\n")
    <Network: bipartite, 2 × 2, 3 edges, total 6>
    """
    columns = {"source": source, "target": target, "weight": weight}
    reading = examine(data, kind=kind, sheet=sheet, drop=drop, **columns, **options)
    if reading.network is None:
        raise reading.error or AssertionError
    return reading.network


def examine(data: Any, **options: Any) -> Reading:
    """Read as `read` does, and return how the input was understood.

    Bad input raises nothing: the result then has an `error` in place of a `network`, along with
    the sheets, columns and preview found so far, so that the user can correct the reading.

    Parameters
    ----------
    data, **options
        As in `read`.

    Examples
    --------
    >>> import fiberscope as fs
    >>> from fiberscope.io import examine
    >>> reading = examine([[5, 3, 1], [2, 1, 0]])
    >>> reading.layout, reading.network.kind, reading.error
    ('matrix', 'bipartite', None)
    """
    reading = Reading()
    try:
        network = _network(data, Options.checked(options), reading)
        if reading.layout == "matrix" and reading.format != "mtx":
            remark_on_diagonal(network, reading)
    except InputError as error:
        reading.error = error
    else:
        every = [*network.notes, *reading.notes]
        reading.notes = sorted(every, key=lambda note: not note.startswith(WARNING))
        unchanged = len(reading.notes) == len(network.notes)
        reading.network = network if unchanged else replace(network, notes=tuple(reading.notes))
    return reading


def _network(data: Any, options: Options, reading: Reading) -> Network:
    if isinstance(data, Network):
        reading.format = "network"
        options.refuse(("weight", *_TABLE_OPTIONS), "a Network")
        return without_nodes(data, options, reading)
    if files.is_file(data):
        return _from_file(files.load(data, options, reading), options, reading)
    options.refuse(["relation"], "anything but a Pajek file")
    if hasattr(data, "iloc"):
        return _from_grid(*split_table(data, options, reading), None, reading)
    if hasattr(data, "is_directed") and hasattr(data, "adj"):
        reading.format, reading.layout = "networkx", "graph"
        options.refuse(_TABLE_OPTIONS, "a graph")
        return read_graph(data, options, reading)
    is_sparse = hasattr(data, "tocoo")
    if not (is_sparse or isinstance(data, np.ndarray | list | tuple)):
        raise InputError(
            f"Cannot read a {type(data).__name__}. Pass a path, an open file, an array, a sparse "
            "matrix, a DataFrame or a NetworkX graph."
        )
    reading.format = "scipy" if is_sparse else "numpy"
    if not is_sparse and (options.layout == "edges" or options.names_columns or _has_text(data)):
        grid = split_rows(data.tolist() if isinstance(data, np.ndarray) and data.ndim else data)
        return _from_grid(find_table(grid, options, reading), options, None, reading)
    options.refuse(("weight", *_TABLE_OPTIONS), "a matrix without labels")
    return read_unlabelled(data, options, reading)


def _has_text(rows: Any) -> bool:
    first = next(iter(rows), ()) if np.iterable(rows) else ()
    return np.iterable(first) and any(isinstance(cell, str) for cell in first)


def _from_file(content: bytes, options: Options, reading: Reading) -> Network:
    if reading.format != "pajek":
        options.refuse(["relation"], "anything but a Pajek file")
    if reading.format in ("text", "xlsx"):
        grid = _split_file(content, options, reading)
        declared, options = declarations(grid, options)
        return _from_grid(find_table(grid, options, reading), options, declared, reading)
    options.refuse(_TABLE_OPTIONS, f"a file in {reading.format} format")
    reading.layout = "graph"
    if reading.format == "graphml":
        return read_graph(parse_graph(content, reading), options, reading)
    text = files.decode(content, options, reading)
    if reading.format == "gml":
        return read_graph(parse_graph(text, reading), options, reading)
    if reading.format == "pajek":
        return read_pajek(text, options, reading)
    return read_matrix_market(text, options, reading)


def _split_file(content: bytes, options: Options, reading: Reading) -> Grid:
    if reading.format == "xlsx":
        return split_workbook(content, options, reading)
    options.refuse(["sheet"], "a text file")
    return split_text(files.decode(content, options, reading), options, reading)


def split_table(data: Any, options: Options, reading: Reading) -> tuple[Grid, Options]:
    """Return the table in a DataFrame, a text file or a workbook, and the options it implies."""
    if hasattr(data, "iloc"):
        reading.format = "pandas"
        grid, options = split_frame(data, options)
        reading.preview = grid.corner()
        if not len(data) or grid.codes.shape[1] < 2 - (options.layout == "matrix"):
            raise InputError("The data frame is empty or has only one column.")
        return grid, options
    if files.is_file(data):
        content = files.load(data, options, reading)
        if reading.format in ("text", "xlsx"):
            return find_table(_split_file(content, options, reading), options, reading), options
    raise InputError(
        f"Cannot read a table from a {reading.format or type(data).__name__}. Pass a CSV file, a "
        "workbook or a DataFrame."
    )


def as_table(grid: Grid, options: Options, reading: Reading) -> Table:
    """Settle and record the header and the layout."""
    reading.columns = [name or str(k) for k, name in enumerate(grid.row(0))]
    reading.header = has_header(grid, options)
    table = Table.of(grid, reading.header)
    reading.columns = [each.name or str(each.position) for each in table.columns]
    table.require_rows()
    reading.layout = find_layout(table, options)
    return table


def _from_grid(grid: Grid, options: Options, declared: str | None, reading: Reading) -> Network:
    table = as_table(grid, options, reading)
    if reading.layout == "matrix":
        return read_matrix(table, options, reading)
    return read_edge_list(table, declared, options, reading)
