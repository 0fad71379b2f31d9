"""What a bridge may leave: the number of edges. Its distance, and the potential that pulls it back.

Moves keep the strengths by construction. They ask here how far the table is from the fiber, and
what a change of that distance weighs under U(Δ) = θΔ − Δ²/2σ².
"""

import math
from typing import Any

import numpy as np

from fiberscope.compiling import hot_loop, inlined
from fiberscope.kernels.state import POTENTIAL_REACH, State


@inlined
def excess(state: State) -> int:
    """Δ = E − E_target, which is 0 for every table when E is free."""
    constraint = state.walk.constraint
    return (state.table.header.n_edges - constraint.target) * constraint.holds_edges


@inlined
def excess_change(old: int, new: int) -> int:
    """Return what a cell's new count adds to Δ."""
    return int(new > 0) - int(old > 0)


@inlined
def _within(reach: int, excess: int) -> int:
    return max(-reach, min(excess, reach))


@inlined
def log_drop(potential: Any, excess: int) -> float:
    """Return the change in U when Δ falls by one from `excess`."""
    return (_within(potential.reach, excess) - 0.5) * potential.stiffness - potential.theta


@inlined
def drop(potential: Any, excess: int, by_two: bool) -> float:
    """Return the potential's factor when Δ falls from `excess` by one, or by two."""
    place = 2 * (_within(POTENTIAL_REACH, excess) + POTENTIAL_REACH) + by_two
    return potential.drops[np.uint64(place)]


@hot_loop
def tabulate_drops(potential: Any) -> None:
    """Fill the table that `drop` reads, for lines that need no logarithms."""
    factor, drops = 0.0, potential.drops
    for excess in range(-POTENTIAL_REACH, POTENTIAL_REACH + 1):
        lower = factor
        if factor == 0 or abs(excess) <= potential.reach:
            factor = math.exp(max(-300.0, min(log_drop(potential, excess), 300.0)))
        place = 2 * (excess + POTENTIAL_REACH)
        drops[place], drops[place + 1] = factor, factor * (lower or factor)
