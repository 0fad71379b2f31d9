"""Lesson 7: a null-model test, and how its answer depends on what the null keeps."""

from typing import Any, ClassVar

import param
from markupsafe import Markup

from fiberscope.inference.comparison import NullComparison
from fiberscope.inference.findings import Finding
from fiberscope.inference.methods import describe_null
from fiberscope.inference.statistics import DEFAULTS, REGISTRY
from fiberscope.sampling import Snapshot
from fiberscope.ui.app.sources import NETWORK_CHOICES, arguments
from fiberscope.ui.app.wording import for_the_page
from fiberscope.ui.components.captions import progress_line
from fiberscope.ui.components.markup import badge, box, heading, html, soft, table
from fiberscope.ui.components.verdict_cards import convergence_card
from fiberscope.ui.lessons.frame import Lesson
from fiberscope.ui.pages.choices import LAWS, ModelSettings, explained
from fiberscope.ui.pages.null_test.batch import Batch, Order
from fiberscope.ui.pages.null_test.result_cards import histogram_figure, result_readout
from fiberscope.ui.pages.null_test.settings import NullSettings

_LAYOUT = '<div class="steps large">' + 3 * '<div class="halves">{}</div>' + "</div>"
# The statistic that each example begins with, and the sentence that introduces it.
_CASES = {
    "pollination": (
        "h2",
        "A synthetic web of {0} plants and {1} visitors has {2} visits on {3} links.",
    ),
    "commuting": ("reciprocity", "Between {0} invented towns, {2} trips follow {3} links."),
}
_SHOWN = ("network", "family", "degrees", "costs", "statistic", "edges", "seed")
_RUN = {"draws": 250, "chains": 4}


class FirstTestSettings(ModelSettings):
    network: Any = param.Selector(
        objects={title: key for title, key in NETWORK_CHOICES.items() if key in _CASES},
        label="Network",
    )
    statistic: Any = param.Selector(
        objects={},
        doc="The number that is measured on the network, and on each of the null's draws.",
    )
    edges = param.Boolean(
        False, label=NullSettings.param.edges.label, doc=NullSettings.param.edges.doc
    )
    family: Any = param.Selector(
        objects={title: key for title, key in LAWS.items() if key != "B"}, **explained("law")
    )
    seed = param.Integer(1, bounds=NullSettings.param.seed.bounds, doc=NullSettings.param.seed.doc)

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self._offer_its_statistics()

    @param.depends("network", watch=True)
    def _offer_its_statistics(self) -> None:
        names = DEFAULTS[self.chosen().data.kind]
        self.param.statistic.objects = {REGISTRY[name].title: name for name in names}
        self.param.update(statistic=_CASES[self.network][0], edges=False, degrees=False)

    @param.depends("degrees", watch=True)
    def _keep_the_edges_too(self) -> None:
        self.edges = self.edges or self.degrees

    @param.depends("edges", watch=True)
    def _free_the_degrees_too(self) -> None:
        self.degrees = self.edges and self.degrees

    def query(self) -> dict[str, str]:
        return {name: text for name, text in super().query().items() if name in _SHOWN}

    def null(self) -> dict[str, Any]:
        """Return the null model as arguments of a test, but for its coordinates."""
        keep = ("strengths", "edges") if self.edges else ("strengths",)
        return {"family": self.family, "keep": keep} | self.held()

    def held_in_words(self) -> str:
        held = ["degrees"] if self.degrees else ["edges"] * self.edges
        return " + ".join(["Strengths", *held, *["distance"] * self.is_on("costs")])


class NullTestLesson(Lesson):
    """One statistic of a network, set against null models that keep more and more of it."""

    slug = "first-test"
    settings_type = FirstTestSettings
    sections: ClassVar = {"Null model and run": ("family", "seed")}
    text = (
        "Is this network special? We score 1,000 random networks from a {null model} too, and the "
        "{p-value} says how seldom they are as extreme.",
        "The usual null keeps each node's {strength} alone. A finding that goes when the null "
        "keeps more was explained by what it kept.",
    )
    try_this = (
        "Keep the edges, then the {degree|degrees}. In the commuting network, keep the edges, then "
        "weigh by {cost|distance}."
    )
    knobs = ("network", "statistic", "edges", "degrees", "costs")

    def body(self) -> Any:
        self._cards = result_readout()
        self._question: tuple = ()
        self._answers: dict[str, Finding] = {}
        return self._cards

    def build(self) -> Batch:
        s, costs = self.settings, self.settings.cost_table()
        null = s.null() | (costs.options if costs else {})
        options = _RUN | {"seed": s.seed, "cells": False}
        return Batch(Order(s.source(), [s.statistic], {s.held_in_words(): null}, options))

    def introduce(self) -> None:
        s, costs = self.settings, self.settings.cost_table()
        files = [costs.code] if costs else []
        call = arguments("network", repr([s.statistic]), *files, **s.null(), seed=s.seed)
        self.offer_python(
            f"{s.source().assignment('network')}\nresult = fs.null_test({call})\nprint(result)"
        )
        if self._question != (question := (s.network, s.statistic, s.family)):
            self._question, self._answers = question, {}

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
        for held, result in outcome.results.items():
            (finding,), network = result.findings.values(), result.network
            self._answers[held] = finding
            draws = result.run.networks()
            edges = sum(draw.n_edges for draw in draws) / len(draws)
            opening = _CASES[self.settings.network][1]
            observed = (
                f"{opening.format(*network.shape, network.total, network.n_edges)} Its "
                f"{finding.statistic.title} is {finding.shown()['Observed']}."
            )
            drawn = f"{describe_null(result.model)} Its draws have {edges:.0f} links on average."
            figure = histogram_figure(finding.statistic, result.histogram(finding.statistic.name))
            rows = (
                _card(1, "Measure", observed, finding.statistic.meaning)
                + _card(2, "Draw from the null", drawn),
                box("compare", heading(step(3, "Compare")), figure) + self._answers_card(held),
                _card(4, "Report", result.methods) + convergence_card(result.run.convergence),
            )
            self._cards.write(html(_LAYOUT, *rows))
            self.say(
                finding.sentence,
                status=finding.status,
                observed=finding.observed,
                mean=finding.mean,
                p=finding.p_two_sided,
                edges=network.n_edges,
                null_edges=edges,
            )

    def _answers_card(self, latest: str) -> Markup:
        """Return each null that has been tried on this question, so that they can be compared."""
        rows = (
            (
                html("<b>{}</b>", held) if held == latest else held,
                f"{finding.mean:.3g}",
                f"{finding.p_two_sided:.3f}",
                finding.status
                if finding.status == "consistent"
                else badge("neutral", finding.status),
            )
            for held, finding in self._answers.items()
        )
        hint = soft("Hold more, and each answer is added here.") if len(self._answers) < 2 else ""
        head = "Held", "Null mean", "p", "Observed is"
        return box("answers", heading("The answers so far"), table(head, rows), hint)


def step(number: int, title: str) -> Markup:
    return html('<span class="number">{}</span>{}', number, title)


def _card(number: int, title: str, text: str, aside: str = "") -> Markup:
    return box(
        title.lower(),
        heading(step(number, title)),
        html('<p>{}</p><p class="soft">{}</p>', text, aside),
    )
