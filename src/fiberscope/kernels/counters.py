"""What became of a kernel's proposals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fiberscope.kernels.chain import Chain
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
    tilts : ndarray
        Each chain's θ.
    powers, swap_rates : ndarray
        If the chains are tempered: each rung's power β, from the model's own law to the hottest,
        and the share of swaps accepted between each rung and the next. Otherwise both are empty.
    round_trips : int
        Journeys of a replica from the hottest rung to the coldest and back.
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
    tilts: np.ndarray = field(default_factory=lambda: np.zeros(0))
    powers: np.ndarray = field(default_factory=lambda: np.zeros(0))
    swap_rates: np.ndarray = field(default_factory=lambda: np.zeros(0))
    round_trips: int = 0

    @classmethod
    def of(cls, chains: Sequence[Chain]) -> Counters:
        """Add up the chains' tallies. Moves are counted on the coldest rung alone."""
        records = np.array([chain.tally for chain in chains], dtype=TALLY)
        totals = {name: records[name].sum(axis=0).tolist() for name in TALLY.names or ()}
        local, auxiliary = (dict(zip(OUTCOMES, row, strict=True)) for row in totals.pop("outcomes"))
        totals["tilts"] = [chain.theta for chain in chains]
        if all(chain.is_tempered for chain in chains):
            pairs = np.array([chain.rungs[:-1] for chain in chains])
            totals |= {
                "powers": np.mean([chain.powers for chain in chains], axis=0).tolist(),
                "swap_rates": (pairs["swaps"].sum(0) / pairs["offers"].sum(0).clip(1)).tolist(),
                "round_trips": sum(int(chain.scan["round_trips"][0]) for chain in chains),
            }
        return cls.from_dict({"local": local, "auxiliary": auxiliary, **totals})

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Counters:
        """Undo `to_dict`."""
        arrays = {name: np.array(value) for name, value in saved.items() if isinstance(value, list)}
        return cls(**{**saved, **arrays})

    def to_dict(self) -> dict[str, Any]:
        """Return plain values for JSON."""
        return {
            name: value.tolist() if isinstance(value, np.ndarray) else value
            for name, value in vars(self).items()
        }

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
