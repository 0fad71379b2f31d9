"""The web server behind `fiberscope app`."""

import logging
import warnings
from collections.abc import Sequence
from typing import Any

import panel as pn
from bokeh.server.util import match_host
from panel.io.server import Server, get_server
from tornado.httputil import HTTPServerRequest
from tornado.routing import Matcher, Rule
from tornado.web import RequestHandler
from tornado.websocket import WebSocketClosedError

from fiberscope.ui.app.shell import app_page

# Long enough for a slow browser to connect, and short enough that a closed tab soon stops.
UNUSED_SESSION_MILLISECONDS = 5000
CHATTY_LOGGERS = ("asyncio", "panel.io.document", "bokeh.server.views.ws", "bokeh.server.contexts")


def make_server(data: Any, address: str, port: int, origins: Sequence[str]) -> Server:
    """Return a server that is bound but not yet started. `origins` are host:port names."""
    quieten_logs()
    pn.extension("bokeh-tables")  # a page's lists come later than its scripts
    server = get_server(
        lambda: app_page(data),
        address=address,
        port=port,
        websocket_origin=list(origins),
        title="fiberscope",
        check_unused_sessions_milliseconds=1000,
        unused_session_lifetime_milliseconds=UNUSED_SESSION_MILLISECONDS,
    )
    refusal = Rule(_UnlistedHost(origins), _Refusal)
    server._tornado.default_router.rules.insert(0, refusal)
    return server


class _UnlistedHost(Matcher):
    """Any web page can point a name of its own at this computer, and would then be let in.

    Ports are not compared, since tunnels and proxies change them and a page gains nothing by one.
    """

    def __init__(self, origins: Sequence[str]) -> None:
        self._names = [origin.partition(":")[0].lower() for origin in origins]

    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        return None if any(match_host(request.host_name, name) for name in self._names) else {}


class _Refusal(RequestHandler):
    def prepare(self) -> None:
        self.set_status(403)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(
            "fiberscope is not served under this name. To allow it, start fiberscope app with "
            "--allow-origin and the address in your browser's address bar.\n"
        )


def quieten_logs() -> None:
    """Keep quiet about a message to a tab that has just closed, or a tab that connects late."""
    for logger in CHATTY_LOGGERS:
        logging.getLogger(logger).addFilter(_is_news)
    # Now and then a browser spells out a model that the server has. Bokeh then uses its own.
    warnings.filterwarnings("ignore", "reference already known")


def _is_news(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError):
        return False
    return not record.getMessage().endswith(("connection was closed", "came back to life"))
