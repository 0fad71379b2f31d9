"""What the server writes to the terminal."""

import asyncio
import logging
from unittest.mock import AsyncMock

import pytest
from bokeh.server.views.ws import WSHandler
from panel.io import document
from tornado.websocket import WebSocketClosedError

from fiberscope.ui.server import quieten_logs


def reply_through_bokeh(error):
    return WSHandler.send_message(None, AsyncMock(send=AsyncMock(side_effect=error)))


def frame_through_panel(error):
    tab = AsyncMock()
    document._WRITE_FUTURES[tab] = [AsyncMock(side_effect=error)()]
    return document._run_write_futures(tab)


@pytest.fixture(autouse=True)
def listening(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("panel"), "propagate", True)
    quieten_logs()


@pytest.mark.parametrize("send", [reply_through_bokeh, frame_through_panel])
def test_a_message_to_a_closed_tab_is_dropped_in_silence(send, caplog):
    asyncio.run(send(WebSocketClosedError()))
    assert caplog.messages == []


def test_another_failure_to_send_is_reported(caplog):
    asyncio.run(frame_through_panel(OSError("out of buffers")))
    assert "out of buffers" in caplog.text
