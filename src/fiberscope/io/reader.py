"""The way in: any supported file or object becomes a network."""

from dataclasses import replace
from typing import Any

import numpy as np

from fiberscope.errors import InputError
from fiberscope.io import files
from fiberscope.io.cells import Cells, allow_undirected, build
from fiberscope.io.delimited import split_text
from fiberscope.io.edge_list import read_edge_list
from fiberscope.io.graphs import parse_graph, read_graph
from fiberscope.io.grid import Grid
from fiberscope.io.matrix import read_matrix
from fiberscope.io.objects import (
    parse_matrix_market,
    read_unlabelled,
    split_frame,
    split_rows,
    without_nodes,
)
from fiberscope.io.pajek import read_pajek
from fiberscope.io.reading import Options, Reading
from fiberscope.io.table import declared_kind, find_table, guess_layout
from fiberscope.io.workbook import split_workbook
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
    """Read a count network. Guesses and omissions are stated in its `notes`.

    Parameters
    ----------
    data : path, open file, bytes, array, sparse matrix, DataFrame, NetworkX graph or Network
        A file is an edge list or a matrix (CSV, TSV, whitespace or xlsx), or is in Pajek,
        GraphML, GML or Matrix Market format.
    kind : {"directed", "bipartite"}, optional
    source, target, weight : str or int, optional
        Columns of an edge list, by name or by position from 0. `weight` also names an edge
        attribute of a graph; `weight=False` counts each row or edge once.
    sheet : str or int, optional
    drop : label or list of labels, optional
        Rows, columns or nodes to leave out.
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
    InputError
        If the input is damaged, ambiguous, undirected or not made of counts.

    Examples
    --------
    >>> read(b"plant,visitor,visits\\nsage,bee,3\\nsage,moth,1\\nvetch,bee,2\\n")
    <Network: bipartite, 2 × 2, 3 edges, total 6>
    """
    reading = examine(
        data,
        kind=kind,
        source=source,
        target=target,
        weight=weight,
        sheet=sheet,
        drop=drop,
        **options,
    )
    if reading.network is None:
        raise reading.error or AssertionError
    return reading.network


def examine(data: Any, **options: Any) -> Reading:
    """Read as `read` does, and return how the input was understood.

    Bad input raises nothing: the result then has an `error` in place of a `network`, along with
    the sheets, columns and preview found so far, so that the user can correct the reading.
    """
    reading = Reading()
    try:
        network = _network(data, Options.checked(options), reading)
    except InputError as error:
        reading.error = error
    else:
        reading.notes = [*network.notes, *reading.notes]
        unchanged = len(reading.notes) == len(network.notes)
        reading.network = network if unchanged else replace(network, notes=tuple(reading.notes))
    return reading


def _network(data: Any, options: Options, reading: Reading) -> Network:
    if isinstance(data, Network):
        reading.format = "network"
        options.refuse(("weight", *_TABLE_OPTIONS), "a Network")
        return without_nodes(data, options, reading)
    if hasattr(data, "iloc"):
        reading.format = "pandas"
        grid, options = split_frame(data, options)
        reading.preview = grid.corner()
        if not len(data) or grid.codes.shape[1] < 2 - (options.layout == "matrix"):
            raise InputError("The data frame is empty or has only one column.")
        return _from_table(grid, None, options, reading)
    if files.is_file(data):
        return _from_file(files.load(data, options, reading), options, reading)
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
        return _from_table(find_table(grid, options, reading), None, options, reading)
    options.refuse(("weight", *_TABLE_OPTIONS), "a matrix without labels")
    return read_unlabelled(data, options, reading)


def _has_text(rows: Any) -> bool:
    first = next(iter(rows), ()) if np.iterable(rows) else ()
    return np.iterable(first) and any(isinstance(cell, str) for cell in first)


def _from_file(content: bytes, options: Options, reading: Reading) -> Network:
    if reading.format in ("text", "xlsx"):
        grid = split_file(content, options, reading)
        return _from_table(
            find_table(grid, options, reading), declared_kind(grid), options, reading
        )
    options.refuse(_TABLE_OPTIONS, f"a file in {reading.format} format")
    reading.layout = "graph"
    if reading.format == "graphml":
        return read_graph(parse_graph(content, reading), options, reading)
    text = files.decode(content, options, reading)
    if reading.format == "gml":
        return read_graph(parse_graph(text, reading), options, reading)
    if reading.format == "pajek":
        return read_pajek(text, options, reading)
    return read_unlabelled(parse_matrix_market(text, options, reading), options, reading)


def split_file(content: bytes, options: Options, reading: Reading) -> Grid:
    """Return the cells of a workbook or a text file."""
    if reading.format == "xlsx":
        return split_workbook(content, options, reading)
    options.refuse(["sheet"], "a text file")
    return split_text(files.decode(content, options, reading), options, reading)


def _from_table(grid: Grid, declared: str | None, options: Options, reading: Reading) -> Network:
    reading.columns = [name or str(k) for k, name in enumerate(grid.row(0))]
    reading.layout = options.layout or ("edges" if declared else guess_layout(grid, options))
    if reading.layout == "matrix":
        if options.layout is None:
            reading.notes.append("Read as a matrix, with sources as rows and targets as columns.")
        return read_matrix(grid, options, reading)
    cells = read_edge_list(grid, options, reading)
    if None in (options.source, options.target) or options.weight is None:
        _note_columns(reading)
    if declared == "undirected" and options.kind != "bipartite":
        allow_undirected(options, reading)
        directed = Network.from_cells(*cells, "directed")
        cells = Cells(*directed.edges, directed.row_labels, directed.column_labels)
        cells = cells.both_ways(np.ones(directed.n_edges, dtype=bool))
    return build(cells, declared, options)


def _note_columns(reading: Reading) -> None:
    used = [name for name in (reading.source, reading.target, reading.weight) if name]
    if [name.lower() for name in used] == ["source", "target", "weight"]:
        return
    source, target, *weight = (repr(name) if reading.header else f"column {name}" for name in used)
    counted = f"with counts in {weight[0]}" if weight else "each row counting 1"
    reading.notes.append(
        f"Read as an edge list{'' if reading.header else ' without a header'}, from {source} to "
        f"{target}, {counted}."
    )
