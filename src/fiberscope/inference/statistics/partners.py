"""Statistics of how each node spreads its events over its partners.

Generality, vulnerability and linkage density follow Bersier et al. (2002) as given by Dormann,
Fründ, Blüthgen & Gruber (2009), with natural logarithms throughout.
"""

import math

import numpy as np

from fiberscope.compiling import compiled, inlined
from fiberscope.inference.statistics.arrays import (
    concentrations,
    log_count,
    offsets,
    strengths,
)
from fiberscope.inference.statistics.registry import ANY_KIND, BIPARTITE, builtin
from fiberscope.model import Network
from fiberscope.summation import add_exactly


@builtin("Generality", BIPARTITE, "generalised in its columns")
def generality(network: Network) -> float:
    """The effective number of rows per column (plants per visitor), weighted by strength."""
    _, columns, weights = network.edges
    return _effective_partners(columns, weights, len(network.column_labels))


@builtin("Vulnerability", BIPARTITE, "generalised in its rows")
def vulnerability(network: Network) -> float:
    """The effective number of columns per row (visitors per plant), weighted by strength."""
    rows, _, weights = network.edges
    return _effective_partners(rows, weights, len(network.row_labels))


@builtin("Linkage density", BIPARTITE, "densely linked")
def linkage_density(network: Network) -> float:
    """The mean of generality and vulnerability."""
    return (generality(network) + vulnerability(network)) / 2


@builtin("Weighted connectance", BIPARTITE, "densely linked")
def weighted_connectance(network: Network) -> float:
    """Linkage density over the number of rows and columns."""
    return linkage_density(network) / sum(network.shape)


@builtin("Niche overlap of columns", BIPARTITE, "alike in its columns")
def niche_overlap(network: Network) -> float:
    """The mean Morisita–Horn similarity between the non-empty columns (visitors)."""
    rows, columns, weights = network.edges
    return _overlap(columns, rows, weights, len(network.column_labels), len(network.row_labels))


@builtin("Niche overlap of rows", BIPARTITE, "alike in its rows")
def niche_overlap_rows(network: Network) -> float:
    """The mean Morisita–Horn similarity between the non-empty rows (plants)."""
    return _overlap(*network.edges, *network.shape)


@builtin("Out-disparity", ANY_KIND, "concentrated on a few targets")
def disparity(network: Network) -> float:
    """The sum of a source's squared shares, averaged over the sources that have edges."""
    rows, _, weights = network.edges
    return _disparity(rows, weights, len(network.row_labels))


@builtin("In-disparity", ANY_KIND, "concentrated on a few sources")
def disparity_in(network: Network) -> float:
    """The sum of a target's squared shares, averaged over the targets that have edges."""
    _, columns, weights = network.edges
    return _disparity(columns, weights, len(network.column_labels))


@compiled
def _effective_partners(nodes: np.ndarray, weights: np.ndarray, size: int) -> float:
    sums, logs = strengths(nodes, weights, size), np.zeros(size)
    for edge in range(nodes.size):
        node, count = nodes[edge], weights[edge]
        logs[node] += count * (log_count(sums[node]) - log_count(count))
    events, total, lost = 0, 0.0, 0.0
    for node in range(size):
        if sums[node]:
            events += sums[node]
            total, lost = add_exactly(total, lost, sums[node] * math.exp(logs[node] / sums[node]))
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


@inlined
def _n_active(sums: np.ndarray) -> int:
    count = 0
    for strength in sums:
        count += strength > 0
    return count
