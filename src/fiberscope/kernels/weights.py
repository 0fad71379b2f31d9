"""Ratios of cell weights d(t), and of the line kernel's potential."""

import math
from typing import Any

import numpy as np

from fiberscope.compiling import hot_loop, inlined, outlined
from fiberscope.kernels.state import POTENTIAL_REACH
from fiberscope.model import Family

TABULATED_COUNTS = 1 << 16


def tabulate_log_weights(law: Family, largest: int) -> np.ndarray:
    """Return log d(t) from t = 0, for a bounded number of counts."""
    alpha, beta = law.alpha_beta
    t = np.arange(min(largest, law.ceiling, TABULATED_COUNTS - 1))
    return np.append(0.0, np.cumsum(np.log((alpha + beta * t) / (t + 1))))


@inlined
def log_weight_ratio(walk: Any, log_weights: np.ndarray, new: int, old: int) -> float:
    """Return log d(new)/d(old)."""
    if max(new, old) < log_weights.size:
        return log_weights[np.uint64(new)] - log_weights[np.uint64(old)]
    return _untabulated(walk.alpha, walk.beta, float(new), float(old))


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


@hot_loop
def tabulate_drops(walk: Any) -> None:
    """Fill the table that `drop` reads, for lines that need no logarithms."""
    factor = 0.0
    for excess in range(-POTENTIAL_REACH, POTENTIAL_REACH + 1):
        lower = factor
        if factor == 0 or abs(excess) <= walk.reach:
            factor = math.exp(max(-300.0, min(log_drop(walk, excess), 300.0)))
        place = 2 * (excess + POTENTIAL_REACH)
        walk.drops[place], walk.drops[place + 1] = factor, factor * (lower or factor)


@inlined
def _within(reach: int, excess: int) -> int:
    return max(-reach, min(excess, reach))


@inlined
def log_drop(walk: Any, excess: int) -> float:
    """Return the change in θΔ − Δ²/2σ² when Δ falls by one from `excess`."""
    return (_within(walk.reach, excess) - 0.5) * walk.stiffness - walk.theta


@inlined
def drop(walk: Any, excess: int, by_two: bool) -> float:
    """Return the potential's factor when Δ falls from `excess` by one, or by two."""
    return walk.drops[np.uint64(2 * (_within(POTENTIAL_REACH, excess) + POTENTIAL_REACH) + by_two)]
