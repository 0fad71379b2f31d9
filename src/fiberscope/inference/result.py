"""What a test returns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fiberscope.errors import ConvergenceError, InputError
from fiberscope.inference.cells import CellTest
from fiberscope.inference.findings import Finding
from fiberscope.inference.histogram import histogram
from fiberscope.inference.methods import describe_test, null_name
from fiberscope.inference.pvalues import require_convergence
from fiberscope.inference.saving import Reportable
from fiberscope.model import Model, Network
from fiberscope.sampling import Run
from fiberscope.text import paragraphs

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class NullResult(Reportable):
    """A network set against one null model. It exists only for a run that converged.

    Attributes
    ----------
    findings : dict of Finding
        Each statistic's figures, null values and sentence.
    cells : CellTest or None
        None with `cells=False`.
    """

    network: Network
    run: Run
    findings: dict[str, Finding]
    cells: CellTest | None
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

    def histogram(self, statistic: str) -> str:
        """Return an SVG histogram of a statistic's null values, with the observed one marked."""
        if statistic not in self.findings:
            raise InputError(
                f"{statistic!r} was not tested. Choose from {', '.join(self.findings)}."
            )
        return histogram(self.findings[statistic])

    def to_html(self, *, title: str | None = None) -> str:
        """Return the report: one page that needs no script and no other file."""
        from fiberscope.inference.report import page

        return page(self.network, {null_name(self.model): self}, {}, title)

    def to_dict(self) -> dict[str, Any]:
        """Return everything but the null values and the full cell table, for strict JSON."""
        return {
            "statistics": {name: finding.to_dict() for name, finding in self.findings.items()},
            "cells": None if self.cells is None else self.cells.to_dict(),
            "alpha": self.alpha,
            "methods": self.methods,
            **self.run.to_dict(),
        }

    def __repr__(self) -> str:
        from fiberscope.inference.printing import result_blocks

        cells = [paragraphs(self.cells.sentence)] if self.cells else []
        return "\n\n".join([*result_blocks(self), *cells])

    def _repr_html_(self) -> str:
        from fiberscope.inference.report import card

        return card(self.network, {null_name(self.model): self}, {})


def network_line(network: Network) -> str:
    """Describe a network in a few words."""
    return "a {Kind} network, {Shape}, with {Edges} edges and total {Total}".format(
        **network.facts()
    )


def failure_status(error: Exception) -> str:
    """Return the word that stands in a table for a null model without a result."""
    return "not converged" if isinstance(error, ConvergenceError) else "failed"
