"""Widgets that follow a view's settings, and set them through the settings' own check."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from fiberscope.ui.cards import grid
from fiberscope.ui.components import Readout
from fiberscope.ui.markup import html
from fiberscope.ui.settings import Settings

Report = Callable[[list[str]], None]
WIDE = {"grid-column": "span 2"}
_LONGEST_IN_HALF = 10  # characters
_SAME_HEIGHT = {"& .MuiInputBase-root": {"height": 38}, "&.MuiInputBase-root": {"height": 38}}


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
    looks = {
        "label": parameter.label,
        "description": parameter.doc,
        "size": "small",
        "margin": 0,
        "sizing_mode": "stretch_width",
    }
    typed = isinstance(parameter, param.Number | param.String)
    widget: Any
    if typed:
        widget = pmui.TextInput(sx=_SAME_HEIGHT, **looks)
    elif isinstance(parameter, param.Boolean):
        widget = pmui.Switch(styles=WIDE, **looks)
    else:
        options = parameter.get_range()
        wide = max(map(len, options)) > _LONGEST_IN_HALF
        widget = pmui.Select(options=options, sx=_SAME_HEIGHT, styles=WIDE if wide else {}, **looks)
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
