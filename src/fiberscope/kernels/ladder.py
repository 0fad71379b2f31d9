"""When a chain is tempered, and how its ladder is built and tuned.

Tables lie in separate basins when a change of support has to pass through extra edges that each
cost much. That cost is −θ, which every chain measures in warm-up, and at the power β it is about
βθ. So θ says both whether a ladder is needed and how hot it must reach. None of the numbers here
affects the law on the coldest rung.
"""

import math

import numpy as np

from fiberscope.kernels.tilt import take_drift
from fiberscope.kernels.walker import Walker
from fiberscope.model import Model

# Chains cross barriers by themselves while an edge costs less than this. Larger tables have more
# ways across, and a lower θ from their size alone, so past 100 edges the mark moves.
STEEP_TILT, STEEP_TILT_PER_LOG = -7.0, -1.5
HOTTEST_COST = 4.0  # of an edge, on the last rung
FLAT_TILT = -2.0  # a first guess at θ as β goes to 0
# Energy spreads by about √(E/2)/β. With these many rungs about half of the swaps are accepted.
RUNGS_PER_SPREAD = 0.8
# A round trip takes work in proportion to rungs² × edges. Past this, a run's budget buys too few.
LARGEST_LADDER, MOST_RUNGS = 400_000, 128
# A rung's table changes basin with each swap, so θ is often wrong for it. Its bridges are kept
# short, since one that is undone has only wasted its work.
RUNG_SIGMA, RUNG_CAP = 1.5, 100
SHARE_ABOVE = 0.3  # of substeps: supports change through extra edges, so θ aims at these
TURN_WORK_PER_EDGE = 12  # a hot rung's turn is one and a half sweeps
STEP_WORK_GUESS, SCANS_PER_TRIP_AND_RUNG = 100, 6
TELLING_OFFERS = 30


def has_basins(model: Model, theta: float) -> bool:
    """Whether a model on which a chain has tuned this θ can have separate basins."""
    n_edges = model.residual.n_edges
    if not n_edges or model.law.is_uniform:
        return False
    return theta < STEEP_TILT + STEEP_TILT_PER_LOG * math.log(max(n_edges / 100, 1))


def plan_rungs(model: Model, theta: float, effort: int) -> int:
    """Return the rungs that a chain needs: 1 without basins, and also if it would need too many."""
    if not has_basins(model, theta):
        return 1
    n_edges = model.residual.n_edges or 0
    spread = math.sqrt(n_edges / 2) * math.log(-theta / HOTTEST_COST)
    n_rungs = 1 + math.ceil(RUNGS_PER_SPREAD * spread)
    fits = n_rungs <= MOST_RUNGS and n_rungs**2 * n_edges <= effort * LARGEST_LADDER
    return n_rungs if fits else 1


def guess_trip_work(n_rungs: int, n_edges: int) -> float:
    """Return the hot rungs' work for one round trip, if no rung holds the replicas up."""
    return SCANS_PER_TRIP_AND_RUNG * n_rungs * (n_rungs - 1) * TURN_WORK_PER_EDGE * n_edges


def build_ladder(walker: Walker, n_rungs: int, theta: float) -> None:
    """Give a walker hotter replicas of its table, at powers that suit a model with this θ."""
    own_theta = walker.theta
    walker.add_rungs(n_rungs)
    walker.set_spread(RUNG_SIGMA, slice(1, None))
    walker.walks["cap"] = min(walker.walk["cap"], RUNG_CAP)
    powers = np.geomspace(1, HOTTEST_COST / -theta, n_rungs)
    walker.set_law([own_theta, *(FLAT_TILT + powers[1:] * (theta - FLAT_TILT))], powers)


def balance_ladder(walker: Walker, cold_step_work: float, hot_work: float) -> None:
    """Space the powers for equal swap rates, and set how many steps each rung takes in a scan.

    `hot_work` is the work of all hot rungs together, as a multiple of the coldest's.
    """
    rungs, walks = walker.rungs, walker.walks
    if rungs["offers"][:-1].min() >= TELLING_OFFERS:
        barrier = np.append(0, (1 - rungs["swaps"][:-1] / (rungs["offers"][:-1] + 1)).cumsum())
        even = np.linspace(0, barrier[-1], rungs.size)
        powers = np.exp(np.interp(even, barrier, np.log(walks["power"])))
        walker.set_law(np.interp(-powers, -walks["power"], walks["theta"]), powers)
    turn_work = TURN_WORK_PER_EDGE * int(walker.walk["target"])
    step_work = (walks["work"][1:] + STEP_WORK_GUESS) / (walks["steps"][1:] + 1)
    rungs["scan_steps"][1:] = np.rint(turn_work / step_work).clip(1)
    scan_work = float(rungs["scan_steps"][1:] @ step_work)
    rungs["scan_steps"][0] = max(1, round(scan_work / hot_work / cold_step_work))


def follow_ladder(walker: Walker) -> None:
    """Nudge every rung's θ after a stretch of warm-up."""
    walks = walker.walks
    # A few substeps say little, so the error is shrunk as if some more had been on target.
    error = (walks["above"] - SHARE_ABOVE * walks["excess_count"]) / (walks["excess_count"] + 100)
    # Heavy edges differ so much in cost that only a change in proportion to θ restores balance.
    stride = np.maximum(1.5, 0.1 * abs(walks["theta"]))
    take_drift(walker)
    walker.set_law(np.minimum(walks["theta"] - stride * error, 0), walks["power"].copy())
