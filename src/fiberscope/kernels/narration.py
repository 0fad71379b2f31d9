"""The unit kernel's real substeps, one at a time and in full, for lessons and tests."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from fiberscope.kernels.chain import Chain
from fiberscope.kernels.problem import Problem
from fiberscope.kernels.settings import UnitKernel
from fiberscope.kernels.state import OUTCOMES
from fiberscope.model import Model

Bridge = Literal["stayed", "departed", "away", "returned", "undone"]


class Substep(NamedTuple):
    """One proposal, as the compiled kernel recorded it.

    Attributes
    ----------
    before, proposed, after : ndarray
        Dense tables. After a bridge is undone, `after` is the table from which it set out.
    corners : (a, b, c, d) or None
        One event would leave (a, b) and (c, d) for (a, d) and (c, b). None if no two occupied cells
        lie in different rows and columns.
    outcome : str
        "accepted", "rejected", "invalid" or "vetoed".
    weight_ratio, proposal_ratio, potential_ratio : float
        The terms of the acceptance ratio; NaN if the proposal was invalid or vetoed.
    bridge : str or None
        None for a local move. Otherwise the attempt "stayed" on the fiber, "departed", is still
        "away", "returned", or timed out and was "undone".
    length : int
        The substeps of this step so far.
    """

    before: np.ndarray
    proposed: np.ndarray
    after: np.ndarray
    corners: tuple[int, int, int, int] | None
    outcome: str
    weight_ratio: float
    proposal_ratio: float
    potential_ratio: float
    bridge: Bridge | None
    length: int

    @property
    def acceptance(self) -> float:
        """The chance with which Metropolis–Hastings accepted."""
        ratio = self.weight_ratio * self.proposal_ratio * self.potential_ratio
        return 0.0 if np.isnan(ratio) else min(1.0, ratio)


def narrate(model: Model, start: Any, kernel: UnitKernel, seed: int = 0) -> Iterator[Substep]:
    """Yield the substeps of a chain from a starting table, without end.

    Parameters
    ----------
    model : Model
    start : Network or matrix
        A table of the model's fiber.
    kernel : UnitKernel
    seed : int

    Examples
    --------
    >>> import fiberscope as fs
    >>> substeps = narrate(fs.Model([2, 2], [2, 2], 2), [[2, 0], [0, 2]], fs.UnitKernel())
    >>> next(substeps).before.tolist()
    [[2, 0], [0, 2]]
    """
    residual = model.residual
    table = residual.free_part(model.member(start))
    chain = Chain(Problem(model), kernel, table, np.random.SeedSequence(seed))
    origin = np.append(residual.row_origin, residual.column_origin)
    after = chain.network().to_numpy()
    while True:
        note, length = chain.state.note, int(chain.state.walk["bridge"]["length"]) + 1
        terms = ("weight_ratio", "proposal_ratio", "potential_ratio")
        for name in terms:
            note[name] = np.nan
        note["corners"] = -1
        chain.clear_tally()
        chain.substep()
        before, proposed, after = after, after.copy(), chain.network().to_numpy()
        corners = None
        if note["corners"][0] >= 0:
            a, b, c, d = origin[note["corners"]].tolist()
            corners = (a, b, c, d)
            proposed[[a, c, a, c], [b, d, d, b]] += [-1, -1, 1, 1]
        ratios = (float(note[name]) for name in terms)
        outcome = OUTCOMES[note["outcome"]]
        bridge = _bridge_news(chain) if note["in_bridge"] else None
        yield Substep._make([before, proposed, after, corners, outcome, *ratios, bridge, length])


def _bridge_news(chain: Chain) -> Bridge:
    news: dict[str, Bridge] = {
        "timeouts": "undone",
        "returns": "returned",
        "departures": "departed",
        "attempts": "stayed",
    }
    return next((word for count, word in news.items() if chain.tally[count]), "away")
