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
from fiberscope.kernels.constraint import log_factor
from fiberscope.kernels.law import log_weight_ratio
from fiberscope.kernels.moves.picks import either_way, word_of
from fiberscope.kernels.moves.variates import hypergeometric, ones_before, random_subset
from fiberscope.kernels.rng import U, as_uniform, is_accepted, random_word
from fiberscope.kernels.state import DEALT_IN_BITS, State

# Who holds a partner, or that it has had its deal. This is kept in the link's spare node field.
FIRST, SECOND, POOLED, DEALT = range(4)
FEW_EVENTS = 12  # of a partner, whose labels are then weighed by plain products
NEGLIGIBLE = -40.0  # a log weight too small to change a sum of doubles


@inlined
def deal_pool(state: State, n_links: int, delta: int, in_fiber: bool) -> tuple[bool, int]:
    """Rewrite the links' counts; return whether the result may be used, and the edges it gains.

    The order of the links must not depend on their counts.
    """
    walk, links, free, key = state.walk, state.links, state.order, random_word(state.walk.generator)
    tilt = min(walk.potential.theta, 0.0)
    pooling = math.exp(tilt)
    first = second = n_split = n_free = heaviest = 0  # first and second count events in the pool
    for k in range(n_links):
        x, y = links[k].count[0], links[k].count[1]
        is_split, is_single = min(x, y) > 0, x + y == 1
        is_pooled = is_split | is_single | (as_uniform(word_of(key, k)) < pooling)
        links[k].node[1] = max(POOLED * is_pooled, int(x == 0))
        first, second, n_split = first + x * is_pooled, second + y * is_pooled, n_split + is_split
        free[U(n_free)] = k
        n_free, heaviest = n_free + (not is_single), max(heaviest, x + y)
    if pooling < 1:
        first, second = _relabel(state, n_free, first, second, tilt - math.log1p(-pooling))
    if heaviest > DEALT_IN_BITS:
        first, second = _deal_heavy_partners(state, n_links, first, second)

    gained = _deal(state, n_links, first, second) - n_split
    change = gained * walk.constraint.holds_edges
    log_ratio = log_factor(walk.potential, delta, change) - tilt * change
    return change == 0 or (not in_fiber and is_accepted(walk.generator, log_ratio)), gained


@inlined
def _relabel(
    state: State, n_free: int, first: int, second: int, log_odds: float
) -> tuple[int, int]:
    """Draw each label given the others; return each node's pooled events."""
    walk, odds = state.walk, math.exp(log_odds)
    walk.work += n_free
    key = random_word(walk.generator)
    start, step = either_way(key, n_free)
    for k in range(n_free):
        link = state.links[state.order[U(start + k * step)]]
        events = link.count[0] + link.count[1]
        first += events * (link.node[1] == FIRST)
        second += events * (link.node[1] == SECOND)
        if events <= FEW_EVENTS:
            x, y, total = float(first), float(second), float(first + second)
            to_first, to_second, pooled = x * (x - 1), y * (y - 1), odds * total * (total - 1)
            for _ in range(events - 2):
                x, y, total = x - 1, y - 1, total - 1
                to_first, to_second = to_first * (x - 1), to_second * (y - 1)
                pooled *= total - 1
        else:
            walk.work += 1
            log_first = _log_chance_of_all(state, first, second, events)
            log_second = _log_chance_of_all(state, second, first, events)
            top = max(log_first, log_second, log_odds)
            to_first, to_second = _weight(log_first - top), _weight(log_second - top)
            pooled = _weight(log_odds - top)
        mark = as_uniform(word_of(key, k)) * (to_first + to_second + pooled)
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
def _deal_heavy_partners(state: State, n_links: int, first: int, second: int) -> tuple[int, int]:
    """Draw the counts of pooled partners with too many events for bits; return what is left."""
    for k in range(n_links):
        link = state.links[k]
        events = link.count[0] + link.count[1]
        if (link.node[1] == POOLED) & (events > DEALT_IN_BITS):
            state.walk.work += 8
            share = hypergeometric(state, first, second, events)
            first, second = first - share, second - (events - share)
            link.count[0], link.count[1], link.node[1] = share, events - share, DEALT
    return first, second


@inlined
def _deal(state: State, n_links: int, first: int, second: int) -> int:
    """Give each other partner its counts; return how many of all are split."""
    # A bit for each pooled event says whether it goes to the node that has fewer.
    is_second, end, dealt, n_split = second < first, 0, 0, 0
    random_subset(state.walk.generator, state.bits, first + second, min(first, second))
    state.walk.work += n_links // 2 + (first + second) // 64
    for k in range(n_links):
        link = state.links[k]
        events, label = link.count[0] + link.count[1], link.node[1]
        pooled = events * (label == POOLED)
        end += pooled
        ones = ones_before(state.bits, end) - dealt
        share = pooled - ones if is_second else ones
        share += events * (label == FIRST) + link.count[0] * (label == DEALT)
        link.count[0], link.count[1], dealt = share, events - share, dealt + ones
        n_split += (share > 0) & (share < events)
    return n_split
