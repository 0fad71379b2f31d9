"""What the line kernel settles once for a model: the nodes that it favours, and its situation.

Nothing here depends on the present table, so it needs no Hastings term. The numbers are fitted to
effective draws per second, and any others would be as exact.
"""

import math
from typing import NamedTuple

import numpy as np

from fiberscope.kernels.bulk.plan import BulkPlan, plan_bulk
from fiberscope.kernels.moves.near import nearby_tables
from fiberscope.kernels.moves.picks import quantiles
from fiberscope.kernels.moves.rules import Situation, has_pool
from fiberscope.kernels.parts import Parts, find_parts
from fiberscope.kernels.state import FAVOURITES
from fiberscope.model import Edges, Model, Residual
from fiberscope.model.spread import likely_degrees

# Below this θ, a new edge under ME is too heavy for one rectangle to supply. Size alone lowers θ
# too, so past a small table's edges the mark moves with their logarithm.
HEAVY_THETA, HEAVY_THETA_PER_LOG, SMALL_TABLE_EDGES = -8.0, -1.5, 1000
NARROW_HUB_POWER = -1.7  # of the rank; one corner of a hub's rectangle is nearly always the top
TRADER_POWER = 0.9  # of the strength; about as often as a node's events, with a little to spare
LEAST_SPARE = 0.1  # events, so that every node trades
LIGHT_POWER = -0.5  # of the rank from the weakest, since small sums coincide most
TINY_SIDE = 8  # with so few nodes on a side, a few blocked cells can cut the fiber
TWIN_WEIGHT = 5  # from this mean weight, W rewards twins enough to keep them together


class Selection(NamedTuple):
    favourites: np.ndarray  # the tables that picks.py names, end to end
    parts: Parts
    situation: Situation
    heavy_theta: float
    bulk: BulkPlan

    def situation_at(
        self, theta: float, power: float, on_ladder: bool, has_bulk: bool
    ) -> Situation:
        """Return the situation of a rung."""
        case = self.situation._replace(power=power, has_bulk=has_bulk)
        is_heavy = theta < self.heavy_theta and power == 1 and not case.holds_degrees
        is_steep = case.family == "ME" if is_heavy else on_ladder
        return case._replace(is_steep=is_steep, is_pooled=is_heavy and has_pool(case))


def plan_selection(model: Model, table: Edges, observed: Edges | None) -> Selection:
    """Return the selection, which is the same for every table with the margins."""
    residual, law = model.residual, model.law
    (n_rows, n_columns), total = residual.shape, residual.total
    parts, n_cells = find_parts(residual, law.ceiling, table), max(n_rows * n_columns, 1)
    ends = 1 + residual.is_symmetric  # the cells of the matrix that a pair fills
    n_edges = residual.n_edges or min(total, n_cells / ends) / 2
    options, blocked_share = parts.members["options"], ends * residual.blocked_rows.size / n_cells
    is_confined = (options > 1) & (2 * options < np.repeat((n_columns, n_rows), residual.shape))
    is_restricted = blocked_share > 0 or law.name == "B" or ends > 1 or model.costs is not None
    is_small_and_heavy = n_edges < SMALL_TABLE_EDGES and total > TWIN_WEIGHT * n_edges
    favourites = _favourites(residual)
    knows_neighbours = bool(model.costs and observed and total and residual.degrees is None)
    if observed and knows_neighbours:
        favourites = np.append(favourites, nearby_tables(model, observed)).astype(np.uint32)
    situation = Situation(
        family=law.name,
        holds_edges=model.constraints.holds_edges,
        holds_degrees=model.constraints.holds_degrees,
        has_costs=model.costs is not None,
        knows_neighbours=knows_neighbours,
        n_edges=n_edges,
        mean_weight=total / max(n_edges, 1),
        density=ends * n_edges / n_cells,
        partners=sum(_partners(residual, side, ends * n_edges) for side in range(2)),
        is_confined=is_confined.any(),
        is_cramped=is_restricted and (min(residual.shape) <= TINY_SIDE or 2 * blocked_share > 1),
        is_forest=n_edges < min((n_rows + n_columns) / ends, total),
        has_slow_twins=law.name == "W" and is_small_and_heavy,
    )
    heavy_theta = HEAVY_THETA + HEAVY_THETA_PER_LOG * math.log(max(n_edges / SMALL_TABLE_EDGES, 1))
    return Selection(favourites, parts, situation, heavy_theta, plan_bulk(model, situation))


def _favourites(residual: Residual) -> np.ndarray:
    n_rows = residual.shape[0]
    if not n_rows:
        return np.zeros(0, np.uint32)
    sides = ((residual.row_sums, 0), (residual.column_sums, n_rows))
    tables = [
        first + quantiles(_ranks(sums) ** power)
        for power in (-1, NARROW_HUB_POWER)
        for sums, first in sides
    ]
    tables += [
        first + quantiles(_trading_weights(residual, k)) for k, first in enumerate((0, n_rows))
    ]
    twin_rows, twin_columns = _twins(residual)
    tables += [twin_rows, n_rows + twin_columns]
    for step in (0, 1):  # light nodes, and then the next stronger of each
        for sums, first in sides:
            places = quantiles(np.arange(1.0, sums.size + 1) ** LIGHT_POWER) + step
            tables.append(first + np.argsort(sums, kind="stable")[places % sums.size])
    return np.concatenate(tables).astype(np.uint32)


def _trading_weights(residual: Residual, side: int) -> np.ndarray:
    sums = residual.strengths[side]
    if residual.degrees is None:
        return sums**TRADER_POWER
    # Only events beyond one per edge can move, and they move most slowly where edges are few.
    degrees = residual.degrees[side]
    return (sums - degrees + LEAST_SPARE) ** TRADER_POWER / np.sqrt(degrees)


def _partners(residual: Residual, side: int, n_cells: float) -> float:
    """Guess the degree of a node that is picked about in proportion to its strength."""
    sums = residual.strengths[side]
    if not sums.size:
        return 0.0
    return float(np.average(likely_degrees(residual, side, n_cells), weights=sums))


def _ranks(sums: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(-sums, kind="stable")) + 1.0


def _twins(residual: Residual) -> tuple[np.ndarray, np.ndarray]:
    """Return pairs of a light row and a column of the same strength, or else of the next one up."""
    rows = quantiles(1 / _ranks(-residual.row_sums))
    columns = np.argsort(residual.column_sums, kind="stable")
    strengths, wanted = residual.column_sums[columns], residual.row_sums[rows]
    first, last = np.searchsorted(strengths, wanted), np.searchsorted(strengths, wanted, "right")
    among_equals = np.arange(FAVOURITES) % np.maximum(last - first, 1)
    places = np.minimum(first + among_equals, columns.size - 1)
    places += residual.is_symmetric & (columns[places] == rows)  # a node is not its own twin
    return rows, columns[places % columns.size]
