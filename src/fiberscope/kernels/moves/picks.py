"""The random words that choose the line kernel's rules and rectangles, known some substeps ahead.

A pick is a place in a SplitMix64 stream, any word of which can be had at once. On a large table,
finding a rectangle is a chain of five cache misses, and knowing the next picks lets all their
chains be fetched side by side. Fetching changes nothing, so it may guess wrong.
"""

from typing import Any

import numpy as np

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.machine import fetch
from fiberscope.kernels.rng import (
    U,
    as_uniform,
    below,
    random_word,
    scaled,
    scramble,
    skip,
    uniform,
)
from fiberscope.kernels.state import (
    BURST,
    FAVOURITES,
    MOST_RULES,
    PLANNED_SUBSTEPS,
    State,
)
from fiberscope.kernels.table import (
    FIRST_EDGE,
    Table,
    degree,
    edge_for,
    fetch_cell,
    find,
    list_place,
    picked_edge,
)

PATH, PAIR, HUB, TWIN, CHEAP = range(5)  # the ways to pick a rectangle
# The rows of `State.favourites`; each is followed by the same table for columns.
BROAD_HUBS, NARROW_HUBS, TRADERS, TWINS, LIGHT, SIMILAR = 0, 2, 4, 6, 8, 10
NEARBY, CHEAP_CELLS = 12, 16  # if the law has costs: pairs of rows, pairs of columns, and cells
RECTANGLE_WORDS = 3
FETCH_FROM_EDGES = 20_000  # a smaller table stays in the cache


def quantiles(weights: np.ndarray) -> np.ndarray:
    """Return a table in which each position appears in proportion to its weight."""
    cumulative = np.cumsum(weights)
    return np.searchsorted(cumulative, (np.arange(FAVOURITES) + 0.5) / FAVOURITES * cumulative[-1])


@inlined
def next_pick(state: State) -> Any:
    """Return the pick of the substep that begins now."""
    walk = state.walk
    if walk.rules.picks_left == 0:
        walk.rules.first_pick, walk.rules.picks_left = random_word(walk.generator), PLANNED_SUBSTEPS
        if state.table.header.n_edges >= FETCH_FROM_EDGES:
            _fetch_rectangles(state)
    walk.rules.picks_left -= 1
    return _planned_pick(walk, walk.rules.picks_left)


@inlined
def _planned_pick(walk: Any, substep: int) -> Any:
    return skip(walk.rules.first_pick, substep * (1 + BURST * RECTANGLE_WORDS))


@inlined
def rectangle_pick(pick: Any, update: int) -> Any:
    """Return the part of a substep's pick that chooses one of its rectangles."""
    return skip(pick, 1 + update * RECTANGLE_WORDS)


@inlined
def word_of(pick: Any, index: int) -> Any:
    return U(scramble(skip(pick, index)))


@inlined
def rule_of(walk: Any, pick: Any) -> int:
    mark, rule = as_uniform(word_of(pick, 0)), 0
    for earlier in range(MOST_RULES - 1):
        rule += mark > walk.rules.bounds[earlier]
    return rule


@inlined
def favourite(state: State, which: int, bits: Any) -> Any:
    """Look a node up in a fixed table, by the low bits of a random word."""
    return state.favourites[U(which * FAVOURITES) + (bits & U(FAVOURITES - 1))]


@inlined
def hub_corners(state: State, way: int, pick: Any) -> tuple[Any, Any, Any, Any]:
    """Return the nodes a, b, c, d that the hub or the twin rule picks."""
    # The twins' two tables list pairs, so both are read at one place.
    bits = word_of(pick, 0)
    second, offset = (NARROW_HUBS, 48) if way == HUB else (TWINS, 32)
    return (
        favourite(state, BROAD_HUBS, bits),
        favourite(state, BROAD_HUBS + 1, bits >> U(16)),
        favourite(state, second, bits >> U(32)),
        favourite(state, second + 1, bits >> U(offset)),
    )


@inlined
def traders(state: State, is_light: bool, side: int, bits: Any) -> tuple[Any, Any]:
    """Return the two nodes of a trade."""
    if not is_light:
        which = TRADERS + side
        return favourite(state, which, bits), favourite(state, which, bits >> U(32))
    # A light node meets a strong one, another light one, or the next in strength, which is listed
    # at its own place.
    kind = (bits >> U(16)) & U(3)
    which = SIMILAR if kind == 0 else LIGHT if kind == 1 else TRADERS
    place = bits if kind == 0 else bits >> U(32)
    return favourite(state, LIGHT + side, bits), favourite(state, which + side, place)


@inlined
def nearby_nodes(state: State, side: int, bits: Any) -> tuple[Any, Any]:
    """Return two nodes that lie near each other. Their tables list pairs."""
    return favourite(state, NEARBY + 2 * side, bits), favourite(state, NEARBY + 2 * side + 1, bits)


@inlined
def cheap_corners(state: State, pick: Any) -> tuple[Any, Any, Any, Any]:
    """Return a cheap cell (a, b), with a further edge of each end or else with any edge (c, d)."""
    table, bits = state.table, word_of(pick, 0)
    a, b = favourite(state, CHEAP_CELLS, bits), favourite(state, CHEAP_CELLS + 1, bits)
    if bits >> U(63):
        cd = table.edges[picked_edge(table, word_of(pick, 1), state.walk.generator)]
        return a, b, cd.node[0], cd.node[1]
    ab = find(table, a, b)
    return a, b, _other_partner(table, ab, 1, b, pick, a), _other_partner(table, ab, 0, a, pick, b)


@inlined
def _other_partner(table: Table, edge: Any, side: int, node: Any, pick: Any, none: Any) -> Any:
    """Draw a partner of a node by any edge but this one, which may be an empty cell."""
    is_listed = edge >= FIRST_EDGE
    if degree(table, node) == is_listed:
        return none
    anywhere = list_place(table, node, scaled(word_of(pick, 1 + side), degree(table, node)))
    place = other_place(table, edge, side, pick) if is_listed else anywhere
    return table.edges[table.lists[place]].node[1 - side]


@inlined
def shuffled_link(state: State, k: int, n_links: int) -> Any:
    """Do one step of a Fisher–Yates shuffle, and return the link that it draws."""
    order, other = state.order, U(k + below(state.walk.generator, n_links - k))
    link = order[other]
    order[other], order[U(k)] = order[U(k)], link
    return link


@inlined
def either_way(key: Any, n: int) -> tuple[int, int]:
    """Return the first of n places and the step, for a scan forwards or backwards by chance.

    Reversible updates in such a scan are reversible together.
    """
    is_backwards = np.int64(key >> U(63))
    return is_backwards * (n - 1), 1 - 2 * is_backwards  # type: ignore[return-value]


@inlined
def weighted_link(state: State, n_listed: int) -> Any:
    """Draw one of the links in the second half of `order`, by their running weights in `ways`."""
    if n_listed == 0:
        return U(0)
    sums, place = state.ways, state.links.size
    mark = uniform(state.walk.generator) * sums[U(place + n_listed - 1)]
    while n_listed > 1:
        half = n_listed >> 1
        place += half * (sums[U(place + half - 1)] <= mark)
        n_listed -= half
    return U(state.order[U(place)])


@inlined
def other_place(table: Table, edge: Any, side: int, pick: Any) -> Any:
    """Return where `lists` names another edge of this edge's row (side 0) or column (side 1)."""
    node = table.edges[edge].node[side]
    place = scaled(word_of(pick, 1 + side), max(degree(table, node) - 1, 0))
    return list_place(table, node, place + (place >= table.edges[edge].place[side]))


@outlined
def _fetch_rectangles(state: State) -> None:
    table, trails, edges = state.table, state.trails, state.table.edges
    n_paths, first_pair = 0, trails.size
    for substep in range(PLANNED_SUBSTEPS):
        pick = _planned_pick(state.walk, substep)
        rule = rule_of(state.walk, pick)
        way = state.walk.rules.variants[rule]
        for k in range(BURST * state.walk.rules.is_rectangle[rule]):
            own = rectangle_pick(pick, k)
            if way == PATH:
                trail, n_paths = trails[U(n_paths)], n_paths + 1
                trail.pick, trail.edge = own, edge_for(table, word_of(own, 0))
                fetch(edges, trail.edge)
            elif way == PAIR:
                first_pair -= 1
                for side in range(2):
                    trails[U(first_pair)].onward[side] = edge_for(table, word_of(own, side))
                    fetch(edges, trails[U(first_pair)].onward[side])
            else:
                a, b, c, d = hub_corners(state, way, own)
                _fetch_cells(table, a, b, c, d)

    for k in range(n_paths):
        for side in range(2):
            fetch(table.nodes, edges[trails[k].edge].node[side])
    for k in range(first_pair, trails.size):
        one, other = edges[trails[k].onward[0]], edges[trails[k].onward[1]]
        _fetch_cells(table, one.node[0], one.node[1], other.node[0], other.node[1])
    for k in range(n_paths):
        for side in range(2):
            trails[k].onward[side] = other_place(table, trails[k].edge, side, trails[k].pick)
            fetch(table.lists, trails[k].onward[side])
    for k in range(n_paths):
        for side in range(2):
            trails[k].onward[side] = table.lists[trails[k].onward[side]]
            fetch(edges, trails[k].onward[side])
    for k in range(n_paths):
        ad, cb = edges[trails[k].onward[0]], edges[trails[k].onward[1]]
        _fetch_cells(table, ad.node[0], cb.node[1], cb.node[0], ad.node[1])
        fetch(table.nodes, cb.node[0])
        fetch(table.nodes, ad.node[1])


@inlined
def _fetch_cells(table: Table, a: Any, b: Any, c: Any, d: Any) -> None:
    fetch_cell(table, a, b)
    fetch_cell(table, a, d)
    fetch_cell(table, c, b)
    fetch_cell(table, c, d)
