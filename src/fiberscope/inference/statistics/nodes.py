"""Statistics with a value for each node, as a pandas Series by label."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from fiberscope.inference.statistics.arrays import degrees, entropies, from_each_end, strengths
from fiberscope.inference.statistics.registry import ANY_KIND, BIPARTITE, DIRECTED, builtin
from fiberscope.inference.statistics.whole_counts import least_divergences
from fiberscope.model import Network
from fiberscope.model.labels import Labels

if TYPE_CHECKING:
    import pandas as pd

ROWS, COLUMNS = 0, 1
ROUNDING = 1e-13  # of a divergence, in nats


@builtin("Specialisation d′ of columns", BIPARTITE, "specialised", "column")
def d_prime(network: Network) -> pd.Series:
    """How far each column (visitor) departs from using rows as the web does, from 0 to 1.

    After Blüthgen, Menzel & Blüthgen (2006). The lower bound is the exact one for whole counts.

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> fs.statistics.d_prime(web).round(2).tolist()
    [0.39, 0.0, 0.49]
    """
    return _d_prime(network, COLUMNS)


@builtin("Specialisation d′ of rows", BIPARTITE, "specialised", "row")
def d_prime_rows(network: Network) -> pd.Series:
    """How far each row (plant) departs from using columns as the web does, from 0 to 1.

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> fs.statistics.d_prime_rows(web).round(2).tolist()
    [0.14, 0.2, 0.58]
    """
    return _d_prime(network, ROWS)


@builtin("Degree", ANY_KIND, "linked", "node")
def degree(network: Network) -> pd.Series:
    """The number of edges of each node, in and out together; in a web, of each column.

    Parameters
    ----------
    network : Network
        Of any kind.

    Examples
    --------
    >>> import fiberscope as fs
    >>> net = fs.Network.from_matrix([[0, 4, 1], [2, 0, 3], [1, 0, 0]], "directed")
    >>> fs.statistics.degree(net).tolist()
    [4.0, 3.0, 3.0]
    """
    if not network.topology.is_one_mode:
        return _degrees(network, COLUMNS)
    ends = np.concatenate(network.edges[:2])
    return _by_label(network, ROWS, np.bincount(ends, minlength=network.shape[ROWS]))


@builtin("Degree of rows", BIPARTITE, "linked", "row")
def degree_rows(network: Network) -> pd.Series:
    """The number of partners of each row (plant).

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> fs.statistics.degree_rows(web).tolist()
    [3.0, 2.0, 2.0]
    """
    return _degrees(network, ROWS)


@builtin("Out-degree", DIRECTED, "linked", "node")
def degree_out(network: Network) -> pd.Series:
    """The number of targets of each node.

    Parameters
    ----------
    network : Network
        Directed.

    Examples
    --------
    >>> import fiberscope as fs
    >>> net = fs.Network.from_matrix([[0, 4, 1], [2, 0, 3], [1, 0, 0]], "directed")
    >>> fs.statistics.degree_out(net).tolist()
    [2.0, 2.0, 1.0]
    """
    return _degrees(network, ROWS)


@builtin("In-degree", DIRECTED, "linked", "node")
def degree_in(network: Network) -> pd.Series:
    """The number of sources of each node.

    Parameters
    ----------
    network : Network
        Directed.

    Examples
    --------
    >>> import fiberscope as fs
    >>> net = fs.Network.from_matrix([[0, 4, 1], [2, 0, 3], [1, 0, 0]], "directed")
    >>> fs.statistics.degree_in(net).tolist()
    [2.0, 1.0, 2.0]
    """
    return _degrees(network, COLUMNS)


@builtin("Partner diversity", ANY_KIND, "diverse in its partners", "node")
def partner_diversity(network: Network) -> pd.Series:
    """The Shannon entropy of each node's events over its targets; in a web, of each column's.

    Parameters
    ----------
    network : Network
        Of any kind.

    Examples
    --------
    >>> import fiberscope as fs
    >>> net = fs.Network.from_matrix([[0, 4, 1], [2, 0, 3], [1, 0, 0]], "directed")
    >>> fs.statistics.partner_diversity(net).round(2).tolist()
    [0.5, 0.67, 0.0]
    """
    return _diversities(network, ROWS if network.topology.is_one_mode else COLUMNS)


@builtin("Partner diversity of rows", BIPARTITE, "diverse in its partners", "row")
def partner_diversity_rows(network: Network) -> pd.Series:
    """The Shannon entropy of each row's (plant's) events over the columns.

    Parameters
    ----------
    network : Network
        Bipartite.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> fs.statistics.partner_diversity_rows(web).round(2).tolist()
    [0.94, 0.64, 0.5]
    """
    return _diversities(network, ROWS)


@builtin("Diversity of sources", DIRECTED, "diverse in its sources", "node")
def partner_diversity_in(network: Network) -> pd.Series:
    """The Shannon entropy of the events that each node receives, over their sources.

    Parameters
    ----------
    network : Network
        Directed.

    Examples
    --------
    >>> import fiberscope as fs
    >>> net = fs.Network.from_matrix([[0, 4, 1], [2, 0, 3], [1, 0, 0]], "directed")
    >>> fs.statistics.partner_diversity_in(net).round(2).tolist()
    [0.64, 0.0, 0.56]
    """
    return _diversities(network, COLUMNS)


def _degrees(network: Network, side: int) -> pd.Series:
    return _by_label(network, side, degrees(network.edges[side], network.shape[side]))


def _diversities(network: Network, side: int) -> pd.Series:
    edges = from_each_end(network)
    sums = strengths(edges[side], edges.weights, network.shape[side])
    return _by_label(network, side, entropies(edges[side], edges.weights, sums))


def _d_prime(network: Network, side: int) -> pd.Series:
    edges, shape = network.edges, network.shape
    nodes, partners, weights = edges[side], edges[1 - side], edges.weights
    sums = strengths(nodes, weights, shape[side])
    partner_sums, total = strengths(partners, weights, shape[1 - side]), network.total
    if not total:
        return _by_label(network, side, np.zeros(sums.size))
    shares = weights / sums[nodes]
    terms = shares * np.log(shares * total / partner_sums[partners])
    lowest, highest = least_divergences(sums, partner_sums), np.log(total / sums.clip(1))
    span = np.where(highest - lowest > ROUNDING, highest - lowest, np.nan)
    excess = np.bincount(nodes, terms, sums.size) - lowest
    return _by_label(network, side, np.minimum(np.where(excess > ROUNDING, excess, 0) / span, 1))


def _by_label(network: Network, side: int, values: np.ndarray) -> pd.Series:
    """A web's empty species are left out."""
    import pandas as pd

    topology = network.topology
    word, labels = list(topology.sides.items())[side]
    index = _index(labels, "node" if topology.is_one_mode else word).view()
    series = pd.Series(values, index, float)
    is_present = degrees(network.edges[side], values.size) > 0
    return series if topology.is_one_mode or is_present.all() else series[is_present]


@lru_cache(maxsize=8)
def _index(labels: Labels, name: str) -> pd.Index:
    import pandas as pd

    # Left to infer a type, pandas would turn a mix of labels into floats.
    is_mixed = len(set(map(type, labels))) > 1
    return pd.Index(labels, object if is_mixed else None, name=name, tupleize_cols=False)
