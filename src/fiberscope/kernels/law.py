"""The law in compiled code: ratios of cell weights d(t)."""

import math
from typing import Any

import numpy as np

from fiberscope.compiling import inlined, outlined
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
