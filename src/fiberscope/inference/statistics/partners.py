"""Statistics of how each node spreads its events over its partners.

Generality, vulnerability and linkage density follow Bersier et al. (2002) as given by Dormann,
Fründ, Blüthgen & Gruber (2009), with natural logarithms throughout.
"""

import math

import numpy as np

from fiberscope.compiling import compiled, inlined
from fiberscope.inference.statistics.arrays import (
    concentrations,
    degrees,
    entropies,
    from_each_end,
    occupied_shape,
    offsets,
    strengths,
)
from fiberscope.inference.statistics.registry import ANY_KIND, BIPARTITE, DIRECTED, builtin
from fiberscope.model import Network
from fiberscope.summation import add_exactly


@builtin("Generality", BIPARTITE, "generalised in its columns")
def generality(network: Network) -> float:
    """The effective number of rows per column (plants per visitor), weighted by strength.

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.generality(web), 3)
    1.995
    """
    _, columns, weights = network.edges
    return _effective_partners(columns, weights, len(network.column_labels))


@builtin("Vulnerability", BIPARTITE, "generalised in its rows")
def vulnerability(network: Network) -> float:
    """The effective number of columns per row (visitors per plant), weighted by strength.

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.vulnerability(web), 3)
    2.17
    """
    rows, _, weights = network.edges
    return _effective_partners(rows, weights, len(network.row_labels))


@builtin("Linkage density", BIPARTITE, "densely linked")
def linkage_density(network: Network) -> float:
    """The mean of generality and vulnerability.

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.linkage_density(web), 3)
    2.082
    """
    return (generality(network) + vulnerability(network)) / 2


@builtin("Weighted connectance", BIPARTITE, "densely linked")
def weighted_connectance(network: Network) -> float:
    """Linkage density over the number of rows and columns that have edges.

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.weighted_connectance(web), 3)
    0.347
    """
    return linkage_density(network) / sum(occupied_shape(network))


@builtin("Connectance", ANY_KIND, "densely linked")
def connectance(network: Network) -> float:
    """The share of the possible links that exist, without a web's empty species or self-loops.

    Parameters
    ----------
    network : Network
        Of any kind.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.connectance(web), 3)
    0.778
    """
    topology, size = network.topology, network.shape[0]
    if not topology.is_one_mode:
        return network.n_edges / math.prod(occupied_shape(network))
    n_pairs = size * (size - 1) // (1 + topology.is_symmetric)
    return (network.n_edges - network.n_loops) / n_pairs if n_pairs else math.nan


@builtin("C-score of columns", BIPARTITE, "segregated in its columns")
def c_score(network: Network) -> float:
    """The mean number of checkerboards that two columns (visitors) form, ignoring counts.

    After Stone & Roberts (1990): (k − S)(k′ − S) for degrees k and k′ and S shared partners.

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.c_score(web), 3)
    0.333
    """
    return _c_score(network, 1)


@builtin("C-score of rows", BIPARTITE, "segregated in its rows")
def c_score_rows(network: Network) -> float:
    """The mean number of checkerboards that two rows (plants) form, ignoring counts.

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.c_score_rows(web), 3)
    0.333
    """
    return _c_score(network, 0)


def _c_score(network: Network, side: int) -> float:
    """A checkerboard belongs to two rows and to two columns, so both sides have the same total."""
    (rows, columns, _), (n_rows, n_columns) = network.edges, network.shape
    row_degrees, column_degrees = degrees(rows, n_rows), degrees(columns, n_columns)
    if row_degrees @ row_degrees < column_degrees @ column_degrees:
        shared = _squared_overlaps(columns, rows, n_columns, n_rows)
    else:
        shared = _squared_overlaps(rows, columns, n_rows, n_columns)
    twice_total = rows.size**2 - 2 * int(row_degrees[rows] @ column_degrees[columns]) + shared
    size = occupied_shape(network)[side]
    return twice_total / (size * (size - 1)) if size > 1 else math.nan


@builtin("Niche overlap of columns", BIPARTITE, "alike in its columns")
def niche_overlap(network: Network) -> float:
    """The mean Morisita–Horn similarity between the non-empty columns (visitors).

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.niche_overlap(web), 3)
    0.555
    """
    rows, columns, weights = network.edges
    return _overlap(columns, rows, weights, len(network.column_labels), len(network.row_labels))


@builtin("Niche overlap of rows", BIPARTITE, "alike in its rows")
def niche_overlap_rows(network: Network) -> float:
    """The mean Morisita–Horn similarity between the non-empty rows (plants).

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.niche_overlap_rows(web), 3)
    0.454
    """
    return _overlap(*network.edges, *network.shape)


@builtin("Disparity", ANY_KIND, "concentrated on a few partners")
def disparity(network: Network) -> float:
    """The sum of the squared shares of what a node sends, averaged over those that send any.

    Parameters
    ----------
    network : Network
        Of any kind.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.disparity(web), 3)
    0.556
    """
    rows, _, weights = from_each_end(network)
    return _disparity(rows, weights, len(network.row_labels))


@builtin("In-disparity", DIRECTED + BIPARTITE, "concentrated on a few sources")
def disparity_in(network: Network) -> float:
    """The sum of a target's squared shares, averaged over the targets that have edges.

    Parameters
    ----------
    network : Network
        Directed or bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.disparity_in(web), 3)
    0.571
    """
    _, columns, weights = network.edges
    return _disparity(columns, weights, len(network.column_labels))


@compiled
def _effective_partners(nodes: np.ndarray, weights: np.ndarray, size: int) -> float:
    sums = strengths(nodes, weights, size)
    diversity = entropies(nodes, weights, sums)
    events, total, lost = 0, 0.0, 0.0
    for node in range(size):
        if sums[node]:
            events += sums[node]
            total, lost = add_exactly(total, lost, sums[node] * math.exp(diversity[node]))
    return (total + lost) / events


@compiled
def _disparity(nodes: np.ndarray, weights: np.ndarray, size: int) -> float:
    sums = strengths(nodes, weights, size)
    total, lost = 0.0, 0.0
    for value in concentrations(nodes, weights, sums):
        total, lost = add_exactly(total, lost, value)
    return (total + lost) / _n_active(sums)


@compiled
def _overlap(
    nodes: np.ndarray, partners: np.ndarray, weights: np.ndarray, n_nodes: int, n_partners: int
) -> float:
    """Average 2 Σ p·q / (Σ p² + Σ q²) over pairs of nodes, one shared partner at a time."""
    sums = strengths(nodes, weights, n_nodes)
    concentration = concentrations(nodes, weights, sums)
    starts = offsets(partners, n_partners)
    free = starts.copy()
    shares, squares = np.empty(nodes.size), np.empty(nodes.size)
    for edge in range(nodes.size):
        node, position = nodes[edge], free[partners[edge]]
        shares[position], squares[position] = weights[edge] / sums[node], concentration[node]
        free[partners[edge]] += 1
    # Adding into an array, not into one number, lets the compiler vectorise the divisions.
    pulls = np.zeros(nodes.size)
    for partner in range(n_partners):
        for later in range(starts[partner] + 1, starts[partner + 1]):
            share, square = shares[later], squares[later]
            for earlier in range(np.uint64(starts[partner]), np.uint64(later)):
                pulls[earlier] += share / (square + squares[earlier])
    total, lost = 0.0, 0.0
    for position in range(nodes.size):
        total, lost = add_exactly(total, lost, shares[position] * pulls[position])
    n_active = _n_active(sums)
    return 4 * (total + lost) / (n_active * (n_active - 1))


@compiled
def _squared_overlaps(
    nodes: np.ndarray, partners: np.ndarray, n_nodes: int, n_partners: int
) -> int:
    """Sum the squared number of shared partners over all ordered pairs, a node with itself too."""
    own_starts, own = _grouped(nodes, partners, n_nodes)
    their_starts, theirs = _grouped(partners, nodes, n_partners)
    shared, last_met, total = np.zeros(n_nodes, np.int64), np.full(n_nodes, -1), 0
    for node in range(n_nodes):
        for partner in own[own_starts[node] : own_starts[node + 1]]:
            for place in range(their_starts[partner], their_starts[partner + 1]):
                other = theirs[place]
                count = shared[other] if last_met[other] == node else 0
                shared[other], last_met[other] = count + 1, node
                total += 2 * count + 1
    return total


@compiled
def _grouped(keys: np.ndarray, values: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    starts = offsets(keys, size)
    free, grouped = starts.copy(), np.empty(keys.size, np.int64)
    for edge in range(keys.size):
        grouped[free[keys[edge]]] = values[edge]
        free[keys[edge]] += 1
    return starts, grouped


@inlined
def _n_active(sums: np.ndarray) -> int:
    count = 0
    for strength in sums:
        count += strength > 0
    return count
