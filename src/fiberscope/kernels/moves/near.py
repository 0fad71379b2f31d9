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
from fiberscope.kernels.moves.picks import weighted_link
from fiberscope.kernels.rng import U
from fiberscope.kernels.state import FAVOURITES, Extension, State
from fiberscope.model import Edges

UPDATES_PER_PARTNER = 0.4
HEAVY_EDGE_POWER = 1.25  # of an edge's weight


def nearby_pairs(table: Edges, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Return pairs of nodes of one side that have heavy edges to one partner in this table."""
    table = table.select(np.lexsort((table[side], table[1 - side])))
    nodes, partners, rng = table[side], table[1 - side], np.random.default_rng(0)
    # Half of the pairs begin at a heavy edge, and half at any node.
    heavy, strengths = table.weights**HEAVY_EDGE_POWER, np.bincount(nodes, table.weights)
    chances = heavy / heavy.sum() + table.weights / strengths[nodes] / strengths.size
    first = rng.choice(nodes.size, FAVOURITES, p=chances / chances.sum())
    # The second is drawn by weight from the partner's other edges.
    ends = np.append(0, table.weights.cumsum())
    low, high = (ends[np.searchsorted(partners, partners[first], way)] for way in ("left", "right"))
    event = low + rng.random(FAVOURITES) * (high - low - table.weights[first])
    event += (event >= ends[first]) * table.weights[first]
    return nodes[first], nodes[np.searchsorted(ends, event, "right").clip(max=nodes.size) - 1]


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
