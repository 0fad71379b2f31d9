"""Live text with fields and buttons in it, which also carries files in and out.

A file travels in pieces over the tab's own connection, so it has no address that another visitor
could ask for, and none is large enough to break the connection.
"""

from base64 import b64decode
from collections.abc import Callable, Mapping
from io import BytesIO
from pathlib import Path
from typing import IO, Any, ClassVar, NamedTuple

import param
from markupsafe import Markup

from fiberscope.errors import InputError, LimitError
from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.markup import badge, html, join, progress_bar

MAX_UPLOAD_BYTES = 50 * 2**20
PIECE_BYTES, DOWNLOAD_PIECE_BYTES = 2**20, 2**23
_HERE = Path(__file__).parent


class Upload(NamedTuple):
    name: str
    content: bytes


class Form(Readout):
    """A Readout that hands `act` a message, named by its "do", for each change and each press."""

    piece_bytes = param.Integer(PIECE_BYTES)
    _esm = Readout._esm + (_HERE / "form.js").read_text(encoding="utf-8")
    _stylesheets: ClassVar = [*Readout._stylesheets, (_HERE / "form.css").read_text("utf-8")]

    def __init__(self, act: Callable[[dict[str, Any]], None] | None = None, **params: Any) -> None:
        super().__init__(**params)
        self._act = act
        self._arriving = BytesIO()
        self._leaving: tuple[str, IO[bytes]] | None = None

    @property
    def is_sending(self) -> bool:
        return self._leaving is not None

    def receive(self, piece: Mapping[str, Any]) -> Upload | None:
        """Take in a piece of a file. Return the file if it is whole, or else ask for the next."""
        name, size = str(piece["name"]), piece["size"]
        arrived, self._arriving = self._arriving if piece["offset"] else BytesIO(), BytesIO()
        if size > MAX_UPLOAD_BYTES:
            raise LimitError(
                f"{name} is {size / 2**20:,.1f} MB, past this page's limit of "
                f"{MAX_UPLOAD_BYTES // 2**20} MB. Compress it with gzip, sum its repeated pairs, "
                "or test it with the command fiberscope test."
            )
        in_order = piece["data"] is not None and piece["offset"] == arrived.tell()
        if not in_order or piece["offset"] + arrived.write(b64decode(piece["data"])) > size:
            raise InputError(f"{name} did not arrive whole. Check that it opens, and try again.")
        if arrived.tell() == size:
            return Upload(name, arrived.getvalue())
        self._arriving = arrived
        self._send_msg({"do": "next", "id": piece["id"], "offset": arrived.tell()})
        return None

    def deliver(self, name: str, file: IO[bytes]) -> None:
        """Have the browser save an open file, and then close it."""
        self.abandon()
        file.seek(0)
        self._leaving = name, file
        self._send_piece()

    def abandon(self) -> None:
        """Stop sending a file."""
        if self._leaving:
            self._leaving[1].close()
        self._leaving = None

    def _send_piece(self) -> None:
        if self._leaving:
            name, file = self._leaving
            first, data = not file.tell(), file.read(DOWNLOAD_PIECE_BYTES)
            if last := len(data) < DOWNLOAD_PIECE_BYTES:
                self.abandon()
            self._send_msg({"do": "save", "name": name, "data": data, "first": first, "last": last})

    def _handle_msg(self, data: Any) -> None:
        if data["do"] == "more":
            self._send_piece()
        elif self._act:
            self._act(data)


def button(
    label: object, action: str, value: object = "", *, looks: str = "", on: bool | None = None
) -> Markup:
    """Return a button. One of several choices says whether it is `on`; no action disables it."""
    state = "" if on is None else html(' aria-pressed="{}"', str(on).lower())
    return html(
        '<button class="{}" data-press="{}" value="{}"{}{}>{}</button>',
        *(looks, action, value, state, "" if action else " disabled", label),
    )


def chooser(slot: str, label: str, beside: object = "", looks: str = "", frame: str = "") -> Markup:
    """Return a button that asks for a file, and on which one can be dropped."""
    return html(
        '<label class="chooser {}"><input type="file" name="{}" title="">'
        '<span class="pick {}">{}</span>{}</label>',
        *(frame, slot, looks, label, beside),
    )


def hint(text: object, meaning: str) -> Markup:
    """Return words that explain themselves on hover and on focus, as a glossary term does."""
    return html('<span class="term" tabindex="0" data-help="{}">{}</span>', meaning, text)


def step(number: int, title: str) -> Markup:
    return html('<span class="number">{}</span>{}', number, title)


def line(*parts: object) -> Markup:
    return html('<div class="line">{}</div>', join(parts))


def notice(text: object, tone: str = "bad") -> Markup:
    role = "alert" if tone == "bad" else "note"
    return html('<div class="notice {}" role="{}">{}</div>', tone, role, text)


def status(state: str, detail: str = "", share: float | None = None) -> Markup:
    """Return the line that shows work under way."""
    return html(
        '<div class="status" data-state="{}">{}{}<span>{}</span></div>',
        *(state, badge("neutral", state.capitalize()), progress_bar(share), detail),
    )
