"""Noticing small stars that the law favours and that no chain has found.

Where edges are scarce, a light node saves one by serving two others whose strengths add up to its
own. On a large sparse table, moves all but never bring three such nodes together, so every chain
can lack the same stars and agree with the rest.

At equilibrium, the odds of all the stars that could form add up, on average, to the number of stars
that there are. The odds are estimated from θ, and from a factor for each node whose products fit
the table's counts.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fiberscope.kernels.chain import Chain
from fiberscope.model import Edges, Model
from fiberscope.tuning.ladder import has_basins
from fiberscope.tuning.tilt import has_room

HEAVIEST_CENTRE, MOST_CENTRES = 256, 1024  # the lightest nodes gain most from a star
SCALINGS = 30
LARGEST_LOG = 300


class Stars(NamedTuple):
    """The stars that one table has, those that it should have, and the likeliest missing centre."""

    found: int
    expected: float
    centre: str | None

    @property
    def shortfall(self) -> float:
        return self.expected / (self.found + 1)


def least_shortfall(chains: Sequence[Chain]) -> Stars | None:
    """Return the stars of the chain that lacks the fewest, or None if the check does not apply.

    Tempered chains find their stars, and with degrees held none can form.
    """
    model = chains[0].problem.model
    if model.constraints.holds_degrees or model.costs:
        return None
    for chain in chains:
        is_priced = chain.kernel.has_tilt and has_room(chain)  # θ is then what an edge costs
        if chain.is_tempered or not (is_priced and has_basins(model, chain.theta)):
            return None
    return min(map(count_stars, chains), key=lambda stars: stars.shortfall)


def count_stars(chain: Chain) -> Stars:
    """Count the stars of a chain's table, and weigh those that could form."""
    residual = chain.problem.residual
    n_rows, n_nodes = residual.shape[0], sum(residual.shape)
    table = residual.as_matrix(chain.table())
    ends = np.array([table.rows, n_rows + table.columns])
    degrees = np.bincount(ends.ravel(), minlength=n_nodes)
    is_leaf = degrees[ends] == 1
    n_leaves = np.bincount(ends.ravel(), is_leaf[::-1].ravel(), n_nodes)
    found = int(((degrees == 2) & (n_leaves == 2)).sum())

    is_inner = ~is_leaf.any(axis=0)
    hanging = is_leaf & ~is_leaf[::-1] & (table.weights <= HEAVIEST_CENTRE)
    if not (is_inner.any() and hanging.any(axis=1).all()):
        return Stars(found, 0.0, None)
    # A leaf of strength a hangs on a host with factor x in proportion to x^a.
    strengths = np.arange(table.weights[hanging.any(axis=0)].max() + 1)
    log_hosts = [
        np.array([np.logaddexp.reduce(a * log_factors) for a in strengths])
        for log_factors in _log_factors(chain, table.select(is_inner))
    ]
    leaves = [ends[side, hanging[side]] for side in range(2)]
    centres, odds = np.concatenate(
        [_odds_of_stars(chain, side, leaves, log_hosts) for side in range(2)], axis=1
    )
    return Stars(found, float(odds.sum()), _name(chain.problem.model, int(centres[odds.argmax()])))


def _name(model: Model, node: int) -> str:
    residual, nodes = model.residual, model.nodes
    if node < residual.shape[0]:
        return repr(nodes.row_labels[residual.row_origin[node]])
    return repr(nodes.column_labels[residual.column_origin[node - residual.shape[0]]])


def _log_factors(chain: Chain, table: Edges) -> tuple[np.ndarray, np.ndarray]:
    """Return log x and log y, such that a cell's weight d(t)(xy)^t peaks near its count."""
    law = chain.problem.model.law
    alpha, beta = law.alpha_beta
    counts = np.minimum(table.weights, law.ceiling - 0.5)
    products = counts / (alpha + beta * counts)
    rows, columns = (np.unique(nodes, return_inverse=True)[1] for nodes in table[:2])
    row_sums, column_sums = np.bincount(rows, products), np.bincount(columns, products)
    y = np.ones(column_sums.size)
    for _ in range(SCALINGS):
        x = row_sums / np.bincount(rows, y[columns])
        y = column_sums / np.bincount(columns, x[rows])
    return np.log(x), np.log(y)


def _odds_of_stars(
    chain: Chain, side: int, leaves: list[np.ndarray], log_hosts: list[np.ndarray]
) -> np.ndarray:
    """Return the lightest leaves of one side, and the odds that each is a star's centre instead."""
    members = chain.selection.parts.members
    lightest = np.argsort(members["strength"][leaves[side]], kind="stable")[:MOST_CENTRES]
    centres = np.sort(leaves[side][lightest])
    partners = _allowed_partners(chain, side, centres, leaves[1 - side], log_hosts[0].size)
    whole, one = members["strength"][centres, np.newaxis], np.arange(log_hosts[0].size)
    other = (whole - one).clip(0)
    pairs = partners * (np.take_along_axis(partners, other, axis=1) - (one == other)) / 2
    log_odds = -chain.theta - chain.problem.log_weights[whole] - log_hosts[1 - side][whole]
    log_odds = log_odds - log_hosts[side][one] - log_hosts[side][other]
    odds = pairs.clip(0) * np.exp(log_odds.clip(max=LARGEST_LOG))
    return np.array([centres, odds.sum(axis=1)])


def _allowed_partners(
    chain: Chain, side: int, centres: np.ndarray, leaves: np.ndarray, n_strengths: int
) -> np.ndarray:
    """Return how many of the leaves each centre may serve, by their strength."""
    residual, members = chain.problem.residual, chain.selection.parts.members
    parts, strengths = members["part"], members["strength"]
    counts = np.zeros((centres.size, n_strengths))
    for part in np.unique(parts[centres]):
        inside = leaves[parts[leaves] == part]
        counts[parts[centres] == part] = np.bincount(strengths[inside], minlength=n_strengths)
    blocked = residual.blocked_matrix
    ends = blocked.rows, residual.shape[0] + blocked.columns
    own, other = ends[side], ends[1 - side]
    is_barred = np.isin(own, centres) & np.isin(other, leaves) & (parts[own] == parts[other])
    np.subtract.at(counts, (centres.searchsorted(own[is_barred]), strengths[other[is_barred]]), 1)
    return counts
