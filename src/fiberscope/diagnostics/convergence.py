"""Whether a run can be trusted: R̂ and ESS of every observable, one shared attractor, cells on
which the chains agree, and round trips of the replicas if there are any.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fiberscope.diagnostics.entries import entry_figures, worst_beyond_chance
from fiberscope.diagnostics.mixing import MIXED_RHAT

if TYPE_CHECKING:
    import pandas as pd

MIN_POINTS = 250  # per chain; on fewer, even independent draws fail the check
MIN_ESS = 100  # per chain
MIN_ROUND_TRIPS = 5  # per chain
MOST_STAR_SHORTFALL = 3  # in every chain; at equilibrium the ratio averages less than 1


class Diagnosis(NamedTuple):
    """One observable. R̂ and ESS are NaN if it is constant.

    A Series has the mean and sd of all its values, and the R̂ and ESS of its worst entries, less
    what the worst of so many owes to chance.
    """

    name: str
    mean: float
    sd: float
    rhat: float
    ess: float
    constant: bool
    passes: bool


class Stillness(NamedTuple):
    """What is known about the one table on which all chains sit."""

    explains: bool | None  # whether the law itself leaves them nowhere to go; None if unknown
    sentence: str


class CellCheck(NamedTuple):
    """The cells' least ESS, what it must be, and its cell; and a cell that should have changed.

    `star_shortfall` is how many times too few small stars every chain has, and `star_centre` is the
    node that is likeliest to lack one.
    """

    ess: float
    needed: float
    cell: str
    frozen: str | None
    star_shortfall: float = 0.0
    star_centre: str | None = None

    @property
    def lacks_stars(self) -> bool:
        return self.star_shortfall > MOST_STAR_SHORTFALL


@dataclass(frozen=True)
class Convergence:
    """The result of the check. `converged` is None while there are too few points to judge."""

    converged: bool | None
    sentence: str
    observables: tuple[Diagnosis, ...] = ()
    n_attractors: int = 0
    chains: int = 0
    points: int = 0  # per chain
    round_trips: int | None = None  # over all chains, if they are tempered
    cells: CellCheck | None = None

    @property
    def is_still(self) -> bool:
        """Whether every chain stayed on one and the same table."""
        return bool(self.observables) and all(row.constant for row in self.observables)

    @property
    def min_ess(self) -> float:
        """The smallest ESS among the observables that vary, or 0 if none does."""
        return min((row.ess for row in self.observables if not row.constant), default=0.0)

    @property
    def max_rhat(self) -> float:
        """The largest R̂ among the observables that vary, or ∞ if none does."""
        return max((row.rhat for row in self.observables if not row.constant), default=math.inf)

    def to_frame(self) -> pd.DataFrame:
        """Return one row per observable."""
        import pandas as pd

        frame = pd.DataFrame(self.observables, columns=Diagnosis._fields).set_index("name")
        frame.insert(2, "mcse", (frame["sd"] / np.sqrt(frame["ess"])).fillna(0.0))
        return frame.rename_axis("observable")

    def to_dict(self) -> dict[str, Any]:
        """Return plain values for strict JSON, in which a number that is not finite is None."""
        rows = [
            {
                field: None if isinstance(value, float) and not math.isfinite(value) else value
                for field, value in row._asdict().items()
            }
            for row in self.observables
        ]
        return vars(self) | {"observables": rows, "cells": self.cells and self.cells._asdict()}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Convergence:
        """Undo `to_dict`."""
        rows = []
        for row in saved["observables"]:
            missing = {field: math.nan for field, value in row.items() if value is None}
            if row["rhat"] is None and not row["constant"]:
                missing["rhat"] = math.inf
            rows.append(Diagnosis(**row | missing))
        cells = CellCheck(**saved["cells"]) if saved.get("cells") else None
        return cls(**{**saved, "observables": tuple(rows), "cells": cells})


def assess(
    trace: Mapping[str, np.ndarray],
    labels: Sequence[int | None],
    stillness: Stillness | None = None,
    round_trips: int | None = None,
    cells: CellCheck | None = None,
) -> Convergence:
    """Judge a run from each observable's (chain, point) trace and each chain's attractor."""
    chains, points = next(iter(trace.values())).shape[:2]
    if points < 8:
        return Convergence(None, "There are too few draws to judge yet.")
    rows = tuple(_diagnose(name, values) for name, values in trace.items())
    n_attractors = len(set(labels) - {None})
    found = Convergence(None, "", rows, n_attractors, chains, points, round_trips, cells)
    converged: bool | None
    converged, sentence = _conclude(found, stillness)
    if points < MIN_POINTS and not (stillness and stillness.explains and converged):
        converged = None
        sentence = f"Not judged yet: {points} of the {MIN_POINTS} points per chain that it takes."
    return replace(found, converged=converged, sentence=sentence)


def _rhat_and_ess(values: np.ndarray) -> tuple[float, float]:
    """Return NaN for both if the values are constant."""
    chains, points = values.shape[:2]
    if values.ndim == 3:
        figures = entry_figures(values)
        is_constant = np.isnan(figures.ess).all()
        return (math.nan, math.nan) if is_constant else worst_beyond_chance(figures, chains, points)
    if chains == 1:  # its halves stand in for two
        values = values[0, points % 2 :].reshape(2, -1)
    figures = entry_figures(values[:, :, np.newaxis])
    return figures.rhat.item(), figures.ess.item()


def _diagnose(name: str, values: np.ndarray) -> Diagnosis:
    defined, (rhat, ess) = values[np.isfinite(values)], _rhat_and_ess(values)
    mean = float(defined.mean()) if defined.size else math.nan
    if math.isnan(ess):
        return Diagnosis(name, mean, 0.0, math.nan, math.nan, True, True)
    passes = rhat < MIXED_RHAT and ess >= MIN_ESS * len(values)
    return Diagnosis(name, mean, float(defined.std()), rhat, ess, False, passes)


def _conclude(found: Convergence, stillness: Stillness | None) -> tuple[bool, str]:
    faults, trips = list(_faults(found)), found.round_trips
    if found.is_still and found.n_attractors <= 1:
        if stillness and stillness.explains is None and trips is not None and not faults:
            return True, (
                f"Every draw is one table, and hot replicas cooled into that same table {trips:,} "
                "times, so it holds nearly all of the probability."
            )
        if stillness is None:
            return False, "Not converged: the chains do not move."
        return bool(stillness.explains), stillness.sentence
    if faults:
        return False, f"Not converged: {'; '.join(faults)}."
    travels = "" if trips is None else f"the replicas made {trips:,} round trips, "
    together = (
        "all chains share one attractor"
        if found.chains > 1
        else "one chain cannot be cross-checked"
    )
    return True, (
        f"Converged: R̂ is at most {found.max_rhat:.3f}, ESS is at least {found.min_ess:,.0f} over "
        f"the {found.chains * found.points:,} points checked, {travels}and {together}."
    )


def _faults(found: Convergence) -> Iterator[str]:
    chains, cells = found.chains, found.cells
    if found.n_attractors > 1:
        yield f"the {chains} chains sit in {found.n_attractors} separate attractors"
    if varying := [row for row in found.observables if not row.constant]:
        worst, slowest = max(varying, key=lambda r: r.rhat), min(varying, key=lambda r: r.ess)
        if worst.rhat >= MIXED_RHAT:
            shown = f"{worst.rhat:.3f}" if math.isfinite(worst.rhat) else "∞"
            yield f"R̂ of {worst.name} is {shown}, not below {MIXED_RHAT}"
        if not slowest.ess >= MIN_ESS * chains:
            yield f"the ESS of {slowest.name} is {slowest.ess:,.0f}, short of {MIN_ESS * chains:,}"
    if cells and cells.ess < cells.needed:
        yield f"the chains disagree about the count of the pair {cells.cell}"
    if cells and cells.frozen:
        yield f"the count of the pair {cells.frozen} hardly changed, although it readily can"
    if cells and cells.lacks_stars:
        yield (
            f"no chain has joined {cells.star_centre} to two partners whose totals add up to its "
            "own, although the law favours that"
        )
    if found.round_trips is not None and found.round_trips < MIN_ROUND_TRIPS * chains:
        yield (
            f"the replicas made {found.round_trips} of the {MIN_ROUND_TRIPS * chains} round trips "
            "that show that the chains can leave a basin"
        )
