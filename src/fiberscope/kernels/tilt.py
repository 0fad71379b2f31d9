"""Tuning θ, the tilt that keeps the line kernel's auxiliary chain around the fiber.

θ never affects the law on the fiber, so each chain tunes its own, and by step counts alone.
"""

import math
from typing import NamedTuple

import numpy as np

from fiberscope.kernels.state import DISTANCE_REACH, DRIFT_SUMS, LAND, ROAM
from fiberscope.kernels.walker import Walker
from fiberscope.limits import MAX_STEPS

DISTANCES = np.arange(-DISTANCE_REACH, DISTANCE_REACH + 1)
MAX_BLOCKS = 150
LONGEST_BLOCK = 2_000_000  # work; θ shows in Δ long before a huge table has been swept
PATIENT_BLOCK = 40_000
# When E is the least or greatest possible, Δ cannot average 0. Aiming just off the fiber keeps θ
# bounded, and the chain leaving.
ONE_SIDED_AIM = 0.75
# In units of σ. A large sparse table gains edges thousands of times faster than it can lose them,
# so one that ran far from the fiber would take longer to come back than θ takes to tune.
LEASH = 6
TELLING_CHANGES = 8  # of E, in each direction; fewer say little of θ
SHARE_ABOVE = 0.3  # of substeps: where edges are scarce, supports change through extra ones
MOST_UNDONE, LEAST_RHO = 0.5, 0.01  # of substeps; of steps


class Drift(NamedTuple):
    """What some substeps say of θ."""

    mean: float  # of Δ
    imbalance: float  # log(edges gained/edges lost), undone ones included


def sweep_work(walker: Walker) -> int:
    """Return the work in which the line kernel touches each edge about once."""
    return 8 * walker.n_edges + 2000


def settle(walker: Walker, blocks: int, most_blocks: int = MAX_BLOCKS) -> bool:
    """Roam and tune θ until `blocks` sweeps have been spent near the fiber, then land.

    Return whether it landed. If it did not, a walker that began on the fiber is put back there.
    """
    fewest, most = walker.problem.edge_range
    if not walker.walk["holds_edges"] or fewest == most:
        walker.run(MAX_STEPS, ROAM, blocks * sweep_work(walker))
        return True
    refuge = walker.table() if walker.excess == 0 else None
    is_leashed = refuge is not None and _is_roomy(walker)
    tuner = _LeashedTuner(walker) if is_leashed else _Tuner(walker)
    walker.walk["leash"] = math.ceil(LEASH * tuner.sigma) if is_leashed else 0
    sweep = min(sweep_work(walker), LONGEST_BLOCK)
    take_drift(walker)
    for _ in range(most_blocks):
        before = walker.tally["distances"].copy()
        _roam_a_block(walker, sweep)
        blocks -= tuner.update(walker.tally["distances"] - before, take_drift(walker))
        if blocks <= 0 and tuner.is_landing:
            break
    walker.run(MAX_STEPS, LAND, 20 * sweep)
    walker.walk["leash"] = 0
    if walker.excess == 0:
        return True
    if refuge is not None:
        walker.load(refuge)
    return False


def _roam_a_block(walker: Walker, sweep: int) -> None:
    """Roam for a sweep or, at the model's own law, for longer if a small table's E seldom changes.

    A block that ends before E has had time to change says that θ is wrong, whatever it is.
    """
    walk = walker.walk
    for _ in range(max(PATIENT_BLOCK // sweep, 1) if walker.power == 1 else 1):
        walker.run(MAX_STEPS, ROAM, sweep)
        if min(walk["gained"], walk["lost"]) >= TELLING_CHANGES:
            return


def take_drift(walker: Walker) -> Drift:
    """Return the drift over the substeps since the last call."""
    walk = walker.walk
    gained, lost = int(walk["gained"]), int(walk["lost"])
    drift = Drift(
        float(walk["excess_sum"] / max(walk["excess_count"], 1)),
        math.log((gained + TELLING_CHANGES) / (lost + TELLING_CHANGES)),
    )
    for name in DRIFT_SUMS:
        walker.walks[name] = 0
    return drift


def follow(walker: Walker) -> None:
    """Nudge θ after a stretch of warm-up, to keep up with a table that is still relaxing."""
    tuner = _Tuner(walker)
    if walker.is_tempered or (walker.theta < -1 and not tuner.is_roomy):
        _follow_scarce_edges(walker)
    drift = take_drift(walker)
    if tuner.is_roomy and not walker.is_tempered:
        # Heavy edges differ so much in cost that only a change in proportion to θ restores balance.
        push = max(1, 0.15 * abs(walker.theta)) * drift.imbalance
        tuner.set(walker.theta - 0.4 * (drift.mean / tuner.sigma**2 + push))


def _follow_scarce_edges(walker: Walker) -> None:
    """Aim each rung at a share of time above the fiber, since Δ may have no room to balance."""
    walks = walker.walks
    # A few substeps say little, so the shares are shrunk as if some more had been on target.
    error = (walks["above"] - SHARE_ABOVE * walks["bridging"]) / (walks["bridging"] + 100)
    theta = walks["theta"] - np.maximum(1.5, 0.1 * abs(walks["theta"])) * error
    if walker.problem.model.law.is_uniform and not walker.walk["above"]:
        # No energy lies in wait, and no edge is worth more than its number of weights.
        theta = np.maximum(theta, -math.log(walker.problem.model.total) - 2)
    # Where no θ brings bridges back, they must leave time for the moves inside the fiber.
    is_wasteful = walks["undone"] > MOST_UNDONE * (walks["excess_count"] + 100)
    rho = walks["rho"] * np.where(is_wasteful, 0.5, 1.1)
    walks["rho"] = np.minimum(np.maximum(rho, LEAST_RHO), walker.kernel.rho)
    walker.set_law(np.minimum(theta, 0), walks["power"].copy())


def retune(walker: Walker) -> None:
    """Tune θ afresh if the substeps in the tally strayed from the fiber. The table is kept."""
    counts, tuner = walker.tally["distances"], _Tuner(walker)
    mean = float(counts @ DISTANCES / max(counts.sum(), 1))
    if not tuner.is_near(counts, mean):
        # Roaming does not follow the law, and can leave a deep basin for a shallow one.
        table = walker.table()
        settle(walker, blocks=4)
        walker.load(table)


def _sigma(walker: Walker) -> float:
    return math.pow(walker.walk["stiffness"] or 1, -0.5)


def _is_roomy(walker: Walker) -> bool:
    """Whether Δ has room on both sides, so that the potential alone sets its spread, at about σ."""
    fewest, most = walker.problem.edge_range
    target = int(walker.walk["target"])
    room = min(target - fewest, most - target)
    return bool(walker.walk["holds_edges"]) and room > 8 * _sigma(walker)


class _Tuner:
    """Newton steps near the fiber; away from it, strides that double to a bracket, then halve."""

    def __init__(self, walker: Walker) -> None:
        self.walker, self.origin = walker, walker.theta
        self.seen_below = self.seen_above = self.bracketed = False
        self.is_landing = True
        self.stride, self.streak, self.error = 0.0, 0, 0.0
        self.sigma, self.is_roomy = _sigma(walker), _is_roomy(walker)
        # No change of one edge costs more than moving a whole strength does.
        strongest = walker.problem.residual.row_sums.max(initial=0)
        self.bound = 50.0 + 30.0 * strongest * (not walker.problem.model.law.is_uniform)
        self.bound *= max(walker.power, 1)

    def is_near(self, counts: np.ndarray, mean: float) -> bool:
        """Whether these substeps both left the fiber and stayed within easy reach of it."""
        on_fiber = counts[DISTANCE_REACH] / max(counts.sum(), 1)
        moves = np.count_nonzero(counts) > 2
        within_reach = on_fiber > 0.02 or (self.is_roomy and moves and abs(mean) < 2 * self.sigma)
        return bool(within_reach and on_fiber < 0.95)

    def update(self, counts: np.ndarray, drift: Drift) -> bool:
        """Move θ after a block of substeps; return whether there is little left to gain."""
        self.seen_below |= bool(counts[:DISTANCE_REACH].any())
        self.seen_above |= bool(counts[DISTANCE_REACH + 1 :].any())
        if not (self.seen_below or self.seen_above):
            return self._probe()
        self.is_landing = bool(counts[DISTANCE_REACH])
        error, near = self._read(counts, drift)
        if near:
            self.stride, self.bracketed = 0.0, False
            variance = (
                self.sigma**2
                if self.is_roomy
                else np.average((DISTANCES - drift.mean) ** 2, weights=counts)
            )
            self.set(self.walker.theta - 0.5 * error / max(variance, 0.5, abs(error)))
        else:
            self.set(self.walker.theta - np.sign(error) * self._next_stride(error))
        self.error = error
        return near

    def _probe(self) -> bool:
        """Try ever stronger tilts of either sign on a chain that has never left the fiber."""
        self.stride = min(max(1.0, 2 * self.stride), 2 * self.bound)
        self.streak += 1
        self.set(self.origin + self.stride * (-1) ** self.streak)
        if self.stride < 2 * self.bound:
            return False
        self.set(self.origin)
        return True

    def _next_stride(self, error: float) -> float:
        if self.stride == 0:
            self.stride, self.streak = self._first_stride(error), 0
        elif error * self.error <= 0:
            self.stride, self.streak, self.bracketed = self.stride / 2, 0, True
        elif abs(error) < 0.8 * abs(self.error):
            return self._closing_stride(error)
        else:
            self.streak += 1
            self.stride *= 0.5 if self.bracketed and self.streak < 3 else 2.0
        return self._bounded_stride()

    def _bounded_stride(self) -> float:
        self.stride = min(max(self.stride, 0.25), self.bound)
        return self.stride

    def _read(self, counts: np.ndarray, drift: Drift) -> tuple[float, bool]:
        """Return how far Δ is from its aim, and whether that is near."""
        aim = ONE_SIDED_AIM * (self.seen_above - self.seen_below)
        return drift.mean - aim, self.is_near(counts, drift.mean)

    def _first_stride(self, error: float) -> float:
        return min(max(abs(error) / self.sigma**2, 0.5), 32.0)

    def _closing_stride(self, error: float) -> float:
        return 0.0  # Δ is on its way: a further push would overshoot

    def set(self, theta: float) -> None:
        self.walker.set_law(max(-self.bound, min(theta, self.bound)), self.walker.power)


class _LeashedTuner(_Tuner):
    """Reads where Δ would come to rest. Unlike Δ itself, that does not lag behind θ."""

    def _read(self, counts: np.ndarray, drift: Drift) -> tuple[float, bool]:
        error = drift.mean + self.sigma**2 * drift.imbalance
        return error, abs(error) < 3 * self.sigma and self.is_near(counts, error / 1.5)

    def _first_stride(self, error: float) -> float:
        return super()._first_stride(error) * max(1, 0.03 * abs(self.walker.theta))

    def _closing_stride(self, error: float) -> float:
        self.stride *= min(abs(error) / (abs(self.error) - abs(error)), 1)
        return self._bounded_stride()
