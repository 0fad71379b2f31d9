"""Exchanges of whole edges in bulk, which keep E. They serve sparse tables.

Two rows that share a column exchange a few of their other edges, and the two cells of that column
take up the difference in weight. No column's degree changes, so the edges can lie still, column by
column, with no hash table. Rows and columns take turns in these roles; the names here are for rows.

Each row's edges form a ring in a random order, and those that go are the next ones after the shared
column. So the same choice undoes an exchange. A row of k edges has (k − 1)! rings, which is all
that Metropolis–Hastings must weigh besides the law.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.law import log_weight_ratio
from fiberscope.kernels.machine import SEARCH_LANES, fetch, lowest_one, places_of
from fiberscope.kernels.moves.picks import word_of
from fiberscope.kernels.rng import U, as_uniform, below, random_word, scaled
from fiberscope.kernels.state import State
from fiberscope.kernels.table import (
    BLOCKED,
    FETCH_AHEAD,
    FIRST_EDGE,
    Table,
    degree,
    find,
    index_edges,
)

ENTRY = np.dtype([("next", "u4"), ("column", "u4"), ("weight", "i8")])
TRY = np.dtype([("first", "u4"), ("second", "u4"), ("mark", "f8")])
NONE_BARRED, SEVERAL_BARRED = (1 << 32) - 1, (1 << 32) - 2
TRIES_WORK, LINKING_WORK, INDEXING_WORK = 1.3, 0.7, 1.4  # for each edge


class Rings(NamedTuple):
    """The edges, column by column. A column's place is its node's `start` in the table."""

    entries: np.ndarray  # ENTRY: scratch
    rows: np.ndarray  # uint32: scratch, with SEARCH_LANES to spare
    tries: np.ndarray  # TRY: scratch
    waiting: np.ndarray  # uint32: scratch, for an edge of each weight
    barred: np.ndarray  # uint32: each node's one blocked partner, or a mark from above
    small_weights: np.ndarray  # d(t), while that is far from overflow


@outlined
def exchange_in_rings(state: State, rings: Rings, n_phases: int, tries: np.ndarray) -> None:
    """In each phase try one edge for none, one for one, two for one, and swaps, so many times."""
    table, walk = state.table, state.walk
    for phase in range(n_phases):
        side = phase & 1
        _link(table, rings, side, random_word(walk.generator))
        _exchange(state, rings, tries[0], 1, 0)
        _exchange(state, rings, tries[1], 1, 1)
        _exchange(state, rings, tries[2], 2, 1)
        _swap_equal_edges(state, rings, tries[3])
        _unlink(table, rings, side)
        walk.work += int(TRIES_WORK * tries.sum() + LINKING_WORK * table.header.n_edges)
    index_edges(table)
    walk.work += int(INDEXING_WORK * table.header.n_edges)


@inlined
def _nodes_of(table: Table, side: int) -> tuple[int, int]:
    return table.header.n_rows * side, table.header.n_rows + table.header.n_columns * side


@inlined
def _link(table: Table, rings: Rings, side: int, key: Any) -> None:
    """Lay the edges out, and put each at a random place in its ring. This spoils the lists."""
    entries, nodes, end = rings.entries, table.nodes, 0
    for column in range(*_nodes_of(table, 1 - side)):
        nodes[column].start = nodes[column].room = end  # `room` is where its next edge goes
        end += degree(table, column)
    for row in range(*_nodes_of(table, side)):
        own = table.lists[nodes[row].start :]
        for k in range(degree(table, row)):
            edge = table.edges[own[k]]
            column = edge.node[U(1 - side)]
            place = own[k] = nodes[column].room
            nodes[column].room = place + 1
            entry, before = entries[place], entries[own[U(scaled(word_of(key, place), k))]]
            rings.rows[place], entry.column, entry.weight, entry.next = (
                row,
                column,
                edge.weight,
                place,
            )
            entry.next, before.next = before.next, place


@inlined
def _unlink(table: Table, rings: Rings, side: int) -> None:
    """Give the table its edges back. Only the columns' lists are then right."""
    for k in range(table.header.n_edges):
        edge, entry = table.edges[U(FIRST_EDGE + k)], rings.entries[k]
        edge.node[U(side)], edge.node[U(1 - side)] = rings.rows[k], entry.column
        edge.weight, table.lists[k] = entry.weight, FIRST_EDGE + k


@inlined
def _exchange(state: State, rings: Rings, n_tries: int, given: int, taken: int) -> None:
    """Go round the columns, and try one exchange in each for each of its edges."""
    walk, n_edges = state.walk, state.table.header.n_edges
    turn = below(walk.generator, n_edges)
    while n_tries > 0:
        n_turns = min(rings.tries.size, n_tries, n_edges - turn)
        for k in range(_choose(state, rings, turn, n_turns)):
            _try_exchange(state, rings, rings.tries[k], given, taken)
        turn, n_tries = (turn + n_turns) % n_edges, n_tries - n_turns


@inlined
def _choose(state: State, rings: Rings, first_turn: int, n_turns: int) -> int:
    """Draw two edges of a column for each turn, if it has two; return the number of such tries.

    No exchange affects these choices, so that they can be made ahead and their memory fetched.
    """
    key, n_tries = random_word(state.walk.generator), 0
    for turn in range(first_turn, first_turn + n_turns):
        entry, own = rings.entries[U(turn)], rings.tries[U(n_tries)]
        fetch(rings.entries, entry.next)
        fetch(rings.rows, entry.next)
        start, size = state.table.nodes[entry.column].start, degree(state.table, entry.column)
        # What is left of the word after each choice serves for the next.
        word = word_of(key, turn)
        one, other = scaled(word, size), scaled(word * U(size), size - 1)
        own.first, own.second = start + one, start + other + (other >= one)
        own.mark = as_uniform(word * U(size) * U(size - 1))
        n_tries += size > 1
    return n_tries


@inlined
def _try_exchange(state: State, rings: Rings, choice: Any, given: int, taken: int) -> None:
    """Offer the first edge's row `taken` edges of the second's for `given` of its own."""
    table, walk, entries = state.table, state.walk, rings.entries
    first, second = U(choice.first), U(choice.second)
    # A cell with one event has none to give, so the two then change places.
    is_steered = taken == 0 and not walk.law.is_flat
    change = (first ^ second) * U(is_steered & (entries[second].weight == 1))
    first, second = first ^ change, second ^ change
    a, c = rings.rows[first], rings.rows[second]
    k_a, k_c = degree(table, a), degree(table, c)
    last_given, shift = _along_ring(entries, first, given)
    last_taken, returned = _along_ring(entries, second, taken)
    x, v, shift = entries[first].weight, entries[second].weight, shift - returned
    is_possible = (k_a > given) & (k_c > taken) & (x + shift > 0) & (v - shift > 0)
    odds, mark = 1.0 * is_possible, choice.mark
    if given > taken and walk.rules.corrected:
        odds *= (k_a - 1) << (is_steered & (v - shift == 1))
        mark *= k_c << (is_steered & (x == 1))
    if not walk.law.is_flat:
        new, old = _weights_of_shift(state, rings, x, v, shift * is_possible)
        odds, mark = odds * new, mark * old
    if mark >= odds:
        return
    if _meets(table, rings, first, given, c) | _meets(table, rings, second, taken, a):
        return

    _give(rings, first, given, c)
    _give(rings, second, taken, a)
    first_given, first_taken = entries[first].next, entries[second].next
    rest_of_a, rest_of_c = entries[last_given].next, entries[last_taken].next
    entries[last_taken].next = rest_of_a
    entries[first].next = first_taken if taken else rest_of_a
    entries[second].next, entries[last_given].next = first_given, rest_of_c
    entries[first].weight, entries[second].weight = x + shift, v - shift
    table.nodes[a].degree, table.nodes[c].degree = k_a - given + taken, k_c + given - taken


@inlined
def _along_ring(entries: np.ndarray, place: Any, n: int) -> tuple[Any, int]:
    """Return the last of the n edges that follow this one, and the sum of their weights."""
    total = 0
    for _ in range(n):
        place = U(entries[place].next)
        total += entries[place].weight
    return place, total


@inlined
def _weights_of_shift(
    state: State, rings: Rings, x: int, v: int, shift: int
) -> tuple[float, float]:
    """Return the weight of two cells after a shift and before, up to a common factor."""
    d, law = rings.small_weights, state.walk.law
    if x + v < d.size:
        return d[U(x + shift)] * d[U(v - shift)], d[U(x)] * d[U(v)]
    if max(x + shift, v - shift) > law.ceiling:
        return 0.0, 1.0
    log_ratio = log_weight_ratio(law, state.log_weights, x + shift, x)
    return math.exp(log_ratio + log_weight_ratio(law, state.log_weights, v - shift, v)), 1.0


@inlined
def _meets(table: Table, rings: Rings, place: Any, n: int, row: Any) -> bool:
    """Whether a row cannot take the n edges that follow this one."""
    meets = False
    for _ in range(n):
        place = U(rings.entries[place].next)
        meets |= _is_taken(table, rings, row, rings.entries[place].column)
    return meets


@inlined
def _is_taken(table: Table, rings: Rings, row: Any, column: Any) -> bool:
    """Whether a cell is occupied or blocked."""
    start = np.int64(table.nodes[column].start)
    end, found = start + degree(table, column), places_of(rings.rows, start, row)
    while (found == 0) & (start + SEARCH_LANES < end):
        start += SEARCH_LANES
        found = places_of(rings.rows, start, row)
    is_occupied = (found != 0) & (start + np.int64(lowest_one(found)) < end)
    return is_occupied | is_blocked(table, rings.barred, row, column)


@inlined
def is_blocked(table: Table, barred: np.ndarray, node: Any, partner: Any) -> bool:
    """Whether a cell is blocked. Most nodes have one such at most, which saves a search."""
    if barred[node] == SEVERAL_BARRED:
        return find(table, min(node, partner), max(node, partner)) == BLOCKED
    return barred[node] == partner


@inlined
def _swap_equal_edges(state: State, rings: Rings, n_draws: int) -> None:
    """Draw edges. Each waits for the next of its weight, and they swap rows. This spoils the rings.

    Only so can an edge move whose ends have no other. No weight changes, so the pairs are as likely
    from every table that they lead to.
    """
    table, entries, rows, waiting = (
        state.table,
        rings.entries,
        rings.rows,
        rings.waiting,
    )
    n_edges, key = table.header.n_edges, random_word(state.walk.generator)
    waiting[:] = 0
    for number in range(n_draws):
        soon = scaled(word_of(key, number + FETCH_AHEAD), n_edges)
        fetch(entries, soon)
        fetch(rows, soon)
        one = U(scaled(word_of(key, number), n_edges))
        kind = U(entries[one].weight) % U(waiting.size)
        other, waiting[kind] = U(waiting[kind]), one + U(1)  # 0 means that none waits
        if other and entries[other - U(1)].weight == entries[one].weight:
            other, waiting[kind] = other - U(1), 0
            is_taken = _is_taken(table, rings, rows[one], entries[other].column)
            if not is_taken | _is_taken(table, rings, rows[other], entries[one].column):
                rows[one], rows[other] = rows[other], rows[one]


@inlined
def _give(rings: Rings, place: Any, n: int, row: Any) -> None:
    for _ in range(n):
        place = U(rings.entries[place].next)
        rings.rows[place] = row
