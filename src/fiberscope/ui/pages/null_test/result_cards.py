"""A result as cards: the table, histograms, cells, convergence and methods."""

import math
from collections.abc import Callable
from dataclasses import replace

from markupsafe import Markup

from fiberscope.display import WARNING
from fiberscope.inference.comparison import NullComparison
from fiberscope.inference.report import NullResult, sections, summary_rows
from fiberscope.inference.result import network_line
from fiberscope.inference.statistics import Statistic
from fiberscope.sampling import Run
from fiberscope.ui.components.browser import Readout, asset
from fiberscope.ui.components.markup import (
    badge,
    box,
    heading,
    hint,
    html,
    join,
    notice,
    soft,
    table,
    term,
)
from fiberscope.ui.components.verdict_cards import convergence_card
from fiberscope.ui.pages.null_test.batch import Order
from fiberscope.ui.pages.null_test.cell_map import cell_map

LISTED_CELLS = 14
_SIGNS = {"higher": "▲ ", "lower": "▼ "}
_TERMS = {
    "Null": "null model",
    "SES": "SES",
    "ESS": "ESS",
    "R̂": "R̂",
    "q": "false discovery",
    "Occupancy": "cell occupancy",
    **dict.fromkeys(("p lower", "p upper", "p two-sided"), "p-value"),
}
_LOOKS = asset("results.css")
Wording = Callable[[object], str]


def result_readout() -> Readout:
    """Return live text that has the styles of these cards."""
    return Readout(stylesheets=[_LOOKS])


def overview_cards(title: str, outcome: NullComparison, word: Wording) -> Markup:
    """Return the table and the histograms of all the null models."""
    return _steps(summary_card(title, outcome, word), histogram_cards(outcome))


def detail_cards(order: Order, outcome: NullComparison, null: str, measure: str) -> Markup:
    """Return the cells, methods and convergence of one null model."""
    shown = outcome.outcomes[null]
    if not isinstance(shown, NullResult):
        return _convergence(run, outcome) if (run := getattr(shown, "run", None)) else Markup()
    methods = html('<p class="methods">{}</p><button data-copy>Copy</button>', shown.methods)
    halves = box("methods", heading("Methods"), methods), _convergence(shown.run, outcome)
    return _steps(
        _cells_card(order, shown, measure), html('<div class="halves">{}{}</div>', *halves)
    )


def _steps(*cards: Markup) -> Markup:
    return html('<div class="steps">{}</div>', join(cards))


def summary_card(title: str, outcome: NullComparison, word: Wording) -> Markup:
    """Return the table, and the advice for each null model that gave no result."""
    several, rows = len(outcome.outcomes) > 1, summary_rows(outcome.outcomes)
    meanings = {each.title: each.meaning for each in outcome.statistics.values()}
    body = []
    for k, row in enumerate(rows):
        name, status = row["Statistic"], row["Result"]
        verdict = '<span class="verdict {}">{}{}</span>'
        marked = {
            "Statistic": "" if k % len(outcome.outcomes) else hint(name, meanings[name]),
            "Result": html(verdict, status, _SIGNS.get(status, ""), status),
        }
        body.append(row | marked)
    settings = (
        html('<p class="soft"><b>{}</b>: {}</p>', null, result.setting)
        for null, result in outcome.results.items()
    )
    return box(
        "summary",
        heading(f"Result for {title}"),
        html('<p class="soft">This is {}.</p>', network_line(outcome.network)),
        join(notice(note) for note in outcome.network.notes if note.startswith(WARNING)),
        join(_failure(null, word(error)) for null, error in outcome.failures.items()),
        _figures(body, "summary several" if several else "summary"),
        join(settings),
    )


def histogram_cards(outcome: NullComparison) -> Markup:
    """Return a card for each statistic, with its null distributions on one axis."""
    several, cards = len(outcome.outcomes) > 1, []
    for section in sections(outcome.outcomes, outcome.sentences):
        statistic = section["statistic"]
        panels = (
            histogram_figure(statistic, panel["svg"], panel["null"] * several, panel["sentence"])
            for panel in section["panels"]
        )
        title = heading(hint(statistic.title, statistic.meaning))
        verdict = html("<p>{}</p>", section["verdict"]) if several else ""
        cards.append(
            box(statistic.name, title, verdict, html('<div class="panels">{}</div>', join(panels)))
        )
    return html('<div class="gallery {}">{}</div>', "several" * several, join(cards))


def histogram_figure(statistic: Statistic, svg: str, above: str = "", below: str = "") -> Markup:
    """Return one of the library's histograms, with its axis named."""
    return html(
        '<figure><b>{}</b>{}<p class="axis">{} in the null\'s draws</p><figcaption>{}</figcaption>'
        "</figure>",
        *(above, Markup(svg), statistic.title, below),
    )


def _convergence(run: Run, outcome: NullComparison) -> Markup:
    titles = {name: each.title for name, each in outcome.statistics.items()}
    rows = (
        row._replace(name=titles.get(row.name, row.name)) for row in run.convergence.observables
    )
    return convergence_card(replace(run.convergence, observables=tuple(rows)))


def _failure(null: str, advice: str) -> Markup:
    return notice(html("<b>{} gave no result.</b> {}", null, advice))


def _figures(rows: list[dict], looks: str) -> Markup:
    if not rows:
        return Markup()
    head = [term(_TERMS[name], name) if name in _TERMS else name for name in rows[0]]
    body = table(head, (list(row.values()) for row in rows))
    return html('<div class="scroll figures {}">{}</div>', looks, body)


def _cells_card(order: Order, result: NullResult, measure: str) -> Markup:
    cells = result.cells
    assert cells is not None
    standing = badge("neutral", f"{cells.n_significant:,} significant")
    listed = cells.shown(LISTED_CELLS, significant_only=False)
    return box(
        "cells",
        heading("Cells", standing if cells.can_discover else badge("unknown", "Too few draws")),
        html(
            '<p>{}</p>{}<div class="halves uneven"><div>{}</div><div><p class="soft">The cells '
            "with the smallest p. Only those with q of at most {} are significant.</p>{}"
            "</div></div>",
            cells.sentence,
            _room_for_draws(order, cells.draws_needed()) if cells.fewest_discoveries > 1 else "",
            *(cell_map(result, measure), cells.alpha, _figures(listed, "cells")),
        ),
    )


def _room_for_draws(order: Order, needed: int) -> Markup:
    """Say how to get the draws that the cells' sentence asks for."""
    per_chain = math.ceil(needed / order.options["chains"])
    if per_chain <= order.most_draws:
        return soft(f"To find a single cell, set Draws per chain to {per_chain:,}.")
    return soft(
        f"This page makes at most {order.most_draws:,} draws per chain of this network. For "
        f"more, run the code under Python with draws={per_chain}."
    )
