"""What every page is: settings, a body, a place for errors, and the Python that reproduces it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import panel as pn
import param

from fiberscope.errors import InputError
from fiberscope.ui.app import notebook
from fiberscope.ui.app.event_order import keep_events_in_order
from fiberscope.ui.app.reading_panel import ReadingPanel
from fiberscope.ui.app.workspace import Workspace
from fiberscope.ui.components.browser import Heartbeat, Readout
from fiberscope.ui.components.controls import control_panel
from fiberscope.ui.components.layout import DISABLES, FADES, stacked, wrapping
from fiberscope.ui.components.markup import code_block, dialog, glossary_list, html, join, notice
from fiberscope.ui.components.settings import Settings
from fiberscope.ui.pages.choices import SHARED, ModelSettings

# The part of the controls that is the same on every page.
MODEL_SECTION = {"Network and model": ("network", "size", "files", *SHARED[2:])}


def is_served() -> bool:
    """Whether this code runs for a tab of a server, and not in a notebook or a script."""
    return bool(pn.state.curdoc and pn.state.curdoc.session_context)


class View(pn.viewable.Viewer):
    """A page of the app, which is also a notebook widget.

    Parameters
    ----------
    data : Model, Network or Workspace, optional
        Offered first among the networks, if the view has a choice of them.
    **settings
        Starting values, under the names that the app's address uses.
    """

    settings_type: ClassVar[type[Settings]] = Settings
    sections: ClassVar[Mapping[str, Sequence[str]]] = {}  # the settings or `parts` under each title
    files_changed = param.Event(doc="A file has come into the workspace, or left it.")

    def __init__(self, data: Any = None, **settings: Any) -> None:
        super().__init__()
        if is_served():
            keep_events_in_order()
        self.workspace = data if isinstance(data, Workspace) else Workspace(data)
        self.settings: Any = self.settings_type()
        if isinstance(self.settings, ModelSettings):
            self.settings.join(self.workspace)
        if faults := self.settings.assign(settings):
            raise InputError(" ".join(faults))
        self.caption = Readout(css_classes=["caption"], margin=(4, 0, 8, 0))
        self._heartbeat = Heartbeat(is_served())
        self._notice = Readout()
        self._offers = Readout(sizing_mode=None)
        self._faults: dict[str, Sequence[str]] = {}
        self.offer_python(None)
        self.settings.param.watch(lambda *_: self.report([]), self.settings.names)
        notebook.close_with_cell(self.close)

    def body(self) -> Any:
        """Return the plots and cards. It is called once."""
        raise NotImplementedError

    def toolbar(self) -> list[tuple[Any, str]]:
        """Return what stands above the body, each part with its CSS flex."""
        return [(pn.Spacer(), "1")]

    def parts(self) -> dict[str, Any]:
        """Return the controls that are no settings, by their names in `sections`."""
        return {"files": self.reading_panel.buttons} if self.reading_panel else {}

    def open(self) -> None:
        """Begin work. It is called when the view is about to be shown."""

    def close(self) -> None:
        """Stop all work."""

    def report(self, faults: Sequence[str], topic: str = "settings") -> None:
        """Show what went wrong, in place of the last report on this topic."""
        self._faults[topic] = faults
        self._notice.write(join(notice(f) for group in self._faults.values() for f in group))

    def offer_python(self, code: str | None) -> None:
        """Set the code behind the Python button, or take the button away. It may use `fs`."""
        script = code_block(f"import fiberscope as fs\n\n{code}\n")
        python = dialog("Python", "Python that reproduces this", script) if code else ""
        glossary = dialog("Glossary", "Glossary", glossary_list())
        self._offers.write(html('<div class="offers">{}{}</div>', python, glossary))

    @cached_property
    def reading_panel(self) -> ReadingPanel | None:
        if not any("files" in items for items in self.sections.values()):
            return None
        return ReadingPanel(self.settings, lambda: self.param.trigger("files_changed"))

    @cached_property
    def controls(self) -> pn.Column:
        parts = self.parts()
        sections = {t: [parts.get(i, i) for i in items] for t, items in self.sections.items()}
        panel = control_panel(self.settings, sections, self.report)
        panel.styles = panel.styles | DISABLES
        return panel

    @cached_property
    def content(self) -> pn.Column:
        """All that describes the run."""
        return stacked(self.caption, self.body(), styles=FADES)

    @cached_property
    def stage(self) -> pn.Column:
        top = wrapping(*self.toolbar(), (self._offers, "0 0 auto"), gap="4px 12px", align="center")
        reading = [self.reading_panel.layout] if self.reading_panel else []
        return stacked(*reading, top, self._notice, self.content)

    @cached_property
    def main(self) -> pn.Column:
        """All but the controls."""
        return stacked(self._heartbeat, self.stage)

    def __panel__(self) -> pn.Column:
        notebook.load_scripts()
        styles = {"gap": "16px", "display": "var(--fs-display, flex)"}
        live = stacked(self.controls, self.stage, styles=styles)
        layout = stacked(self._heartbeat, live, margin=8, styles=notebook.THEME_STYLES)
        self.open()
        return layout
