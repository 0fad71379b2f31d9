"""Quick necessary conditions on a model, and tables that the margins force."""

import numpy as np

from fiberscope.errors import InfeasibleError
from fiberscope.model.counts import sum_by
from fiberscope.model.edges import Edges
from fiberscope.model.residual import Residual
from fiberscope.model.topology import Topology


def edge_bounds(residual: Residual, ceiling: int, topology: Topology) -> tuple[int, int]:
    """Return bounds on E, fixed pairs included, or refuse a node whose strength has no room."""
    n_fixed = residual.fixed_edges.weights.size
    if not residual.row_sums.size:
        return n_fixed, n_fixed
    blocked = residual.blocked_matrix
    rows = residual.row_origin, residual.row_sums, blocked.rows
    columns = residual.column_origin, residual.column_sums, blocked.columns
    # A self-loop of an undirected network serves its node as two partners would.
    has_loop = np.full(residual.shape[0], residual.is_symmetric)
    has_loop[blocked.rows[blocked.rows == blocked.columns]] = False
    fewest, most = [], []
    for which, (origin, sums, barred) in enumerate((rows, columns)):
        _, partners, barred_partners = (columns, rows)[which]
        side, labels = topology.margin_names[which], list(topology.sides.values())[which]
        holds = np.minimum(partners, ceiling)
        room = holds.sum() - sum_by(barred, holds[barred_partners], sums.size)
        allowed = partners.size - np.bincount(barred, minlength=sums.size)
        if has_loop.any():
            room, allowed = room + has_loop * holds, allowed + has_loop
            holds = np.append(holds, holds.max())
        if (sums > room).any():
            k = int((sums - room).argmax())
            raise InfeasibleError(
                f"{side.title()} {labels[origin[k]]!r} must place {sums[k]:,} events, but its "
                f"allowed cells can hold only {room[k]:,}. Allow more pairs or self-loops, or "
                "under B use more layers."
            )
        # A node needs at least as many edges as it takes of its largest partners.
        lower = np.searchsorted(np.cumsum(np.sort(holds)[::-1]), sums) + 1
        upper = np.minimum(sums, allowed)
        if residual.degrees is not None:
            links = residual.degrees[which]
            for k in np.flatnonzero((links < lower) | (links > upper))[:1]:
                raise InfeasibleError(
                    f"{side.title()} {labels[origin[k]]!r} needs from {lower[k]:,} to {upper[k]:,} "
                    f"free edges to place {sums[k]:,} events, but its degree leaves {links[k]:,}."
                )
        fewest.append(int(lower.sum()))
        most.append(int(upper.sum()))
    ends = 1 + residual.is_symmetric
    return n_fixed + -(-max(fewest) // ends), n_fixed + min(most) // ends


def require_possible_edges(n_edges: int, fewest: int, most: int) -> None:
    """Refuse an edge count outside its bounds."""
    remedy = f"Choose a number of edges from {fewest:,} to {most:,}, or leave it free."
    if fewest > most:
        remedy = "No edge count is possible: allow more pairs, or under B use more layers."
    if n_edges < fewest:
        raise InfeasibleError(
            f"E = {n_edges:,} is too few: carrying these strengths takes at least {fewest:,} "
            f"edges, fixed pairs included. {remedy}"
        )
    if n_edges > most:
        raise InfeasibleError(
            f"E = {n_edges:,} is too many: each edge needs an event and an allowed cell, so "
            f"these strengths fill at most {most:,}. {remedy}"
        )


def is_forced(residual: Residual, ceiling: int, table: Edges) -> bool:
    """Whether propagating the margins shows this free table to be the only one.

    False proves nothing: a table can be unique for reasons that only enumeration finds.
    """
    if residual.n_edges is not None:
        is_matching = residual.n_edges == min(residual.shape) and not residual.is_symmetric
        if is_matching and np.unique(table.weights).size == residual.n_edges:
            return True  # one edge per node, and no two of equal weight to exchange
        ceiling = min(ceiling, residual.total - residual.n_edges + 1)
    live = [np.ones(size, dtype=bool) for size in residual.shape]
    blocked, table = residual.blocked_matrix, residual.as_matrix(table)
    full = table.weights == ceiling
    while True:
        before = live[0].sum() + live[1].sum()
        for side, other in ((0, 1), (1, 0)):
            size, open_edge = live[side].size, live[other][table[other]]
            cells = live[other].sum() - sum_by(blocked[side], live[other][blocked[other]], size)
            can_give = sum_by(table[side], open_edge, size) > 0
            can_take = cells > sum_by(table[side], open_edge & full, size)
            # A node can change only by moving an event from one of its cells to another.
            live[side] &= (cells > 1) & can_give & can_take
        if live[0].sum() + live[1].sum() == before:
            return bool(before == 0)
