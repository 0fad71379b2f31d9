"""Pairs and triples of nodes: reciprocity, clustering and the triad census."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fiberscope.compiling import compiled
from fiberscope.inference.statistics.arrays import offsets
from fiberscope.inference.statistics.registry import DIRECTED, ONE_MODE, builtin
from fiberscope.model import Network
from fiberscope.summation import add_exactly

if TYPE_CHECKING:
    import pandas as pd

# A name gives the numbers of mutual, one-way and empty pairs, and a letter tells like ones apart.
TRIADS = "003 012 102 021D 021U 021C 111D 111U 030T 030C 201 120D 120U 120C 210 300".split()  # noqa: SIM905
UNDIRECTED_TRIADS = {"003": "no edge", "102": "one edge", "201": "path", "300": "triangle"}
# How one node sees a tie: OUT | IN is MUTUAL.
OUT, IN, MUTUAL = 1, 2, 3
_REVERSED = (0, IN, OUT, MUTUAL)
_OPEN = {
    (OUT, OUT): "021D",
    (IN, IN): "021U",
    (OUT, IN): "021C",
    (IN, MUTUAL): "111D",
    (OUT, MUTUAL): "111U",
    (MUTUAL, MUTUAL): "201",
}


class Ties(NamedTuple):
    """Each pair of neighbours once, listed under the one of lower degree.

    That finds each triangle once, and keeps the hubs' lists short.
    """

    starts: np.ndarray
    ends: np.ndarray
    forth: np.ndarray  # the weight towards the end
    back: np.ndarray
    seen: np.ndarray  # the number of each node's ties that are OUT, IN and MUTUAL


@builtin("Weighted reciprocity", DIRECTED, "reciprocal")
def weighted_reciprocity(network: Network) -> float:
    """The share of the weight between distinct nodes that is matched in the other direction.

    After Squartini, Picciolo, Ruzzenenti & Garlaschelli (2013).

    Parameters
    ----------
    network : Network
        Directed.

    Examples
    --------
    >>> import fiberscope as fs
    >>> net = fs.Network.from_matrix([[0, 4, 1], [2, 0, 3], [1, 0, 0]], "directed")
    >>> round(fs.statistics.weighted_reciprocity(net), 3)
    0.545
    """
    return _reciprocities(*network.edges, len(network.row_labels))[0]


@builtin("Reciprocity", DIRECTED, "reciprocal in its links")
def reciprocity(network: Network) -> float:
    """The share of edges whose reverse exists; a self-loop counts as unreturned.

    Parameters
    ----------
    network : Network
        Directed.

    Examples
    --------
    >>> import fiberscope as fs
    >>> net = fs.Network.from_matrix([[0, 4, 1], [2, 0, 3], [1, 0, 0]], "directed")
    >>> round(fs.statistics.reciprocity(net), 3)
    0.8
    """
    return _reciprocities(*network.edges, len(network.row_labels))[1]


@builtin("Weighted clustering", ONE_MODE, "clustered")
def weighted_clustering(network: Network, *, scaled: bool = True) -> float:
    """The mean intensity of the triangles around a node, relative to the heaviest edge.

    After Onnela et al. (2005), and Fagiolo (2007) if directed. Self-loops form no triangles, but
    one may be the heaviest edge, as in NetworkX. With `scaled=False` the weights are not divided
    by the heaviest.

    Parameters
    ----------
    network : Network
        Directed or undirected.
    scaled : bool
        Whether to divide the weights by the heaviest.

    Examples
    --------
    >>> import fiberscope as fs
    >>> club = fs.examples.karate_club()
    >>> round(fs.statistics.weighted_clustering(club), 3)
    0.241
    """
    weights = network.edges.weights
    mean = _clustering(_ties_of(network), True)
    return mean / int(weights.max()) if scaled else mean


@builtin("Clustering", ONE_MODE, "clustered in its links")
def clustering(network: Network) -> float:
    """The mean share of a node's possible triangles that exist.

    Parameters
    ----------
    network : Network
        Directed or undirected.

    Examples
    --------
    >>> import fiberscope as fs
    >>> club = fs.examples.karate_club()
    >>> round(fs.statistics.clustering(club), 3)
    0.571
    """
    return _clustering(_ties_of(network), False)


@builtin("Triad census", ONE_MODE, "frequent", "triad")
def triad_census(network: Network) -> pd.Series:
    """How many triples of nodes are linked in each possible way, whatever the weights.

    The 16 directed types are Holland and Leinhardt's; an undirected network has four.

    Parameters
    ----------
    network : Network
        Directed or undirected.

    Examples
    --------
    >>> import fiberscope as fs
    >>> club = fs.examples.karate_club()
    >>> fs.statistics.triad_census(club).to_dict()
    {'no edge': 3971.0, 'one edge': 1575.0, 'path': 393.0, 'triangle': 45.0}
    """
    import pandas as pd

    ties, size = _ties_of(network), len(network.row_labels)
    census, products = dict.fromkeys(TRIADS, 0), (ties.seen.T @ ties.seen).tolist()
    totals = ties.seen.sum(axis=0).tolist()
    # Count every two ties that meet at a node as an open triad, and take back those that close.
    for (one, other), name in _OPEN.items():
        meeting = products[one][other]
        census[name] = (meeting - totals[one]) // 2 if one == other else meeting
    for (ab, bc, ac), count in np.ndenumerate(_closed_triads(ties)):
        if count:
            views = (ab, ac), (_REVERSED[ab], bc), (_REVERSED[ac], _REVERSED[bc])
            corners = [_OPEN[min(view), max(view)] for view in views]
            census[_closed_name(corners)] += int(count)
            for corner in corners:
                census[corner] -= int(count)
    # Each tie lies in size − 2 triads, and is alone in those that are not yet counted.
    for place, name, n_ties in ((1, "012", totals[OUT]), (0, "102", totals[MUTUAL] // 2)):
        census[name] = n_ties * (size - 2) - sum(int(k[place]) * n for k, n in census.items())
    census["003"] = math.comb(size, 3) - sum(census.values())
    if network.topology.is_symmetric:
        census = {word: census[name] for name, word in UNDIRECTED_TRIADS.items()}
    return pd.Series(list(census.values()), pd.Index(list(census), name="triad"), float)


def _closed_name(corners: list[str]) -> str:
    """Name a triangle from the open triads that its three corners would be."""
    one_way = [corner for corner in corners if corner.startswith("021")]
    if len(one_way) == 3:
        return "030T" if "021D" in one_way else "030C"
    if one_way:
        return f"120{one_way[0][-1]}"
    return "300" if set(corners) == {"201"} else "210"


def _ties_of(network: Network) -> Ties:
    edges, size = network.edges, len(network.row_labels)
    back = edges.weights.copy() if network.topology.is_symmetric else _returned(*edges, size)
    return _ties(*edges, back, size)


@compiled
def _returned(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """Return the weight of each edge's reverse: 0 if there is none, and for a self-loop."""
    starts = offsets(rows, size)
    # Edges come sorted by source, so each row is searched for ever larger columns.
    cursor, back = starts.copy(), np.zeros(rows.size, np.int64)
    for edge in range(rows.size):
        source, target = rows[edge], columns[edge]
        if source < target:
            found, end = cursor[target], starts[target + 1]
            while found < end and columns[found] < source:
                found += 1
            cursor[target] = found
            if found < end and columns[found] == source:
                back[edge], back[found] = weights[found], weights[edge]
    return back


@compiled
def _reciprocities(
    rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, size: int
) -> tuple[float, float]:
    back = _returned(rows, columns, weights, size)
    matched, between, mutual = 0, 0, 0
    for edge in range(rows.size):
        matched += min(weights[edge], back[edge])
        between += weights[edge] if rows[edge] != columns[edge] else 0
        mutual += back[edge] > 0
    return matched / between, mutual / rows.size


@compiled
def _ties(
    rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, returned: np.ndarray, size: int
) -> Ties:
    seen, degree = np.zeros((size, 4), np.int64), np.zeros(size, np.int64)
    edges, tails, n_ties = np.empty(rows.size, np.int64), np.empty(rows.size, np.int64), 0
    for edge in range(rows.size):
        source, target = rows[edge], columns[edge]
        if source < target or (source > target and not returned[edge]):
            seen[source, MUTUAL if returned[edge] else OUT] += 1
            seen[target, MUTUAL if returned[edge] else IN] += 1
            degree[source] += 1
            degree[target] += 1
            edges[n_ties], n_ties = edge, n_ties + 1
    for tie in range(n_ties):
        source, target = rows[edges[tie]], columns[edges[tie]]
        low, high = min(source, target), max(source, target)
        tails[tie] = low if degree[low] <= degree[high] else high
    starts = offsets(tails[:n_ties], size)
    free, ends = starts.copy(), np.empty(n_ties, np.uint32)
    forth, back = np.empty(n_ties, np.int64), np.empty(n_ties, np.int64)
    for tie in range(n_ties):
        edge, place = edges[tie], free[tails[tie]]
        if tails[tie] == rows[edge]:
            ends[place], forth[place], back[place] = columns[edge], weights[edge], returned[edge]
        else:
            ends[place], forth[place], back[place] = rows[edge], returned[edge], weights[edge]
        free[tails[tie]] += 1
    return Ties(starts, ends, forth, back, seen)


@compiled
def _clustering(ties: Ties, weighted: bool) -> float:
    starts, ends, forth, back, seen = ties
    size, values = len(seen), np.empty(ends.size)
    for tie in range(ends.size):
        if weighted:
            values[tie] = np.cbrt(float(forth[tie])) + np.cbrt(float(back[tie]))
        else:
            values[tie] = 2.0 if forth[tie] and back[tie] else 1.0
    # For each node, the sum over its triangles of the product of their three ties.
    closed, from_first = np.zeros(size), np.zeros(size)
    for first in range(size):
        own = range(starts[first], starts[first + 1])
        for tie in own:
            from_first[ends[tie]] = values[tie]
        for tie in own:
            second, through = ends[tie], 0.0
            for onward in range(np.uint64(starts[second]), np.uint64(starts[second + 1])):
                product = values[tie] * values[onward] * from_first[ends[onward]]
                closed[ends[onward]] += product
                through += product
            closed[first] += through
            closed[second] += through
        for tie in own:
            from_first[ends[tie]] = 0.0
    total, lost = 0.0, 0.0
    for node in range(size):
        if closed[node]:
            degree = seen[node, OUT] + seen[node, IN] + 2 * seen[node, MUTUAL]
            possible = degree * (degree - 1) - 2 * seen[node, MUTUAL]
            total, lost = add_exactly(total, lost, closed[node] / possible)
    return (total + lost) / size


@compiled
def _closed_triads(ties: Ties) -> np.ndarray:
    """Count the triangles a, b, c by how a sees b, b sees c, and a sees c."""
    starts, ends, forth, back, seen = ties
    views, from_first = np.empty(ends.size, np.uint8), np.zeros(len(seen), np.uint8)
    for tie in range(ends.size):
        views[tie] = OUT * (forth[tie] > 0) + IN * (back[tie] > 0)
    counts = np.zeros((4, 4, 4), np.int64)
    for first in range(len(seen)):
        own = range(starts[first], starts[first + 1])
        for tie in own:
            from_first[ends[tie]] = views[tie]
        for tie in own:
            for onward in range(starts[ends[tie]], starts[ends[tie] + 1]):
                if from_first[ends[onward]]:
                    counts[views[tie], views[onward], from_first[ends[onward]]] += 1
        for tie in own:
            from_first[ends[tie]] = 0
    return counts
