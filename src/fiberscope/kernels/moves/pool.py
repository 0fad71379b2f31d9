"""A trade for heavy tables under ME, in which all shared partners act as one reservoir.

On one rectangle, a heavy edge can appear or vanish only by bending three other cells far from their
likely values. But for two nodes with n_j events in all at partner j, the weights of the partners
that they share sum in closed form (Vandermonde): a pool of N events, X of them the first node's,
weighs C(N, X). So partners are moved in and out of the pool under that weight, and the pool is then
dealt out afresh. Both stages are reversible for a law in which a pooled partner may still end up
with one node alone; refusing those deals leaves the exact law.
"""

import math

import numpy as np

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.constraint import excess, log_drop
from fiberscope.kernels.law import log_weight_ratio
from fiberscope.kernels.rng import U, below, uniform
from fiberscope.kernels.state import State

FIRST, SECOND, POOLED = range(3)  # who holds a partner; kept in the link's spare node field


@inlined
def _log_split(state: State, new: tuple[int, int], old: tuple[int, int]) -> float:
    """Return the log ratio of C(x + y, x) between two pairs (x, y)."""
    walk, table = state.walk, state.log_weights
    return (
        log_weight_ratio(walk.law, table, new[0], old[0])
        + log_weight_ratio(walk.law, table, new[1], old[1])
        + log_weight_ratio(walk.law, table, old[0] + old[1], new[0] + new[1])
    )


@inlined
def deal_pool(state: State, n_links: int, in_fiber: bool) -> bool:
    """Rewrite the links' counts; return whether the result may be used."""
    walk, links = state.walk, state.links
    first = second = 0  # each node's events in the pool
    for k in range(n_links):
        x, y = links[k].count[0], links[k].count[1]
        links[k].node[1] = FIRST if y == 0 else SECOND if x == 0 else POOLED
        first, second = first + x * (y > 0), second + y * (x > 0)

    delta = excess(state)
    for _ in range(2 * n_links):
        choice = below(walk.generator, 2 * n_links)
        link = links[U(choice >> 1)]
        events, old = link.count[0] + link.count[1], np.int64(link.node[1])
        new = (old + 1 + (choice & 1)) % 3
        new_first = first + events * (int(old == FIRST) - int(new == FIRST))
        new_second = second + events * (int(old == SECOND) - int(new == SECOND))
        joins = int(new == POOLED) - int(old == POOLED)
        if min(new_first, new_second) < 0 or (joins != 0 and (in_fiber or events == 1)):
            continue
        log_ratio = _log_split(state, (new_first, new_second), (first, second))
        log_ratio -= joins * log_drop(walk.potential, delta + (joins > 0))
        if log_ratio > -40 and (log_ratio >= 0 or uniform(walk.generator) < math.exp(log_ratio)):
            link.node[1], first, second, delta = new, new_first, new_second, delta + joins

    for k in range(n_links):
        link = links[k]
        events = link.count[0] + link.count[1]
        share = events * (link.node[1] == FIRST)
        if link.node[1] == POOLED:
            walk.work += 6
            share = hypergeometric(state, first, second, events)
            if share == 0 or share == events:
                return False
            first, second = first - share, second - (events - share)
        link.count[0], link.count[1] = share, events - share
    return True


@outlined
def hypergeometric(state: State, first: int, second: int, taken: int) -> int:
    """Draw how many of `taken` events are the first node's, by Stadlober's ratio of uniforms."""
    walk, table = state.walk, state.log_weights
    least, most = max(0, taken - second), min(taken, first)
    if least == most:
        return least
    total = float(first + second)
    mean = taken * (first / total)
    variance = mean * (second / total) * (total - taken) / (total - 1)
    width = math.sqrt(8 / math.e * (variance + 0.5)) + 3 - 2 * math.sqrt(3 / math.e)
    mode = max(least, min(int((taken + 1.0) * (first + 1.0) / (total + 2)), most))
    while True:
        u = uniform(walk.generator)
        point = mean + 0.5 + width * (uniform(walk.generator) - 0.5) / u
        if not least <= point < most + 1:
            continue
        x = int(point)
        log_ratio = (
            log_weight_ratio(walk.law, table, x, mode)
            + log_weight_ratio(walk.law, table, first - x, first - mode)
            + log_weight_ratio(walk.law, table, taken - x, taken - mode)
            + log_weight_ratio(walk.law, table, second - taken + x, second - taken + mode)
        )
        # Two cheap bounds on 2 log u settle most draws.
        if u * (4 - u) - 3 <= log_ratio or (
            u * (u - log_ratio) < 1 and 2 * math.log(u) <= log_ratio
        ):
            return x
