"""The line kernel's fixed choices for a model: which nodes it favours, and how it mixes its rules.

They depend on the margins alone, never on the present table, so they need no Hastings term.
"""

from typing import NamedTuple

import numpy as np

from fiberscope.kernels.state import FAVOURITES, RULES
from fiberscope.model import Residual

KNOBS = {"gamma": 1.0, "passes": 2, "rowshare": 0.5, "broad": 1.0, "narrow": 1.7}


class Selection(NamedTuple):
    favourites: np.ndarray
    shares: np.ndarray  # by RULES
    row_trade_share: float
    passes: int


def plan_selection(residual: Residual, ceiling: int) -> Selection:
    """Return the fixed tables of nodes and the default shares of the rules."""
    n_rows = residual.shape[0]
    sides = ((residual.row_sums, 0), (residual.column_sums, n_rows))
    weighings = (
        lambda sums: _ranks(sums) ** -KNOBS["broad"],
        lambda sums: _ranks(sums) ** -KNOBS["narrow"],
        lambda sums: sums ** KNOBS["gamma"],
    )
    tables = [first + _quantiles(weigh(sums)) for weigh in weighings for sums, first in sides]
    shares = {"path": 0.55, "hub": 0.3, "pair": 0.15, "trade": 0.01, "cycle": 0.01}
    return Selection(
        np.concatenate(tables).astype(np.uint32),
        np.array([shares[rule] for rule in RULES]),
        KNOBS["rowshare"],
        KNOBS["passes"],
    )


def _ranks(sums: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(-sums, kind="stable")) + 1.0


def _quantiles(weights: np.ndarray) -> np.ndarray:
    """Return a table in which each node appears in proportion to its weight."""
    cumulative = np.cumsum(weights)
    return np.searchsorted(cumulative, (np.arange(FAVOURITES) + 0.5) / FAVOURITES * weights.sum())
