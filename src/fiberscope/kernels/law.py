"""The law in compiled code: ratios of cell weights d(t), and the slope that each cell adds."""

import math
from typing import Any

import numpy as np

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.state import Extension, State
from fiberscope.kernels.table import Table
from fiberscope.model import Family

TABULATED_COUNTS = 1 << 16


def tabulate_log_weights(law: Family, largest: int) -> np.ndarray:
    """Return log d(t) from t = 0, for a bounded number of counts."""
    alpha, beta = law.alpha_beta
    t = np.arange(min(largest, law.ceiling, TABULATED_COUNTS - 1))
    return np.append(0.0, np.cumsum(np.log((alpha + beta * t) / (t + 1))))


@inlined
def log_weight_ratio(law: Any, log_weights: np.ndarray, new: int, old: int) -> float:
    """Return log d(new)/d(old)."""
    if max(new, old) < log_weights.size:
        return log_weights[np.uint64(new)] - log_weights[np.uint64(old)]
    return _untabulated(law.alpha, law.beta, float(new), float(old))


@inlined
def cell_energy(
    extension: Extension | None, law: Any, table: Table, row: Any, column: Any
) -> float:
    """Return what each event in a cell adds to the energy besides d: its cost, and being a loop."""
    if extension is None:
        return 0.0
    place = np.uint64(column - table.header.n_rows)
    energy = law.loop_slope * (row == place)
    if law.gamma == 0:
        return energy
    if extension.costs.size:
        return energy + law.gamma * extension.costs[np.uint64(row), place]
    squares, points, diameter = 0.0, extension.points, 2 * extension.radius
    for axis in range(3):
        squares += (points[np.uint64(row), axis] - points[np.uint64(column), axis]) ** 2
    chord = math.sqrt(squares)
    distance = diameter * math.asin(min(chord / diameter, 1.0)) if diameter else chord
    return energy + law.gamma * distance


@inlined
def slope(extension: Extension | None, state: State, row: Any, column: Any) -> float:
    """Return the log weight that each event in a cell adds, besides d."""
    if extension is None:
        return 0.0
    law = state.walk.law
    return -law.power * cell_energy(extension, law, state.table, row, column)


@outlined
def staged_log_ratio(state: State, first: int) -> float:
    """Return the log of the factor by which the changes staged from `first` on alter the weight."""
    law, log_ratio = state.walk.law, 0.0
    for k in range(first, state.walk.bridge.n_changes):
        change = state.journal[k]
        old = state.table.edges[change.edge].weight
        log_ratio += law.power * log_weight_ratio(law, state.log_weights, old + change.amount, old)
        log_ratio += change.amount * slope(state.extension, state, change.row, change.column)
    return log_ratio


@outlined
def _untabulated(alpha: float, beta: float, new: float, old: float) -> float:
    ratio = log_factorial_ratio(old, new)
    if beta < 0:
        ratio += log_factorial_ratio(alpha - old, alpha - new)
    elif beta > 0:
        ratio += log_factorial_ratio(alpha + new - 1, alpha + old - 1)
    return ratio


@outlined
def log_factorial_ratio(a: float, b: float) -> float:
    """Return log a!/b!, without the cancellation between two huge logarithms."""
    if min(a, b) < 1000:
        return math.lgamma(a + 1) - math.lgamma(b + 1)
    stirling = (b + 0.5) * math.log1p((a - b) / b) + (a - b) * (math.log(a) - 1)
    return stirling + (1 / a - 1 / b) / 12
