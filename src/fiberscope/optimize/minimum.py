"""The lowest energy seen somewhere, and the distinct tables that have it."""

from typing import NamedTuple

import numpy as np

from fiberscope.diagnostics.mixing import CONSTANT_TOLERANCE
from fiberscope.kernels.frame import Draws
from fiberscope.kernels.problem import Problem, single_draw
from fiberscope.model import Edges

MAX_HASHES = 256
# Energies near 0 are sums of larger terms, and keep those terms' rounding.
LEAST_DIFFERENCE = 1e-11


def tolerance(energy: float) -> float:
    """Return how far another energy may lie from this one and still be the same."""
    return max(CONSTANT_TOLERANCE * abs(energy), LEAST_DIFFERENCE)


class Minimum(NamedTuple):
    energy: float
    table: Edges  # residual; the first that was seen
    hashes: frozenset[int]

    @classmethod
    def of(cls, problem: Problem, table: Edges) -> Minimum:
        """Return the minimum of one residual table."""
        whole = problem.restore(single_draw(table))
        return cls(float(problem.observe(whole)[0][0, 0]), table, frozenset(hash_tables(whole)))

    def is_below(self, other: Minimum) -> bool:
        return self.energy < other.energy - tolerance(other.energy)

    def merge(self, other: Minimum | None) -> Minimum:
        """Return the lower minimum or, on a tie, this one with the tables of both."""
        if other is None or self.is_below(other):
            return self
        return other if other.is_below(self) else self.tied_with(other.hashes)

    def tied_with(self, hashes: frozenset[int]) -> Minimum:
        return self._replace(hashes=frozenset(sorted(self.hashes | hashes)[:MAX_HASHES]))


def lower(minimum: Minimum | None, other: Minimum) -> Minimum:
    """Merge into a minimum that may not exist yet."""
    return other if minimum is None else minimum.merge(other)


def hash_tables(tables: Draws) -> list[int]:
    """Return 64 bits for each table, whatever the order of its cells."""
    used = slice(tables.starts[-1])
    cells = tables.rows[used].astype(np.uint64) << np.uint64(32) | tables.columns[used]
    terms = _mix(_mix(cells) + tables.weights[used].astype(np.uint64))
    sums = np.append(np.uint64(0), np.cumsum(terms))
    return np.diff(sums[tables.starts]).tolist()


def _mix(words: np.ndarray) -> np.ndarray:
    for _ in range(2):
        words = words * np.uint64(0x9E3779B97F4A7C15)
        words ^= words >> np.uint64(32)
    return words
