"""The line kernel's move along a cycle that it finds by walking through the allowed cells.

Forbidden cells and the ceiling of family B can leave tables that no rectangles join. Any two tables
with the same margins differ by a sum of cycles, so with them every table can be reached.

From an anchor column the walk takes one of the column's edges, which will lose events, then an
allowed cell of that edge's row, which will gain them, and so on until a row closes on the anchor.
It stays inside one part of the model, and among nodes above a random floor of strength, so that
light nodes cannot hide a cycle of heavy ones. The move is undone by the same walk backwards, and
all but the walk's first and last choices have the same chance in both directions.

In an undirected network the walk may meet a node once as a row and once as a column, and so pass a
pair twice. Such closed walks join all its tables, loops and odd cycles included. But
they seldom find a long ring whose edges can all give way to loops, so that has a walk of its own.
"""

import math
from typing import Any

import numpy as np

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.constraint import excess, log_factor, staged_excess
from fiberscope.kernels.law import staged_log_ratio
from fiberscope.kernels.moves.detour import is_on_detour
from fiberscope.kernels.parts import count_partners, random_anchor, random_floor
from fiberscope.kernels.rng import below, uniform
from fiberscope.kernels.state import (
    ACCEPTED,
    INVALID,
    LARGEST_TRADE,
    REJECTED,
    VETOED,
    Extension,
    State,
    stage,
)
from fiberscope.kernels.symmetry import is_symmetric
from fiberscope.kernels.table import BLOCKED, EMPTY, degree, edge_at, find

ANYWHERE, DETOUR = range(2)
LOSING, GAINING = range(2)  # the two cells of a link, which share its row
RING_CHANCE = 0.25  # at a node that may have a loop
RING_TRIES = 24  # to find an allowed partner that is neither the node itself nor the one before
FEW_MISSES = 4  # after which it is worth asking whether a column has any edge to offer


@outlined
def cycle_move(state: State, variant: int, pick: np.uint64, in_fiber: bool) -> int:
    """Propose to shift events around a cycle, and return the outcome."""
    walk, links, parts, extension = state.walk, state.links, state.parts, state.extension
    walk.work += 6
    bridge, is_detour = walk.bridge, is_on_detour(extension, walk)
    # A bridge's first substep must be chosen like its others, so DETOUR waits on an ordinary one.
    if parts.anchors[-1] == 0 or (variant == DETOUR and not is_detour):
        return INVALID
    if is_detour:
        place = bridge.detour_first + below(walk.generator, bridge.detour_columns)
        anchor, floor = np.int64(parts.partners[place]), bridge.detour_floor
    else:
        anchor = random_anchor(parts, walk.generator)
        floor = random_floor(parts.members[anchor].strength, walk.generator)
    is_ring = _tries_ring(extension, state, anchor)
    k = (
        _walk_ring(extension, state, anchor, floor)
        if is_ring
        else _walk_cycle(state, anchor, floor)
    )
    if k == 0:
        return INVALID
    ahead = behind = walk.law.ceiling  # how far the cycle can turn each way
    for i in range(k):
        losing, gaining = links[i].count[LOSING], links[i].count[GAINING]
        falls, rises = (
            _passes(extension, state, k, i, LOSING),
            _passes(extension, state, k, i, GAINING),
        )
        if min(falls, rises) == 0:
            return INVALID
        ahead = min(ahead, losing // falls, (walk.law.ceiling - gaining) // rises)
        behind = min(behind, gaining // rises, (walk.law.ceiling - losing) // falls)
    if ahead == 0:
        return INVALID
    # A whole turn moves edges; shifts of every scale explore an interior however long and peaked.
    shift = (
        ahead
        if below(walk.generator, 2)
        else min(int((ahead + 1) ** uniform(walk.generator)), ahead)
    )

    first = walk.bridge.n_changes
    for i in range(k):
        for side in range(2):
            row, column = _cell(links, k, i, side)
            passes = _passes(extension, state, k, i, side)
            if passes == 1 or row + state.table.header.n_rows < column:  # a pair is staged once
                stage(state, row, column, links[i].edge[side], passes * shift * (2 * side - 1))
    change = staged_excess(extension, state, first)
    outcome = VETOED
    if not (in_fiber and change != 0):
        log_ratio = staged_log_ratio(state, first)
        if is_detour:
            log_ratio -= bridge.detour_pull * change
        else:
            log_ratio += log_factor(walk.potential, excess(state), change)
        odds = _chance_of_shift(shift, behind + shift) / _chance_of_shift(shift, ahead)
        if walk.rules.corrected and not is_ring:
            odds *= _odds_of_return(state, k, floor, first, shift)
        outcome = ACCEPTED if uniform(walk.generator) < odds * math.exp(log_ratio) else REJECTED
    if outcome != ACCEPTED:
        walk.bridge.n_changes = first
    return outcome


@inlined
def _cell(links: np.ndarray, k: int, i: int, side: int) -> tuple[Any, Any]:
    return links[i].node[0], links[(i + side) % k].node[1]


@outlined
def _passes(extension: Extension | None, state: State, k: int, i: int, side: int) -> int:
    """Return how often the cycle passes a cell's pair, or 0 if it does so in both senses."""
    if extension is not None and state.table.header.is_symmetric:
        (row, column), n_rows = _cell(state.links, k, i, side), state.table.header.n_rows
        for other in range(2 * k):
            mirror = _cell(state.links, k, other >> 1, other & 1)
            is_mirror = mirror[0] + n_rows == column and mirror[1] == row + n_rows
            if is_mirror and other != 2 * i + side:
                return 2 * ((other & 1) == side)
    return 1


@inlined
def _odds_of_return(state: State, k: int, floor: int, first: int, shift: int) -> float:
    """Return the chance of the walk that undoes the staged changes, over this walk's."""
    links, table = state.links, state.table
    odds = (count_partners(state.parts, links[0].node[0], floor) - 1) / (
        count_partners(state.parts, links[k - 1].node[0], floor) - 1
    )
    # Past the anchor, only mirror images can change the choices that a column offers.
    has_mirrors, n_rows = is_symmetric(state.extension, table), table.header.n_rows
    for i in range(k if has_mirrors else 1):
        column = links[i].node[1]
        before = after = _count_leads(state, column, floor)
        for staged in range(first, state.walk.bridge.n_changes):
            change = state.journal[staged]
            old = table.edges[change.edge].weight
            step = int(old + change.amount > 0) - int(old > 0)
            if change.column == column:
                after += step * _leads_on(state, change.row, column, floor)
            elif has_mirrors and change.row + n_rows == column:
                after += step * _leads_on(state, change.column - n_rows, column, floor)
        if i > 0:  # neither walk turns back along the edge that it came by
            before -= links[i - 1].count[GAINING] > 0
            after -= links[i].count[LOSING] > shift * _passes(state.extension, state, k, i, LOSING)
        odds *= before / after
    return odds


@inlined
def _chance_of_shift(shift: int, most: int) -> float:
    return (shift == most) + math.log1p(1 / shift) / math.log1p(most)


@inlined
def _leads_on(state: State, row: Any, column: Any, floor: int) -> bool:
    members = state.parts.members
    return members[row].part == members[column].part and members[row].strength >= floor


@inlined
def _count_leads(state: State, column: Any, floor: int) -> int:
    """Return how many of a column's edges the walk may take."""
    table, count = state.table, 0
    state.walk.work += degree(table, column) // 4
    for place in range(degree(table, column)):
        count += _leads_on(state, table.edges[edge_at(table, column, place)].node[0], column, floor)
    return count


@inlined
def _walk_cycle(state: State, anchor: Any, floor: int) -> int:
    """Put the rows of a cycle in `links`; return their number, or 0 if the walk failed."""
    table, walk, links, parts = state.table, state.walk, state.links, state.parts
    column, arrival = anchor, EMPTY
    for k in range(min(table.header.n_rows, table.header.n_columns, LARGEST_TRADE)):
        walk.work += 4 + k // 8
        misses = 0
        while True:
            edge = edge_at(table, column, below(walk.generator, degree(table, column)))
            if edge != arrival and _leads_on(state, table.edges[edge].node[0], column, floor):
                break
            walk.work, misses = walk.work + 1, misses + 1
            if misses == FEW_MISSES and _count_leads(state, column, floor) == (arrival != EMPTY):
                return 0
        row = table.edges[edge].node[0]
        for earlier in range(k):
            if links[earlier].node[0] == row or links[earlier].node[1] == column:
                return 0
        link, n_others = links[k], count_partners(state.parts, row, floor) - 1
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


@inlined
def _tries_ring(extension: Extension | None, state: State, anchor: Any) -> bool:
    if extension is None:
        return False
    table = state.table
    if (
        not table.header.is_symmetric
        or find(table, anchor - table.header.n_rows, anchor) == BLOCKED
    ):
        return False
    return uniform(state.walk.generator) < RING_CHANCE


@outlined
def _walk_ring(extension: Extension | None, state: State, anchor: Any, floor: int) -> int:
    """Like `_walk_cycle`, for a ring and its nodes' loops. No choice depends on the table."""
    if extension is None:
        return 0
    table, words, links, parts = state.table, state.walk.generator, state.links, state.parts
    n_rows, column, before, k = table.header.n_rows, anchor, anchor, 0
    while True:
        row = column - n_rows
        state.walk.work += 4 + k // 8
        for earlier in range(k):
            if links[earlier].node[0] == row:
                return 0
        links[k].node[0], k, n_partners = row, k + 1, count_partners(state.parts, row, floor)
        if k > 2 and find(table, row, anchor) != BLOCKED and below(words, 2):
            break
        if n_partners == 0 or k == min(n_rows, LARGEST_TRADE):
            return 0
        onward = column
        for _ in range(RING_TRIES):
            if onward in (column, before) or find(table, row, onward) == BLOCKED:
                onward = np.int64(
                    parts.partners[parts.members[row].first + below(words, n_partners)]
                )
        before, column = column, onward

    lag = below(words, 2) * (k - 1)  # the loops lose, or else the ring does
    for i in range(k):
        links[i].node[1] = links[(i + lag) % k].node[0] + n_rows
    for i in range(2 * k):
        row, column = _cell(links, k, i >> 1, i & 1)
        edge = find(table, row, column)
        if edge == BLOCKED:
            return 0
        links[i >> 1].edge[i & 1], links[i >> 1].count[i & 1] = edge, table.edges[edge].weight
    return k
