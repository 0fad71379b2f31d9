"""A chain's parameters and counters on each rung of its ladder. Only these methods write them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fiberscope.kernels.constraint import tabulate_factors
from fiberscope.kernels.exchange import RUNG, SCAN
from fiberscope.kernels.moves.rules import write_rules
from fiberscope.kernels.moves.selection import Selection
from fiberscope.kernels.problem import Problem
from fiberscope.kernels.rng import seeded_words
from fiberscope.kernels.settings import Kernel, LineKernel
from fiberscope.kernels.state import BULK, DRIFT, LARGEST_CHANGE, POTENTIAL_REACH, TALLY
from fiberscope.limits import MAX_STEPS

# The potential's slope stops growing here, so that a small σ needs no logarithms to stay in range.
STEEPEST_PULL = 32
LARGEST_LOG_DROP = 130  # past this, the product of a line's factors could overflow
COLDEST, HOTTER, ALL = slice(1), slice(1, None), slice(None)
# What changes as a chain runs. All else follows from these, the problem and the kernel.
_CHANGING = (
    *(f"walks.{name}" for name in ("generator", "steps", "work", "law.power", "law.gamma")),
    *(f"walks.potential.{name}" for name in ("theta", "stiffness", "reach")),
    *(f"walks.bridge.{name}" for name in ("rho", "cap")),
    *(
        f"{record}.{name}"
        for record, layout in {
            "walks.drift": DRIFT,
            "walks.bulk": BULK,
            "tallies": TALLY,
            "rungs": RUNG,
            "scan": SCAN,
        }.items()
        for name in layout.names or ()
    ),
)


class Rungs:
    """The part of a `Chain` that is not its tables. An untempered chain has one rung.

    Attributes
    ----------
    walks, tallies, rungs : ndarray
        WALK, TALLY and RUNG records, from the coldest rung to the hottest.
    """

    kernel: Kernel

    def __init__(self, problem: Problem, seed: np.random.SeedSequence, n_rungs: int) -> None:
        self.problem = problem
        self.walks, self.tallies = problem.blank_walk().repeat(n_rungs), np.zeros(n_rungs, TALLY)
        self.rungs, self.scan = np.zeros(n_rungs, RUNG), np.zeros(1, SCAN)
        self.walks["generator"], self.rungs["scan_steps"] = seeded_words(seed), MAX_STEPS
        self._stage_start = np.zeros(2, np.int64)  # steps and work, on the coldest rung

    @property
    def selection(self) -> Selection:
        raise NotImplementedError

    @property
    def n_edges(self) -> int:
        raise NotImplementedError

    @property
    def is_tempered(self) -> bool:
        return self.rungs.size > 1

    @property
    def thetas(self) -> np.ndarray:
        return self.walks["potential"]["theta"].copy()

    @property
    def powers(self) -> np.ndarray:
        return self.walks["law"]["power"].copy()

    @property
    def rhos(self) -> np.ndarray:
        return self.walks["bridge"]["rho"].copy()

    @property
    def drift(self) -> np.ndarray:
        """Each rung's DRIFT record: sums over the substeps since `clear_drift`."""
        return self.walks["drift"].copy()

    @property
    def theta(self) -> float:
        return float(self.thetas[0])

    @property
    def power(self) -> float:
        return float(self.powers[0])

    @property
    def gamma(self) -> float:
        return float(self.walks["law"]["gamma"][0])

    @property
    def sigma(self) -> float:
        return float(self.walks["potential"]["stiffness"][0] or 1) ** -0.5

    @property
    def tally(self) -> Any:
        return self.tallies[0]

    @property
    def steps(self) -> int:
        return int(self.walks["steps"][0])

    @property
    def work(self) -> int:
        """The work of all rungs."""
        return sum(self.walks["work"].tolist())

    @property
    def stage_start(self) -> int:
        """The step count at the last `begin_stage`."""
        return int(self._stage_start[0])

    @property
    def step_work(self) -> float:
        """The mean work of a step since `begin_stage`, without hotter rungs or bulk moves."""
        steps, work = (self._counts() - self._stage_start).tolist()
        return max(work, 1) / max(steps, 1)

    def use(self, kernel: Kernel) -> None:
        """Go on with another kernel, or with other parameters."""
        self.kernel = kernel = kernel.sized(self.problem.model)
        rules = self.walks["rules"]
        rules["is_line"], rules["corrected"] = isinstance(kernel, LineKernel), kernel.corrected
        self.set_bridges(kernel.rho, kernel.cap)
        if isinstance(kernel, LineKernel):
            self.set_sigma(kernel.sigma or 1)
        else:
            self.walks["potential"]["lam"] = kernel.lam
        self.set_law(self.thetas, self.powers)

    def set_bridges(self, rho: ArrayLike, cap: int | None = None) -> None:
        """Set ρ, and the cap if one is given. Only a parked chain may take a longer cap."""
        bridges = self.walks["bridge"]
        bridges["rho"], bridges["cap"] = rho, cap or bridges["cap"]

    def set_sigma(self, sigma: float, rungs: slice = ALL) -> None:
        self.set_stiffness(1 / sigma**2, int(STEEPEST_PULL * sigma**2), rungs)

    def set_stiffness(self, stiffness: float, reach: int = MAX_STEPS, rungs: slice = ALL) -> None:
        """Set 1/σ², and the |Δ| beyond which U is linear. They take effect with `set_law`."""
        potentials = self.walks["potential"][rungs]
        potentials["stiffness"] = stiffness * self.problem.holds_edges
        potentials["reach"] = min(reach, POTENTIAL_REACH - LARGEST_CHANGE)

    def set_law(self, theta: ArrayLike, power: ArrayLike) -> None:
        """Set the line kernel's tilt θ, and the power of π that it samples, for each rung."""
        law, given = self.problem.model.law, getattr(self.kernel, "rules", None)
        self.walks["potential"]["theta"], self.walks["law"]["power"] = theta, power
        self.walks["potential"]["theta"] *= self.problem.holds_edges
        self.walks["bulk"]["period"] *= self.powers == 1  # bulk moves know no other power
        for walk, theta, power in zip(self.walks, self.thetas, self.powers, strict=True):
            potential = walk["potential"]
            steepest = abs(theta) + (potential["reach"] + 1) * potential["stiffness"]
            potential["needs_logs"] = steepest > LARGEST_LOG_DROP or power > 1
            tabulate_factors(potential)
            walk["law"]["is_flat"] = law.name != "B" and (law.is_uniform or power == 0)
            case = self.selection.situation_at(
                theta, power, self.is_tempered, bool(walk["bulk"]["period"])
            )
            write_rules(walk["rules"], case, given)

    def set_gamma(self, gamma: float) -> None:
        """Weigh costs by another γ than the model's, which may be still to be fitted."""
        self.walks["law"]["gamma"] = gamma

    def set_bulk(self, period: int, work: float) -> None:
        """Follow each `period` steps of the coldest rung by about this much work in bulk moves."""
        bulk, selection = self.walks["bulk"][0], self.selection
        bulk["period"] = bulk["steps_left"] = period * (work > 0 and self.power == 1)
        case = selection.situation_at(self.theta, self.power, self.is_tempered, work > 0)
        selection.bulk.write(bulk, case, self.n_edges, work, self.sigma)
        write_rules(self.walks["rules"][0], case, getattr(self.kernel, "rules", None))

    def set_scan_steps(self, steps: ArrayLike) -> None:
        """Set how many steps each rung takes in its turn."""
        self.rungs["scan_steps"] = steps

    def set_counts(self, steps: int, work: int | None = None, rungs: slice = COLDEST) -> None:
        """Rewrite the counts, so that a trial is not counted."""
        self.walks["steps"][rungs] = steps
        if work is not None:
            self.walks["work"][rungs], self.walks["bulk"]["work"][rungs] = work, 0

    def restart_steps(self) -> None:
        """Count steps from 0 again, and keep `step_work` as it is."""
        self._stage_start[0] -= self.steps
        self.set_counts(0)

    def begin_stage(self) -> None:
        self._stage_start = self._counts()

    def clear_tally(self) -> None:
        self.tallies[:] = self.rungs["offers"] = self.rungs["swaps"] = self.scan["round_trips"] = 0

    def clear_drift(self) -> None:
        self.walks["drift"] = 0

    def _counts(self) -> np.ndarray:
        return np.array([self.steps, self.walks["work"][0] - self.walks["bulk"]["work"][0]])

    def _changing(self) -> dict[str, np.ndarray]:
        """Return views of all that changes as the chain runs."""
        views: dict[str, Any] = {"stage_start": self._stage_start}
        for path in _CHANGING:
            record, *fields = path.split(".")
            views[path] = getattr(self, record)
            for field in fields:
                views[path] = views[path][field]
        return views

    def _take_up(self, arrays: Mapping[str, np.ndarray]) -> None:
        for name, view in self._changing().items():
            view[:] = arrays[name]
        self.set_law(self.thetas, self.powers)
