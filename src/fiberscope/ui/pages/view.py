"""What every page is: settings, a body, a place for errors, and the Python that reproduces it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import panel as pn

from fiberscope.errors import InputError
from fiberscope.ui.app import notebook
from fiberscope.ui.app.sources import as_source
from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.controls import control_panel
from fiberscope.ui.components.layout import wrapping
from fiberscope.ui.components.markup import code_block, dialog, glossary_list, html, join
from fiberscope.ui.components.settings import Settings
from fiberscope.ui.pages.choices import ModelSettings


def is_served() -> bool:
    """Whether this code runs for a tab of a server, and not in a notebook or a script."""
    return bool(pn.state.curdoc and pn.state.curdoc.session_context)


class View(pn.viewable.Viewer):
    """A page of the app, which is also a notebook widget.

    Parameters
    ----------
    data : Model or Network, optional
        Offered first among the networks, if the view has a choice of them.
    **settings
        Starting values, under the names that the app's address uses.
    """

    settings_type: ClassVar[type[Settings]] = Settings
    sections: ClassVar[Mapping[str, Sequence[str]]] = {}  # the settings under each title

    def __init__(self, data: Any = None, **settings: Any) -> None:
        super().__init__()
        self.settings: Any = self.settings_type()
        self.given = as_source(data)
        if self.given and isinstance(self.settings, ModelSettings):
            self.settings.offer(self.given)
        if faults := self.settings.assign(settings):
            raise InputError(" ".join(faults))
        self.caption = Readout(css_classes=["caption"])
        self._notice = Readout()
        self._offers = Readout(sizing_mode=None)
        self._faults: dict[str, Sequence[str]] = {}
        notebook.close_with_cell(self.close)

    def body(self) -> Any:
        """Return the plots and cards. It is called once."""
        raise NotImplementedError

    def toolbar(self) -> list[tuple[Any, str]]:
        """Return what stands above the body, each part with its CSS flex."""
        return [(pn.Spacer(), "1")]

    def open(self) -> None:
        """Begin work. It is called when the view is about to be shown."""

    def close(self) -> None:
        """Stop all work."""

    def report(self, faults: Sequence[str], topic: str = "settings") -> None:
        """Show what went wrong, in place of the last report on this topic."""
        self._faults[topic] = faults
        notice = '<div class="notice bad" role="alert"><span class="mark">✕</span>{}</div>'
        self._notice.write(join(html(notice, f) for group in self._faults.values() for f in group))

    def offer_python(self, code: str) -> None:
        """Set the code behind the Python button. It may use the name `fs`."""
        script = code_block(f"import fiberscope as fs\n\n{code}\n")
        python = dialog("Python", "Python that reproduces this", script)
        glossary = dialog("Glossary", "Glossary", glossary_list())
        self._offers.write(html('<div class="offers">{}{}</div>', python, glossary))

    @cached_property
    def controls(self) -> pn.Column:
        return control_panel(self.settings, self.sections, self.report)

    @cached_property
    def main(self) -> pn.Column:
        top = wrapping(*self.toolbar(), (self._offers, "0 0 auto"), gap="4px 12px", align="center")
        self.caption.margin = (4, 0, 8, 0)
        return pn.Column(top, self._notice, self.caption, self.body(), sizing_mode="stretch_width")

    def __panel__(self) -> pn.Column:
        notebook.load_scripts()
        layout = pn.Column(self.controls, self.main, sizing_mode="stretch_width", margin=8)
        layout.styles = {"gap": "16px"} | notebook.THEME_STYLES
        self.open()
        return layout
