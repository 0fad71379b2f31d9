"""Trades in bulk among the strongest nodes of one side, on a dense copy of their cells.

The trades are substeps of the auxiliary chain, and go on until it has been on the fiber a fixed
number of times. Only then is the table changed. A run that takes too long is dropped, as its
reverse would be.
"""

from typing import Any, NamedTuple

import numpy as np

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.machine import SUM_LANES, lowest_one, positive_sums
from fiberscope.kernels.moves.pool import deal_pool
from fiberscope.kernels.moves.star import shift_against_heaviest
from fiberscope.kernels.moves.trade import match_partners
from fiberscope.kernels.rng import U, random_word
from fiberscope.kernels.state import FAVOURITES, State
from fiberscope.kernels.table import EMPTY, Table, add_to_cell, degree, edge_at

BARRED = -(1 << 30)  # stands in a blocked cell; no count of a core is as large
CELLS_PER_WORK = 100


class Core(NamedTuple):
    """The strongest nodes of one side. Only `counts` belongs to one chain."""

    nodes: np.ndarray  # uint32
    traders: np.ndarray  # uint32: places in `nodes`, each as often as it is to trade
    blocked: np.ndarray  # int32: the place and the partner of each blocked cell
    counts: np.ndarray  # int32, by place and partner: scratch


@outlined
def trade_in_core(state: State, core: Core, side: int, returns: int, most_trades: int) -> None:
    """Trade until the table has been on the fiber `returns` times."""
    table, walk = state.table, state.walk
    first_partner = table.header.n_rows * (1 - side)
    for place in range(core.nodes.size):
        for partner in range(core.counts.shape[1]):
            core.counts[place, partner] = 0
        for k in range(degree(table, core.nodes[place])):
            edge = table.edges[edge_at(table, core.nodes[place], k)]
            core.counts[place, U(edge.node[U(1 - side)] - first_partner)] = edge.weight
        walk.work += 3 * degree(table, core.nodes[place]) // 2
    for k in range(core.blocked.shape[0]):
        core.counts[core.blocked[k, 0], core.blocked[k, 1]] = BARRED
    walk.work += core.counts.size // CELLS_PER_WORK

    gained = 0  # edges
    for _ in range(most_trades):
        bits = random_word(walk.generator)
        one = core.traders[bits & U(FAVOURITES - 1)]
        other = core.traders[(bits >> U(32)) & U(FAVOURITES - 1)]
        if one != other:
            gained = _trade(state, core.counts[one], core.counts[other], gained)
            walk.drift.excess_sum += gained  # trades show sooner than rectangles that θ is off
            walk.drift.excess_count += 1
            returns -= gained * walk.constraint.holds_edges == 0
            if returns == 0:
                break
    if returns == 0 and table.header.n_edges + gained <= walk.constraint.edge_limit:
        _copy_back(table, core, side, first_partner)


@inlined
def _trade(state: State, first: np.ndarray, second: np.ndarray, gained: int) -> int:
    """Deal the counts of two nodes again, and return the edges gained since the copy was made."""
    walk, links, n_links = state.walk, state.links, 0
    for start in range(0, first.size, SUM_LANES):
        partners = positive_sums(first, second, start)
        while partners:
            link, partner = links[U(n_links)], U(start) + lowest_one(partners)
            link.node[0], link.count[0], link.count[1] = partner, first[partner], second[partner]
            partners, n_links = partners & (partners - U(1)), n_links + 1
    walk.work += 4 + first.size // CELLS_PER_WORK
    if n_links < 2:
        return gained

    if walk.law.beta == 0 and not walk.law.is_flat:
        is_kept, change = deal_pool(state, n_links, gained, False)
        if not is_kept:
            return gained
        gained += change
    elif walk.law.is_flat and not walk.potential.needs_logs:
        gained = shift_against_heaviest(state, n_links, gained)
    else:
        for k in range(n_links):
            state.order[k] = k
        gained = match_partners(state, n_links, gained, False)
    for k in range(n_links):
        first[links[k].node[0]], second[links[k].node[0]] = links[k].count[0], links[k].count[1]
    return gained


@inlined
def _copy_back(table: Table, core: Core, side: int, first_partner: int) -> None:
    # Edges go before any come, so that the table never needs more room.
    for place in range(core.nodes.size):
        node, counts = core.nodes[place], core.counts[place]
        for k in range(degree(table, node) - 1, -1, -1):
            edge = edge_at(table, node, k)
            cell = table.edges[edge]
            partner = U(cell.node[U(1 - side)] - first_partner)
            add_to_cell(table, cell.node[0], cell.node[1], edge, counts[partner] - cell.weight)
            counts[partner] = 0
    for place in range(core.nodes.size):
        node, counts = core.nodes[place], core.counts[place]
        for start in range(0, counts.size, SUM_LANES):
            partners = positive_sums(counts, counts, start)
            while partners:
                partner, partners = U(start) + lowest_one(partners), partners & (partners - U(1))
                other: Any = np.uint32(U(first_partner) + partner)
                add_to_cell(table, min(node, other), max(node, other), EMPTY, counts[partner])
