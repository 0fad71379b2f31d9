"""Monte Carlo p-values, and their adjustment for false discoveries."""

from typing import Any

import numpy as np

from fiberscope.diagnostics.mixing import CONSTANT_TOLERANCE
from fiberscope.errors import ConvergenceError, Message
from fiberscope.sampling import Run
from fiberscope.sampling.advice import advice_for
from fiberscope.tuning.constants import INDEPENDENT_SHARE


def require_convergence(run: Run, automatic: bool = True) -> None:
    """Refuse to take p-values from a run that has not converged."""
    if not run.converged:
        raise ConvergenceError(Message("No p-values are given. ", advice_for(run, automatic)), run)


def draws_worth(run: Run) -> float:
    """Return what a run's draws count for: their number, or their ESS if that is far less."""
    check, n_draws = run.convergence, run.chains * run.draws
    ess = check.min_ess * (run.draw_points[-1] + 1) / max(check.points, 1)
    return float(ess) if 0 < ess < INDEPENDENT_SHARE * n_draws else n_draws


def tail_counts(observed: Any, null: np.ndarray) -> tuple[Any, Any]:
    """Return how many null values, along the first axis, are at most and at least the observed.

    Values that differ from it by rounding alone are ties, and count on both sides.
    """
    # Cancellation leaves a zero as ±1e-17, so the observed value's own size is not enough.
    scale = np.minimum(1.0, np.abs(null).max(axis=0, where=np.isfinite(null), initial=0.0))
    slack = np.nan_to_num(CONSTANT_TOLERANCE * np.maximum(np.abs(observed), scale), posinf=0.0)
    return (null <= observed + slack).sum(axis=0), (null >= observed - slack).sum(axis=0)


def p_values(at_most: Any, at_least: Any, n: Any) -> tuple[Any, Any, Any]:
    """Return the lower, upper and two-sided p-values, from counts among n draws.

    The observed network counts as one more draw, so that no p-value is 0.

    Examples
    --------
    >>> [float(p) for p in p_values(99, 0, 99)]
    [1.0, 0.01, 0.02]
    """
    lower, upper = (1 + at_most) / (1 + n), (1 + at_least) / (1 + n)
    return lower, upper, np.minimum(1.0, 2 * np.minimum(lower, upper))


class Pool:
    """False-discovery rates from the scores of all tests in all networks together.

    The rate at a threshold is the mean number of scores that reach it in a network, over the number
    in the observed one. Any score will do, so long as it treats the
    observed network like a draw: a poor one only finds less.

    The observed number is lessened by half its square root. That hardly touches a long list, but
    holds a lone discovery to half the rate, since a reader looks at both links and nodes.
    """

    def __init__(self, observed: np.ndarray, n_networks: int) -> None:
        self._levels, self._level_of, self._found = np.unique(
            observed, return_inverse=True, return_counts=True
        )
        self._reached, self._n_networks = np.zeros(self._levels.size + 1), n_networks

    def add(self, scores: np.ndarray, counts: np.ndarray | None = None) -> None:
        """Take in scores of any of the networks, the observed one included."""
        passed = np.searchsorted(self._levels, scores, side="right")
        self._reached += np.bincount(passed, counts, self._reached.size)

    def q_values(self) -> np.ndarray:
        """Return the least rate at which each observed score is a discovery."""
        expected = np.cumsum(self._reached[:0:-1])[::-1] / self._n_networks
        found = np.cumsum(self._found[::-1])[::-1]
        rates = expected / (found - np.sqrt(found) / 2)
        return np.minimum.accumulate(rates.clip(max=1))[self._level_of]


def q_values(p: np.ndarray, n_tests: int) -> np.ndarray:
    """Return Benjamini and Hochberg's adjusted p-values. Tests not in `p` count as p = 1."""
    levels, level_of, sizes = np.unique(p, return_inverse=True, return_counts=True)
    adjusted = np.minimum(1.0, levels * n_tests / np.cumsum(sizes))
    return np.minimum.accumulate(adjusted[::-1])[::-1][level_of]
