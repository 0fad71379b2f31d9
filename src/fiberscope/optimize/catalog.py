"""The attractors that a search has met, and how often it has met them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fiberscope.diagnostics import mixing
from fiberscope.diagnostics.attractors import (
    MAX_REPRESENTATIVES,
    SHARED_RATIO,
    Summary,
    distance_ratios,
)
from fiberscope.diagnostics.verdicts import Attractor
from fiberscope.model import NO_EDGES, Edges
from fiberscope.optimize.minimum import Minimum

MIN_ARRIVALS = 20
SATURATED_LEFTOVER = 0.05
KEPT_TABLES = 16


@dataclass(frozen=True)
class Basin(Attractor):
    """A line of the catalog.

    `occupancy` counts the independent walks that are there now, `chains` lists all that are, and
    `arrivals` counts the independent walks that ever came. While fewer than two are there, R̂ is
    that of the last two to have been.
    """

    arrivals: int = 0


class Arrival(NamedTuple):
    """A walk at rest. Walks cloned from one another share a lineage."""

    lineage: int
    home: Minimum
    energies: np.ndarray
    summary: Summary


@dataclass
class _Entry:
    minimum: Minimum
    representative: Summary
    arrivals: int = 0
    series: dict[int, np.ndarray] = field(default_factory=dict)  # by lineage, the latest last
    walks: tuple[int, ...] = ()
    occupancy: int = 0


class Catalog:
    """Places walks on attractors. Labels stay put, and only the deepest entries are kept."""

    def __init__(self) -> None:
        self.arrivals = 0
        self._entries: dict[int, _Entry] = {}
        self._met: dict[int, set[int]] = {}  # the labels at which each living lineage has arrived
        self.n_found = self._forgotten_singletons = 0

    def place(self, arrivals: Sequence[Arrival]) -> list[int]:
        """Return the label of each walk, and make them the catalog's only occupants."""
        self._met = {v.lineage: self._met.get(v.lineage, set()) for v in arrivals}
        labels = [self._admit(arrival) for arrival in arrivals]
        for label, entry in self._entries.items():
            entry.walks = tuple(k for k, own in enumerate(labels) if own == label)
            # Of several clones the deepest is written last, and speaks for them all.
            for k in sorted(entry.walks, key=lambda k: -arrivals[k].home.energy):
                entry.series.pop(arrivals[k].lineage, None)
                entry.series[arrivals[k].lineage] = arrivals[k].energies
            entry.occupancy = len({arrivals[k].lineage for k in entry.walks})
            witnesses = max(entry.occupancy, mixing.CERTIFY_CHAINS)
            entry.series = dict(list(entry.series.items())[-witnesses:])
        self._trim()
        return labels

    def basins(self) -> list[Basin]:
        """Return the catalog, deepest first. Depths that differ by rounding are made equal."""
        basins, depth = [], None
        for label, entry in self._by_depth():
            if depth is None or depth.is_below(entry.minimum):
                depth = entry.minimum
            rhat = mixing.occupant_rhat(entry.series.values())
            basins.append(
                Basin(depth.energy, entry.occupancy, rhat, label, entry.walks, entry.arrivals)
            )
        return mixing.by_depth(basins)

    def tables(self) -> dict[int, Edges]:
        """Return the best residual table of each of the deepest attractors."""
        tables = {label: entry.minimum.table for label, entry in self._by_depth()}
        return {label: table for label, table in tables.items() if table is not NO_EDGES}

    @property
    def singletons(self) -> int:
        """The attractors at which only one walk has ever arrived."""
        return self._forgotten_singletons + sum(e.arrivals == 1 for e in self._entries.values())

    @property
    def leftover_mass(self) -> float | None:
        """Good's (1953) estimate of the chance that the next arrival is at a new attractor."""
        return self.singletons / self.arrivals if self.arrivals >= MIN_ARRIVALS else None

    def _admit(self, arrival: Arrival) -> int:
        label = self._recognise(arrival)
        if label is None:
            label, self.n_found = self.n_found, self.n_found + 1
            self._entries[label] = _Entry(arrival.home, arrival.summary)
        entry = self._entries[label]
        entry.minimum = entry.minimum.merge(arrival.home)
        if label not in self._met[arrival.lineage]:
            self._met[arrival.lineage].add(label)
            entry.arrivals += 1
            self.arrivals += 1
        return label

    def _recognise(self, arrival: Arrival) -> int | None:
        """Know an attractor by a table at its minimum, or else by the supports around it."""
        for label, entry in self._entries.items():
            if not entry.minimum.hashes.isdisjoint(arrival.home.hashes):
                return label
        known = [entry.representative for entry in self._entries.values()]
        ratios = distance_ratios(arrival.summary, known)
        if known and ratios.min() < SHARED_RATIO:
            return list(self._entries)[ratios.argmin()]
        return None

    def _by_depth(self) -> list[tuple[int, _Entry]]:
        return sorted(self._entries.items(), key=lambda item: item[1].minimum.energy)

    def _trim(self) -> None:
        for rank, (label, entry) in enumerate(self._by_depth()):
            if rank >= KEPT_TABLES:
                entry.minimum = entry.minimum._replace(table=NO_EDGES)
            if rank >= MAX_REPRESENTATIVES and not entry.walks:
                self._forgotten_singletons += self._entries.pop(label).arrivals == 1
