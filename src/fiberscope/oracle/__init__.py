"""Exact answers for tiny fibers. Nothing here shares code with the sampler that it checks."""

from fiberscope.oracle.analysis import Analysis, Check, Residuals, analyse, residuals
from fiberscope.oracle.comparison import Comparison, Estimate, History, Verdict
from fiberscope.oracle.enumeration import MAX_TABLES, enumerate_fiber, possible_edge_counts
from fiberscope.oracle.fiber import Fiber
from fiberscope.oracle.trades import Trades
from fiberscope.oracle.transitions import BridgeOdds, Transitions

__all__ = [
    "MAX_TABLES",
    "Analysis",
    "BridgeOdds",
    "Check",
    "Comparison",
    "Estimate",
    "Fiber",
    "History",
    "Residuals",
    "Trades",
    "Transitions",
    "Verdict",
    "analyse",
    "enumerate_fiber",
    "possible_edge_counts",
    "residuals",
]
