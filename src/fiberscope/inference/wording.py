"""How figures are written in sentences and tables."""

import math
from collections.abc import Iterable

MISSING = "–"


def figure(value: float, digits: int = 4) -> str:
    """Write a number to some significant digits, without an exponent where that reads well."""
    if math.isnan(value):
        return MISSING
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value + 0.0:.{digits}g}"


def digits_to_resolve(value: float, difference: float) -> int:
    """Return enough significant digits for a difference of this size to show in the value."""
    if not (value and difference and math.isfinite(value / difference)):
        return 4
    digits = 2 + math.ceil(math.log10(abs(value / difference)))
    return digits if 4 < digits <= 14 else 4  # a still smaller difference is only rounding


def fixed(value: float, layout: str) -> str:
    """Write a number in a given layout, or a dash if there is none."""
    return MISSING if math.isnan(value) else format(value, layout)


def probability(p: float) -> str:
    """Write a p-value. Three digits keep 0.0504 from reading as 0.05."""
    return fixed(p, ".2g" if p < 0.001 else ".3g")


def in_words(names: Iterable[str]) -> str:
    """Write 'ME', 'ME and W' or 'ME, W and B'."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str) -> str:
    """Write '1 cell' or '1,200 cells'."""
    plural = f"{noun[:-1]}ies" if noun.endswith("ry") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"
