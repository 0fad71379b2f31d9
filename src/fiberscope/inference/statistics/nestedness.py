"""NODF and its weighted form (Almeida-Neto & Ulrich 2011), without visiting pairs of species.

A pair's score is a sum over the partners it shares, so each edge (v, j) can be scored by itself:
it earns 1/k_v for each edge of j whose node has a higher degree and, if weighted, a higher count.
"""

import math

import numpy as np

from fiberscope.compiling import compiled, inlined
from fiberscope.inference.statistics.arrays import degrees, occupied_shape, offsets
from fiberscope.inference.statistics.registry import BIPARTITE, builtin
from fiberscope.model import Network
from fiberscope.summation import add_exactly


@builtin("Weighted NODF", BIPARTITE, "nested")
def wnodf(network: Network) -> float:
    """How far specialists use the partners of generalists, and less often, from 0 to 100.

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.wnodf(web), 3)
    33.333
    """
    return _nodf(network, (0, 1), weighted=True)


@builtin("Weighted NODF of rows", BIPARTITE, "nested in its rows")
def wnodf_rows(network: Network) -> float:
    """Weighted NODF over the pairs of rows alone.

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.wnodf_rows(web), 3)
    50.0
    """
    return _nodf(network, (0,), weighted=True)


@builtin("Weighted NODF of columns", BIPARTITE, "nested in its columns")
def wnodf_columns(network: Network) -> float:
    """Weighted NODF over the pairs of columns alone.

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.wnodf_columns(web), 3)
    16.667
    """
    return _nodf(network, (1,), weighted=True)


@builtin("NODF", BIPARTITE, "nested in its links")
def nodf(network: Network) -> float:
    """How far specialists use the partners of generalists, ignoring counts, from 0 to 100.

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.nodf(web), 3)
    66.667
    """
    return _nodf(network, (0, 1), weighted=False)


def _nodf(network: Network, sides: tuple[int, ...], weighted: bool) -> float:
    edges, shape = network.edges, network.shape
    ranks, n_ranks = edges.weights, int(edges.weights.max()) if weighted else 0
    if n_ranks > 4 * ranks.size + 1024:  # only the order of the counts matters
        distinct = np.unique(ranks)
        ranks, n_ranks = np.searchsorted(distinct, ranks, side="right"), distinct.size
        ranks.flags.writeable = False  # like the weights, so that one compiled version serves
    score, pairs, sizes = 0.0, 0, occupied_shape(network)
    for side in sides:
        score += _score(edges[side], edges[1 - side], ranks, shape[side], shape[1 - side], n_ranks)
        pairs += math.comb(sizes[side], 2)
    return 100 * score / pairs if pairs else math.nan


@compiled
def _score(
    nodes: np.ndarray,
    partners: np.ndarray,
    ranks: np.ndarray,
    n_nodes: int,
    n_partners: int,
    n_ranks: int,
) -> float:
    """Sum the scores of all pairs of nodes; with no ranks, the binary scores."""
    degree = degrees(nodes, n_nodes)
    starts, order = _by_partner_then_falling_degree(nodes, partners, degree, n_partners)
    tally = np.zeros(n_ranks + 1, np.int64)  # a Fenwick tree of the ranks at higher degrees
    wins = np.zeros(n_nodes, np.int64)
    for partner in range(n_partners):
        first = tallied = starts[partner]
        for position in range(first, starts[partner + 1]):
            edge = order[position]
            while degree[nodes[order[tallied]]] > degree[nodes[edge]]:
                _add(tally, ranks[order[tallied]], 1)
                tallied += 1
            wins[nodes[edge]] += tallied - first - (_at_most(tally, ranks[edge]) if n_ranks else 0)
        for position in range(first, tallied):
            _add(tally, ranks[order[position]], -1)
    total, lost = 0.0, 0.0
    for node in range(n_nodes):
        if wins[node]:
            total, lost = add_exactly(total, lost, wins[node] / degree[node])
    return total + lost


@compiled
def _by_partner_then_falling_degree(
    nodes: np.ndarray, partners: np.ndarray, degree: np.ndarray, n_partners: int
) -> tuple[np.ndarray, np.ndarray]:
    """Order the edges by two counting sorts. Return each partner's offset, and the order."""
    gaps, by_degree = np.empty(nodes.size, np.int64), np.empty(nodes.size, np.int64)
    for edge in range(nodes.size):
        gaps[edge] = n_partners - degree[nodes[edge]]
    free = offsets(gaps, n_partners)
    for edge in range(nodes.size):
        by_degree[free[gaps[edge]]] = edge
        free[gaps[edge]] += 1
    starts, order = offsets(partners, n_partners), np.empty(nodes.size, np.int64)
    free = starts.copy()
    for position in range(nodes.size):
        edge = by_degree[position]
        order[free[partners[edge]]] = edge
        free[partners[edge]] += 1
    return starts, order


@inlined
def _add(tally: np.ndarray, rank: int, change: int) -> None:
    while rank < tally.size:
        tally[rank] += change
        rank += rank & -rank


@inlined
def _at_most(tally: np.ndarray, rank: int) -> int:
    count = 0
    while rank:
        count += tally[rank]
        rank &= rank - 1
    return count
