"""The app's own browser components. Their scripts and styles are in static/."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import param
from markupsafe import escape
from panel.custom import JSComponent

STATIC = Path(__file__).parent / "static"
ACK_SECONDS = 2.0  # a hidden tab confirms nothing, and a notebook may lose a message
IDLE_SECONDS = 1.0  # between the frames of a view at rest, which only show that it is alive
UNANSWERED_FRAMES = 10
SERVER_PATIENCE, NOTEBOOK_PATIENCE = 15, 6  # seconds of silence, before the page says so


def asset(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


class Readout(JSComponent):
    """Live text. Unlike an HTML pane, it changes without laying out the page again."""

    markup = param.String()
    _esm = asset("readout.js")
    _stylesheets: ClassVar = [asset("readout.css")]

    def __init__(self, content: object = "", **params: Any) -> None:
        params = {"margin": 0, "sizing_mode": "stretch_width"} | params
        super().__init__(markup=str(escape(content)), **params)

    def write(self, content: object) -> None:
        """Show the result of a `markup` function, or any other value as plain text."""
        if (markup := str(escape(content))) != self.markup:
            self.markup = markup


class Heartbeat(JSComponent):
    """Counts frames out and back, so that each side knows whether the other is there.

    A slow browser is never sent a backlog, and a page without frames says that it is not live.
    """

    sent = param.Integer(0)
    seen = param.Integer(-1, doc="The last frame on the screen.")
    heard = param.Integer(-1, doc="The last frame that reached a hidden tab.")
    is_served = param.Boolean()
    patience = param.Integer()
    _esm = asset("heartbeat.js") + asset("no_echo.js")
    _stylesheets: ClassVar = [asset("readout.css")]

    def __init__(self, is_served: bool) -> None:
        patience = SERVER_PATIENCE if is_served else NOTEBOOK_PATIENCE
        styles = {"position": "sticky", "top": "0", "z-index": "5"}
        looks = {"margin": 0, "sizing_mode": "stretch_width", "styles": styles}
        super().__init__(is_served=is_served, patience=patience, **looks)
        self._sent_at = time.monotonic()

    @property
    def has_arrived(self) -> bool:
        """Whether a browser has shown the view. Changes made before that would not reach it."""
        return (self.seen, self.heard) != (-1, -1)

    @property
    def is_watched(self) -> bool:
        """Whether a browser still answers. One whose output was cleared or reloaded does not."""
        return self.sent - max(self.seen, self.heard, 0) < UNANSWERED_FRAMES

    def is_due(self, seconds: float) -> bool:
        """Whether the last frame is this old, and has been shown."""
        age = time.monotonic() - self._sent_at
        return age >= (seconds if self.seen == self.sent else ACK_SECONDS)

    def beat(self, began: float) -> None:
        """End a frame. In a notebook this also sends the plots' pending changes."""
        self._sent_at = began
        self.sent += 1


class Navigation(JSComponent):
    """Links to the pages, and the browser's history. `visit` is given an entry and its query."""

    entries = param.List(doc="The slug, title and group of each page.")
    address = param.List(doc="An entry of the history, and the query that it should have.")
    has_upload = param.Boolean(doc="Whether to ask before the tab is reloaded or closed.")
    is_narrow = param.Boolean()
    _esm = asset("navigation.js")
    _stylesheets: ClassVar = [asset("navigation.css")]

    def __init__(self, visit: Callable[[str, str], None], **params: Any) -> None:
        super().__init__(**params)
        self._visit = visit

    def _handle_msg(self, data: Any) -> None:
        self._visit(str(data["entry"])[:32], str(data["query"]))
