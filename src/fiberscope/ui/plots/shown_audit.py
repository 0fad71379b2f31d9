"""The engine behind the Oracle page."""

from typing import Any

import numpy as np

from fiberscope.audit import Audit
from fiberscope.oracle import Fiber
from fiberscope.oracle.trades import MAX_LINKED_TABLES
from fiberscope.ui.plots.fiber_layout import draw_fiber, draw_trades

# The share that a round adds to the draws, and the least seconds that it takes.
_PACES = {"growing": (0.18, 0.18), "brisk": (0.5, 0.2), "full": (None, 0.0), "steps": (0.0, 0.3)}


class ShownAudit(Audit):
    """An endless Audit, with what its plots need worked out beforehand, off the event loop."""

    def __init__(self, fiber: Fiber, kernel: Any, pace: str, **options: Any) -> None:
        super().__init__(fiber, kernel, draws=None, **options)
        self.growth, self.interval = _PACES[pace]
        self.ranked = np.argsort(-fiber.probabilities, kind="stable")
        exact, trades = self.analysis.transitions, self.analysis.trades
        self.drawing = draw_fiber(exact) if exact else None
        if trades and len(fiber) <= MAX_LINKED_TABLES:
            self.drawing = draw_trades(trades)
