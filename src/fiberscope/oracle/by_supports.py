"""The search for heavy tables: choose which cells are occupied, and only then their counts.

It always holds one table that meets the margins and the choices so far, and repairs it along
augmenting cycles. So it never tries a count that leads nowhere, however large the counts are.
The calling convention is that of `by_cells`.
"""

import numpy as np

from fiberscope.compiling import compiled, outlined
from fiberscope.oracle.by_cells import edges_needed

# The layers of `cells`, and the rows of `scratch`.
COUNT, LOW, HIGH = 0, 1, 2
PARENT, QUEUE, WORK = 0, 1, 2


@outlined
def _shift(cells: np.ndarray, scratch: np.ndarray, a: int, b: int, change: int) -> int:
    """Change cell (a, b) by as much of `change` as the other cells' bounds allow; return that.

    Nodes are the rows and then the columns. A path alternates between giving and taking.
    """
    n_rows, n_columns = cells.shape[1], cells.shape[2]
    sign, wanted, moved = (1 if change > 0 else -1), abs(change), 0
    while moved < wanted:
        for node in range(n_rows + n_columns):
            scratch[PARENT, node] = -1
        scratch[PARENT, a], scratch[QUEUE, 0], head, tail = a, a, 0, 1
        while head < tail and scratch[PARENT, n_rows + b] < 0:
            node, head = scratch[QUEUE, head], head + 1
            is_row = node < n_rows
            for other in range(n_rows, n_rows + n_columns) if is_row else range(0, n_rows):
                i, j = min(node, other), max(node, other) - n_rows
                end = LOW if is_row == (sign > 0) else HIGH
                is_open = cells[COUNT, i, j] != cells[end, i, j] and (i != a or j != b)
                if is_open and scratch[PARENT, other] < 0:
                    scratch[PARENT, other], scratch[QUEUE, tail] = node, other
                    tail += 1
        scratch[WORK, 0] += 20 + 2 * (head + 1) * max(n_rows, n_columns)
        if scratch[PARENT, n_rows + b] < 0:
            break
        amount = wanted - moved
        for applying in range(2):
            node = n_rows + b
            while node != a:
                parent = scratch[PARENT, node]
                i, j = min(node, parent), max(node, parent) - n_rows
                way = -sign if parent < n_rows else sign
                if applying:
                    cells[COUNT, i, j] += way * amount
                else:
                    end = LOW if way < 0 else HIGH
                    amount = min(amount, abs(cells[end, i, j] - cells[COUNT, i, j]))
                node = parent
        cells[COUNT, a, b] += sign * amount
        moved += amount
    return moved


@outlined
def _allows(cells: np.ndarray, row_sums: np.ndarray, column_sums: np.ndarray, n_edges: int) -> bool:
    """Whether the rows, and then the columns, can still come to `n_edges` occupied cells."""
    for side in range(2):
        sums, others = (column_sums, row_sums) if side else (row_sums, column_sums)
        fewest, most = 0, 0
        for node in range(sums.size):
            occupied, undecided, carried, largest = 0, 0, 0, 0
            for other in range(others.size):
                i, j = (other, node) if side else (node, other)
                if cells[LOW, i, j] > 0:
                    occupied, carried = occupied + 1, carried + cells[HIGH, i, j]
                elif cells[HIGH, i, j] > 0:
                    undecided, largest = undecided + 1, max(largest, cells[HIGH, i, j])
            fewest += occupied + edges_needed(sums[node] - carried, largest)
            most += min(occupied + undecided, sums[node])
        if not fewest <= n_edges <= most:
            return False
    return True


@outlined
def _find_loose(cells: np.ndarray, scratch: np.ndarray, loose: np.ndarray) -> int:
    """List the cells outside a spanning forest, whose counts settle all the others."""
    n_rows, n_columns, n_loose = cells.shape[1], cells.shape[2], 0
    for node in range(n_rows + n_columns):
        scratch[PARENT, node] = node
    for i in range(n_rows - 1, -1, -1):
        for j in range(n_columns - 1, -1, -1):
            if cells[LOW, i, j] < cells[HIGH, i, j]:
                one, other = i, n_rows + j
                while scratch[PARENT, one] != one:
                    one = scratch[PARENT, one]
                while scratch[PARENT, other] != other:
                    other = scratch[PARENT, other]
                if one == other:
                    loose[n_loose], n_loose = i * (n_columns - 1) + j, n_loose + 1
                scratch[PARENT, min(one, other)] = max(one, other)
    return n_loose


@compiled
def search_by_supports(
    row_sums: np.ndarray,
    column_sums: np.ndarray,
    room: np.ndarray,
    n_edges: int,
    place: np.ndarray,
    out: np.ndarray,
    most: int,
    budget: int,
) -> tuple[int, int, bool]:
    """Decide each cell empty or occupied, and then step each loose cell through its counts."""
    n_rows, n_columns = room.shape
    cells = np.zeros((3, n_rows + 1, n_columns + 1), np.int64)
    scratch = np.zeros((3, n_rows + n_columns + 2), np.int64)
    # The first table: all events start in a spare row and column, and are then driven out.
    total = 0
    for i in range(n_rows):
        cells[COUNT, i, n_columns] = cells[HIGH, i, n_columns] = row_sums[i]
        total += row_sums[i]
        for j in range(n_columns):
            cells[HIGH, i, j] = room[i, j]
            cells[COUNT, n_rows, j] = cells[HIGH, n_rows, j] = column_sums[j]
    if _shift(cells, scratch, n_rows, n_columns, total) < total:
        return 0, scratch[WORK, 0], True
    for i in range(n_rows):
        cells[HIGH, i, n_columns] = 0
    for j in range(n_columns):
        cells[HIGH, n_rows, j] = 0
    cells[LOW, n_rows, n_columns] = cells[HIGH, n_rows, n_columns] = total

    # Depths below `n_choices` decide the support; the rest belong to the loose cells.
    n_choices = room.size if n_edges >= 0 else 0
    tried, loose = np.zeros(2 * room.size + 1, np.int64), np.zeros(room.size, np.int64)
    found, depth, n_loose = 0, 0, 0
    while depth >= 0:
        if scratch[WORK, 0] > budget:
            return found, scratch[WORK, 0], False
        attempt = tried[depth]
        tried[depth] += 1
        if depth == n_choices and attempt == 0:
            n_loose = _find_loose(cells, scratch, loose)
            scratch[WORK, 0] += 3 * room.size
        if depth < n_choices:
            i, j = divmod(depth, n_columns)
            cells[LOW, i, j], cells[HIGH, i, j] = 0, room[i, j]
            if attempt == 2 or (attempt == 1 and room[i, j] == 0):
                depth -= 1
                continue
            cells[LOW, i, j], cells[HIGH, i, j] = attempt, attempt * room[i, j]
            scratch[WORK, 0] += 20 + 2 * room.size
            if not _allows(cells, row_sums, column_sums, n_edges):
                continue
            change = max(0, 1 - cells[COUNT, i, j]) if attempt else -cells[COUNT, i, j]
            if _shift(cells, scratch, i, j, change) < abs(change):
                continue
        elif depth < n_choices + n_loose:
            i, j = divmod(loose[n_choices + n_loose - 1 - depth], n_columns)
            least = 1 if n_edges >= 0 else 0
            if attempt == 0:
                _shift(cells, scratch, i, j, least - cells[COUNT, i, j])
            elif _shift(cells, scratch, i, j, min(1, room[i, j] - cells[COUNT, i, j])) == 0:
                cells[LOW, i, j], cells[HIGH, i, j] = least, room[i, j]
                depth -= 1
                continue
            cells[LOW, i, j] = cells[HIGH, i, j] = cells[COUNT, i, j]
        else:
            if found < out.shape[0]:
                for i in range(n_rows):
                    for j in range(n_columns):
                        out[found, place[i * n_columns + j]] = cells[COUNT, i, j]
            found, depth = found + 1, depth - 1
            if found > most:
                return found, scratch[WORK, 0], False
            continue
        depth += 1
        tried[depth] = 0
    return found, scratch[WORK, 0], True
