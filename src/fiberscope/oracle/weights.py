"""The weight of a table, from exact integers.

log d(t) reaches 10¹⁶, where a float has no digits left for the differences that decide a
probability. So a logarithm is held as a whole part, which adds exactly, and a small remainder.
"""

from decimal import Context, Decimal, localcontext
from functools import lru_cache
from math import factorial, log, prod

import numpy as np

from fiberscope.compiling import hot_loop
from fiberscope.model import Model

_DIGITS = Context(prec=45)
_EXACT_UP_TO = 300
_SMALL_COUNT = 100_000
_WIDEST_GAP = 16


def step_ratio(model: Model, counts: np.ndarray) -> np.ndarray:
    """Return d(t + 1)/d(t): one exact integer divided by another."""
    above = {"ME": 1, "B": model.layers - counts, "W": model.layers + counts}[model.family]
    return above / (counts + 1)


def log_weights(model: Model, tables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each table's log weight without its cost, as a whole part and a remainder."""
    if not model.topology.is_symmetric:
        return _log_products(model, tables.reshape(len(tables), prod(model.shape)))
    rows, columns = np.triu_indices(model.shape[0])
    whole, rest = _log_products(model, np.ascontiguousarray(tables[:, rows, columns]))
    if model.family == "ME" and len(tables):
        # The two ends of each event on a loop can swap, which gives the same network.
        on_loops = np.trace(tables, axis1=1, axis2=2)
        shared, part = divmod(-int(on_loops[0]) * log(2), 1)
        whole, rest = whole + int(shared), rest + part - (on_loops - on_loops[0]) * log(2)
    return whole, rest


def costs_beyond(model: Model, tables: np.ndarray, base: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the total cost of one table, and how much more each of the others costs."""
    assert model.costs is not None
    is_used = tables.any(axis=0) | (base > 0)
    rows, columns = np.nonzero(np.triu(is_used) if model.topology.is_symmetric else is_used)
    costs, excess = np.asarray(model.costs.at(rows, columns), float), np.zeros(len(tables))
    for row, column, cost in zip(rows, columns, costs, strict=True):
        excess += cost * (tables[:, row, column] - base[row, column])
    return float(costs @ base[rows, columns]), excess


def _log_products(model: Model, tables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Σ log d(t) over each row of counts."""
    if (largest := int(tables.max(initial=0))) <= _SMALL_COUNT:
        positions, (whole, rest) = tables, _log_run(model, 0, largest)
    else:
        counts = np.sort(tables, axis=None)
        breaks = np.flatnonzero(np.diff(counts) > _WIDEST_GAP)
        firsts, lasts = counts[np.r_[0, breaks + 1]], counts[np.r_[breaks, -1]]
        runs = [_log_run(model, int(a), int(b)) for a, b in zip(firsts, lasts, strict=True)]
        whole, rest = (np.concatenate(part) for part in zip(*runs, strict=True))
        offsets = np.cumsum(lasts - firsts + 1) - lasts - 1
        positions = tables + offsets[np.searchsorted(lasts, tables)]
    wholes, rests = np.zeros(len(tables), dtype=np.int64), np.zeros(len(tables))
    _add_up(positions, whole, rest, wholes, rests)
    return wholes, rests


@hot_loop
def _add_up(
    positions: np.ndarray,
    whole: np.ndarray,
    rest: np.ndarray,
    wholes: np.ndarray,
    rests: np.ndarray,
) -> None:
    for n in range(positions.shape[0]):
        whole_sum, rest_sum = 0, 0.0
        for k in range(positions.shape[1]):
            whole_sum += whole[positions[n, k]]
            rest_sum += rest[positions[n, k]]
        wholes[n], rests[n] = whole_sum, rest_sum


def _log_run(model: Model, first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
    """Return log d(t) for t from `first` to `last`, stepping from the first by exact ratios."""
    with localcontext(_DIGITS):
        start, layers = -_log_factorial(first), model.layers
        if model.family == "B":
            start += _log_factorial(layers) - _log_factorial(layers - first)
        elif model.family == "W":
            start += _log_factorial(layers + first - 1) - _log_factorial(layers - 1)
        start_whole, start_rest = round(start), float(start - round(start))
    steps = np.zeros(last - first + 1)
    np.log(step_ratio(model, np.arange(first, last)), out=steps[1:])
    # Multiples of 2⁻²⁰ add up without rounding, and what they leave out is too small to drift.
    coarse = np.rint(steps * 2**20) / 2**20
    fine, coarse = np.cumsum(steps - coarse), np.cumsum(coarse)
    whole = np.rint(coarse)
    return whole.astype(np.int64) + start_whole, coarse - whole + fine + start_rest


@lru_cache(maxsize=4096)
def _log_factorial(n: int) -> Decimal:
    """Return log n! within 10⁻²⁰; past a few hundred, by Stirling's series from an exact value."""
    if n <= _EXACT_UP_TO:
        return Decimal(factorial(n)).ln()
    return _log_factorial(_EXACT_UP_TO) + _stirling(n) - _stirling(_EXACT_UP_TO)


@lru_cache(maxsize=2)
def _stirling(n: int) -> Decimal:
    x = Decimal(n)
    return (x + Decimal("0.5")) * x.ln() - x + 1 / (12 * x) - 1 / (360 * x**3) + 1 / (1260 * x**5)
