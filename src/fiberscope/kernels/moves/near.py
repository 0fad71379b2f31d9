"""A trade for laws with costs, between two nodes that lie near each other.

Costs keep far cells nearly empty, so a rectangle with a far corner shifts an event at most. Heavy
cells move only against other heavy ones: those of nearby nodes, at partners near both. Partners are
drawn by their totals, which no update changes.
"""

import math

import numpy as np

from fiberscope.compiling import outlined
from fiberscope.kernels.constraint import excess
from fiberscope.kernels.moves.line import shift_between
from fiberscope.kernels.moves.picks import quantiles, weighted_link
from fiberscope.kernels.rng import U
from fiberscope.kernels.state import FAVOURITES, Extension, State
from fiberscope.model import Edges, Model

UPDATES_PER_PARTNER = 0.4
LOOP_EVERY, CLOSEST_EVERY = 4, 3
CLOSEST, CANDIDATES = 8, 512  # of a node's partners in trades; of the nodes that are tried for that
HEAVY_EDGE_POWER = 1.25  # of an edge's weight


def nearby_tables(model: Model, observed: Edges) -> np.ndarray:
    """Return the rows of `State.favourites` from NEARBY on, judged by the observed network."""
    residual, rng = model.residual, np.random.default_rng(0)
    table, n_rows = residual.as_matrix(observed), residual.shape[0]
    cheap = np.array(table.select(_likely_edges(table, 0))[:2])
    if model.topology.is_one_mode and model.self_loops:  # cheap even where none was seen
        _, *loops = np.intersect1d(residual.row_origin, residual.column_origin, return_indices=True)
        if loops[0].size:
            cheap[:, ::LOOP_EVERY] = np.take(
                loops, quantiles(np.ones(loops[0].size))[::LOOP_EVERY], 1
            )
    pairs = [side * n_rows + _nearby_pairs(model, table, side, rng) for side in range(2)]
    return np.concatenate([*pairs, cheap + np.c_[0, n_rows].T]).ravel()


def _likely_edges(table: Edges, side: int) -> np.ndarray:
    """List edges by weight: half from the whole table, and half from any node of this side."""
    heavy, strengths = table.weights**HEAVY_EDGE_POWER, np.bincount(table[side], table.weights)
    chances = heavy / heavy.sum() + table.weights / strengths[table[side]] / strengths.size
    return quantiles(chances)


def _nearby_pairs(model: Model, table: Edges, side: int, rng: np.random.Generator) -> np.ndarray:
    """Return pairs of nodes of one side that have heavy edges to one partner, or to each other."""
    table = table.select(np.lexsort((table[side], table[1 - side])))
    nodes, partners, first = table[side], table[1 - side], _likely_edges(table, side)
    # The second is drawn by weight from the partner's other edges.
    ends = np.append(0, table.weights.cumsum())
    low, high = (ends[np.searchsorted(partners, partners[first], way)] for way in ("left", "right"))
    event = low + rng.random(FAVOURITES) * (high - low - table.weights[first])
    event += (event >= ends[first]) * table.weights[first]
    second = nodes[np.searchsorted(ends, event, "right").clip(max=nodes.size) - 1]
    if model.topology.is_one_mode:  # or it is the partner itself
        origins = model.residual.row_origin, model.residual.column_origin
        wanted = origins[1 - side][partners[first]]
        itself = origins[side].searchsorted(wanted).clip(max=origins[side].size - 1)
        is_other = (origins[side][itself] == wanted) & (itself != nodes[first])
        second = np.where(is_other & (np.arange(FAVOURITES) % 2 == 0), itself, second)
    pairs = np.array([nodes[first], second])
    if model.topology.is_one_mode:
        pairs[:, ::CLOSEST_EVERY] = _closest_pairs(model, side, rng)
    return pairs


def _closest_pairs(model: Model, side: int, rng: np.random.Generator) -> np.ndarray:
    """Pair nodes with those cheapest to reach, since an outlying node may have no edge to them."""
    origin = (model.residual.row_origin, model.residual.column_origin)[side]
    turns = np.arange(0, FAVOURITES, CLOSEST_EVERY) // CLOSEST_EVERY
    own = rng.permutation(origin.size)[: turns.size]
    others = (
        own[:, None] + 1 + rng.permutation(max(origin.size - 1, 1))[:CANDIDATES]
    ) % origin.size
    costs = model.costs.at(origin[own, None], origin[others])  # type: ignore[union-attr]
    closest = np.take_along_axis(others, costs.argsort(kind="stable")[:, :CLOSEST], 1)
    rank, which = np.divmod(turns, own.size)
    return np.array([own[which], closest[which, rank % closest.shape[1]]])


@outlined
def shift_heavy_partners(
    extension: Extension | None, state: State, n_links: int, in_fiber: bool
) -> None:
    """Rewrite the links' counts."""
    if extension is None:
        return
    links, first, total, delta = state.links, state.links.size, 0.0, excess(state)
    for k in range(n_links):
        total += links[k].count[0] + links[k].count[1]
        state.order[U(first + k)], state.ways[U(first + k)] = k, total
    n_updates = math.ceil(UPDATES_PER_PARTNER * n_links)
    state.walk.work += 4 * n_links + 16 * n_updates
    for _ in range(n_updates):
        one, other = weighted_link(state, n_links), weighted_link(state, n_links)
        if one != other:
            delta = shift_between(state, one, other, delta, in_fiber)
