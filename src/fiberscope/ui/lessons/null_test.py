"""Lesson 7: a null-model test, and how its answer depends on what the null keeps."""

from dataclasses import replace
from typing import Any

import param
from markupsafe import Markup

from fiberscope.inference.comparison import NullComparison
from fiberscope.inference.methods import describe_null
from fiberscope.inference.statistics import DEFAULTS, REGISTRY
from fiberscope.sampling import Snapshot
from fiberscope.ui.app.wording import for_the_page
from fiberscope.ui.components.captions import progress_line
from fiberscope.ui.components.markup import box, heading, html
from fiberscope.ui.components.settings import Settings
from fiberscope.ui.components.verdict_cards import convergence_card
from fiberscope.ui.lessons.frame import Lesson
from fiberscope.ui.pages.choices import LAWS, explained
from fiberscope.ui.pages.null_test.batch import Batch
from fiberscope.ui.pages.null_test.result_cards import histogram_figure, result_readout
from fiberscope.ui.pages.null_test.settings import NullSettings

_LAYOUT = '<div class="steps large">' + 2 * '<div class="halves">{}</div>' + "{}</div>"


class FirstTestSettings(Settings):
    statistic: Any = param.Selector(
        default="h2",
        objects={REGISTRY[name].title: name for name in DEFAULTS["bipartite"]},
        doc="The number that is measured on the web, and on each of the null's draws.",
    )
    edges = param.Boolean(
        False, label=NullSettings.param.edges.label, doc=NullSettings.param.edges.doc
    )
    family: Any = param.Selector(
        objects={title: key for title, key in LAWS.items() if key != "B"}, **explained("law")
    )
    seed = param.Integer(1, bounds=NullSettings.param.seed.bounds, doc=NullSettings.param.seed.doc)


class NullTestLesson(Lesson):
    """One statistic of a pollination web, set against a null model."""

    slug = "first-test"
    settings_type = FirstTestSettings
    text = (
        "Is this pollination web specialised? Its score means little alone, so we draw 1,000 "
        "random webs from a {null model} and score them too. The {p-value} says how seldom they "
        "are as extreme.",
        "The usual null keeps each species' {strength} and nothing else. Its webs spread the same "
        "visits over many more links, and beside them a sparse web looks specialised.",
    )
    try_this = (
        "Keep the number of edges, and watch the null move to the other side of the observed "
        "value. Then take your own file to the Null test page."
    )
    knobs = ("edges", "statistic", "family", "seed")

    def body(self) -> Any:
        self._cards = result_readout()
        return self._cards

    def build(self) -> Batch:
        s = self.settings
        order = NullSettings(
            statistics=s.statistic, family=s.family, edges=s.edges, seed=s.seed
        ).order()
        return Batch(replace(order, options=order.options | {"cells": False}))

    def introduce(self) -> None:
        self.offer_python(self.engine.order.code)

    def begin(self) -> None:
        self._cards.styles = {"opacity": "0.35"}  # they are of the last test
        self.say("No p-value is given until the chains have converged.", "unknown")

    def describe(self, snapshot: Snapshot) -> object:
        return progress_line(snapshot)

    def draw(self, snapshot: Snapshot) -> None:
        if outcome := self.engine.outcome:
            self._conclude(outcome)
            self._cards.styles = {"opacity": "1"}

    def _conclude(self, outcome: NullComparison) -> None:
        for error in outcome.failures.values():
            self._cards.write("")
            self.say(for_the_page(error, self.settings), "bad")
        for result in outcome.results.values():
            (finding,), network = result.findings.values(), result.network
            draws = result.run.networks()
            edges = sum(draw.n_edges for draw in draws) / len(draws)
            observed = (
                f"A synthetic web of {network.shape[0]} plants and {network.shape[1]} visitors has "
                f"{network.total} visits on {network.n_edges} links. Its {finding.statistic.title} "
                f"is {finding.shown()['Observed']}."
            )
            drawn = f"{describe_null(result.model)} Its draws have {edges:.0f} links on average."
            figure = histogram_figure(finding.statistic, result.histogram(finding.statistic.name))
            first = _card(1, "Measure", observed, finding.statistic.meaning) + _card(
                2, "Draw from the null", drawn
            )
            second = box("compare", heading(step(3, "Compare")), figure)
            second += convergence_card(result.run.convergence)
            self._cards.write(html(_LAYOUT, first, second, _card(4, "Report", result.methods)))
            self.say(
                finding.sentence,
                status=finding.status,
                observed=finding.observed,
                mean=finding.mean,
                p=finding.p_two_sided,
                edges=network.n_edges,
                null_edges=edges,
            )


def step(number: int, title: str) -> Markup:
    return html('<span class="number">{}</span>{}', number, title)


def _card(number: int, title: str, text: str, aside: str = "") -> Markup:
    return box(
        title.lower(),
        heading(step(number, title)),
        html('<p>{}</p><p class="soft">{}</p>', text, aside),
    )
