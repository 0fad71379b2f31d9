"""Which kind of network a table holds, as far as its own labels and counts decide it."""

import re

import numpy as np

from fiberscope.errors import AmbiguousError, Choice, listed
from fiberscope.model.edges import Edges
from fiberscope.model.labels import Labels
from fiberscope.model.topology import Kind

AS_DIRECTED = Choice("rows and columns are the same nodes, with direction", {"kind": "directed"})
AS_UNDIRECTED = Choice("pairs have no direction", {"kind": "undirected"})
AS_BIPARTITE = Choice("rows and columns are different things", {"kind": "bipartite"})

# What people write where they could not name a plant or its visitor.
_PLACEHOLDER = re.compile(
    r"(unknown|unidentified|undetermined|unid|undet|indet|unk|others?|misc|none|null|nan|n/?a"
    r"|\?+|\(blank\))([\W_]*(spp?|species|taxon|taxa))?[\W_\d]*|spp?\.?",
    re.IGNORECASE,
)


def kind_by_labels(rows: Labels, columns: Labels) -> tuple[Kind, str]:
    """Return the kind that the labels suggest, and a sentence that says why.

    "directed" holds only once `require_direction` has seen the counts.
    """
    shared = set(rows).intersection(columns)
    if not shared:
        return "bipartite", "Taken as bipartite, because no label names both a row and a column."
    if len(shared) < min(len(rows), len(columns)) and all(map(_is_placeholder, shared)):
        stand_ins = listed(sorted(map(str, shared)))
        return "bipartite", f"Taken as bipartite, because the two sides share only {stand_ins}."
    note = f"Taken as directed, because {len(shared):,} of the labels name both a row and a column."
    if _last_number(rows) and _last_number(columns):
        note += " Equal numbers were taken for the same node."
    return "directed", note


def require_direction(
    edges: Edges,
    nodes: Labels,
    rows: Labels,
    columns: Labels,
    is_matrix: bool = False,
    is_named: bool = False,
) -> None:
    """Refuse a directed reading that the counts do not bear out.

    `edges` run between `nodes`; `rows` and `columns` are the labels as the input had them.
    `is_named` is true if its header names a direction, as "winner" and "loser" do.
    """
    if is_symmetric(edges):
        raise maybe_undirected("The columns name a direction, but the table is exactly symmetric.")
    sources, targets, _ = edges
    n_nodes, no_loop = len(nodes), sources != targets
    if not is_named:
        _require_one_numbering(rows, columns, is_matrix, has_loops=not no_loop.all())
    forward, backward = sources * n_nodes + targets, targets * n_nodes + sources
    mutual = np.intersect1d(forward[no_loop], backward[no_loop], assume_unique=True)
    shared = set(rows).intersection(columns)
    fewest = min(len(rows), len(columns))
    is_one_set = len(shared) == len(rows) == len(columns)
    if not is_one_set and (len(shared) == 1 or 2 * len(shared) < fewest):
        both_ways = (nodes[k] for k in np.unique(mutual // n_nodes))
        if sum(not (_is_placeholder(each) or str(each).isdecimal()) for each in both_ways) > 1:
            return
        raise AmbiguousError(
            f"Few labels name both a row and a column ({listed(sorted(map(str, shared)), 5)}), and "
            "they may do so by accident.",
            [AS_BIPARTITE, AS_DIRECTED, AS_UNDIRECTED],
        )
    if mutual.size or is_named or not no_loop.any():
        return
    if not (is_matrix and is_one_set):
        raise maybe_undirected(
            "No pair occurs both ways, and nothing says that edges are directed."
        )
    position = {label: k for k, label in enumerate(columns)}
    by_columns = np.array([position[label] for label in nodes])
    for gaps in (sources - targets, by_columns[sources] - by_columns[targets]):
        if (gaps <= 0).all() or (gaps >= 0).all():
            raise maybe_undirected("The matrix is triangular, so it holds each pair once.")


def _require_one_numbering(rows: Labels, columns: Labels, is_matrix: bool, has_loops: bool) -> None:
    """Refuse sides that seem to be numbered apart, as plants 1 to 10 and visitors 1 to 25 are."""
    shorter, longer = sorted(map(_last_number, (rows, columns)))
    # In a list, the last few nodes may simply have sent or received nothing.
    slack = 0 if is_matrix else max(longer // 20, int(not has_loops))
    if shorter and longer - shorter > slack:
        raise AmbiguousError(
            f"One side is numbered up to {shorter:,} and the other up to {longer:,}, so equal "
            "numbers need not be the same node.",
            [AS_BIPARTITE, AS_DIRECTED, AS_UNDIRECTED],
        )


def is_symmetric(edges: Edges) -> bool:
    """Whether some of these sorted edges join two nodes, and every count equals its reverse."""
    sources, targets, weights = edges
    if (sources == targets).all() or sources @ weights != targets @ weights:  # spares the sort
        return False
    reverse = Edges(targets, sources, weights).select(np.argsort(targets, kind="stable"))
    return all(map(np.array_equal, edges, reverse, strict=True))


def maybe_undirected(evidence: str) -> AmbiguousError:
    """Return the question whether counts have a direction."""
    directed = AS_DIRECTED._replace(meaning="each count does run from its row or source")
    return AmbiguousError(
        f"{evidence} The network looks undirected.", [AS_UNDIRECTED, directed, AS_BIPARTITE]
    )


def _is_placeholder(label: object) -> bool:
    return bool(_PLACEHOLDER.fullmatch(str(label)))


def _last_number(labels: Labels) -> int:
    """Return the largest label if they are most of the numbers up to it, and otherwise 0."""
    if not all(text.isdecimal() and len(text) < 10 for text in map(str, labels)):
        return 0
    last = max(map(int, map(str, labels)))
    return last if last <= 2 * len(labels) else 0
