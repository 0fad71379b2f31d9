"""What every lesson is: a few lines of text, something to change, and a live result.

Put `Lesson` first among the bases, before a whole page or alone. It is a `LiveView`::

    class IslandsLesson(Lesson):
        slug = "islands"  # its entry in pages.LESSONS gives the number and the title
        settings_type = IslandsSettings
        text = ("A {rectangle|rectangle move} keeps each {strength}.", "A second paragraph.")
        try_this = "Switch the {bridge} on."
        knobs = ("bridge",)  # names of settings, or components; they stand under the text
        defaults = {"chains": 2}  # where the lesson starts, if its settings' own do not suit

        def draw(self, snapshot):
            ...
            self.say(html("<b>{}</b> of 2 tables seen.", seen), "bad", seen=seen)

`{term}` and `{term|as shown}` are glossary terms. Everything else, such as `body`, `caption` and
`offer_python`, is as in any view. Settings in `sections` that are not knobs go to the drawer, which
starts closed. A browser test reads the numbers given to `say` from `.point`, as `data-seen`.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import panel as pn
from markupsafe import Markup

from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.controls import control, control_panel
from fiberscope.ui.components.layout import DISABLES, FADES, grid, stacked, wrapping
from fiberscope.ui.components.markup import MARKS, html, join, term
from fiberscope.ui.pages import LESSONS
from fiberscope.ui.pages.live import LiveView
from fiberscope.ui.pages.view import is_served

_TERM = re.compile(r"\{([^{}]+)\}")


def prose(text: str) -> Markup:
    """Return text in which `{term}` and `{term|as shown}` explain themselves."""
    pieces = enumerate(_TERM.split(text))
    return join(term(*piece.split("|")) if k % 2 else piece for k, piece in pieces)


class Lesson(LiveView):
    """A view with a column of teaching at its left. The module's docstring has an example."""

    slug: ClassVar[str]
    text: ClassVar[Sequence[str]] = ()
    try_this: ClassVar[str] = ""
    knobs: Sequence[Any] = ()
    defaults: ClassVar[Mapping[str, Any]] = {}

    def __init__(self, data: Any = None, **settings: Any) -> None:
        self._point = Readout(styles=FADES)
        start = {k: v for k, v in self.defaults.items() if data is None or k != "network"}
        super().__init__(data, **start | settings)

    def say(self, sentence: object, tone: str = "neutral", **numbers: object) -> None:
        """State the lesson's point from the live numbers. The tones are those of a badge."""
        data = join(html(' data-{}="{}"', k.replace("_", "-"), v) for k, v in numbers.items())
        point = '<div class="point notice {}"{}><span class="mark">{}</span>{}</div>'
        self._point.write(html(point, tone, data, MARKS[tone], sentence))

    def retract(self) -> None:
        super().retract()
        self.say("There is nothing to show with these settings.", "unknown")

    @cached_property
    def controls(self) -> pn.Column:
        rest = {t: [i for i in items if i not in self.knobs] for t, items in self.sections.items()}
        if sections := {title: items for title, items in rest.items() if items}:
            return control_panel(self.settings, sections, self.report)
        note = "This lesson's settings are beside its text." if is_served() else ""
        return pn.Column(Readout(note), margin=0, sizing_mode="stretch_width")

    @cached_property
    def stage(self) -> Any:
        knobs = (
            control(self.settings, knob, self.report) if isinstance(knob, str) else knob
            for knob in self.knobs
        )
        settings = grid(*knobs, columns="1fr 1fr", gap="14px 8px")
        settings.styles = settings.styles | DISABLES
        teaching = stacked(Readout(self._introduction()), settings, self._point)
        teaching.styles = {"gap": "18px"}
        return wrapping((teaching, "1 1 260px"), (super().stage, "4 1 660px"), gap="12px 18px")

    def _introduction(self) -> Markup:
        place = [entry.slug for entry in LESSONS].index(self.slug)
        return html(
            '<div class="lesson"><header><h3>Lesson {} of {}</h3><nav aria-label="Lessons">{}{}'
            '</nav></header><h1>{}</h1>{}<p class="try"><b>Try this.</b> {}</p></div>',
            place + 1,
            len(LESSONS),
            _link(place - 1, "← Previous"),
            _link(place + 1, "Next →"),
            LESSONS[place].title,
            join(html("<p>{}</p>", prose(paragraph)) for paragraph in self.text),
            prose(self.try_this),
        )


def _link(place: int, label: str) -> Markup:
    if not (is_served() and 0 <= place < len(LESSONS)):
        return html("")
    slug, title = LESSONS[place][:2]
    return html('<a href="?page={0}" data-page="{0}" title="{1}">{2}</a>', slug, title, label)
