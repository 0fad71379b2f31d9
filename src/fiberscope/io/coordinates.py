"""Files that say where each node is."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from fiberscope.errors import AmbiguousError, Choice, InputError, Remedy, listed, quoted
from fiberscope.io.node_tables import (
    UNKNOWN,
    Matcher,
    first_repeat,
    naming_most,
    naming_the_reader,
    split_node_table,
)
from fiberscope.io.numerals import parse_measures
from fiberscope.io.reading import Options, Reading
from fiberscope.io.tables.columns import Column, Table, names_of
from fiberscope.io.vocabulary import axis_of, choose
from fiberscope.model import Network

if TYPE_CHECKING:
    import pandas as pd

_SYSTEMS = (("lat", "lon"), ("x", "y", "z"), ("x", "y"))
_DEGREES = {"lat": ("latitude", 90), "lon": ("longitude", 360)}


def read_coordinates(data: Any, network: Network, **options: Any) -> pd.DataFrame:
    """Read where each node of a network is, to pass as `coordinates=`.

    Parameters
    ----------
    data : text file, workbook or DataFrame
        A row for each node, under a header such as node,x,y or node,lat,lon. Other columns, and
        rows for other nodes, are passed over.
    network : Network
    **options
        Those of `read`. `source` names the column of labels.

    Returns
    -------
    DataFrame
        The columns x, y and perhaps z, or lat and lon, indexed by the network's labels. The rows
        of a bipartite network come before its columns.

    Examples
    --------
    >>> from fiberscope import read
    >>> trips = read(b"origin,destination,trips\\nBergen,Oslo,3\\n", "directed")
    >>> towns = b"town,latitude,longitude\\nOslo,59.9,10.7\\nBergen,60.4,5.3\\n"
    >>> read_coordinates(towns, trips).loc["Oslo"].tolist()
    [59.9, 10.7]
    """
    with naming_the_reader("coordinates"):
        return coordinates_of(data, network, options, Reading())


def coordinates_of(
    data: Any, network: Network, given: dict[str, Any], reading: Reading
) -> pd.DataFrame:
    """Do the work of `read_coordinates`, and record how the file was understood."""
    import pandas as pd

    grid, options = split_node_table(data, network, given, reading, "coordinates")
    options.refuse(("target", "weight", "layout", "row_labels"), "a file of coordinates")
    table = Table.of(grid, header=options.header is not False)
    reading.header = True
    reading.columns = [each.name or str(each.position) for each in table.columns]
    axes = _axes([each for each in table.columns if each.name not in options.drop])
    table.require_rows()

    labels = [label for side in network.topology.node_sets.values() for label in side]
    nodes = Matcher(tuple(dict.fromkeys(labels)), grid)
    others = [each for each in table.columns if each not in axes.values()]
    names = _label_column(table, others, nodes, options)
    reading.source = reading.columns[names.position]
    nodes.require(np.ones(len(nodes.labels)), names.codes, "There is no place for {}.".format)
    positions = nodes.positions(names.codes)
    rows = np.flatnonzero(positions != UNKNOWN)
    if len(nodes.labels) < len(labels):  # a label on both sides may have its one place twice
        places = table.body.codes[:, [each.position for each in (names, *axes.values())]]
        rows = rows[np.sort(np.unique(places[rows], axis=0, return_index=True)[1])]
    if twice := first_repeat(positions[rows]):
        first, second = table.body.lines[rows[list(twice)]]
        raise InputError(
            f"The node {quoted(nodes.labels[positions[rows[twice[0]]]])} is given twice, on lines "
            f"{first:,} and {second:,}. Keep one place for each node."
        )
    if n_unknown := np.count_nonzero(positions == UNKNOWN):
        reading.leave_out(f"rows that name no node of the network ({n_unknown:,})")

    points = _points(table, axes, names, rows[np.argsort(positions[rows])], options, reading)
    position = {label: k for k, label in enumerate(nodes.labels)}
    index = pd.Index(labels, object, name="node", tupleize_cols=False)
    reading.notes.append(f"Coordinates were taken from {names_of(axes.values())}.")
    order = np.array([position[label] for label in labels])
    return pd.DataFrame(points[order], index, list(axes))


def _axes(columns: list[Column]) -> dict[str, Column]:
    """Return the column of each axis. Latitude and longitude beat a projection beside them."""
    found: dict[str | None, list[Column]] = {}
    for column in columns:
        found.setdefault(axis_of(column.name), []).append(column)
    if len(found.get("x", ())) > 1 and found["x"][0].name == "X":
        del found["x"][0]  # what R calls the row numbers of a table that it has saved twice
    for system in (system for system in _SYSTEMS if found.keys() >= set(system)):
        for axis in (axis for axis in system if len(found[axis]) > 1):
            raise InputError(
                f"Each of the columns {names_of(found[axis])} may hold {axis}. Leave out all but "
                "one with ",
                Remedy(drop=...),
                ".",
            )
        return {axis: found[axis][0] for axis in system}
    raise InputError(
        f"The first row, {names_of(columns)}, does not name the coordinates. Head the columns "
        "node,x,y for a plane, or node,lat,lon for degrees on the globe."
    )


def _label_column(table: Table, others: list[Column], nodes: Matcher, options: Options) -> Column:
    """Return the column that names the most nodes."""
    if options.source is not None:
        names = [each.name or str(each.position) for each in table.columns]
        return table.columns[choose(options.source, names, "column")]
    if not others:
        raise InputError("No column names the nodes. Add one, with the network's labels.")
    best = naming_most(table, {each: nodes.n_named(each.codes) for each in others})
    if not nodes.n_named(best[0].codes):
        return next((each for each in others if each.holds_text), others[-1])
    if any((nodes.positions(each.codes) != nodes.positions(best[0].codes)).any() for each in best):
        raise AmbiguousError(
            f"Each of the columns {names_of(best)} holds the network's labels.",
            (Choice(f"{each.title} names the nodes", {"source": each.key}) for each in best),
        )
    return best[0]


def _points(
    table: Table,
    axes: dict[str, Column],
    names: Column,
    rows: np.ndarray,
    options: Options,
    reading: Reading,
) -> np.ndarray:
    body, columns = table.body, list(axes.values())

    def place(k: int) -> str:
        row, column = rows[k // len(columns)], columns[k % len(columns)]
        node = quoted(body.words[names.codes[row]])
        return f"The {column.title} of {node} {body.place(row, column.position)}"

    codes = body.codes[rows][:, [each.position for each in columns]]
    points = parse_measures(body, codes, place, options, reading)
    for k in np.flatnonzero(np.isnan(points))[:1]:
        raise InputError(
            f"{place(k)} is missing. Fill it in, or leave the node out of the network."
        )
    for k in np.flatnonzero(abs(points) > [_DEGREES.get(axis, (0, np.inf))[1] for axis in axes])[
        :1
    ]:
        word, most = _DEGREES[list(axes)[k % len(columns)]]
        raise InputError(
            f"{place(k)} is {points.flat[k]:g}, but a {word} lies within ±{most} degrees. Check "
            f"which of {listed(each.name for each in columns)} is which; if they are metres on a "
            "map, name them x and y."
        )
    return points
