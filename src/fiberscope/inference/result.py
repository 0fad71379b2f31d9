"""What tests find, in figures and sentences. `report` adds the displays and the files."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from fiberscope.errors import ConvergenceError, FiberscopeError
from fiberscope.inference.cells import BareCells
from fiberscope.inference.findings import COLUMNS, Finding
from fiberscope.inference.methods import describe_test
from fiberscope.inference.pvalues import require_convergence
from fiberscope.inference.statistics import Statistic
from fiberscope.inference.wording import in_words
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

    def __post_init__(self) -> None:
        require_convergence(self.run)

    @property
    def model(self) -> Model:
        return self.run.model

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row per statistic.

        The columns are observed, mean, sd, ses, p_lower, p_upper, p_two_sided, ess, rhat, the
        quantiles q025, median and q975, n (the draws with a value) and status.
        """
        import pandas as pd

        rows = [finding.row() for finding in self.findings.values()]
        return pd.DataFrame(rows, pd.Index(self.findings, name="statistic"))

    @property
    def sentences(self) -> dict[str, str]:
        """What each statistic shows, in words."""
        return {name: finding.sentence for name, finding in self.findings.items()}

    @property
    def methods(self) -> str:
        """A paragraph with all that it takes to repeat the test."""
        return describe_test(self.run, self.alpha, self.cells is not None)

    @property
    def setting(self) -> str:
        """The draws, seed, loop rule and convergence, in a line."""
        run = self.run
        return (
            f"{run.chains} × {run.draws:,} draws, seed {run.seed}; {run.model.loop_rule}. "
            f"{run.convergence.sentence}"
        )

    def to_dict(self) -> dict[str, Any]:
        """Return everything but the null values and the full cell table, for strict JSON."""
        return {
            "statistics": {name: finding.to_dict() for name, finding in self.findings.items()},
            "cells": None if self.cells is None else self.cells.to_dict(),
            "alpha": self.alpha,
            "methods": self.methods,
            **self.run.to_dict(),
        }


Result = TypeVar("Result", bound=BareResult, covariant=True)


@dataclass(eq=False, repr=False)
class BareComparison(Generic[Result]):
    """One network under several null models."""

    network: Network
    statistics: dict[str, Statistic]
    observed: dict[str, float]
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
            for null, outcome in self.outcomes.items()
        }
        index = pd.MultiIndex.from_tuples(rows, names=["statistic", "null"])
        return pd.DataFrame(list(rows.values()), index, list(COLUMNS))

    @property
    def sentences(self) -> dict[str, str]:
        """For each statistic, whether the null models agree, and on what."""
        return {name: self._sentence(name) for name in self.statistics}

    def _sentence(self, name: str) -> str:
        statistic = self.statistics[name]
        claims = {
            "higher": f"the network is {statistic.higher} than expected",
            "lower": f"the network is {statistic.lower} than expected",
            "consistent": "there is no significant difference",
            "constant": "it is constant",
            "undefined": "it is undefined",
        }
        nulls_by_status: dict[str, list[str]] = {}
        for null, result in self.results.items():
            nulls_by_status.setdefault(result.findings[name].status, []).append(null)
        parts = [
            f"under {in_words(nulls)}, {claims[status]}"
            for status, nulls in nulls_by_status.items()
        ]
        verdict = " depends on the null model" if len(parts) > 1 else ""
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
        return {"nulls": nulls, "sentences": self.sentences}


def network_line(network: Network) -> str:
    """Describe a network in a few words."""
    return "a {Kind} network, {Shape}, with {Edges} edges and total {Total}".format(
        **network.facts()
    )


def failure_status(error: Exception) -> str:
    """Return the word that stands in a table for a null model without a result."""
    return "not converged" if isinstance(error, ConvergenceError) else "failed"
