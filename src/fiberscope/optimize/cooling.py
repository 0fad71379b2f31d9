"""Annealing on the fiber (after Kirkpatrick, Gelatt & Vecchi 1983), with the line kernel.

The auxiliary chain roams under π^β, and is held near the right number of edges as in the method of
multipliers: a penalty on Δ² whose stiffness grows with β, and a tilt θ that follows Δ. That needs
no exact tuning, so it goes on working in the cold, where the sampler's excursions never return.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fiberscope.kernels.state import LAND, POTENTIAL_REACH, ROAM
from fiberscope.kernels.walker import Walker
from fiberscope.model import Model
from fiberscope.optimize.plan import MAX_POWER, expected_edges

# A chill is a power of π times the model's `energy_scale`, so one schedule suits all weights.
WARM, COLD = 14.0, 200.0
WARM_IN, TAIL = (1.0, 2.5, 6.0), (500.0, 1500.0, 5000.0)
MELT_SWEEPS = 4
SOFTEST = 1 / 16
LANDING_TRIES = 8


class Level(NamedTuple):
    """Roam at this power until the walker has taken `until` steps in all."""

    power: float
    until: int


def energy_scale(model: Model) -> float:
    """Return the energy released by splitting a typical edge in two."""
    half = max(min(math.ceil(model.total / expected_edges(model) / 2), model.law.ceiling // 2), 1)
    return max(model.law.energy(np.array([2 * half])) - 2 * model.law.energy(np.array([half])), 0.1)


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


@dataclass
class Thermostat:
    """Keeps a walker near the fiber at any power. θ is about `flat_theta` − `slope` × power."""

    scale: float
    slope: float
    flat_theta: float = 0.0

    def visit(self, walker: Walker, level: Level, sweep: int) -> bool:
        """Roam through a level and land; return whether the walker is on the fiber."""
        power, theta = level.power, self.flat_theta - self.slope * level.power
        # Few edges give Δ little room, so each one must count for more.
        firmness = max(0.01, min(3 / expected_edges(walker.problem.model), 0.5))
        while True:
            stiffness = max(SOFTEST, firmness * max(abs(theta), self.scale * power))
            _set_law(walker, theta, power, stiffness)
            walker.run(max(min(sweep, level.until - walker.steps), 1), ROAM)
            theta -= 0.5 * stiffness * max(-40, min(walker.excess, 40))
            if walker.steps >= level.until:
                break
        if power == 0:
            self.flat_theta = theta
        elif power * self.scale >= 1:
            self.slope = (self.flat_theta - theta) / power
        for attempt in range(LANDING_TRIES):
            if walker.excess == 0:
                break
            _set_law(walker, theta, power, stiffness * 4 ** (attempt + 1))
            walker.run(sweep // 4 + 1, LAND)
        return walker.excess == 0


def _set_law(walker: Walker, theta: float, power: float, stiffness: float) -> None:
    walker.walk["stiffness"] = stiffness * walker.walk["holds_edges"]
    walker.walk["reach"] = POTENTIAL_REACH - 1  # a melted table is far from the fiber
    walker.set_law(theta, power)
