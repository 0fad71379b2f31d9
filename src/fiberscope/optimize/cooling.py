"""The search's cooling schedule (after Kirkpatrick, Gelatt & Vecchi 1983)."""

import math

import numpy as np

from fiberscope.model import Model
from fiberscope.optimize.plan import MAX_POWER, expected_edges
from fiberscope.tuning.annealing import Level

# A chill is a power of π times the model's `energy_scale`, so one schedule suits all weights.
WARM, COLD = 14.0, 200.0
WARM_IN, TAIL = (1.0, 2.5, 6.0), (500.0, 1500.0, 5000.0)
MELT_SWEEPS = 4
COST_SAMPLE = 512


def energy_scale(model: Model) -> float:
    """Return the energy released by splitting a typical edge in two, or by moving half of it."""
    half = max(min(math.ceil(model.total / expected_edges(model) / 2), model.law.ceiling // 2), 1)
    splitting = model.law.energy(np.array([2 * half])) - 2 * model.law.energy(np.array([half]))
    return max(splitting, 0.1, half * _cost_spread(model))


def _cost_spread(model: Model) -> float:
    """Return how much γ·cost differs between pairs that are picked by their strengths."""
    if not (model.costs and model.gamma and model.total):
        return 0.0
    rng = np.random.default_rng(0)
    ends = (rng.choice(s.size, COST_SAMPLE, p=s / s.sum()) for s in model.constraints.margins)
    # The median passes over the huge costs with which people rule a pair out.
    costs = model.costs.at(*ends)
    return abs(model.gamma) * float(np.median(abs(costs - np.median(costs))))


def resting_power(model: Model) -> float:
    """Return a power at which moving even one event uphill is all but impossible."""
    return min(1e4 * max(model.total / expected_edges(model), 1) ** 2, MAX_POWER)


def schedule(
    scale: float,
    first_step: int,
    steps: int,
    sweep: int,
    melts: bool,
    chills: tuple[float, float] = (WARM, COLD),
) -> list[Level]:
    """Spread `steps` steps over rising powers, from the flat law if it `melts`."""
    sweeps = max(steps / sweep, 16)
    n_main = int(np.clip(sweeps / 8, 4, max(64, steps // 125_000)))
    head = [(0.0, MELT_SWEEPS), *((chill, 1.5) for chill in WARM_IN)] * melts
    tail = [(chill, 0.5 + sweeps / 30) for chill in TAIL]
    each = (sweeps - sum(length for _, length in head + tail)) / n_main
    parts = np.array([*head, *((chill, each) for chill in np.geomspace(*chills, n_main)), *tail])
    ends = first_step + np.rint(np.cumsum(parts[:, 1]) / sweeps * steps)
    return [Level(chill / scale, int(end)) for chill, end in zip(parts[:, 0], ends, strict=True)]
