"""One chain's table, generator and counters, and the calls that move it."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fiberscope.kernels.frame import Draws, advance
from fiberscope.kernels.line import tabulate_short_lines
from fiberscope.kernels.problem import Problem
from fiberscope.kernels.rng import seeded_words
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
from fiberscope.kernels.table import build_table, cells_of
from fiberscope.kernels.weights import potential_drops
from fiberscope.limits import MAX_EDGES, require_at_most
from fiberscope.model import NO_EDGES, Edges, Network

# Compiled code returns to Python about this often (in units of WALK's `work`: some 30 ms).
SLICE_WORK = 3_000_000
SLICE_CELLS = 1 << 19
# The potential's slope stops growing here, so that a small σ needs no logarithms to stay in range.
STEEPEST_PULL = 32
Gate = Callable[[], None]
_NOWHERE = Draws(*np.zeros((2, 0), np.uint32), *np.zeros((2, 0), np.int64))


class Walker:
    """A chain on a problem's residual tables.

    `gate` is called between slices of compiled work; it may block, or raise to cancel. How the
    work is cut into slices and calls never changes the result, but `load` does.
    """

    def __init__(
        self, problem: Problem, kernel: Kernel, table: Edges, seed: np.random.SeedSequence
    ) -> None:
        self.problem = problem
        self.gate: Gate = open_gate
        self.walk = problem.blank_walk()[0]
        self.walk["words"] = seeded_words(seed)
        self.tally = np.zeros(1, TALLY)[0]
        self._parked: Edges = table
        self._state: State | None = None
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
            walk["stiffness"] = walk["holds_edges"] / kernel.sigma**2
            walk["reach"] = min(STEEPEST_PULL * kernel.sigma**2, POTENTIAL_REACH - 1)
        else:
            walk["lam"] = kernel.lam
        self.set_law(self.theta, self.power)

    def set_law(self, theta: float, power: float) -> None:
        """Set the line kernel's tilt θ, and the power of π that it samples."""
        walk, law = self.walk, self.problem.model.law
        changed = power != self.power
        walk["theta"], walk["power"] = theta, power
        walk["is_flat"] = law.name != "B" and (law.is_uniform or power == 0)
        walk["needs_logs"] = abs(theta) + (walk["reach"] + 1) * walk["stiffness"] > 130 or power > 1
        walk["drops"] = potential_drops(theta, walk["stiffness"], walk["reach"])
        bounds = np.cumsum(self._rule_shares())
        walk["rule_bounds"] = bounds / bounds[-1]
        if changed and self._state is not None:
            self._state = self._state._replace(short_lines=self._short_lines())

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
        return int(self.walk["work"])

    @property
    def excess(self) -> int:
        """Δ = E − E_target."""
        n_edges = self.state.table.header["n_edges"]
        return int((n_edges - self.walk["target"]) * self.walk["holds_edges"])

    def table(self) -> Edges:
        """Return a copy of the present residual table."""
        return self._parked if self._state is None else cells_of(self._state.table)

    def network(self) -> Network:
        """Return the present table as one of the model's, fixed pairs included."""
        return self.problem.model.restore(self.table())

    def load(self, table: Edges) -> None:
        """Go on from another residual table."""
        self._parked, self._state = table, None
        self.walk["length"] = self.walk["n_changes"] = 0

    def park(self) -> None:
        """Drop the working memory. The table, `walk` and `tally` then fix the future."""
        self.load(self.table())

    @property
    def state(self) -> State:
        if self._state is None:
            self._state, self._parked = self._build_state(), NO_EDGES
        return self._state

    def run(self, steps: int, mode: int = SAMPLE, work: float = np.inf) -> None:
        """Take `steps` steps, or fewer if `work` is spent or a landing mode lands."""
        self.walk["mode"] = mode
        due, limit = np.array([self.steps + steps]), self.work + np.ceil(work)
        while not self._slice(due, limit, _NOWHERE) and self.work < limit:
            if mode >= LAND and self.excess == 0:
                break
        self.walk["mode"] = SAMPLE

    def clear_tally(self) -> None:
        for name in TALLY.names or ():
            self.tally[name] = 0

    def finish_step(self) -> None:
        """Complete a bridge that a work limit cut short, so that the table is on the fiber."""
        self.run(int(self.walk["length"] > 0))

    def draw(self, due: np.ndarray) -> Iterator[Draws]:
        """Run to each of these step counts, and yield the model's tables there in batches."""
        while due.size:
            n_edges = max(self.state.table.header["n_edges"], 1)
            batch = due[: max(1, SLICE_CELLS // (n_edges + 64))]
            size = batch.size * n_edges + self.state.table.edges.size
            out = Draws(
                np.empty(size, np.uint32),
                np.empty(size, np.uint32),
                np.empty(size, np.int64),
                np.zeros(batch.size + 1, np.int64),
            )
            while not (reached := self._slice(batch, np.inf, out)):
                if self.state.table.edges.size > size:
                    break
            due = due[reached:]
            if reached:
                yield self.problem.restore(out._replace(starts=out.starts[: reached + 1]))

    def substep(self) -> None:
        """Take one substep, and leave its details in `state.note`."""
        self.walk["noting"] = True
        self._slice(np.array([self.steps + 1]), self.work + 1, _NOWHERE)
        self.walk["noting"] = False

    def _slice(self, due: np.ndarray, work_limit: float, out: Draws) -> int:
        self.gate()
        if self.state.table.header["n_edges"] > self.walk["edge_limit"]:
            self.park()  # a free-running table has outgrown its memory
        return advance(self.state, due, int(min(work_limit, self.work + SLICE_WORK)), out)

    def _rule_shares(self) -> np.ndarray:
        if isinstance(self.kernel, LineKernel) and self.kernel.rules is not None:
            return np.array([self.kernel.rules.get(rule, 0.0) for rule in RULES])
        selection = self.problem.selection
        is_heavy = self.theta < selection.heavy_theta and self.power == 1
        return selection.heavy_shares if is_heavy else selection.shares

    def _short_lines(self) -> np.ndarray:
        tempered = self.power < 1 and not self.walk["is_flat"]
        return tabulate_short_lines(self.walk) if tempered else self.problem.short_lines

    def _build_state(self) -> State:
        problem, walk, table = self.problem, self.walk, self._parked
        n_edges = max(table.weights.size, walk["target"])
        require_at_most(
            n_edges, MAX_EDGES, "edges in a draw", "Hold the number of edges, or merge some nodes."
        )
        n_links = min(max(problem.residual.shape), 2 * LARGEST_TRADE) + 1
        substep_changes = 4 * BURST + 2 * min(n_links, LARGEST_TRADE)
        # A unit bridge has all the room it could use. A line bridge that runs out is undone.
        headroom = 2 * POTENTIAL_REACH if walk["is_line"] else 2 * walk["cap"]
        walk["edge_limit"] = n_edges + headroom + (0 if walk["holds_edges"] else n_edges // 4)
        walk["journal_limit"] = 4 * walk["cap"] + walk["is_line"] * 16 * substep_changes
        capacity = min(walk["edge_limit"], problem.edge_range[1]) + substep_changes
        walk["picks_left"] = 0
        return State(
            build_table(problem.residual, table, int(capacity)),
            walk,
            self.tally,
            np.zeros(1, NOTE)[0],
            np.empty(walk["journal_limit"] + substep_changes + 1, CHANGE),
            np.empty(PLANNED_SUBSTEPS * BURST, TRAIL),
            np.empty(n_links, LINK),
            np.empty(n_links, np.uint32),
            problem.log_weights,
            self._short_lines(),
            problem.selection.favourites,
        )

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle is parked, and shares nothing that can change."""
        records = {"walk": self.walk.tobytes(), "tally": self.tally.tobytes()}
        return vars(self) | records | {"_parked": self.table(), "_state": None, "gate": open_gate}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        self.walk = np.frombuffer(fields["walk"], WALK).copy()[0]
        self.tally = np.frombuffer(fields["tally"], TALLY).copy()[0]


def open_gate() -> None:
    """The gate of work that nobody pauses, as on a remote worker."""
