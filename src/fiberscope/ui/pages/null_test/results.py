"""The latest result of the Null test page, with its downloads."""

from functools import partial
from typing import IO, Any

import panel as pn

from fiberscope.inference.comparison import NullComparison
from fiberscope.ui.app.wording import for_the_page
from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.layout import GAP, flow, grid, show, stacked
from fiberscope.ui.components.settings import Settings
from fiberscope.ui.components.widgets import download_button, field
from fiberscope.ui.pages.null_test import downloads
from fiberscope.ui.pages.null_test.batch import Order
from fiberscope.ui.pages.null_test.result_cards import detail_cards, overview_cards, result_readout


class Results(pn.viewable.Viewer):
    """All null models side by side, and then one of them in detail."""

    def __init__(self, settings: Settings, measure: Any) -> None:
        super().__init__()
        self._word = partial(for_the_page, settings=settings)
        self._test: tuple[Order, NullComparison] | None = None
        self._overview, self._detail = result_readout(), result_readout()
        self._null, self._measure = field("Select", label="In detail", options=["ME"]), measure
        self._downloads = {
            name: download_button(label, partial(self._prepare, name), name == "report.html")
            for name, label in downloads.FILES.items()
        }
        self._note = Readout(sizing_mode=None)
        shared = flow(*(self._downloads[name] for name in downloads.SHARED))
        own = flow(*(self._downloads[name] for name in downloads.OWN | downloads.DRAWS), self._note)
        choices = grid(self._null, measure, columns="repeat(auto-fill, minmax(180px, 1fr))")
        choices.margin = (6, 0, 0, 0)
        parts = shared, self._overview, choices, own, self._detail
        self._layout = stacked(*parts, css_classes=["results"], styles={"gap": GAP})
        show(self._layout, False)
        for widget in (self._null, measure):
            widget.param.watch(lambda _: self._show_the_detail(), "value")

    def __panel__(self) -> pn.Column:
        return self._layout

    def present(self, test: tuple[Order, NullComparison] | None, current: Order) -> None:
        """Show a test, unless it is of another network than the current order's."""
        show(self._layout, test is not None and test[0].source == current.source)
        if test is None or test is self._test:
            return
        self._test, (order, outcome) = test, test
        self._overview.write(overview_cards(order.source.title, outcome, self._word))
        first = next(iter(outcome.results or outcome.outcomes))
        self._null.param.update(options=list(outcome.outcomes), value=first)
        show(self._null, len(outcome.outcomes) > 1)
        for name in downloads.SHARED:
            show(self._downloads[name], bool(outcome.results))
        self._show_the_detail()

    def _show_the_detail(self) -> None:
        if self._test is None or self._null.value not in self._test[1].outcomes:
            return
        (order, outcome), null = self._test, self._null.value
        self._detail.write(detail_cards(order, outcome, null, self._measure.value))
        result = outcome.results.get(null)
        has_draws = result is not None and result.run.blocks is not None
        for name in downloads.OWN | downloads.DRAWS:
            show(self._downloads[name], has_draws if name in downloads.DRAWS else bool(result))
        show(self._measure, bool(result))
        self._note.write(downloads.NO_DRAWS if result and not has_draws else "")

    def _prepare(self, which: str) -> tuple[str, IO[bytes]]:
        assert self._test is not None
        order, outcome = self._test
        return downloads.prepare(order.source.title, outcome, self._null.value, which)
