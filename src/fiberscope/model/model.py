"""A fiber of networks, and the law on it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fiberscope.display import facts_card
from fiberscope.errors import InfeasibleError, InputError, Message, Remedy
from fiberscope.model.constraints import Constraints, kept_values
from fiberscope.model.description import Description, field_names
from fiberscope.model.edges import NO_EDGES, Edges
from fiberscope.model.families import Family
from fiberscope.model.feasibility import edge_bounds, require_possible_edges
from fiberscope.model.network import Network
from fiberscope.model.pairs import Pairs, broken_pair, by_position, checked_pairs, pair_name
from fiberscope.model.residual import residualise
from fiberscope.model.topology import Topology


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
    topology : Topology
    constraints : Constraints
    law : Family
        The three parts of a model: which pairs are free, what is held, and how tables are weighed.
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
        self.constraints = held = Constraints.checked(row_sums, column_sums, n_edges)
        self.row_sums, self.column_sums, self.n_edges = *held.margins, held.n_edges
        self.shape = (self.row_sums.size, self.column_sums.size)
        self.total = int(self.row_sums.sum())

        self.observed = observed
        if observed is None:
            free = Topology.of_shape(self.shape, kind, row_labels, column_labels)
        elif (free := observed.topology).shape != self.shape:
            raise InputError(f"The observed network has shape {observed.shape}, not {self.shape}.")
        self.kind, self.row_labels, self.column_labels = free.kind, *free.sides.values()
        notes = observed.notes if observed else ()
        self.nodes = Network(self.kind, self.row_labels, self.column_labels, NO_EDGES, notes)
        self.fixed_cells = checked_pairs(fixed, self.nodes)
        self.topology = replace(free, self_loops=self_loops, fixed=self.fixed_cells)
        self.self_loops, self.loop_rule = bool(self_loops), self.topology.loop_rule

        self.law = Family.named(family, layers)
        self.family, self.layers = self.law.name, self.law.layers

        if fault := self._cell_fault(self.fixed_cells):
            raise InfeasibleError("The fixed pairs cannot be kept: ", fault)
        self.residual = residualise(held, self.topology)
        self.edge_range = edge_bounds(self.residual, self.law.ceiling, self.topology)
        if held.n_edges is not None:
            require_possible_edges(held.n_edges, *self.edge_range)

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
        held = kept_values(network, keep)
        if fault := _above_ceiling(network, network.edges, Family.named(family, layers)):
            raise InfeasibleError("In this network ", fault)
        loops = network.n_loops > 0 if self_loops is None else self_loops
        loops = loops if network.topology.is_one_mode else True
        pairs = checked_pairs(by_position(fixed, network), network)
        require_kept(network, pairs, loops)
        return cls(
            **held, family=family, layers=layers, self_loops=loops, fixed=pairs, observed=network
        )

    @property
    def description(self) -> Description:
        """The constructor's arguments for this model."""
        return Description(
            (name, self.fixed_cells if name == "fixed" else getattr(self, name))
            for name in field_names(type(self))
        )

    def replace(self, **changes: Any) -> Model:
        """Return a model with some of the constructor's arguments changed."""
        return type(self)(**self.description | changes)

    @property
    def fixed(self) -> dict[tuple[int, int], int]:
        """The count of each fixed pair, by position."""
        rows, columns, counts = (part.tolist() for part in self.fixed_cells)
        return dict(zip(zip(rows, columns, strict=True), counts, strict=True))

    @property
    def heaviest_possible(self) -> int:
        """The largest count that the margins leave room for."""
        return int(min(self.row_sums.max(), self.column_sums.max()))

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
        return (
            self.constraints.violation(network, self.topology)
            or broken_pair(network, self.fixed_cells)
            or self._cell_fault(network.edges)
        )

    def _cell_fault(self, cells: Edges) -> str | None:
        return _above_ceiling(self.nodes, cells, self.law) or self.topology.banned_loop(cells)

    def facts(self) -> dict[str, str]:
        """Return what defines the model as text, for display."""
        facts = {
            "Kind": self.kind,
            "Shape": "{:,} × {:,}".format(*self.shape),
            **self.constraints.facts(),
            "Law": str(self.law),
            "Loop rule": self.loop_rule,
        }
        if n_pairs := self.fixed_cells.weights.size:
            n_forbidden = int((self.fixed_cells.weights == 0).sum())
            facts["Pairs"] = f"{n_pairs - n_forbidden:,} fixed, {n_forbidden:,} forbidden"
        return facts

    def to_dict(self) -> dict[str, Any]:
        """Return the settings and a few figures for JSON, without the labels and the tables."""
        size = {name: getattr(self, name) for name in ("kind", "shape", "n_edges", "total")}
        return (
            size
            | self.description.settings
            | {
                "loop_rule": self.loop_rule,
                "n_fixed": self.fixed_cells.weights.size,
                "notes": self.nodes.notes,
            }
        )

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
    topology = replace(network.topology, self_loops=self_loops)
    if fault := broken_pair(network, fixed) or topology.banned_loop(network.edges):
        raise InputError("The observed network is impossible under this null model: ", fault)


def _above_ceiling(nodes: Network, cells: Edges, law: Family) -> Message | None:
    if cells.weights.max(initial=0) <= law.ceiling:
        return None
    row, column, count = (int(part[cells.weights.argmax()]) for part in cells)
    return Message(
        f"the pair {pair_name(nodes, row, column)} holds {count:,}, but {law} allows at most "
        f"{law.layers:,}. Use ",
        Remedy(layers=count),
        " or more, or the family ME or W.",
    )
