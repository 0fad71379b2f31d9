"""Listing every table of a fiber, within stated limits."""

from collections.abc import Callable

import numpy as np

from fiberscope.errors import LimitError
from fiberscope.limits import require_at_most, whole_number
from fiberscope.model import Model
from fiberscope.model.model import require_model
from fiberscope.oracle.by_cells import search_by_cells
from fiberscope.oracle.by_supports import search_by_supports
from fiberscope.oracle.fiber import Fiber

MAX_TABLES = 3_000_000
MAX_CELLS = 10_000
MAX_ENTRIES = 64_000_000  # tables × cells: 512 MB
MAX_WORK = 900_000_000
_FIRST_ENTRIES = 500_000
_SHRINK = "Use fewer rows or columns or smaller strengths, or fix or forbid more pairs."

Search = Callable[..., tuple[int, int, bool]]


def enumerate_fiber(model: Model, max_tables: int = MAX_TABLES) -> Fiber:
    """List every table of a model's fiber, with its exact probability.

    Parameters
    ----------
    model : Model
    max_tables : int
        Refuse a larger fiber. A smaller value also makes the search give up sooner.

    Returns
    -------
    Fiber
        Of length 0 if no table fits the model; its `message` then lists the possible values of E.

    Raises
    ------
    LimitError
        Past `max_tables`, 10,000 cells a table, 512 MB of tables, or the limit on searching.

    Examples
    --------
    >>> enumerate_fiber(Model([2, 2], [2, 2], n_edges=2)).probabilities
    array([0.5, 0.5])
    """
    max_tables = whole_number("max_tables", max_tables, 1, MAX_ENTRIES)
    budget = min(20_000_000 + 20_000 * max_tables, MAX_WORK * max(1, max_tables // MAX_TABLES))
    tables = FreeCells(model).tables(model.n_edges, max_tables, budget)
    if len(tables):
        return Fiber(model, tables)
    return Fiber(model, tables, why_empty(model, model.n_edges, budget // 2))


def possible_edge_counts(model: Model) -> list[int]:
    """Return each E, fixed pairs included, that some table has. The model's own E is ignored.

    Examples
    --------
    >>> possible_edge_counts(Model([2, 2], [2, 2]))
    [2, 4]
    """
    return FreeCells(model).edge_counts(MAX_WORK)


class FreeCells:
    """What is left to choose once the fixed pairs and the rule on loops are applied."""

    def __init__(self, model: Model) -> None:
        require_model(model)
        n_rows, n_columns = model.shape
        what = f"cells ({n_rows:,} × {n_columns:,})"
        remedy = "Only tiny fibers can be listed: use fewer rows or columns, or sample instead."
        require_at_most(n_rows * n_columns, MAX_CELLS, what, remedy)
        self.fixed = np.zeros(model.shape, dtype=np.int64)
        self.is_free = np.ones(model.shape, dtype=bool)
        if not model.self_loops:
            np.fill_diagonal(self.is_free, False)
        for pair, count in model.fixed.items():
            self.fixed[pair], self.is_free[pair] = count, False
        self.n_fixed = int(np.count_nonzero(self.fixed))
        rows = model.row_sums - self.fixed.sum(axis=1)
        columns = model.column_sums - self.fixed.sum(axis=0)
        self.room = np.minimum.outer(rows, columns) * self.is_free
        if model.family == "B":
            self.room = np.minimum(self.room, model.layers)

        # Short rows, and the heaviest last, leave the searches the least to undo.
        place = np.arange(self.room.size).reshape(model.shape)
        if np.count_nonzero(rows) < np.count_nonzero(columns):
            rows, columns, place = columns, rows, place.T
        live_rows, live_columns = (
            np.argsort(sums, kind="stable")[-max(1, int(np.count_nonzero(sums))) :]
            for sums in (rows, columns)
        )
        place = place[np.ix_(live_rows, live_columns)]
        room = np.ascontiguousarray(self.room.ravel()[place])
        self._problem = rows[live_rows], columns[live_columns], room
        self._place = place.flatten()

    def tables(self, n_edges: int | None, max_tables: int, budget: int) -> np.ndarray:
        """Return all tables with this many edges, or raise LimitError."""
        most = min(max_tables, MAX_ENTRIES // self.fixed.size)
        # A large fiber is first only counted, so that a refusal takes no memory.
        out = self._blank(min(most, _FIRST_ENTRIES // self.fixed.size))
        found, _, search = self._search(n_edges, out, most, budget)
        if found > most:
            limit = "the limit" if most == max_tables else "what fits the memory limit of 512 MB"
            raise LimitError(f"The fiber has more than {most:,} tables, past {limit}. {_SHRINK}")
        if found > len(out):
            out = self._blank(found)
            search(*self._problem, self._free_edges(n_edges), self._place, out, most, budget)
        elif found < len(out):
            out = out[:found].copy()
        if self.n_fixed:
            out += self.fixed.ravel()
        return out.reshape(found, *self.fixed.shape)

    def edge_counts(self, budget: int) -> list[int]:
        """Return each number of edges that some table has, or raise LimitError."""
        rows, columns, room = self._problem
        fewest = int(max(np.count_nonzero(rows), np.count_nonzero(columns)))
        most = int(min(np.count_nonzero(room), rows.sum()))
        nowhere, possible = self._blank(0), []
        if not self._search(None, nowhere, 0, budget)[0]:
            return []
        for n_edges in range(fewest + self.n_fixed, most + self.n_fixed + 1):
            found, work, _ = self._search(n_edges, nowhere, 0, budget)
            budget -= work
            if found:
                possible.append(n_edges)
        return possible

    def _search(
        self, n_edges: int | None, out: np.ndarray, most: int, budget: int
    ) -> tuple[int, int, Search]:
        """Return the number of tables (at most `most` + 1), the work, and the search that won."""
        spent = 0
        searches: list[Search] = [search_by_cells] if len(self._problem[0]) > 1 else []
        for search in [*searches, search_by_supports]:
            found, work, finished = search(
                *self._problem, self._free_edges(n_edges), self._place, out, most, budget - spent
            )
            spent += work
            if finished or found > most:
                return found, spent, search
        raise LimitError(f"Searching this fiber takes more steps than the limit allows. {_SHRINK}")

    def _free_edges(self, n_edges: int | None) -> int:
        return -1 if n_edges is None else n_edges - self.n_fixed

    def _blank(self, n_tables: int) -> np.ndarray:
        return np.zeros((n_tables, self.fixed.size), dtype=np.int64)


def why_empty(model: Model, n_edges: int | None, budget: int = MAX_WORK) -> str:
    """Say which values of E are possible, given that `n_edges` is not."""
    opening = f"The fiber is empty: no table with these strengths has exactly {n_edges} edges."
    free = FreeCells(model)
    try:
        possible = free.edge_counts(budget)
    except LimitError:
        return f"{opening} It is too large to list the possible values of E; try leaving E free."
    if possible:
        return f"{opening} Possible values of E: {', '.join(map(str, possible))}."
    return (
        "The fiber is empty: no table has these strengths, whatever E is. Allow more pairs or "
        "self-loops, or under B use more layers."
    )
