"""One chain's table, generator and counters, and the calls that move it."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fiberscope.kernels.exchange import RUNG, SCAN, Ladder, state_at
from fiberscope.kernels.frame import Draws, advance
from fiberscope.kernels.line import TEMPERED_GAPS, tabulate_short_lines
from fiberscope.kernels.problem import Problem
from fiberscope.kernels.rng import seeded_words
from fiberscope.kernels.selection import Selection
from fiberscope.kernels.settings import Kernel, LineKernel
from fiberscope.kernels.state import (
    BURST,
    CHANGE,
    LAND,
    LARGEST_TRADE,
    LINK,
    NOTE,
    PLANNED_SUBSTEPS,
    POTENTIAL_REACH,
    RULES,
    SAMPLE,
    TALLY,
    TRAIL,
    WALK,
    State,
)
from fiberscope.kernels.table import Table, build_tables, cells_of
from fiberscope.kernels.weights import tabulate_drops
from fiberscope.limits import MAX_EDGES, MAX_STEPS, require_at_most
from fiberscope.model import Edges, Network

# Compiled code returns to Python about this often (in units of WALK's `work`: some 30 ms).
SLICE_WORK = 3_000_000
SLICE_CELLS = 1 << 19
# The potential's slope stops growing here, so that a small σ needs no logarithms to stay in range.
STEEPEST_PULL = 32
RECORDS = {"walks": WALK, "tallies": TALLY, "rungs": RUNG, "scan": SCAN}
Gate = Callable[[], None]
_NOWHERE = Draws(*np.zeros((2, 0), np.uint32), *np.zeros((2, 0), np.int64))


class Walker:
    """A chain on a problem's residual tables, with its hotter replicas if it is tempered.

    `gate` is called between slices of compiled work; it may block, or raise to cancel. How the
    work is cut into slices and calls never changes the result, but `load` does.

    Attributes
    ----------
    walks, tallies, rungs : ndarray
        WALK, TALLY and RUNG records, from the coldest rung to the hottest.
    """

    def __init__(
        self, problem: Problem, kernel: Kernel, table: Edges, seed: np.random.SeedSequence
    ) -> None:
        self.problem = problem
        self.gate: Gate = open_gate
        self.walks, self.tallies = problem.blank_walk(), np.zeros(1, TALLY)
        self.rungs, self.scan = np.zeros(1, RUNG), np.zeros(1, SCAN)
        self.walks["words"], self.rungs["scan_steps"] = seeded_words(seed), MAX_STEPS
        self._parked = [table]  # by replica
        self._ladder: Ladder | None = None
        self.use(kernel)

    def use(self, kernel: Kernel) -> None:
        """Go on with another kernel, or with other parameters. No bridge may be under way."""
        self.park()
        self.kernel = kernel = kernel.sized(self.problem.model)
        walk = self.walk
        walk["rho"], walk["cap"], walk["corrected"] = kernel.rho, kernel.cap, kernel.corrected
        walk["is_line"] = isinstance(kernel, LineKernel)
        if isinstance(kernel, LineKernel):
            assert kernel.sigma is not None
            self.set_spread(kernel.sigma)
        else:
            walk["lam"] = kernel.lam
        self.set_law(self.theta, self.power)

    def set_spread(self, sigma: float, rungs: slice = slice(None)) -> None:
        """Set the line kernel's σ. It takes effect with the next `set_law`."""
        walks = self.walks[rungs]
        walks["stiffness"] = walks["holds_edges"] / sigma**2
        walks["reach"] = min(STEEPEST_PULL * sigma**2, POTENTIAL_REACH - 1)

    def set_law(self, theta: ArrayLike, power: ArrayLike) -> None:
        """Set the line kernel's tilt θ, and the power of π that it samples, for each rung."""
        walks, law = self.walks, self.problem.model.law
        changed = np.any(walks["power"] != power)
        walks["theta"], walks["power"] = theta, power
        for walk in walks:
            theta, power = float(walk["theta"]), float(walk["power"])
            stiffness, reach = float(walk["stiffness"]), int(walk["reach"])
            walk["is_flat"] = law.name != "B" and (law.is_uniform or power == 0)
            walk["needs_logs"] = abs(theta) + (reach + 1) * stiffness > 130 or power > 1
            walk["rule_bounds"] = self._rule_bounds(theta, power)
            tabulate_drops(walk)
        if changed and self._ladder is not None:
            states = self._ladder.states._replace(short_lines=self._short_lines())
            self._ladder = self._ladder._replace(states=states)

    def choose_rungs(self, chosen: np.ndarray) -> None:
        """Go on with a ladder of these rungs, and their tables. A rung may be chosen repeatedly."""
        tables = self.replicas()
        self.walks, self.tallies = self.walks[chosen], self.tallies[chosen]
        seeds = np.random.SeedSequence(self.walk["words"].tolist()).spawn(chosen.size)
        self.walks["words"] = [seeded_words(seed) for seed in seeds]
        self.rungs, self.scan = self.rungs[chosen], np.zeros(1, SCAN)
        self.load_replicas([tables[replica] for replica in self.rungs["replica"]])
        self.rungs["replica"] = np.arange(chosen.size)

    @property
    def walk(self) -> Any:
        """The coldest rung's WALK record."""
        return self.walks[0]

    @property
    def tally(self) -> Any:
        return self.tallies[0]

    @property
    def is_tempered(self) -> bool:
        return self.rungs.size > 1

    @property
    def theta(self) -> float:
        return float(self.walk["theta"])

    @property
    def power(self) -> float:
        return float(self.walk["power"])

    @property
    def steps(self) -> int:
        return int(self.walk["steps"])

    @property
    def work(self) -> int:
        return sum(self.walks["work"].tolist())

    @property
    def n_edges(self) -> int:
        return int(self.ladder.states.table.header["n_edges"][self._coldest])

    @property
    def excess(self) -> int:
        """Δ = E − E_target."""
        return int((self.n_edges - self.walk["target"]) * self.walk["holds_edges"])

    @property
    def selection(self) -> Selection:
        return self.problem.selection or self.problem.select(self.table())

    @property
    def _coldest(self) -> int:
        return int(self.rungs["replica"][0])

    def table(self) -> Edges:
        """Return a copy of the present residual table."""
        return self._parked[self._coldest] if self._ladder is None else cells_of(self.state.table)

    def replicas(self) -> list[Edges]:
        """Return a copy of every replica's table."""
        if self._ladder is None:
            return list(self._parked)
        return [cells_of(table) for table in map(Table, *self._ladder.states.table)]

    def network(self) -> Network:
        """Return the present table as one of the model's, fixed pairs included."""
        return self.problem.model.restore(self.table())

    def load(self, table: Edges) -> None:
        """Go on from another residual table."""
        replicas = self.replicas() if self.is_tempered else [table]
        replicas[self._coldest] = table
        self.load_replicas(replicas)

    def load_replicas(self, replicas: list[Edges]) -> None:
        self._parked, self._ladder = replicas, None
        self.walks["length"] = self.walks["n_changes"] = 0

    def park(self) -> None:
        """Drop the working memory. The tables and the records then fix the future."""
        self.load_replicas(self.replicas())

    @property
    def ladder(self) -> Ladder:
        if self._ladder is None:
            self._ladder, self._parked = Ladder(self._build_states(), self.rungs, self.scan[0]), []
        return self._ladder

    @property
    def state(self) -> State:
        """The coldest rung's state."""
        return state_at.py_func(self.ladder, 0)  # type: ignore[attr-defined]

    def run(self, steps: int, mode: int = SAMPLE, work: float = np.inf) -> None:
        """Take `steps` steps, or fewer if `work` is spent or a landing mode lands."""
        self.walks["mode"] = mode
        due, limit = np.array([self.steps + steps]), self.work + np.ceil(work)
        while not self._slice(due, limit - self.work, _NOWHERE) and self.work < limit:
            if mode >= LAND and self.excess == 0:
                break
        self.walks["mode"] = SAMPLE

    def clear_tally(self) -> None:
        self.tallies[:] = self.rungs["offers"] = self.rungs["swaps"] = self.scan["round_trips"] = 0

    def finish_step(self) -> None:
        """Complete what a work limit cut short, so that every table is on the fiber."""
        self.run(int(self.walk["length"] > 0 or self.scan["rung"][0] > 0))

    def draw(self, due: np.ndarray, work_limit: float = np.inf) -> Iterator[Draws]:
        """Run to each of these step counts, and yield the model's tables there in batches.

        It stops short, perhaps within a step, once `work` has reached the limit.
        """
        while due.size and (self.work < work_limit or self.steps >= due[0]):
            n_edges = max(self.n_edges, 1)
            batch = due[: max(1, SLICE_CELLS // (n_edges + 64))]
            size = batch.size * n_edges + self.ladder.states.table.edges.shape[1]
            out = Draws(
                np.empty(size, np.uint32),
                np.empty(size, np.uint32),
                np.empty(size, np.int64),
                np.zeros(batch.size + 1, np.int64),
            )
            reached = self._slice(batch, work_limit - self.work, out)
            due = due[reached:]
            if reached:
                yield self.problem.restore(out._replace(starts=out.starts[: reached + 1]))

    def substep(self) -> None:
        """Take one substep, and leave its details in `state.note`."""
        self.walk["noting"] = True
        self._slice(np.array([self.steps + 1]), 1, _NOWHERE)
        self.walk["noting"] = False

    def _slice(self, due: np.ndarray, work: float, out: Draws) -> int:
        self.gate()
        if self.n_edges > self.walk["edge_limit"]:
            self.park()  # a free-running table has outgrown its memory
        return advance(self.ladder, due, int(min(work, SLICE_WORK)), out)

    def _rule_bounds(self, theta: float, power: float) -> np.ndarray:
        if isinstance(self.kernel, LineKernel) and self.kernel.rules is not None:
            shares = np.array([self.kernel.rules.get(rule, 0.0) for rule in RULES])
        else:
            selection = self.selection
            is_heavy = theta < selection.heavy_theta and power == 1
            shares = selection.hot_shares if self.is_tempered else selection.shares
            shares = selection.heavy_shares if is_heavy else shares
        bounds = shares.cumsum()
        return bounds / bounds[-1]

    def _short_lines(self) -> np.ndarray:
        if self.is_tempered or (self.power < 1 and not self.walk["is_flat"]):
            return tabulate_short_lines(self.walks, TEMPERED_GAPS)
        return self.problem.short_lines

    def _build_states(self) -> State:
        problem, walks, walk, selection = self.problem, self.walks, self.walk, self.selection
        n_edges = max(self._parked[0].weights.size, walk["target"])
        require_at_most(
            n_edges, MAX_EDGES, "edges in a draw", "Hold the number of edges, or merge some nodes."
        )
        n_links = min(max(problem.residual.shape), 2 * LARGEST_TRADE) + 1
        substep_changes = 4 * BURST + 2 * min(n_links, LARGEST_TRADE)
        # A unit bridge has all the room it could use. A line bridge that runs out is undone.
        headroom = 2 * POTENTIAL_REACH if walk["is_line"] else 2 * walk["cap"]
        walks["edge_limit"] = n_edges + headroom + (0 if walk["holds_edges"] else n_edges // 4)
        walks["journal_limit"] = 4 * walks["cap"] + walk["is_line"] * 16 * substep_changes
        capacity = min(walk["edge_limit"], problem.edge_range[1]) + substep_changes
        walks["picks_left"] = 0
        return State(
            build_tables(problem.residual, self._parked, int(capacity)),
            walks,
            self.tallies,
            np.zeros(1, NOTE)[0],
            np.empty(walks["journal_limit"].max() + substep_changes + 1, CHANGE),
            np.empty(PLANNED_SUBSTEPS * BURST, TRAIL),
            np.empty(n_links, LINK),
            np.empty(n_links, np.uint32),
            np.empty(n_links),
            problem.log_weights,
            self._short_lines(),
            selection.favourites,
            selection.parts,
        )

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle is parked, and shares nothing that can change."""
        records = {name: getattr(self, name).tobytes() for name in RECORDS}
        parked = {"_parked": self.replicas(), "_ladder": None, "gate": open_gate}
        return vars(self) | records | parked

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        for name, layout in RECORDS.items():
            setattr(self, name, np.frombuffer(fields[name], layout).copy())


def open_gate() -> None:
    """The gate of work that nobody pauses, as on a remote worker."""
