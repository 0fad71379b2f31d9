"""Pairs without a direction. One that is listed both ways is one count twice, or two to add."""

from typing import Any

import numpy as np

from fiberscope.errors import AmbiguousError, Choice, InputError, Message, Remedy
from fiberscope.io.reading import Options, Reading
from fiberscope.model import Network
from fiberscope.model.direction import AS_DIRECTED
from fiberscope.model.pairs import pair_name

AS_SUM = Choice(
    "the two listings of a pair are separate events", {"kind": "undirected", "directions": "sum"}
)
AS_SAME = Choice(
    "the two listings of a pair repeat one count", {"kind": "undirected", "directions": "same"}
)


def matrix_network(counts: Any, options: Options, reading: Reading, **labels: Any) -> Network:
    """Build a network from a matrix. An undirected one need not be symmetric yet."""
    if not options.is_undirected:
        return Network.from_matrix(counts, options.kind, **labels)
    try:
        listed = Network.from_matrix(counts, "directed", **labels)
    except InputError:
        return Network.from_matrix(counts, options.kind, **labels)  # the refusal, in its own words
    return without_direction(listed, options, reading)


def without_direction(listed: Network, options: Options, reading: Reading) -> Network:
    """Return the undirected network in counts that were taken as directed."""
    rows, columns, weights = listed.edges
    reverse = listed.counts_at(columns, rows) * (rows != columns)
    n_both = int(np.count_nonzero(reverse)) // 2
    directions = options.directions or _evident_directions(listed, reverse, reading)
    if directions == "same":
        for k in np.flatnonzero((reverse > 0) & (reverse != weights))[:1]:
            raise InputError(
                f"{_both_counts(listed, reverse, k)} Correct one, or add the two up with ",
                Remedy(directions="sum"),
                ".",
            )
    if n_both:
        done = "counted once" if directions == "same" else "given the sum of the two"
        reading.notes.append(f"Pairs that are listed both ways ({n_both:,}) were {done}.")
    edges = listed.edges.select((rows < columns) | (reverse == 0) | (directions == "sum"))
    return Network.from_cells(*edges, listed.row_labels, listed.row_labels, "undirected")


def _evident_directions(listed: Network, reverse: np.ndarray, reading: Reading) -> str:
    rows, columns, weights = listed.edges
    is_both, is_same = reverse > 0, reverse == weights
    is_odd = (rows != columns) & ~is_same
    if not (is_odd.any() and is_both.any()):
        return "same"
    n_pairs = np.count_nonzero(rows != columns) - is_both.sum() / 2
    all_agree = bool(is_same[is_both].all())
    # A log of meetings has either node first, and its two counts agree only by chance.
    looks_repeated = is_same.sum() > n_pairs or (all_agree and reverse.max() > 1)
    if not (looks_repeated or reading.layout == "matrix"):
        return "sum"
    odd = int((is_odd & (is_both | all_agree)).argmax())
    raise AmbiguousError(
        f"{_both_counts(listed, reverse, odd)} An undirected pair has one count.",
        [*[AS_SAME] * all_agree, AS_SUM, AS_DIRECTED],
    )


def _both_counts(listed: Network, reverse: np.ndarray, k: int) -> str:
    row, column, count = (int(part[k]) for part in listed.edges)
    pair = pair_name(listed, row, column)
    return f"The pair {pair} holds {count:,}, and its reverse {reverse[k]:,}."


def remark_on_diagonal(network: Network, reading: Reading) -> None:
    """Say what became of an undirected matrix's diagonal, which often holds something else."""
    if not (network.topology.is_symmetric and network.n_loops):
        return
    rows, columns, weights = network.edges
    own = network.counts_at(*[np.arange(network.shape[0])] * 2)
    if network.shape[0] > 2 and (weights <= np.minimum(own[rows], own[columns])).all():
        reading.warn(
            "The diagonal was read as self-loops, but it may hold how often each node was seen.",
            Message(
                "If it holds no meetings, leave them out (",
                Remedy("Network.without_loops", drop_loops=True),
                ").",
            ),
        )
    else:
        reading.notes.append("The diagonal holds self-loops, which add twice to a node's strength.")
