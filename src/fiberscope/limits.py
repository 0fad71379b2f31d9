"""The stated limits (see docs/limits.md), and the check that applies them."""

from numbers import Real

from fiberscope.errors import InputError, LimitError

# The sampler packs a row, a column and an edge number into 20 + 20 + 24 bits.
MAX_NODES = 1_000_000
MAX_EDGES = 10_000_000
MAX_FIXED_PAIRS = 10_000_000
# Totals stay exact in a float64, and far from overflow in an int64.
MAX_WEIGHT = 10**12
MAX_TOTAL = 10**15
MAX_LAYERS = 10**9
MAX_COST = 10**15
MAX_CHAINS = 64
MAX_DRAWS = 10_000_000
MAX_STEPS = 10**15
LARGEST_SEED = 2**128
MAX_BRIDGE_CAP = 1_000_000
MAX_DENSE_CELLS = 100_000_000


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """Return an argument as an int, or refuse it by name."""
    if isinstance(value, bool) or not isinstance(value, Real) or value % 1 != 0:
        raise InputError(f"{name} must be a whole number, not {value!r}.")
    number = int(value)  # type: ignore[call-overload]
    if number < least:
        raise InputError(f"{name} must be at least {least:,}, not {number:,}.")
    if number > most:
        raise LimitError(f"{name} is {number:,}, past the limit of {most:,}. Use a smaller value.")
    return number


def real_number(name: str, value: object, least: float, most: float) -> float:
    """Return an argument as a float, or refuse it by name."""
    if not isinstance(value, Real) or not least <= value <= most:  # type: ignore[operator]
        raise InputError(f"{name} must be a number from {least:,} to {most:,}, not {value!r:.40}.")
    return float(value)


def require_at_most(count: float, most: int, what: str, remedy: str) -> None:
    """Refuse an input that holds more of something than its limit."""
    if count > most:
        raise LimitError(f"{count:,.0f} {what} is past the limit of {most:,}. {remedy}")
