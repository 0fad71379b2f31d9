"""Keeps a browser's events in the order in which it sent them."""

from functools import partial
from typing import Any

import panel as pn
from bokeh.document import Document
from panel.io.state import set_curdoc
from panel.reactive import Syncable


def keep_events_in_order() -> None:
    """Make Panel's server queue every event.

    As it comes, it queues one only while some property is changing, and the next can overtake it.
    A click on Run then precedes the value just typed, or an upload's end precedes its last chunk.
    """
    Syncable._server_event = _queue  # type: ignore[method-assign]


def _queue(self: Any, doc: Document, event: Any) -> None:
    if not doc.session_context:
        return self._comm_event(doc, event)
    with set_curdoc(doc):
        pn.state.execute(partial(self._event_coroutine, doc, event), schedule=True)
