"""How evenly whole counts can be spread, given their totals. H2′ and d′ are measured from there.

Both problems minimise a sum of convex terms t·ln t, so a table is optimal exactly when no shift of
single events improves it. Nodes of equal total are alike, and are handled as one class, whose
events lie as evenly as they can on its cells.
"""

import math
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import NamedTuple

import numpy as np

from fiberscope.compiling import hot_loop, inlined

# Each keeps the flow within a few seconds. The second is reached only by tables with a vast number
# of cells beside a few vast counts.
MOST_CLASSES, MOST_VISITS = 200, 4_000_000
FEW_EVENTS = 1000  # are placed one by one


class Flow(NamedTuple):
    """Events on their way from classes of rows to classes of columns, which are its nodes."""

    adding: np.ndarray  # the price of one more event, by (row, column)
    removing: np.ndarray  # and of one fewer, by (column, row)
    surplus: np.ndarray
    potential: np.ndarray  # with which no price is negative
    distance: np.ndarray  # these three belong to the search for a path
    is_done: np.ndarray
    before: np.ndarray


def _by_margins[Bound](bound: Callable[..., Bound]) -> Callable[[np.ndarray, np.ndarray], Bound]:
    """Work a bound out once for all the draws of a test, which share their margins."""

    @lru_cache(maxsize=8)
    def of_bytes(*margins: bytes) -> Bound:
        return bound(*(np.frombuffer(sums, np.int64) for sums in margins))

    return wraps(bound)(lambda *margins: of_bytes(*(sums.tobytes() for sums in margins)))


@_by_margins
def highest_entropy(row_sums: np.ndarray, column_sums: np.ndarray) -> float:
    """Return the largest entropy of any table of whole counts with these margins.

    Past `MOST_CLASSES` or `MOST_VISITS` it is an upper bound instead, and a close one.
    """
    (rows, row_sizes), (columns, column_sizes) = _pooled(row_sums), _pooled(column_sums)
    total, n_cells = int(rows.sum()), np.outer(row_sizes, column_sizes)
    means = rows / row_sizes, columns / column_sizes / total
    # The rounded expected table is the most even one with its own margins.
    events = n_cells * _nearest(np.outer(*means))
    surplus = np.append(rows - events.sum(axis=1), events.sum(axis=0) - columns)
    potential = np.append(-np.log(means[0]), np.log(means[1]) + 1)
    prices = _steps(events // n_cells), -_steps(events // n_cells - 1).T.copy()
    search = np.zeros(surplus.size), np.zeros(surplus.size, bool), np.zeros_like(surplus)
    _mend_margins(events, n_cells, Flow(*prices, surplus, potential, *search), MOST_VISITS)
    count, n_higher = np.divmod(events, n_cells)
    counts, cells = np.array([count, count + 1]), np.array([n_cells - n_higher, n_higher])
    # Events that are still out of place are charged at the potentials, as in the dual problem.
    misplaced = (total - events.sum()) * math.log(total) + potential @ surplus
    return float((cells * counts * np.log(total / counts.clip(1))).sum() + misplaced) / total


@_by_margins
def least_divergences(sums: np.ndarray, partner_sums: np.ndarray) -> np.ndarray:
    """Return, for each node, the least divergence of its events from the partners' shares."""
    totals, class_of = np.unique(sums, return_inverse=True)
    partners, sizes = np.unique(partner_sums[partner_sums > 0], return_counts=True)
    shares = partners / partner_sums.sum()
    return np.array([_least_divergence(total, shares, sizes) for total in totals])[class_of]


def _least_divergence(total: int, shares: np.ndarray, sizes: np.ndarray) -> float:
    if not total:
        return 0.0
    # Rounding any multiple of the shares gives the least divergence for its own total.
    reach, scale = float(sizes.sum()), float(total)
    for _ in range(16):
        events = sizes * _nearest(max(scale, 0.1) * shares)
        if abs(missing := total - events.sum()) <= FEW_EVENTS:
            break
        scale, reach = scale + math.copysign(reach, missing), reach / 2
    _mend_total(events, sizes, np.log(shares), missing, np.empty(sizes.size))
    count, n_higher = np.divmod(events, sizes)
    counts, cells = np.array([count, count + 1]), np.array([sizes - n_higher, n_higher])
    return float((cells * counts * np.log(counts.clip(1) / (total * shares))).sum() / total)


def _pooled(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the events and the number of nodes of each class, the strongest first.

    Nearly equal totals share a class if there are too many.
    """
    totals, sizes = np.unique(sums[sums > 0], return_counts=True)
    first, width = np.arange(totals.size), 1e-4
    while first.size > MOST_CLASSES:
        _, first = np.unique(np.log(totals) // width, return_index=True)
        width *= 1.2
    return np.add.reduceat(totals * sizes, first)[::-1], np.add.reduceat(sizes, first)[::-1]


def _steps(counts: np.ndarray) -> np.ndarray:
    """Return `_step` of each count."""
    t = counts.clip(0)
    return np.where(counts < 0, -np.inf, np.log(t + 1) + t * np.log1p(1 / t.clip(1)))


def _nearest(expected: np.ndarray) -> np.ndarray:
    """Return the counts at which the slope of t·ln t passes its slope at the expected counts."""
    below = expected.astype(np.int64)
    return below + (_steps(below) < np.log(expected) + 1)


@inlined
def _step(count: int) -> float:
    """Return what one more event adds to t·ln t; −∞ below 0, so that no count goes there."""
    if count <= 0:
        return 0.0 if count == 0 else -np.inf
    return math.log(count + 1) + count * math.log1p(1 / count)


@inlined
def _room(events: int, n_cells: int, is_added: bool) -> int:
    """Return how many events can come to, or leave, a class of cells at the present price."""
    return n_cells - events % n_cells if is_added else (events - 1) % n_cells + 1


@hot_loop
def _mend_total(
    events: np.ndarray, sizes: np.ndarray, log_shares: np.ndarray, missing: int, prices: np.ndarray
) -> None:
    """Add the missing events, or remove those too many, always where that is cheapest."""
    sign, first, last = 1 if missing > 0 else -1, 0, sizes.size
    while missing:
        for k in range(first, last):
            prices[k] = sign * (_step((events[k] - (sign < 0)) // sizes[k]) - log_shares[k])
        best = 0
        for k in range(sizes.size):
            best = k if prices[k] < prices[best] else best
        moved = sign * min(abs(missing), _room(events[best], sizes[best], sign > 0))
        events[best] += moved
        missing, first, last = missing - moved, best, best + 1


@hot_loop
def _mend_margins(events: np.ndarray, n_cells: np.ndarray, flow: Flow, most_visits: int) -> None:
    """Move events along successive cheapest paths, each of which keeps the table optimal."""
    n_rows, surplus, before, visits = len(events), flow.surplus, flow.before, 0
    for source in range(surplus.size):
        while surplus[source] > 0 and visits < most_visits:
            sink = _cheapest_path(source, flow)
            for is_visited in flow.is_done:
                visits += is_visited
            moved = min(surplus[source], -surplus[sink])
            for is_moving in range(2):  # first see how many events the path can carry
                node = sink
                while node != source:
                    a, b = min(node, before[node]), max(node, before[node]) - n_rows
                    if is_moving:
                        events[a, b] += moved if node >= n_rows else -moved
                        flow.adding[a, b] = _step(events[a, b] // n_cells[a, b])
                        flow.removing[b, a] = -_step((events[a, b] - 1) // n_cells[a, b])
                    else:
                        moved = min(moved, _room(events[a, b], n_cells[a, b], node >= n_rows))
                    node = before[node]
            surplus[source] -= moved
            surplus[sink] += moved


@inlined
def _cheapest_path(source: int, flow: Flow) -> int:
    """Return the nearest node that lacks events, by Dijkstra's search; update the potentials."""
    adding, removing, surplus, potential, distance, is_done, before = flow
    n_rows, size = len(adding), surplus.size
    for other in range(size):
        distance[other], is_done[other] = np.inf, False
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
