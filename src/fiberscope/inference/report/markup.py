"""Results as HTML: the self-contained report, and the card that notebooks show."""

import re
from collections.abc import Mapping
from functools import cache
from html import escape
from typing import Any

from fiberscope import __version__, figures
from fiberscope.display import WARNING, facts_card
from fiberscope.inference import statistics
from fiberscope.inference.findings import Finding
from fiberscope.inference.methods import describe_null
from fiberscope.inference.report.plots import Gallery, figure_name, gallery_of, has_modules
from fiberscope.inference.result import BareResult, failure_status, network_line
from fiberscope.inference.wording import MISSING
from fiberscope.model import Network

Outcomes = Mapping[str, BareResult | Exception]
LISTED_LINKS, LISTED_MEMBERS = 60, 40
# The columns of figures. All others hold words.
FIGURES = re.compile(
    r"Observed|Null (mean|sd)|Middle.*|.*SES|p .*|q|ESS|R̂|Occupancy"
    r"|Higher|Lower|Consistent|Untested"
)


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
            f'<{tag} style="text-align:{"right" if FIGURES.fullmatch(heading) else "left"}"'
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
    if heading in ("Result", "Direction"):
        return f' class="status {escape(text.replace(" ", "-"))}"'
    return "" if FIGURES.fullmatch(heading) or heading in ("Null", "Module") else ' class="label"'


def _results(outcomes: Outcomes) -> dict[str, BareResult]:
    return {null: each for null, each in outcomes.items() if isinstance(each, BareResult)}


def _first_findings(outcomes: Outcomes) -> dict[str, Finding]:
    return next((result.findings for result in _results(outcomes).values()), {})


def still(gallery: Gallery, which: str, description: str, **options: Any) -> str:
    """Return one of a result's figures as an element for a page."""
    return figures.inline_svg(gallery[which](**options), description)


def histogram_words(name: str, results: Mapping[str, BareResult]) -> str:
    """Describe a statistic's null distributions for those who cannot see them."""
    first = next(iter(results.values())).findings[name]
    spans = (
        f"{each.findings[name].shown()['Middle 95%']} under {k}" for k, each in results.items()
    )
    return (
        f"{first.statistic.title}: observed {first.shown()['Observed']}; the middle 95% of the "
        f"draws is {', '.join(spans)}"
    )


def module_rows(result: BareResult) -> list[dict[str, str]]:
    """Return the members of each module as text, if modularity was tested."""
    if not has_modules(result):
        return []
    members, rows = statistics.modules(result.network), []
    for module, own in members[members["module"] > 0].groupby("module"):
        row = {"Module": str(module)}
        for side in members["side"].unique():
            labels = [str(label) for label in own["label"][own["side"] == side]]
            more = f" and {len(labels) - LISTED_MEMBERS:,} more" * (len(labels) > LISTED_MEMBERS)
            row[f"{side.capitalize()}s"] = ", ".join(labels[:LISTED_MEMBERS]) + more
        rows.append(row)
    return rows


@cache
def _templates() -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = (describe_null, figure_name, histogram_words, module_rows, still, text_table)
    environment.globals |= {helper.__name__: helper for helper in helpers}
    environment.globals |= {"version": __version__, "WARNING": WARNING}
    return environment


def render(template: str, **values: Any) -> str:
    """Return a page that needs no script and no other file."""
    return _templates().get_template(template).render(**values)


def page(
    network: Network,
    outcomes: Outcomes,
    sentences: Mapping[str, str],
    title: str | None,
    disagreement: str | None = None,
) -> str:
    """Return the report on one null model or several."""
    several = len(outcomes) > 1
    return render(
        "report.html.jinja",
        title=title or ("Null models side by side" if several else "Null-model test"),
        network=network,
        sentences=sentences,
        gallery=gallery_of(_results(outcomes)),
        several=several,
        disagreement=disagreement,
        results=_results(outcomes),
        failures={null: each for null, each in outcomes.items() if isinstance(each, Exception)},
        summary=text_table(summary_rows(outcomes)),
        listed_links=LISTED_LINKS,
    )


def card(
    network: Network,
    outcomes: Outcomes,
    sentences: Mapping[str, str],
    disagreement: str | None = None,
) -> str:
    """Return a shorter form, which borrows a notebook's own styles."""
    facts, results = {"Network": network_line(network)}, _results(outcomes)
    for null, outcome in outcomes.items():
        facts[null] = str(outcome) if isinstance(outcome, Exception) else outcome.setting
    words = [*network.notes, *null_notes(results)]
    words += filter(None, [disagreement])
    body = text_table(summary_rows(outcomes))
    if _first_findings(outcomes):
        figure = still(gallery_of(results), "nulls", "The null distribution of each statistic")
        body += f"<p>{figure}</p>"
    body += "".join(f"<p>{escape(each)}</p>" for each in sentences.values() if results)
    for null, result in results.items():
        under = f" under {null}" * (len(outcomes) > 1)
        for profile in result.profiles.values():
            if rows := profile.shown(10):
                title = escape(profile.statistic.title + under)
                body += f"<p><strong>{title}</strong></p>{text_table(rows)}"
        if result.cells:
            body += f"<p>{escape(f'Cells{under}: {result.cells.sentence}')}</p>"
    return facts_card("Null-model test", facts, *words, table=body)


def null_notes(results: Mapping[str, BareResult]) -> list[str]:
    """Return what each law assumes, and what else a reader must know of each null model."""
    words = [result.assumption for result in results.values()]
    for null, result in results.items():
        words += [f"Under {null}: " * (len(results) > 1) + note for note in result.notes]
    return list(dict.fromkeys(words))
