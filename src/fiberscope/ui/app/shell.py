"""The frame around the pages: one per browser tab."""

import reprlib
import secrets
from importlib import import_module
from typing import Any
from urllib.parse import parse_qsl, urlencode

import panel as pn
import panel_material_ui as pmui
from panel.io.resources import get_dist_path
from panel.util import edit_readonly

from fiberscope.ui.app.workspace import Workspace
from fiberscope.ui.components.browser import STATIC, Navigation
from fiberscope.ui.components.palette import HEADER, THEME
from fiberscope.ui.pages import LESSONS, PAGES
from fiberscope.ui.pages.choices import ModelSettings
from fiberscope.ui.pages.view import View

REMEMBERED_ENTRIES = 200
_ENTRIES = {page.slug: page for page in PAGES}
_LOOKS = {
    "--fs-row": "clamp(255px, (100vh - 135px - 5 * var(--fs-text)) / 2, 32vw)",
    "--fs-text": "clamp(12.5px, min(0.9vw, 1.62vh), 20px)",
    "& .header": {"backgroundColor": HEADER, "backgroundImage": "none", "boxShadow": "none"},
    "& .header .MuiIconButton-root": {"color": "#fff"},
    "& .title": {"fontSize": "1.3rem", "fontWeight": 700},
    "& .logo": {"height": "30px !important"},
}
Values = dict[str, str]


class Shell:
    """Shows one page at a time, and keeps its settings in the browser's history."""

    def __init__(self, data: Any, query: Values, is_narrow: bool = False) -> None:
        self.workspace = Workspace(data)
        # The settings of each entry in the history. Its address may lack the last change.
        self._history: dict[str, Values] = {}
        # The settings with which each page was left, and the model that they were made for.
        self._left: dict[str, tuple[tuple, Values]] = {}
        entries = [[page.slug, page.title, page.group] for page in PAGES]
        self._navigation = Navigation(self._visit, entries=entries, is_narrow=is_narrow, margin=0)
        self._sidebar = pn.Column(sizing_mode="stretch_width", margin=(14, 12))
        self._main = pn.Column(sizing_mode="stretch_width", margin=(10, 12, 4, 12))
        self.page = pmui.Page(
            title="fiberscope",
            logo=STATIC / "logo.svg",
            favicon=STATIC / "logo.svg",
            header=[self._navigation],
            sidebar=[self._sidebar],
            main=[self._main],
            sidebar_width=272,
            sidebar_resizable=False,
            busy_indicator=None,
            dark_theme=query.get("theme") == "dark",
            theme_config=THEME,
            sx=_LOOKS,
        )
        with edit_readonly(self.page):
            self.page.busy = False  # else every tab redraws whenever any tab is busy
        self._enter(secrets.token_hex(8), query)
        self.page.param.watch(self._record, "dark_theme")
        self._navigation.param.watch(self._fit_the_drawer, "is_narrow")

    def _visit(self, entry: str, query: str) -> None:
        """Show an entry of the history: a new one made by a link, or one that Back returns to."""
        self._left[self._slug] = self._model(), self.view.settings.query()
        self.view.close()
        values = self._history.get(entry) or dict(parse_qsl(query, keep_blank_values=True))
        if values.keys() == {"page"} and _ENTRIES.get(values["page"]) not in LESSONS:
            model, settings = self._left.get(values["page"], ((), {}))
            values = values | settings if model == self._model() else values
        with pn.io.hold():
            self._enter(entry, values)

    def _model(self) -> tuple:
        return self.workspace.model, id(self.workspace.own)

    def _enter(self, entry: str, query: Values) -> None:
        values = {k: v for k, v in query.items() if k != "theme" and not k.startswith("bokeh-")}
        asked = values.pop("page", PAGES[0].slug)
        page = _ENTRIES.get(asked, PAGES[0])
        view_type = getattr(import_module(page.module), page.view)
        view: View = view_type(None if page in LESSONS else self.workspace)
        self.view, self._entry, self._slug = view, entry, page.slug
        if page not in LESSONS:
            view.settings.adopt(self.workspace.model)
        faults = view.settings.assign(values)
        if asked != page.slug:
            faults = [f"There is no page {reprlib.repr(asked)}. Use: {', '.join(_ENTRIES)}."]
        view.report(faults)
        view.settings.param.watch(self._record, view.settings.names)
        view.param.watch(self._record, "files_changed")
        self._record()
        self._fit_the_drawer()
        self._sidebar.objects, self._main.objects = [view.controls], [view.main]
        view.open()

    def _record(self, *_: object) -> None:
        """Bring the history, the address and the workspace up to date with the page."""
        settings = self.view.settings
        if isinstance(settings, ModelSettings) and settings.workspace is self.workspace:
            self.workspace.model = settings.shared() or self.workspace.model
        self._history[self._entry] = values = {"page": self._slug} | settings.query()
        if len(self._history) > REMEMBERED_ENTRIES:
            del self._history[next(iter(self._history))]
        theme = {"theme": "dark"} if self.page.dark_theme else {}
        self._navigation.param.update(
            address=[self._entry, urlencode(values | theme)], has_upload=self.workspace.has_upload
        )

    def _fit_the_drawer(self, *_: object) -> None:
        # On a phone the settings would open over the plots, and a lesson has its own by its text.
        is_lesson = _ENTRIES[self._slug] in LESSONS
        self.page.sidebar_open = not (is_lesson or self._navigation.is_narrow)


def app_page(data: Any = None) -> pmui.Page:
    """Return the app for the browser tab that is being served."""
    # Panel sets this as it writes the page. A browser that connects late gets a new session, for
    # which no page is written, and its style sheets would then come from a CDN.
    if document := pn.state.curdoc:
        document.template_variables["dist_url"] = get_dist_path()
    arguments = pn.state.session_args.items()
    query = {name: texts[-1].decode(errors="replace") for name, texts in arguments}
    return Shell(data, query, is_narrow="Mobi" in str(pn.state.headers.get("User-Agent"))).page
