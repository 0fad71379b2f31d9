"""The figures that set observed values against their null distributions, many at a time."""

from collections.abc import Callable

import numpy as np

from fiberscope.diagnostics.mixing import CONSTANT_TOLERANCE
from fiberscope.inference.pvalues import p_values, tail_counts

P_VALUES, QUANTILES = ("p_lower", "p_upper", "p_two_sided"), ("q025", "median", "q975")
FIGURES = ("observed", "mean", "sd", "ses", *P_VALUES, "ess", "rhat", *QUANTILES)
COLUMNS = (*FIGURES, "n", "status")


def summarise(
    observed: np.ndarray,
    trace: np.ndarray,
    draw_points: np.ndarray,
    rhat: np.ndarray,
    ess: np.ndarray,
    alpha: float,
    unlikely: Callable[[], np.ndarray],
) -> dict[str, np.ndarray]:
    """Return the `COLUMNS` for each entry of a (chain, point, entry) trace.

    `unlikely` gives (network, entry) values in other networks of the fiber. It is called only if
    some entry ties throughout the trace.
    """
    chains, points, n_entries = trace.shape
    null = at_draws(trace, draw_points)
    # Among networks that have a value, the observed one is still exchangeable with the rest.
    n = (~np.isnan(null)).sum(axis=0)
    is_tested, figures = (n > 0) & ~np.isnan(observed), _spread(null, n)
    lower, upper, both = np.where(is_tested, p_values(*tail_counts(observed, null), n), np.nan)
    # A few draws can tie by chance, so constancy is judged on the whole trace.
    ties = is_tested & _all_tie(observed, trace.reshape(chains * points, n_entries))
    is_held = ties & _all_tie(observed, unlikely()) if ties.any() else ties
    figures["sd"][ties] = 0.0
    with np.errstate(divide="ignore", invalid="ignore"):
        ses = np.where(figures["sd"] > 0, (observed - figures["mean"]) / figures["sd"], np.nan)
    status = np.select(
        [~is_tested, is_held, both > alpha, upper < lower],
        ["undefined", "constant", "consistent", "higher"],
        "lower",
    )
    figures |= dict(zip(P_VALUES, (lower, upper, both), strict=True))
    figures |= {"ess": ess_of_draws(ess, draw_points, points, n), "rhat": rhat}
    figures |= {"observed": observed, "ses": ses, "n": n, "status": status}
    return {column: figures[column] for column in COLUMNS}


def at_draws(trace: np.ndarray, draw_points: np.ndarray) -> np.ndarray:
    """Return the (draw, entry) values of a trace, chain after chain."""
    return np.concatenate(trace[:, draw_points])


def ess_of_draws(ess: np.ndarray, draw_points: np.ndarray, points: int, n: object) -> np.ndarray:
    """Return what n draws are worth. The trace, whose ESS is given, may have many more points."""
    return np.minimum(ess * (draw_points[-1] + 1) / points, np.asarray(n))


def _all_tie(observed: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.minimum(*tail_counts(observed, values)) == (~np.isnan(values)).sum(axis=0)


def _spread(null: np.ndarray, n: np.ndarray) -> dict[str, np.ndarray]:
    # Quantiles that are values of the statistic suit discrete and infinite values alike.
    ranks = np.ceil(np.outer([0, 0.025, 0.5, 0.975, 1], n).round(9)).astype(int).clip(1) - 1
    low, *quantiles, high = np.take_along_axis(np.sort(null, axis=0), ranks, axis=0)
    with np.errstate(all="ignore"):
        is_finite = np.isfinite(high - low)
        # Measured from one of the values, the mean of a constant is that constant exactly.
        mean = np.where(is_finite, low + np.nansum(null - low, axis=0) / n, np.nan)
        sd = np.sqrt(np.nansum(np.square(null - mean), axis=0) / (n - 1))
        sd[high - low <= CONSTANT_TOLERANCE * np.maximum(high, -low)] = 0.0
    sd[~is_finite | (n < 2)] = np.nan
    return {"mean": mean, "sd": sd, **dict(zip(QUANTILES, quantiles, strict=True))}
