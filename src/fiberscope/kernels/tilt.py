"""Tuning θ, the tilt that keeps the line kernel's auxiliary chain around the fiber.

θ never affects the law on the fiber, so each chain tunes its own, and by step counts alone.
"""

from typing import NamedTuple

import numpy as np

from fiberscope.kernels.state import DISTANCE_REACH, LAND, ROAM
from fiberscope.kernels.walker import Walker
from fiberscope.limits import MAX_STEPS

DISTANCES = np.arange(-DISTANCE_REACH, DISTANCE_REACH + 1)
MAX_BLOCKS = 150
# When E is the least or greatest possible, Δ cannot average 0. Aiming just off the fiber keeps θ
# bounded, and the chain leaving.
ONE_SIDED_AIM = 0.75


class Spread(NamedTuple):
    """Where a run of substeps lay in Δ."""

    on_fiber: float
    mean: float
    variance: float

    @classmethod
    def of(cls, counts: np.ndarray) -> "Spread":
        shares = counts / max(counts.sum(), 1)
        mean = float(shares @ DISTANCES)
        return cls(shares[DISTANCE_REACH], mean, float(shares @ (DISTANCES - mean) ** 2))

    @property
    def is_near(self) -> bool:
        return 0.02 < self.on_fiber < 0.95


def sweep_work(walker: Walker) -> int:
    """Return the work in which the line kernel touches each edge about once."""
    return 8 * int(walker.state.table.header["n_edges"]) + 2000


def settle(walker: Walker, blocks: int, most_blocks: int = MAX_BLOCKS) -> bool:
    """Roam and tune θ until `blocks` sweeps have been spent near the fiber, then land.

    Return whether it landed. If it did not, a walker that began on the fiber is put back there.
    """
    fewest, most = walker.problem.edge_range
    if not walker.walk["holds_edges"] or fewest == most:
        walker.run(MAX_STEPS, ROAM, blocks * sweep_work(walker))
        return True
    refuge = walker.table() if walker.excess == 0 else None
    tuner, sweep = _Tuner(walker), sweep_work(walker)
    for _ in range(most_blocks):
        before, excess_before = walker.tally["distances"].copy(), int(walker.walk["excess_sum"])
        walker.run(MAX_STEPS, ROAM, sweep)
        counts = walker.tally["distances"] - before
        mean = (int(walker.walk["excess_sum"]) - excess_before) / counts.sum()
        blocks -= tuner.update(counts, mean)
        if blocks == 0:
            break
    walker.run(MAX_STEPS, LAND, 20 * sweep)
    if walker.excess == 0:
        return True
    if refuge is not None:
        walker.load(refuge)
    return False


def retune(walker: Walker) -> None:
    """Correct θ from the substeps that the tally holds, roaming only if they strayed."""
    spread = Spread.of(walker.tally["distances"])
    if not spread.is_near or 20 * walker.tally["timeouts"] > walker.tally["departures"]:
        settle(walker, blocks=4)
    elif spread.variance > 4:
        walker.set_law(walker.theta - spread.mean / spread.variance, walker.power)


class _Tuner:
    """Newton steps near the fiber; away from it, steps that double to a bracket and then halve."""

    def __init__(self, walker: Walker) -> None:
        self.walker, self.origin = walker, walker.theta
        self.seen_below = self.seen_above = self.bracketed = False
        self.stride, self.streak, self.error = 0.0, 0, 0.0
        # No change of one edge costs more than moving a whole strength does.
        self.bound = (50.0 + 30.0 * walker.problem.residual.row_sums.max()) * max(walker.power, 1)

    def update(self, counts: np.ndarray, mean: float) -> bool:
        """Move θ after a block of substeps; return whether there is little left to gain."""
        self.seen_below |= bool(counts[:DISTANCE_REACH].any())
        self.seen_above |= bool(counts[DISTANCE_REACH + 1 :].any())
        if not (self.seen_below or self.seen_above):
            return self._probe()
        error = mean - ONE_SIDED_AIM * (self.seen_above - self.seen_below)
        spread = Spread.of(counts)
        if spread.is_near:
            self.stride, self.bracketed = 0.0, False
            self._set(self.walker.theta - 0.5 * error / max(spread.variance, 0.5, abs(error)))
        else:
            self._set(self.walker.theta - np.sign(error) * self._next_stride(error))
        self.error = error
        return spread.is_near

    def _probe(self) -> bool:
        """Try ever stronger tilts of either sign on a chain that has never left the fiber."""
        self.stride = min(max(1.0, 2 * self.stride), 2 * self.bound)
        self.streak += 1
        self._set(self.origin + self.stride * (-1) ** self.streak)
        if self.stride < 2 * self.bound:
            return False
        self._set(self.origin)
        return True

    def _next_stride(self, error: float) -> float:
        if self.stride == 0:
            self.streak = 0
            self.stride = min(max(abs(error) * self.walker.walk["stiffness"], 0.5), 32.0)
        elif error * self.error <= 0:
            self.stride, self.streak, self.bracketed = self.stride / 2, 0, True
        elif abs(error) < 0.8 * abs(self.error):
            return 0.0  # Δ is on its way: a further push would overshoot
        else:
            self.streak += 1
            self.stride *= 0.5 if self.bracketed and self.streak < 3 else 2.0
        self.stride = min(max(self.stride, 0.25), self.bound)
        return self.stride

    def _set(self, theta: float) -> None:
        self.walker.set_law(max(-self.bound, min(theta, self.bound)), self.walker.power)
