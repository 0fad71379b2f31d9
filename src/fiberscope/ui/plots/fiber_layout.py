"""Where a fiber's tables and transitions go when it is drawn as a graph."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from fiberscope.oracle import Trades, Transitions

MAX_LOCAL, MAX_BRIDGES = 700, 24
_MOST_ITERATIONS, _PAIR_BUDGET = 120, 10_000_000


class Drawing(NamedTuple):
    """A point for each state, and the busiest transitions as pairs of states."""

    points: np.ndarray  # (tables, 2), within ±1
    local: np.ndarray
    bridges: np.ndarray  # between tables that no local move joins
    omitted: bool  # whether some transitions are left out
    classes: np.ndarray


def draw_fiber(exact: Transitions) -> Drawing:
    """Lay out every table. Tables that local moves join lie close together."""
    n = len(exact.fiber)
    local, bridged = _adjacency(exact.local_edges, n), _adjacency(exact.bridge_edges, n)
    bridged &= ~local
    flow = exact.fiber.probabilities[:, None] * exact.mixture.toarray()
    islands = exact.local_classes
    # Flows are below 1, so the bridges that join islands come first.
    priority = flow + (islands[:, None] != islands)
    return Drawing(
        _spread(exact.local),  # the same whatever the bridge's settings are
        _strongest(local, priority, MAX_LOCAL),
        _strongest(bridged, priority, MAX_BRIDGES),
        bool(local.sum() > MAX_LOCAL or bridged.sum() > MAX_BRIDGES),
        exact.classes,
    )


def draw_trades(trades: Trades) -> Drawing:
    """Lay out a fiber to which the unit kernel does not apply, with trades as its local moves."""
    law = trades.fiber.probabilities
    joined = _adjacency(trades.edges, law.size)
    strongest = _strongest(joined, np.minimum.outer(law, law), MAX_LOCAL)
    is_partial = bool(joined.sum() > MAX_LOCAL)
    return Drawing(_spread(csr_array(joined)), strongest, strongest[:0], is_partial, trades.classes)


def _adjacency(pairs: np.ndarray, n: int) -> np.ndarray:
    joined = np.zeros((n, n), dtype=bool)
    joined[tuple(pairs.T)] = True
    return joined


def _strongest(joined: np.ndarray, priority: np.ndarray, most: int) -> np.ndarray:
    return np.argwhere(joined)[np.argsort(-priority[joined], kind="stable")[:most]]


def _spread(moves: csr_array) -> np.ndarray:
    """Place nodes so that distances follow path lengths (de Leeuw's stress majorisation)."""
    lengths = shortest_path(moves, directed=False, unweighted=True)
    reachable = np.isfinite(lengths)
    lengths[~reachable] = lengths[reachable].max() + 1
    n = len(lengths)
    # Classical scaling, by power iteration, gives a start that needs few corrections.
    axes, squares = np.random.default_rng(0).normal(size=(n, 2)), lengths**2
    jitter = 0.01 * axes @ [1, 1j]
    for _ in range(30 if n > 2 else 0):
        axes = squares @ (axes - axes.mean(axis=0))
        axes = np.linalg.qr(axes - axes.mean(axis=0))[0]
    points = axes @ [1, 1j] + jitter / np.sqrt(n)
    for _ in range(min(_PAIR_BUDGET // n**2, _MOST_ITERATIONS)):
        apart = points[:, None] - points
        points = (lengths * apart / np.maximum(abs(apart), 1e-9)).mean(axis=1)
    points *= np.exp(-0.5j * np.angle((points**2).sum()))  # the long side lies flat
    plane = np.column_stack([points.real, points.imag])
    if n > 4:
        # Halfway to even spacing, or a few far islands would squeeze the rest into a corner.
        plane += np.ptp(plane, axis=0) * plane.argsort(axis=0).argsort(axis=0) / n
    plane -= (plane.max(axis=0) + plane.min(axis=0)) / 2
    return plane / np.maximum(abs(plane).max(axis=0), 0.3)
