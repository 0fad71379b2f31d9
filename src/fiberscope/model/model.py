"""A fiber of networks, and the law on it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fiberscope.display import facts_card
from fiberscope.errors import InfeasibleError, InputError, Message, Remedy
from fiberscope.limits import MAX_EDGES, MAX_TOTAL, whole_number
from fiberscope.model.counts import as_counts, read_only
from fiberscope.model.families import Family
from fiberscope.model.feasibility import edge_bounds, require_possible_edges
from fiberscope.model.labels import checked_kind, checked_labels
from fiberscope.model.network import NO_EDGES, Edges, Network
from fiberscope.model.pairs import Pairs, by_position, checked_pairs, pair_name
from fiberscope.model.residual import residualise


class Model:
    """All count networks with given strengths and number of edges, weighted by a family.

    Parameters
    ----------
    row_sums, column_sums : sequence of int
        Out- and in-strengths, fixed pairs included.
    n_edges : int or None
        The exact number of non-zero cells, fixed pairs included. None leaves it free.
    family : {"ME", "B", "W"}
    layers : int
        M, for the families B and W.
    self_loops : bool
        Whether the diagonal of a directed network may hold counts.
    fixed : mapping, optional
        A count for each fixed (row, column) position; 0 forbids the pair.
    kind : {"directed", "bipartite"}, optional
        By default a square table is directed.

    Attributes
    ----------
    law : Family
    fixed_cells : Edges
        The fixed pairs by position, forbidden ones included.
    nodes : Network
        A network without edges that carries the kind and the labels.
    observed : Network or None
        The network that the model was taken from.
    edge_range : (int, int)
        Bounds on E. Values outside are impossible; not every value inside need be possible.

    Examples
    --------
    >>> Model([2, 2], [2, 2], n_edges=2, family="W").edge_range
    (2, 4)
    """

    def __init__(
        self,
        row_sums: ArrayLike,
        column_sums: ArrayLike,
        n_edges: int | None = None,
        family: str = "ME",
        layers: int = 1,
        self_loops: bool = True,
        fixed: Pairs | None = None,
        *,
        kind: str | None = None,
        row_labels: Iterable[Hashable] | None = None,
        column_labels: Iterable[Hashable] | None = None,
        observed: Network | None = None,
    ) -> None:
        self.row_sums = _checked_margin(row_sums, "row")
        self.column_sums = _checked_margin(column_sums, "column")
        self.total = int(self.row_sums.sum())
        if self.total != self.column_sums.sum():
            raise InfeasibleError(
                f"Rows sum to {self.total:,} but columns to {self.column_sums.sum():,}, so no "
                "table has these margins. Compute both from the same table."
            )
        self.shape = (self.row_sums.size, self.column_sums.size)
        self.nodes = _empty_network(self.shape, kind, row_labels, column_labels, observed)
        self.kind = self.nodes.kind
        self.row_labels, self.column_labels = self.nodes.row_labels, self.nodes.column_labels
        self.observed = observed
        self.law = Family.named(family, layers)
        self.family, self.layers = self.law.name, self.law.layers
        if self_loops not in (True, False):
            raise InputError(f"self_loops must be True or False, not {self_loops!r}.")
        if not self_loops and self.kind == "bipartite":
            raise InputError(
                "self_loops=False applies to directed networks, whose tables are square. To keep "
                "cells of a bipartite table empty, forbid them with fixed={(row, column): 0}."
            )
        self.self_loops = bool(self_loops)
        self.n_edges = None if n_edges is None else whole_number("n_edges", n_edges, 0, MAX_EDGES)
        self.fixed_cells = checked_pairs(fixed, self.nodes)
        if fault := self._cell_fault(self.fixed_cells):
            raise InfeasibleError("The fixed pairs cannot be kept: ", fault)

        margins = (self.row_sums, self.column_sums)
        self.residual = residualise(
            margins, self.n_edges, self.fixed_cells, self.self_loops, self.nodes
        )
        n_fixed = self.residual.fixed_edges.weights.size
        fewest, most = edge_bounds(self.residual, self.law.ceiling, self.nodes)
        self.edge_range = (fewest + n_fixed, most + n_fixed)
        if self.n_edges is not None:
            require_possible_edges(self.n_edges, *self.edge_range)

    @classmethod
    def from_network(
        cls,
        network: Network,
        family: str = "ME",
        layers: int = 1,
        self_loops: bool | None = None,
        fixed: Pairs | None = None,
        keep: Sequence[str] = ("strengths", "edges"),
    ) -> Model:
        """Return the model that keeps this network's strengths and, by default, its edge count.

        `fixed` is keyed by labels. With `self_loops=None`, a directed network may have loops only
        if it has one already. Rules that the network itself breaks are refused, since its
        strengths would then include events that no draw can place where they were seen.
        """
        if not isinstance(network, Network):
            raise InputError(
                f"Expected a Network, not a {type(network).__name__}. Pass it through "
                "fiberscope.read() first."
            )
        kept = {keep} if isinstance(keep, str) else set(keep or ())
        if kept - {"edges"} != {"strengths"}:
            raise InputError(
                f"keep={keep!r} is not available. Use ('strengths', 'edges') or ('strengths',)."
            )
        law, heaviest = Family.named(family, layers), network.edges.weights
        if heaviest.size and heaviest.max() > law.ceiling:
            raise InfeasibleError("In this network ", _above_ceiling(network, network.edges, law))
        if network.kind == "bipartite":
            self_loops = True
        loops = network.n_loops > 0 if self_loops is None else self_loops
        pairs = by_position(fixed, network)
        require_kept(network, checked_pairs(pairs, network), loops)
        return cls(
            network.row_sums,
            network.column_sums,
            network.n_edges if "edges" in kept else None,
            family,
            layers,
            loops,
            pairs,
            observed=network,
        )

    def replace(self, **changes: Any) -> Model:
        """Return a model with some of the constructor's arguments changed."""
        names = ("row_sums", "column_sums", "n_edges", "family", "layers", "self_loops", "fixed")
        names += ("kind", "row_labels", "column_labels", "observed")  # type: ignore[assignment]
        return Model(**{name: getattr(self, name) for name in names} | changes)

    @property
    def fixed(self) -> dict[tuple[int, int], int]:
        """The count of each fixed pair, by position."""
        rows, columns, counts = (part.tolist() for part in self.fixed_cells)
        return dict(zip(zip(rows, columns, strict=True), counts, strict=True))

    @property
    def heaviest_possible(self) -> int:
        """The largest count that the margins leave room for."""
        return int(min(self.row_sums.max(), self.column_sums.max()))

    @property
    def loop_rule(self) -> str:
        """The rule on self-loops, in words."""
        if self.kind == "bipartite":
            return "self-loops do not apply to a bipartite network"
        return f"self-loops are {'allowed' if self.self_loops else 'forbidden'}"

    def energy(self, network: Network) -> float:
        """Return −Σ log d(t): the lower, the more probable the network."""
        return self.law.energy(network.edges.weights)

    def restore(self, free: Edges) -> Network:
        """Return a table of the residual problem as a network, with the fixed pairs."""
        return self.nodes.with_edges(self.residual.restore(free))

    def member(self, table: Any) -> Network:
        """Return a Network or a matrix as a network of this fiber, or say why it is none."""
        # Labels say which row is which, if they are the model's; other matrices go by position.
        labelled = isinstance(table, Network) or hasattr(table, "columns")
        if not isinstance(table, Network):
            table = Network.from_matrix(table, "bipartite")
        rows, columns, weights = table.edges
        sides = (table.row_labels, self.row_labels), (table.column_labels, self.column_labels)
        if labelled and all(set(given) == set(own) for given, own in sides):
            row_of, column_of = ({label: k for k, label in enumerate(own)} for _, own in sides)
            rows = np.array([row_of[label] for label in table.row_labels])[rows]
            columns = np.array([column_of[label] for label in table.column_labels])[columns]
        if table.shape == self.shape:
            table = self.nodes.with_edges(Edges(rows, columns, weights))
        if fault := self.violation(table):
            raise InputError("That table is not in the model's fiber: ", fault)
        return table

    def violation(self, network: Network) -> str | None:
        """Say which constraint a network breaks, or return None if it is in the fiber."""
        if network.shape != self.shape:
            return f"its shape is {network.shape}, not {self.shape}."
        for side, labels, sums, wanted in (
            ("row", self.row_labels, network.row_sums, self.row_sums),
            ("column", self.column_labels, network.column_sums, self.column_sums),
        ):
            for k in np.flatnonzero(sums != wanted)[:1]:
                return f"{side} {labels[k]!r} sums to {sums[k]:,}, not {wanted[k]:,}."
        if self.n_edges not in (None, network.n_edges):
            return f"it has {network.n_edges:,} edges, not {self.n_edges:,}."
        return _broken_pair(network, self.fixed_cells) or self._cell_fault(network.edges)

    def _cell_fault(self, cells: Edges) -> str | None:
        if (cells.weights > self.law.ceiling).any():
            return _above_ceiling(self.nodes, cells, self.law)
        return None if self.self_loops else _forbidden_loop(self.nodes, cells)

    def facts(self) -> dict[str, str]:
        """Return what defines the model as text, for display."""
        facts = {
            "Kind": self.kind,
            "Shape": "{:,} × {:,}".format(*self.shape),
            "Edges": "free" if self.n_edges is None else f"{self.n_edges:,}",
            "Total": f"{self.total:,}",
            "Law": str(self.law),
            "Loop rule": self.loop_rule,
        }
        if n_pairs := self.fixed_cells.weights.size:
            n_forbidden = int((self.fixed_cells.weights == 0).sum())
            facts["Pairs"] = f"{n_pairs - n_forbidden:,} fixed, {n_forbidden:,} forbidden"
        return facts

    def to_dict(self) -> dict[str, Any]:
        """Return a description for JSON, without the margins and the fixed pairs themselves."""
        names = ("kind", "shape", "n_edges", "total", "family", "layers", "self_loops", "loop_rule")
        described = {name: getattr(self, name) for name in names}
        return described | {"n_fixed": self.fixed_cells.weights.size, "notes": self.nodes.notes}

    def __repr__(self) -> str:
        return "<Model: {Law}, {Kind}, {Shape}, edges {Edges}, total {Total}>".format(
            **self.facts()
        )

    def _repr_html_(self) -> str:
        return facts_card("Model", self.facts(), *self.nodes.notes)


def require_model(model: object) -> None:
    """Refuse anything but a Model."""
    if not isinstance(model, Model):
        raise InputError(
            f"Expected a Model, not a {type(model).__name__}. Build one with "
            "Model.from_network(network) or Model(row_sums, column_sums, n_edges)."
        )


def require_kept(network: Network, fixed: Edges, self_loops: bool = True) -> None:
    """Refuse fixed pairs, or a ban on self-loops, that the observed network breaks."""
    loop = None if self_loops else _forbidden_loop(network, network.edges)
    if fault := _broken_pair(network, fixed) or loop:
        raise InputError("The observed network is impossible under this null model: ", fault)


def _broken_pair(network: Network, fixed: Edges) -> str | None:
    rows, columns, counts = fixed
    found = network.counts_at(rows, columns)
    for k in np.flatnonzero(found != counts)[:1]:
        return (
            f"the pair {pair_name(network, rows[k], columns[k])} holds {found[k]:,} but is "
            f"fixed at {counts[k]:,}. Correct the count, or leave the pair free."
        )
    return None


def _forbidden_loop(nodes: Network, cells: Edges) -> str | None:
    rows, columns, counts = cells
    for k in np.flatnonzero((rows == columns) & (counts > 0))[:1]:
        return Message(
            f"{nodes.row_labels[rows[k]]!r} has a self-loop, and those are forbidden. Allow "
            "self-loops, or leave them out (",
            Remedy("Network.without_loops", drop_loops=True),
            ").",
        )
    return None


def _checked_margin(sums: ArrayLike, side: str) -> np.ndarray:
    listed = sums if isinstance(sums, np.ndarray) else np.array(sums, dtype=object)
    if listed.ndim != 1 or not listed.size:
        raise InputError(f"The {side} sums must be a flat list with at least one number.")
    return read_only(as_counts(listed, lambda k: f"The sum of {side} {k}", MAX_TOTAL))


def _empty_network(
    shape: tuple[int, int],
    kind: str | None,
    row_labels: Iterable[Hashable] | None,
    column_labels: Iterable[Hashable] | None,
    observed: Network | None,
) -> Network:
    if observed is not None:
        if observed.shape != shape:
            raise InputError(f"The observed network has shape {observed.shape}, not {shape}.")
        return observed.with_edges(NO_EDGES)
    sources = checked_labels(row_labels, shape[0], "row")
    targets = None if column_labels is None else checked_labels(column_labels, shape[1], "column")
    one_set_of_nodes = shape[0] == shape[1] and targets in (None, sources)
    chosen = checked_kind(kind or ("directed" if one_set_of_nodes else "bipartite"))
    if chosen == "bipartite":
        return Network(chosen, sources, checked_labels(targets, shape[1], "column"), NO_EDGES)
    if not one_set_of_nodes:
        raise InputError(
            "A directed model needs the same nodes as rows and as columns. Give margins of one "
            "length and one set of labels, or use ",
            Remedy(kind="bipartite"),
            ".",
        )
    return Network(chosen, sources, sources, NO_EDGES)


def _above_ceiling(nodes: Network, cells: Edges, law: Family) -> str:
    k = int(cells.weights.argmax())
    return Message(
        f"the pair {pair_name(nodes, cells.rows[k], cells.columns[k])} holds {cells.weights[k]:,}, "
        f"but {law} allows at most {law.layers:,}. Use ",
        Remedy(layers=int(cells.weights[k])),
        " or more, or the family ME or W.",
    )
