"""The test of each cell, with false discoveries controlled over all allowed cells."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fiberscope.inference.pvalues import p_values, q_values, require_convergence
from fiberscope.inference.tally import CellTally
from fiberscope.inference.wording import counted, figure, probability
from fiberscope.model import Edges
from fiberscope.sampling import Run
from fiberscope.tuning.constants import INDEPENDENT_SHARE

if TYPE_CHECKING:
    import pandas as pd

LISTED_CELLS = 20


class BareCells:
    """Each cell's observed count against its null distribution.

    Attributes
    ----------
    n_allowed : int
        The number of tests: all cells, empty or not, but for fixed pairs and banned self-loops.
    n_followed : int
        How many of them are in `table`. In a very large table the others count with p = 1.
    n_draws : int
    n_effective : float
        What the draws count for: `n_draws`, or their ESS if they are strongly correlated.
    smallest_p : float
        The smallest two-sided p-value that these draws can give.
    """

    def __init__(self, run: Run, tally: CellTally, alpha: float) -> None:
        require_convergence(run)
        model, ess = run.model, run.convergence.min_ess
        self._model, self._chains = model, run.chains
        self.alpha, self.n_draws = alpha, tally.n_draws
        self.n_effective = ess if 0 < ess < INDEPENDENT_SHARE * self.n_draws else self.n_draws
        self.smallest_p = float(p_values(0, self.n_effective, self.n_effective)[2])

        blocked, self.n_allowed = model.topology.blocked_cells(), model.topology.n_free
        cells = tally.cells()
        order = np.argsort(cells)
        order = order[~np.isin(cells[order], blocked)]
        self._cells, self._slots = cells[order], tally.slots[order]
        self.n_followed = order.size

    def _p_values(self, which: Any = slice(None)) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        slots, n = self._slots[which], self.n_draws
        at_least = np.where(slots["observed"] > 0, slots["reached"], n)
        worth = self.n_effective / n
        return p_values((n - slots["passed"]) * worth, at_least * worth, self.n_effective)

    @cached_property
    def _p(self) -> np.ndarray:
        return self._p_values()[2]

    @cached_property
    def _q(self) -> np.ndarray:
        return q_values(self._p, self.n_allowed)

    def _frame(self, which: Any) -> pd.DataFrame:
        slots = self._slots[which]
        rows, columns = self._model.topology.pairs(self._cells[which])
        cells = self._model.nodes.with_edges(Edges(rows, columns, slots["observed"]))
        lower, upper, both = self._p_values(which)
        frame = cells.to_edge_list().rename(columns={"weight": "observed"})
        return frame.assign(
            mean=slots["total"] / self.n_draws,
            occupancy=slots["occupied"] / self.n_draws,
            p_lower=lower,
            p_upper=upper,
            p_two_sided=both,
            q=self._q[which],
            significant=self._q[which] <= self.alpha,
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row per cell, in the network's order.

        The columns are source, target, observed, mean, occupancy, p_lower, p_upper, p_two_sided,
        q (the adjusted two-sided p-value) and significant.
        """
        return self._frame(slice(None))

    @property
    def n_significant(self) -> int:
        return int((self._q <= self.alpha).sum())

    def significant(self, limit: int | None = None) -> pd.DataFrame:
        """Return the significant cells, by p-value and then by distance from the null mean."""
        return self._ranked(np.flatnonzero(self._q <= self.alpha), limit)

    def most_unusual(self, limit: int = LISTED_CELLS) -> pd.DataFrame:
        """Return the cells with the smallest p-values, significant or not, in the same order."""
        return self._ranked(np.arange(self.n_followed), limit)

    def among(self, rows: np.ndarray, columns: np.ndarray) -> pd.DataFrame:
        """Return the cells in these rows and columns, each with its `row` and `column` in them."""
        block = self._model.topology.cells(rows[:, None], columns).ravel()
        _, which, places = np.intersect1d(self._cells, block, True, return_indices=True)
        return self._frame(which).assign(row=places // columns.size, column=places % columns.size)

    def _ranked(self, found: np.ndarray, limit: int | None) -> pd.DataFrame:
        slots = self._slots[found]
        distance = np.abs(slots["observed"] - slots["total"] / self.n_draws)
        best = found[np.lexsort((-distance, self._p[found]))[:limit]]
        in_order = np.sort(best)
        return self._frame(in_order).iloc[np.searchsorted(in_order, best)].reset_index(drop=True)

    @property
    def fewest_discoveries(self) -> int:
        """How many cells must be significant together, at this number of draws, for any to be."""
        return max(1, math.ceil(round(self.smallest_p * self.n_allowed / self.alpha, 9)))

    @cached_property
    def _n_candidates(self) -> int:
        """The cells that could be significant: edges, and gaps that nearly every draw fills."""
        return int(((self._slots["observed"] > 0) | (self._p <= self.alpha)).sum())

    @property
    def _n_beyond_draws(self) -> int:
        return int((self._p <= self.smallest_p).sum()) if self.smallest_p < 1 else 0

    @property
    def can_discover(self) -> bool:
        """False if there are too few draws for any cell to be significant, whatever its weight."""
        return self.fewest_discoveries <= self._n_candidates

    def draws_needed(self, n_cells: int = 1) -> int:
        """Return the draws, over all chains, at which this many cells alone can be significant."""
        independent = 2 * self.n_allowed / (self.alpha * n_cells) - 1
        return max(1, math.ceil(round(independent * self.n_draws / self.n_effective, 6)))

    @property
    def sentence(self) -> str:
        """What was found, and what this number of draws could have found."""
        if not self._n_candidates:
            return "No edge is free to vary, so there is no cell to test."
        parts = [self._outcome(), self._resolution()]
        if self.n_effective < self.n_draws:
            parts.append(
                f"The draws are correlated, so they count as {self.n_effective:,.0f} independent "
                "ones."
            )
        if self.n_followed < self.n_allowed:
            parts.append(
                f"The table is too large to follow whole. It lists {self.n_followed:,} cells: "
                "every observed edge, and the empty cells between the strongest nodes. The other "
                f"{self.n_allowed - self.n_followed:,} empty cells count as tests with p = 1."
            )
        return " ".join(parts)

    def _outcome(self) -> str:
        allowed = counted(self.n_allowed, "allowed cell")
        rate = f"at a false-discovery rate of {100 * self.alpha:g}%"
        if not self.can_discover:
            return f"There are too few draws for any of the {allowed} to be significant {rate}."
        if not self.n_significant:
            doubt = ", but that may be for want of draws" if self._n_beyond_draws else ""
            return f"None of the {allowed} is significant {rate}{doubt}."
        lower, upper, _ = self._p_values(self._q <= self.alpha)
        heavier = int((upper < lower).sum())
        return (
            f"{self.n_significant:,} of the {allowed} {'is' if self.n_significant == 1 else 'are'} "
            f"significant {rate}: {heavier:,} heavier and {self.n_significant - heavier:,} lighter "
            "than the null model expects."
        )

    def _resolution(self) -> str:
        floor = (
            f"With {counted(self.n_draws, 'draw')} the smallest attainable two-sided p is "
            f"{probability(self.smallest_p)}"
        )
        if self.fewest_discoveries == 1:
            return f"{floor}, which is small enough to find a single cell."
        alone = f"finding a single cell takes {self._advice(1)}"
        if not self.can_discover:
            least = self._advice(self._n_candidates)
            text = f"{floor}. Any discovery takes at least {least}, and {alone}."
        else:
            text = (
                f"{floor}, so cells can be significant only {self.fewest_discoveries:,} or more at "
                f"a time; {alone}."
            )
        at_floor = self._n_beyond_draws
        if at_floor > 1 and not self.n_significant:
            text += (
                f" {at_floor:,} cells lie beyond every draw; if they stayed there, "
                f"{self._advice(at_floor)} would make them significant."
            )
        return text

    def _advice(self, n_cells: int) -> str:
        needed = self.draws_needed(n_cells)
        return f"{needed:,} draws ({math.ceil(needed / self._chains):,} per chain)"

    def shown(
        self, limit: int = LISTED_CELLS, significant_only: bool = True
    ) -> list[dict[str, str]]:
        """Return the most significant cells as text, by heading."""
        listed = self.significant(limit) if significant_only else self.most_unusual(limit)
        return [
            {
                "Source": str(cell["source"]),
                "Target": str(cell["target"]),
                "Observed": f"{cell['observed']:,}",
                "Null mean": figure(cell["mean"], 3),
                "Occupancy": f"{cell['occupancy']:.1%}",
                "p two-sided": probability(cell["p_two_sided"]),
                "q": probability(cell["q"]),
            }
            for cell in listed.to_dict("records")
        ]

    def to_dict(self, limit: int = 1000) -> dict[str, Any]:
        """Return the summary and the `limit` most significant cells, for strict JSON."""
        names = ("n_allowed", "n_followed", "n_draws", "n_effective", "alpha", "smallest_p")
        more = ("can_discover", "fewest_discoveries", "n_significant", "sentence")
        listed = self.significant(limit).to_dict("records")
        for cell in listed:
            for end in ("source", "target"):
                cell[end] = cell[end] if isinstance(cell[end], int) else str(cell[end])
        summary = {name: getattr(self, name) for name in (*names, *more)}
        return summary | {"draws_for_one_cell": self.draws_needed(), "significant": listed}
