"""What every network of a fiber shares: the strengths and, if it is held, the number of edges."""

from __future__ import annotations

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


@dataclass(frozen=True, eq=False)
class Constraints:
    """The held values, fixed pairs included. Moves keep the strengths; bridges may leave E."""

    row_sums: np.ndarray
    column_sums: np.ndarray
    n_edges: int | None

    @classmethod
    def checked(cls, row_sums: ArrayLike, column_sums: ArrayLike, n_edges: object) -> Constraints:
        """Validate a user's values."""
        rows, columns = _checked_margin(row_sums, "row"), _checked_margin(column_sums, "column")
        if rows.sum() != columns.sum():
            raise InfeasibleError(
                f"Rows sum to {rows.sum():,} but columns to {columns.sum():,}, so no "
                "table has these margins. Compute both from the same table."
            )
        held = None if n_edges is None else whole_number("n_edges", n_edges, 0, MAX_EDGES)
        return cls(rows, columns, held)

    @property
    def margins(self) -> tuple[np.ndarray, np.ndarray]:
        return self.row_sums, self.column_sums

    @property
    def holds_edges(self) -> bool:
        """Whether more than the strengths is held, so that a move can leave the fiber."""
        return self.n_edges is not None

    def distance(self, n_edges: Any) -> Any:
        """Return how far off the fiber a table is, given the right strengths and its edge count."""
        return abs(n_edges - (self.n_edges or 0)) * self.holds_edges

    def violation(self, network: Network, topology: Topology) -> str | None:
        """Say which value a network of the right shape does not have."""
        found = network.row_sums, network.column_sums
        for (side, labels), sums, wanted in zip(
            topology.sides.items(), found, self.margins, strict=True
        ):
            for k in np.flatnonzero(sums != wanted)[:1]:
                return f"{side} {labels[k]!r} sums to {sums[k]:,}, not {wanted[k]:,}."
        if self.distance(network.n_edges):
            return f"it has {network.n_edges:,} edges, not {self.n_edges:,}."
        return None

    def facts(self) -> dict[str, str]:
        """Return the held values as text, for display."""
        edges = f"{self.n_edges:,}" if self.holds_edges else "free"
        return {"Edges": edges, "Total": f"{self.row_sums.sum():,}"}

    def in_words(self, topology: Topology) -> str:
        """Complete "The null model keeps …"."""
        if self.holds_edges:
            return f"{topology.traits.strengths} and the number of edges ({self.n_edges:,})"
        return f"{topology.traits.strengths} but not the number of edges"


def kept_values(network: Network, keep: Sequence[str]) -> dict[str, Any]:
    """Return the arguments of a model that holds what `keep` names at this network's values."""
    kept = {keep} if isinstance(keep, str) else set(keep or ())
    if kept - {"edges"} != {"strengths"}:
        raise InputError(
            f"keep={keep!r} is not available. Use ('strengths', 'edges') or ('strengths',)."
        )
    n_edges = network.n_edges if "edges" in kept else None
    return {"row_sums": network.row_sums, "column_sums": network.column_sums, "n_edges": n_edges}


def _checked_margin(sums: ArrayLike, side: str) -> np.ndarray:
    listed = sums if isinstance(sums, np.ndarray) else np.array(sums, dtype=object)
    if listed.ndim != 1 or not listed.size:
        raise InputError(f"The {side} sums must be a flat list with at least one number.")
    return read_only(as_counts(listed, lambda k: f"The sum of {side} {k}", MAX_TOTAL))
