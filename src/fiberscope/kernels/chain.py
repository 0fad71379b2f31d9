"""A chain's tables, and the calls that move them."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fiberscope.kernels.exchange import SCAN, Ladder, state_at
from fiberscope.kernels.frame import Draws, advance
from fiberscope.kernels.moves.line import TEMPERED_GAPS, tabulate_short_lines
from fiberscope.kernels.moves.selection import Selection
from fiberscope.kernels.problem import Problem
from fiberscope.kernels.rng import seeded_words
from fiberscope.kernels.rungs import Rungs
from fiberscope.kernels.settings import Kernel, LineKernel
from fiberscope.kernels.state import (
    BURST,
    CHANGE,
    DEALT_IN_BITS,
    LAND,
    LARGEST_TRADE,
    LINK,
    NOTE,
    PLANNED_SUBSTEPS,
    POTENTIAL_REACH,
    SAMPLE,
    TRAIL,
    State,
)
from fiberscope.kernels.table import Table, build_tables, cells_of
from fiberscope.limits import MAX_EDGES, require_at_most
from fiberscope.model import Edges, Network

# Compiled code returns to Python about this often (in units of WALK's `work`: some 40 ms).
SLICE_WORK = 3_000_000
SLICE_CELLS = 1 << 17
Gate = Callable[[], None]
_NOWHERE = Draws(*np.zeros((2, 0), np.uint32), *np.zeros((2, 0), np.int64))


class Chain(Rungs):
    """A Markov chain on a problem's residual tables, with its hotter replicas if it is tempered.

    `gate` is called between slices of compiled work; it may block, or raise to cancel. How the
    work is cut into slices and calls never changes the result, but `load` and `park` do.
    """

    def __init__(
        self, problem: Problem, kernel: Kernel, table: Edges, seed: np.random.SeedSequence
    ) -> None:
        super().__init__(problem, seed, n_rungs=1)
        self._begin(kernel, [table])

    def _begin(self, kernel: Kernel, replicas: list[Edges]) -> None:
        self.gate: Gate = open_gate
        self._parked = replicas
        self._ladder: Ladder | None = None
        self.use(kernel)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return the whole state, which copies, executors and checkpoints all use."""
        arrays = {name: view.copy() for name, view in self._changing().items()}
        for replica, table in enumerate(self.replicas()):
            arrays |= {f"{part}{replica}": values for part, values in table._asdict().items()}
        return arrays

    @classmethod
    def from_arrays(cls, problem: Problem, kernel: Kernel, arrays: Mapping[str, Any]) -> Chain:
        """Undo `to_arrays`. The chain is parked."""
        chain, n_rungs = cls.__new__(cls), len(arrays["walks.steps"])
        Rungs.__init__(chain, problem, np.random.SeedSequence(0), n_rungs)
        tables = [Edges(*(arrays[f"{part}{k}"] for part in Edges._fields)) for k in range(n_rungs)]
        chain._begin(kernel, tables)
        chain._take_up(arrays)
        return chain

    def __reduce__(self) -> tuple[Any, ...]:
        return Chain.from_arrays, (self.problem, self.kernel, self.to_arrays())

    def use(self, kernel: Kernel) -> None:
        """Go on with another kernel, or with other parameters. No bridge may be under way."""
        self.park()
        super().use(kernel)

    def set_law(self, theta: ArrayLike, power: ArrayLike) -> None:
        changed = np.any(self.powers != power)
        super().set_law(theta, power)
        if changed and self._ladder is not None:
            states = self._ladder.states._replace(short_lines=self._short_lines())
            self._ladder = self._ladder._replace(states=states)

    def choose_rungs(self, chosen: np.ndarray) -> None:
        """Go on with a ladder of these rungs, and their tables. A rung may be chosen repeatedly."""
        tables = self.replicas()
        self.walks, self.tallies = self.walks[chosen], self.tallies[chosen]
        seeds = np.random.SeedSequence(self.walks["generator"][0].tolist()).spawn(chosen.size)
        self.walks["generator"] = [seeded_words(seed) for seed in seeds]
        self.rungs, self.scan = self.rungs[chosen], np.zeros(1, SCAN)
        self._load_replicas([tables[replica] for replica in self.rungs["replica"]])
        self.rungs["replica"], self.rungs["is_cooling"] = np.arange(chosen.size), False

    @property
    def n_edges(self) -> int:
        return int(self._header["n_edges"] - self._header["n_mirrored"])

    @property
    def excess(self) -> int:
        """Δ, as constraint.py defines it."""
        if self.problem.holds_degrees:
            return int(self._header["degree_error"]) // 2
        return (self.n_edges - self.problem.n_edges) * self.problem.holds_edges

    @property
    def _header(self) -> Any:
        return self.ladder.states.table.header[self._coldest]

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
        return [cells_of(table) for table in map(Table, *self._ladder.states.table, strict=True)]

    def network(self) -> Network:
        """Return the present table as one of the model's, fixed pairs included."""
        return self.problem.model.restore(self.table())

    def load(self, table: Edges) -> None:
        """Go on from another residual table."""
        replicas = self.replicas() if self.is_tempered else [table]
        replicas[self._coldest] = table
        self._load_replicas(replicas)

    def _load_replicas(self, replicas: list[Edges]) -> None:
        self._parked, self._ladder = replicas, None
        self.walks["bridge"]["length"] = self.walks["bridge"]["n_changes"] = 0

    def park(self) -> None:
        """Drop the working memory. The tables and the records then fix the future."""
        self._load_replicas(self.replicas())

    @property
    def ladder(self) -> Ladder:
        if self._ladder is None:
            states = self._build_states()
            layouts = self.selection.bulk.layouts(states.table.edges.shape[1], states.log_weights)
            self._ladder, self._parked = Ladder(states, self.rungs, self.scan[0], layouts), []
        return self._ladder

    @property
    def state(self) -> State:
        """The coldest rung's state."""
        return state_at.py_func(self.ladder, 0)  # type: ignore[attr-defined]

    def run(self, steps: int, mode: int = SAMPLE, work: float = np.inf, leash: int = 0) -> None:
        """Take `steps` steps, or fewer if `work` is spent or a landing mode lands.

        Outside SAMPLE, a substep that takes |Δ| past a `leash` is undone.
        """
        self.walks["mode"], self.walks["constraint"]["leash"] = mode, leash
        due, limit = np.array([self.steps + steps]), self.work + np.ceil(work)
        while not self._slice(due, limit - self.work, _NOWHERE) and self.work < limit:
            if mode >= LAND and self.excess == 0:
                break
        self.walks["mode"] = SAMPLE

    def make_bulk_turn(self, work: float) -> None:
        """Do about so much work in bulk moves now, and make none later."""
        self.set_bulk(1, work)
        self.walks["bulk"]["steps_left"] = 0
        self._slice(np.array([self.steps + 1]), 1, _NOWHERE)
        self.set_bulk(0, 0)

    def finish_step(self) -> None:
        """Complete what a work limit cut short, so that every table is on the fiber."""
        self.run(int(self.walks["bridge"]["length"][0] > 0 or self.scan["rung"][0] > 0))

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
        self.walks["noting"] = True
        self._slice(np.array([self.steps + 1]), 1, _NOWHERE)
        self.walks["noting"] = False

    def _slice(self, due: np.ndarray, work: float, out: Draws) -> int:
        self.gate()
        if self._header["n_edges"] > self.walks["constraint"]["edge_limit"][0]:
            self.park()  # a free-running table has outgrown its memory
        return advance(self.ladder, due, int(min(work, SLICE_WORK)), out)

    def _short_lines(self) -> np.ndarray:
        if self.is_tempered or (self.power < 1 and not self.walks["law"]["is_flat"][0]):
            return tabulate_short_lines(self.walks, TEMPERED_GAPS)
        return self.problem.short_lines

    def _build_states(self) -> State:
        problem, walks, selection = self.problem, self.walks, self.selection
        bridges, is_line = walks["bridge"], isinstance(self.kernel, LineKernel)
        n_edges = max(self._parked[0].weights.size, problem.n_edges, selection.bulk.n_shuffled)
        require_at_most(
            n_edges, MAX_EDGES, "edges in a draw", "Hold the number of edges, or merge some nodes."
        )
        n_links = max(problem.residual.shape) + 1  # memory that is never written costs nothing
        substep_changes = 4 * BURST + 2 * min(n_links, LARGEST_TRADE)
        # A unit bridge has all the room it could use. A line bridge that runs out is undone.
        headroom = 2 * POTENTIAL_REACH if is_line else 2 * int(bridges["cap"][0])
        ends = 1 + problem.residual.is_symmetric  # the table's cells for each pair
        edge_limit = ends * (n_edges + headroom + (0 if problem.holds_edges else n_edges // 4))
        walks["constraint"]["edge_limit"], walks["rules"]["picks_left"] = edge_limit, 0
        bridges["journal_limit"] = 4 * bridges["cap"] + is_line * 16 * substep_changes
        capacity = min(edge_limit, ends * problem.edge_range[1]) + ends * substep_changes
        most_events = max(int(sums.max(initial=0)) for sums in problem.residual.strengths)
        return State(
            build_tables(problem.residual, self._parked, int(capacity)),
            walks,
            self.tallies,
            np.zeros(1, NOTE)[0],
            np.empty(bridges["journal_limit"].max() + substep_changes + 1, CHANGE),
            np.empty(PLANNED_SUBSTEPS * BURST, TRAIL),
            np.empty(n_links, LINK),
            np.empty(2 * n_links, np.uint32),
            np.empty(3 * n_links),
            np.empty((min(n_links * DEALT_IN_BITS, 2 * most_events) // 64 + 1, 2), np.uint64),
            problem.log_weights,
            self._short_lines(),
            selection.favourites,
            selection.parts,
            problem.extension,
        )


def open_gate() -> None:
    """The gate of work that nobody pauses, as on a remote worker."""
