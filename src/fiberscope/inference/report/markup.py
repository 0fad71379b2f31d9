"""Results as HTML: the self-contained report, and the card that notebooks show."""

from collections.abc import Mapping
from functools import cache
from html import escape
from typing import Any

from fiberscope import __version__
from fiberscope.display import WARNING, facts_card
from fiberscope.inference.findings import Finding
from fiberscope.inference.methods import describe_null
from fiberscope.inference.report.histogram import histogram, shared_range
from fiberscope.inference.result import BareResult, failure_status, network_line
from fiberscope.inference.wording import MISSING
from fiberscope.model import Network

Outcomes = Mapping[str, BareResult | Exception]
WORDS = ("Statistic", "Null", "Result", "Source", "Target")


def summary_rows(outcomes: Outcomes, titled: bool = True) -> list[dict[str, str]]:
    """Return the main table as text, with a row for each statistic under each null model."""
    rows = []
    for name, first in _first_findings(outcomes).items():
        for null, outcome in outcomes.items():
            row = {"Statistic": first.statistic.title if titled else name}
            row |= {"Null": null} if len(outcomes) > 1 else {}
            if isinstance(outcome, BareResult):
                rows.append(row | outcome.findings[name].shown())
            else:
                known = {"Observed": first.shown()["Observed"], "Result": failure_status(outcome)}
                rows.append(row | dict.fromkeys(first.shown(), MISSING) | known)
    return rows


def text_table(rows: list[dict[str, str]]) -> str:
    """Return rows of text as an HTML table, in which words go left and figures right."""

    def line(cells: Mapping[str, str], tag: str) -> str:
        return "".join(
            f'<{tag} style="text-align:{"left" if heading in WORDS else "right"}"'
            f"{_marker(heading, text) if tag == 'td' else ''}>{escape(text)}</{tag}>"
            for heading, text in cells.items()
        )

    if not rows:
        return ""
    body, previous = "", None
    for row in rows:
        repeats = "Null" in row and row["Statistic"] == previous
        previous = row.get("Statistic")
        opening = '<tr class="more">' if repeats else "<tr>"
        body += f"{opening}{line(row | {'Statistic': ''} if repeats else row, 'td')}</tr>"
    head = line({heading: heading for heading in rows[0]}, "th")
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _marker(heading: str, text: str) -> str:
    if heading == "Result":
        return f' class="status {escape(text.replace(" ", "-"))}"'
    return ' class="label"' if heading in ("Statistic", "Source", "Target") else ""


def _results(outcomes: Outcomes) -> dict[str, BareResult]:
    return {null: each for null, each in outcomes.items() if isinstance(each, BareResult)}


def _first_findings(outcomes: Outcomes) -> dict[str, Finding]:
    return next((result.findings for result in _results(outcomes).values()), {})


def sections(outcomes: Outcomes, sentences: Mapping[str, str]) -> list[dict[str, Any]]:
    """Return, for each statistic, its histograms on one axis."""
    sections = []
    for name, first in _first_findings(outcomes).items():
        findings = {null: result.findings[name] for null, result in _results(outcomes).items()}
        axis = shared_range(findings.values())
        panels = [
            {"null": null, "svg": histogram(finding, axis), "sentence": finding.sentence}
            for null, finding in findings.items()
        ]
        sections.append(
            {"statistic": first.statistic, "verdict": sentences.get(name), "panels": panels}
        )
    return sections


@cache
def _template() -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template("report.html.jinja")


def page(
    network: Network, outcomes: Outcomes, sentences: Mapping[str, str], title: str | None
) -> str:
    """Return the report on one null model or several."""
    several = len(outcomes) > 1
    return _template().render(
        title=title or ("Null models side by side" if several else "Null-model test"),
        version=__version__,
        network=network,
        several=several,
        results=_results(outcomes),
        failures={null: each for null, each in outcomes.items() if isinstance(each, Exception)},
        summary=text_table(summary_rows(outcomes)),
        sections=sections(outcomes, sentences),
        describe_null=describe_null,
        text_table=text_table,
        WARNING=WARNING,
    )


def card(network: Network, outcomes: Outcomes, sentences: Mapping[str, str]) -> str:
    """Return a shorter form, which borrows a notebook's own styles."""
    facts = {"Network": network_line(network)}
    for null, outcome in outcomes.items():
        facts[null] = str(outcome) if isinstance(outcome, Exception) else outcome.setting
    figures = "".join(
        f'<figure style="margin:0;max-width:360px"><strong>{escape(section["statistic"].title)}'
        f"{escape(' · ' + panel['null']) if len(outcomes) > 1 else ''}</strong><br>{panel['svg']}"
        f"<figcaption>{escape(panel['sentence'])}</figcaption></figure>"
        for section in sections(outcomes, sentences)
        for panel in section["panels"]
    )
    cells = "".join(
        f"<p>Cells under {escape(null)}: {escape(outcome.cells.sentence)}</p>"
        for null, outcome in _results(outcomes).items()
        if outcome.cells
    )
    body = (
        f"{text_table(summary_rows(outcomes))}"
        f'<div style="display:flex;flex-wrap:wrap;gap:1.5em;margin:1em 0">{figures}</div>{cells}'
    )
    return facts_card("Null-model test", facts, *network.notes, *sentences.values(), table=body)
