"""The cards of a result that hold live figures and lists. They are made off the event loop."""

from collections.abc import Callable
from typing import Any, NamedTuple

import panel as pn
from markupsafe import Markup

from fiberscope.inference.comparison import NullComparison
from fiberscope.inference.report import Study
from fiberscope.inference.report.plots import figure_name
from fiberscope.ui.app.tasks import LatestTask
from fiberscope.ui.components.layout import CARD, GAP, WIDE, grid, stacked
from fiberscope.ui.components.markup import heading, html, notice, soft
from fiberscope.ui.pages.null_test.result_cards import (
    Wording,
    cells_heading,
    result_readout,
    sentences_of,
    statistic_heading,
)

UNUSUAL_CELLS = 20
HISTOGRAM_MILLIMETRES = 76
COLUMNS = "repeat(auto-fill, minmax(min(100%, 320px), 1fr))"
SORTING = "Press a heading to sort by it."


class Card(NamedTuple):
    """Markup, Bokeh models and rows of them, one above another. Tests find it as `.card-NAME`."""

    name: str
    parts: list[Any]
    is_wide: bool = True


class Drawings(pn.viewable.Viewer):
    """A grid of cards, which stay faded on show until the next ones are ready."""

    def __init__(self, word: Wording) -> None:
        super().__init__()
        self._word, self._task = word, LatestTask()
        self._layout = stacked()

    def __panel__(self) -> pn.Column:
        return self._layout

    def ask(self, draw: Callable[[], list[Card]]) -> None:
        self._task.ask(draw)
        self._layout.styles = self._layout.styles | {"opacity": "0.35"}

    def poll(self) -> None:
        if not (drawn := self._task.poll()):
            return
        if error := drawn.exception():
            cards = [Card("fault", [notice(self._word(error))])]
        else:
            cards = drawn.result()
        with pn.io.hold():
            self._layout.objects = [grid(*map(_laid_out, cards), columns=COLUMNS, gap=GAP)]
            self._layout.styles = self._layout.styles | {"opacity": "1"}


def _laid_out(card: Card) -> pn.Column:
    parts: list[Any] = []
    for part in card.parts:
        if isinstance(part, Markup):
            parts.append(text := result_readout())
            text.write(part)
        else:
            for row in part if isinstance(part, list) else [[part]]:
                panes = (
                    pn.pane.Bokeh(each, margin=0, sizing_mode=each.sizing_mode) for each in row
                )
                scrolls = {"overflow": "auto hidden"}
                parts.append(pn.Row(*panes, sizing_mode="stretch_width", styles=scrolls))
    styles = CARD | {"gap": "6px", "align-self": "stretch"} | (WIDE if card.is_wide else {})
    return stacked(*parts, css_classes=[f"card-{card.name}"], styles=styles)


def _live(figure: Any, name: str) -> list[list[Any]]:
    """Return a figure's panels, row by row. In the app, a Bokeh grid would collapse them."""
    from fiberscope.ui.plots.holo import hv, render_whole

    is_layout = isinstance(figure, hv.Layout)
    panels, columns = (list(figure), figure.shape[1]) if is_layout else ([figure], 1)
    models = list(map(render_whole, panels))
    models[0].name = name
    return [models[k : k + columns] for k in range(0, len(models), columns)]


def _listed(table: Any, name: str) -> Any:
    from fiberscope.ui.pages.null_test.lists import sortable_list

    return sortable_list(table, f"{name} list")


def statistic_cards(outcome: NullComparison) -> list[Card]:
    """Return a card for each statistic, with all the null models in one figure."""
    results, cards = outcome.results, []
    for first in list(results.values())[:1]:
        for name, finding in first.findings.items():
            figure = _live(outcome.plot(figure_name(name), width=HISTOGRAM_MILLIMETRES), name)
            parts: list[Any] = [
                statistic_heading(finding.statistic),
                figure,
                sentences_of(name, results),
            ]
            cards.append(Card(name, parts, is_wide=False))
        for name, profile in first.profiles.items():
            parts = [statistic_heading(profile.statistic) + sentences_of(name, results)]
            if profile.table["ses"].notna().any():
                parts.append(_live(outcome.plot(figure_name(name)), name))
            table = outcome.sheet("entries")
            table = table[table["statistic"] == name].drop(columns="statistic")
            parts += [soft(SORTING), _listed(table.sort_values("q", kind="stable"), name)]
            cards.append(Card(name, parts))
    return cards


def cell_cards(outcome: NullComparison, null: str, picture: str, shade: str) -> list[Card]:
    """Return the network with its significant cells marked, above the list of them all."""
    if not (result := outcome.results.get(null)) or not (cells := result.cells):
        return []
    parts: list[Any] = [cells_heading(null, result)]
    if result.network.n_edges:
        options = {"shade": shade} if picture == "matrix" else {}
        parts.append(_live(result.plot(picture, **options), "cells"))
    if cells.n_significant:
        told, table = f"All {cells.n_significant:,} significant cells.", cells.significant()
    else:
        told = "No cell is significant. These come nearest."
        table = cells.most_unusual(UNUSUAL_CELLS)
    return [Card("cells", [*parts, soft(f"{told} {SORTING}"), _listed(table, "cells")])]


def study_cards(study: Study) -> list[Card]:
    """Return the effects across a study, and its whole table."""
    titles = {"spread": "Effects of each statistic", "effects": "Effects in each network"}
    cards = [
        Card(which, [heading(title), _live(study.plot(which), which)])
        for which, title in titles.items()
        if study.gallery
    ]
    if len(table := study.main_table) and study.results:
        head = html("{}{}", heading("Every network"), soft(SORTING))
        flat = table.reset_index(drop=not any(table.index.names))
        cards.append(Card("networks", [head, _listed(flat, "networks")]))
    return cards
