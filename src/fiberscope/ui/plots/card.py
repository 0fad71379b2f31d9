"""The frame around a live plot."""

import math
import time
from typing import Any

import panel as pn
from bokeh.models import ColumnDataSource, CustomJS

from fiberscope.sampling import Snapshot
from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.layout import CARD, ROW_HEIGHT, stacked
from fiberscope.ui.components.markup import html

NOTHING_YET = html('<span class="soft">Nothing to show before the first step.</span>')
FILLS = {"flex": "1 1 0", "min-height": "0", "min-width": "0"}
_UNZOOM_WHEN_PASSED = """
const steps = cb_obj.data[column], first = typeof steps[0] === "number" ? steps[0] : steps[0]?.[0]
if (plot.x_range.have_updated_interactively && plot.x_range.end < first) plot.reset.emit()
"""


class Throttle:
    """Spares the browser a plot that changes slowly, or is too busy to read at every frame."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._drawn_at = seconds, -math.inf

    def allows(self, snapshot: Snapshot) -> bool:
        """Whether to draw now. A run at rest is always drawn."""
        if snapshot.status == "running" and time.monotonic() < self._drawn_at + self._seconds:
            return False
        self._drawn_at = time.monotonic() if snapshot.rounds else -math.inf
        return True


class PlotCard(pn.viewable.Viewer):
    """A figure between two lines of live text, `head` and `foot`. Tests find it as `.card-NAME`."""

    def __init__(self, name: str, figure: Any, head: object = "", height: str = ROW_HEIGHT) -> None:
        super().__init__()
        self.figure, self.head, self.foot = figure, Readout(head), Readout()
        figure.name = name
        parts = self.head, pn.pane.Bokeh(figure, margin=0, styles=FILLS), self.foot
        self.layout = stacked(
            *parts, css_classes=[f"card-{name}"], styles=CARD | {"height": height}
        )

    def __panel__(self) -> pn.Column:
        return self.layout

    def scrolls_with(self, source: ColumnDataSource, column: str) -> None:
        """End a zoom when the run has moved on past it."""
        arguments = {"plot": self.figure, "column": column}
        source.js_on_change("data", CustomJS(args=arguments, code=_UNZOOM_WHEN_PASSED))
