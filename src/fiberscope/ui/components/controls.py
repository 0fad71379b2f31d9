"""Widgets that follow a view's settings, and set them through the settings' own check."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import panel as pn
import param

from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.layout import WIDE, grid, show
from fiberscope.ui.components.markup import html
from fiberscope.ui.components.settings import Settings
from fiberscope.ui.components.widgets import field

Report = Callable[[list[str]], None]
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
    if isinstance(parameter, param.Boolean):
        widget = field("Switch", parameter, styles=WIDE, description=parameter.doc)
    elif isinstance(parameter, param.Selector):
        is_wide = max(map(len, parameter.get_range())) > _LONGEST_IN_HALF
        widget = field("Select", parameter, styles=WIDE if is_wide else {})
    else:
        widget = _typed_field(settings, name, report)
    show(widget, settings.applies(name))
    settings.param.watch(lambda *_: show(widget, settings.applies(name)), settings.names)
    return widget


def _typed_field(settings: Settings, name: str, report: Report) -> pn.widgets.WidgetBase:
    """A number widget would round or clip a bad value in silence, so these fields hold text."""
    parameter = settings.param[name]
    words: dict[str, Any] = {"label": parameter.label, "description": parameter.doc}
    placeholder = "optional" * parameter.allow_None
    widget = field("TextInput", value=settings.text(name), placeholder=placeholder, **words)

    was_overwritten = False

    # Once a frame, and not at each change: given two values in quick succession, a Material field
    # can send the first one back as if it had been typed.
    def refresh() -> None:
        nonlocal was_overwritten
        was_overwritten |= widget.value.strip() != settings.text(name)
        widget.value = settings.text(name)

    def submit(event: param.parameterized.Event) -> None:
        nonlocal was_overwritten
        if event.new.strip() == settings.text(name):
            return
        report(settings.assign({name: event.new}))
        # On a slow link, what we last wrote can land after what was typed. A space resends it.
        widget.value = settings.text(name) + " " * was_overwritten
        was_overwritten = False

    settings.refreshers.append(refresh)
    widget.param.watch(submit, "value")
    return widget
