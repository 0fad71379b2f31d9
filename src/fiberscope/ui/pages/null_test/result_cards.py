"""A result as cards: the table, histograms, cells, convergence, methods and downloads."""

from dataclasses import replace

from markupsafe import Markup

from fiberscope.display import WARNING
from fiberscope.errors import FiberscopeError
from fiberscope.inference.comparison import NullComparison
from fiberscope.inference.report import NullResult, sections, summary_rows
from fiberscope.inference.result import network_line
from fiberscope.inference.statistics import Statistic
from fiberscope.sampling import Run
from fiberscope.ui.components.markup import badge, box, heading, html, join, table, term
from fiberscope.ui.components.verdict_cards import convergence_card
from fiberscope.ui.pages.null_test import downloads
from fiberscope.ui.pages.null_test.batch import MAX_KEPT_EDGES
from fiberscope.ui.pages.null_test.cell_map import cell_map
from fiberscope.ui.pages.null_test.form import button, hint, line, notice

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
# The library's advice names its options, and the page has controls for them.
_CONTROLS = {
    "use family='W'": "set Family to W",
    "with keep=('strengths',)": "by turning off Keep the number of edges",
    "effort=": "Effort",
}


def result_cards(title: str, outcome: NullComparison, null: str, measure: str) -> Markup:
    """Return the whole result. The cards below the histograms are those of one null model."""
    cards = [summary_card(title, outcome, _shared_downloads(outcome)), histogram_cards(outcome)]
    if len(outcome.outcomes) > 1:
        choices = (button(name, "null", name, on=name == null) for name in outcome.outcomes)
        cards.append(line(html("<h2>In detail</h2>"), *choices))
    shown = outcome.outcomes[null]
    if isinstance(shown, NullResult):
        check = _convergence(shown.run, outcome)
        methods = box(
            "methods",
            heading("Methods"),
            html('<p class="methods">{}</p><button data-copy>Copy</button>', shown.methods),
        )
        cards += [
            _cells_card(shown, measure),
            html('<div class="halves">{}{}</div>', methods, check),
        ]
        cards.append(_own_downloads(null, shown))
    elif run := getattr(shown, "run", None):
        cards.append(_convergence(run, outcome))
    return join(cards)


def summary_card(title: str, outcome: NullComparison, offers: object = "") -> Markup:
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
        heading(f"Result for {title}", offers),
        html('<p class="soft">This is {}.</p>', network_line(outcome.network)),
        join(notice(note) for note in outcome.network.notes if note.startswith(WARNING)),
        join(_failure(null, error) for null, error in outcome.failures.items()),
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


def _failure(null: str, error: FiberscopeError) -> Markup:
    advice = str(error)
    for option, control in _CONTROLS.items():
        advice = advice.replace(option, control)
    return notice(html("<b>{} gave no result.</b> {}", null, advice))


def _figures(rows: list[dict], looks: str) -> Markup:
    if not rows:
        return Markup()
    head = [term(_TERMS[name], name) if name in _TERMS else name for name in rows[0]]
    body = table(head, (list(row.values()) for row in rows))
    return html('<div class="scroll figures {}">{}</div>', looks, body)


def _cells_card(result: NullResult, measure: str) -> Markup:
    cells = result.cells
    assert cells is not None
    standing = badge("neutral", f"{cells.n_significant:,} significant")
    listed = cells.shown(LISTED_CELLS, significant_only=False)
    return box(
        "cells",
        heading("Cells", standing if cells.can_discover else badge("unknown", "Too few draws")),
        html(
            '<p>{}</p><div class="halves uneven"><div>{}</div><div><p class="soft">The cells '
            "with the smallest p. Only those with q of at most {} are significant.</p>{}"
            "</div></div>",
            *(cells.sentence, cell_map(result, measure), cells.alpha, _figures(listed, "cells")),
        ),
    )


def _shared_downloads(outcome: NullComparison) -> Markup:
    buttons = (
        button(f"↓ {label}", "download", name, looks="main" * name.endswith("html"))
        for name, label in downloads.SHARED.items()
    )
    return line(*buttons) if outcome.results else Markup()


def _own_downloads(null: str, result: NullResult) -> Markup:
    kept = result.run.blocks is not None
    files = downloads.OWN | (downloads.DRAWS if kept else {})
    missing = (
        f"The draws held more than {MAX_KEPT_EDGES:,} edges in all, so only their statistics were "
        "kept. Ask for fewer draws, or use stream= in Python."
    )
    return box(
        "downloads",
        line(
            html("<h2>Downloads for {}</h2>", null),
            *(button(f"↓ {label}", "download", name) for name, label in files.items()),
        ),
        "" if kept else html('<p class="soft">{}</p>', missing),
    )
