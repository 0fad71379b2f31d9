"""One statistic, set against its null distribution."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from fiberscope.diagnostics.convergence import Diagnosis
from fiberscope.diagnostics.mixing import is_constant
from fiberscope.inference.pvalues import p_values, tail_counts
from fiberscope.inference.statistics import Statistic
from fiberscope.inference.wording import counted, digits_to_resolve, figure, fixed, probability
from fiberscope.model import Network
from fiberscope.sampling.tasks import evaluate
from fiberscope.tuning.constants import INDEPENDENT_SHARE

Status = Literal["higher", "lower", "consistent", "constant", "undefined"]
P_VALUES, QUANTILES = ("p_lower", "p_upper", "p_two_sided"), ("q025", "median", "q975")
FIGURES = ("observed", "mean", "sd", "ses", *P_VALUES, "ess", "rhat", *QUANTILES)
COLUMNS = (*FIGURES, "n", "status")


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
        unlikely: Callable[[], Iterable[Network]] = tuple,
    ) -> Finding:
        """Compare an observed value with the values at the draws of a (chain, point) trace.

        `unlikely` gives other networks of the fiber, and is called only if all of those tie.
        """
        draws = trace[:, draw_points].ravel()
        # Among networks that have a value, the observed one is still exchangeable with the rest.
        null = draws[~np.isnan(draws)]
        found = cls(statistic, observed, null, draws.size, alpha)
        if not null.size:
            return found
        found = replace(found, ess=diagnosis.ess, rhat=diagnosis.rhat, **_spread(null))
        if math.isnan(observed):
            return found
        at_most, at_least = tail_counts(observed, null)
        lower, upper, both = map(float, p_values(at_most, at_least, null.size))
        found = replace(found, p_lower=lower, p_upper=upper, p_two_sided=both)
        # A few draws can tie by chance, so constancy is judged on the whole trace.
        seen = trace[~np.isnan(trace)]
        if _all_tie(observed, seen):
            others = np.array([evaluate(statistic.title, statistic, each) for each in unlikely()])
            is_held = _all_tie(observed, others[~np.isnan(others)])
            return replace(found, status="constant" if is_held else "consistent", sd=0.0)
        ses = (observed - found.mean) / found.sd if found.sd else math.nan
        status: Status = "consistent" if both > alpha else "higher" if upper < lower else "lower"
        return replace(found, status=status, ses=ses)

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
        digits = digits_to_resolve(self.mean, self.sd or self.observed - self.mean)
        middle = f"{figure(self.q025, digits)} to {figure(self.q975, digits)}"
        return {
            "Result": self.status,
            "Observed": figure(self.observed, digits),
            "Null mean": figure(self.mean, digits),
            "Null sd": figure(self.sd, 3),
            "Middle 95%": middle if self.n else figure(math.nan),
            "SES": fixed(self.ses, "+.2f"),
            "p lower": probability(self.p_lower),
            "p upper": probability(self.p_upper),
            "p two-sided": probability(self.p_two_sided),
            "ESS": fixed(self.ess, ",.0f"),
            "R̂": fixed(self.rhat, ".3f"),
        }

    def row(self) -> dict[str, Any]:
        """Return the table's row."""
        return {column: getattr(self, column) for column in COLUMNS}

    def to_dict(self) -> dict[str, Any]:
        """Return plain values for strict JSON, in which a number that is not finite is None."""
        missing = {name: None for name in FIGURES if not math.isfinite(getattr(self, name))}
        return {"title": self.statistic.title, **self.row(), **missing, "sentence": self.sentence}


def _all_tie(observed: float, values: np.ndarray) -> bool:
    return tail_counts(observed, values) == (values.size, values.size)


def _spread(null: np.ndarray) -> dict[str, Any]:
    # Quantiles that are values of the statistic suit discrete and infinite values alike.
    quantiles = np.quantile(null, [0.025, 0.5, 0.975], method="inverted_cdf").tolist()
    spread = dict(zip(QUANTILES, quantiles, strict=True))
    if np.isfinite(null).all():
        spread["mean"] = float(null.mean())
        if null.size > 1:
            spread["sd"] = 0.0 if is_constant(null) else float(null.std(ddof=1))
    return spread
