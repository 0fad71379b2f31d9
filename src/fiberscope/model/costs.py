"""What an event costs on each pair of nodes. A law with costs weighs it by exp(−γ·cost)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fiberscope.errors import InputError, LimitError, Remedy, listed
from fiberscope.limits import MAX_COST, MAX_DENSE_CELLS, require_at_most
from fiberscope.model.counts import read_only
from fiberscope.model.network import Network
from fiberscope.model.pairs import pair_name
from fiberscope.model.topology import Topology

EARTH_RADIUS = 6371.0088  # the mean, in km


@dataclass(frozen=True, eq=False)
class Costs:
    """A table of costs, or else points between which distances are worked out when needed.

    Attributes
    ----------
    row_points, column_points : ndarray
        Of shape (nodes, 3). On a sphere they lie at `radius` from the origin.
    radius : float
        0 in the plane.
    """

    table: np.ndarray | None
    row_points: np.ndarray
    column_points: np.ndarray
    radius: float = 0.0

    @classmethod
    def of(
        cls, table: np.ndarray | None, coordinates: np.ndarray | None, great_circle: bool, rows: int
    ) -> Costs | None:
        """Return the costs that a checked table or checked coordinates give, if either is there."""
        if coordinates is None:
            return None if table is None else cls(table, *np.zeros((2, 0, 3)))
        points = np.pad(coordinates, [(0, 0), (0, 3 - coordinates.shape[1])])
        if great_circle:
            lat, lon = np.radians(coordinates).T
            points = np.stack(
                [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], 1
            )
            points *= EARTH_RADIUS
        columns = points[rows:] if len(points) > rows else points
        return cls(None, points[:rows], columns, EARTH_RADIUS * great_circle)

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the cost of one event in each of the cells at these positions."""
        if self.table is not None:
            return self.table[rows, columns]
        chords = np.linalg.norm(self.row_points[rows] - self.column_points[columns], axis=-1)
        if not self.radius:
            return chords
        return 2 * self.radius * np.arcsin(np.minimum(chords / (2 * self.radius), 1))

    def total(self, network: Network) -> float:
        rows, columns, weights = network.edges
        return float(self.at(rows, columns) @ weights)

    def mean(self, network: Network) -> float:
        """Return the mean cost of a network's events."""
        return self.total(network) / max(network.total, 1)

    @property
    def largest(self) -> float:
        """No cost is larger than this."""
        if self.table is not None:
            return float(self.table.max())
        points = np.vstack([self.row_points, self.column_points])
        return float(np.linalg.norm(np.ptp(points, axis=0))) * (np.pi / 2 if self.radius else 1)

    def __str__(self) -> str:
        if self.table is not None:
            return "the given cost"
        return "great-circle distance in km" if self.radius else "straight-line distance"


def checked_costs(cost: Any, topology: Topology, needed: list[np.ndarray]) -> np.ndarray:
    """Validate a table of costs. Only cells that can never hold an event may lack one.

    `needed` marks the rows and the columns that have any strength.
    """
    require_at_most(
        math.prod(topology.shape), MAX_DENSE_CELLS, "costs", "Give coordinates instead."
    )
    table = _numbers(cost, "The costs")
    if table.shape != topology.shape:
        raise InputError(
            f"The costs have shape {table.shape}, but the network has {topology.shape}. Give one "
            "for each pair, or a labelled table, whose rows and columns are matched by name."
        )

    def refuse(faulty: np.ndarray, complaint: str, error: type[InputError] = InputError) -> None:
        if faulty.any():
            row, column = np.unravel_index(faulty.argmax(), faulty.shape)
            others = int(faulty.sum()) // (1 + topology.is_symmetric) - 1
            raise error(
                f"The cost of {pair_name(topology, int(row), int(column))} "
                + complaint.format(table[row, column])
                + (f" The same holds for {others:,} more." if others > 0 else "")
            )

    if topology.is_symmetric:
        has_one_triangle = not (np.triu(table, 1) > 0).any() or not (np.tril(table, -1) > 0).any()
        is_absent = np.isnan(table) | (has_one_triangle & (table == 0) & ~np.isnan(table.T))
        table = np.where(is_absent, table.T, table)
        refuse(
            ~np.isclose(table, table.T, rtol=1e-6, atol=0, equal_nan=True),
            "differs from that of the reverse pair, but an undirected pair has one cost. Average "
            "the two.",
        )
        table = (table + table.T) / 2
    is_unused = ~np.outer(*needed)
    is_unused[topology.pairs(topology.blocked_cells())] = True
    is_unused[topology.fixed.select(topology.fixed.weights > 0)[:2]] = False
    is_unused = np.triu(is_unused) | np.triu(is_unused).T if topology.is_symmetric else is_unused
    table[is_unused & ~(np.abs(table) <= MAX_COST)] = 0
    refuse(np.isnan(table), "is missing. Give it a cost, or forbid the pair.")
    refuse(table < 0, "is {:g}, but costs cannot be negative. Add a constant to them all.")
    beyond = f"is {{:g}}, past the limit of {MAX_COST:,}. Forbid the pair instead."
    refuse(table > MAX_COST, beyond, LimitError)
    return read_only(table)


def checked_coordinates(coordinates: Any, great_circle: bool, topology: Topology) -> np.ndarray:
    """Validate two or three numbers for each node, in the order of `Topology.node_sets`."""
    labels = [label for side in topology.node_sets.values() for label in side]
    points = _numbers(coordinates, "The coordinates")
    if points.shape not in [(len(labels), 2), (len(labels), 2 if great_circle else 3)]:
        order = "" if topology.is_one_mode else ", the rows first and then the columns"
        raise InputError(
            f"The coordinates have shape {points.shape}. Give two numbers for each of the "
            f"{len(labels):,} nodes{order}; or a table with the columns node,x,y or node,lat,lon."
        )
    most = np.array([90, 360] if great_circle else [MAX_COST] * points.shape[1])
    beyond = f"Coordinates must lie within ±{most[0]:g} and ±{most[1]:g}, but not those of {{}}."
    for faulty, complaint in (
        (np.isnan(points), "Coordinates are missing for {}. Give them, or leave those nodes out."),
        (np.abs(points) > most, beyond + " Check which column is which."),
    ):
        if faulty.any():
            nodes = [labels[k] for k in np.flatnonzero(faulty.any(axis=1))]
            raise InputError(complaint.replace("{}", listed(nodes, 5)))
    return read_only(points)


def checked_gamma(gamma: object, costs: Costs | None, can_fit: bool) -> float | None:
    """Return γ, or None if it is to be fitted or there are no costs."""
    if costs is None and gamma is not None:
        raise InputError(
            "gamma weighs costs, but there are none. Give ",
            Remedy(cost=...),
            " or ",
            Remedy(coordinates=...),
            ".",
        )
    if costs is None or (gamma is None and can_fit):
        return None
    if gamma is None:
        raise InputError(
            "γ can be fitted only to an observed network that the model allows. Give ",
            Remedy(gamma=...),
            ".",
        )
    value = _numbers(gamma, "gamma")
    if isinstance(gamma, bool | str) or value.ndim or not abs(value) * costs.largest <= MAX_COST:
        raise InputError(f"gamma must be one finite number, such as 0.3, not {gamma!r:.40}.")
    return float(value)


def _numbers(values: Any, name: str) -> np.ndarray:
    try:
        return np.ma.filled(np.ma.array(values, float, copy=True), np.nan).copy(order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be given as numbers ({error!s:.80}).") from None
