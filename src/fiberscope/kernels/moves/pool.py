"""A trade under ME that deals all the events of two nodes out afresh.

For two nodes with n_j events in all at partner j, the ways to split a set of partners sum in closed
form (Vandermonde): a pool of N events, X of them the first node's, weighs C(N, X). A partner that
is split has an extra edge, which a tilt θ ≤ 0 weighs by e^θ. So its factor is e^θ for being in the
pool, whatever the deal, plus 1 − e^θ for being held by one node alone.

The labels "pooled" and "held" are drawn given the table, and updated with the pool summed out. The
pool is then dealt. A heavy edge so appears or vanishes at a little cost to every other, where one
rectangle would bend three cells far. The rest of the potential is one Metropolis test.
"""

import math

import numpy as np

from fiberscope.compiling import inlined
from fiberscope.kernels.constraint import excess, log_factor
from fiberscope.kernels.law import log_weight_ratio
from fiberscope.kernels.moves.variates import hypergeometric, ones_between, random_subset
from fiberscope.kernels.rng import U, below, uniform
from fiberscope.kernels.state import DEALT_IN_BITS, State

FIRST, SECOND, POOLED = range(3)  # who holds a partner; kept in the link's spare node field
UPDATES_PER_LABEL = 1.5


@inlined
def deal_pool(state: State, n_links: int, in_fiber: bool) -> bool:
    """Rewrite the links' counts; return whether the result may be used."""
    walk, links, free = state.walk, state.links, state.order
    tilt = min(walk.potential.theta, 0.0)
    pooling = math.exp(tilt)
    first = second = n_split = n_free = 0  # each node's events in the pool
    for k in range(n_links):
        x, y = links[k].count[0], links[k].count[1]
        is_split, is_single = min(x, y) > 0, x + y == 1
        is_pooled = is_split | is_single | (uniform(walk.generator) < pooling)
        links[k].node[1] = POOLED if is_pooled else x == 0
        first, second, n_split = first + x * is_pooled, second + y * is_pooled, n_split + is_split
        free[U(n_free)] = k
        n_free += not is_single
    if pooling < 1:
        first, second = _relabel(state, n_free, first, second, tilt - math.log1p(-pooling))

    change = _deal(state, n_links, first, second) - n_split
    change *= walk.constraint.holds_edges
    log_ratio = log_factor(walk.potential, excess(state), change) - tilt * change
    return change == 0 or (not in_fiber and uniform(walk.generator) < math.exp(log_ratio))


@inlined
def _relabel(
    state: State, n_free: int, first: int, second: int, log_odds: float
) -> tuple[int, int]:
    """Move partners in and out of the pool; return each node's events in it."""
    walk, law, table = state.walk, state.walk.law, state.log_weights
    n_updates = int(UPDATES_PER_LABEL * n_free)
    walk.work += 2 * n_updates
    for _ in range(n_updates):
        choice = below(walk.generator, 2 * n_free)
        link = state.links[state.order[U(choice >> 1)]]
        events, old = link.count[0] + link.count[1], np.int64(link.node[1])
        new = old + 1 + (choice & 1)
        new -= 3 * (new > POOLED)
        new_first = first + events * (int(old == FIRST) - int(new == FIRST))
        new_second = second + events * (int(old == SECOND) - int(new == SECOND))
        if min(new_first, new_second) < 0:
            continue
        log_ratio = (
            log_odds * (int(new == POOLED) - int(old == POOLED))
            + log_weight_ratio(law, table, new_first, first)
            + log_weight_ratio(law, table, new_second, second)
            + log_weight_ratio(law, table, first + second, new_first + new_second)
        )
        if log_ratio > -40 and (log_ratio >= 0 or uniform(walk.generator) < math.exp(log_ratio)):
            link.node[1], first, second = new, new_first, new_second
    return first, second


@inlined
def _deal(state: State, n_links: int, first: int, second: int) -> int:
    """Give each partner its counts; return how many are split."""
    walk, links, light, n_light, n_split = state.walk, state.links, state.order, 0, 0
    for k in range(n_links):
        link = links[k]
        events = link.count[0] + link.count[1]
        share, is_pooled = events * (link.node[1] == FIRST), link.node[1] == POOLED
        if is_pooled & (events > DEALT_IN_BITS):
            walk.work += 8
            share = hypergeometric(state, first, second, events)
            first, second = first - share, second - (events - share)
            n_split += 0 < share < events
        link.count[0], link.count[1] = share, events - share
        light[U(n_light)] = k
        n_light += is_pooled & (events <= DEALT_IN_BITS)

    # A bit for each event that is left says whether it goes to the node that has fewer.
    fewer, start = int(second < first), 0
    random_subset(walk.generator, state.bits, first + second, min(first, second))
    walk.work += 3 * n_links + (first + second) // 32
    for k in range(n_light):
        counts = links[light[k]].count
        events = counts[1]
        share = ones_between(state.bits, start, start + events)
        counts[U(fewer)], counts[U(1 - fewer)], start = share, events - share, start + events
        n_split += (share > 0) & (share < events)
    return n_split
