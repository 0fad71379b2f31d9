"""Monte Carlo p-values, and their adjustment for false discoveries."""

from typing import Any

import numpy as np

from fiberscope.diagnostics.mixing import CONSTANT_TOLERANCE
from fiberscope.errors import ConvergenceError, Message
from fiberscope.sampling import Run
from fiberscope.sampling.advice import advice_for


def require_convergence(run: Run, automatic: bool = True) -> None:
    """Refuse to take p-values from a run that has not converged."""
    if not run.converged:
        raise ConvergenceError(Message("No p-values are given. ", advice_for(run, automatic)), run)


def tail_counts(observed: float, null: np.ndarray) -> tuple[int, int]:
    """Return how many null values are at most, and at least, the observed one.

    Values that differ from it by rounding alone are ties, and count on both sides.
    """
    # Cancellation leaves a zero as ±1e-17, so the observed value's own size is not enough.
    scale = min(1.0, np.abs(null[np.isfinite(null)]).max(initial=0.0))
    slack = CONSTANT_TOLERANCE * max(abs(observed), scale) if np.isfinite(observed) else 0.0
    return int((null <= observed + slack).sum()), int((null >= observed - slack).sum())


def p_values(at_most: Any, at_least: Any, n: float) -> tuple[Any, Any, Any]:
    """Return the lower, upper and two-sided p-values, from counts among n draws.

    The observed network counts as one more draw, so that no p-value is 0.

    Examples
    --------
    >>> [float(p) for p in p_values(99, 0, 99)]
    [1.0, 0.01, 0.02]
    """
    lower, upper = (1 + at_most) / (1 + n), (1 + at_least) / (1 + n)
    return lower, upper, np.minimum(1.0, 2 * np.minimum(lower, upper))


def q_values(p: np.ndarray, n_tests: int) -> np.ndarray:
    """Return Benjamini and Hochberg's adjusted p-values. Tests not in `p` count as p = 1."""
    levels, level_of, sizes = np.unique(p, return_inverse=True, return_counts=True)
    adjusted = np.minimum(1.0, levels * n_tests / np.cumsum(sizes))
    return np.minimum.accumulate(adjusted[::-1])[::-1][level_of]
