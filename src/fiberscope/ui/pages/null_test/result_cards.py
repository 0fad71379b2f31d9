"""The cards of a result that are text: its table, cells, convergence and methods."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from markupsafe import Markup

from fiberscope.display import WARNING
from fiberscope.inference.comparison import NullComparison
from fiberscope.inference.report import NullResult, Study, summary_rows
from fiberscope.inference.report import study as study_words
from fiberscope.inference.report.markup import null_notes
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


def run_cards(outcome: NullComparison, null: str) -> Markup:
    """Return the methods and the convergence of one null model."""
    shown = outcome.outcomes[null]
    if not isinstance(shown, NullResult):
        return _convergence(run, outcome) if (run := getattr(shown, "run", None)) else Markup()
    halves = _methods(shown.methods), _convergence(shown.run, outcome)
    return _steps(html('<div class="halves">{}{}</div>', *halves))


def _methods(text: str, name: str = "methods") -> Markup:
    paragraph = html('<p class="methods">{}</p><button data-copy>Copy</button>', text)
    return box(name, heading("Methods"), paragraph)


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
        notice(outcome.disagreement, "neutral") if outcome.disagreement else "",
        _figures(body, "summary several" if several else "summary"),
        join(html("<p>{}</p>", note) for note in null_notes(outcome.results)),
        join(settings),
    )


def study_card(title: str, study: Study, word: Wording) -> Markup:
    """Return the counts of verdicts, and the advice for each network that gave no result."""
    several = "several" * bool(study.nulls)
    sentences = (*study.sentences.values(), *study.assumptions)
    return box(
        "study",
        heading(f"Result for {title}"),
        soft(study.setting),
        join(_failure(str(name), word(error)) for name, error in study.failures.items()),
        _figures(study_words.summary_rows(study), f"study {several}"),
        join(html("<p>{}</p>", sentence) for sentence in sentences),
        join(map(soft, study_words.noted(study))),
    )


def study_methods_card(study: Study) -> Markup:
    return _methods(study.methods, "study-methods")


def statistic_heading(statistic: Statistic) -> Markup:
    return heading(hint(statistic.title, statistic.meaning))


def sentences_of(name: str, results: Mapping[str, NullResult]) -> Markup:
    """Return what each null model says of a statistic."""
    several = len(results) > 1
    return join(
        html("<p><b>{}</b> {}</p>", f"{null}." * several, result.sentences[name])
        for null, result in results.items()
    )


def histogram_figure(statistic: Statistic, svg: str, above: str = "", below: str = "") -> Markup:
    """Return one of the library's histograms, between two lines of text."""
    frame = '<figure aria-label="{}"><b>{}</b>{}<figcaption>{}</figcaption></figure>'
    return html(frame, statistic.title, above, Markup(svg), below)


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


def cells_heading(null: str, result: NullResult) -> Markup:
    """Return what the test of cells found, to stand above their picture."""
    cells = result.cells
    assert cells is not None
    standing = badge("neutral", f"{cells.n_significant:,} significant")
    standing = standing if cells.can_discover else badge("unknown", "Too few draws")
    title = heading(f"Cells under {null}", standing)
    return html('<div data-card="cells">{}<p>{}</p></div>', title, cells.sentence)
