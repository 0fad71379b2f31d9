"""What tests find, in figures and sentences. `report` adds the displays and the files."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fiberscope.errors import ConvergenceError, FiberscopeError
from fiberscope.inference.cells import BareCells
from fiberscope.inference.findings import Finding
from fiberscope.inference.methods import assumption, describe_test, loop_clause, model_notes
from fiberscope.inference.profiles import Profile
from fiberscope.inference.pvalues import require_convergence
from fiberscope.inference.statistics import Statistic
from fiberscope.inference.summary import COLUMNS
from fiberscope.inference.wording import counted, in_words
from fiberscope.model import Model, Network
from fiberscope.sampling import Run

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class BareResult:
    """A network set against one null model. It exists only for a run that converged."""

    network: Network
    run: Run
    findings: dict[str, Finding]
    cells: BareCells | None
    alpha: float
    profiles: dict[str, Profile] = field(default_factory=dict)
    gamma_is_fitted: bool = False

    def __post_init__(self) -> None:
        require_convergence(self.run)

    @property
    def model(self) -> Model:
        return self.run.model

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row per statistic that is a single number.

        The columns are observed, mean, sd, ses, p_lower, p_upper, p_two_sided, ess, rhat, the
        quantiles q025, median and q975, n (the draws with a value) and status.
        """
        import pandas as pd

        rows = [finding.row() for finding in self.findings.values()]
        return pd.DataFrame(rows, pd.Index(self.findings, name="statistic"), list(COLUMNS))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """For each statistic that is a Series, a row per entry: the columns of `table`, and q."""
        return {name: profile.table for name, profile in self.profiles.items()}

    @property
    def assumption(self) -> str:
        """What the law assumes, in one plain sentence."""
        return assumption(self.model)

    @property
    def notes(self) -> tuple[str, ...]:
        """What else a reader must know about this null model."""
        return model_notes(self.run, self.gamma_is_fitted)

    @property
    def sentences(self) -> dict[str, str]:
        """What each statistic shows, in words."""
        return {name: each.sentence for name, each in (self.findings | self.profiles).items()}

    @property
    def methods(self) -> str:
        """A paragraph with all that it takes to repeat the test."""
        return describe_test(
            self.run, self.notes, self.alpha, self.cells is not None, bool(self.profiles)
        )

    @property
    def setting(self) -> str:
        """What is held, the draws, seed, loop rule and convergence, in a line."""
        run, model = self.run, self.model
        return (
            f"{run.chains} × {run.draws:,} draws, seed {run.seed}{loop_clause(model)}. Each keeps "
            f"{model.constraints.in_words(model.topology)}. "
            f"{run.convergence.sentence}"
        )

    def to_dict(self) -> dict[str, Any]:
        """Return everything but the null values and the full cell table, for strict JSON."""
        return {
            "statistics": {name: finding.to_dict() for name, finding in self.findings.items()},
            "tables": {name: profile.to_dict() for name, profile in self.profiles.items()},
            "assumption": self.assumption,
            "notes": self.notes,
            "cells": None if self.cells is None else self.cells.to_dict(),
            "alpha": self.alpha,
            "methods": self.methods,
            **self.run.to_dict(),
        }


@dataclass(eq=False, repr=False)
class BareComparison[Result: BareResult]:
    """One network under several null models."""

    network: Network
    statistics: dict[str, Statistic]
    observed: dict[str, Any]
    outcomes: Mapping[str, Result | FiberscopeError]

    @property
    def results(self) -> dict[str, Result]:
        """The null models that converged."""
        return {
            name: each for name, each in self.outcomes.items() if not isinstance(each, Exception)
        }

    @property
    def failures(self) -> dict[str, FiberscopeError]:
        """The null models that did not, each with the reason and advice."""
        return {name: each for name, each in self.outcomes.items() if isinstance(each, Exception)}

    @cached_property
    def table(self) -> pd.DataFrame:
        """The columns of `NullResult.table`, by statistic and null model."""
        import pandas as pd

        rows = {
            (statistic, null): outcome.findings[statistic].row()
            if isinstance(outcome, BareResult)
            else {"observed": observed, "n": 0, "status": failure_status(outcome)}
            for statistic, observed in self.observed.items()
            if isinstance(observed, float)
            for null, outcome in self.outcomes.items()
        }
        index = pd.MultiIndex.from_tuples(list(rows), names=["statistic", "null"])
        return pd.DataFrame(list(rows.values()), index, list(COLUMNS))

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables of `NullResult.tables`, by entry and by each null model with a result."""
        import pandas as pd

        tables = {}
        for name in next((result.profiles for result in self.results.values()), ()):
            parts = {null: result.tables[name] for null, result in self.results.items()}
            joined = pd.concat(parts, names=["null"])
            by_entry = np.arange(len(joined)).reshape(len(parts), -1).T.ravel()
            tables[name] = joined.iloc[by_entry].reorder_levels(
                [*range(1, joined.index.nlevels), 0]
            )
        return tables

    @property
    def disagreement(self) -> str | None:
        """On which statistics the null models' verdicts differ, or None if they agree on all."""
        opposite, differing = [], []
        for name, statistic in self.statistics.items():
            statuses = self._statuses(name)
            if _reversed(statuses).any():
                opposite.append(statistic.title)
            elif _differ(statuses).any():
                differing.append(statistic.title)
        if not (opposite or differing):
            return None
        parts = [f"they point in opposite directions for {in_words(opposite)}"] if opposite else []
        if differing:
            parts.append(f"only some of them find a difference in {in_words(differing)}")
        return (
            f"{in_words(self.results)} disagree: {'; '.join(parts)}. Such a finding rests on what "
            "the null model assumes. Choose the one that fits how the data arose, not the one "
            "whose answer you prefer, and report the others too."
        )

    def _statuses(self, name: str) -> np.ndarray:
        """Return a statistic's status by (null model, entry)."""
        rows = [
            each.tables[name]["status"] if name in each.profiles else [each.findings[name].status]
            for each in self.results.values()
        ]
        return np.array(rows, str, ndmin=2)

    @property
    def sentences(self) -> dict[str, str]:
        """For each statistic, whether the null models agree, and on what."""
        return {name: self._sentence(name) for name in self.statistics}

    def _sentence(self, name: str) -> str:
        statistic, statuses = self.statistics[name], self._statuses(name)
        if isinstance(self.observed[name], float):
            claims = {
                "higher": f"the network is {statistic.higher} than expected",
                "lower": f"the network is {statistic.lower} than expected",
                "consistent": "there is no significant difference",
                "constant": "it is constant",
                "undefined": "it is undefined",
            }
            found = [claims[status] for status in statuses.ravel()]
        else:
            found = [_tally(row, statistic.entry or "entry") for row in statuses if self.results]
        nulls_by_claim: dict[str, list[str]] = {}
        for null, claim in zip(self.results, found, strict=True):
            nulls_by_claim.setdefault(claim, []).append(null)
        parts = [f"under {in_words(nulls)}, {claim}" for claim, nulls in nulls_by_claim.items()]
        verdict = " depends on the null model" if (statuses != statuses[0]).any() else ""
        if self.failures:
            parts.append(f"{in_words(self.failures)} gave no result")
        return f"{statistic.title}{verdict}: {'; '.join(parts)}."

    def to_dict(self) -> dict[str, Any]:
        """Return each null model's result, or why there is none, for strict JSON."""
        nulls = {
            name: outcome.to_dict()
            if isinstance(outcome, BareResult)
            else {"converged": False, "error": str(outcome)}
            for name, outcome in self.outcomes.items()
        }
        return {"nulls": nulls, "sentences": self.sentences, "disagreement": self.disagreement}


def _reversed(statuses: np.ndarray) -> np.ndarray:
    return (statuses == "higher").any(axis=0) & (statuses == "lower").any(axis=0)


def _differ(statuses: np.ndarray) -> np.ndarray:
    """A null model that cannot test a statistic has no verdict to disagree with."""
    is_found = np.isin(statuses, ("higher", "lower"))
    return is_found.any(axis=0) & (statuses == "consistent").any(axis=0)


def _tally(statuses: np.ndarray, noun: str) -> str:
    higher, lower = (int((statuses == side).sum()) for side in ("higher", "lower"))
    if not (higher or lower):
        return f"no {noun} differs significantly"
    return f"it is higher in {counted(higher, noun)} and lower in {lower:,}"


def network_line(network: Network) -> str:
    """Describe a network in a few words."""
    article = "an" if network.kind[0] in "aeiou" else "a"
    return "{} {Kind} network, {Shape}, with {Edges} edges and total {Total}".format(
        article, **network.facts()
    )


def failure_status(error: Exception) -> str:
    """Return the word that stands in a table for a null model without a result."""
    return "not converged" if isinstance(error, ConvergenceError) else "failed"
