"""Statistics that need rows and columns to be the same nodes."""

import math
from numbers import Real

import numpy as np

from fiberscope.compiling import compiled
from fiberscope.errors import InputError
from fiberscope.inference.statistics.arrays import degrees, offsets, strengths
from fiberscope.inference.statistics.registry import DIRECTED, builtin
from fiberscope.model import Network
from fiberscope.summation import add_exactly

_DISTANCES_AT_ONCE = 2**20


@builtin("Weighted reciprocity", DIRECTED, "reciprocal")
def weighted_reciprocity(network: Network) -> float:
    """The share of the weight between distinct nodes that is matched in the other direction.

    After Squartini, Picciolo, Ruzzenenti & Garlaschelli (2013).
    """
    return _reciprocities(*network.edges, len(network.row_labels))[0]


@builtin("Reciprocity", DIRECTED, "reciprocal in its links")
def reciprocity(network: Network) -> float:
    """The share of edges whose reverse exists; a self-loop counts as unreturned."""
    return _reciprocities(*network.edges, len(network.row_labels))[1]


@builtin("Weighted clustering", DIRECTED, "clustered")
def weighted_clustering(network: Network, *, scaled: bool = True) -> float:
    """The mean intensity of the triangles around a node, relative to the heaviest edge.

    After Fagiolo (2007). Self-loops form no triangles, but one may be the heaviest edge, as in
    NetworkX. With `scaled=False` the weights are not divided by the heaviest.
    """
    weights = network.edges.weights
    mean = _clustering(*network.edges, len(network.row_labels), True)
    return mean / int(weights.max()) if scaled else mean


@builtin("Clustering", DIRECTED, "clustered in its links")
def clustering(network: Network) -> float:
    """The mean share of a node's possible directed triangles that exist."""
    return _clustering(*network.edges, len(network.row_labels), False)


@builtin("Rich club", DIRECTED, "concentrated within its rich club")
def rich_club(
    network: Network, *, by: str = "strength", share: float = 0.1, at_least: float | None = None
) -> float:
    """The weight on the n edges among the richest nodes, over that on the n heaviest edges.

    After Opsahl, Colizza, Panzarasa & Ramasco (2008). Self-loops count towards a node's richness
    but in neither sum. A club without edges gives NaN.

    Parameters
    ----------
    by : {"strength", "degree"}
        What makes a node rich, in and out together. A club by strength has the same members in
        every draw; one by degree does not.
    share : float
        The club is this share of the nodes that have edges: at least two, and any that tie.
    at_least : float, optional
        If given, the club is instead all nodes that are at least this rich.
    """
    (rows, columns, weights), size = network.edges, len(network.row_labels)
    if by == "strength":
        richness = strengths(rows, weights, size) + strengths(columns, weights, size)
    elif by == "degree":
        richness = degrees(rows, size) + degrees(columns, size)
    else:
        raise InputError(f"A rich club is chosen by 'strength' or 'degree', not by {by!r}.")
    if not isinstance(share, Real) or not 0 < share <= 1:
        raise InputError(f"The rich club's share must be above 0 and at most 1, not {share!r}.")
    if at_least is None:
        # Rounding keeps 0.1 × 30 = 3.0000000000000004 from admitting a fourth member.
        members = min(max(math.ceil(round(share * np.count_nonzero(richness), 9)), 2), size)
        at_least = np.partition(richness, -members)[-members]
    elif not isinstance(at_least, Real):
        raise InputError(f"The rich club's at_least must be a number, not {at_least!r}.")
    n_inside, inside, between = _club(rows, columns, weights, richness >= at_least)
    if not n_inside:
        return math.nan
    between.partition(-n_inside)
    return inside / int(between[-n_inside:].sum())


@builtin("Global efficiency", DIRECTED, "efficient")
def efficiency(network: Network) -> float:
    """The mean inverse distance between nodes, where an edge of weight t has length 1/t."""
    from scipy.sparse.csgraph import dijkstra

    size, lengths = len(network.row_labels), network.to_scipy().astype(float)
    if size == 1:
        return math.nan
    lengths.data **= -1
    total, batch = 0.0, max(_DISTANCES_AT_ONCE // size, 1)
    for first in range(0, size, batch):
        distances = dijkstra(lengths, indices=np.arange(first, min(first + batch, size)))
        total += float((1 / distances[distances > 0]).sum())
    return total / (size * (size - 1))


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
def _clustering(
    rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, size: int, weighted: bool
) -> float:
    back = _returned(rows, columns, weights, size)
    degree, mutual = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for edge in range(rows.size):
        if rows[edge] != columns[edge]:
            degree[rows[edge]] += 1
            degree[columns[edge]] += 1
            mutual[rows[edge]] += back[edge] > 0

    # One tie per pair of neighbours. Pointing it at the higher degree finds each triangle once,
    # and keeps the hubs' lists short.
    tails, heads = np.empty(rows.size, np.int64), np.empty(rows.size, np.int64)
    ties, n_ties = np.empty(rows.size), 0
    for edge in range(rows.size):
        low, high = min(rows[edge], columns[edge]), max(rows[edge], columns[edge])
        if low == high or (back[edge] and rows[edge] == high):
            continue
        tails[n_ties], heads[n_ties] = (low, high) if degree[low] <= degree[high] else (high, low)
        if weighted:
            ties[n_ties] = np.cbrt(float(weights[edge])) + np.cbrt(float(back[edge]))
        else:
            ties[n_ties] = 2.0 if back[edge] else 1.0
        n_ties += 1

    closed = _triangles(tails[:n_ties], heads, ties, size)
    total, lost = 0.0, 0.0
    for node in range(size):
        if closed[node]:
            possible = degree[node] * (degree[node] - 1) - 2 * mutual[node]
            total, lost = add_exactly(total, lost, closed[node] / possible)
    return (total + lost) / size


@compiled
def _triangles(tails: np.ndarray, heads: np.ndarray, ties: np.ndarray, size: int) -> np.ndarray:
    """Sum the product of the three ties over each node's triangles. The ties form no cycle."""
    starts = offsets(tails, size)
    free, ends, values = starts.copy(), np.empty(tails.size, np.uint32), np.empty(tails.size)
    for tie in range(tails.size):
        position = free[tails[tie]]
        ends[position], values[position] = heads[tie], ties[tie]
        free[tails[tie]] += 1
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
    return closed


@compiled
def _club(
    rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, member: np.ndarray
) -> tuple[int, int, np.ndarray]:
    """Return the number and weight of the club's edges, and all weights with loops set to 0."""
    n_inside, inside, between = 0, 0, np.zeros(rows.size, np.int64)
    for edge in range(rows.size):
        if rows[edge] != columns[edge]:
            between[edge] = weights[edge]
            if member[rows[edge]] and member[columns[edge]]:
                n_inside += 1
                inside += weights[edge]
    return n_inside, inside, between
