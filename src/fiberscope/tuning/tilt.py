"""Tuning θ, the tilt that keeps the line kernel's auxiliary chain around the fiber.

θ never affects the law on the fiber, so each chain tunes its own, and by step counts alone.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fiberscope.kernels.chain import Chain
from fiberscope.kernels.frame import Draws
from fiberscope.kernels.settings import DEGREE_CAP
from fiberscope.kernels.state import DISTANCE_REACH, LAND, ROAM
from fiberscope.limits import MAX_STEPS
from fiberscope.model import Model
from fiberscope.tuning import constants as tuned

DISTANCES = np.arange(-DISTANCE_REACH, DISTANCE_REACH + 1)


class Drift(NamedTuple):
    """What some substeps say of θ."""

    mean: float  # of Δ
    imbalance: float  # log(edges gained/edges lost), undone ones included


def sweep_work(chain: Chain) -> int:
    """Return the work in which the line kernel touches each edge about once."""
    return tuned.SWEEP_WORK_PER_EDGE * chain.n_edges + tuned.SWEEP_OVERHEAD


def settle(
    chain: Chain,
    blocks: int = tuned.FIRST_BLOCKS,
    most_blocks: int = tuned.MOST_BLOCKS,
    adjust: Callable[[], bool] | None = None,
) -> None:
    """Roam and tune θ until `blocks` sweeps have been spent near the fiber, then land.

    A chain that began on the fiber and does not land is put back there. `adjust` may change the law
    after each block, which counts only if it returns True.
    """
    fewest, most = chain.problem.excess_range
    if chain.problem.holds_edges and fewest < most and not chain.problem.holds_degrees:
        return _settle_edges(chain, blocks, most_blocks, adjust or (lambda: True))
    if not (adjust or chain.problem.holds_degrees):
        return chain.run(MAX_STEPS, ROAM, blocks * sweep_work(chain))
    for _ in range(most_blocks):
        _step_a_block(chain)
        blocks -= adjust is None or adjust()
        if blocks <= 0:
            break


def _step_a_block(chain: Chain) -> None:
    """Take exact steps. Roaming would scatter stray degrees that may never meet again."""
    if not chain.problem.holds_degrees:
        return chain.run(MAX_STEPS, ROAM, sweep_work(chain))
    chain.set_law(chain.theta or stray_tilt(chain.problem.model), chain.power)
    for _ in range(tuned.DEGREE_SWEEPS):
        chain.clear_drift()
        chain.run(MAX_STEPS, work=sweep_work(chain))
        chain.finish_step()
        follow(chain)


def stray_tilt(model: Model) -> float:
    """Return the θ that held degrees need even if no table weighs more than another."""
    if not model.constraints.holds_degrees:
        return 0.0
    places = tuned.STRAY_TILT_PER_LOG * math.log(max(model.residual.n_edges or 0, 2))
    return max(places, -math.log(DEGREE_CAP))


def _settle_edges(chain: Chain, blocks: int, most_blocks: int, adjust: Callable[[], bool]) -> None:
    refuge = chain.table() if chain.excess == 0 else None
    is_leashed = refuge is not None and has_room(chain)
    tuner = _LeashedTuner(chain) if is_leashed else _Tuner(chain)
    leash = math.ceil(tuned.LEASH_SIGMAS * chain.sigma) if is_leashed else 0
    sweep = min(sweep_work(chain), tuned.LONGEST_BLOCK)
    chain.clear_drift()
    for _ in range(most_blocks):
        before = chain.tally["distances"].copy()
        _roam_a_block(chain, sweep, leash)
        blocks -= tuner.update(chain.tally["distances"] - before, _take_drift(chain)) & adjust()
        if blocks <= 0 and tuner.is_landing:
            break
    chain.run(MAX_STEPS, LAND, tuned.LANDING_BLOCKS * sweep, leash)
    if chain.excess != 0 and refuge is not None:
        chain.load(refuge)


def _roam_a_block(chain: Chain, sweep: int, leash: int) -> None:
    """Roam for a sweep or, at the model's own law, for longer if a small table's E seldom changes.

    A block that ends before E has had time to change says that θ is wrong, whatever it is.
    """
    for _ in range(max(tuned.PATIENT_BLOCK // sweep, 1) if chain.power == 1 else 1):
        chain.run(MAX_STEPS, ROAM, sweep, leash)
        sums = chain.drift[0]
        if min(sums["gained"], sums["lost"]) >= tuned.TELLING_CHANGES:
            return


def _take_drift(chain: Chain) -> Drift:
    sums = chain.drift[0]
    chain.clear_drift()
    gained, lost = (int(sums[name]) + tuned.TELLING_CHANGES for name in ("gained", "lost"))
    return Drift(float(sums["excess_sum"] / max(sums["excess_count"], 1)), math.log(gained / lost))


def follow(chain: Chain) -> None:
    """Nudge θ after a stretch of warm-up, to keep up with a table that is still relaxing."""
    tuner = _Tuner(chain)
    is_scarce = chain.theta < tuned.SCARCE_THETA and not tuner.is_roomy
    if chain.is_tempered or is_scarce or chain.problem.holds_degrees:
        _follow_scarce_edges(chain)
    drift = _take_drift(chain)
    if tuner.is_roomy and not chain.is_tempered:
        push = max(1, tuned.PUSH_PER_THETA * abs(chain.theta)) * drift.imbalance
        tuner.set(chain.theta - tuned.FOLLOWING_GAIN * (drift.mean / tuner.sigma**2 + push))


def _follow_scarce_edges(chain: Chain) -> None:
    """Aim each rung at a share of time above the fiber, since Δ may have no room to balance."""
    sums, thetas, model = chain.drift, chain.thetas, chain.problem.model
    error = (sums["above"] - tuned.SHARE_ABOVE * sums["bridging"]) / (
        sums["bridging"] + tuned.PRIOR_SUBSTEPS
    )
    thetas -= np.maximum(tuned.SCARCE_STRIDE, tuned.SCARCE_STRIDE_PER_THETA * abs(thetas)) * error
    if model.is_uniform and not sums["above"][0]:  # no energy lies in wait, so it may hurry
        steepest = stray_tilt(model) - math.log(max(model.total, 1)) - tuned.FLAT_THETA_SLACK
        thetas = np.maximum(thetas, steepest)
    # Where no θ brings bridges back, they must leave time for the moves inside the fiber.
    is_wasteful = sums["undone"] > tuned.MOST_UNDONE * (sums["excess_count"] + tuned.PRIOR_SUBSTEPS)
    rhos = chain.rhos * np.where(is_wasteful, tuned.RHO_DOWN, tuned.RHO_UP)
    most = chain.kernel.rho
    if chain.problem.holds_degrees:
        most *= max(
            min(tuned.BRIDGED_EDGES / max(chain.problem.n_edges, 1), 1), tuned.LEAST_BRIDGED
        )
    chain.set_bridges(np.minimum(np.maximum(rhos, tuned.LEAST_RHO), most))
    chain.set_law(np.minimum(thetas, -tuned.LEAST_PULL * chain.problem.holds_degrees), chain.powers)


def retune(chain: Chain) -> None:
    """Tune θ afresh if the substeps in the tally strayed from the fiber. The table is kept."""
    counts = chain.tally["distances"]
    if chain.problem.holds_degrees:
        return  # `follow` has kept it in tune
    if not _Tuner(chain).is_near(counts, float(counts @ DISTANCES / max(counts.sum(), 1))):
        # Roaming does not follow the law, and can leave a deep basin for a shallow one.
        table = chain.table()
        settle(chain, tuned.RETUNING_BLOCKS)
        chain.load(table)


def retune_for_new_law(chain: Chain) -> None:
    """Try θ under a law that has just changed, and tune it afresh if need be."""
    steps, table = chain.steps, chain.table()
    chain.clear_tally()
    chain.run(MAX_STEPS, work=tuned.RETUNING_BLOCKS * sweep_work(chain))
    chain.load(table)
    retune(chain)
    chain.set_counts(steps)


def retune_within_means(chain: Chain, thin: int, point_work: int) -> None:
    """Retune θ, unless points `thin` apart then cost far more than was planned.

    Among basins, a tilt that gets the chain to leave can also keep it from coming back.
    """
    steps, theta, table = chain.steps, chain.theta, chain.table()
    retune(chain)
    if chain.theta != theta:
        goal = chain.steps + tuned.TRIAL_POINTS * thin
        chain.run(goal - chain.steps, work=tuned.TRIAL_SLACK * tuned.TRIAL_POINTS * point_work)
        if chain.steps < goal:
            chain.load(table)
            chain.set_law(theta, 1.0)
    chain.set_counts(steps)


def draw_and_follow(chain: Chain, due: np.ndarray, point_work: int) -> Iterator[Draws]:
    """Yield the tables at the due steps, and nudge θ each time enough work has been done.

    Work sets the pace, since the steps of a table that has relaxed away from its θ all but stop.
    """
    interval = max(tuned.NUDGE_WORK, point_work)
    while due.size:
        next_nudge = (chain.work // interval + 1) * interval
        for tables in chain.draw(due, next_nudge):
            due = due[tables.starts.size - 1 :]
            yield tables
        if chain.work >= next_nudge:
            chain.finish_step()
            follow(chain)


def has_room(chain: Chain) -> bool:
    """Whether Δ has room on both sides, so that the potential alone sets its spread, at about σ."""
    fewest, most = chain.problem.excess_range
    return chain.problem.holds_edges and min(-fewest, most) > tuned.ROOMY_SIGMAS * chain.sigma


class _Tuner:
    """Newton steps near the fiber; away from it, strides that double to a bracket, then halve."""

    def __init__(self, chain: Chain) -> None:
        self.chain, self.origin = chain, chain.theta
        self.seen_below = self.seen_above = self.bracketed = False
        self.is_landing = True
        self.stride, self.streak, self.error = 0.0, 0, 0.0
        self.sigma, self.is_roomy = chain.sigma, has_room(chain)
        problem = chain.problem
        events = 0 if problem.model.is_uniform else problem.residual.row_sums.max(initial=0)
        each = tuned.THETA_BOUND_PER_EVENT + (abs(chain.gamma) * problem.largest_cost)
        self.bound = (tuned.THETA_BOUND + each * events) * max(chain.power, 1)

    def is_near(self, counts: np.ndarray, mean: float) -> bool:
        """Whether these substeps both left the fiber and stayed within easy reach of it."""
        on_fiber = counts[DISTANCE_REACH] / max(counts.sum(), 1)
        wanders = self.is_roomy and np.count_nonzero(counts) > 2
        returns = on_fiber > tuned.LEAST_ON_FIBER or (
            wanders and abs(mean) < tuned.NEAR_SIGMAS * self.sigma
        )
        return bool(returns and on_fiber < tuned.MOST_ON_FIBER)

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
            spread = np.average((DISTANCES - drift.mean) ** 2, weights=counts)
            variance = max(
                self.sigma**2 if self.is_roomy else spread, tuned.LEAST_VARIANCE, abs(error)
            )
            self.set(self.chain.theta - tuned.NEWTON_GAIN * error / variance)
        else:
            self.set(self.chain.theta - np.sign(error) * self._next_stride(error))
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
        elif abs(error) < tuned.CLOSING_RATIO * abs(self.error):
            return self._closing_stride(error)
        else:
            self.streak += 1
            self.stride *= 0.5 if self.bracketed and self.streak < tuned.BRACKET_PATIENCE else 2.0
        return self._bounded_stride()

    def _bounded_stride(self) -> float:
        self.stride = min(max(self.stride, tuned.SHORTEST_STRIDE), self.bound)
        return self.stride

    def _read(self, counts: np.ndarray, drift: Drift) -> tuple[float, bool]:
        """Return how far Δ is from its aim, and whether that is near."""
        aim = tuned.ONE_SIDED_AIM * (self.seen_above - self.seen_below)
        return drift.mean - aim, self.is_near(counts, drift.mean)

    def _first_stride(self, error: float) -> float:
        return float(np.clip(abs(error) / self.sigma**2, *tuned.FIRST_STRIDES))

    def _closing_stride(self, error: float) -> float:
        return 0.0  # Δ is on its way: a further push would overshoot

    def set(self, theta: float) -> None:
        self.chain.set_law(max(-self.bound, min(theta, self.bound)), self.chain.power)


class _LeashedTuner(_Tuner):
    """Reads where Δ would come to rest. Unlike Δ itself, that does not lag behind θ."""

    def _read(self, counts: np.ndarray, drift: Drift) -> tuple[float, bool]:
        error = drift.mean + self.sigma**2 * drift.imbalance
        return error, abs(error) < tuned.LEASHED_NEAR_SIGMAS * self.sigma and self.is_near(
            counts, error / tuned.LEASHED_NOISE
        )

    def _first_stride(self, error: float) -> float:
        return super()._first_stride(error) * max(
            1, tuned.FIRST_STRIDE_PER_THETA * abs(self.chain.theta)
        )

    def _closing_stride(self, error: float) -> float:
        self.stride *= min(abs(error) / (abs(self.error) - abs(error)), 1)
        return self._bounded_stride()
