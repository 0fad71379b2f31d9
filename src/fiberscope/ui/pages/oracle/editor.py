"""A small table of counts that can be edited cell by cell."""

from pathlib import Path
from typing import ClassVar

import param
from panel.custom import JSComponent

from fiberscope.ui.components.browser import STATIC

MAX_SIDE = 6


class TableEditor(JSComponent):
    """Shows `shown`, and puts each edit in `edited`. Both read like "2 0; 0 2"."""

    shown = param.String()
    edited = param.String()
    most = param.Integer(MAX_SIDE)
    _esm = Path.read_text(STATIC / "table_editor.js", encoding="utf-8")
    _stylesheets: ClassVar = [
        Path.read_text(STATIC / name, encoding="utf-8")
        for name in ("readout.css", "table_editor.css")
    ]
