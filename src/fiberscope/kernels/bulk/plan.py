"""Which nodes trade in bulk, and how a turn's work is shared among the bulk moves.

Nothing here depends on the present table. The numbers are fitted to effective draws per second,
and any others would be as exact.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fiberscope.kernels.bulk.core import BARRED, CELLS_PER_WORK, Core
from fiberscope.kernels.bulk.events import SHUFFLE_WORK
from fiberscope.kernels.bulk.rings import (
    ENTRY,
    LINKING_WORK,
    NONE_BARRED,
    SEVERAL_BARRED,
    TRIES_WORK,
    TRY,
    Rings,
)
from fiberscope.kernels.bulk.turn import Layouts
from fiberscope.kernels.machine import SEARCH_LANES, SUM_LANES
from fiberscope.kernels.moves.picks import quantiles
from fiberscope.kernels.moves.rules import Situation, has_pool
from fiberscope.limits import MAX_EDGES
from fiberscope.model import Model, Residual
from fiberscope.model.spread import likely_degrees, spread_edges

CORE_CELLS_PER_EDGE, LEAST_CORE_CELLS = 5, 160_000
TRADE_WORK, LINK_WORK = 4, 1.3
PATIENCE, SPARE_TRADES = 5, 200  # a core's run is dropped after so many times the planned trades
TRIES_PER_PHASE = 3  # for each edge; by then its ring offers little that is new
TRIES_AHEAD, WAITING_WEIGHTS = 96, 256
FORGETTING_SWAPS = 2  # for each event; they leave one in fifty where it was
MOST_EVENTS_PER_EDGE = 2
SMALL_LOG_WEIGHT = 300  # a product of two such weights is still a double


class CorePlan(NamedTuple):
    core: Core  # without its scratch
    width: int
    trade_work: float


class BulkPlan(NamedTuple):
    """What all chains of a model share."""

    cores: tuple[CorePlan, ...]  # of the rows and of the columns
    barred: np.ndarray
    overlap: float  # the density that the edges would have on the square of the shorter side
    n_shuffled: int  # all the events, if shuffling them is the best move, and else 0

    def guess_work(self, case: Situation) -> float:
        """Return about the work for each edge in which these moves forget a table."""
        if self.n_shuffled:
            return FORGETTING_SWAPS * SHUFFLE_WORK
        return float(np.interp(case.density, [0.1, 0.35], [11, 4]))

    def layouts(self, capacity: int, log_weights: np.ndarray) -> Layouts:
        """Return the layouts for a chain whose table has room for so many edges."""
        shapes = [(plan.core.nodes.size, plan.width) for plan in self.cores]
        n_words = capacity * ENTRY.itemsize // 4
        scratch = np.empty(
            max(n_words + capacity + SEARCH_LANES, 2 * self.n_shuffled, *map(math.prod, shapes)),
            np.int32,
        )
        rows, columns = (
            plan.core._replace(counts=scratch[: math.prod(shape)].reshape(shape))
            for plan, shape in zip(self.cores, shapes, strict=True)
        )
        is_small = np.logical_and.accumulate(abs(log_weights[:256]) < SMALL_LOG_WEIGHT)
        entries, ends = scratch[:n_words].view(ENTRY), scratch[n_words:].view(np.uint32)
        rings = Rings(
            entries,
            ends,
            np.empty(TRIES_AHEAD, TRY),
            np.empty(WAITING_WEIGHTS, np.uint32),
            self.barred,
            np.exp(log_weights[: is_small.sum()]),
        )
        events = scratch[: 2 * self.n_shuffled].view(np.uint32).reshape(-1, 2)
        return Layouts((rows, columns), rings, events)

    def write(self, record: Any, case: Situation, n_edges: int, work: float, sigma: float) -> None:
        """Fill in the counts of a BULK record, for turns of about this much work."""
        if self.n_shuffled:
            record["shuffles"] = work / SHUFFLE_WORK
            return
        trading = self._trading_shares(case)
        on_fiber = 1 / (sigma * math.sqrt(2 * math.pi)) if case.holds_edges else 1
        trades = work * trading / [plan.trade_work for plan in self.cores]
        record["returns"] = np.ceil(trades * on_fiber)
        record["most_trades"] = PATIENCE * trades + SPARE_TRADES
        work *= 1 - trading.sum()
        pair_work = 2 * (TRIES_PER_PHASE * TRIES_WORK + LINKING_WORK) * max(n_edges, 1)
        record["phases"] = phases = 2 * math.ceil(work / pair_work)
        record["tries"] = np.ceil(work / max(phases, 1) / TRIES_WORK * _exchange_shares(case))

    def _trading_shares(self, case: Situation) -> np.ndarray:
        """Return the shares of the work for trades of rows, and of columns."""
        if case.family != "ME":
            share = np.interp(self.overlap, [0.002, 0.02, 0.1, 0.3, 0.4], [0.1, 0.3, 0.35, 0.7, 1])
        elif case.is_pooled or not case.holds_edges:
            share = np.interp(self.overlap, [0.005, 0.05], [0.05, 1])
        else:
            share = np.interp(self.overlap, [0.04, 0.15, 0.35], [0, 0.55, 1])
        if case.holds_edges:  # light nodes need rings, unless nearly all pairs of rows meet
            sparse = 0.8 if case.is_pooled else 0.55
            share = min(share, np.interp(case.density, [0.15, 0.4], [sparse, 1]))
        # Long rows make good trades. Each side has its own hubs, but a second copy takes time.
        widths = np.array([plan.width * (plan.core.nodes.size > 0) for plan in self.cores])
        sides = widths > widths.max() / 1.5
        if case.density > 0.12 or case.family == "ME":
            sides &= np.arange(2) == widths.argmax()
        return share * sides / max(sides.sum(), 1)


def _exchange_shares(case: Situation) -> np.ndarray:
    """Return the shares of one edge for none, one for one, two for one, and swaps."""
    # Under ME no cell can take up a whole heavy edge, so that edges must go both ways.
    heavy = float(np.interp(case.mean_weight, [4, 15], [0, 1])) * (case.family != "W")
    light = np.array([0.85, 0, 0, 0.15]) if case.holds_edges else np.array([0.4, 0, 0, 0.6])
    return (1 - heavy) * light + heavy * np.array([0.35, 0.25, 0.35, 0.05])


def plan_bulk(model: Model, case: Situation) -> BulkPlan:
    """Return the plan for a model."""
    residual = model.residual
    blocked, n_nodes = residual.blocked_matrix, sum(residual.shape)
    ends = np.array([blocked.rows, blocked.columns + residual.shape[0]])
    barred = np.full(n_nodes, NONE_BARRED, np.uint32)
    barred[ends] = ends[::-1]
    barred[np.bincount(ends.ravel(), minlength=n_nodes) > 1] = SEVERAL_BARRED
    overlap = case.n_edges / max(min(residual.shape), 1) ** 2
    cores = tuple(_plan_core(residual, case, overlap, side) for side in range(2))
    # Each event may become an edge, and must have room to. In a dense table, trades are faster.
    is_light = residual.total <= min(MOST_EVENTS_PER_EDGE * spread_edges(model), MAX_EDGES)
    is_shuffled = has_pool(case) and not (case.holds_edges or residual.is_symmetric) and is_light
    return BulkPlan(cores, barred, overlap, residual.total * is_shuffled)


def _plan_core(residual: Residual, case: Situation, overlap: float, side: int) -> CorePlan:
    sums, n_partners = residual.strengths[side], residual.shape[1 - side]
    width = math.ceil(n_partners / SUM_LANES) * SUM_LANES
    room = max(CORE_CELLS_PER_EDGE * case.n_edges, LEAST_CORE_CELLS) // max(width, 1)
    members = np.argsort(-sums, kind="stable")[: int(room)]
    if members.size < 2 or sums.max() >= -BARRED:
        none = np.zeros(0, np.uint32)
        return CorePlan(Core(none, none, *np.zeros((2, 0, 2), np.int32)), 0, TRADE_WORK)
    place_of = np.full(sums.size, -1)
    place_of[members] = np.arange(members.size)
    blocked = residual.blocked_matrix
    cells = np.column_stack([place_of[blocked[side]], blocked[1 - side]])
    traders = quantiles(_trading_weights(case, overlap, sums[members]))
    filled = likely_degrees(residual, side, case.n_edges)[members[traders]].mean() / n_partners
    core = Core(
        (members + side * residual.shape[0]).astype(np.uint32),
        traders.astype(np.uint32),
        cells[cells[:, 0] >= 0].astype(np.int32),
        np.zeros((0, 0), np.int32),
    )
    n_links = n_partners * filled * (2 - filled)
    return CorePlan(core, width, TRADE_WORK + width / CELLS_PER_WORK + LINK_WORK * n_links)


def _trading_weights(case: Situation, overlap: float, sums: np.ndarray) -> np.ndarray:
    # Rings serve a sparse table's light nodes, and leave its hubs' heavy cells to the trades.
    powers = (0.9, 0.7) if case.family == "ME" else (2.2, 0.7)
    weights = sums ** np.interp(math.log(overlap), np.log([0.03, 0.2]), powers)
    return np.minimum(weights, 2 * weights[1])  # the strongest node needs another to trade with
