"""The web server behind `fiberscope app`."""

import logging
from collections.abc import Sequence
from typing import Any

from panel.io.server import Server, get_server
from tornado.websocket import WebSocketClosedError

from fiberscope.ui.shell import app_page

# Long enough for a slow browser to connect, and short enough that a closed tab soon stops.
UNUSED_SESSION_MILLISECONDS = 5000
CHATTY_LOGGERS = ("asyncio", "panel.io.document", "bokeh.server.views.ws", "bokeh.server.contexts")


def make_server(data: Any, address: str, port: int, origins: Sequence[str]) -> Server:
    """Return a server that is bound but not yet started. `origins` are host:port names."""
    quieten_logs()
    return get_server(
        lambda: app_page(data),
        address=address,
        port=port,
        websocket_origin=list(origins),
        title="fiberscope",
        check_unused_sessions_milliseconds=1000,
        unused_session_lifetime_milliseconds=UNUSED_SESSION_MILLISECONDS,
    )


def quieten_logs() -> None:
    """Keep quiet about a message to a tab that has just closed, or a tab that connects late."""
    for logger in CHATTY_LOGGERS:
        logging.getLogger(logger).addFilter(_is_news)


def _is_news(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError):
        return False
    return not record.getMessage().endswith(("connection was closed", "came back to life"))
