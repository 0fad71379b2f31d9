"""A trade under ME with costs that deals all the events of two nodes out afresh.

Each partner's events split binomially, at odds that its two costs set, given that the first node's
strength comes out right. A common factor on the odds makes that strength their mean. The partners
are dealt in a random order. The one that varies most takes up each difference, and
Metropolis–Hastings weighs its count. The proposal depends on the partners' totals alone.
"""

import math

import numpy as np

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.constraint import excess, log_factor
from fiberscope.kernels.law import log_weight_ratio
from fiberscope.kernels.moves.picks import shuffled_link
from fiberscope.kernels.moves.variates import binomial
from fiberscope.kernels.rng import is_accepted
from fiberscope.kernels.state import Extension, State

MOST_EVENTS = 10**7  # with more, a binomial's mass loses digits
STEEPEST_SLOPE = 200.0
NEWTON_STEPS, LONGEST_STEP, CLOSE_ENOUGH = 12, 3.0, 0.3  # in log odds; in standard deviations
STEPS_PER_UNIT = 2**20  # of log odds, to which a Newton step is rounded


@outlined
def deal_by_odds(extension: Extension | None, state: State, n_links: int, in_fiber: bool) -> None:
    """Rewrite the links' counts. `ways` comes with each partner's slope."""
    if extension is None:
        return
    walk, links, odds = state.walk, state.links, state.ways
    strength = total = 0
    for k in range(n_links):
        x, y = links[k].count[0], links[k].count[1]
        strength, total = strength + x, total + x + y
        if abs(odds[k]) > STEEPEST_SLOPE or total > MOST_EVENTS:
            return
        odds[k] = math.exp(odds[k])
    if strength in (0, total):
        return
    widest, delta = _centre_odds(state, n_links, strength, total), excess(state)
    spare, log_odds = links[widest].count, math.log(odds[widest])
    holds_edges = walk.constraint.holds_edges
    walk.work += 4 * n_links
    for turn in range(n_links):
        k = shuffled_link(state, turn, n_links)
        if k == widest:
            continue
        own = links[k].count
        shift = binomial(state, own[0] + own[1], odds[k]) - own[0]
        if shift == 0 or not -spare[1] <= shift <= spare[0]:
            continue
        change = (_split_change(own, shift) + _split_change(spare, -shift)) * holds_edges
        log_ratio = (
            log_weight_ratio(walk.law, state.log_weights, spare[0] - shift, spare[0])
            + log_weight_ratio(walk.law, state.log_weights, spare[1] + shift, spare[1])
            + log_factor(walk.potential, delta, change)
            - shift * log_odds
        )
        if not (in_fiber and change != 0) and is_accepted(walk.generator, log_ratio):
            own[0], own[1], delta = own[0] + shift, own[1] - shift, delta + change
            spare[0], spare[1] = spare[0] - shift, spare[1] + shift


@inlined
def _split_change(counts: np.ndarray, shift: int) -> int:
    """Return the edges that a partner gains when events go from the second node to the first."""
    return int(min(counts[0] + shift, counts[1] - shift) > 0) - int(min(counts[0], counts[1]) > 0)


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
        error = strength - mean
        if abs(error) < CLOSE_ENOUGH * math.sqrt(variance):
            break
        # The sums' last bits depend on the order of the links, and must not decide a near tie.
        step = round(STEPS_PER_UNIT * max(-LONGEST_STEP, min(error / variance, LONGEST_STEP)))
        scale = math.exp(step / STEPS_PER_UNIT)
    return widest
