"""The line kernel's move along a cycle of three or more rows.

Forbidden cells and the ceiling of family B can leave tables that no rectangles join. Any two tables
with the same margins differ by a sum of such cycles, so with them every table can be reached.
"""

import math

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.rng import below, uniform
from fiberscope.kernels.state import (
    ACCEPTED,
    INVALID,
    LARGEST_TRADE,
    REJECTED,
    VETOED,
    State,
    excess,
    stage,
)
from fiberscope.kernels.table import BLOCKED, find, random_edge
from fiberscope.kernels.weights import log_drop, log_weight_ratio


@outlined
def cycle_move(state: State, in_fiber: bool) -> int:
    """Propose a point on a long cycle's line, and return the outcome."""
    table, walk, links = state.table, state.walk, state.links
    k = _choose_cycle(state)
    if k == 0:
        return INVALID
    position, slack = links[0].count[0], links[0].count[1]
    for i in range(1, k):
        position, slack = min(position, links[i].count[0]), min(slack, links[i].count[1])
    length = position + slack

    # Jumps reach the ends; shifts of every scale explore an interior however long and peaked.
    choice = below(walk.words, 6)
    if choice < 3:
        proposed = (0, length, 1 + below(walk.words, length - 1))[choice]
    else:
        size = int((length + 1) ** uniform(walk.words))
        proposed = position + size * (1 - 2 * below(walk.words, 2))
    shift = proposed - position
    if shift == 0 or not 0 <= proposed <= length or (choice == 2 and length == 1):
        return REJECTED

    log_ratio, edge_change = 0.0, 0
    for i in range(k):
        for side in range(2):
            old = links[i].count[side]
            new = old + shift * (1 - 2 * side)
            if new > walk.ceiling:
                return INVALID
            log_ratio += walk.power * log_weight_ratio(walk, state.log_weights, new, old)
            edge_change += int(new > 0) - int(old > 0)
    if in_fiber and edge_change != 0:
        return VETOED
    for level in range(min(edge_change, 0), max(edge_change, 0)):
        log_ratio += log_drop(walk, excess(state) + level + 1) * (1 if edge_change < 0 else -1)
    if walk.corrected:
        # A point picks the cycle with chance (fully occupied sides)/m^k.
        log_ratio -= k * math.log1p(edge_change / table.header.n_edges)
        entering = int(0 < proposed < length) - int(position < length)
        if entering != 0:
            log_ratio += entering * math.log(2.0 * (length - 1 if choice < 3 else 1))
    if uniform(walk.words) >= math.exp(log_ratio):
        return REJECTED

    for i in range(k):
        row, following = links[i].node[0], links[(i + 1) % k]
        stage(state, row, links[i].node[1], links[i].edge[0], shift)
        stage(state, row, following.node[1], links[i].edge[1], -shift)
    return ACCEPTED


@inlined
def _choose_cycle(state: State) -> int:
    """Put k occupied cells and the k cells between them in `links`; return k, or 0 to hold."""
    table, walk, links = state.table, state.walk, state.links
    k = 3
    while below(walk.words, 2):
        k += 1
    walk.work += 4 * k
    if k > min(table.header.n_rows, table.header.n_columns, LARGEST_TRADE):
        return 0
    for i in range(k):
        edge = random_edge(table, walk.words)
        row, column = table.edges[edge].node[0], table.edges[edge].node[1]
        for earlier in range(i):
            if links[earlier].node[0] == row or links[earlier].node[1] == column:
                return 0
        links[i].node[0], links[i].node[1] = row, column
        links[i].edge[0], links[i].count[0] = edge, table.edges[edge].weight
    for i in range(k):
        between = find(table, links[i].node[0], links[(i + 1) % k].node[1])
        if between == BLOCKED:
            return 0
        links[i].edge[1], links[i].count[1] = between, table.edges[between].weight
    return k
