"""A fiber of networks, and the law on it."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fiberscope.display import facts_card
from fiberscope.errors import InfeasibleError, InputError, Message, Remedy
from fiberscope.lazy import higher_layer
from fiberscope.model.constraints import Constraints, checked_margins, kept_values
from fiberscope.model.costs import Costs, checked_coordinates, checked_costs, checked_gamma
from fiberscope.model.description import Description, field_names
from fiberscope.model.edges import NO_EDGES, Edges
from fiberscope.model.families import Family
from fiberscope.model.feasibility import edge_bounds, require_possible_edges
from fiberscope.model.network import Network
from fiberscope.model.pairs import Pairs, broken_pair, by_position, checked_pairs, pair_name
from fiberscope.model.residual import residualise
from fiberscope.model.topology import KINDS, Topology, checked_kind


class Model:
    """All count networks with given strengths, and perhaps edge count or degrees, under a law.

    Parameters
    ----------
    row_sums, column_sums : sequence of int
        Out- and in-strengths, fixed pairs included. An undirected model needs only the first.
    n_edges : int or None
        The exact number of non-zero cells, fixed pairs included. None leaves it free.
    family : {"ME", "B", "W"}
    layers : int
        M, for the families B and W.
    self_loops : bool
        Whether the diagonal of a directed or undirected network may hold counts.
    fixed : mapping, optional
        A count for each fixed (row, column) position; 0 forbids the pair.
    kind : {"directed", "bipartite", "undirected"}, optional
        By default a square table is directed.
    row_degrees, column_degrees : sequence of int, optional
        The exact number of edges of each row and each column, fixed pairs included.
    cost : array, optional
        The cost of one event in each cell.
    coordinates : array, optional
        x, y and perhaps z for each node, a bipartite model's rows first. Distance is the cost.
    great_circle : bool
        Whether the coordinates are latitude and longitude. Distances are then in km.
    gamma : float, optional
        γ: each event is weighed by exp(−γ·cost). None fits it to the observed mean cost, and a
        run's own model has the value that was used.

    Attributes
    ----------
    topology : Topology
    constraints : Constraints
    law : Family
        The three parts of a model: which pairs are free, what is held, and how tables are weighed.
    costs : Costs or None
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
        column_sums: ArrayLike | None = None,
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
        row_degrees: ArrayLike | None = None,
        column_degrees: ArrayLike | None = None,
        cost: ArrayLike | None = None,
        coordinates: ArrayLike | None = None,
        great_circle: bool = False,
        gamma: float | None = None,
    ) -> None:
        traits = KINDS[checked_kind(observed.kind if observed else kind or "directed")]
        margins = checked_margins(row_sums, column_sums, "sum", traits.is_symmetric)
        self.row_sums, self.column_sums = margins
        self.shape = (self.row_sums.size, self.column_sums.size)
        self.total = int(self.row_sums.sum()) // (1 + traits.is_symmetric)

        self.observed = observed
        if observed is None:
            free = Topology.of_shape(self.shape, kind, row_labels, column_labels)
        elif (free := observed.topology).shape != self.shape:
            raise InputError(f"The observed network has shape {observed.shape}, not {self.shape}.")
        self.kind, self.row_labels, self.column_labels = free.kind, *free.sides.values()
        held = Constraints.checked(margins, n_edges, (row_degrees, column_degrees), free)
        self.constraints, self.n_edges = held, held.n_edges
        self.row_degrees = held.degrees[0] if held.degrees else None
        self.column_degrees = held.degrees[1] if held.degrees else None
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

        if cost is not None and coordinates is not None:
            raise InputError(
                "Give ", Remedy(cost=...), " or ", Remedy(coordinates=...), ", not both."
            )
        self.cost = self.coordinates = None
        self.great_circle = bool(great_circle) and coordinates is not None
        if cost is not None:
            self.cost = checked_costs(cost, self.topology, [sums > 0 for sums in margins])
        if coordinates is not None:
            self.coordinates = checked_coordinates(coordinates, self.great_circle, self.topology)
        self.costs = Costs.of(self.cost, self.coordinates, self.great_circle, self.shape[0])
        can_fit = self.costs is not None and observed is not None and not self.violation(observed)
        self.gamma = checked_gamma(gamma, self.costs, can_fit)

    @classmethod
    def from_network(
        cls,
        network: Network,
        family: str = "ME",
        layers: int = 1,
        self_loops: bool | None = None,
        fixed: Pairs | None = None,
        keep: Sequence[str] = ("strengths", "edges"),
        *,
        cost: Any = None,
        coordinates: Any = None,
        gamma: float | None = None,
    ) -> Model:
        """Return the model that keeps this network's strengths and, by default, its edge count.

        `keep` may also be ("strengths", "degrees") or ("strengths",). `fixed` is keyed by labels.
        With `self_loops=None`, a network may have loops only if it has one already. Rules that the
        network itself breaks are refused, since its strengths would then include events that no
        draw can place where they were seen.

        `cost` and `coordinates` may be arrays in the network's order, labelled tables or files;
        see `read_costs` and `read_coordinates`.

        Parameters
        ----------
        network : Network
        family : {"ME", "W", "B"}
            The law.
        layers : int
            M, for the laws W and B.
        self_loops : bool, optional
            Whether a node may have an edge to itself.
        fixed : mapping, optional
            A count for each (row, column); 0 forbids the pair.
        keep : tuple of str
            What every draw shares with the network.
        cost, coordinates : array, table or file, optional
            Either makes costly or distant pairs less likely.
        gamma : float, optional
            Each event is weighed by exp(−γ·cost). By default γ is fitted to the mean cost.

        Examples
        --------
        >>> import fiberscope as fs
        >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
        >>> fs.Model.from_network(web, family="W").n_edges
        7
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
        law: dict[str, Any] = {"family": family, "layers": layers, "gamma": gamma}
        costs = _costs_by_position(cost, coordinates, network)
        return cls(**held, **law, **costs, self_loops=loops, fixed=pairs, observed=network)

    @property
    def description(self) -> Description:
        """The constructor's arguments for this model."""
        return Description(
            (name, self.fixed_cells if name == "fixed" else getattr(self, name))
            for name in field_names(type(self))
        )

    def replace(self, **changes: Any) -> Model:
        """Return a model with some of the constructor's arguments changed.

        Parameters
        ----------
        **changes
            Arguments of `Model`.

        Examples
        --------
        >>> import fiberscope as fs
        >>> model = fs.Model([2, 2], [2, 2], n_edges=2)
        >>> model.replace(n_edges=4).n_edges
        4
        """
        return type(self)(**self.description | changes)

    @property
    def needs_gamma(self) -> bool:
        """Whether γ is still to be fitted."""
        return self.costs is not None and self.gamma is None

    @property
    def is_uniform(self) -> bool:
        """Whether all networks of the fiber are equally likely."""
        return self.law.is_uniform and (self.costs is None or self.gamma == 0)

    @property
    def loop_slope(self) -> float:
        """The energy of an event on a self-loop. Under ME its two ends can change places."""
        return math.log(2) * (self.topology.is_symmetric and self.family == "ME")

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
        """Return minus the log of a network's weight: the lower, the more probable it is.

        Parameters
        ----------
        network : Network

        Examples
        --------
        >>> import fiberscope as fs
        >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
        >>> round(fs.Model.from_network(web).energy(web), 2)
        10.45
        """
        edges = network.edges
        energy = self.law.energy(edges.weights)
        energy += self.loop_slope * int(edges.weights[edges.rows == edges.columns].sum())
        return energy + (self.gamma * self.costs.total(network) if self.costs and self.gamma else 0)

    def restore(self, free: Edges) -> Network:
        """Return a table of the residual problem as a network, with the fixed pairs."""
        return self.nodes.with_edges(self.residual.restore(free))

    def member(self, table: Any) -> Network:
        """Return a Network or a matrix as a network of this fiber, or say why it is none."""
        from scipy.sparse import coo_array

        # Labels say which row is which, if they are the model's; other matrices go by position.
        labelled = isinstance(table, Network) or hasattr(table, "columns")
        if not isinstance(table, Network):
            table = Network.from_matrix(table, "bipartite")
        rows, columns, weights = table.topology.as_matrix(table.edges)
        sides = (table.row_labels, self.row_labels), (table.column_labels, self.column_labels)
        if labelled and all(set(given) == set(own) for given, own in sides):
            row_of, column_of = ({label: k for k, label in enumerate(own)} for _, own in sides)
            rows = np.array([row_of[label] for label in table.row_labels])[rows]
            columns = np.array([column_of[label] for label in table.column_labels])[columns]
        if table.shape == self.shape:
            matrix = coo_array((weights, (rows, columns)), self.shape)
            table = self.nodes.with_edges(Network.from_matrix(matrix, self.kind).edges)
        if fault := self.violation(table):
            raise InputError("That table is not in the model's fiber: ", fault)
        return table

    def violation(self, network: Network) -> str | None:
        """Say which constraint a network breaks, or return None if it is in the fiber.

        Parameters
        ----------
        network : Network

        Examples
        --------
        >>> import fiberscope as fs
        >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
        >>> fs.Model.from_network(web).violation(web) is None
        True
        """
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
            "Edges": "free" if self.n_edges is None else f"{self.n_edges:,}",
            **({"Degrees": "held"} if self.constraints.holds_degrees else {}),
            "Total": f"{self.total:,}",
            "Law": str(self.law),
            "Loop rule": self.loop_rule,
        }
        if self.costs:
            gamma = "to be fitted" if self.gamma is None else f"= {self.gamma:.4g}"
            facts["Cost"] = f"{self.costs}, with γ {gamma}"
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


def _costs_by_position(cost: Any, coordinates: Any, network: Network) -> dict[str, Any]:
    """Return a model's arguments for costs. Files and labelled tables go through the reader."""

    def is_labelled(source: Any) -> bool:
        return (
            isinstance(source, str | PathLike) or hasattr(source, "read") or hasattr(source, "iloc")
        )

    great_circle = False
    if is_labelled(cost):
        cost = higher_layer("io").read_costs(cost, network)
    if is_labelled(coordinates):
        coordinates = higher_layer("io").read_coordinates(coordinates, network)
        great_circle = "lat" in coordinates.columns
    return {"cost": cost, "coordinates": coordinates, "great_circle": great_circle}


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
