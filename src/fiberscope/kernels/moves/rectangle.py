"""The line kernel's move on one rectangle, and the ways to choose the rectangle."""

from typing import Any

import numpy as np

from fiberscope.compiling import inlined
from fiberscope.kernels.constraint import line_excesses
from fiberscope.kernels.law import slope
from fiberscope.kernels.moves.line import (
    Chances,
    keeping_excess,
    line_through,
    next_position,
)
from fiberscope.kernels.moves.picks import (
    CHEAP,
    HUB,
    PAIR,
    PATH,
    TWIN,
    cheap_corners,
    hub_corners,
    other_place,
    word_of,
)
from fiberscope.kernels.rng import U
from fiberscope.kernels.state import (
    ACCEPTED,
    INVALID,
    REJECTED,
    VETOED,
    Extension,
    State,
    stage_rectangle,
)
from fiberscope.kernels.symmetry import cells_in_pair, is_symmetric
from fiberscope.kernels.table import degree, find, picked_edge


@inlined
def rectangle_move(state: State, way: int, pick: np.uint64, in_fiber: bool) -> int:
    """Choose a rectangle in one of five ways, update its line, and return the outcome."""
    table, walk, extension = state.table, state.walk, state.extension
    edges = table.edges
    walk.work += 7
    is_cheap = _is_cheap(extension, way)
    if way in (HUB, TWIN) or is_cheap:
        a, b, c, d = _fixed_corners(extension, state, way, pick)
        ab, ad, cb, cd = find(table, a, b), find(table, a, d), find(table, c, b), find(table, c, d)
    else:
        ab = np.int64(picked_edge(table, word_of(pick, 0), walk.generator))  # type: ignore[assignment]
        a, b = edges[ab].node[0], edges[ab].node[1]
        if way == PATH:
            if min(degree(table, a), degree(table, b)) < 2:
                return INVALID
            ad = table.lists[other_place(table, ab, 0, pick)]
            cb = table.lists[other_place(table, ab, 1, pick)]
            c, d = edges[cb].node[0], edges[ad].node[1]
            cd = find(table, c, d)
        else:
            cd = picked_edge(table, word_of(pick, 1), walk.generator)
            c, d = edges[cd].node[0], edges[cd].node[1]
            ad, cb = find(table, a, d), find(table, c, b)
    # The update must depend on the line alone, not on the corner from which it was found.
    if (a < c) != (b < d) and not is_cheap:
        b, d, ab, cd, ad, cb = d, b, ad, cb, ab, cd
    x, y = edges[U(ab)].weight, edges[U(cd)].weight
    u, v = edges[U(ad)].weight, edges[U(cb)].weight
    if (a == c) | (b == d) | (min(min(x, y), min(u, v)) < 0) | (min(x, y) + min(u, v) == 0):
        return INVALID
    n_ab, n_cd = cells_in_pair(extension, table, a, b), cells_in_pair(extension, table, c, d)
    n_ad, n_cb = cells_in_pair(extension, table, a, d), cells_in_pair(extension, table, c, b)
    # With two loops the other two cells are one pair, and with one a path's chances differ.
    if is_symmetric(extension, table) and 8 - (n_ab + n_cd + n_ad + n_cb) > (way != PATH):
        return INVALID
    if is_cheap and is_symmetric(extension, table) and min(n_cd, n_ad, n_cb) == 1:
        return INVALID
    rising = slope(extension, state, a, b) + slope(extension, state, c, d)
    falling = slope(extension, state, a, d) + slope(extension, state, c, b)
    line = line_through((x, y, u, v), rising - falling)
    excesses = line_excesses(extension, state, (a, b, c, d), (x, y, u, v))

    # The occupied cells in the interior of the line, and at its ends.
    empty = n_ab * (x == 0) + n_cd * (y == 0) + n_ad * (u == 0) + n_cb * (v == 0)
    m = float(table.header.n_edges + empty)
    m_low, m_high = m - n_ab * (x <= y) - n_cd * (y <= x), m - n_ad * (u <= v) - n_cb * (v <= u)
    chances = Chances(1.0, 1.0, 1.0)
    if way == PAIR and walk.rules.corrected:
        # (fully occupied diagonals)/m², over a common denominator
        chances = Chances((m * m_high) ** 2, 2 * (m_low * m_high) ** 2, (m * m_low) ** 2)
    elif way == PATH and walk.rules.corrected:
        # A corner with both neighbours occupied counts 1/((k_row − 1)(k_col − 1)). Over a common
        # denominator that is the product of the like terms of the opposite corner.
        k_a, k_c = (
            degree(table, a) + 1 - (x > 0) - (u > 0),
            degree(table, c) + 1 - (y > 0) - (v > 0),
        )
        k_b, k_d = (
            degree(table, b) + 1 - (x > 0) - (v > 0),
            degree(table, d) + 1 - (y > 0) - (u > 0),
        )
        chances = Chances(
            (k_a * k_b * (x < y) + k_c * k_d * (y < x)) * m * m_high,
            (k_a + k_c) * (k_b + k_d) * m_low * m_high,
            (k_a * k_d * (u < v) + k_c * k_b * (v < u)) * m * m_low,
        )
    elif is_cheap and walk.rules.corrected:
        # Both cross cells occupied count 1/(k_a·k_b) without the cheap cell, and (c, d) counts 1/m.
        is_loop = is_symmetric(extension, table) and n_ab == 1  # both are then in each list
        k_a = degree(table, a) - (x > 0) + (u == 0) + (is_loop and v == 0)
        k_b = degree(table, b) - (x > 0) + (v == 0) + (is_loop and u == 0)
        filling = 1 / (k_a * k_b)
        chances = Chances(filling + (y > x) / max(m_low, 1.0), filling + 1 / m, 1 / m_high)
    if in_fiber:
        chances = keeping_excess(walk, line, excesses, chances)
        if (empty > 0) & (chances.low * chances.high == 0):
            return VETOED

    position = next_position(state, line, chances, excesses)
    if position == line.position:
        return REJECTED
    stage_rectangle(state, (a, b, c, d), (ab, cd, ad, cb), position - line.position)
    return ACCEPTED


@inlined
def _is_cheap(extension: Extension | None, way: int) -> bool:
    return extension is not None and way == CHEAP


@inlined
def _fixed_corners(extension: Extension | None, state: State, way: int, pick: Any) -> Any:
    if extension is not None and way == CHEAP:
        return cheap_corners(state, pick)
    return hub_corners(state, way, pick)
