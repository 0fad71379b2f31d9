"""When a chain is tempered, and how its ladder is built and tuned.

Tables lie in separate basins when a change of support has to pass through extra edges that each
cost much. That cost is −θ, which every chain measures in warm-up, and at the power β it is about
βθ. So θ says both whether a ladder is needed and how hot it must reach. None of the numbers here
affects the law on the coldest rung.
"""

import math
from collections.abc import Sequence

import numpy as np

from fiberscope.kernels.walker import Walker
from fiberscope.model import Model

# Chains cross barriers by themselves while an edge costs less than this. Larger tables have more
# ways across, and a lower θ from their size alone, so past 30 edges the mark moves.
STEEP_TILT, STEEP_TILT_PER_LOG = -7.0, -1.5
HOTTEST_COST = 4.0  # of an edge, on the last rung
FLAT_TILT = -2.0  # a first guess at θ as β goes to 0
# Energy spreads by about √(E/2)/β. With these many rungs about half of the swaps are accepted.
RUNGS_PER_SPREAD, MOST_REFUSED = 0.8, 0.5
# A round trip takes work in proportion to rungs² × edges. Past this, a run's budget buys too few.
LARGEST_LADDER, MOST_RUNGS = 400_000, 128
# A rung's table changes basin with each swap, so θ is often wrong for it. Its bridges are kept
# short, since one that is undone has only wasted its work.
RUNG_SIGMA, RUNG_CAP = 1.5, 1000
TURN_WORK_PER_EDGE = 12  # a hot rung's turn is one and a half sweeps
STEP_WORK_GUESS, SCANS_PER_TRIP_AND_RUNG = 100, 8
TELLING_OFFERS = 12


def has_basins(model: Model, theta: float) -> bool:
    """Whether a model on which a chain has tuned this θ can have separate basins."""
    n_edges = model.residual.n_edges
    if not n_edges or model.law.is_uniform:
        return False
    return theta < STEEP_TILT + STEEP_TILT_PER_LOG * math.log(max(n_edges / 30, 1))


def plan_rungs(model: Model, theta: float, effort: int) -> int:
    """Return the rungs that a chain needs: 1 without basins, and also if it would need too many."""
    if not has_basins(model, theta):
        return 1
    n_edges = model.residual.n_edges or 0
    spread = math.sqrt(n_edges / 2) * math.log(-theta / HOTTEST_COST)
    n_rungs = 1 + math.ceil(RUNGS_PER_SPREAD * spread)
    fits = n_rungs <= MOST_RUNGS and n_rungs**2 * n_edges <= effort * LARGEST_LADDER
    return n_rungs if fits else 1


def enough_rungs(walkers: Sequence[Walker]) -> int:
    """Return the rungs that ladders need by their swap rates, which is at most what they have."""
    n_rungs, barriers = walkers[0].rungs.size, [_barrier(walker) for walker in walkers]
    if any(barrier is None for barrier in barriers):
        return n_rungs
    height = max(barrier[-1] for barrier in barriers if barrier is not None)
    # Swap rates know nothing of a basin that has not been found, so powers at most halve.
    halvings = -math.log2(walkers[0].walks["power"][-1])
    return min(1 + math.ceil(max(1 + height / MOST_REFUSED, halvings)), n_rungs)


def _barrier(walker: Walker) -> np.ndarray | None:
    """Return the running sum of the shares of swaps refused, if enough were offered to tell."""
    pairs = walker.rungs[:-1]
    if pairs["offers"].min() < TELLING_OFFERS:
        return None
    return np.append(0, (1 - pairs["swaps"] / (pairs["offers"] + 1)).cumsum())


def guess_trip_work(n_rungs: int, n_edges: int) -> float:
    """Return the hot rungs' work for one round trip, if no rung holds the replicas up."""
    return SCANS_PER_TRIP_AND_RUNG * n_rungs * (n_rungs - 1) * TURN_WORK_PER_EDGE * n_edges


def build_ladder(walker: Walker, n_rungs: int, theta: float) -> None:
    """Give a walker hotter replicas of its table, at powers that suit a model with this θ."""
    own_theta = walker.theta
    walker.choose_rungs(np.zeros(n_rungs, int))
    walker.walks["steps"][1:] = walker.walks["work"][1:] = 0
    walker.set_spread(RUNG_SIGMA, slice(1, None))
    walker.walks["cap"] = min(walker.walk["cap"], RUNG_CAP)
    powers = np.geomspace(1, HOTTEST_COST / -theta, n_rungs)
    walker.set_law([own_theta, *(FLAT_TILT + powers[1:] * (theta - FLAT_TILT))], powers)


def balance_ladder(walker: Walker, n_rungs: int, cold_step_work: float, hot_work: float) -> None:
    """Space the powers for equal swap rates, and set how many steps each rung takes in a scan.

    `hot_work` is the work of all hot rungs together, as a multiple of the coldest's.
    """
    if (barrier := _barrier(walker)) is not None:
        even, old = np.linspace(0, barrier[-1], n_rungs), walker.walks
        powers = np.exp(np.interp(even, barrier, np.log(old["power"])))
        thetas = np.interp(even, barrier, old["theta"])
        if n_rungs < barrier.size:
            walker.choose_rungs(np.linspace(0, barrier.size - 1, n_rungs).round().astype(int))
        walker.set_law(thetas, powers)
    rungs, walks = walker.rungs, walker.walks
    turn_work = TURN_WORK_PER_EDGE * int(walker.walk["target"])
    step_work = (walks["work"][1:] + STEP_WORK_GUESS) / (walks["steps"][1:] + 1)
    rungs["scan_steps"][1:] = np.rint(turn_work / step_work).clip(1)
    scan_work = float(rungs["scan_steps"][1:] @ step_work)
    rungs["scan_steps"][0] = max(1, round(scan_work / hot_work / cold_step_work))
