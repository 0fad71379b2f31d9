"""The search for light tables: try each count in each cell, pruning on margins and on E.

The searches share a calling convention. `room` is the most that each cell may hold, `n_edges` is
negative when free, and cell k of table n goes to `out[n, place[k]]` while `out` has rows left.
They stop after `most` + 1 tables or when `budget` is spent, and return (tables, work, finished).
Work is counted, not timed, in units of very roughly a nanosecond.
"""

import numpy as np

from fiberscope.compiling import compiled, inlined

STEP_WORK = 8
# The search gives up early when it does far more work than the tables it has found are worth.
PATIENCE = 4_000_000


@inlined
def edges_needed(events: int, largest: int) -> int:
    """The fewest cells that carry these events, if none holds more than `largest`."""
    if events <= largest:
        return 1 if events > 0 else 0
    return (events - 1) // max(largest, 1) + 1


@compiled
def search_by_cells(
    row_sums: np.ndarray,
    column_sums: np.ndarray,
    room: np.ndarray,
    n_edges: int,
    place: np.ndarray,
    out: np.ndarray,
    most: int,
    budget: int,
) -> tuple[int, int, bool]:
    """Fill the table row by row. It needs two rows or more; the last takes what is left."""
    n_rows, n_columns = room.shape
    last = (n_rows - 1) * n_columns - 1
    # What the rows below can take: events and cells in each column, and edges in all.
    room_below, cells_below = np.zeros(room.shape, np.int64), np.zeros(room.shape, np.int64)
    room_right = np.zeros(room.shape, np.int64)
    fewest_below, most_below = np.zeros(n_rows, np.int64), np.zeros(n_rows, np.int64)
    row_left, column_left = np.zeros(n_rows, np.int64), np.zeros(n_columns, np.int64)
    column_largest = np.zeros(n_columns, np.int64)
    for i in range(n_rows - 1, -1, -1):
        row_left[i], largest, cells = row_sums[i], 0, 0
        for j in range(n_columns):
            largest, cells = max(largest, room[i, j]), cells + (room[i, j] > 0)
            column_largest[j] = max(column_largest[j], room[i, j])
            if i > 0:
                room_below[i - 1, j] = room_below[i, j] + room[i, j]
                cells_below[i - 1, j] = cells_below[i, j] + (room[i, j] > 0)
        if i > 0:
            fewest_below[i - 1] = fewest_below[i] + edges_needed(row_sums[i], largest)
            most_below[i - 1] = most_below[i] + min(row_sums[i], cells)

    # By depth: the count, its upper end, and the columns' bounds on E less the edges placed.
    count, top = np.zeros(last + 1, np.int64), np.zeros(last + 1, np.int64)
    fewest, most_edges = np.zeros(last + 2, np.int64), np.zeros(last + 2, np.int64)
    placed = np.zeros(last + 2, np.int64)
    for j in range(n_columns):
        column_left[j] = column_sums[j]
        fewest[0] += edges_needed(column_sums[j], column_largest[j])
        most_edges[0] += min(column_sums[j], cells_below[0, j] + (room[0, j] > 0))

    found, work, allowed = 0, 0, min(PATIENCE, budget)
    k, i, j, entering = 0, 0, 0, True
    while k >= 0:
        work += STEP_WORK
        if work > allowed:
            return found, work, False
        step = 1
        if entering:
            if j == 0:
                for c in range(n_columns - 1, 0, -1):
                    room_right[i, c - 1] = room_right[i, c] + min(room[i, c], column_left[c])
                work += n_columns
            top[k] = min(room[i, j], row_left[i], column_left[j])
            step = max(0, row_left[i] - room_right[i, j], column_left[j] - room_below[i, j])
            count[k], entering = 0, False
        if count[k] + step > top[k]:
            row_left[i] += count[k]
            column_left[j] += count[k]
            k, j = k - 1, j - 1
            if j < 0:
                i, j = i - 1, n_columns - 1
            continue
        count[k] += step
        row_left[i] -= step
        column_left[j] -= step

        if n_edges >= 0:
            left, before = column_left[j], column_left[j] + count[k]
            placed[k + 1] = placed[k] + (count[k] > 0)
            fewest[k + 1] = fewest[k] + edges_needed(left, column_largest[j])
            fewest[k + 1] -= edges_needed(before, column_largest[j])
            most_edges[k + 1] = most_edges[k] + min(left, cells_below[i, j])
            most_edges[k + 1] -= min(before, cells_below[i, j] + (room[i, j] > 0))
            low = max(fewest[k + 1], fewest_below[i] + (row_left[i] > 0))
            high = min(most_edges[k + 1], most_below[i] + min(row_left[i], n_columns - 1 - j))
            if low > n_edges - placed[k + 1]:
                if count[k] > 0 and left <= column_largest[j]:
                    # Only the top count can save an edge, by finishing its row or its column.
                    skipped = max(0, top[k] - count[k] - 1)
                    count[k] += skipped
                    row_left[i] -= skipped
                    column_left[j] -= skipped
                continue
            if high < n_edges - placed[k + 1]:
                continue
        if k < last:
            k, j, entering = k + 1, j + 1, True
            if j == n_columns:
                i, j = i + 1, 0
            continue

        if found < out.shape[0]:
            for c in range(last + 1):
                out[found, place[c]] = count[c]
            for c in range(n_columns):
                out[found, place[last + 1 + c]] = column_left[c]
        found += 1
        if found > most:
            return found, work, False
        allowed = min(allowed + STEP_WORK * (100 + 4 * room.size), budget)
    return found, work, True
