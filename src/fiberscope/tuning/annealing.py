"""Cooling a table through rising powers of its law, while it is held near the fiber."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fiberscope.kernels.chain import Chain
from fiberscope.kernels.state import LAND, ROAM
from fiberscope.tuning import constants as tuned
from fiberscope.tuning.tilt import settle, stray_tilt


def anneal_start(chain: Chain) -> None:
    """Cool a table from near the flat law to the model's own, with θ tuned at each power."""
    # Energy differences grow with the weights, and so must the range.
    melting = max(tuned.MELTING_EVENTS * chain.problem.residual.shape[0], 1)
    first = min(tuned.FIRST_POWER, melting / max(chain.problem.model.total, 1))
    n_powers = min(int(tuned.POWERS_PER_LOG * np.log(1 / first)), tuned.MOST_POWERS)
    for power in np.geomspace(first, tuned.LAST_POWER, n_powers):
        chain.set_law(chain.theta, float(power))
        settle(chain, tuned.ANNEALING_BLOCKS, tuned.MOST_ANNEALING_BLOCKS)
    stray = stray_tilt(chain.problem.model)
    chain.set_law(stray + min(chain.theta - stray, 0 if stray else np.inf) / tuned.LAST_POWER, 1.0)


class Level(NamedTuple):
    """Roam at this power until the chain has taken `until` steps in all."""

    power: float
    until: int


@dataclass
class Thermostat:
    """Keeps a chain near the fiber at powers above 1 too, where no θ brings bridges back.

    As in the method of multipliers, a penalty on Δ² stiffens with the power, and θ follows Δ. It
    is about `flat_theta` − `slope` × power. `scale` is the energy that a typical new edge releases.
    """

    n_edges: int
    scale: float
    slope: float
    flat_theta: float = 0.0

    def visit(self, chain: Chain, level: Level, sweep: int) -> bool:
        """Roam through a level and land; return whether the chain is on the fiber."""
        power, theta = level.power, self.flat_theta - self.slope * level.power
        firmness = float(np.clip(tuned.FIRMNESS_EDGES / self.n_edges, *tuned.FIRMNESSES))
        while True:
            stiffness = max(tuned.SOFTEST, firmness * max(abs(theta), self.scale * power))
            chain.set_stiffness(stiffness)
            chain.set_law(theta, power)
            chain.run(max(min(sweep, level.until - chain.steps), 1), ROAM)
            excess = max(-tuned.LARGEST_PULL, min(chain.excess, tuned.LARGEST_PULL))
            theta -= tuned.NEWTON_GAIN * stiffness * excess
            if chain.steps >= level.until:
                break
        if power == 0:
            self.flat_theta = theta
        elif power * self.scale >= 1:
            self.slope = (self.flat_theta - theta) / power
        for attempt in range(tuned.LANDING_TRIES):
            if chain.excess == 0:
                break
            chain.set_stiffness(stiffness * tuned.LANDING_STIFFENING ** (attempt + 1))
            chain.set_law(theta, power)
            chain.run(sweep // tuned.LANDINGS_PER_SWEEP + 1, LAND)
        return chain.excess == 0
