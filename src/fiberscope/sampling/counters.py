"""What became of a kernel's proposals."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fiberscope.kernels.state import DISTANCE_REACH, OUTCOMES, TALLY


@dataclass(frozen=True, eq=False)
class Counters:
    """Counts over all chains.

    Attributes
    ----------
    local, auxiliary : dict
        In-fiber moves and bridge substeps by outcome: "accepted", "rejected", "invalid" (no
        rectangle, or a forbidden or full cell) and "vetoed" (it would have changed E).
    attempts, departures, returns, returns_changed, timeouts : int
        Bridges that were tried, that left the fiber, that came back, that came back to a different
        table, and that were undone.
    path_lengths : ndarray
        Returned bridges by number of substeps; the last entry holds all longer ones.
    distances : ndarray
        Substeps by E − E_target, for the values in `offsets`; the two ends hold all beyond them.
    """

    local: dict[str, int]
    auxiliary: dict[str, int]
    attempts: int
    departures: int
    returns: int
    returns_changed: int
    timeouts: int
    path_substeps: int
    path_lengths: np.ndarray
    distances: np.ndarray

    @classmethod
    def of(cls, tallies: Iterable[Any]) -> "Counters":
        """Add up the walkers' tallies."""
        records = np.array(list(tallies), dtype=TALLY)
        totals = {name: records[name].sum(axis=0).tolist() for name in TALLY.names or ()}
        local, auxiliary = (dict(zip(OUTCOMES, row, strict=True)) for row in totals.pop("outcomes"))
        return cls.from_dict({"local": local, "auxiliary": auxiliary, **totals})

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Counters":
        """Undo `to_dict`."""
        arrays = {name: np.array(saved[name]) for name in ("path_lengths", "distances")}
        return cls(**{**saved, **arrays})

    def to_dict(self) -> dict[str, Any]:
        """Return plain values for JSON."""
        arrays = {"path_lengths": self.path_lengths.tolist(), "distances": self.distances.tolist()}
        return vars(self) | arrays

    @property
    def offsets(self) -> np.ndarray:
        return np.arange(-DISTANCE_REACH, DISTANCE_REACH + 1)

    @property
    def substeps(self) -> int:
        return int(self.distances.sum())

    @property
    def on_fiber(self) -> float:
        """The share of substeps that ended on the fiber."""
        return _share(self.distances[DISTANCE_REACH], self.substeps)

    @property
    def return_rate(self) -> float:
        """The share of departures that came back."""
        return _share(self.returns, self.returns + self.timeouts)

    @property
    def mean_path_length(self) -> float:
        return _share(self.path_substeps, self.returns)


def _share(part: int, whole: int) -> float:
    return float(part / whole) if whole else float("nan")
