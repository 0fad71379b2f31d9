"""A trade that changes no degree.

A partner of two nodes is shared, or belongs to one of them alone. Shared partners stay shared, and
events shift between two of them. Or the nodes exchange one own partner each, and shared partners
take up the difference in weight. The updates are drawn independently, so any number of them is
reversible. Neither the shared partners nor their totals change, so choices may depend on both.
"""

import math
from typing import Any

import numpy as np

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.law import log_weight_ratio
from fiberscope.kernels.moves.line import shift_between
from fiberscope.kernels.moves.picks import other_place, traders, weighted_link
from fiberscope.kernels.moves.variates import hypergeometric
from fiberscope.kernels.rng import U, below, is_accepted, uniform
from fiberscope.kernels.state import Extension, State
from fiberscope.kernels.table import degree, edge_at, random_edge

# Of the trades: between two heavy nodes; between a heavy one and a node that shares a partner with
# it. The rest are between any two that share one.
BOTH_HEAVY, ONE_HEAVY = 0.1, 0.35
EXCHANGES_PER_OWN, SHIFTS_PER_SHARED = 1.8, 0.7
# Under ME, a difference of so many events may be too much for one partner. Spreading costs more.
SPREAD_FROM, SPREAD_CHANCE = 4, 0.2


@inlined
def nodes_to_rewire(state: State, side: int, bits: Any, pick: np.uint64) -> tuple[Any, Any]:
    """Return the two nodes of a trade, or else one node twice."""
    table, words = state.table, state.walk.generator
    heavy, mark = traders(state, False, side, bits), uniform(words)
    if mark < BOTH_HEAVY:
        return heavy
    if mark < BOTH_HEAVY + ONE_HEAVY:
        edge = edge_at(table, heavy[0], below(words, degree(table, heavy[0])))
    else:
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
    walk, links, words = state.walk, state.links, state.walk.generator
    # `order` has the first node's own partners at its start, and the second's at its end. Past
    # those come the shared partners that have events to spare, with their running weight in `ways`.
    order, sums, first_shared = state.order, state.ways, links.size
    n_first = n_second = n_shared = own_spare = 0
    total = 0.0
    for k in range(n_links):
        x, y = links[k].count[0], links[k].count[1]
        if min(x, y) == 0:
            n_first, n_second = n_first + (y == 0), n_second + (x == 0)
            order[U(n_first - 1 if y == 0 else n_links - n_second)] = k
            own_spare += x + y - 1
        elif x + y > 2:
            total += math.sqrt(x + y - 2)
            order[U(first_shared + n_shared)], sums[U(first_shared + n_shared)] = k, total
            n_shared += 1

    # A heavy own partner suits few of the other node's, so it is offered to more of them.
    offers = min(n_first * n_second, n_links, own_spare // 2) // 2 * (n_shared > 0)
    exchanges = EXCHANGES_PER_OWN * max(min(n_first, n_second), offers)
    updates = exchanges + SHIFTS_PER_SHARED * max(n_shared - 1, 0)
    walk.work += 2 * n_links + int(6 * updates)
    for _ in range(math.ceil(updates)):
        shared = weighted_link(state, n_shared)
        if uniform(words) * updates < exchanges:
            first, second = below(words, n_first), n_links - 1 - below(words, n_second)
            _exchange(state, U(first), U(second), shared, n_shared)
            continue
        other = weighted_link(state, n_shared)
        if other != shared:
            shift_between(state, shared, other, 0, True)


@inlined
def _exchange(state: State, first: Any, second: Any, absorbing: Any, n_shared: int) -> None:
    """Propose to exchange the partners at two places of `order`."""
    walk, links, order, slopes = state.walk, state.links, state.order, state.ways
    given, taken = order[first], order[second]
    x, y = links[given].count[0], links[taken].count[1]
    log_ratio = y * slopes[taken] - x * slopes[given]
    if x == y:
        is_made = is_accepted(walk.generator, log_ratio)
    elif n_shared == 0:
        return
    elif (
        abs(x - y) >= SPREAD_FROM and walk.law.beta == 0 and uniform(walk.generator) < SPREAD_CHANCE
    ):
        is_made = _spread(state, n_shared, x - y, log_ratio)
    else:
        log_ratio += _log_shift(state, absorbing, x - y)
        is_made = is_accepted(walk.generator, log_ratio)
        _shift(state, absorbing, (x - y) * is_made)
    if is_made:
        _shift(state, given, -x)
        _shift(state, taken, y)
        order[first], order[second] = taken, given


@inlined
def _shift(state: State, link: Any, amount: int) -> None:
    """Move events of a partner from the second node to the first."""
    state.links[link].count[0] += amount
    state.links[link].count[1] -= amount


@inlined
def _log_shift(state: State, link: Any, amount: int) -> float:
    """Return the log weight ratio of a `_shift`, which must leave the partner shared."""
    law, counts = state.walk.law, state.links[link].count
    first, second = counts[0] + amount, counts[1] - amount
    if min(first, second) < 1 or max(first, second) > law.ceiling:
        return -math.inf
    if law.is_flat:
        return amount * state.ways[link]
    return amount * state.ways[link] + law.power * (
        log_weight_ratio(law, state.log_weights, first, counts[0])
        + log_weight_ratio(law, state.log_weights, second, counts[1])
    )


@outlined
def _spread(state: State, n_shared: int, amount: int, log_ratio: float) -> bool:
    """Shift events that are drawn from all the giver's spare ones, if Metropolis–Hastings accepts.

    Under ME, ratios of d are ratios of factorials, which also give the chances of the draw.
    """
    law, table, size = state.walk.law, state.log_weights, state.links.size
    shared, amounts = state.order[size : size + n_shared], state.ways[2 * size :]
    giver, sign, wanted = int(amount > 0), 1 if amount > 0 else -1, abs(amount)
    spare = held = 0  # the giver's events beyond one per edge, and the taker's
    for link in shared:
        spare += state.links[link].count[giver] - 1
        held += state.links[link].count[1 - giver] - 1
    if spare < wanted:
        return False
    state.walk.work += 6 * n_shared
    log_ratio += log_weight_ratio(law, table, spare - wanted, spare)
    log_ratio += log_weight_ratio(law, table, held + wanted, held)
    for k in range(n_shared):
        counts = state.links[shared[k]].count
        gives, takes = counts[giver] - 1, counts[1 - giver] - 1
        moved = hypergeometric(state, gives, spare - gives, wanted)
        spare, wanted, amounts[k] = spare - gives, wanted - moved, sign * moved
        log_ratio += _log_shift(state, shared[k], sign * moved)
        log_ratio += log_weight_ratio(law, table, takes, takes + moved)
        log_ratio += log_weight_ratio(law, table, gives, gives - moved)
    if not is_accepted(state.walk.generator, log_ratio):
        return False
    for k in range(n_shared):
        _shift(state, shared[k], int(amounts[k]))
    return True
