"""R̂ and ESS of many observables or entries at once, and what the worst of them shows.

R̂ is the rank-normalised split form, and ESS the bulk form, of Vehtari, Gelman, Simpson, Carpenter
and Bürkner (2021). The tests compare them with arviz-stats, which takes one series at a time.
"""

from typing import NamedTuple

import numpy as np

from fiberscope.diagnostics.mixing import CONSTANT_TOLERANCE

VALUES_AT_ONCE = 1 << 19
# The worst of many estimates is worse than a single one by chance alone. The allowance for that
# is the ratio of the two errors that have this chance.
FALSE_ALARMS = 0.05
# An entry that leaves its usual value in this share of the points counts by half. Its figures rest
# on a few excursions, and it matters little.
SELDOM = 0.02


class EntryFigures(NamedTuple):
    """One value per entry. R̂ and ESS are NaN for an entry that is constant."""

    rhat: np.ndarray
    ess: np.ndarray
    unusual: np.ndarray  # the share of the points that are not at the median


def entry_figures(trace: np.ndarray) -> EntryFigures:
    """Return the rank-normalised split R̂ and the bulk ESS of a (chain, point, entry) trace."""
    chains, points, n_entries = trace.shape
    figures, step = np.full((3, n_entries), np.nan), max(VALUES_AT_ONCE // (chains * points), 1)
    for first in range(0, n_entries, step):
        values = np.moveaxis(trace[:, :, first : first + step], 2, 0).copy()
        finite = np.isfinite(values)
        low = values.min((1, 2), where=finite, initial=np.inf)
        high = values.max((1, 2), where=finite, initial=-np.inf)
        size = np.maximum(high, -low)
        is_flat = finite.all((1, 2)) & (high - low <= CONSTANT_TOLERANCE * size)
        varies = np.flatnonzero(finite.any((1, 2)) & ~is_flat)
        if varies.size:
            # Only ranks count, so an undefined value can stand below all others.
            below = (low[varies] - size[varies] - 1)[:, None, None]
            figures[:, first + varies] = _figures(np.where(finite[varies], values[varies], below))
    return EntryFigures(*figures)


def worst_beyond_chance(figures: EntryFigures, chains: int, points: int) -> tuple[float, float]:
    """Return the largest R̂ and the least ESS, less what the worst of so many owes to chance.

    Both then pass and fail about as those of a single observable do. Neither is made better than
    the median entry's, which owes nothing to being picked.
    """
    from scipy.special import chdtri

    rhat, ess, unusual = (each[~np.isnan(figures.ess)] for each in figures)
    # Between the halves of well-mixed chains, the variance is a χ² with this freedom.
    freedom, floor, n_points = 2 * chains - 1, 1 - 1 / (points // 2), chains * points
    by_chance = chdtri(freedom, FALSE_ALARMS / ess.size) / chdtri(freedom, FALSE_ALARMS)
    weight = (unusual / (unusual + SELDOM)).clip(1e-9)

    def worst(errors: np.ndarray) -> float:
        return float(max(errors.max() / by_chance, np.median(errors)))

    between = worst(weight * (rhat**2 - floor))
    return (floor + between) ** 0.5, n_points / worst(1 + weight * (n_points / ess - 1))


def _figures(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Take (entry, chain, point) values, none of them constant."""
    half = values.shape[2] // 2
    halves = np.concatenate([values[:, :, :half], values[:, :, -half:]], axis=1)
    folded = np.abs(halves - np.median(halves, axis=(1, 2), keepdims=True))
    scores = _normal_scores(halves)
    with np.errstate(divide="ignore", invalid="ignore"):
        rhat, ess = np.fmax(_rhat(scores), _rhat(_normal_scores(folded))), _ess(scores)
    rhat[~(rhat < 1e6)] = np.inf  # chains that are each constant, at different values
    ess[np.isnan(ess)] = 0  # only a middle point differs, and splitting left it out
    return rhat, ess, (folded > 0).mean((1, 2))


def _normal_scores(values: np.ndarray) -> np.ndarray:
    from scipy.special import ndtri

    n = values[0].size
    by_rank = ndtri((np.arange(2, 2 * n + 1) / 2 - 3 / 8) / (n + 1 / 4))
    return by_rank[_first_and_last_places(values.reshape(-1, n))].reshape(values.shape)


def _first_and_last_places(rows: np.ndarray) -> np.ndarray:
    """Return the sum of the first and the last place of each value's ties, in its sorted row.

    That gives the mean rank without scipy.stats, whose import takes longer than a small run.
    """
    order, places = rows.argsort(axis=1), np.arange(rows.shape[1])
    rising = np.take_along_axis(rows, order, axis=1)
    is_first = np.diff(rising, prepend=-np.inf) > 0
    is_last = np.roll(is_first, -1, axis=1)
    first = np.maximum.accumulate(places * is_first, axis=1)
    last = np.minimum.accumulate(np.where(is_last, places, places[-1])[:, ::-1], axis=1)[:, ::-1]
    sums = np.empty_like(order)
    np.put_along_axis(sums, order, first + last, axis=1)
    return sums


def _rhat(scores: np.ndarray) -> np.ndarray:
    within = scores.var(axis=2, ddof=1).mean(axis=1)
    return np.sqrt(1 - 1 / scores.shape[2] + scores.mean(axis=2).var(axis=1, ddof=1) / within)


def _ess(scores: np.ndarray) -> np.ndarray:
    """Sum the autocorrelations by Geyer's initial monotone sequence."""
    from scipy.fft import irfft, next_fast_len, rfft

    n_entries, chains, n = scores.shape
    means, length = scores.mean(axis=2), next_fast_len(2 * n, real=True)
    power = np.square(np.abs(rfft(scores - means[:, :, None], length))).mean(axis=1)
    covariance = irfft(power, length)[:, :n] / n
    variance = covariance[:, :1] + means.var(axis=1, ddof=1, keepdims=True)
    correlation = 1 - (covariance[:, :1] * n / (n - 1) - covariance) / variance
    correlation[:, 0] = 1
    pairs = correlation[:, : 2 * ((n - 1) // 2)].reshape(n_entries, -1, 2).sum(axis=2)
    is_summed = np.logical_and.accumulate(pairs[:, :-1] > 0, axis=1)
    total = np.minimum.accumulate(pairs[:, :-1], axis=1).sum(axis=1, where=is_summed)
    last = correlation[np.arange(n_entries), 2 * is_summed.sum(axis=1)].clip(0)
    return chains * n / np.maximum(2 * total - 1 + last, 1 / np.log10(chains * n))
