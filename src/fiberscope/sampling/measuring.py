"""Users' statistics, each of which gives one number or a pandas Series of entries."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from fiberscope.errors import InputError
from fiberscope.model import Network

if TYPE_CHECKING:
    import pandas as pd

Statistics = Mapping[str, Callable[[Network], Any]]
Entries = Mapping[str, "pd.Index"]  # the labels of each statistic that gives a Series


def evaluate(name: str, statistic: Callable[[Network], Any], network: Network) -> Any:
    """Return a statistic as a float or a Series of floats, or say what went wrong in it."""
    try:
        value = statistic(network)
    except Exception as error:
        raise InputError(
            f"The statistic {name!r} failed: {type(error).__name__}: {error}"
        ) from error
    if hasattr(value, "iloc") and value.ndim == 1:
        return _checked_series(name, value)
    if not isinstance(value, float) and (
        isinstance(value, list | tuple)
        or np.ndim(value)
        or np.array(value).dtype.kind not in "biuf"
    ):
        raise InputError(
            f"The statistic {name!r} must return one number or a pandas Series, not {value!r:.80}."
        )
    return float(value)


def _checked_series(name: str, series: pd.Series) -> pd.Series:
    if series.dtype.kind not in "biuf" and series.size:
        raise InputError(
            f"The statistic {name!r} returned a Series of {series.dtype}, not of numbers. Use NaN "
            "for an entry that is undefined."
        )
    if not series.index.is_unique:
        repeated = series.index[series.index.duplicated()][0]
        raise InputError(
            f"The statistic {name!r} returned the label {repeated!r:.60} more than once. Give each "
            "entry of the Series a label of its own."
        )
    return series if series.dtype == float else series.astype(float)


def entries_of(values: Mapping[str, Any]) -> Entries:
    """Return the labels of the Series among some evaluated statistics."""
    return {name: value.index for name, value in values.items() if not isinstance(value, float)}


def measure(statistics: Statistics, entries: Entries, network: Network) -> np.ndarray:
    """Return all the statistics' values end to end.

    Entries are matched by label. One that this network lacks is NaN, and any other is dropped.
    """
    values: list[Any] = []
    for name, statistic in statistics.items():
        value, labels = evaluate(name, statistic, network), entries.get(name)
        if isinstance(value, float) and labels is None:
            values.append([value])
        elif isinstance(value, float) and labels is not None and np.isnan(value):
            values.append(np.full(labels.size, value))
        elif isinstance(value, float) or labels is None:
            raise InputError(
                f"The statistic {name!r} returned a Series for one network and a single number for "
                "another. Make it return the same for all."
            )
        else:
            values.append((value if value.index.equals(labels) else value.reindex(labels)).array)
    return np.concatenate(values)
