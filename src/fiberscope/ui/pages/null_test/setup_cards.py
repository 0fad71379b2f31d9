"""The cards in which the network and the statistics are chosen."""

from markupsafe import Markup

from fiberscope.inference.statistics import available
from fiberscope.ui.components.markup import box, heading, html, join, term
from fiberscope.ui.pages.choices import GIVEN
from fiberscope.ui.pages.null_test.form import MAX_UPLOAD_BYTES, button, chooser, hint, line, step
from fiberscope.ui.pages.null_test.settings import EXAMPLES

_LIMIT = f"Up to {MAX_UPLOAD_BYTES // 2**20} MB. No other tab or visitor sees it."
_FORMATS = "An edge list or a matrix of counts: CSV, TSV, xlsx, Pajek, GraphML, GML, Matrix Market."
_PAIRS = (
    "A second file. Two columns list pairs that can never have an edge. A third gives the count at "
    "which each pair is held. In a matrix of 0 and 1, the ones are forbidden."
)
_AHEAD = {2: "Check the reading", 3: "Pick statistics", 4: "Run the test, and take the report"}


def network_card(own_title: str | None, chosen: str) -> Markup:
    """Return the upload, with the examples beside it."""
    titles = ({GIVEN: own_title[:40]} if own_title else {}) | EXAMPLES
    choices = [button(title, "network", key, on=key == chosen) for key, title in titles.items()]
    title = html("<h2>{}</h2>", step(1, "Choose a network"))
    if own_title or chosen != GIVEN:
        limit = hint(f"up to {MAX_UPLOAD_BYTES // 2**20} MB", f"{_FORMATS} {_LIMIT}")
        return box("network", line(title, *choices, chooser("network", "Upload a file"), limit))
    prompt = html('<span>or drop it here. {}</span><span class="soft">{}</span>', _FORMATS, _LIMIT)
    return box(
        "network",
        title,
        html(
            '<p class="prose">Is your network more nested, specialised or reciprocal than its {} '
            "and its number of edges explain? Set it against a {} that keeps both.</p>",
            *(term("strength", "strengths"), term("null model")),
        ),
        chooser("network", "Upload a file", prompt, "main", "wide"),
        line("No file at hand? Try an example:", *choices),
    )


def statistics_card(kind: str, chosen: list[str]) -> Markup:
    """Return a box to tick for each statistic, and the upload of pairs."""
    tick = '<label><input type="checkbox" data-change="tick" name="{}"{}>{}</label>'
    ticks = (
        html(tick, name, " checked" * (name in chosen), hint(each.title, each.meaning))
        for name, each in available(kind).items()
    )
    held = chooser("pairs", "Upload pairs")
    return box(
        "statistics",
        heading(step(3, "Pick statistics"), line(hint("Forbidden or fixed pairs", _PAIRS), held)),
        html('<div class="ticks">{}</div>', join(ticks)),
    )


def step_ahead(number: int) -> Markup:
    """Return a step that cannot be taken yet."""
    return box("ahead", html('<h2 class="ahead">{}</h2>', step(number, _AHEAD[number])))
