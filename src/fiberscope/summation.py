"""Compiled sums that do not depend on the order of their terms."""

from fiberscope.compiling import inlined


@inlined
def add_exactly(total: float, lost: float, term: float) -> tuple[float, float]:
    """Add a term, and collect the rounding error in `lost` (Knuth's two-sum).

    Without it the order of the edges would show in the result, and a quantity that is constant on
    a large fiber would seem to vary.
    """
    rounded = total + term
    taken = rounded - total
    return rounded, lost + ((total - (rounded - taken)) + (term - taken))
