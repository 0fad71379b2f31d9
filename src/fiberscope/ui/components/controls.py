"""Widgets that follow a view's settings, and set them through the settings' own check."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import panel as pn
import param

from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.layout import grid
from fiberscope.ui.components.markup import html
from fiberscope.ui.components.settings import Settings
from fiberscope.ui.components.widgets import field

Report = Callable[[list[str]], None]
WIDE = {"grid-column": "span 2"}
_LONGEST_IN_HALF = 10  # characters


def control_panel(
    settings: Settings, sections: Mapping[str, Sequence[Any]], report: Report
) -> pn.Column:
    """Lay out titled sections. Their items are names of settings, or ready-made components."""
    blocks = []
    for title, items in sections.items():
        widgets = (control(settings, i, report) if isinstance(i, str) else i for i in items)
        head = Readout(html("<h3>{}</h3>", title), styles=WIDE)
        blocks.append(grid(head, *widgets, columns="1fr 1fr", gap="14px 8px"))
    return grid(*blocks, columns="repeat(auto-fit, minmax(220px, 1fr))", gap="20px")


def control(settings: Settings, name: str, report: Report) -> pn.widgets.WidgetBase:
    """Return the widget for one setting. `report` is told why a value was refused."""
    parameter = settings.param[name]
    words = {"label": parameter.label, "description": parameter.doc}
    typed = isinstance(parameter, param.Number | param.String)
    if typed:
        widget = field("TextInput", placeholder="optional" * parameter.allow_None, **words)
    elif isinstance(parameter, param.Boolean):
        widget = field("Switch", styles=WIDE, **words)
    else:
        options = parameter.get_range()
        wide = max(map(len, options)) > _LONGEST_IN_HALF
        widget = field("Select", options=options, styles=WIDE if wide else {}, **words)
        settings.param.watch(
            lambda _: widget.param.update(options=parameter.get_range(), value=shown()),
            name,
            what="objects",
        )

    def shown() -> Any:
        return settings.text(name) if typed else getattr(settings, name)

    def follow(*_: object) -> None:
        # An invisible widget would keep its place in the grid.
        styles = widget.styles | {"display": "block" if settings.applies(name) else "none"}
        widget.param.update(value=shown(), styles=styles)

    def submit(event: param.parameterized.Event) -> None:
        if event.new != shown():
            report(settings.assign({name: event.new}))
            follow()

    follow()
    settings.param.watch(follow, settings.names)
    widget.param.watch(submit, "value")
    return widget
