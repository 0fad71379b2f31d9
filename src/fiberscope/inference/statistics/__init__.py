"""Compiled, sparse network statistics. Each takes a `Network` and returns a float.

A value that is undefined, as for a network without edges, is NaN. See docs/statistics.md.
"""

# The order of these imports is the order in which statistics are listed.
# isort: off
from fiberscope.inference.statistics.registry import REGISTRY, Statistic, available
from fiberscope.inference.statistics.nestedness import nodf, wnodf, wnodf_columns, wnodf_rows
from fiberscope.inference.statistics.directed import (
    clustering,
    efficiency,
    reciprocity,
    rich_club,
    weighted_clustering,
    weighted_reciprocity,
)
from fiberscope.inference.statistics.information import (
    alatalo_evenness,
    edge_evenness,
    entropy,
    evenness,
    h2,
    mutual_information,
)
from fiberscope.inference.statistics.partners import (
    disparity,
    disparity_in,
    generality,
    linkage_density,
    niche_overlap,
    niche_overlap_rows,
    vulnerability,
    weighted_connectance,
)
from fiberscope.inference.statistics.correlations import (
    assortativity,
    strength_assortativity,
    weighted_assortativity,
)
from fiberscope.inference.statistics.choosing import DEFAULTS, Choices, resolve
# isort: on

__all__ = [
    "DEFAULTS",
    "REGISTRY",
    "Choices",
    "Statistic",
    "alatalo_evenness",
    "assortativity",
    "available",
    "clustering",
    "disparity",
    "disparity_in",
    "edge_evenness",
    "efficiency",
    "entropy",
    "evenness",
    "generality",
    "h2",
    "linkage_density",
    "mutual_information",
    "niche_overlap",
    "niche_overlap_rows",
    "nodf",
    "reciprocity",
    "resolve",
    "rich_club",
    "strength_assortativity",
    "vulnerability",
    "weighted_assortativity",
    "weighted_clustering",
    "weighted_connectance",
    "weighted_reciprocity",
    "wnodf",
    "wnodf_columns",
    "wnodf_rows",
]
