"""How evenly whole counts can be spread, given their totals. H2′ and d′ are measured from there.

Both problems minimise a sum of convex terms t·ln t, so a table is optimal exactly when no shift of
single events improves it. Nodes of equal total are alike, and are handled as one class, whose
events lie as evenly as they can on its cells.
"""

import math
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

import numpy as np

from fiberscope.compiling import compiled, inlined

Bound = TypeVar("Bound")


def _by_margins(bound: Callable[..., Bound]) -> Callable[[np.ndarray, np.ndarray], Bound]:
    """Work a bound out once for all the draws of a test, which share their margins."""

    @lru_cache(maxsize=8)
    def of_bytes(*margins: bytes) -> Bound:
        return bound(*(np.frombuffer(sums, np.int64) for sums in margins))

    return wraps(bound)(lambda *margins: of_bytes(*(sums.tobytes() for sums in margins)))


@_by_margins
def highest_entropy(row_sums: np.ndarray, column_sums: np.ndarray) -> float:
    """Return the largest entropy of any table of whole counts with these margins."""
    rows, columns = _classes(row_sums), _classes(column_sums)
    total, n_cells = int(row_sums.sum()), np.outer(rows[1], columns[1])
    count, n_higher = np.divmod(_most_even(*rows, *columns), n_cells)
    terms = (
        cells * t * np.log(total / t.clip(1))
        for cells, t in ((n_cells - n_higher, count), (n_higher, count + 1))
    )
    return float(sum(terms).sum()) / total  # type: ignore[union-attr]


@_by_margins
def least_divergences(sums: np.ndarray, partner_sums: np.ndarray) -> np.ndarray:
    """Return, for each node, the least divergence of its events from the partners' shares."""
    totals, class_of = np.unique(sums, return_inverse=True)
    return _least_divergences(totals, *_classes(partner_sums))[class_of]


def _classes(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    totals, sizes = np.unique(sums[sums > 0], return_counts=True)
    return totals[::-1].copy(), sizes[::-1].copy()


@inlined
def _step(count: int) -> float:
    """Return what one more event adds to t·ln t; −∞ below 0, so that no count goes there."""
    if count <= 0:
        return 0.0 if count == 0 else -np.inf
    return math.log(count + 1) + count * math.log1p(1 / count)


@inlined
def _nearest(expected: float) -> int:
    """Return the count at which the slope of t·ln t passes its slope at the expected count."""
    return int(expected) + (_step(int(expected)) < math.log(expected) + 1)


@inlined
def _room(events: int, n_cells: int, is_added: bool) -> int:
    """Return how many events can come to, or leave, a class of cells at the present price."""
    return n_cells - events % n_cells if is_added else (events - 1) % n_cells + 1


@compiled
def _least_divergences(totals: np.ndarray, partners: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    least, shares = np.zeros(totals.size), partners / (partners * sizes).sum()
    events, prices = np.zeros(partners.size, np.int64), np.zeros(partners.size)
    for node, total in enumerate(totals):
        if not total:
            continue
        for k in range(partners.size):
            events[k] = sizes[k] * _nearest(total * shares[k])
        missing = total - events.sum()
        sign, changed = np.sign(missing), range(partners.size)
        while missing:
            for k in changed:
                count = (events[k] - (sign < 0)) // sizes[k]
                prices[k] = sign * (_step(count) - math.log(shares[k]))
            best = prices.argmin()
            moved = sign * min(abs(missing), _room(events[best], sizes[best], sign > 0))
            events[best] += moved
            missing, changed = missing - moved, range(best, best + 1)
        for k in range(partners.size):
            count, n_higher = divmod(events[k], sizes[k])
            for n_cells, t in ((sizes[k] - n_higher, count), (n_higher, count + 1)):
                if t:
                    least[node] += n_cells * (t / total) * math.log(t / total / shares[k])
    return least


@compiled
def _most_even(
    rows: np.ndarray, row_sizes: np.ndarray, columns: np.ndarray, column_sizes: np.ndarray
) -> np.ndarray:
    """Return the events of each class of cells, as a flow of least cost from rows to columns.

    The rounded expected table is optimal for its own margins. Successive shortest paths mend the
    margins, and keep it so.
    """
    n_rows, size, total = rows.size, rows.size + columns.size, (rows * row_sizes).sum()
    events = np.empty((n_rows, columns.size), np.int64)
    # The price of one more event in a class, and minus the price of one fewer.
    adding, removing = np.empty(events.shape), np.empty((columns.size, n_rows))
    surplus, potential = np.empty(size, np.int64), np.empty(size)
    for a in range(n_rows):
        surplus[a], potential[a] = rows[a] * row_sizes[a], -math.log(rows[a])
    for b in range(columns.size):
        surplus[n_rows + b] = -columns[b] * column_sizes[b]
        potential[n_rows + b] = math.log(columns[b] / total) + 1
        for a in range(n_rows):
            count = _nearest(rows[a] * (columns[b] / total))
            events[a, b] = count * row_sizes[a] * column_sizes[b]
            adding[a, b], removing[b, a] = _step(count), -_step(count - 1)
            surplus[a] -= events[a, b]
            surplus[n_rows + b] += events[a, b]

    before = np.zeros(size, np.int64)
    for source in range(size):
        while surplus[source] > 0:
            sink = _cheapest_path(source, adding, removing, surplus, potential, before)
            moved = min(surplus[source], -surplus[sink])
            for is_moving in (False, True):
                node = sink
                while node != source:
                    a, b = min(node, before[node]), max(node, before[node]) - n_rows
                    n_cells, is_added = row_sizes[a] * column_sizes[b], node >= n_rows
                    if is_moving:
                        events[a, b] += moved if is_added else -moved
                        adding[a, b] = _step(events[a, b] // n_cells)
                        removing[b, a] = -_step((events[a, b] - 1) // n_cells)
                    else:
                        moved = min(moved, _room(events[a, b], n_cells, is_added))
                    node = before[node]
            surplus[source] -= moved
            surplus[sink] += moved
    return events


@compiled
def _cheapest_path(
    source: int,
    adding: np.ndarray,
    removing: np.ndarray,
    surplus: np.ndarray,
    potential: np.ndarray,
    before: np.ndarray,
) -> int:
    """Return the nearest node that lacks events, by Dijkstra's search; update the potentials."""
    n_rows, size = len(adding), surplus.size
    distance, is_done = np.full(size, np.inf), np.zeros(size, np.bool_)
    node, distance[source] = source, 0.0
    while surplus[node] >= 0:
        is_done[node] = True
        first, prices = (n_rows, adding[node]) if node < n_rows else (0, removing[node - n_rows])
        for other in range(first, first + prices.size):
            price = prices[other - first] + potential[node] - potential[other]
            further = distance[node] + (price if price > 1e-14 else 0.0)
            if further < distance[other]:
                distance[other], before[other] = further, node
        least = np.inf
        for other in range(size):
            is_nearer = distance[other] < least or (distance[other] == least and surplus[other] < 0)
            if is_nearer and not is_done[other]:
                node, least = other, distance[other]
    for other in range(size):
        potential[other] += min(distance[other] - distance[node], 0.0)
    return node
