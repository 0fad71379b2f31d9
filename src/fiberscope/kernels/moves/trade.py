"""The line kernel's move on two whole rows, or two whole columns, in scratch memory.

As in Strona and others' Curveball, the two nodes' partners stay the same set, so no choice needs a
Hastings term. Each pass matches the partners at random and updates the line of each match. A
sequence of matches is as likely as its reverse, which makes the whole trade reversible.
"""

from typing import Any

import numpy as np

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.constraint import excess
from fiberscope.kernels.moves.line import (
    Chances,
    empty_cells,
    keeping_edges,
    line_through,
    next_position,
)
from fiberscope.kernels.moves.picks import traders
from fiberscope.kernels.moves.pool import deal_pool
from fiberscope.kernels.moves.subset import exchange_subsets
from fiberscope.kernels.rng import U, below, random_word
from fiberscope.kernels.state import (
    ACCEPTED,
    INVALID,
    LARGEST_TRADE,
    REJECTED,
    State,
    stage,
)
from fiberscope.kernels.table import BLOCKED, EMPTY, FIRST_EDGE, degree, edge_at, find

MATCH, POOL, SUBSET = range(3)  # how the partners are dealt again
PASSES = 2


@outlined
def trade_move(state: State, variant: int, pick: np.uint64, in_fiber: bool) -> int:
    """Redistribute the counts of two nodes between them, and return the outcome."""
    table, walk, links = state.table, state.walk, state.links
    bits = random_word(walk.generator)
    side = int(bits >> U(63) > 0)
    nodes = traders(state, variant == SUBSET, side, bits)
    walk.work += 5
    if (
        nodes[0] == nodes[1]
        or max(degree(table, nodes[0]), degree(table, nodes[1])) > LARGEST_TRADE
    ):
        return INVALID
    n_links = _gather(state, side, nodes)
    if n_links < 2:
        return INVALID
    if variant == POOL:
        walk.work += 5 * n_links
        if not deal_pool(state, n_links, in_fiber):
            return REJECTED
    elif variant == SUBSET:
        exchange_subsets(state, n_links)
    else:
        _match_partners(state, n_links, in_fiber)

    staged = walk.bridge.n_changes
    for k in range(n_links):
        link = links[k]
        shift = link.count[0] - table.edges[link.edge[0]].weight
        for which in range(2):
            row, column = min(nodes[which], link.node[0]), max(nodes[which], link.node[0])
            stage(state, row, column, link.edge[which], shift * (1 - 2 * which))
    return ACCEPTED if walk.bridge.n_changes > staged else REJECTED


@inlined
def _match_partners(state: State, n_links: int, in_fiber: bool) -> None:
    walk, links = state.walk, state.links
    walk.work += n_links * (3 + 2 * PASSES) // 2
    delta = excess(state)
    for _ in range(PASSES):
        for k in range(0, n_links - 1, 2):
            left = links[_take(state, k, n_links)].count
            right = links[_take(state, k + 1, n_links)].count
            line = line_through(left[0], right[1], right[0], left[1])
            if line.length == 0:
                continue
            chances = Chances(1.0, 1.0, 1.0)
            if in_fiber:
                chances = keeping_edges(walk, line, chances)
            full_excess = delta + empty_cells(line, line.position)
            position = next_position(state, line, chances, full_excess)
            delta = full_excess - empty_cells(line, position)
            shift = position - line.position
            left[0] += shift
            right[1] += shift
            right[0] -= shift
            left[1] -= shift


@inlined
def _take(state: State, k: int, n_links: int) -> Any:
    """Do one step of a Fisher–Yates shuffle, and return the link that it draws."""
    order, other = state.order, U(k + below(state.walk.generator, n_links - k))
    link = order[other]
    order[other], order[U(k)] = order[U(k)], link
    return link


@inlined
def _gather(state: State, side: int, nodes: Any) -> int:
    """List the partners that both nodes may use; return their number, or 0 if they are too many."""
    table = state.table
    n_links, n_blocked = 0, 0
    for which in range(2):
        own, other = nodes[which], nodes[1 - which]
        for place in range(degree(table, own)):
            edge = edge_at(table, own, place)
            partner = table.edges[edge].node[1 - side]
            facing = find(table, min(other, partner), max(other, partner))
            link = state.links[U(n_links)]
            link.node[0], link.edge[which], link.edge[1 - which] = partner, edge, facing
            link.count[which] = table.edges[edge].weight
            link.count[1 - which] = table.edges[facing].weight
            state.order[U(n_links)] = np.uint32(n_links)
            n_links += (facing == EMPTY) | ((facing >= FIRST_EDGE) & (which == 0))
            n_blocked += facing == BLOCKED
    return n_links if n_links + n_blocked <= LARGEST_TRADE else 0
