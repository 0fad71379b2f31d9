"""Lesson 6: in a search, agreement is a warning, and dominance is no proof."""

from typing import Any, ClassVar

import param

from fiberscope.optimize import SearchSnapshot
from fiberscope.ui.components.markup import html
from fiberscope.ui.lessons.frame import Lesson
from fiberscope.ui.pages.search.cards import shortfall
from fiberscope.ui.pages.search.page import PRESET_CHOICES, SearchSettings, SearchView


class InvertedSettings(SearchSettings):
    network: Any = param.Selector(
        default="wrong-floor", objects=PRESET_CHOICES, label="Problem", doc=""
    )


class InvertedLesson(Lesson, SearchView):
    """Collapse, dominance, and what they do not prove."""

    slug = "inverted"
    settings_type = InvertedSettings
    sections: ClassVar = {"Search": ("seed", "pace")}
    text = (
        "A sampler wants {R̂} near 1. A search for the most probable table reads it the other way: "
        "{explorer|explorers} that agree have stopped exploring. That is {collapse}, and they must "
        "{leave}.",
        "Agreement counts in favour only on the deepest {attractor}, as part of {dominance}. "
        "Neither verdict knows of a place that no walk has visited. Here the {oracle} does.",
    )
    try_this = (
        "These walks are never heated, so they cannot get out of their basin. Choose “Explorers "
        "made to leave”: the starts are the same, but leaving now melts a walk."
    )
    knobs = ("network",)

    def introduce(self) -> None:
        super().introduce()
        self.caption.write(self.settings.source().description)

    def draw(self, snapshot: SearchSnapshot) -> None:
        super().draw(snapshot)
        verdicts, fiber = snapshot.verdicts, self._fiber
        if verdicts is None or fiber is None or not snapshot.epochs:
            self.say("There is no verdict before the walks have come to rest.", "unknown")
            return
        gap, dominance = shortfall(snapshot, fiber), verdicts.dominance
        left = sum(event.kind == "leave" for event in snapshot.events)
        agreed = html("The deepest attractor seen is <b>dominant</b>")
        if dominance.holds and gap:
            tone = "bad"
            point = html("{}, <b>and wrong</b>: the true minimum is {:.2f} lower.", agreed, gap)
        elif dominance.holds:
            tone = "good"
            point = html("{}, <b>and right</b>, though only the oracle can tell.", agreed)
        elif gap:
            tone = "neutral"
            point = html("<b>Not dominant</b>, and the true minimum is {:.2f} lower.", gap)
        else:
            tone = "neutral"
            point = html("<b>Not dominant</b>, though it is a true minimum. {}", dominance.sentence)
        leaving = f"Explorers have been told to leave {left} time{'s' * (left != 1)}."
        self.say(
            html("{} {}", point, leaving),
            tone,
            dominant=int(bool(dominance.holds)),
            gap=gap,
            left=left,
        )
