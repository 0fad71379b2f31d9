"""The frame around the pages: one per browser tab."""

import reprlib
from collections.abc import Mapping
from importlib import import_module
from typing import Any
from urllib.parse import urlencode

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly

from fiberscope.ui.components.browser import STATIC, Navigation
from fiberscope.ui.components.palette import HEADER, THEME
from fiberscope.ui.pages import LESSONS, PAGES
from fiberscope.ui.pages.view import View

_ENTRIES = {page.slug: page for page in PAGES}
_LOOKS = {
    "--fs-row": "clamp(280px, (100vh - 125px - 5 * var(--fs-text)) / 2, 32vw)",
    "--fs-text": "clamp(12.5px, min(0.9vw, 1.62vh), 20px)",
    "& .header": {"backgroundColor": HEADER, "backgroundImage": "none", "boxShadow": "none"},
    "& .header .MuiIconButton-root": {"color": "#fff"},
    "& .title": {"fontSize": "1.3rem", "fontWeight": 700},
    "& .logo": {"height": "30px !important"},
}


class Shell:
    """Shows one page at a time, and keeps its settings in the address."""

    def __init__(self, data: Any, query: Mapping[str, str]) -> None:
        self._data = data
        values = {name: text for name, text in query.items() if not name.startswith("bokeh-")}
        dark, asked = values.pop("theme", "") == "dark", values.pop("page", PAGES[0].slug)
        slug = asked if asked in _ENTRIES else PAGES[0].slug
        entries = [[page.slug, page.title, page.group] for page in PAGES]
        self._navigation = Navigation(entries=entries, page=slug, margin=0)
        self._sidebar = pn.Column(sizing_mode="stretch_width", margin=(14, 12))
        self._main = pn.Column(sizing_mode="stretch_width", margin=(10, 12, 4, 12))
        self.page = pmui.Page(
            title="fiberscope",
            logo=STATIC / "logo.svg",
            favicon=STATIC / "logo.svg",
            header=[self._navigation],
            sidebar=[self._sidebar],
            main=[self._main],
            sidebar_open=_ENTRIES[slug] not in LESSONS,
            sidebar_width=272,
            sidebar_resizable=False,
            busy_indicator=None,
            dark_theme=dark,
            theme_config=THEME,
            sx=_LOOKS,
        )
        with edit_readonly(self.page):
            self.page.busy = False  # else every tab redraws whenever any tab is busy
        self.view = self._enter(slug, values)
        if asked != slug:
            pages = ", ".join(_ENTRIES)
            self.view.report([f"There is no page {reprlib.repr(asked)}. The pages are: {pages}."])
        self._navigation.param.watch(self._turn_to, "page")

    def _turn_to(self, event: Any) -> None:
        if event.new in _ENTRIES:
            self.view.close()
            with pn.io.hold():
                self.view = self._enter(event.new, {})

    def _enter(self, slug: str, values: Mapping[str, str]) -> View:
        entry = _ENTRIES[slug]
        data = None if entry in LESSONS else self._data
        view: View = getattr(import_module(entry.module), entry.view)(data)
        settings = view.settings
        view.report(settings.assign(values))

        def write_address(*_: object) -> None:
            self._navigation.query = urlencode({"page": slug} | settings.query())

        write_address()
        settings.param.watch(write_address, settings.names)
        self._sidebar.objects, self._main.objects = [view.controls], [view.main]
        view.open()
        return view


def app_page(data: Any = None) -> pmui.Page:
    """Return the app for the browser tab that is being served."""
    arguments = pn.state.session_args.items()
    return Shell(data, {name: texts[-1].decode(errors="replace") for name, texts in arguments}).page
