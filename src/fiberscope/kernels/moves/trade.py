"""The line kernel's move on two whole rows, or two whole columns, in scratch memory.

As in Strona and others' Curveball, the two nodes' partners stay the same set, so no choice needs a
Hastings term. Each pass matches the partners at random and updates the line of each match. A
sequence of matches is as likely as its reverse, which makes the whole trade reversible.
In an undirected network, the pairs among the two nodes themselves are left alone.
"""

from typing import Any

import numpy as np

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.constraint import excess, log_factor, staged_excess
from fiberscope.kernels.law import slope, staged_log_ratio
from fiberscope.kernels.moves.line import shift_between
from fiberscope.kernels.moves.near import shift_heavy_partners
from fiberscope.kernels.moves.odds import deal_by_odds
from fiberscope.kernels.moves.picks import nearby_nodes, shuffled_link, traders
from fiberscope.kernels.moves.pool import deal_pool
from fiberscope.kernels.moves.rewire import nodes_to_rewire, rewire_partners
from fiberscope.kernels.moves.subset import exchange_subsets
from fiberscope.kernels.rng import U, below, is_accepted, random_word
from fiberscope.kernels.state import (
    ACCEPTED,
    INVALID,
    LARGEST_TRADE,
    REJECTED,
    Extension,
    State,
    stage,
)
from fiberscope.kernels.symmetry import is_symmetric, owner
from fiberscope.kernels.table import BLOCKED, EMPTY, FIRST_EDGE, Table, degree, edge_at, find

MATCH, POOL, SUBSET, REWIRE, NEAR, ODDS = range(6)  # how the partners are dealt again
PASSES = 2


@outlined
def trade_move(state: State, variant: int, pick: np.uint64, in_fiber: bool) -> int:
    """Redistribute the counts of two nodes between them, and return the outcome."""
    table, walk, links = state.table, state.walk, state.links
    bits = random_word(walk.generator)
    side = int(bits >> U(63) > 0)
    nodes = _choose_nodes(state.extension, state, variant, side, bits, pick)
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
        walk.work += 3 * n_links
        _shuffle_links(state, n_links)
        if not deal_pool(state, n_links, excess(state), in_fiber)[0]:
            return REJECTED
    elif variant == SUBSET:
        exchange_subsets(state, n_links)
    else:
        _note_slopes(state.extension, state, nodes, n_links)
        if variant == REWIRE:
            rewire_partners(state.extension, state, n_links)
        elif variant == ODDS:
            deal_by_odds(state.extension, state, n_links, in_fiber)
        elif variant == NEAR:
            shift_heavy_partners(state.extension, state, n_links, in_fiber)
        else:
            match_partners(state, n_links, excess(state), in_fiber)

    staged = walk.bridge.n_changes
    for k in range(n_links):
        link = links[k]
        shift = link.count[0] - table.edges[link.edge[0]].weight
        for which in range(2):
            row, column = min(nodes[which], link.node[0]), max(nodes[which], link.node[0])
            stage(state, row, column, link.edge[which], shift * (1 - 2 * which))
    if variant == SUBSET and not _bears_rest_of_law(state.extension, state, staged, in_fiber):
        walk.bridge.n_changes = staged
    return ACCEPTED if walk.bridge.n_changes > staged else REJECTED


@inlined
def _shuffle_links(state: State, n_links: int) -> None:
    """Forget the order in which the table happens to list the partners."""
    for k in range(1, n_links):
        one, other = state.links[k], state.links[U(below(state.walk.generator, k + 1))]
        for which in range(2):
            one.node[which], other.node[which] = other.node[which], one.node[which]
            one.edge[which], other.edge[which] = other.edge[which], one.edge[which]
            one.count[which], other.count[which] = other.count[which], one.count[which]


@inlined
def _choose_nodes(
    extension: Extension | None, state: State, variant: int, side: int, bits: Any, pick: Any
) -> tuple[Any, Any]:
    if extension is not None and variant == REWIRE:
        return nodes_to_rewire(state, side, bits, pick)
    if extension is not None and variant in (NEAR, ODDS):
        return nearby_nodes(state, side, bits)
    return traders(state, variant == SUBSET, side, bits)


@inlined
def _note_slopes(extension: Extension | None, state: State, nodes: Any, n_links: int) -> None:
    """Put in `ways` the log weight gained when an event of each partner goes to the first node."""
    if extension is not None:
        for k in range(n_links):
            partner = state.links[k].node[0]
            first = slope(extension, state, min(nodes[0], partner), max(nodes[0], partner))
            second = slope(extension, state, min(nodes[1], partner), max(nodes[1], partner))
            state.ways[k] = first - second


@inlined
def _bears_rest_of_law(
    extension: Extension | None, state: State, first: int, in_fiber: bool
) -> bool:
    """Put an exchange of whole edges to a Metropolis test, since it ignored costs and degrees."""
    if extension is None:
        return True
    change = staged_excess(extension, state, first)
    log_ratio = log_factor(state.walk.potential, excess(state), change)
    log_ratio += staged_log_ratio(state, first)
    return not (in_fiber and change != 0) and is_accepted(state.walk.generator, log_ratio)


@inlined
def match_partners(state: State, n_links: int, delta: int, in_fiber: bool) -> int:
    """Rewrite the links' counts, and return the new Δ."""
    state.walk.work += n_links * (3 + 2 * PASSES) // 2
    for _ in range(PASSES):
        for k in range(0, n_links - 1, 2):
            left, right = shuffled_link(state, k, n_links), shuffled_link(state, k + 1, n_links)
            delta = shift_between(state, left, right, delta, in_fiber)
    return delta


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
            if is_symmetric(state.extension, table) and _is_either(table, partner, nodes):
                n_blocked += 1
                continue
            n_links += (facing == EMPTY) | ((facing >= FIRST_EDGE) & (which == 0))
            n_blocked += facing == BLOCKED
    return n_links if n_links + n_blocked <= LARGEST_TRADE else 0


@inlined
def _is_either(table: Table, partner: Any, nodes: Any) -> bool:
    own = owner(table, partner)
    return (own == owner(table, nodes[0])) | (own == owner(table, nodes[1]))
