"""The line kernel's one table of rules: which move each makes, and how often it is chosen.

Shares depend on the margins, E and θ, never on the present table, so they need no Hastings term.
Each number here is a share of the work, or a cost, fitted to effective draws per second. Any others
would be as exact.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from fiberscope.compiling import inlined
from fiberscope.kernels.moves import cycle, picks, trade
from fiberscope.kernels.moves.cycle import cycle_move
from fiberscope.kernels.moves.rectangle import rectangle_move
from fiberscope.kernels.moves.trade import trade_move
from fiberscope.kernels.state import BURST, MOST_RULES, State

BESIDE_BULK = 0.1  # of the trades' usual share


class Situation(NamedTuple):
    """What the shares depend on. selection.py works it out."""

    family: str
    holds_edges: bool
    holds_degrees: bool
    has_costs: bool
    knows_neighbours: bool  # from an observed network, with costs and free degrees
    n_edges: float
    mean_weight: float
    density: float  # the share of the cells that are occupied
    partners: float  # of two trading nodes together
    is_confined: bool  # some node is barred from most partners
    is_cramped: bool  # blocked or full cells, in a table that is tiny or mostly blocked
    is_forest: bool  # so few edges that some sums must coincide
    has_slow_twins: bool  # small and heavy under W, where nodes of equal strength cling together
    power: float = 1.0
    is_steep: bool = False  # θ says that edges are costly, or the rung is a hot one
    has_bulk: bool = False  # bulk moves do the job of trades
    is_pooled: bool = False  # steep under ME itself, where one rectangle cannot supply a new edge


def _rectangle_cost(case: Situation) -> float:
    return 7.0 * BURST


class Rule(NamedTuple):
    """One way to choose a substep."""

    name: str
    move: Callable[[State, int, np.uint64, bool], int]  # (state, variant, pick, in_fiber)
    share: Callable[[Situation], float]  # of the work
    cost: Callable[[Situation], float] = _rectangle_cost  # of a substep, in units of `work`
    variant: int = 0
    supports: Callable[[Situation], bool] = lambda case: True
    fallback: str = ""  # the rule that takes its substeps where it does not apply


def _by_law(free: float, w: float, other: float) -> Callable[[Situation], float]:
    # Free edges come and go, which paths seldom bring about. Under W the hubs' cells vary most.
    return lambda case: free if not case.holds_edges else w if case.family == "W" else other


def _path_share(case: Situation) -> float:
    # With costs, only occupied cells show where a shift is cheap.
    sparse = float(np.interp(case.density, [0.05, 0.15], [1.1, 0.5]))
    return 1.5 if case.has_costs else _by_law(free=0.07, w=0.48, other=sparse)(case)


def _pair_share(case: Situation) -> float:
    return 0.4 if case.has_slow_twins else _by_law(free=0.5, w=0.12, other=0.33)(case)


def _trade_share(case: Situation) -> float:
    # Trades pay from a tenth filled. Where the pool applies, it does most of their job.
    if case.holds_degrees or case.has_costs:
        return 0
    least = 0.5 * (case.family == "W" and case.mean_weight > 2)  # for the hubs' heavy cells
    return float(np.interp(case.density, [0.1, 0.35], [least, 2])) / (3 if has_pool(case) else 1)


def _pool_share(case: Situation) -> float:
    if not has_pool(case):
        return 0
    if not case.holds_edges:  # every deal is then a fresh draw of two nodes
        return float(np.interp(case.density, [0.002, 0.02], [0.3, 6]))
    if case.is_pooled:  # large tables have little use for twins and subsets
        is_large_and_dense = case.n_edges > 1000 and case.density > 0.03
        return 8 if is_large_and_dense else 1.5
    return float(np.interp(case.density, [0.03, 0.35], [0, 6]))


def _rewire_share(case: Situation) -> float:
    # Rectangles then serve mainly as bridges, which a large table seldom needs or completes.
    return case.holds_degrees * float(np.interp(case.n_edges, [30, 300], [1, 30]))


def _subset_share(case: Situation) -> float:
    return (
        0.4
        if case.is_steep or case.holds_degrees
        else 0.1 * (case.is_forest or case.has_slow_twins)
    )


def _cycle_share(case: Situation) -> float:
    # Never 0, since only cycles are sure to reach every table.
    return 0.4 if case.is_cramped else 0.1 if case.is_confined else 0.002


def has_pool(case: Situation) -> bool:
    """Whether the weight of a pool has its closed form."""
    return case.family == "ME" and case.power == 1 and not (case.has_costs or case.holds_degrees)


def _has_odds(case: Situation) -> bool:
    return case.family == "ME" and case.power == 1 and case.knows_neighbours


def _odds_share(case: Situation) -> float:
    heavy = 4 if case.holds_edges else 25  # rectangles are then needed only to change the edges
    return _has_odds(case) * float(np.interp(case.mean_weight, [2, 15], [0.4, heavy]))


def _near_share(case: Situation) -> float:
    if not case.knows_neighbours or _has_odds(case):
        return 0
    return float(np.interp(case.mean_weight, [1, 10], [0.1, 1]))


RULES = (
    Rule("path", rectangle_move, _path_share, variant=picks.PATH),
    Rule("pair", rectangle_move, _pair_share, variant=picks.PAIR),
    Rule("hub", rectangle_move, _by_law(free=0.43, w=0.4, other=0.17), variant=picks.HUB),
    Rule("twin", rectangle_move, lambda case: 0.4 * case.is_steep, variant=picks.TWIN),
    Rule(
        "trade",
        trade_move,
        _trade_share,
        lambda case: 5 + case.partners * (1.5 + trade.PASSES),
        variant=trade.MATCH,
        supports=lambda case: not case.holds_degrees,
        fallback="rewire",
    ),
    Rule(
        "pool",
        trade_move,
        _pool_share,
        lambda case: 5 + case.partners * 4.5,
        variant=trade.POOL,
        supports=has_pool,
        fallback="trade",
    ),
    Rule("subset", trade_move, _subset_share, lambda case: 25 + case.partners, trade.SUBSET),
    Rule("cycle", cycle_move, _cycle_share, lambda case: 16),
    Rule(
        "rewire",
        trade_move,
        _rewire_share,
        lambda case: 5 + case.partners * 1.5,
        variant=trade.REWIRE,
        supports=lambda case: case.holds_degrees,
        fallback="trade",
    ),
    Rule(
        "near",
        trade_move,
        _near_share,
        lambda case: 5 + case.partners * 10,
        variant=trade.NEAR,
        supports=lambda case: case.knows_neighbours,
        fallback="trade",
    ),
    Rule(
        "cheap",
        rectangle_move,
        lambda case: 1.2 * case.knows_neighbours,
        variant=picks.CHEAP,
        supports=lambda case: case.knows_neighbours,
        fallback="hub",
    ),
    Rule(
        "odds",
        trade_move,
        _odds_share,
        lambda case: 5 + case.partners * 10,
        variant=trade.ODDS,
        supports=_has_odds,
        fallback="near",
    ),
    Rule(
        "detour",
        cycle_move,
        lambda case: 0.8 * case.holds_degrees,
        lambda case: 60,
        variant=cycle.DETOUR,
        supports=lambda case: case.holds_degrees,
        fallback="cycle",
    ),
)
RULE_NAMES = tuple(rule.name for rule in RULES)
_MOVES = list(dict.fromkeys(rule.move for rule in RULES))
_COLUMNS = {
    "moves": np.resize([_MOVES.index(rule.move) for rule in RULES], MOST_RULES),
    "is_rectangle": np.resize([rule.move is rectangle_move for rule in RULES], MOST_RULES),
    "variants": np.resize([rule.variant for rule in RULES], MOST_RULES),
    "detour": RULE_NAMES.index("detour"),
}


def write_rules(record: Any, case: Situation, given: Mapping[str, float] | None) -> None:
    """Fill a rung's RULE_CHOICE record. A user may have given each rule's share of the substeps."""
    record["bounds"] = _bounds(case, tuple(given.items()) if given else None)
    for name, values in _COLUMNS.items():
        record[name] = values


@lru_cache(256)  # tuning θ asks again after every block
def _bounds(case: Situation, given: tuple[tuple[str, float], ...] | None) -> np.ndarray:
    shares = np.zeros(MOST_RULES)
    for rule in RULES:
        share = dict(given).get(rule.name, 0) if given else rule.share(case) / rule.cost(case)
        if case.has_bulk and not given and rule.name in ("trade", "pool"):
            share *= BESIDE_BULK
        while not rule.supports(case):
            rule = RULES[RULE_NAMES.index(rule.fallback)]
        shares[RULE_NAMES.index(rule.name)] += share
    bounds = shares.cumsum()
    return bounds / bounds[-1]


def _dispatcher(first: int) -> Callable[[State, int, int, np.uint64, bool], int]:
    """Compile a chain of tests that calls the move with a given number, from this one on."""
    move = _MOVES[first]
    if first == len(_MOVES) - 1:
        return inlined(
            lambda state, _, variant, pick, in_fiber: move(state, variant, pick, in_fiber)
        )
    later = _dispatcher(first + 1)

    def call(state: State, number: int, variant: int, pick: np.uint64, in_fiber: bool) -> int:
        if number == first:
            return move(state, variant, pick, in_fiber)
        return later(state, number, variant, pick, in_fiber)

    return inlined(call)


make_move = _dispatcher(0)
