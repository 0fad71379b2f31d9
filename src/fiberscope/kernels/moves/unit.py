"""The unit kernel's proposal: one event moves around a rectangle of two occupied cells."""

import math

from fiberscope.compiling import inlined
from fiberscope.kernels.constraint import excess
from fiberscope.kernels.rng import uniform
from fiberscope.kernels.state import (
    ACCEPTED,
    INVALID,
    REJECTED,
    REPAIR,
    VETOED,
    State,
    stage_rectangle,
)
from fiberscope.kernels.table import degree, find, random_edge


@inlined
def unit_move(state: State, in_fiber: bool) -> int:
    """Propose a move, stage it if Metropolis–Hastings accepts, and return the outcome."""
    table, walk = state.table, state.walk
    m = table.header.n_edges
    walk.work += 4
    ab = random_edge(table, walk.generator)
    a, b = table.edges[ab].node[0], table.edges[ab].node[1]
    partners_ab = m - degree(table, a) - degree(table, b) + 1
    if partners_ab == 0:
        return INVALID
    while True:
        cd = random_edge(table, walk.generator)
        c, d = table.edges[cd].node[0], table.edges[cd].node[1]
        if (c != a) & (d != b):
            break
        walk.work += 1
    if walk.noting:
        corners = state.note.corners
        corners[0], corners[1], corners[2], corners[3] = a, b, c, d

    ad, cb = find(table, a, d), find(table, c, b)
    x, y = table.edges[ab].weight, table.edges[cd].weight
    u, v = table.edges[ad].weight, table.edges[cb].weight
    if (min(u, v) < 0) | (max(u, v) >= walk.law.ceiling):
        return INVALID
    lost_ab, lost_cd, new_ad, new_cb = int(x == 1), int(y == 1), int(u == 0), int(v == 0)
    edge_change = new_ad + new_cb - lost_ab - lost_cd
    if in_fiber and edge_change != 0:
        return VETOED

    # The reverse proposal picks (a, d) and (c, b), with the degrees that the move leaves behind.
    k_a, k_b, k_c, k_d = degree(table, a), degree(table, b), degree(table, c), degree(table, d)
    m_after = m + edge_change
    partners_cd = m - k_c - k_d + 1
    partners_ad = m_after - (k_a + new_ad - lost_ab) - (k_d + new_ad - lost_cd) + 1
    partners_cb = m_after - (k_c + new_cb - lost_cd) - (k_b + new_cb - lost_ab) + 1
    forward = float(partners_ab + partners_cd) * m_after * partners_ad * partners_cb
    reverse = float(partners_ad + partners_cb) * m * partners_ab * partners_cd
    if not walk.rules.corrected:
        forward = reverse

    alpha, beta = walk.law.alpha, walk.law.beta
    gain = float(x) * y * (alpha + beta * u) * (alpha + beta * v)
    loss = (alpha + beta * (x - 1)) * (alpha + beta * (y - 1)) * (u + 1) * (v + 1)
    if walk.law.power != 1:
        gain, loss = (gain / loss) ** walk.law.power, 1.0
    receding = abs(excess(state) + edge_change * walk.constraint.holds_edges) - abs(excess(state))
    potential = 1.0 if in_fiber else math.exp(-walk.potential.lam * receding)
    if walk.noting:
        note = state.note
        note.weight_ratio, note.proposal_ratio = gain / loss, reverse / forward
        note.potential_ratio = potential

    if walk.mode == REPAIR:
        accepted = uniform(walk.generator) < (0.1 if receding == 0 else math.exp(-2.0 * receding))
    else:
        accepted = uniform(walk.generator) * loss * forward < gain * reverse * potential
    if not accepted:
        return REJECTED
    stage_rectangle(state, (a, b, c, d), (ab, cd, ad, cb), -1)
    return ACCEPTED
