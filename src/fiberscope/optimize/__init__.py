"""Cooperative search for the most probable network. Its walks are steered, so they are no draws."""

from fiberscope.optimize.catalog import Basin
from fiberscope.optimize.presets import PRESETS, Preset
from fiberscope.optimize.report import Event, Findings, SearchResult, SearchSnapshot, Trace
from fiberscope.optimize.searcher import Searcher, search

__all__ = [
    "PRESETS",
    "Basin",
    "Event",
    "Findings",
    "Preset",
    "SearchResult",
    "SearchSnapshot",
    "Searcher",
    "Trace",
    "search",
]
