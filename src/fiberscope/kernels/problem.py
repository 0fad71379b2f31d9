"""A model, prepared once for all the chains that sample it."""

from functools import cached_property

import numpy as np

from fiberscope.kernels.frame import Draws
from fiberscope.kernels.law import tabulate_log_weights
from fiberscope.kernels.moves.line import TABULATED_GAPS, tabulate_short_lines
from fiberscope.kernels.moves.selection import Selection, plan_selection
from fiberscope.kernels.observe import OBSERVABLES, observe, restore_draws
from fiberscope.kernels.state import WALK, Extension
from fiberscope.model import Edges, Model

MEAN_COST = "mean_cost"


class Problem:
    """The read-only tables that compiled code needs. It pickles as its model alone."""

    def __init__(self, model: Model) -> None:
        self.model, self.residual = model, model.residual
        self.holds_edges = model.constraints.holds_edges
        self.n_edges = self.residual.n_edges or 0  # free ones, if they are held
        self.n_fixed = self.residual.fixed_edges.weights.size
        self.edge_range = tuple(bound - self.n_fixed for bound in model.edge_range)
        self.holds_degrees = model.constraints.holds_degrees
        fewest, most = (bound - self.n_edges for bound in self.edge_range)
        self.excess_range = (0, self.n_edges) if self.holds_degrees else (fewest, most)
        self.largest_cost = model.costs.largest if model.costs else 0.0
        self.observables = (*OBSERVABLES, MEAN_COST) if model.costs else OBSERVABLES
        largest = 2 * max(model.row_sums.max(), model.column_sums.max())  # the events of a trade
        self.log_weights = tabulate_log_weights(model.law, int(largest))
        self.selection: Selection | None = None
        self._law = self.blank_walk()["law"][0]

    def __reduce__(self) -> tuple[type, tuple[Model]]:
        return Problem, (self.model,)

    def blank_walk(self) -> np.ndarray:
        """Return a one-element WALK array with the law and the target filled in."""
        walk, model, law = np.zeros(1, WALK), self.model, self.model.law
        walk["law"] = (*law.alpha_beta, 1.0, model.gamma or 0, model.loop_slope, law.ceiling, False)
        walk["constraint"] = (self.holds_edges, self.holds_degrees, self.n_edges, 0, 0)
        walk["scratch"]["zero_one"] = 0.0, 1.0
        return walk

    @cached_property
    def short_lines(self) -> np.ndarray:
        return tabulate_short_lines(self.blank_walk(), TABULATED_GAPS)

    @cached_property
    def extension(self) -> Extension | None:
        """The costs by residual position, or None if the model needs only the basic kernels."""
        costs, rows, columns = (
            self.model.costs,
            self.residual.row_origin,
            self.residual.column_origin,
        )
        table, points = np.zeros((0, 0)), np.zeros((0, 3))
        if costs is None:
            return Extension(table, points, 0.0) if is_extended(self.model) else None
        if costs.table is None:
            points = np.vstack([costs.row_points[rows], costs.column_points[columns]])
        else:
            table = costs.table[np.ix_(rows, columns)]
        return Extension(table, points, costs.radius)

    def select(self, table: Edges) -> Selection:
        """Plan the line kernel's choices. Every table with the margins gives the same plan."""
        self.selection = plan_selection(self.model, table, self.observed)
        return self.selection

    @cached_property
    def observed(self) -> Edges | None:
        """The free part of the observed network, if the model has one and it is in the fiber."""
        network = self.model.observed
        if network is None or self.model.violation(network):
            return None
        return self.residual.free_part(network)

    def restore(self, free: Draws) -> Draws:
        """Return residual tables as the model's tables."""
        residual = self.residual
        return restore_draws(
            free, residual.row_origin, residual.column_origin, residual.fixed_edges
        )

    def observe(self, draws: Draws, gamma: float | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return the `observables` and the support sketch of each of the model's tables."""
        model = self.model
        is_symmetric = model.topology.is_symmetric
        values, sketches = observe(draws, *model.shape, is_symmetric, self._law, self.log_weights)

        def totals(per_event: np.ndarray) -> np.ndarray:
            return np.add.reduceat(np.append(per_event * draws.weights, 0), draws.starts[:-1])

        if model.loop_slope and model.self_loops:
            values[:, 0] += model.loop_slope * totals(draws.rows == draws.columns)
        if model.costs:
            costs = totals(model.costs.at(draws.rows, draws.columns))
            values[:, 0] += ((model.gamma or 0) if gamma is None else gamma) * costs
            values = np.column_stack([values, costs / max(model.total, 1)])
        return values, sketches


def is_extended(model: Model) -> bool:
    """Whether a model is undirected, holds degrees or has costs."""
    return model.topology.is_symmetric or model.constraints.holds_degrees or bool(model.costs)


def single_draw(edges: Edges) -> Draws:
    """Return one table in the form that holds many."""
    rows, columns = (part.astype(np.uint32) for part in edges[:2])
    return Draws(rows, columns, edges.weights.copy(), np.array([0, rows.size]))
