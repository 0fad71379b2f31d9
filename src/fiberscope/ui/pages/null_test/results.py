"""The latest result of the Null test page, with its downloads."""

from functools import partial
from typing import IO, Any

import panel as pn

from fiberscope.inference.comparison import NullComparison
from fiberscope.inference.report import Study
from fiberscope.tables import label_texts
from fiberscope.ui.app.wording import for_the_page
from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.layout import GAP, flow, grid, show, stacked
from fiberscope.ui.components.widgets import download_button, field
from fiberscope.ui.pages.null_test import downloads
from fiberscope.ui.pages.null_test.batch import Order
from fiberscope.ui.pages.null_test.drawn_cards import (
    Drawings,
    cell_cards,
    statistic_cards,
    study_cards,
)
from fiberscope.ui.pages.null_test.result_cards import (
    result_readout,
    run_cards,
    study_card,
    study_methods_card,
    summary_card,
)

Test = tuple[Order, NullComparison | Study]


class Results(pn.viewable.Viewer):
    """From the whole to the part: a study, if it is one; a network; and one of its null models."""

    def __init__(self, settings: Any, choices: list[Any]) -> None:
        super().__init__()
        self._settings, word = settings, partial(for_the_page, settings=settings)
        self._word = word
        self._test: Test | None = None
        self._comparisons: dict[str, Any] = {}  # by the title of their network
        self._network = field("Select", label="One network in detail", options=[""])
        self._null = field("Select", label="In detail", options=[""])
        self._study, self._study_methods = result_readout(), result_readout()
        self._summary, self._run = result_readout(), result_readout()
        self._effects, self._statistics, self._cells = (Drawings(word) for _ in range(3))
        self._downloads = {
            name: download_button(label, partial(self._prepare, name), name == "report.html")
            for name, label in (downloads.SHARED | downloads.OWN | downloads.DRAWS).items()
        }
        self._note = Readout(sizing_mode=None)
        shared = flow(*(self._downloads[name] for name in downloads.SHARED))
        own = flow(*(self._downloads[name] for name in downloads.OWN | downloads.DRAWS), self._note)
        gap = {"gap": GAP}
        whole = self._study, self._effects, self._study_methods, _row_of(self._network)
        self._of_study = stacked(*whole, styles=gap)
        parts = self._summary, self._statistics, _row_of(self._null, *choices), own
        self._of_network = stacked(*parts, self._cells, self._run, styles=gap)
        self._layout = stacked(
            shared, self._of_study, self._of_network, css_classes=["results"], styles=gap
        )
        show(self._layout, False)
        self._shown: tuple = ()

    def __panel__(self) -> pn.Column:
        return self._layout

    def present(self, test: Test | None, current: Order) -> None:
        """Show a test, unless it is of other networks than the current order's."""
        is_current = test and (test[0].source, test[0].many) == (current.source, current.many)
        show(self._layout, bool(is_current))
        if test is None or test is self._test:
            return
        self._test, (order, outcome) = test, test
        show(self._of_study, isinstance(outcome, Study))
        if isinstance(outcome, Study):
            titles = label_texts(list(outcome.comparisons))
            self._comparisons = dict(zip(titles, outcome.comparisons.values(), strict=True))
            self._study.write(study_card(order.title, outcome, self._word))
            self._study_methods.write(study_methods_card(outcome))
            self._effects.ask(partial(study_cards, outcome))
        else:
            self._comparisons = {order.title: outcome}
            self._effects.ask(list)
        _offer(self._network, list(self._comparisons), list(self._comparisons))
        for name in downloads.SHARED:
            show(self._downloads[name], downloads.is_offered(name, outcome))
        self.poll()

    def poll(self) -> None:
        """Follow the choices, and take in the figures that have been drawn."""
        comparison = self._comparisons.get(self._network.value)
        show(self._of_network, comparison is not None)
        if comparison is not None:
            if not self._shown or comparison is not self._shown[0]:
                self._show_the_network(comparison)
            s = self._settings
            if (wanted := (comparison, self._null.value, s.picture, s.measure)) != self._shown:
                self._shown = wanted
                self._show_the_null(comparison, self._null.value)
                self._cells.ask(partial(cell_cards, *wanted))
        for drawings in (self._effects, self._statistics, self._cells):
            drawings.poll()

    def _show_the_network(self, comparison: NullComparison) -> None:
        self._summary.write(summary_card(self._network.value, comparison, self._word))
        self._statistics.ask(partial(statistic_cards, comparison))
        _offer(self._null, list(comparison.outcomes), list(comparison.results))
        show(self._null, len(comparison.outcomes) > 1)

    def _show_the_null(self, comparison: NullComparison, null: str) -> None:
        assert self._test is not None
        self._run.write(run_cards(comparison, null))
        result = comparison.results.get(null)
        for name in downloads.OWN | downloads.DRAWS:
            show(self._downloads[name], downloads.is_offered(name, result))
        lacks_draws = result and result.run.blocks is None and not self._test[0].many
        self._note.write(downloads.NO_DRAWS if lacks_draws else "")

    def _prepare(self, which: str) -> tuple[str, IO[bytes]]:
        assert self._test is not None
        if which in downloads.SHARED:
            return downloads.prepare(self._test[0].title, self._test[1], which)
        title, null = self._network.value, self._null.value
        return downloads.prepare(title, self._comparisons[title].results[null], which, null)


def _row_of(*fields: Any) -> pn.Column:
    for each in fields:
        each.styles = {}  # in the side panel, one with long options takes a whole row
    row = grid(*fields, columns="repeat(auto-fill, minmax(200px, 1fr))")
    row.margin = (6, 0, 0, 0)
    return row


def _offer(select: Any, options: list[str], preferred: list[str]) -> None:
    """Give a field new options. Its choice stays, if that is among the preferred ones."""
    value = select.value if select.value in preferred else next(iter(preferred or options), "")
    select.param.update(options=options or [""], value=value)
