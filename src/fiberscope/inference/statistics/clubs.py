"""Rich clubs: whether the busiest nodes keep the heavy edges among themselves."""

from __future__ import annotations

import math
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from fiberscope.compiling import compiled
from fiberscope.errors import InputError
from fiberscope.inference.statistics.arrays import degrees, strengths
from fiberscope.inference.statistics.registry import ONE_MODE, builtin
from fiberscope.model import Network

if TYPE_CHECKING:
    import pandas as pd


@builtin("Rich club", ONE_MODE, "concentrated within its rich club")
def rich_club(
    network: Network, *, by: str = "strength", share: float = 0.1, at_least: float | None = None
) -> float:
    """The weight on the n edges among the richest nodes, over that on the n heaviest edges.

    After Opsahl, Colizza, Panzarasa & Ramasco (2008). Self-loops count towards a node's richness
    but in neither sum. A club without edges gives NaN.

    Parameters
    ----------
    network : Network
        Directed or undirected.
    by : {"strength", "degree"}
        What makes a node rich, in and out together. A club by strength has the same members in
        every draw; one by degree does not.
    share : float
        The club is this share of the nodes that have edges: at least two, and any that tie.
    at_least : float, optional
        If given, the club is instead all nodes that are at least this rich.

    Examples
    --------
    >>> import fiberscope as fs
    >>> club = fs.examples.karate_club()
    >>> round(fs.statistics.rich_club(club), 3)
    0.667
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


@builtin("Rich-club curve", ONE_MODE, "concentrated within its rich club", "degree")
def rich_club_curve(network: Network, *, weighted: bool = True) -> pd.Series:
    """For each degree k, the rich club of the nodes with at least k edges, in and out together.

    With `weighted=False` it is the share of the club's pairs that are linked. The curve ends at the
    last club of two nodes.

    Parameters
    ----------
    network : Network
        Directed or undirected.
    weighted : bool
        Whether to compare weights, or only to count links.

    Examples
    --------
    >>> import fiberscope as fs
    >>> club = fs.examples.karate_club()
    >>> fs.statistics.rich_club_curve(club).loc[[4, 8]].round(2).tolist()
    [0.9, 0.79]
    """
    import pandas as pd

    edges, size = network.edges, len(network.row_labels)
    degree = degrees(edges.rows, size) + degrees(edges.columns, size)
    rows, columns, weights = edges.select(edges.rows != edges.columns)
    last = int(np.sort(degree)[-2]) if size > 1 else 0

    def from_each_degree(levels: np.ndarray, amounts: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(levels, amounts, last + 1)[::-1].cumsum()[::-1][1 : last + 1]

    poorer = np.minimum(degree[rows], degree[columns])
    n_inside = from_each_degree(poorer)
    if weighted:
        heaviest = np.append(np.nan, np.sort(weights)[::-1].cumsum())
        curve = from_each_degree(poorer, weights) / heaviest[n_inside]
    else:
        members = from_each_degree(degree)
        curve = n_inside * (1 + network.topology.is_symmetric) / (members * (members - 1))
    return pd.Series(curve, pd.RangeIndex(1, last + 1, name="degree"), float)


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
