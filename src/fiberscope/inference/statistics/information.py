"""Statistics of how evenly the events spread over the cells. Logarithms are natural."""

import math
from collections.abc import Callable

import numpy as np

from fiberscope.compiling import compiled, inlined
from fiberscope.diagnostics.mixing import CONSTANT_TOLERANCE
from fiberscope.inference.statistics.arrays import from_each_end, occupied_shape, shannon, strengths
from fiberscope.inference.statistics.registry import ANY_KIND, BIPARTITE, builtin
from fiberscope.inference.statistics.whole_counts import highest_entropy
from fiberscope.model import Network


@builtin("Specialisation H2′", BIPARTITE, "specialised")
def h2(network: Network) -> float:
    """How selective the partners are, given their totals, from 0 to 1.

    After Blüthgen, Menzel & Blüthgen (2006). The upper bound on entropy is the exact one for whole
    counts. The lower bound is greedy, so a network that falls below it scores 1.

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.h2(web), 3)
    0.395
    """
    return _h2(network, highest_entropy)


@builtin("Continuous H2′", BIPARTITE, "specialised")
def h2_continuous(network: Network) -> float:
    """H2′ as if events could be split, which scores a web of small counts higher.

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.h2_continuous(web), 3)
    0.41
    """
    return _h2(network, lambda rows, columns: shannon(rows) + shannon(columns))


@builtin("Entropy", ANY_KIND, "evenly spread")
def entropy(network: Network) -> float:
    """Shannon entropy H of the events over the cells.

    Parameters
    ----------
    network : Network
        Of any kind.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.entropy(web), 3)
    1.758
    """
    return shannon(network.edges.weights)


@builtin("Mutual information", ANY_KIND, "selective")
def mutual_information(network: Network) -> float:
    """How much an event's source says about its target.

    Parameters
    ----------
    network : Network
        Of any kind.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.mutual_information(web), 3)
    0.33
    """
    rows, columns, weights = from_each_end(network)
    n_rows, n_columns = network.shape
    row_sums, column_sums = strengths(rows, weights, n_rows), strengths(columns, weights, n_columns)
    return max(shannon(row_sums) + shannon(column_sums) - shannon(weights), 0.0)


@builtin("Interaction evenness", ANY_KIND, "evenly spread")
def evenness(network: Network) -> float:
    """Entropy over the logarithm of the number of cells, without a web's empty species.

    Parameters
    ----------
    network : Network
        Of any kind.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.evenness(web), 3)
    0.8
    """
    topology = network.topology
    n_cells = topology.n_free if topology.is_one_mode else math.prod(occupied_shape(network))
    return _entropy_share(network, n_cells)


@builtin("Evenness of edges", ANY_KIND, "evenly spread")
def edge_evenness(network: Network) -> float:
    """Entropy over the logarithm of the number of edges.

    Parameters
    ----------
    network : Network
        Of any kind.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.edge_evenness(web), 3)
    0.904
    """
    return _entropy_share(network, network.n_edges)


@builtin("Alatalo evenness", ANY_KIND, "evenly spread")
def alatalo_evenness(network: Network) -> float:
    """Evenness as the ratio (1/Σp² − 1)/(exp H − 1), which weighs the heavy cells more.

    Parameters
    ----------
    network : Network
        Of any kind.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.alatalo_evenness(web), 3)
    0.848
    """
    weights = network.edges.weights
    if weights.size == 1:
        return math.nan
    simpson = float(np.square(weights / network.total).sum())
    return (1 / simpson - 1) / math.expm1(shannon(weights))


def _entropy_share(network: Network, n_cells: int) -> float:
    return shannon(network.edges.weights) / math.log(n_cells) if n_cells > 1 else math.nan


def _h2(network: Network, upper_bound: Callable[[np.ndarray, np.ndarray], float]) -> float:
    (rows, columns, weights), (n_rows, n_columns) = network.edges, network.shape
    margins = strengths(rows, weights, n_rows), strengths(columns, weights, n_columns)
    highest, observed = upper_bound(*margins), shannon(weights)
    lowest = min(shannon(_packed(*margins)), observed)
    rounding = CONSTANT_TOLERANCE * highest
    if highest - lowest <= rounding:
        return math.nan  # the margins allow one value of the entropy
    return (highest - observed) / (highest - lowest) if highest - observed > rounding else 0.0


@compiled
def _packed(row_sums: np.ndarray, column_sums: np.ndarray) -> np.ndarray:
    """Return the counts got by always pairing the largest totals left. It uses up both margins."""
    for heap in (row_sums, column_sums):
        for position in range(heap.size // 2, -1, -1):
            _sink(heap, position)
    counts = np.zeros(row_sums.size + column_sums.size, np.int64)
    for cell in range(counts.size):
        counts[cell] = min(row_sums[0], column_sums[0])
        for heap in (row_sums, column_sums):
            heap[0] -= counts[cell]
            _sink(heap, 0)
    return counts


@inlined
def _sink(heap: np.ndarray, position: int) -> None:
    """Restore a max-heap below one position."""
    value = heap[position]
    while 2 * position + 1 < heap.size:
        child = 2 * position + 1
        if child + 1 < heap.size and heap[child + 1] > heap[child]:
            child += 1
        if heap[child] <= value:
            break
        heap[position], position = heap[child], child
    heap[position] = value
