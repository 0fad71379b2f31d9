"""Every unit move between the tables that share a model's strengths, whatever their E."""

from typing import NamedTuple

import numpy as np

from fiberscope.limits import require_at_most
from fiberscope.oracle.fiber import Fiber
from fiberscope.oracle.free_cells import FreeCells
from fiberscope.oracle.weights import step_ratio

MAX_PICKS = 3_000_000
MAX_PICKED_CELLS = 100_000_000
SHRINK = "Use fewer rows or columns or smaller strengths."
_ENTRIES_AT_ONCE = 2_000_000


class Moves(NamedTuple):
    """Moves by state. No two join the same ordered pair of states, and each has its reverse."""

    source: np.ndarray
    target: np.ndarray
    proposal: np.ndarray  # the chance that the move is proposed
    log_ratio: np.ndarray  # the Metropolis–Hastings ratio, without the potential on E


def unit_moves(space: Fiber) -> Moves:
    """Return the moves that take one event from (a, b) and (c, d), and add to (a, d) and (c, b).

    The ratio is worked out from the four cells, and never from `space.probabilities`, so that
    detailed balance against those remains a real check.
    """
    tables, model = space.tables, space.model
    is_free = FreeCells(model).is_free
    occupied = (tables > 0) & is_free
    k_row, k_column = occupied.sum(axis=2), occupied.sum(axis=1)
    m = k_row.sum(axis=1)
    most = min(MAX_PICKS, MAX_PICKED_CELLS // is_free.size)
    require_at_most((m * (m - 1) // 2).sum(), most, "pairs of cells to follow", SHRINK)

    # Pair each occupied cell with those in later rows of its table.
    state, row, column = np.nonzero(occupied)
    next_row = np.cumsum(k_row).reshape(k_row.shape)[state, row]
    n_partners = np.cumsum(m)[state] - next_row
    first = np.repeat(np.arange(state.size), n_partners)
    second = np.arange(first.size) + (next_row - np.cumsum(n_partners) + n_partners)[first]
    source, a, b, c, d = state[first], row[first], column[first], row[second], column[second]
    allowed = (b != d) & is_free[a, d] & is_free[c, b]
    if model.family == "B":
        allowed &= np.maximum(tables[source, a, d], tables[source, c, b]) < model.layers
    source, a, b, c, d = (part[allowed] for part in (source, a, b, c, d))

    target = np.empty_like(source)
    at_once = _ENTRIES_AT_ONCE // is_free.size
    for start in range(0, source.size, at_once):
        part = slice(start, start + at_once)
        moved = tables[source[part]]
        for i, j, change in ((a, b, -1), (c, d, -1), (a, d, 1), (c, b, 1)):
            moved[np.arange(len(moved)), i[part], j[part]] += change
        target[part] = space.index_of(moved)

    def chance(table: np.ndarray, column_a: np.ndarray, column_c: np.ndarray) -> np.ndarray:
        v_a = m[table] - k_row[table, a] - k_column[table, column_a] + 1
        v_c = m[table] - k_row[table, c] - k_column[table, column_c] + 1
        return (1 / v_a + 1 / v_c) / m[table]

    forward, reverse = chance(source, b, d), chance(target, d, b)
    gained = step_ratio(model, tables[source, a, d]) * step_ratio(model, tables[source, c, b])
    lost = step_ratio(model, tables[target, a, b]) * step_ratio(model, tables[target, c, d])
    return Moves(source, target, forward, np.log(gained / lost * reverse / forward))
