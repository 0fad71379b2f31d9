"""The library's messages in the page's words: a remedy names a control, not an option."""

import logging
from functools import partial

from fiberscope.errors import FiberscopeError, Remedy, worded
from fiberscope.ui.app.corrections import FIELDS
from fiberscope.ui.components.settings import Settings

# The remedies that are not simply the control of the same name.
_OWN_WORDS = (
    ({"keep": ("strengths",)}, "“Keep the number of edges” turned off"),
    ({"keep": ("strengths", "edges")}, "“Keep the degrees” turned off"),
    ({"keep": ("strengths", "degrees")}, "“Keep the degrees”"),
    ({"cost": ...}, "“Open costs”"),
    ({"coordinates": ...}, "“Open coordinates”"),
    ({"drop_loops": True}, "delete them from the file"),
    ({"drop": ...}, "“Drop a column” or “Drop by label”"),
    ({"weight": False}, "Weight “1 for each row”"),
    ({"start": ...}, "start= in Python"),
)
log = logging.getLogger(__name__)


def for_the_page(message: object, settings: Settings | None = None) -> str:
    """Word an error or advice for a page that has these settings, and the reading's fields."""
    if isinstance(message, BaseException) and not isinstance(message, FiberscopeError):
        log.error("A view failed.", exc_info=message)
        kind = type(message).__name__
        return f"fiberscope failed with {kind}: {message}. The server's log has details."
    return worded(message, partial(_spelled, settings))


def _spelled(settings: Settings | None, remedy: Remedy) -> str:
    for options, words in _OWN_WORDS:
        if remedy.options == options:
            return words
    controls = []
    for name, value in remedy.options.items():
        if settings and name in settings.names:
            label, values = settings.param[name].label, getattr(settings.param[name], "names", {})
        elif name in FIELDS:
            label, _, values = FIELDS["label" if name == "drop" else name]
        else:
            return f"{remedy} in Python"
        shown = next((title for title, each in (values or {}).items() if each == value), value)
        controls.append(f"“{label}”" if value is ... else f"{label} “{shown}”")
    return " and ".join(controls)
