"""What a search has found: the snapshots of a live one, and the result of a finished one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from fiberscope import __version__
from fiberscope.diagnostics.verdicts import CONSTANT_ENERGY, ONE_NETWORK, Verdicts
from fiberscope.display import facts_card
from fiberscope.errors import InputError
from fiberscope.model import Edges, Model, Network
from fiberscope.optimize.catalog import KEPT_TABLES, MIN_ARRIVALS, SATURATED_LEFTOVER, Basin
from fiberscope.optimize.minimum import MAX_HASHES
from fiberscope.optimize.steering import Dismissal, Role
from fiberscope.sampling.snapshot import Status

if TYPE_CHECKING:
    import pandas as pd

Phase = Literal["compiling", "starting", "cooling", "resting"]
Stop = Literal["dominant", "budget", "constant", "forced"]
UNPLACED = -1

_REASONS = {
    "dominant": "The search stopped because one attractor is dominant and new ones have become "
    "rare.",
    "budget": "The search stopped after the last epoch that its budget has room for.",
    "constant": CONSTANT_ENERGY,
    "forced": ONE_NETWORK,
}
_DOUBTS = {
    "dominant": " That is evidence, not proof: a more probable network may exist.",
    "budget": " A more probable network may exist, and a larger budget may find it.",
}


class Event(NamedTuple):
    """An explorer was sent away from an attractor, at the end of epoch `time`."""

    time: int
    walk: int
    kind: Dismissal
    attractor: int
    energy: float


class Trace(NamedTuple):
    """One walk's recent points. Time is in epochs, since walks differ in their steps."""

    time: np.ndarray
    energy: np.ndarray
    power: np.ndarray
    attractor: np.ndarray  # UNPLACED while it cools


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Findings:
    """What is known so far. `best`, `energy` and `traces` move with every round, the rest by epoch.

    Attributes
    ----------
    best, energy
        The most probable network seen, and its energy.
    gamma : float or None
        With costs: the γ in the energy, given or fitted.
    ties : int
        Distinct tables seen at the lowest energy, counted up to 256.
    arrivals, n_attractors : int
        Independent arrivals, and the attractors that they found.
    leftover_mass : float or None
        The estimated chance that another arrival finds a new attractor; None before 20 arrivals.
    events : tuple of Event
        The last 512.
    substeps : int
        Proposals made by all walks together, which is what `budget` limits.
    stopped : "dominant", "budget", "constant", "forced" or None
    """

    best: Network | None = None
    energy: float = math.inf
    gamma: float | None = None
    ties: int = 0
    verdicts: Verdicts | None = None
    arrivals: int = 0
    n_attractors: int = 0
    leftover_mass: float | None = None
    roles: tuple[Role, ...] = ()
    events: tuple[Event, ...] = ()
    traces: tuple[Trace, ...] = ()
    epochs: int = 0
    substeps: int = 0
    stopped: Stop | None = None

    @property
    def attractors(self) -> tuple[Basin, ...]:
        """The catalog, deepest first."""
        listed = self.verdicts.attractors if self.verdicts else ()
        return tuple(basin for basin in listed if isinstance(basin, Basin))

    @property
    def saturation(self) -> float | None:
        """The estimated share of arrivals that the catalog already covers."""
        return None if self.leftover_mass is None else 1 - self.leftover_mass

    @property
    def saturated(self) -> bool:
        return self.leftover_mass is not None and self.leftover_mass <= SATURATED_LEFTOVER

    @property
    def sentence(self) -> str:
        """Why the search stopped, and what that leaves open."""
        return self.reason + _DOUBTS.get(self.stopped or "", "")

    @property
    def reason(self) -> str:
        """Why the search stopped, in words."""
        if self.stopped is None:
            return "The search has not finished."
        if self.ties > 1:
            tie = f"At least {self.ties} different networks share the lowest energy seen."
            return f"{tie} {_REASONS[self.stopped]}"
        return _REASONS[self.stopped]

    def catalog(self) -> pd.DataFrame:
        """Return the attractors as a table, deepest first."""
        import pandas as pd

        rows = [
            (a.label, a.energy, a.occupancy, a.occupant_rhat, a.arrivals) for a in self.attractors
        ]
        columns = ["attractor", "depth", "occupants", "rhat", "arrivals"]
        return pd.DataFrame(rows, columns=columns).set_index("attractor")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SearchSnapshot(Findings):
    """One moment of a `Searcher`: immutable, and bounded however long it runs.

    While `rounds` stays the same, so does everything but `status` and `phase`. `progress` is the
    spent share of the budget, and `steps` the mean substeps of a walk.
    """

    status: Status
    phase: Phase
    error: BaseException | None = None
    rounds: int = 0
    progress: float | None = None
    steps: int = 0

    def __repr__(self) -> str:
        return f"<SearchSnapshot: {self.status}, {self.phase}, lowest energy {self.energy:,.4f}>"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SearchResult(Findings):
    """What `search` returns: the `Findings` at its end, and what it was asked."""

    best: Network
    verdicts: Verdicts
    model: Model
    seed: int
    walks: int
    budget: int
    hottest: float
    _tables: Mapping[int, Edges]
    version: str = field(default=__version__)

    def network(self, label: int) -> Network:
        """Return the best network of one of the deepest attractors."""
        if label not in self._tables:
            raise InputError(
                f"No network is kept for attractor {label!r}. The {KEPT_TABLES} deepest have one: "
                f"choose from {list(self._tables)}."
            )
        return self.model.restore(self._tables[label])

    @property
    def mean_costs(self) -> dict[str, float]:
        """The mean cost of the best network and of the observed one, if the model has costs."""
        costs, networks = self.model.costs, {"best": self.best, "observed": self.model.observed}
        return {name: costs.mean(each) for name, each in networks.items() if costs and each}

    def facts(self) -> dict[str, str]:
        """Return the model's and the search's main figures as text, for display."""
        leftover = f"not known before {MIN_ARRIVALS} arrivals"
        if self.leftover_mass is not None:
            leftover = f"{self.leftover_mass:.1%}{' (saturated)' * self.saturated}"
        facts = {"Lowest energy seen": f"{self.energy:,.4f}"}
        if mean_costs := self.mean_costs:
            facts["Mean cost"] = ", ".join(f"{v:,.5g} {name}" for name, v in mean_costs.items())
        if self.epochs:
            facts |= {
                "Networks seen with it": f"{self.ties}{' or more' * (self.ties == MAX_HASHES)}",
                "Attractors": f"{self.n_attractors:,}, from {self.arrivals:,} arrivals",
                "Leftover mass": leftover,
                "Substeps": f"{self.substeps:,} by {self.walks} walks; budget {self.budget:,}",
            }
        return self.model.facts() | facts | {"Seed": str(self.seed)}

    def to_dict(self) -> dict[str, Any]:
        """Return everything but the networks and the traces, as plain values for strict JSON."""
        names = ["version", "seed", "walks", "budget", "hottest", "energy", "ties", "stopped"]
        names += ["sentence", "epochs", "substeps", "arrivals", "n_attractors", "leftover_mass"]
        names += ["gamma", "mean_costs"]
        verdicts = self.verdicts.to_dict()
        return {name: getattr(self, name) for name in [*names, "saturation", "saturated"]} | {
            "model": self.model.to_dict(),
            "attractors": verdicts["attractors"],
            "verdicts": verdicts,
            "roles": list(self.roles),
            "events": [event._asdict() for event in self.events],
        }

    def __repr__(self) -> str:
        return (
            f"<SearchResult: lowest energy seen {self.energy:,.4f} under {self.model.law}, "
            f"{self.model.loop_rule}, seed {self.seed}. {self.sentence}>"
        )

    def _repr_html_(self) -> str:
        table = ""
        if self.attractors:
            table = self.catalog().head(10).to_html(float_format="{:,.4f}".format)
            table += self.verdicts._repr_html_()
        notes = (self.sentence, *self.model.nodes.notes)
        return facts_card("Search", self.facts(), *notes, table=table)
