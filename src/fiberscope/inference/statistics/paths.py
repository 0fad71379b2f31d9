"""Statistics of the shortest paths between nodes."""

import math

import numpy as np

from fiberscope.compiling import compiled
from fiberscope.inference.statistics.registry import ONE_MODE, builtin
from fiberscope.model import Network

DISTANCES_AT_ONCE = 2**20
# Up to this size Floyd and Warshall's loops, which vectorise, beat a search from each node.
MOST_NODES_AT_ONCE = 500


@builtin("Global efficiency", ONE_MODE, "efficient")
def efficiency(network: Network) -> float:
    """The mean inverse distance between nodes, where an edge of weight t has length 1/t.

    Parameters
    ----------
    network : Network
        Directed or undirected.

    Examples
    --------
    >>> import fiberscope as fs
    >>> club = fs.examples.karate_club()
    >>> round(fs.statistics.efficiency(club), 3)
    1.402
    """
    size = len(network.row_labels)
    if size == 1:
        return math.nan
    if size <= MOST_NODES_AT_ONCE:
        total = _sum_of_inverses(_all_distances(network.to_numpy()))
    else:
        from scipy.sparse.csgraph import dijkstra

        lengths = network.to_scipy().astype(float)
        lengths.data **= -1
        batches = np.array_split(np.arange(size), min(size**2 // DISTANCES_AT_ONCE + 1, size))
        total = sum(_sum_of_inverses(dijkstra(lengths, indices=batch)) for batch in batches)
    return total / (size * (size - 1))


def _sum_of_inverses(distances: np.ndarray) -> float:
    return float((1 / distances[distances > 0]).sum())


@compiled
def _all_distances(counts: np.ndarray) -> np.ndarray:
    size, distances = len(counts), 1 / counts
    for node in range(size):
        distances[node, node] = 0
    for via in range(size):
        onward = distances[via].copy()
        for start in range(size):
            first_leg, known = distances[start, via], distances[start]
            if first_leg < np.inf:
                for end in range(size):
                    length = first_leg + onward[end]
                    known[end] = length if length < known[end] else known[end]
    return distances
