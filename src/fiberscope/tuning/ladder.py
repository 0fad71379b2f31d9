"""When a chain is tempered, and how its ladder is built and tuned.

Tables lie in separate basins when a change of support has to pass through extra edges that each
cost much. That cost is −θ, which every chain measures in warm-up, and at the power β it is about
βθ. So θ says both whether a ladder is needed and how hot it must reach.
"""

import math
from collections.abc import Sequence

import numpy as np

from fiberscope.kernels.chain import Chain
from fiberscope.kernels.rungs import HOTTER
from fiberscope.model import Model
from fiberscope.tuning import constants as tuned
from fiberscope.tuning.tilt import stray_tilt


def has_basins(model: Model, theta: float) -> bool:
    """Whether a model on which a chain has tuned this θ can have separate basins."""
    n_edges = model.residual.n_edges
    if not n_edges or model.is_uniform:
        return False
    return theta - stray_tilt(model) < tuned.STEEP_TILT + tuned.STEEP_TILT_PER_LOG * math.log(
        max(n_edges / tuned.STEEP_TILT_EDGES, 1)
    )


def steepest_tilt(model: Model, thetas: Sequence[float]) -> float:
    """Return the θ to plan a ladder for. One steep basin shows that the model has them.

    With degrees held, a heavy node's edges may have no cheap way out even where θ is mild.
    """
    residual, theta = model.residual, min(thetas)
    if residual.degrees is None or not 0 < (residual.n_edges or 0) <= tuned.FEW_SHARED_EDGES:
        return theta
    heaviest = max(map(np.max, map(np.divide, residual.strengths, residual.degrees, strict=True)))
    return min(theta, stray_tilt(model) - float(heaviest))


def plan_rungs(model: Model, theta: float, effort: int) -> int:
    """Return the rungs that a chain needs: 1 without basins, and also if it would need too many."""
    if not has_basins(model, theta):
        return 1
    n_edges = model.residual.n_edges or 0
    spread = math.sqrt(n_edges / 2) * math.log((stray_tilt(model) - theta) / tuned.HOTTEST_COST)
    n_rungs = 1 + math.ceil(tuned.RUNGS_PER_SPREAD * spread)
    fits = n_rungs <= tuned.MOST_RUNGS and n_rungs**2 * n_edges <= effort * tuned.LARGEST_LADDER
    return n_rungs if fits else 1


def enough_rungs(chains: Sequence[Chain]) -> int:
    """Return the rungs that ladders need by their swap rates, which is at most what they have."""
    n_rungs, barriers = chains[0].rungs.size, [_barrier(chain) for chain in chains]
    if any(barrier is None for barrier in barriers):
        return n_rungs
    height = max(barrier[-1] for barrier in barriers if barrier is not None)
    # Swap rates know nothing of a basin that has not been found, so powers at most halve.
    halvings = -math.log2(chains[0].powers[-1])
    return min(1 + math.ceil(max(1 + height / tuned.MOST_REFUSED, halvings)), n_rungs)


def _barrier(chain: Chain) -> np.ndarray | None:
    """Return the running sum of the shares of swaps refused, if enough were offered to tell."""
    pairs = chain.rungs[:-1]
    if pairs["offers"].min() < tuned.TELLING_OFFERS:
        return None
    return np.append(0, (1 - pairs["swaps"] / (pairs["offers"] + 1)).cumsum())


def guess_trip_work(n_rungs: int, n_edges: int) -> float:
    """Return the hot rungs' work for one round trip, if no rung holds the replicas up."""
    return (
        tuned.SCANS_PER_TRIP_AND_RUNG * n_rungs * (n_rungs - 1) * tuned.TURN_WORK_PER_EDGE * n_edges
    )


def build_ladder(chain: Chain, n_rungs: int, theta: float) -> None:
    """Give a chain hotter replicas of its table, at powers that suit a model with this θ."""
    own_theta = chain.theta
    chain.choose_rungs(np.zeros(n_rungs, int))
    chain.set_counts(0, 0, HOTTER)
    chain.set_sigma(tuned.RUNG_SIGMA, HOTTER)
    chain.set_bridges(chain.rhos, min(chain.kernel.cap or tuned.RUNG_CAP, tuned.RUNG_CAP))
    stray = stray_tilt(chain.problem.model)
    powers, flat = (
        np.geomspace(1, tuned.HOTTEST_COST / (stray - theta), n_rungs),
        stray or tuned.FLAT_TILT,
    )
    chain.set_law([own_theta, *(flat + powers[1:] * (theta - flat))], powers)


def balance_ladder(chain: Chain, n_rungs: int, cold_step_work: float, hot_work: float) -> None:
    """Space the powers for equal swap rates, and set how many steps each rung takes in a scan.

    `hot_work` is the work of all hot rungs together, as a multiple of the coldest's.
    """
    if (barrier := _barrier(chain)) is not None:
        even = np.linspace(0, barrier[-1], n_rungs)
        powers = np.exp(np.interp(even, barrier, np.log(chain.powers)))
        thetas = np.interp(even, barrier, chain.thetas)
        if n_rungs < barrier.size:
            chain.choose_rungs(np.linspace(0, barrier.size - 1, n_rungs).round().astype(int))
        chain.set_law(thetas, powers)
    hot = chain.walks[HOTTER]
    step_work = (hot["work"] + tuned.STEP_WORK_GUESS) / (hot["steps"] + 1)
    steps = np.rint(tuned.TURN_WORK_PER_EDGE * chain.problem.n_edges / step_work).clip(1)
    cold_steps = max(1, round(float(steps @ step_work) / hot_work / cold_step_work))
    chain.set_scan_steps([cold_steps, *steps])
