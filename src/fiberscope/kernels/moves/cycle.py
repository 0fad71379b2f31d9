"""The line kernel's move along a cycle that it finds by walking through the allowed cells.

Forbidden cells and the ceiling of family B can leave tables that no rectangles join. Any two tables
with the same margins differ by a sum of cycles, so with them every table can be reached.

From an anchor column the walk takes one of the column's edges, which will lose events, then an
allowed cell of that edge's row, which will gain them, and so on until a row closes on the anchor.
It stays inside one part of the model, and among nodes above a random floor of strength, so that
light nodes cannot hide a cycle of heavy ones. The move is undone by the same walk backwards, and
all but the walk's first and last choices have the same chance in both directions.
"""

import math
from typing import Any

import numpy as np

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.constraint import excess, excess_change, log_drop
from fiberscope.kernels.law import log_weight_ratio
from fiberscope.kernels.rng import below, uniform
from fiberscope.kernels.state import (
    ACCEPTED,
    INVALID,
    LARGEST_TRADE,
    REJECTED,
    VETOED,
    State,
    stage,
)
from fiberscope.kernels.table import BLOCKED, EMPTY, degree, edge_at, find

LOSING, GAINING = range(2)  # the two cells of a link, which share its row
FEW_MISSES = 4  # after which it is worth asking whether a column has any edge to offer


@outlined
def cycle_move(state: State, variant: int, pick: np.uint64, in_fiber: bool) -> int:
    """Propose to shift events around a cycle, and return the outcome."""
    walk, links, parts = state.walk, state.links, state.parts
    walk.work += 6
    if parts.anchors[-1] == 0:
        return INVALID
    mark = uniform(walk.generator) * parts.anchors[-1]
    anchor = state.table.header.n_rows + np.searchsorted(parts.anchors, mark)
    strength = parts.members[anchor].strength
    floor = min(int((strength + 1) ** max(1.5 * uniform(walk.generator) - 0.5, 0)), strength)
    k = _walk_cycle(state, anchor, floor)
    if k == 0:
        return INVALID
    ahead = behind = walk.law.ceiling  # how far the cycle can turn each way
    for i in range(k):
        losing, gaining = links[i].count[LOSING], links[i].count[GAINING]
        ahead = min(ahead, losing, walk.law.ceiling - gaining)
        behind = min(behind, gaining, walk.law.ceiling - losing)
    if ahead == 0:
        return INVALID
    # A whole turn moves edges; shifts of every scale explore an interior however long and peaked.
    shift = (
        ahead
        if below(walk.generator, 2)
        else min(int((ahead + 1) ** uniform(walk.generator)), ahead)
    )

    log_ratio, edge_change = 0.0, 0
    for i in range(k):
        for side in range(2):
            old = links[i].count[side]
            new = old + shift * (2 * side - 1)
            log_ratio += walk.law.power * log_weight_ratio(walk.law, state.log_weights, new, old)
            edge_change += excess_change(old, new)
    if in_fiber and edge_change != 0:
        return VETOED
    for level in range(min(edge_change, 0), max(edge_change, 0)):
        log_ratio += log_drop(walk.potential, excess(state) + level + 1) * (
            1 if edge_change < 0 else -1
        )
    odds = _chance_of_shift(shift, behind + shift) / _chance_of_shift(shift, ahead)
    if walk.rules.corrected:
        first, last, choices = links[0], links[k - 1], _count_leads(state, anchor, floor)
        after = choices - (first.count[LOSING] == shift) + (last.count[GAINING] == 0)
        odds *= choices / after
        odds *= _count_partners(state, first.node[0], floor) - 1
        odds /= _count_partners(state, last.node[0], floor) - 1
    if uniform(walk.generator) >= odds * math.exp(log_ratio):
        return REJECTED

    for i in range(k):
        row, following = links[i].node[0], links[(i + 1) % k]
        stage(state, row, links[i].node[1], links[i].edge[LOSING], -shift)
        stage(state, row, following.node[1], links[i].edge[GAINING], shift)
    return ACCEPTED


@inlined
def _chance_of_shift(shift: int, most: int) -> float:
    return (shift == most) + math.log1p(1 / shift) / math.log1p(most)


@inlined
def _leads_on(state: State, edge: Any, part: int, floor: int) -> bool:
    member = state.parts.members[state.table.edges[edge].node[0]]
    return member.part == part and member.strength >= floor


@inlined
def _count_leads(state: State, column: Any, floor: int) -> int:
    """Return how many of a column's edges the walk may take."""
    table, part, count = state.table, state.parts.members[column].part, 0
    state.walk.work += degree(table, column) // 4
    for place in range(degree(table, column)):
        count += _leads_on(state, edge_at(table, column, place), part, floor)
    return count


@inlined
def _count_partners(state: State, row: Any, floor: int) -> int:
    """Return how many of a row's partners are strong enough. They are listed first."""
    parts = state.parts
    first, low, high = parts.members[row].first, 0, parts.members[row].n_partners
    while low < high:
        middle = (low + high) >> 1
        if parts.members[parts.partners[first + middle]].strength >= floor:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def _walk_cycle(state: State, anchor: Any, floor: int) -> int:
    """Put the rows of a cycle in `links`; return their number, or 0 if the walk failed."""
    table, walk, links, parts = state.table, state.walk, state.links, state.parts
    column, part, arrival = anchor, parts.members[anchor].part, EMPTY
    for k in range(min(table.header.n_rows, table.header.n_columns, LARGEST_TRADE)):
        walk.work += 4 + k // 8
        misses = 0
        while True:
            edge = edge_at(table, column, below(walk.generator, degree(table, column)))
            if edge != arrival and _leads_on(state, edge, part, floor):
                break
            walk.work, misses = walk.work + 1, misses + 1
            if misses == FEW_MISSES and _count_leads(state, column, floor) == (arrival != EMPTY):
                return 0
        row = table.edges[edge].node[0]
        for earlier in range(k):
            if links[earlier].node[0] == row or links[earlier].node[1] == column:
                return 0
        link, n_others = links[k], _count_partners(state, row, floor) - 1
        link.node[0], link.node[1] = row, column
        link.edge[LOSING], link.count[LOSING] = edge, table.edges[edge].weight
        if n_others == 0:
            return 0

        arrival = find(table, row, anchor)
        closes = k > 0 and arrival != BLOCKED and below(walk.generator, 2) == 1
        if not closes:
            first = parts.members[row].first
            onward = parts.partners[first + below(walk.generator, n_others)]
            # The last column stands in for the one that the walk came by.
            column = parts.partners[first + n_others] if onward == column else onward
            arrival = find(table, row, column)
            if arrival == BLOCKED:
                return 0
        link.edge[GAINING], link.count[GAINING] = arrival, table.edges[arrival].weight
        if closes:
            return k + 1
    return 0
