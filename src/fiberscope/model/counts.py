"""Turning what users pass into exact integer counts."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from fiberscope.errors import InputError, LimitError
from fiberscope.limits import MAX_TOTAL, require_at_most


def as_counts(values: ArrayLike, place: Callable[[int], str], most: int) -> np.ndarray:
    """Return a flat int64 array, or refuse the first value that is no count.

    `place` turns a flat position into words, such as "The count at ('a', 'b')".
    """
    array = np.ravel(values)
    if array.dtype.kind not in "biuf":
        array = np.array([_as_number(value, place, i) for i, value in enumerate(array.tolist())])
    faults = [
        (array != array, InputError, "is missing. Write 0 if nothing was observed there."),
        (array < 0, InputError, "is {:g}, but counts cannot be negative. Correct or remove it."),
        (
            array > float(most),
            LimitError,
            f"is {{:g}}, past the limit of {most:,}. Use a coarser unit.",
        ),
        (
            array != np.floor(array),
            InputError,
            "is {!r}, not a whole number. The models count events, so use raw counts rather than "
            "rates or averages, or round them yourself.",
        ),
    ]
    for faulty, error, complaint in faults:
        if faulty.any():
            first = int(faulty.argmax())
            raise error(f"{place(first)} {complaint.format(array[first].item())}")
    require_at_most(array.sum(dtype=float), MAX_TOTAL, "events in all", "Use a coarser unit.")
    return array.astype(np.int64)


def _as_number(value: object, place: Callable[[int], str], position: int) -> float:
    try:
        return np.nan if value is None else float(value)  # type: ignore[arg-type]
    except OverflowError:
        return np.inf
    except TypeError, ValueError:
        raise InputError(
            f"{place(position)} is {value!r}, not a number. Counts must be whole numbers."
        ) from None


def sum_by(positions: np.ndarray, counts: np.ndarray, size: int) -> np.ndarray:
    """Add up counts by position. MAX_TOTAL keeps the floating-point sums exact."""
    return np.bincount(positions, counts, size).astype(np.int64)


def read_only(array: np.ndarray) -> np.ndarray:
    """Lock an array that an immutable object hands out."""
    array.flags.writeable = False
    return array
