"""The sparse table that moves act on. Its size is O(E + F), whatever the weights.

Rows are nodes 0 … R − 1 and columns are nodes R … R + C − 1, so one piece of code serves both
sides. In constant time the table finds a cell, draws an edge, and draws an edge of a given node.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fiberscope.compiling import hot_loop, inlined, outlined
from fiberscope.kernels.machine import fetch
from fiberscope.kernels.rng import U, random_word, scaled
from fiberscope.model import Edges, Residual

# Two stand-in edges let a look-up return a weight without branching: 0 if empty, −1 if blocked.
EMPTY, BLOCKED, FIRST_EDGE = 0, 1, 2
ID_BITS = 24
ID_MASK = (1 << ID_BITS) - 1
FETCH_AHEAD = 24  # edges, in a pass over all of them

# Index 0 is the row's side and 1 the column's; `place` is the edge's position in that node's list.
EDGE = np.dtype([("node", "u4", 2), ("place", "u4", 2), ("weight", "i8")])
# `degree` is the length of the node's list, and `surplus` its edges beyond a held degree.
NODE = np.dtype([("start", "u4"), ("degree", "u4"), ("room", "u4"), ("surplus", "i4")])
HEADER = np.dtype(
    [
        ("n_rows", "i8"),
        ("n_columns", "i8"),
        ("n_edges", "i8"),  # occupied cells
        ("is_symmetric", "i8"),
        ("n_mirrored", "i8"),  # occupied cells below the diagonal, if it is
        ("degree_error", "i8"),  # Σ|surplus|
        ("edges_end", "i8"),  # ids from here on have never been used
        ("free_edge", "i8"),  # head of the chain of released ids
        ("lists_end", "i8"),
        ("multiplier", "u8"),
        ("shift", "u8"),
    ]
)


class Table(NamedTuple):
    header: Any  # one HEADER record
    edges: np.ndarray  # EDGE; a released id has weight 0
    nodes: np.ndarray  # NODE
    lists: np.ndarray  # uint32: each node's edge ids, in a segment with room to grow
    slots: np.ndarray  # int64: open addressing, cell number above edge id


def build_tables(residual: Residual, contents: Sequence[Edges], capacity: int) -> Table:
    """Return tables, stacked on a leading axis, that each have room for `capacity` cells."""
    (n_rows, n_columns), n_tables = residual.shape, len(contents)
    header = np.zeros(n_tables, HEADER)
    header["n_rows"], header["n_columns"], header["edges_end"] = n_rows, n_columns, FIRST_EDGE
    header["is_symmetric"], blocked = residual.is_symmetric, residual.blocked_matrix
    entries = capacity + blocked.rows.size + 1
    # Small tables can afford to be nearly free of collisions.
    bits = int(max(2 * entries, min(8 * entries, 1 << 17))).bit_length()
    n_slots = 1 << bits
    header["multiplier"], header["shift"] = 0x9E3779B97F4A7C15, 64 - bits
    if (n_cells := (n_rows + 1) * (n_columns + 1)) <= n_slots:
        # A dense table gets a slot for every cell: the hash becomes the identity.
        n_slots, header["multiplier"], header["shift"] = n_cells, 1, ID_BITS
    tables = Table(
        header,
        np.zeros((n_tables, FIRST_EDGE + capacity), EDGE),
        np.zeros((n_tables, n_rows + n_columns), NODE),
        np.zeros((n_tables, 4 * (capacity + n_rows + n_columns)), np.uint32),
        np.zeros((n_tables, n_slots), np.int64),
    )
    for table, pairs in zip(map(Table, *tables, strict=True), contents, strict=True):
        free = residual.as_matrix(pairs)
        table.header["n_mirrored"] = free.rows.size - pairs.rows.size
        if residual.degrees is not None:
            surplus = residual.degree_surplus(pairs)
            table.nodes["surplus"][: surplus.size] = surplus
            table.header["degree_error"] = np.abs(surplus).sum()
        table.edges["weight"][BLOCKED] = -1
        table.nodes["degree"][:n_rows] = np.bincount(free.rows, minlength=n_rows)
        table.nodes["degree"][n_rows:] = np.bincount(free.columns, minlength=n_columns)
        cells = (*free, blocked.rows, blocked.columns)
        _fill(table, *(np.require(part, np.int64, ["C", "W"]) for part in cells))
    return tables


def cells_of(table: Table) -> Edges:
    """Return the occupied pairs, by residual position and in no particular order."""
    cells = Edges(*np.empty((3, table.header["n_edges"]), np.int64))
    _copy_cells(table, *cells)
    return cells.select(cells.rows <= cells.columns) if table.header["is_symmetric"] else cells


@hot_loop
def _copy_cells(table: Table, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> None:
    k = 0
    for edge in range(FIRST_EDGE, table.header.edges_end):
        cell = table.edges[edge]
        if cell.weight > 0:
            rows[k], columns[k] = cell.node[0], cell.node[1] - table.header.n_rows
            weights[k] = cell.weight
            k += 1


@inlined
def cell_tag(table: Table, row: int, column: int) -> int:
    return (row * table.header.n_columns + column) << ID_BITS


@inlined
def _home(table: Table, tag: int) -> Any:
    return (U(tag) * table.header.multiplier) >> table.header.shift


@inlined
def _following(table: Table, index: Any) -> Any:
    return (index + U(1)) & U(table.slots.size - 1)


@inlined
def _slot_of(table: Table, tag: int) -> Any:
    """Return where the cell is, or the vacant slot where it would go."""
    index = _home(table, tag)
    while min(U(table.slots[index]), U(table.slots[index] ^ tag)) > U(ID_MASK):
        index = _following(table, index)
    return index


@inlined
def find(table: Table, row: int, column: int) -> int:
    """Return the id of the edge in a cell, or EMPTY or BLOCKED."""
    return table.slots[_slot_of(table, cell_tag(table, row, column))] & ID_MASK


@inlined
def fetch_cell(table: Table, row: int, column: int) -> None:
    fetch(table.slots, _home(table, cell_tag(table, row, column)))


@inlined
def edge_for(table: Table, word: np.uint64) -> Any:
    """Turn a random word into an edge id, which may have been released."""
    return np.uint32(FIRST_EDGE + scaled(word, table.header.edges_end - FIRST_EDGE))


@inlined
def picked_edge(table: Table, word: np.uint64, words: np.ndarray) -> Any:
    """Draw an occupied cell uniformly, trying this word first. There must be one."""
    while True:
        edge = edge_for(table, word)
        if table.edges[edge].weight > 0:
            return edge
        word = random_word(words)


@inlined
def random_edge(table: Table, words: np.ndarray) -> Any:
    return picked_edge(table, random_word(words), words)


@inlined
def degree(table: Table, node: int) -> Any:
    return np.int64(table.nodes[node].degree)


@inlined
def list_place(table: Table, node: int, place: int) -> Any:
    return U(table.nodes[node].start + place)


@inlined
def edge_at(table: Table, node: int, place: int) -> Any:
    return table.lists[list_place(table, node, place)]


@inlined
def add_to_cell(table: Table, row: int, column: int, edge: int, change: int) -> None:
    """Change the count of a cell whose present edge id is `edge`."""
    if edge == EMPTY:
        _create(table, row, column, change)
    else:
        table.edges[edge].weight += change
        if table.edges[edge].weight == 0:
            _release(table, row, column, edge)


@inlined
def _create(table: Table, row: int, column: int, weight: int) -> None:
    header = table.header
    _make_room(table, row)
    _make_room(table, column)
    edge = np.uint32(header.free_edge)
    if edge == EMPTY:
        edge = np.uint32(header.edges_end)
        header.edges_end += 1
    else:
        header.free_edge = table.edges[edge].place[0]
    header.n_edges += 1
    table.edges[edge].weight = weight
    _enlist(table, edge, 0, row)
    _enlist(table, edge, 1, column)
    _occupy(table, row, column, edge)


@inlined
def _occupy(table: Table, row: int, column: int, edge: Any) -> None:
    tag = cell_tag(table, row, column)
    table.slots[_slot_of(table, tag)] = tag | edge


@inlined
def _release(table: Table, row: int, column: int, edge: int) -> None:
    header = table.header
    _delist(table, edge, 0, row)
    _delist(table, edge, 1, column)
    table.edges[edge].place[0] = header.free_edge
    header.free_edge = edge
    header.n_edges -= 1

    hole = _slot_of(table, cell_tag(table, row, column))
    if header.multiplier != U(1):
        # Backward-shift deletion: pull up each later entry whose probe passed through the hole.
        mask, index = U(table.slots.size - 1), _following(table, hole)
        while table.slots[index] != 0:
            probed = (index - _home(table, table.slots[index] & ~ID_MASK)) & mask
            if probed >= (index - hole) & mask:
                table.slots[hole] = table.slots[index]
                hole = index
            index = _following(table, index)
    table.slots[hole] = 0


@inlined
def _enlist(table: Table, edge: Any, side: int, node: int) -> None:
    owner = table.nodes[node]
    start, place = owner.start, owner.degree
    owner.degree = place + 1
    table.edges[edge].node[side], table.edges[edge].place[side] = node, place
    table.lists[start + place] = edge


@inlined
def _delist(table: Table, edge: int, side: int, node: int) -> None:
    owner, place = table.nodes[node], table.edges[edge].place[side]
    start, end = owner.start, np.uint32(owner.degree - 1)
    last = table.lists[start + end]
    owner.degree, table.lists[start + place] = end, last
    table.edges[last].place[side] = place


@inlined
def _make_room(table: Table, node: int) -> None:
    if table.nodes[node].degree == table.nodes[node].room:
        _move_list(table, node)


@outlined
def _move_list(table: Table, node: int) -> None:
    owner, start = table.nodes[node], table.header.lists_end
    room = 2 * np.int64(owner.room)
    if start + room <= table.lists.size:
        for place in range(owner.degree):
            table.lists[start + place] = table.lists[owner.start + place]
        owner.start, owner.room = start, room
        table.header.lists_end += room
        return
    _lay_out_lists(table)
    for edge in range(FIRST_EDGE, table.header.edges_end):
        if table.edges[edge].weight > 0:
            for side in range(2):
                first = table.nodes[table.edges[edge].node[side]].start
                table.lists[first + table.edges[edge].place[side]] = edge


@outlined
def _lay_out_lists(table: Table) -> None:
    end = 0
    for node in range(table.nodes.size):
        room = degree(table, node) * 3 // 2 + 2
        table.nodes[node].start, table.nodes[node].room = end, room
        end += room
    table.header.lists_end = end


@hot_loop
def _fill(
    table: Table,
    rows: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    blocked_rows: np.ndarray,
    blocked_columns: np.ndarray,
) -> None:
    for k in range(blocked_rows.size):
        _occupy(table, blocked_rows[k], table.header.n_rows + blocked_columns[k], BLOCKED)
    for k in range(rows.size):
        edge = table.edges[FIRST_EDGE + k]
        edge.node[0], edge.node[1], edge.weight = (
            rows[k],
            table.header.n_rows + columns[k],
            weights[k],
        )
    table.header.n_edges = rows.size
    index_edges(table)


@outlined
def index_edges(table: Table) -> None:
    """Build the lists and the slots afresh, from the nodes' degrees and the first `n_edges` ids."""
    header, edges, slots = table.header, table.edges, table.slots
    for edge in range(FIRST_EDGE + header.n_edges, header.edges_end):
        edges[edge].weight = 0
    header.edges_end, header.free_edge = FIRST_EDGE + header.n_edges, EMPTY
    _lay_out_lists(table)
    for node in range(table.nodes.size):
        table.nodes[node].degree = 0
    # Blocked cells were entered first, so no search for one passes an edge.
    for slot in range(slots.size):
        slots[slot] *= slots[slot] & ID_MASK == BLOCKED
    for edge in range(FIRST_EDGE, header.edges_end):
        soon = edges[U(min(edge + FETCH_AHEAD, header.edges_end - 1))].node
        fetch_cell(table, soon[0], soon[1])
        row, column = edges[U(edge)].node[0], edges[U(edge)].node[1]
        _enlist(table, U(edge), 0, row)
        _enlist(table, U(edge), 1, column)
        _occupy(table, row, column, edge)
