"""Shuffling single events, which is all that ME needs when only the strengths are held.

That law is what comes of giving the rows' events their columns in a uniformly random order.
"""

import numpy as np

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.bulk.rings import is_blocked
from fiberscope.kernels.moves.picks import word_of
from fiberscope.kernels.rng import U, random_word, scaled
from fiberscope.kernels.state import State
from fiberscope.kernels.table import FIRST_EDGE, Table, degree, edge_at, index_edges

SHUFFLE_WORK, LISTING_WORK = 0.5, 2  # for a swap; for each event


@outlined
def shuffle_events(state: State, events: np.ndarray, barred: np.ndarray, n_swaps: int) -> None:
    """Let random pairs of events swap columns. `events` has room for the row and column of each."""
    table, walk, n_events = state.table, state.walk, 0
    for row in range(table.header.n_rows):
        for k in range(degree(table, row)):
            edge = table.edges[edge_at(table, row, k)]
            for _ in range(edge.weight):
                events[U(n_events), 0], events[U(n_events), 1] = row, edge.node[1]
                n_events += 1
    key = random_word(walk.generator)
    for number in range(n_swaps):
        word = word_of(key, number)
        one, other = U(scaled(word, n_events)), U(scaled(word * U(n_events), n_events))
        a, b, c, d = events[one, 0], events[one, 1], events[other, 0], events[other, 1]
        if not is_blocked(table, barred, a, d) | is_blocked(table, barred, c, b):
            events[one, 1], events[other, 1] = d, b
    _count_events(table, events)
    walk.work += int(SHUFFLE_WORK * n_swaps + LISTING_WORK * n_events)


@inlined
def _count_events(table: Table, events: np.ndarray) -> None:
    """Make the table that of these events, which are in the order of their rows."""
    edges, nodes, end = table.edges, table.nodes, FIRST_EDGE
    for node in range(nodes.size):
        nodes[node].degree = nodes[node].room = 0  # `room` is a column's latest edge
    for k in range(events.shape[0]):
        row, column = events[k, 0], events[k, 1]
        latest = edges[nodes[column].room]
        if (latest.node[0] == row) & (latest.weight > 0):
            latest.weight += 1
        else:
            edge = edges[U(end)]
            edge.node[0], edge.node[1], edge.weight = row, column, 1
            nodes[column].room, end = end, end + 1
            nodes[row].degree += 1
            nodes[column].degree += 1
    table.header.n_edges = end - FIRST_EDGE
    index_edges(table)
