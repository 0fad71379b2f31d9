"""Compiled, sparse network statistics. Each takes a `Network` and returns a float or a Series.

A value that is undefined, as for a network without edges, is NaN. The manual defines each one.
"""

# The order of these imports is the order in which statistics are listed.
# isort: off
from fiberscope.inference.statistics.registry import REGISTRY, Statistic, available
from fiberscope.inference.statistics.nestedness import nodf, wnodf, wnodf_columns, wnodf_rows
from fiberscope.inference.statistics.partition import modularity, modules
from fiberscope.inference.statistics.triangles import (
    clustering,
    reciprocity,
    triad_census,
    weighted_clustering,
    weighted_reciprocity,
)
from fiberscope.inference.statistics.clubs import rich_club, rich_club_curve
from fiberscope.inference.statistics.paths import efficiency
from fiberscope.inference.statistics.information import (
    alatalo_evenness,
    edge_evenness,
    entropy,
    evenness,
    h2,
    h2_continuous,
    mutual_information,
)
from fiberscope.inference.statistics.partners import (
    c_score,
    c_score_rows,
    connectance,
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
from fiberscope.inference.statistics.nodes import (
    d_prime,
    d_prime_rows,
    degree,
    degree_in,
    degree_out,
    degree_rows,
    partner_diversity,
    partner_diversity_in,
    partner_diversity_rows,
)
from fiberscope.inference.statistics.choosing import DEFAULTS, Choices, defaults, resolve
# isort: on

__all__ = [
    "DEFAULTS",
    "REGISTRY",
    "Choices",
    "Statistic",
    "alatalo_evenness",
    "assortativity",
    "available",
    "c_score",
    "c_score_rows",
    "clustering",
    "connectance",
    "d_prime",
    "d_prime_rows",
    "defaults",
    "degree",
    "degree_in",
    "degree_out",
    "degree_rows",
    "disparity",
    "disparity_in",
    "edge_evenness",
    "efficiency",
    "entropy",
    "evenness",
    "generality",
    "h2",
    "h2_continuous",
    "linkage_density",
    "modularity",
    "modules",
    "mutual_information",
    "niche_overlap",
    "niche_overlap_rows",
    "nodf",
    "partner_diversity",
    "partner_diversity_in",
    "partner_diversity_rows",
    "reciprocity",
    "resolve",
    "rich_club",
    "rich_club_curve",
    "strength_assortativity",
    "triad_census",
    "vulnerability",
    "weighted_assortativity",
    "weighted_clustering",
    "weighted_connectance",
    "weighted_reciprocity",
    "wnodf",
    "wnodf_columns",
    "wnodf_rows",
]
