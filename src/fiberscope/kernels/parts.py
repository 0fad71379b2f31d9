"""The parts of a model between which no event can move, and the partners of each row in its part.

A table changes along cycles in which rows give an event to a cell and columns take one from a
cell. The strong components of that graph are the same for every table with the margins, and each
cell between two components is forced. Forbidden pairs make such parts, and so do full cells of B.
"""

from typing import Any, NamedTuple

import numpy as np

from fiberscope.compiling import compiled, inlined
from fiberscope.kernels.rng import uniform
from fiberscope.model import Edges, Residual

MEMBER = np.dtype(
    [
        ("part", "u4"),
        ("options", "u4"),  # the allowed cells of this node inside its part
        ("first", "u4"),  # where `partners` lists a row's columns, or those of a column's part
        ("n_partners", "i8"),
        ("strength", "i8"),
    ]
)


class Parts(NamedTuple):
    members: np.ndarray  # MEMBER, for each node
    partners: np.ndarray  # uint32: columns as nodes, strongest first within each list
    anchors: np.ndarray  # each column's chance to begin a cycle, as a running sum


def find_parts(residual: Residual, ceiling: int, table: Edges) -> Parts:
    """Return a model's parts, given any table with its margins."""
    (n_rows, n_columns), blocked = residual.shape, residual.blocked_matrix
    members = np.zeros(n_rows + n_columns, MEMBER)
    members["part"] = _components(residual, ceiling, residual.as_matrix(table))
    row_parts, column_parts = members["part"][:n_rows], members["part"][n_rows:]
    n_parts = int(members["part"].max(initial=0)) + 1
    heights, widths = (np.bincount(side, minlength=n_parts) for side in (row_parts, column_parts))
    inside = row_parts[blocked.rows] == column_parts[blocked.columns]
    rows, columns, _ = blocked.select(inside)
    row_options = widths[row_parts] - np.bincount(rows, minlength=n_rows)
    column_options = heights[column_parts] - np.bincount(columns, minlength=n_columns)
    members["options"] = np.append(row_options, column_options)
    members["strength"] = np.append(residual.row_sums, residual.column_sums)

    # Rows share the list of their part's columns. One that is barred from a third has its own.
    by_part = np.lexsort((-residual.column_sums, column_parts))
    first, sizes = (widths.cumsum() - widths)[row_parts], widths[row_parts]
    barred = np.flatnonzero(3 * row_options <= 2 * sizes)
    owners = np.repeat(barred, sizes[barred])
    offsets = np.repeat(first[barred] - (sizes[barred].cumsum() - sizes[barred]), sizes[barred])
    listed = by_part[np.arange(owners.size) + offsets]
    listed = listed[~np.isin(owners * n_columns + listed, rows * n_columns + columns)]
    sizes[barred] = row_options[barred]
    first[barred] = n_columns + sizes[barred].cumsum() - sizes[barred]
    members["first"] = np.append(first, (widths.cumsum() - widths)[column_parts])
    members["n_partners"] = np.append(sizes, widths[column_parts])

    # The fewer options a column has, and the smaller its part, the less other rules serve it.
    needs = (column_options > 1) / column_options.clip(1) / np.sqrt(widths[column_parts])
    return Parts(members, (n_rows + np.append(by_part, listed)).astype(np.uint32), needs.cumsum())


@inlined
def random_anchor(parts: Parts, words: np.ndarray) -> Any:
    """Draw a column at which to begin a cycle."""
    n_rows = parts.members.size - parts.anchors.size
    return n_rows + np.searchsorted(parts.anchors, uniform(words) * parts.anchors[-1])


@inlined
def random_floor(strength: int, words: np.ndarray) -> int:
    """Draw a strength below which nodes are passed over: 1, or any scale up to the given one."""
    return min(int((strength + 1) ** max(1.5 * uniform(words) - 0.5, 0)), strength)


@inlined
def count_partners(parts: Parts, node: Any, floor: int) -> int:
    """Return how many of the columns in a node's list are strong enough. They come first."""
    first, low, high = parts.members[node].first, 0, parts.members[node].n_partners
    while low < high:
        middle = (low + high) >> 1
        if parts.members[parts.partners[first + middle]].strength >= floor:
            low = middle + 1
        else:
            high = middle
    return low


def _components(residual: Residual, ceiling: int, table: Edges) -> np.ndarray:
    """Label the strong components by Kosaraju's two searches."""
    n_rows, n_columns = residual.shape
    n_nodes, full = n_rows + n_columns, table.weights == ceiling
    closed_rows, closed_columns, _ = residual.blocked_matrix.joined(table.select(full))
    closed_columns = n_rows + closed_columns
    if not closed_rows.size:
        return np.zeros(n_nodes, np.int64)
    rows, columns = table.rows, n_rows + table.columns

    def listed(owners: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        keys = np.sort(owners.astype(np.int64) * n_nodes + others)
        return np.searchsorted(keys, np.arange(n_nodes + 1) * n_nodes), keys % n_nodes

    forward = listed(np.append(closed_rows, columns), np.append(closed_columns, rows))
    _, finished = _search(*forward, 0, n_rows, n_rows, n_nodes, np.arange(n_nodes))
    backward = listed(np.append(closed_columns, rows), np.append(closed_rows, columns))
    roots, _ = _search(*backward, n_rows, n_nodes, 0, n_rows, finished[::-1].copy())
    return roots


@compiled
def _search(
    starts: np.ndarray,
    listed: np.ndarray,
    first_open: int,
    end_open: int,
    first_target: int,
    end_target: int,
    roots: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Search depth first from each root; return each node's root, and the order of finishing.

    The nodes first_open … end_open − 1 lead to every target but those that they list, so the
    graph is dense while the search takes time in the lists alone. The others lead to their lists.
    """
    n_nodes = roots.size
    root_of, finished = np.full(n_nodes, -1), np.empty(n_nodes, np.int64)
    stack, place = np.empty(n_nodes, np.int64), starts[:-1].copy()
    target, unseen = np.full(n_nodes, first_target), np.arange(n_nodes + 1)
    n_finished = 0
    for root in roots:
        depth, following = 0, root if root_of[root] < 0 else -1
        while following >= 0 or depth:
            if following >= 0:
                root_of[following], unseen[following] = root, following + 1
                stack[depth], depth = following, depth + 1
            else:
                depth -= 1
                finished[n_finished], n_finished = stack[depth], n_finished + 1
                if not depth:
                    break
            node, following = stack[depth - 1], -1
            if first_open <= node < end_open:
                while following < 0 and target[node] < end_target:
                    other = target[node]
                    while unseen[other] != other:
                        unseen[other] = unseen[unseen[other]]
                        other = unseen[other]
                    while place[node] < starts[node + 1] and listed[place[node]] < other:
                        place[node] += 1
                    is_listed = place[node] < starts[node + 1] and listed[place[node]] == other
                    target[node] = other + 1
                    if other < end_target and not is_listed:
                        following = other
            else:
                while following < 0 and place[node] < starts[node + 1]:
                    other, place[node] = listed[place[node]], place[node] + 1
                    if root_of[other] < 0:
                        following = other
    return root_of, finished
