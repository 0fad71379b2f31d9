"""Exact answers for tiny fibers. Nothing here shares code with the sampler that it checks."""

from fiberscope.oracle.enumeration import MAX_TABLES, enumerate_fiber, possible_edge_counts
from fiberscope.oracle.fiber import Fiber

__all__ = ["MAX_TABLES", "Fiber", "enumerate_fiber", "possible_edge_counts"]
