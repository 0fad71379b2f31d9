"""A statistic with many entries, such as one per node, set against its null distribution."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fiberscope.diagnostics.entries import entry_figures
from fiberscope.inference.findings import shown_figures
from fiberscope.inference.pvalues import Pool, draws_worth, p_values, q_values
from fiberscope.inference.statistics import Statistic
from fiberscope.inference.summary import at_draws, summarise
from fiberscope.inference.wording import counted, in_words, probability
from fiberscope.sampling import Run

if TYPE_CHECKING:
    import pandas as pd

LISTED_ENTRIES, NAMED_ENTRIES = 20, 3
_SHOWN = ("Result", "Observed", "Null mean", "Null sd", "SES", "p two-sided")


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    """The test of each entry of a Series, with false discoveries controlled over all of them.

    Attributes
    ----------
    table : DataFrame
        A row for each entry: the columns of `NullResult.table`, and q. The status is "higher" or
        "lower" if q is at most `alpha`.
    null : ndarray
        The values by (draw, entry).
    """

    statistic: Statistic
    table: pd.DataFrame
    null: np.ndarray
    alpha: float

    @classmethod
    def of(
        cls,
        statistic: Statistic,
        observed: pd.Series,
        trace: np.ndarray,
        run: Run,
        alpha: float,
        unlikely: Callable[[], np.ndarray],
    ) -> Profile:
        """Compare an observed Series with the draws of a (chain, point, entry) trace of a run."""
        import pandas as pd

        values, null = observed.to_numpy(), at_draws(trace, run.draw_points)
        rhat, ess, _ = entry_figures(trace)
        figures = summarise(values, trace, run.draw_points, rhat, ess, alpha, unlikely)
        status, p, q = figures["status"], figures["p_two_sided"], np.full(values.size, np.nan)
        tested, worth = ~np.isin(status, ("undefined", "constant")), draws_worth(run)
        q[status == "constant"] = 1.0
        if worth == len(null):
            q[tested] = np.maximum(_pooled_q(np.vstack([values, null])[:, tested]), p[tested])
        else:
            beyond = (p * (figures["n"] + 1) / 2 - 1)[tested] / figures["n"][tested]
            q[tested] = q_values(p_values(beyond * worth, worth, worth)[2], int(tested.sum()))
        figures |= {"status": np.where(tested & (q > alpha), "consistent", status), "q": q}
        labels = observed.index
        if labels.names == [None]:
            labels = labels.rename(statistic.entry or "entry")
        return cls(statistic, pd.DataFrame(figures, labels), null, alpha)

    def most_unusual(self, limit: int | None = LISTED_ENTRIES) -> pd.DataFrame:
        """Return the entries by q, then by p-value, and then by the size of the effect.

        Parameters
        ----------
        limit : int
            The most rows to return.
        """
        table = self.table
        return table.iloc[
            np.lexsort((-table["ses"].abs(), table["p_two_sided"], table["q"]))[:limit]
        ]

    def significant(self, limit: int | None = None) -> pd.DataFrame:
        """Return the significant entries, in the same order.

        Parameters
        ----------
        limit : int
            The most rows to return.
        """
        return self.most_unusual(self.n_significant).iloc[:limit]

    @property
    def n_significant(self) -> int:
        return int((self.table["q"] <= self.alpha).sum())

    @property
    def sentence(self) -> str:
        """How many entries differ from the null model, in which direction, and which most."""
        title, noun, status = (
            self.statistic.title,
            self.statistic.entry or "entry",
            self.table.status,
        )
        left_out = {word: int((status == word).sum()) for word in ("constant", "undefined")}
        reasons = [f"{word} for {counted(n, noun)}" for word, n in left_out.items() if n]
        if not (n_tested := status.size - sum(left_out.values())):
            why = in_words(reasons) if reasons else "empty"
            return f"{title} is {why}, so this null model cannot test it."
        rest = f" It is {in_words(reasons)}, which cannot be tested." if reasons else ""
        if 2 / (1 + len(self.null)) > self.alpha:
            return (
                f"{title} cannot be judged from {counted(len(self.null), 'draw')}; that takes "
                f"{math.ceil(2 / self.alpha) - 1:,}.{rest}"
            )
        rate = f"at a false-discovery rate of {100 * self.alpha:g}%"
        found, tested = self.significant(), counted(n_tested, noun)
        if found.empty:
            return f"{title} differs from the null model in none of {tested}, {rate}.{rest}"
        sides = [
            f"{side} in {len(labels):,} ({_some_of(labels)})"
            for side in ("higher", "lower")
            if len(labels := found.index[found["status"] == side])
        ]
        return (
            f"{title} differs from the null model in {len(found):,} of {tested}, {rate}: it is "
            f"{in_words(sides)}.{rest}"
        )

    def shown(
        self, limit: int | None = LISTED_ENTRIES, significant_only: bool = True
    ) -> list[dict[str, str]]:
        """Return the most significant entries as text, by heading."""
        listed = self.significant(limit) if significant_only else self.most_unusual(limit)
        heading, rows = (self.statistic.entry or "entry").capitalize(), []
        for label, row in zip(listed.index, listed.to_dict("records"), strict=True):
            figures = shown_figures(row)
            kept = {name: figures[name] for name in _SHOWN}
            rows.append({heading: str(label), **kept, "q": probability(row["q"])})
        return rows

    def to_dict(self) -> dict[str, Any]:
        """Return plain values for strict JSON, in which a number that is not finite is None."""
        entries = [
            {"label": label if isinstance(label, int) else str(label)}
            | {
                k: None if isinstance(v, float) and not math.isfinite(v) else v
                for k, v in row.items()
            }
            for label, row in zip(self.table.index, self.table.to_dict("records"), strict=True)
        ]
        summary = {"title": self.statistic.title, "n_significant": self.n_significant}
        return summary | {"sentence": self.sentence, "entries": entries}

    def __repr__(self) -> str:
        return f"<Profile: {self.sentence}>"


def _some_of(labels: pd.Index) -> str:
    names = [f"{label!s:.60}" for label in labels[:NAMED_ENTRIES]]
    return in_words([*names, "others"] if len(labels) > NAMED_ENTRIES else names)


def _pooled_q(values: np.ndarray) -> np.ndarray:
    """Return the q-values of the first of these (network, entry) values.

    A value's score is its rank from the nearer end, which treats all networks alike. Equal ranks go
    by the distance from the mean, and that tells apart values that lie beyond every draw.
    """
    from scipy.stats import rankdata

    is_defined, finite = ~np.isnan(values), np.where(np.isfinite(values), values, np.nan)
    n = is_defined.sum(axis=0)
    if not n.size:
        return np.empty(0)
    with np.errstate(all="ignore"):
        size = np.nan_to_num(np.fmax.reduce(np.abs(finite)))
        # Values that differ by rounding alone are ties.
        centred = values - np.nansum(finite, axis=0) / n
        rounded = np.round(centred / np.where(size > 0, size, 1), 12)
        sd = np.sqrt(np.nansum(np.where(np.isfinite(rounded), rounded, 0) ** 2, axis=0) / n)
        distance = np.nan_to_num(np.abs(rounded) / sd, posinf=1e6)
    # With ∞ in place of NaN, the defined values keep their ranks.
    tails = (
        np.minimum(rankdata(np.where(is_defined, side, np.inf), "max", axis=0), n)
        for side in (rounded, -rounded)
    )
    share = np.minimum(*tails) / n
    scores = np.where(is_defined, distance / (1 + distance) / len(values) - share, -np.inf)
    pool = Pool(scores[0], len(values))
    pool.add(scores.ravel())
    return pool.q_values()
