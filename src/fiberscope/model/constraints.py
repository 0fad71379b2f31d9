"""What every network of a fiber shares: the strengths, and perhaps E or the degrees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fiberscope.errors import InfeasibleError, InputError
from fiberscope.limits import MAX_EDGES, MAX_TOTAL, whole_number
from fiberscope.model.counts import as_counts, read_only
from fiberscope.model.network import Network
from fiberscope.model.topology import Topology

Margins = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Constraints:
    """The held values, fixed pairs included. Moves keep the strengths; bridges may leave the rest.

    Attributes
    ----------
    margins, degrees
        By row and by column. Held degrees hold E too.
    """

    margins: Margins
    n_edges: int | None
    degrees: Margins | None = None

    @classmethod
    def checked(
        cls, margins: Margins, n_edges: object, degrees: tuple[Any, Any], topology: Topology
    ) -> Constraints:
        """Validate a user's values, given margins from `checked_margins`."""
        _require_balance(margins, "strengths", topology)
        held = None if n_edges is None else whole_number("n_edges", n_edges, 0, MAX_EDGES)
        if all(side is None for side in degrees):
            return cls(margins, held)
        counts = checked_margins(*degrees, "degree", topology.is_symmetric)
        if (shape := (counts[0].size, counts[1].size)) != topology.shape:
            raise InputError(f"The degrees have lengths {shape}, but the sums {topology.shape}.")
        _require_balance(counts, "degrees", topology)
        implied = int(counts[0].sum()) // (1 + topology.is_symmetric)
        if held not in (None, implied):
            raise InfeasibleError(
                f"These degrees make {implied:,} edges, not {held:,}. Leave n_edges out."
            )
        return cls(margins, whole_number("n_edges", implied, 0, MAX_EDGES), counts)

    @property
    def holds_edges(self) -> bool:
        """Whether more than the strengths is held, so that a move can leave the fiber."""
        return self.n_edges is not None

    @property
    def holds_degrees(self) -> bool:
        return self.degrees is not None

    def distance(self, n_edges: Any) -> Any:
        """Return how far a table's edge count is from the one that is held."""
        return abs(n_edges - (self.n_edges or 0)) * self.holds_edges

    def violation(self, network: Network, topology: Topology) -> str | None:
        """Say which value a network of the right shape does not have."""
        held = {"sums to": (topology.margins(network.edges), self.margins)}
        if self.degrees is not None:
            held["has degree"] = topology.degrees(network.edges), self.degrees
        for has, values in held.items():
            sides = topology.margin_names, topology.sides.values()
            for side, labels, found, wanted in zip(*sides, *values, strict=True):
                for k in np.flatnonzero(found != wanted)[:1]:
                    return f"{side} {labels[k]!r} {has} {found[k]:,}, not {wanted[k]:,}."
        if self.distance(network.n_edges):
            return f"it has {network.n_edges:,} edges, not {self.n_edges:,}."
        return None

    def in_words(self, topology: Topology) -> str:
        """Complete "The null model keeps …"."""
        if self.holds_degrees:
            return f"{topology.traits.strengths} and {topology.traits.degrees}"
        if self.holds_edges:
            return f"{topology.traits.strengths} and the number of edges ({self.n_edges:,})"
        return f"{topology.traits.strengths} but not the number of edges"


def kept_values(network: Network, keep: Sequence[str]) -> dict[str, Any]:
    """Return the arguments of a model that holds what `keep` names at this network's values."""
    kept = {keep} if isinstance(keep, str) else set(keep or ())
    if kept - {"edges", "degrees"} != {"strengths"}:
        raise InputError(
            f"keep={keep!r} is not available. Use ('strengths', 'edges'), ('strengths', 'degrees') "
            "or ('strengths',)."
        )
    names = ["row_sums", "column_sums"]
    names += ["n_edges"] * ("edges" in kept) + ["row_degrees", "column_degrees"] * (
        "degrees" in kept
    )
    return {name: getattr(network, name) for name in names}


def checked_margins(rows: Any, columns: Any, what: str, is_symmetric: bool) -> Margins:
    """Validate the sum, or the degree, of each row and each column."""
    columns = rows if columns is None and is_symmetric else columns
    return _checked_margin(rows, "row", what), _checked_margin(columns, "column", what)


def _checked_margin(values: ArrayLike, side: str, what: str) -> np.ndarray:
    listed = values if isinstance(values, np.ndarray) else np.array(values, dtype=object)
    if listed.ndim != 1 or not listed.size:
        raise InputError(f"The {side} {what}s must be a flat list with at least one number.")
    return read_only(as_counts(listed, lambda k: f"The {what} of {side} {k}", MAX_TOTAL))


def _require_balance(margins: Margins, what: str, topology: Topology) -> None:
    rows, columns = margins
    if topology.is_symmetric and not np.array_equal(rows, columns):
        raise InputError(f"An undirected model has one list of {what}. Give it once.")
    if topology.is_symmetric and rows.sum() % 2:
        raise InfeasibleError(
            f"The {what} add up to {rows.sum():,}, but every pair counts at both its ends, so "
            "their sum must be even."
        )
    if rows.sum() != columns.sum():
        raise InfeasibleError(
            f"Rows sum to {rows.sum():,} but columns to {columns.sum():,}, so no table has these "
            f"{'margins' if what == 'strengths' else what}. Compute both from the same table."
        )
