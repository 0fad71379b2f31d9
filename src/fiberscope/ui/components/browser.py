"""The app's own browser components. Their scripts and styles are in static/."""

import time
from pathlib import Path
from typing import Any, ClassVar

import param
from markupsafe import escape
from panel.custom import JSComponent

STATIC = Path(__file__).parent / "static"
ACK_SECONDS = 2.0  # a hidden tab confirms nothing, and a notebook may lose a message
ARRIVAL_SECONDS = 20.0


def _asset(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


class Readout(JSComponent):
    """Live text. Unlike an HTML pane, it changes without laying out the page again."""

    markup = param.String()
    _esm = _asset("readout.js")
    _stylesheets: ClassVar = [_asset("readout.css")]

    def __init__(self, content: object = "", **params: Any) -> None:
        params = {"margin": 0, "sizing_mode": "stretch_width"} | params
        super().__init__(markup=str(escape(content)), **params)

    def write(self, content: object) -> None:
        """Show the result of a `markup` function, or any other value as plain text."""
        if (markup := str(escape(content))) != self.markup:
            self.markup = markup


class Heartbeat(JSComponent):
    """Counts frames out and back, so that a slow browser is never sent a backlog."""

    sent = param.Integer(0)
    seen = param.Integer(-1)
    _esm = _asset("heartbeat.js")
    _busy__ignore: ClassVar = ["seen"]

    def __init__(self) -> None:
        super().__init__(width=0, height=0, margin=0)
        self._sent_at = time.monotonic()

    @property
    def is_displayed(self) -> bool:
        return bool(self._models)

    @property
    def has_arrived(self) -> bool:
        """Whether a browser has shown the view, or has had ample time to."""
        return self.sent > 0 or self.seen >= 0 or time.monotonic() > self._sent_at + ARRIVAL_SECONDS

    def is_due(self, seconds: float) -> bool:
        """Whether the last frame is this old, and has been shown."""
        age = time.monotonic() - self._sent_at
        return age >= (seconds if self.seen == self.sent else ACK_SECONDS)

    def beat(self, began: float) -> None:
        """End a frame. In a notebook this also sends the plots' pending changes."""
        self._sent_at = began
        self.sent += 1


class Navigation(JSComponent):
    """Links to the pages. It also keeps the browser's address equal to `query`."""

    entries = param.List(doc="The slug, title and group of each page.")
    page = param.String()
    query = param.String()
    # Only the app has navigation, so plots in users' notebooks are left as they are.
    _esm = _asset("navigation.js") + _asset("quick_paint.js")
    _stylesheets: ClassVar = [_asset("navigation.css")]
