"""A trade under ME with costs that deals all the events of two nodes out afresh.

Each partner's events split binomially, at odds that its two costs set, given that the first node's
strength comes out right. A common factor on the odds makes that strength their mean. The partner
that varies most takes up the difference, and Metropolis–Hastings weighs its count. The proposal
depends on the partners' totals alone.
"""

import math

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.constraint import excess, log_factor
from fiberscope.kernels.law import log_weight_ratio
from fiberscope.kernels.moves.variates import binomial
from fiberscope.kernels.rng import uniform
from fiberscope.kernels.state import Extension, State

MOST_EVENTS = 10**7  # with more, a binomial's mass loses digits
STEEPEST_SLOPE = 200.0
NEWTON_STEPS, LONGEST_STEP, CLOSE_ENOUGH = 12, 3.0, 0.3  # in log odds; in standard deviations
DEALS = 3  # share the cost of the odds


@outlined
def deal_by_odds(extension: Extension | None, state: State, n_links: int, in_fiber: bool) -> None:
    """Rewrite the links' counts. `ways` comes with each partner's slope."""
    if extension is None:
        return
    walk, links, odds, dealt = state.walk, state.links, state.ways, state.ways[state.links.size :]
    strength = total = n_split = 0
    for k in range(n_links):
        x, y = links[k].count[0], links[k].count[1]
        strength, total, n_split = strength + x, total + x + y, n_split + (min(x, y) > 0)
        if abs(odds[k]) > STEEPEST_SLOPE or total > MOST_EVENTS:
            return
        odds[k] = math.exp(odds[k])
    if strength in (0, total):
        return
    widest, delta = _centre_odds(state, n_links, strength, total), excess(state)
    events = links[widest].count[0] + links[widest].count[1]
    for _ in range(DEALS):
        walk.work += 3 * n_links
        left, splits = strength, 0
        for k in range(n_links):
            own = links[k].count[0] + links[k].count[1]
            share = 0 if k == widest else binomial(state, own, odds[k])
            dealt[k], left, splits = share, left - share, splits + (0 < share < own)
        splits += 0 < left < events
        change, old = (splits - n_split) * walk.constraint.holds_edges, links[widest].count[0]
        if not 0 <= left <= events or (in_fiber and change != 0):
            continue
        log_ratio = (
            (left - old) * math.log(odds[widest])
            + log_weight_ratio(walk.law, state.log_weights, left, old)
            + log_weight_ratio(walk.law, state.log_weights, events - left, events - old)
            + log_factor(walk.potential, delta, change)
        )
        if uniform(walk.generator) < math.exp(log_ratio):
            dealt[widest], n_split, delta = left, splits, delta + change
            for k in range(n_links):
                counts, share = links[k].count, int(dealt[k])
                counts[0], counts[1] = share, counts[0] + counts[1] - share


@inlined
def _centre_odds(state: State, n_links: int, strength: int, total: int) -> int:
    """Scale the odds until the first node's mean is its strength; return the widest link."""
    links, odds, scale, widest = state.links, state.ways, strength / (total - strength), 0
    for _ in range(NEWTON_STEPS):
        state.walk.work += n_links
        mean = variance = largest = 0.0
        for k in range(n_links):
            odds[k] *= scale
            against = 1 / (1 + odds[k])
            expected = (links[k].count[0] + links[k].count[1]) * odds[k] * against
            mean, variance = mean + expected, variance + expected * against
            # Ties go by the partner, since the order of the links depends on the table.
            is_tie = expected * against == largest and links[k].node[0] < links[widest].node[0]
            if expected * against > largest or is_tie:
                widest, largest = k, expected * against
        if abs(strength - mean) < CLOSE_ENOUGH * math.sqrt(variance):
            break
        scale = math.exp(max(-LONGEST_STEP, min((strength - mean) / variance, LONGEST_STEP)))
    return widest
