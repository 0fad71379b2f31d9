"""A trade that changes no degree.

A partner of two nodes is shared, or belongs to one of them alone. Shared partners stay shared, and
events shift between two of them. Or the nodes exchange one own partner each, and a shared partner
takes up the difference in weight. The updates are drawn independently, so any number of them is
reversible. The shared partners never change, so the nodes may be chosen through one of them.
"""

import math
from typing import Any

import numpy as np

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.law import log_weight_ratio
from fiberscope.kernels.moves.line import shift_between
from fiberscope.kernels.moves.picks import other_place
from fiberscope.kernels.rng import U, random_word, scaled, uniform
from fiberscope.kernels.state import Extension, State
from fiberscope.kernels.table import Table, degree, random_edge

EXCHANGES_PER_OWN, SHIFTS_PER_SHARED = 1.5, 1.0


@inlined
def neighbours(table: Table, words: np.ndarray, side: int, pick: np.uint64) -> tuple[Any, Any]:
    """Return two nodes that share a partner, or else one node twice."""
    edge = random_edge(table, words)
    other = edge
    if degree(table, table.edges[edge].node[1 - side]) > 1:
        other = table.lists[other_place(table, edge, 1 - side, pick)]
    return table.edges[edge].node[side], table.edges[other].node[side]


@outlined
def rewire_partners(extension: Extension | None, state: State, n_links: int) -> None:
    """Rewrite the links' counts."""
    if extension is None:
        return
    walk, links, order = state.walk, state.links, state.order
    # `order` lists the first node's own partners, then the shared ones, then the second's own.
    n_first = n_second = 0
    for k in range(n_links):
        n_first += links[k].count[1] == 0
        n_second += links[k].count[0] == 0
    n_shared, own_end, shared_end, last = n_links - n_first - n_second, 0, n_first, n_links
    for k in range(n_links):
        is_first, is_second = links[k].count[1] == 0, links[k].count[0] == 0
        last -= is_second
        order[U(own_end if is_first else last if is_second else shared_end)] = k
        own_end, shared_end = own_end + is_first, shared_end + (not (is_first | is_second))

    exchanges = EXCHANGES_PER_OWN * min(n_first, n_second)
    updates = exchanges + SHIFTS_PER_SHARED * max(n_shared - 1, 0)
    walk.work += n_links + int(2 * updates)
    for _ in range(math.ceil(updates)):
        word = random_word(walk.generator)
        if uniform(walk.generator) * updates < exchanges:
            first, second = scaled(word, n_first), scaled(word * U(n_first), n_second)
            shared = n_first + scaled(word * U(n_first * n_second), n_shared)
            _exchange(state, U(first), U(last + second), U(shared), n_shared > 0)
        else:
            one, other = scaled(word, n_shared), scaled(word * U(n_shared), n_shared - 1)
            other += other >= one
            shift_between(state, order[U(n_first + one)], order[U(n_first + other)], 0, True)


@inlined
def _exchange(state: State, first: Any, second: Any, shared: Any, has_shared: bool) -> None:
    """Propose to exchange the partners at two places of `order`."""
    walk, links, order, slopes = state.walk, state.links, state.order, state.ways
    given, taken, absorbing = order[first], order[second], order[shared]
    x, y, counts = links[given].count[0], links[taken].count[1], links[absorbing].count
    log_ratio = y * slopes[taken] - x * slopes[given] + (x - y) * slopes[absorbing]
    if x != y:
        mine, yours = counts[0] + x - y, counts[1] + y - x
        if not has_shared or min(mine, yours) < 1 or max(mine, yours) > walk.law.ceiling:
            return
        if not walk.law.is_flat:
            log_ratio += walk.law.power * (
                log_weight_ratio(walk.law, state.log_weights, mine, counts[0])
                + log_weight_ratio(walk.law, state.log_weights, yours, counts[1])
            )
    if log_ratio >= 0 or uniform(walk.generator) < math.exp(log_ratio):
        counts[0] += x - y
        counts[1] += y - x
        links[given].count[0], links[given].count[1] = 0, x
        links[taken].count[0], links[taken].count[1] = y, 0
        order[first], order[second] = taken, given
