"""NetworkX graphs, and the formats that NetworkX reads: GraphML and GML."""

import io
import re
import warnings
from collections import Counter
from collections.abc import Hashable
from numbers import Number
from typing import Any

import numpy as np

from fiberscope.errors import AmbiguousError, InputError, quoted
from fiberscope.io.cells import Cells, build, with_declared_direction
from fiberscope.io.numerals import is_number
from fiberscope.io.reading import Options, Reading
from fiberscope.io.tables.weights import warn_of_pooling, which_counts
from fiberscope.io.undirected import AS_SAME, AS_SUM
from fiberscope.io.vocabulary import Role, choose, roles
from fiberscope.model import Network

_TWINS_TO_ASK = 3
_TAG_OR_COMMENT = re.compile(rb"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<(graph|node|edge)[\s/>]", re.DOTALL)


def parse_graph(content: bytes | str, reading: Reading) -> Any:
    """Parse GraphML bytes or GML text. Nodes take their names, if they have any."""
    import networkx as nx

    try:
        with warnings.catch_warnings(action="ignore"):
            if isinstance(content, bytes):
                graph = nx.read_graphml(io.BytesIO(content), force_multigraph=True)
            else:
                # Most programs write parallel edges without announcing them.
                text = re.sub(r"(?m)^\s*multigraph\s+\d\b", "", content, count=1)
                text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
                graph = nx.parse_gml(text, label=None)
    except Exception as error:  # the parsers pass on whatever a damaged file causes in them
        raise InputError(
            f"The file is not valid {'GraphML' if isinstance(content, bytes) else 'GML'}: "
            f"{str(error)[:200]}. Export it again, or save its edges as CSV."
        ) from None
    if isinstance(content, bytes):
        _require_whole(content, graph)
    for attribute in ("label", "name", "Label"):
        names = {
            node: str(name).strip() for node, name in graph.nodes(attribute) if name is not None
        }
        if names and len(set(names.values())) == len(graph):
            return nx.relabel_nodes(graph, names)
        if names:
            reading.notes.append(f"The node attribute {attribute!r} repeats or has gaps: not used.")
    return graph


def _require_whole(content: bytes, graph: Any) -> None:
    """NetworkX reads the first graph alone, and merges elements that share an id."""
    written = Counter(_TAG_OR_COMMENT.findall(content))
    if written[b"graph"] > 1:
        raise InputError(
            f"The GraphML file holds {written[b'graph']} graphs, nested or one after another. "
            "Ungroup the nodes, or export the graph that you want on its own."
        )
    for tag, n_read in (("node", len(graph)), ("edge", graph.number_of_edges())):
        if written[tag.encode()] > n_read:
            raise InputError(
                f"The GraphML file has {written[tag.encode()]:,} {tag}s, but only {n_read:,} "
                "different ids for them. Give each its own id, or save the edges as CSV."
            )


def read_graph(graph: Any, options: Options, reading: Reading) -> Network:
    """Read a NetworkX graph. Parallel edges are summed."""
    nodes = list(graph)
    position = {node: k for k, node in enumerate(nodes)}
    edges = list(graph.edges(data=True))
    rows, columns = (np.array([position[e[end]] for e in edges], dtype=np.int64) for end in (0, 1))
    weights = _weights(edges, graph.graph.get("edge_default", {}), options, reading)
    cells = Cells(rows, columns, weights, nodes, nodes)
    is_row = _first_side(graph, cells)
    if is_row is not None and not options.is_one_mode:
        cells = cells.between(is_row)
        cells = cells._replace(
            row_labels=_untagged(cells.row_labels, "row"),
            column_labels=_untagged(cells.column_labels, "column"),
        )
        return build(cells.without(options.drop, reading), "bipartite", options, reading)
    if not graph.is_directed() and (options.kind is None or options.is_undirected):
        cells = _with_twins_reversed(cells, options)
    return one_mode_network(cells, np.full(len(edges), not graph.is_directed()), options, reading)


def one_mode_network(
    cells: Cells, undirected: np.ndarray, options: Options, reading: Reading
) -> Network:
    """Build a network from a graph that marks no sides."""
    declared = "bipartite"
    if options.is_two_mode:
        is_row = np.bincount(cells.rows, minlength=len(cells.row_labels)) > 0
        cells = cells.between(is_row)
        reading.notes.append("The nodes that edges start from were taken as rows.")
    else:
        cells, declared = with_declared_direction(cells, undirected, options, reading)
    return build(cells.without(options.drop, reading), declared, options, reading)


def _with_twins_reversed(cells: Cells, options: Options) -> Cells:
    """NetworkX forgets which way an edge was written, so one written both ways looks parallel."""
    links = np.flatnonzero(cells.rows != cells.columns)
    first, second = links[::2], links[1::2]
    are_twins = all(np.array_equal(part[first], part[second]) for part in cells[:3])
    if not are_twins or options.directions == "sum":
        return cells
    if options.directions is None:
        if first.size < _TWINS_TO_ASK:
            return cells
        raise AmbiguousError("Every edge is there twice, with the same count.", [AS_SAME, AS_SUM])
    rows, columns = cells.rows.copy(), cells.columns.copy()
    rows[second], columns[second] = columns[second], rows[second]
    return cells._replace(rows=rows, columns=columns)


def _weights(
    edges: list[tuple[Any, Any, dict]], defaults: Any, options: Options, reading: Reading
) -> np.ndarray:
    defaults = defaults if isinstance(defaults, dict) else {}
    samples = {name: value for *_, data in edges for name, value in data.items()} | defaults
    numeric = {
        str(name): name
        for name, value in samples.items()
        if Role.COUNT in roles(str(name))
        or isinstance(value, Number)
        or (isinstance(value, str) and is_number(value))
    }
    reading.columns = list(numeric)
    for name in samples:
        if roles(str(name)) & (Role.GROUP | Role.RELATION):
            values = dict.fromkeys(str(data[name]) for *_, data in edges if name in data)
            warn_of_pooling(str(name), list(values), reading)
    if options.weight is None:
        # Graph formats agree on this name, whatever else an edge carries.
        candidates = [name for name in numeric if name.casefold() == "weight"] or numeric
        named = [name for name in candidates if Role.COUNT in roles(name)]
        doubtful = [name for name in candidates if not roles(name) & Role.NEVER_COUNT]
        if len(named) > 1 or (doubtful and not named):
            raise which_counts(named or doubtful, "edge attribute")
    elif options.weight is False:
        named = []
    else:
        named = [reading.columns[choose(options.weight, reading.columns, "numeric edge attribute")]]
    if not named:
        reading.notes.append("Each edge was counted as 1.")
        return np.ones(len(edges))
    name = numeric[named[0]]
    reading.weight = str(name)
    if options.weight is None and name != "weight":
        reading.notes.append(f"Counts were taken from the edge attribute {quoted(name)}.")
    default = defaults.get(name, 0 if options.missing_as_zero else None)
    return np.fromiter((data.get(name, default) for *_, data in edges), object, len(edges))


def _first_side(graph: Any, cells: Cells) -> np.ndarray | None:
    """Mark the rows, if the nodes carry NetworkX's `bipartite` or igraph's `type`."""
    for attribute in ("bipartite", "type"):
        sides = [side for _, side in graph.nodes(attribute)]
        if not all(isinstance(side, Hashable) for side in sides) or set(sides) != {0, 1}:
            continue
        is_row = np.array([side == 0 for side in sides])
        starts, ends = is_row[cells.rows], is_row[cells.columns]
        # Edges that run both ways between the sides are not one table of counts.
        one_way = not graph.is_directed() or starts.all() or ends.all()
        if one_way and (attribute == "bipartite" or (starts != ends).all()):
            return is_row
    return None


def _untagged(labels: Any, side: str) -> list[Hashable]:
    """Undo the tags with which `Network.to_networkx` keeps two sides apart."""
    tagged = all(isinstance(label, tuple) and label[:-1] == (side,) for label in labels)
    return [label[1] for label in labels] if tagged else labels
