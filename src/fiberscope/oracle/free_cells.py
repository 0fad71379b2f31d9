"""A model as the searches take it: what is left to choose, and which searches can choose it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from fiberscope.limits import require_at_most
from fiberscope.model import Model
from fiberscope.model.model import require_model
from fiberscope.oracle.by_bounds import search_by_bounds
from fiberscope.oracle.by_cells import search_by_cells
from fiberscope.oracle.by_supports import search_by_supports

MAX_CELLS = 10_000

# From n_edges, place, out, most and budget to the tables, the work, and whether it finished.
Search = Callable[..., tuple[int, int, bool]]


class FreeCells:
    """What is left to choose once the fixed pairs and the rule on loops are applied.

    Attributes
    ----------
    fixed, is_free, room : ndarray, (rows, columns)
        Symmetric for an undirected model. `room` is the most that a free cell may hold.
    n_fixed : int
        The edges among the fixed pairs.
    searches : list of Search
        To be tried in turn. Each writes its cells to `place`.
    """

    def __init__(self, model: Model) -> None:
        require_model(model)
        n_rows, n_columns = model.shape
        what = f"cells ({n_rows:,} × {n_columns:,})"
        remedy = "Only tiny fibers can be listed: use fewer rows or columns, or sample instead."
        require_at_most(n_rows * n_columns, MAX_CELLS, what, remedy)
        self._is_symmetric = model.topology.is_symmetric
        self.fixed = np.zeros(model.shape, dtype=np.int64)
        self.is_free = np.ones(model.shape, dtype=bool)
        if not model.self_loops:
            np.fill_diagonal(self.is_free, False)
        for pair, count in model.fixed.items():
            for cell in (pair, pair[::-1]) if self._is_symmetric else (pair,):
                self.fixed[cell], self.is_free[cell] = count, False
        self.n_fixed = self._n_pairs(self.fixed)
        rows, columns = self._left(self.fixed, model.row_sums, model.column_sums)
        self.room = np.minimum.outer(rows, columns) * self.is_free
        if model.family == "B":
            self.room = np.minimum(self.room, model.layers)

        n_ends = np.count_nonzero(rows), np.count_nonzero(columns)
        if self._is_symmetric:
            fewest, n_events = (n_ends[0] + 1) // 2, rows.sum() // 2
        else:
            fewest, n_events = max(n_ends), rows.sum()
        most = min(self._n_pairs(self.room), n_events)
        self.edge_counts = range(self.n_fixed + fewest, self.n_fixed + most + 1)

        if model.constraints.holds_degrees:
            degrees = self._left(self.fixed > 0, model.row_degrees, model.column_degrees)
            self._pose_as_graph((rows, columns), degrees)
        elif self._is_symmetric:
            self._pose_as_graph((rows, columns), (rows[:0], columns[:0]))
        else:
            self._pose_as_table(rows, columns)

    def _n_pairs(self, table: np.ndarray) -> int:
        return int(np.count_nonzero(np.triu(table) if self._is_symmetric else table))

    def _left(self, taken: np.ndarray, *margins: np.ndarray | None) -> tuple[np.ndarray, ...]:
        """Subtract a table from its margins. An undirected loop has both its ends at one node."""
        loops = taken.diagonal() if self._is_symmetric else 0
        return tuple(margin - taken.sum(axis=1 - k) - loops for k, margin in enumerate(margins))

    def _pose_as_table(self, rows: np.ndarray, columns: np.ndarray) -> None:
        # Short rows, and the heaviest last, leave the searches the least to undo.
        place = np.arange(self.room.size).reshape(self.room.shape)
        if np.count_nonzero(rows) < np.count_nonzero(columns):
            rows, columns, place = columns, rows, place.T
        live_rows, live_columns = (
            np.argsort(sums, kind="stable")[-max(1, int(np.count_nonzero(sums))) :]
            for sums in (rows, columns)
        )
        place = place[np.ix_(live_rows, live_columns)]
        room = np.ascontiguousarray(self.room.ravel()[place])
        problem = rows[live_rows], columns[live_columns], room
        searches: list[Search] = [search_by_cells] if len(live_rows) > 1 else []
        self.searches = [partial(search, *problem) for search in [*searches, search_by_supports]]
        self.place = place.flatten()

    def _pose_as_graph(
        self, strengths: tuple[np.ndarray, ...], degrees: tuple[np.ndarray, ...]
    ) -> None:
        n_rows, n_columns = self.room.shape
        is_open = (np.triu(self.room) if self._is_symmetric else self.room) > 0
        is_open[0, 0] |= not is_open.any()  # the search needs a pair, if only one without room
        rows, columns = np.nonzero(is_open)
        cells = rows * n_columns + columns
        if self._is_symmetric:
            nodes, ends, mirrored = slice(1), (rows, columns), columns * n_columns + rows
        else:
            nodes, ends, mirrored = slice(2), (rows, n_rows + columns), cells
        sums, links = (np.concatenate(sides[nodes]) for sides in (strengths, degrees))
        problem = sums, links, np.column_stack(ends), self.room[rows, columns]
        self.searches = [partial(search_by_bounds, *problem)]
        self.place = np.column_stack([cells, mirrored])
