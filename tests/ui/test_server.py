"""Whom the server answers, and what it writes to the terminal."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from unittest.mock import AsyncMock
from urllib.parse import urlsplit

import pytest
from bokeh.server.views.ws import WSHandler
from browser.driver import Server
from panel.io import document
from tornado.websocket import WebSocketClosedError

from fiberscope.ui.app.server import quieten_logs


def reply_through_bokeh(error):
    return WSHandler.send_message(None, AsyncMock(send=AsyncMock(side_effect=error)))


def frame_through_panel(error):
    tab = AsyncMock()
    document._WRITE_FUTURES[tab] = [AsyncMock(side_effect=error)()]
    return document._run_write_futures(tab)


def run_alone(coroutine):
    """Run in a thread, since a browser test may have left its event loop running in this one."""
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, coroutine).result()


@pytest.fixture(autouse=True)
def listening(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("panel"), "propagate", True)
    quieten_logs()


@pytest.mark.parametrize("send", [reply_through_bokeh, frame_through_panel])
def test_a_message_to_a_closed_tab_is_dropped_in_silence(send, caplog):
    run_alone(send(WebSocketClosedError()))
    assert caplog.messages == []


def test_only_allowed_names_are_answered():
    upgrade = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    }

    def status(path, host, origin=None):
        headers = {"Host": host} | (upgrade | {"Origin": origin} if origin else {})
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request("GET", path, headers=headers)
            return connection.getresponse().status

    with Server("--allow-origin", "https://Class.Example/mcmc/") as server:
        port = urlsplit(server.url).port
        own, other = f"localhost:{port}", f"other.example:{port}"
        for path in ("/", "/static/js/bokeh.min.js"):
            assert status(path, other) == status(path, f"localhost.{other}") == 403
        assert status("/static/js/bokeh.min.js", "CLASS.example") == 200
        for host in (other, own):
            assert status("/ws", host, f"http://{other}") == 403
        assert status("/ws", own, f"http://{own}") == 101
        for host in ("class.example", own):  # a proxy may pass on either
            assert status("/ws", host, "https://class.example") == 101


def test_another_failure_to_send_is_reported(caplog):
    run_alone(frame_through_panel(OSError("out of buffers")))
    assert "out of buffers" in caplog.text
