"""The search for undirected networks and held degrees: narrow each pair's range of counts.

A pair joins two nodes; a table's rows and columns are separate nodes here, and a loop joins a node
to itself. Each node's strength and degree narrow the ranges of its pairs. When nothing narrows any
further, one range is split: first into empty and occupied, and then in halves, so that the work
grows with the logarithm of a count that the others settle.

`ends` holds the two nodes of each pair, and `degrees` is empty when they are free. The rest of the
calling convention is that of `by_cells`.
"""

import numpy as np

from fiberscope.compiling import compiled, outlined

LOW, HIGH = 0, 1
# The rows of `sums`: for each node, the least and the most that its pairs can still come to.
LEAST, MOST, OCCUPIED, POSSIBLE = 0, 1, 2, 3
PAIR_WORK = 8
_MAX_WAITING = 4_000_000  # ranges set aside, 64 MB
_HALVINGS = 50


@outlined
def _add_up(ranges: np.ndarray, ends: np.ndarray, sums: np.ndarray) -> tuple[int, int]:
    """Fill `sums`, and return how many pairs must be, and how many can be, occupied."""
    for node in range(sums.shape[1]):
        sums[LEAST, node] = sums[MOST, node] = sums[OCCUPIED, node] = sums[POSSIBLE, node] = 0
    occupied, possible = 0, 0
    for k in range(ends.shape[0]):
        low, high = ranges[LOW, k], ranges[HIGH, k]
        occupied, possible = occupied + (low > 0), possible + (high > 0)
        for side in range(2):
            node = ends[k, side]
            sums[LEAST, node] += low
            sums[MOST, node] += high
            sums[OCCUPIED, node] += low > 0
            sums[POSSIBLE, node] += high > 0
    return occupied, possible


@outlined
def _narrow_once(
    ranges: np.ndarray,
    ends: np.ndarray,
    strengths: np.ndarray,
    degrees: np.ndarray,
    n_edges: int,
    sums: np.ndarray,
) -> int:
    """Narrow every range. Return how many changed, or −1 if no table lies within them."""
    occupied, possible = _add_up(ranges, ends, sums)
    fewest_ends, most_ends = 0, 0
    for node in range(strengths.size):
        if not sums[LEAST, node] <= strengths[node] <= sums[MOST, node]:
            return -1
        # Each further partner takes at least one of the events that are left.
        most = min(sums[POSSIBLE, node], sums[OCCUPIED, node] + strengths[node] - sums[LEAST, node])
        if degrees.size and not sums[OCCUPIED, node] <= degrees[node] <= most:
            return -1
        fewest_ends += max(sums[OCCUPIED, node], int(strengths[node] > 0))
        most_ends += most
    if n_edges >= 0 and not fewest_ends <= 2 * n_edges <= most_ends:
        return -1

    changed = 0
    for k in range(ends.shape[0]):
        was_low, was_high = ranges[LOW, k], ranges[HIGH, k]
        if was_low == was_high:
            continue
        low, high, times = was_low, was_high, 1 + (ends[k, 0] == ends[k, 1])
        for side in range(2):
            node = ends[k, side]
            high = min(high, was_low + (strengths[node] - sums[LEAST, node]) // times)
            low = max(low, was_high - (sums[MOST, node] - strengths[node]) // times)
            if degrees.size and was_low == 0:
                if sums[OCCUPIED, node] + times > degrees[node]:
                    high = 0
                if sums[POSSIBLE, node] - times < degrees[node]:
                    low = max(low, 1)
        if was_low == 0 and occupied == n_edges:
            high = 0
        if possible == n_edges:
            low = max(low, 1)
        if low > high:
            return -1
        changed += low != was_low or high != was_high
        ranges[LOW, k], ranges[HIGH, k] = low, high
    return changed


@outlined
def _where_to_split(ranges: np.ndarray, support_first: bool) -> tuple[int, int]:
    """Return a pair and the last count of its lower part; the pair is −1 if all are settled."""
    first = -1
    for k in range(ranges.shape[1]):
        if ranges[LOW, k] < ranges[HIGH, k]:
            if support_first and ranges[LOW, k] == 0:
                return k, 0
            first = k if first < 0 else first
    return first, (ranges[LOW, first] + ranges[HIGH, first]) // 2


@compiled
def search_by_bounds(
    strengths: np.ndarray,
    degrees: np.ndarray,
    ends: np.ndarray,
    room: np.ndarray,
    n_edges: int,
    place: np.ndarray,
    out: np.ndarray,
    most: int,
    budget: int,
) -> tuple[int, int, bool]:
    """Split ranges depth first. Pair k goes to both of `place[k]`, a cell and its mirror image."""
    n_pairs = room.size
    waiting = np.empty((min(_HALVINGS * n_pairs, _MAX_WAITING // n_pairs), 2, n_pairs), np.int64)
    sums = np.zeros((4, strengths.size), np.int64)
    for k in range(n_pairs):
        waiting[0, LOW, k], waiting[0, HIGH, k] = 0, room[k]
    found, work, depth = 0, 0, 0
    while depth >= 0:
        work += PAIR_WORK * (n_pairs + strengths.size)
        if work > budget or depth + 1 == len(waiting):
            return found, work, False
        ranges = waiting[depth]
        changed = _narrow_once(ranges, ends, strengths, degrees, n_edges, sums)
        if changed:
            depth -= changed < 0
            continue
        pair, split = _where_to_split(ranges, n_edges >= 0 or degrees.size > 0)
        if pair >= 0:
            depth += 1
            for k in range(n_pairs):
                waiting[depth, LOW, k], waiting[depth, HIGH, k] = ranges[LOW, k], ranges[HIGH, k]
            ranges[HIGH, pair], waiting[depth, LOW, pair] = split, split + 1
            continue
        if found < out.shape[0]:
            for k in range(n_pairs):
                out[found, place[k, 0]] = out[found, place[k, 1]] = ranges[LOW, k]
        found, depth = found + 1, depth - 1
        if found > most:
            return found, work, False
    return found, work, True
