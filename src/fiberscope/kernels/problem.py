"""A model, prepared once for all the chains that sample it."""

from functools import cached_property

import numpy as np

from fiberscope.kernels.frame import Draws
from fiberscope.kernels.law import tabulate_log_weights
from fiberscope.kernels.moves.line import TABULATED_GAPS, tabulate_short_lines
from fiberscope.kernels.moves.selection import Selection, plan_selection
from fiberscope.kernels.observe import observe, restore_draws
from fiberscope.kernels.state import WALK
from fiberscope.model import Edges, Model


class Problem:
    """The read-only tables that compiled code needs. It pickles as its model alone."""

    def __init__(self, model: Model) -> None:
        self.model, self.residual = model, model.residual
        self.holds_edges = model.constraints.holds_edges
        self.n_edges = self.residual.n_edges or 0  # free ones, if they are held
        self.n_fixed = self.residual.fixed_edges.weights.size
        self.edge_range = tuple(bound - self.n_fixed for bound in model.edge_range)
        largest = 2 * max(model.row_sums.max(), model.column_sums.max())  # the events of a trade
        self.log_weights = tabulate_log_weights(model.law, int(largest))
        self.selection: Selection | None = None
        self._law = self.blank_walk()["law"][0]

    def __reduce__(self) -> tuple[type, tuple[Model]]:
        return Problem, (self.model,)

    def blank_walk(self) -> np.ndarray:
        """Return a one-element WALK array with the law and the target filled in."""
        walk, law = np.zeros(1, WALK), self.model.law
        walk["law"] = (*law.alpha_beta, law.ceiling, 1.0, False)
        walk["constraint"] = (self.holds_edges, self.n_edges, 0, 0)
        walk["scratch"]["zero_one"] = 0.0, 1.0
        return walk

    @cached_property
    def short_lines(self) -> np.ndarray:
        return tabulate_short_lines(self.blank_walk(), TABULATED_GAPS)

    def select(self, table: Edges) -> Selection:
        """Plan the line kernel's choices. Every table with the margins gives the same plan."""
        self.selection = plan_selection(self.residual, self.model.law, table)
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

    def observe(self, draws: Draws) -> tuple[np.ndarray, np.ndarray]:
        """Return the OBSERVABLES and the support sketch of each of the model's tables."""
        return observe(draws, *self.model.shape, self._law, self.log_weights)


def single_draw(edges: Edges) -> Draws:
    """Return one table in the form that holds many."""
    rows, columns = (part.astype(np.uint32) for part in edges[:2])
    return Draws(rows, columns, edges.weights.copy(), np.array([0, rows.size]))
