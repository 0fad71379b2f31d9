"""Assortativity: whether busy sources pick busy targets (Foster et al. 2010)."""

import math

import numpy as np

from fiberscope.compiling import compiled
from fiberscope.inference.statistics.arrays import degrees, strengths
from fiberscope.inference.statistics.registry import ANY_KIND, builtin
from fiberscope.model import Network
from fiberscope.summation import add_exactly


@builtin("Degree assortativity", ANY_KIND, "assortative by degree")
def assortativity(network: Network) -> float:
    """The correlation, over edges, of the degrees at their ends: if directed, out- against in-.

    Parameters
    ----------
    network : Network
        Of any kind.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.assortativity(web), 3)
    -0.167
    """
    return _assortativity(network, by_strength=False, per_event=False)


@builtin("Strength assortativity", ANY_KIND, "assortative by strength")
def strength_assortativity(network: Network) -> float:
    """The correlation, over edges, of the strengths at their ends: out- against in-.

    Parameters
    ----------
    network : Network
        Of any kind.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.strength_assortativity(web), 3)
    -0.035
    """
    return _assortativity(network, by_strength=True, per_event=False)


@builtin("Weighted strength assortativity", ANY_KIND, "assortative by strength")
def weighted_assortativity(network: Network) -> float:
    """Strength assortativity with each edge counted once per event.

    Parameters
    ----------
    network : Network
        Of any kind.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.weighted_assortativity(web), 3)
    0.177
    """
    return _assortativity(network, by_strength=True, per_event=True)


def _assortativity(network: Network, by_strength: bool, per_event: bool) -> float:
    edges, topology = network.edges, network.topology
    sent, received = (
        strengths(nodes, edges.weights, size) if by_strength else degrees(nodes, size)
        for nodes, size in zip(edges[:2], network.shape, strict=True)
    )
    if topology.is_symmetric:
        sent = received = sent + received
    return _correlation(*topology.as_matrix(edges).read_only(), sent, received, per_event)


@compiled
def _correlation(
    rows: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    sent: np.ndarray,
    received: np.ndarray,
    per_event: bool,
) -> float:
    row_mass, column_mass = degrees(rows, sent.size), degrees(columns, received.size)
    if per_event:
        row_mass = strengths(rows, weights, sent.size)
        column_mass = strengths(columns, weights, received.size)
    x, x_squares = _centred(sent, row_mass, sent[rows[0]])
    y, y_squares = _centred(received, column_mass, received[columns[0]])
    total, lost = 0.0, 0.0
    for edge in range(rows.size):
        mass = weights[edge] if per_event else 1
        total, lost = add_exactly(total, lost, mass * x[rows[edge]] * y[columns[edge]])
    return (total + lost) / math.sqrt(x_squares * y_squares)


@compiled
def _centred(values: np.ndarray, masses: np.ndarray, anchor: int) -> tuple[np.ndarray, float]:
    """Return the values less their weighted mean, and the weighted sum of their squares.

    Measuring from one of the values makes that sum exactly 0 when they are all equal.
    """
    moment, mass = 0.0, 0
    for node in range(values.size):
        moment += float(values[node] - anchor) * masses[node]
        mass += masses[node]
    centred, squares, lost = np.empty(values.size), 0.0, 0.0
    for node in range(values.size):
        centred[node] = (values[node] - anchor) - moment / mass
        squares, lost = add_exactly(squares, lost, masses[node] * centred[node] ** 2)
    return centred, squares + lost
