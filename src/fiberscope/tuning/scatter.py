"""A random table with the right margins and about the right number of edges, for large models."""

import numpy as np

from fiberscope.model import Edges, Residual

SHARE_OF_EDGES = 0.96  # edges are far easier to add afterwards than to take away
SHARE_LEFT_OVER = 0.01


def scatter(residual: Residual, n_edges: int, rng: np.random.Generator) -> Edges:
    """Cut both sides' events into random pieces, shuffle each side, and lay them side by side.

    Blocked cells are left out. So are a few others, to give room for placing those events.
    """
    n_pieces, sent, received = int(SHARE_OF_EDGES * n_edges / 2), *residual.strengths
    if residual.is_symmetric:  # each node sends half of its strength, and receives the rest
        sent = np.diff(np.cumsum(sent) // 2, prepend=0)
        received = received - sent
    row_ends, rows = _shuffled_pieces(sent, n_pieces, rng)
    column_ends, columns = _shuffled_pieces(received, n_pieces, rng)
    ends = np.union1d(row_ends, column_ends)
    table = Edges(
        rows[np.searchsorted(row_ends, ends)],
        columns[np.searchsorted(column_ends, ends)],
        np.diff(ends, prepend=0),
    )
    if residual.is_symmetric:
        table = Edges(np.minimum(*table[:2]), np.maximum(*table[:2]), table.weights)
    width = residual.shape[1]
    blocked = residual.blocked_rows * width + residual.blocked_columns
    is_blocked = np.isin(table.rows * width + table.columns, blocked)
    return table.select(
        ~is_blocked & (table.weights > 0) & (rng.random(ends.size) > SHARE_LEFT_OVER)
    )


def _shuffled_pieces(
    sums: np.ndarray, n_pieces: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return where each piece ends along the line of events, and the node that it belongs to."""
    node_ends = np.cumsum(sums)
    cuts = np.union1d(node_ends, 1 + rng.integers(node_ends[-1], size=max(n_pieces - sums.size, 0)))
    order = rng.permutation(cuts.size)
    return np.cumsum(np.diff(cuts, prepend=0)[order]), np.searchsorted(node_ends, cuts)[order]
