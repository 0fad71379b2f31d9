"""The test of each cell, with false discoveries controlled over all allowed cells."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fiberscope.inference.cell_scores import pooled_q_values
from fiberscope.inference.pvalues import draws_worth, p_values, q_values, require_convergence
from fiberscope.inference.tally import CellTally
from fiberscope.inference.wording import counted, figure, fixed, probability
from fiberscope.model import Edges, Network
from fiberscope.sampling import Run

if TYPE_CHECKING:
    import pandas as pd

LISTED_CELLS = 20


class BareCells:
    """Each cell's observed count against its null distribution.

    Attributes
    ----------
    n_allowed : int
        The number of tests: all cells, empty or not, but for fixed pairs and banned self-loops.
        An undirected pair is one cell.
    n_followed : int
        How many of them are in `table`: in a very large one, not all the empty cells.
    n_draws : int
    n_effective : float
        What the draws count for: `n_draws`, or their ESS if they are strongly correlated.
    smallest_p : float
        The smallest two-sided p-value that these draws can give.
    """

    def __init__(self, run: Run, tally: CellTally, alpha: float) -> None:
        require_convergence(run)
        self._model, self._chains, topology = run.model, run.chains, run.model.topology
        self.alpha, self.n_draws, self.n_effective = alpha, tally.n_draws, draws_worth(run)
        self.smallest_p = float(p_values(0, self.n_effective, self.n_effective)[2])

        cells, self.n_allowed = tally.cells(), topology.n_free
        is_listed = topology.cells(*topology.pairs(cells)) == cells
        order = np.flatnonzero(is_listed & ~np.isin(cells, topology.blocked_cells()))
        order = order[np.argsort(cells[order])]
        self._cells, self._slots, self.n_followed = cells[order], tally.slots[order], order.size
        self._p = self._p_values()[2]
        if self.is_pooled:
            self._q = np.maximum(pooled_q_values(tally, order, run.model), self._p)
        else:
            self._q = q_values(self._p, self.n_allowed)

    @property
    def is_pooled(self) -> bool:
        """Whether q comes from pooling. A correlated draw has close kin, which the observed network
        lacks, so such draws get Benjamini and Hochberg's adjustment instead."""
        return self.n_effective == self.n_draws

    def _p_values(self, which: Any = slice(None)) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        slots, n = self._slots[which], self.n_draws
        at_least = np.where(slots["observed"] > 0, slots["reached"], n)
        worth = self.n_effective / n
        return p_values((n - slots["passed"]) * worth, at_least * worth, self.n_effective)

    def _spread(self, which: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return the observed count less the null mean, and the null sd."""
        slots, n = self._slots[which], self.n_draws
        observed, zeros = slots["observed"].astype(float), n - slots["occupied"]
        surplus = (zeros * observed - slots["deviations"]) / n
        scatter = slots["squares"] + zeros * observed**2 - n * surplus**2
        return surplus, np.sqrt(scatter.clip(0) / max(n - 1, 1))

    def _edges(self, which: Any) -> Network:
        rows, columns = self._model.topology.pairs(self._cells[which])
        return self._model.nodes.with_edges(Edges(rows, columns, self._slots["observed"][which]))

    def _frame(self, which: Any) -> pd.DataFrame:
        """Return some rows of the table, given in any order."""
        in_order, order = np.unique(np.arange(self.n_followed)[which], return_inverse=True)
        frame = self._edges(in_order).to_edge_list().iloc[order].reset_index(drop=True)
        (lower, upper, both), (surplus, sd) = self._p_values(which), self._spread(which)
        return frame.rename(columns={"weight": "observed"}).assign(
            mean=frame["weight"] - surplus,
            sd=sd,
            ses=np.divide(surplus, sd, out=np.full(sd.size, np.nan), where=sd > 0),
            direction=np.select([surplus > 0, surplus < 0], ["heavier", "lighter"], "typical"),
            occupancy=self._slots["occupied"][which] / self.n_draws,
            p_lower=lower,
            p_upper=upper,
            p_two_sided=both,
            q=self._q[which],
            significant=self._q[which] <= self.alpha,
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row per cell, in the network's order.

        The columns are source, target, observed, the null's mean and sd, the effect size ses,
        direction ("heavier" or "lighter" than that mean, or "typical" if equal), occupancy,
        p_lower, p_upper, p_two_sided, q (the false-discovery rate) and significant.
        """
        return self._frame(slice(None))

    @property
    def n_significant(self) -> int:
        return int((self._q <= self.alpha).sum())

    def significant(self, limit: int | None = None) -> pd.DataFrame:
        """Return the significant cells, by q and then by distance from the null mean.

        Parameters
        ----------
        limit : int
            The most rows to return.
        """
        return self._ranked(np.flatnonzero(self._q <= self.alpha), limit)

    def backbone(self) -> Network:
        """Return the network of the links that are significantly heavier than chance."""
        found = np.flatnonzero(self._q <= self.alpha)
        return self._edges(found[self._spread(found)[0] > 0])

    def most_unusual(self, limit: int = LISTED_CELLS) -> pd.DataFrame:
        """Return the cells with the smallest q-values, significant or not, in the same order.

        Parameters
        ----------
        limit : int
            The most rows to return.
        """
        return self._ranked(np.arange(self.n_followed), limit)

    def among(self, rows: np.ndarray, columns: np.ndarray) -> pd.DataFrame:
        """Return the cells in these rows and columns, each with its `row` and `column` in them."""
        block = self._model.topology.cells(rows[:, None], columns).ravel()
        places = np.flatnonzero(np.isin(block, self._cells))
        places = places[np.argsort(block[places], kind="stable")]
        frame = self._frame(np.searchsorted(self._cells, block[places]))
        return frame.assign(row=places // columns.size, column=places % columns.size)

    def _ranked(self, found: np.ndarray, limit: int | None) -> pd.DataFrame:
        distance = np.abs(self._spread(found)[0])
        return self._frame(found[np.lexsort((-distance, self._p[found], self._q[found]))[:limit]])

    @property
    def fewest_discoveries(self) -> int:
        """How many cells must be significant together, at this number of draws, for any to be."""
        if self.is_pooled:
            return 1 if self.smallest_p <= self.alpha else self.n_allowed + 1
        return max(1, math.ceil(round(self.smallest_p * self.n_allowed / self.alpha, 9)))

    @cached_property
    def _n_candidates(self) -> int:
        """The cells that could be significant: edges, and gaps that nearly every draw fills."""
        return int(((self._slots["observed"] > 0) | (self._p <= self.alpha)).sum())

    @property
    def can_discover(self) -> bool:
        """False if there are too few draws for any cell to be significant, whatever its weight."""
        return self.fewest_discoveries <= self._n_candidates

    def draws_needed(self, n_cells: int = 1) -> int:
        """Return the draws, over all chains, at which this many cells alone can be significant."""
        independent = 2 / self.alpha * (1 if self.is_pooled else self.n_allowed / n_cells) - 1
        return max(1, math.ceil(round(independent * self.n_draws / self.n_effective, 6)))

    @property
    def sentence(self) -> str:
        """What was found, and what these draws could not have found."""
        if not self._n_candidates:
            return "No edge is free to vary, so there is no cell to test."
        parts = [self._outcome()]
        if not self.is_pooled:
            parts.append(
                f"The draws are correlated and count as {self.n_effective:,.0f} independent ones, "
                "so the cells are tested one by one, which finds far fewer. Leave the thinning "
                "unset, or raise it."
            )
        if self.fewest_discoveries > 1:
            parts.append(
                f"With {counted(self.n_draws, 'draw')} the smallest attainable two-sided p is "
                f"{probability(self.smallest_p)}; finding a single cell takes {self._advice()}."
            )
        if self.n_followed < self.n_allowed:
            parts.append(
                f"The table is too large to follow whole. It lists {self.n_followed:,} cells: "
                "every observed edge, and the empty cells between the strongest nodes. The other "
                f"{self.n_allowed - self.n_followed:,} empty cells cannot be found too light."
            )
        return " ".join(parts)

    def _outcome(self) -> str:
        allowed = counted(self.n_allowed, "allowed cell")
        rate = f"at a false-discovery rate of {100 * self.alpha:g}%"
        if not self.can_discover:
            return f"There are too few draws for any of the {allowed} to be significant {rate}."
        if not self.n_significant:
            return f"None of the {allowed} is significant {rate}."
        heavier = self.backbone().n_edges
        return (
            f"{self.n_significant:,} of the {allowed} {'is' if self.n_significant == 1 else 'are'} "
            f"significant {rate}: {heavier:,} heavier and {self.n_significant - heavier:,} lighter "
            "than the null model expects."
        )

    def _advice(self) -> str:
        needed = self.draws_needed()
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
                "Null sd": figure(cell["sd"], 3),
                "SES": fixed(cell["ses"], "+.2f"),
                "Occupancy": f"{cell['occupancy']:.1%}",
                "p two-sided": probability(cell["p_two_sided"]),
                "q": probability(cell["q"]),
            }
            for cell in listed.to_dict("records")
        ]

    def to_dict(self, limit: int = 1000) -> dict[str, Any]:
        """Return the summary and the `limit` most significant cells, for strict JSON."""
        names = ("n_allowed", "n_followed", "n_draws", "n_effective", "alpha", "smallest_p")
        more = ("is_pooled", "can_discover", "fewest_discoveries", "n_significant", "sentence")
        listed = self.significant(limit).to_dict("records")
        for cell in listed:
            cell["ses"] = None if math.isnan(cell["ses"]) else cell["ses"]
            for end in ("source", "target"):
                cell[end] = cell[end] if isinstance(cell[end], int) else str(cell[end])
        summary = {name: getattr(self, name) for name in (*names, *more)}
        return summary | {"draws_for_one_cell": self.draws_needed(), "significant": listed}
