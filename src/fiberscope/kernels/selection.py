"""The line kernel's fixed choices for a model: which nodes it favours, and how it mixes its rules.

They depend on the margins, E and θ, never on the present table, so they need no Hastings term. The
numbers come from measuring effective draws per second; any others would be as exact.
"""

from typing import NamedTuple

import numpy as np

from fiberscope.kernels.parts import Parts, find_parts
from fiberscope.kernels.state import BURST, FAVOURITES, RULES, TRADE_PASSES
from fiberscope.model import Edges, Family, Residual

# Below this θ, a new edge under ME is too heavy for one rectangle to supply. Size alone lowers θ
# too, so past 1,000 edges the mark moves with their logarithm.
HEAVY_THETA, HEAVY_THETA_PER_LOG = -8.0, -1.5


class Selection(NamedTuple):
    favourites: np.ndarray  # the tables that picks.py names, end to end
    shares: np.ndarray  # of substeps, by RULES
    heavy_shares: np.ndarray  # the same below `heavy_theta`
    hot_shares: np.ndarray  # the same on a ladder
    heavy_theta: float
    parts: Parts


def plan_selection(residual: Residual, law: Family, table: Edges) -> Selection:
    """Return the fixed tables of nodes and the default shares of the rules."""
    n_rows, n_columns = residual.shape
    parts = find_parts(residual, law.ceiling, table)
    if not n_rows:
        unused = np.ones(len(RULES))
        return Selection(np.zeros(0, np.uint32), unused, unused, unused, HEAVY_THETA, parts)
    sides = ((residual.row_sums, 0), (residual.column_sums, n_rows))
    weighings = (
        lambda sums: 1 / _ranks(sums),
        lambda sums: _ranks(sums) ** -1.7,
        lambda sums: sums**0.9,
    )
    tables = [first + _quantiles(weigh(sums)) for weigh in weighings for sums, first in sides]
    twin_rows, twin_columns = _twins(residual)
    tables += [twin_rows, n_rows + twin_columns]
    for step in (0, 1):  # light nodes, and then the next stronger of each
        for sums, first in sides:
            places = _quantiles(np.arange(1.0, sums.size + 1) ** -0.5) + step
            tables.append(first + np.argsort(sums, kind="stable")[places % sums.size])
    favourites = np.concatenate(tables).astype(np.uint32)

    n_edges = residual.n_edges or min(residual.row_sums.sum(), n_rows * n_columns) / 2
    # Shares of the work. Under W the heaviest cells vary most, so hubs need more of it.
    work = dict.fromkeys(RULES, 0.0)
    work["path"], work["pair"], work["hub"] = (
        (0.48, 0.12, 0.4) if law.name == "W" else (0.5, 0.33, 0.17)
    )
    if residual.n_edges is None:  # edges then come and go freely, which paths seldom bring about
        work["path"], work["pair"], work["hub"] = 0.07, 0.5, 0.43
    work["trade"] = float(np.interp(n_edges / (n_rows * n_columns), [0.1, 0.35], [0, 2]))
    options = parts.members["options"]
    is_confined = (options > 1) & (2 * options < np.repeat((n_columns, n_rows), residual.shape))
    work["cycle"] = 0.1 if is_confined.any() else 0.002
    blocked_share = residual.blocked_rows.size / (n_rows * n_columns)
    if (blocked_share or law.name == "B") and (min(residual.shape) <= 8 or blocked_share > 0.5):
        work["cycle"] = 0.4
    if n_edges < n_rows + n_columns and residual.row_sums.sum() > n_edges:
        work["subset"] = 0.1  # with so few edges, some sums must coincide
    if law.name == "W" and n_edges < 1000 and residual.row_sums.sum() > 5 * n_edges:
        work["pair"], work["subset"] = 0.4, 0.1  # light nodes of equal strength are slow to part
    hot_work = work | {"twin": 0.4, "subset": 0.4}
    heavy_work = hot_work | {"pool": 1.5, "trade": work["trade"] / 3}

    partners = _partners(residual.row_sums, n_edges, n_columns)
    partners += _partners(residual.column_sums, n_edges, n_rows)
    costs = dict.fromkeys(RULES, 7.0 * BURST) | {"cycle": 16}
    costs |= {"trade": 5 + partners * (1.5 + TRADE_PASSES), "pool": 5 + partners * 7}
    costs["subset"] = 25 + partners
    shares, heavy_shares, hot_shares = (
        np.array([spent[rule] / costs[rule] for rule in RULES])
        for spent in (work, heavy_work if law.name == "ME" else work, hot_work)
    )
    heavy_theta = HEAVY_THETA + HEAVY_THETA_PER_LOG * float(np.log(max(n_edges / 1000, 1)))
    return Selection(favourites, shares, heavy_shares, hot_shares, heavy_theta, parts)


def _partners(sums: np.ndarray, n_edges: float, most: int) -> float:
    """Guess the degree of a node that is picked about in proportion to its strength."""
    reach = sums**0.7
    return float(np.average(np.minimum(n_edges * reach / reach.sum(), most), weights=sums))


def _ranks(sums: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(-sums, kind="stable")) + 1.0


def _quantiles(weights: np.ndarray) -> np.ndarray:
    """Return a table in which each node appears in proportion to its weight."""
    cumulative = np.cumsum(weights)
    return np.searchsorted(cumulative, (np.arange(FAVOURITES) + 0.5) / FAVOURITES * cumulative[-1])


def _twins(residual: Residual) -> tuple[np.ndarray, np.ndarray]:
    """Return pairs of a light row and a column of the same strength, or else of the next one up."""
    rows = _quantiles(1 / _ranks(-residual.row_sums))
    columns = np.argsort(residual.column_sums, kind="stable")
    strengths, wanted = residual.column_sums[columns], residual.row_sums[rows]
    first, last = np.searchsorted(strengths, wanted), np.searchsorted(strengths, wanted, "right")
    among_equals = np.arange(FAVOURITES) % np.maximum(last - first, 1)
    return rows, columns[np.minimum(first + among_equals, columns.size - 1)]
