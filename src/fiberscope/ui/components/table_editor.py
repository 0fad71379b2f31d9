"""A small table of counts that can be edited cell by cell."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

import param
from panel.custom import JSComponent

from fiberscope.ui.components.browser import asset

MAX_SIDE = 6


class TableEditor(JSComponent):
    """Hands each edit to `take`, as text like "2 0; 0 2".

    Edits are numbered, and the browser ignores a table that was sent before its latest edit came.
    """

    shown = param.Dict(default={"table": "", "locked": [], "edit": 0})
    most = param.Integer(MAX_SIDE)
    _esm = asset("table_editor.js")
    _stylesheets: ClassVar = [asset("readout.css"), asset("table_editor.css")]

    def __init__(self, take: Callable[[str], None], **params: Any) -> None:
        super().__init__(**params)
        self._take, self._edit = take, 0

    def show_table(self, table: str, locked: Iterable[tuple[int, int]] = ()) -> None:
        self.shown = {"table": table, "locked": list(map(list, locked)), "edit": self._edit}

    def _handle_msg(self, data: Any) -> None:
        self._edit = int(data["edit"])
        self._take(str(data["table"]))
