"""Placing given numbers of events in the allowed cells: greedily, then along augmenting paths."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from fiberscope.errors import InfeasibleError
from fiberscope.model import NO_EDGES, Edges, Model


class DeadEnd(Exception):
    """This attempt cannot go on, though another might."""


class Builder:
    """A residual table in the making. In an undirected one, `supplies` and `needs` are one list."""

    def __init__(
        self,
        model: Model,
        row_sums: np.ndarray,
        column_sums: np.ndarray,
        ceiling: int | None = None,
        taken: Edges = NO_EDGES,
    ) -> None:
        residual = model.residual
        self.model, self.is_symmetric = model, residual.is_symmetric
        self.ceiling = model.law.ceiling if ceiling is None else ceiling
        self.supplies: list[int] = row_sums.tolist()
        self.needs: list[int] = self.supplies if self.is_symmetric else column_sums.tolist()
        self.held: list[dict[int, int]] = [{} for _ in self.needs]  # count by row, for each column
        rows, columns, _ = residual.blocked_matrix.joined(residual.as_matrix(taken))
        self.blocked = set(zip(rows.tolist(), columns.tolist(), strict=True))

    def room(self, row: int, column: int) -> int:
        return 0 if (row, column) in self.blocked else self.ceiling - self.held[column].get(row, 0)

    def fitting(self, row: int, column: int) -> int:
        """Return how many of the events that are left a cell can take."""
        left = min(self.supplies[row], self.needs[column])
        return min(left // (1 + (self.is_symmetric and row == column)), self.room(row, column))

    def add(self, row: int, column: int, amount: int) -> None:
        count = self.held[column].get(row, 0) + amount
        for i, j in {(row, column), (column, row)} if self.is_symmetric else [(row, column)]:
            self.held[j].pop(i, 0)
            if count:
                self.held[j][i] = count
        self.supplies[row] -= amount
        self.needs[column] -= amount

    def fill(self, rng: np.random.Generator, jitter: float) -> Edges:
        """Place all the events that are left, and return the table.

        Large rows go first and take from the fullest columns, as in Ryser's construction; `jitter`
        blurs both orders. What blocked or full cells leave over is placed along augmenting paths.
        """
        row_keys, column_keys = (rng.lognormal(0, jitter, n) for n in self.model.residual.shape)
        rows = np.argsort(-row_keys * self.supplies).tolist()
        self.fill_greedily(rows, column_keys.tolist())
        needy = {column for column, need in enumerate(self.needs) if need}
        for row in rows:
            while self.supplies[row]:
                self.augment(row, needy)
        cells = [(i, j, t) for j, held in enumerate(self.held) for i, t in held.items()]
        table = Edges(*np.array(cells, dtype=np.int64).reshape(-1, 3).T.copy())
        return table.select(table.rows <= table.columns) if self.is_symmetric else table

    def pair_equals(self, wanted: int, rng: np.random.Generator) -> None:
        """Give up to `wanted` rows a column of their own strength."""
        columns_by_need = defaultdict(list)
        for column in rng.permutation(len(self.needs)).tolist() if wanted > 0 else ():
            columns_by_need[self.needs[column]].append(column)
        for row in rng.permutation(len(self.supplies)).tolist():
            equals = columns_by_need[self.supplies[row]]
            while (
                self.is_symmetric and equals and (equals[-1] == row or not self.needs[equals[-1]])
            ):
                equals.pop()
            if wanted > 0 and equals and self.room(row, equals[-1]) >= self.supplies[row]:
                self.add(row, equals.pop(), self.supplies[row])
                wanted -= 1

    def fill_within(
        self, degrees: tuple[np.ndarray, np.ndarray], rng: np.random.Generator, jitter: float
    ) -> None:
        """Place events on few edges, first for the nodes with most events per edge left."""
        left = self.supplies, self.needs
        edges = [side.tolist() for side in degrees]
        edges[1] = edges[0] if self.is_symmetric else edges[1]
        keys = [rng.lognormal(0, jitter, len(side)).tolist() for side in left]
        fullest = [_FullestFirst(*pair) for pair in zip(left, keys, strict=True)]

        def urgency(side: int, node: int) -> tuple[float, int, int]:
            return -left[side][node] / max(edges[side][node], 1), side, node

        def can_place(side: int, node: int) -> bool:
            return min(left[side][node], edges[side][node]) > 0

        sides = range(1 if self.is_symmetric else 2)
        waiting = sorted(urgency(side, k) for side in sides for k in range(len(left[side])))
        while waiting:
            _, side, node = heapq.heappop(waiting)
            for partner in fullest[1 - side].each(partial(can_place, side, node)):
                row, column = (partner, node) if side else (node, partner)
                is_loop = self.is_symmetric and row == column
                if edges[1 - side][partner] > is_loop and (amount := self.fitting(row, column)):
                    self.add(row, column, amount)
                    edges[0][row] -= 1
                    edges[1][column] -= 1
                    heapq.heappush(
                        waiting, urgency(side if self.is_symmetric else 1 - side, partner)
                    )

    def fill_greedily(self, rows: list[int], keys: list[float]) -> None:
        fullest = _FullestFirst(self.needs, keys)
        for row in rows:
            for column in fullest.each(partial(self.supplies.__getitem__, row)):
                self.add(row, column, self.fitting(row, column))

    def augment(self, source: int, needy: set[int]) -> None:
        """Move as much as one shortest path can carry from a row to a column in need."""
        is_odd = self.is_symmetric and self.supplies[source] == 1  # it cannot be both ends
        takes, gives = self._shortest_path(source, needy, {source} if is_odd else set())
        last = takes[0][1]
        # In an undirected table a path may pass a pair twice, or end where it began.
        changes: Counter[tuple[int, int]] = Counter()
        for cells, change in ((takes, 1), (gives, -1)):
            for cell in cells:
                changes[(min(cell), max(cell)) if self.is_symmetric else cell] += change
        ends = 1 + (self.is_symmetric and source == last)
        amount = min(
            min(self.supplies[source], self.needs[last]) // ends,
            *(self.room(*cell) // times for cell, times in changes.items() if times > 0),
            *(self.held[j][i] // -times for (i, j), times in changes.items() if times < 0),
        )
        if not amount:
            raise DeadEnd
        for (row, column), times in changes.items():
            self.add(row, column, times * amount)
        for node in (last, source) if self.is_symmetric else (last,):
            if not self.needs[node]:
                needy.discard(node)

    def _shortest_path(self, source: int, needy: set[int], barred: set[int]) -> tuple[list, list]:
        """Return the cells that gain and the cells that lose, from the needy column backwards."""
        arrival: dict[int, tuple[int, int] | None] = {}
        for row in self._reachable_rows(source, arrival):
            for column in needy:
                if self.room(row, column) and column not in barred:
                    takes, gives = [(row, column)], []
                    while cell := arrival[takes[-1][0]]:
                        gives.append((takes[-1][0], cell[1]))
                        takes.append(cell)
                    return takes, gives
        if barred:
            raise DeadEnd
        labels, origin = self.model.row_labels, self.model.residual.row_origin
        names = ", ".join(repr(labels[origin[row]]) for row in list(arrival)[:5])
        raise InfeasibleError(
            "No table has these strengths: the allowed cells of the "
            f"{self.model.topology.margin_names[0]}s {names}"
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


class _FullestFirst:
    """The nodes of one side that still have events to place, by their number times a key."""

    def __init__(self, left: list[int], keys: list[float]) -> None:
        self.left, self.keys = left, keys
        self.heap = [self._entry(node) for node, events in enumerate(left) if events]
        heapq.heapify(self.heap)

    def each(self, is_wanted: Callable[[], object]) -> Iterator[int]:
        """Yield each node once, for as long as another is wanted."""
        tried = []
        while is_wanted() and self.heap:
            entry = heapq.heappop(self.heap)
            if entry == self._entry(node := entry[1]):
                tried.append(node)
                yield node
            elif self.left[node]:  # it has placed events of its own accord since
                heapq.heappush(self.heap, self._entry(node))
        for node in tried:
            if self.left[node]:
                heapq.heappush(self.heap, self._entry(node))

    def _entry(self, node: int) -> tuple[float, int]:
        return -self.left[node] * self.keys[node], node
