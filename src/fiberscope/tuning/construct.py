"""A random sparse table with the right margins, whatever its number of edges."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from fiberscope.errors import InfeasibleError
from fiberscope.limits import MAX_EDGES, require_at_most
from fiberscope.model import Edges, Model
from fiberscope.model.counts import sum_by
from fiberscope.tuning.scatter import scatter

# A greedy table is a forest of heavy cells. Past this size, a law that weighs against them takes
# hundreds of sweeps to break them up.
SCATTER_FROM_EDGES = 10_000


def construct(model: Model, rng: np.random.Generator, jitter: float) -> Edges:
    """Return a residual table with the model's margins, or show that none exists."""
    require_at_most(model.edge_range[0], MAX_EDGES, "edges", "Use more layers, or another family.")
    residual = model.residual
    n_edges, margins = residual.n_edges or 0, (residual.row_sums, residual.column_sums)
    is_large = n_edges >= max(SCATTER_FROM_EDGES, 3 * max(residual.shape))
    if is_large and model.family != "B" and not model.law.is_uniform:
        most = scatter(residual, n_edges, rng)
        left = [sums - sum_by(most[k], most.weights, sums.size) for k, sums in enumerate(margins)]
        with suppress(InfeasibleError):  # so many cells are blocked that the rest does not fit
            rest = _fill(_Builder(model, *left), rng, jitter)
            return most.joined(rest).summed(residual.shape[1])
    builder = _Builder(model, *margins)
    if residual.n_edges is not None:
        # A connected table has rows + columns − 1 edges at least; each separate part saves one.
        builder.pair_equals(sum(residual.shape) - n_edges, rng)
    return _fill(builder, rng, jitter)


def _fill(builder: "_Builder", rng: np.random.Generator, jitter: float) -> Edges:
    """Place all the events that are left.

    Large rows go first and take from the fullest columns, as in Ryser's construction; `jitter`
    blurs both orders. What blocked or full cells leave over is placed along augmenting paths.
    """
    row_keys, column_keys = (rng.lognormal(0, jitter, n) for n in builder.model.residual.shape)
    rows = np.argsort(-row_keys * builder.supplies).tolist()
    builder.fill_greedily(rows, column_keys.tolist())
    needy = {column for column, need in enumerate(builder.needs) if need}
    for row in rows:
        while builder.supplies[row]:
            builder.augment(row, needy)
    cells = [(i, j, t) for j, held in enumerate(builder.held) for i, t in held.items()]
    return Edges(*np.array(cells, dtype=np.int64).reshape(-1, 3).T.copy())


class _Builder:
    def __init__(self, model: Model, row_sums: np.ndarray, column_sums: np.ndarray) -> None:
        residual = model.residual
        self.model, self.ceiling = model, model.law.ceiling
        self.supplies, self.needs = row_sums.tolist(), column_sums.tolist()
        self.held: list[dict[int, int]] = [{} for _ in self.needs]  # count by row, for each column
        pairs = (residual.blocked_rows.tolist(), residual.blocked_columns.tolist())
        self.blocked = set(zip(*pairs, strict=True))

    def room(self, row: int, column: int) -> int:
        return 0 if (row, column) in self.blocked else self.ceiling - self.held[column].get(row, 0)

    def add(self, row: int, column: int, amount: int) -> None:
        if count := self.held[column].pop(row, 0) + amount:
            self.held[column][row] = count
        self.supplies[row] -= amount
        self.needs[column] -= amount

    def pair_equals(self, wanted: int, rng: np.random.Generator) -> None:
        """Give up to `wanted` rows a column of their own strength."""
        columns_by_need = defaultdict(list)
        for column in rng.permutation(len(self.needs)).tolist() if wanted > 0 else ():
            columns_by_need[self.needs[column]].append(column)
        for row in rng.permutation(len(self.supplies)).tolist():
            equals = columns_by_need[self.supplies[row]]
            if wanted > 0 and equals and self.room(row, equals[-1]) >= self.supplies[row]:
                self.add(row, equals.pop(), self.supplies[row])
                wanted -= 1

    def fill_greedily(self, rows: list[int], keys: list[float]) -> None:
        fullest = [(-need * keys[column], column) for column, need in enumerate(self.needs) if need]
        heapq.heapify(fullest)
        for row in rows:
            tried = []
            while self.supplies[row] and fullest:
                _, column = heapq.heappop(fullest)
                self.add(
                    row, column, min(self.supplies[row], self.needs[column], self.room(row, column))
                )
                tried.append(column)
            for column in tried:
                if self.needs[column]:
                    heapq.heappush(fullest, (-self.needs[column] * keys[column], column))

    def augment(self, source: int, needy: set[int]) -> None:
        """Move as much as one shortest path can carry from a row to a column in need."""
        takes, gives = self._shortest_path(source, needy)
        last = takes[0][1]
        amount = min(
            self.supplies[source],
            self.needs[last],
            *(self.room(row, column) for row, column in takes),
            *(self.held[column][row] for row, column in gives),
        )
        for cells, change in ((takes, amount), (gives, -amount)):
            for row, column in cells:
                self.add(row, column, change)
        if not self.needs[last]:
            needy.remove(last)

    def _shortest_path(self, source: int, needy: set[int]) -> tuple[list, list]:
        """Return the cells that gain and the cells that lose, from the needy column backwards."""
        arrival: dict[int, tuple[int, int] | None] = {}
        for row in self._reachable_rows(source, arrival):
            for column in needy:
                if self.room(row, column):
                    takes, gives = [(row, column)], []
                    while cell := arrival[takes[-1][0]]:
                        gives.append((takes[-1][0], cell[1]))
                        takes.append(cell)
                    return takes, gives
        labels, origin = self.model.row_labels, self.model.residual.row_origin
        names = ", ".join(repr(labels[origin[row]]) for row in list(arrival)[:5])
        raise InfeasibleError(
            f"No table has these strengths: the allowed cells of the rows {names}"
            f"{' and others' if len(arrival) > 5 else ''} cannot hold all their events. Allow more "
            "pairs or self-loops, or under B use more layers."
        )

    def _reachable_rows(
        self, source: int, arrival: dict[int, tuple[int, int] | None]
    ) -> Iterator[int]:
        """Search breadth first, noting for each row the cell whose gain would displace it."""
        arrival[source] = None
        yield source
        queue, unseen = [source], list(range(len(self.needs)))
        for row in queue:
            closed = []
            for column in unseen:
                if not self.room(row, column):
                    closed.append(column)
                    continue
                for holder in self.held[column]:
                    if holder not in arrival:
                        arrival[holder] = (row, column)
                        queue.append(holder)
                        yield holder
            unseen = closed
