"""One statistic, set against its null distribution."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from fiberscope.diagnostics.convergence import Diagnosis
from fiberscope.inference.statistics import Statistic
from fiberscope.inference.summary import COLUMNS, FIGURES, summarise
from fiberscope.inference.wording import counted, digits_to_resolve, figure, fixed, probability
from fiberscope.tuning.constants import INDEPENDENT_SHARE

Status = Literal["higher", "lower", "consistent", "constant", "undefined"]


@dataclass(frozen=True, eq=False)
class Finding:
    """A row of the result's table, with the null values behind it. A missing figure is NaN.

    Attributes
    ----------
    null : ndarray
        The statistic in each draw in which it is defined.
    n_draws : int
        All draws, those in which it is undefined too.
    status : str
        "higher" or "lower" if the two-sided p-value is at most `alpha`, or else "consistent";
        "constant" if every draw ties with the observed value, and so do unlikely networks with the
        same constraints; "undefined" if there is no test.
    """

    statistic: Statistic = field(repr=False)
    observed: float
    null: np.ndarray = field(repr=False)
    n_draws: int
    alpha: float
    status: Status = "undefined"
    mean: float = math.nan
    sd: float = math.nan
    ses: float = math.nan
    p_lower: float = math.nan
    p_upper: float = math.nan
    p_two_sided: float = math.nan
    ess: float = math.nan
    rhat: float = math.nan
    q025: float = math.nan
    median: float = math.nan
    q975: float = math.nan

    @classmethod
    def of(
        cls,
        statistic: Statistic,
        observed: float,
        trace: np.ndarray,
        draw_points: np.ndarray,
        diagnosis: Diagnosis,
        alpha: float,
        unlikely: Callable[[], np.ndarray],
    ) -> Finding:
        """Compare an observed value with the values at the draws of a (chain, point) trace.

        `unlikely` is as in `summarise`.
        """
        value, rhat, ess = np.array([[observed], [diagnosis.rhat], [diagnosis.ess]])
        columns = summarise(value, trace[:, :, None], draw_points, rhat, ess, alpha, unlikely)
        row = {name: column.item() for name, column in columns.items() if name != "n"}
        draws = trace[:, draw_points].ravel()
        return cls(statistic, null=draws[~np.isnan(draws)], n_draws=draws.size, alpha=alpha, **row)

    @property
    def n(self) -> int:
        """The number of draws that the p-values rest on."""
        return self.null.size

    @property
    def sentence(self) -> str:
        """What was found, and in which direction."""
        title, shown = self.statistic.title, self.shown()
        if math.isnan(self.observed):
            return f"{title} is undefined for the observed network, so it was not tested."
        if not self.n:
            return (
                f"{title} is {shown['Observed']} in the observed network but undefined in every "
                "draw, so it was not tested."
            )
        if self.status == "constant":
            return (
                f"{title} is constant: it is {shown['Observed']} in the observed network and in "
                f"every draw, so this null model cannot test it.{self._caveats()}"
            )
        if self.sd == 0:
            null = f"{shown['Null mean']} in every draw"
        elif math.isnan(self.mean):
            null = f"a null median of {figure(self.median)}"
        else:
            null = f"{shown['Null mean']} ± {shown['Null sd']}"
        evidence = f"{shown['Observed']} against {null}, two-sided p = {shown['p two-sided']}"
        if self.status == "consistent":
            claim = f"{title} is typical of the null model"
            if self.p_two_sided < 1:
                side = "lower" if self.p_lower < self.p_upper else "higher"
                claim = f"{title} is {side} than the null model expects, but not significantly"
            if self.n < 2 / self.alpha - 1:
                claim = f"{title} cannot be judged from so few draws"
            return f"{claim} ({evidence}).{self._caveats()}"
        quality = self.statistic.higher if self.status == "higher" else self.statistic.lower
        claim = f"The network is {quality} than the null model expects"
        return f"{claim} ({title} {evidence}).{self._caveats()}"

    def _caveats(self) -> str:
        caveats = ""
        if self.n < self.n_draws:
            caveats += (
                f" It is undefined in {self.n_draws - self.n:,} of the {self.n_draws:,} draws, so "
                f"the comparison is with the other {self.n:,}."
            )
        if self.status != "constant" and 2 / (1 + self.n) > self.alpha:
            caveats += (
                f" With {counted(self.n, 'draw')} no p-value can reach {self.alpha:g}; that takes "
                f"{math.ceil(2 / self.alpha) - 1:,}."
            )
        if self.ess < INDEPENDENT_SHARE * self.n and self.p_two_sided * self.ess < 2:
            caveats += (
                f" The draws are worth {self.ess:,.0f} independent ones, so read p as below about "
                f"{2 / self.ess:.2g}."
            )
        return caveats

    def shown(self) -> dict[str, str]:
        """Return the figures as text, by heading."""
        return shown_figures(self.row())

    def row(self) -> dict[str, Any]:
        """Return the table's row."""
        return {column: getattr(self, column) for column in COLUMNS}

    def to_dict(self) -> dict[str, Any]:
        """Return plain values for strict JSON, in which a number that is not finite is None."""
        missing = {name: None for name in FIGURES if not math.isfinite(getattr(self, name))}
        return {"title": self.statistic.title, **self.row(), **missing, "sentence": self.sentence}


def shown_figures(row: Mapping[Any, Any]) -> dict[str, str]:
    """Return a row of `COLUMNS` as text, by heading."""
    observed, mean, is_constant = row["observed"], row["mean"], row["status"] == "constant"
    digits = digits_to_resolve(mean, 0 if is_constant else row["sd"] or observed - mean)
    middle = f"{figure(row['q025'], digits)} to {figure(row['q975'], digits)}"
    return {
        "Result": row["status"],
        "Observed": figure(observed, digits),
        "Null mean": figure(observed if is_constant else mean, digits),
        "Null sd": figure(row["sd"], 3),
        "Middle 95%": middle if row["n"] else figure(math.nan),
        "SES": fixed(row["ses"], "+.2f"),
        "p lower": probability(row["p_lower"]),
        "p upper": probability(row["p_upper"]),
        "p two-sided": probability(row["p_two_sided"]),
        "ESS": fixed(row["ess"], ",.0f"),
        "R̂": fixed(row["rhat"], ".3f"),
    }
