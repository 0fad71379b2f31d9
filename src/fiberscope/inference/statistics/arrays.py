"""Compiled building blocks over the edge arrays of a network."""

import math
from typing import Any

import numpy as np

from fiberscope.compiling import compiled, inlined
from fiberscope.model import Edges, Network
from fiberscope.summation import add_exactly

# Most counts are small, and a look-up costs a fraction of a logarithm.
_LOGS = np.log(np.maximum(np.arange(1024), 1))


def from_each_end(network: Network) -> Edges:
    """Return the cells whose rows add up to the strengths.

    An undirected pair is listed from both its ends, and its self-loop holds both ends' events.
    """
    if not network.topology.is_symmetric:
        return network.edges
    rows, columns, weights = network.edges.mirrored()
    return Edges(rows, columns, weights * (1 + (rows == columns))).read_only()


def occupied_shape(network: Network) -> tuple[int, int]:
    """Return the numbers of rows and of columns that have edges."""
    return _occupied_shape(network.edges.rows, network.edges.columns, *network.shape)


@compiled
def _occupied_shape(
    rows: np.ndarray, columns: np.ndarray, n_rows: int, n_columns: int
) -> tuple[Any, Any]:
    return np.count_nonzero(degrees(rows, n_rows)), np.count_nonzero(degrees(columns, n_columns))


@inlined
def log_count(count: int) -> float:
    """Return ln(count), and 0 for 0."""
    return _LOGS[count] if count < _LOGS.size else math.log(count)


@compiled
def degrees(nodes: np.ndarray, size: int) -> np.ndarray:
    """Count the edges of each node."""
    counts = np.zeros(size, np.int64)
    for node in nodes:
        counts[node] += 1
    return counts


@compiled
def strengths(nodes: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """Add up the weights of each node."""
    sums = np.zeros(size, np.int64)
    for edge in range(nodes.size):
        sums[nodes[edge]] += weights[edge]
    return sums


@compiled
def offsets(nodes: np.ndarray, size: int) -> np.ndarray:
    """Return where each node's edges start once they are sorted by node, and where the last end."""
    starts = np.zeros(size + 1, np.int64)
    for node in nodes:
        starts[node + 1] += 1
    for node in range(size):
        starts[node + 1] += starts[node]
    return starts


@compiled
def shannon(counts: np.ndarray) -> float:
    """Return the entropy of the counts' shares, in nats."""
    events = 0
    for count in counts:
        events += count
    log_events, total, lost = log_count(events), 0.0, 0.0
    for count in counts:
        total, lost = add_exactly(total, lost, count * (log_events - log_count(count)))
    return (total + lost) / events


@compiled
def entropies(nodes: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Return the entropy of each node's shares; NaN for a node without edges."""
    logs = np.zeros(sums.size)
    for edge in range(nodes.size):
        node, count = nodes[edge], weights[edge]
        logs[node] += count * (log_count(sums[node]) - log_count(count))
    for node in range(sums.size):
        logs[node] /= sums[node]
    return logs


@compiled
def concentrations(nodes: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Return each node's sum of squared shares; 0 for a node without edges."""
    squares = np.zeros(sums.size)
    for edge in range(nodes.size):
        squares[nodes[edge]] += float(weights[edge]) * weights[edge]
    for node in range(sums.size):
        if sums[node]:
            squares[node] /= float(sums[node]) * sums[node]
    return squares
