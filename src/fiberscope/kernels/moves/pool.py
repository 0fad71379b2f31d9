"""A trade under ME that deals all the events of two nodes out afresh.

For two nodes with n_j events in all at partner j, the ways to split a set of partners sum in closed
form (Vandermonde): a pool of N events, X of them the first node's, weighs C(N, X). A partner that
is split has an extra edge, which a tilt θ ≤ 0 weighs by e^θ. So its factor is e^θ for being in the
pool, whatever the deal, plus 1 − e^θ for being held by one node alone.

The labels "pooled" and "held" are drawn given the table, and again with the pool summed out. The
pool is then dealt. A heavy edge so appears or vanishes at a little cost to every other, where one
rectangle would bend three cells far. The rest of the potential is one Metropolis test.
"""

import math

from fiberscope.compiling import inlined
from fiberscope.kernels.constraint import excess, log_factor
from fiberscope.kernels.law import log_weight_ratio
from fiberscope.kernels.moves.picks import shuffled_link
from fiberscope.kernels.moves.variates import hypergeometric, ones_between, random_subset
from fiberscope.kernels.rng import U, is_accepted, uniform
from fiberscope.kernels.state import DEALT_IN_BITS, State

FIRST, SECOND, POOLED = range(3)  # who holds a partner; kept in the link's spare node field
FEW_EVENTS = 12  # of a partner, whose labels are then weighed by plain products
NEGLIGIBLE = -40.0  # a log weight too small to change a sum of doubles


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
    return change == 0 or (not in_fiber and is_accepted(walk.generator, log_ratio))


@inlined
def _relabel(
    state: State, n_free: int, first: int, second: int, log_odds: float
) -> tuple[int, int]:
    """Draw each label given the others, in a random order; return each node's pooled events."""
    walk, odds = state.walk, math.exp(log_odds)
    walk.work += 2 * n_free
    for k in range(n_free):
        link = state.links[shuffled_link(state, k, n_free)]
        events = link.count[0] + link.count[1]
        first += events * (link.node[1] == FIRST)
        second += events * (link.node[1] == SECOND)
        if events <= FEW_EVENTS:
            to_first, to_second, pooled = 1.0, 1.0, odds
            for taken in range(events):
                to_first *= first - taken
                to_second *= second - taken
                pooled *= first + second - taken
        else:
            walk.work += 2
            log_first = _log_chance_of_all(state, first, second, events)
            log_second = _log_chance_of_all(state, second, first, events)
            top = max(log_first, log_second, log_odds)
            to_first, to_second = _weight(log_first - top), _weight(log_second - top)
            pooled = _weight(log_odds - top)
        mark = uniform(walk.generator) * (to_first + to_second + pooled)
        label = (mark >= to_first) + (mark >= to_first + to_second)
        link.node[1] = label
        first -= events * (label == FIRST)
        second -= events * (label == SECOND)
    return first, second


@inlined
def _log_chance_of_all(state: State, own: int, other: int, events: int) -> float:
    """Return the log chance that a deal gives all of a partner's events to one node."""
    if events > own:
        return -math.inf
    # It is symmetric in these two, and the shorter products keep their digits.
    short, long, total = min(events, other), max(events, other), own + other
    law, table = state.walk.law, state.log_weights
    ways = log_weight_ratio(law, table, total - long - short, total - long)
    return ways - log_weight_ratio(law, table, total - short, total)


@inlined
def _weight(log_weight: float) -> float:
    return 1.0 if log_weight == 0 else math.exp(log_weight) if log_weight > NEGLIGIBLE else 0.0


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
