"""Which tables a trade joins: those that differ only in how two nodes share their partners."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array, triu
from scipy.sparse.csgraph import connected_components

from fiberscope.limits import require_at_most
from fiberscope.oracle.fiber import Fiber
from fiberscope.oracle.moves import SHRINK

MAX_COMPARED_CELLS = 30_000_000
MAX_LINKED_TABLES = 1_500


class Trades:
    """The classes into which trades alone divide a fiber, for a model of any kind.

    Two rows trade, or two columns. Two nodes of an undirected network leave alone their loops and
    the edge between them. A sampler must join the classes in other ways: by bridges and by cycles.

    Attributes
    ----------
    classes : ndarray of int
        Each state's class, numbered from 0.

    Examples
    --------
    >>> from fiberscope import Model, enumerate_fiber
    >>> Trades(enumerate_fiber(Model([1, 1, 1], [1, 1, 1], self_loops=False))).classes.tolist()
    [0, 1]
    """

    def __init__(self, fiber: Fiber) -> None:
        fiber.require_tables()
        self.fiber, n = fiber, len(fiber)
        varies = np.ptp(fiber.tables, axis=0) > 0
        traded = list(_traded_cells(varies, fiber.model.topology.is_symmetric))
        n_cells = n * len(traded) * int(varies.sum())
        require_at_most(n_cells, MAX_COMPARED_CELLS, "cells to compare between trades", SHRINK)
        # A group holds the tables that one choice of two nodes can turn into each other.
        groups = [np.arange(n)]
        for k, cells in enumerate(traded, 1):
            groups.append(k * n + _equal_rows(fiber.tables[:, varies & ~cells]))
        places = np.tile(np.arange(n), len(groups)), np.concatenate(groups)
        size = n * len(groups)
        self._members = csr_array((np.ones(size), places), shape=(size, size))
        labels = connected_components(self._members, directed=False)[1]
        self.classes = np.unique(labels[:n], return_inverse=True)[1]

    @property
    def edges(self) -> np.ndarray:
        """The (k, 2) pairs of states, lower first, that one trade joins."""
        require_at_most(len(self.fiber), MAX_LINKED_TABLES, "tables to list trades for", SHRINK)
        return np.column_stack(triu(self._members @ self._members.T, k=1, format="csr").nonzero())

    @property
    def sentence(self) -> str:
        """What the classes ask of a sampler."""
        if len(self.fiber) == 1:
            return "There is only one table."
        if not self.classes.any():
            return "Trades between two nodes connect the fiber."
        return (
            f"Trades between two nodes leave {self.classes.max() + 1:,} classes, which bridges or "
            "longer cycles must join."
        )


def _traded_cells(varies: np.ndarray, is_symmetric: bool) -> Iterator[np.ndarray]:
    """Mark, for each two nodes that can trade, the cells that they may change."""
    for axis in (0,) if is_symmetric else (0, 1):
        for two in map(list, combinations(np.flatnonzero(varies.any(axis=1 - axis)), 2)):
            cells = np.zeros_like(varies)
            cells.swapaxes(0, axis)[two] = True
            yield cells ^ cells.T if is_symmetric else cells


def _equal_rows(rows: np.ndarray) -> np.ndarray:
    """Number the rows so that equal ones share a number."""
    order = np.lexsort(rows.T) if rows.size else np.arange(len(rows))
    numbers = np.zeros(len(rows), dtype=np.int64)
    numbers[order[1:]] = np.diff(rows[order], axis=0).any(axis=1).cumsum()
    return numbers
