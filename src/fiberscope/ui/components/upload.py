"""Material's FileInput, with a reason for each file that it does not deliver."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

MAX_UPLOAD_BYTES = 50 * 2**20
CHUNK_BYTES = 2**20
_TOO_LARGE = (
    f"That file is past this page's limit of {MAX_UPLOAD_BYTES // 2**20} MB. Compress it with "
    "gzip, sum its repeated pairs, or name it in the command: fiberscope app FILE."
)


class UploadButton(pmui.FileInput):
    """As it comes, the widget drops an empty file in silence and raises on a large one.

    It also trusts the browser to apply its limit. This is the one place that knows its messages.
    """

    def __init__(self, refuse: Callable[[str], None], **params: Any) -> None:
        super().__init__(chunk_size=CHUNK_BYTES, max_file_size=MAX_UPLOAD_BYTES, **params)
        self._refuse, self._received = refuse, 0

    def _handle_msg(self, msg: Any) -> None:
        status = msg["status"]
        self._received = 0 if status == "initializing" else self._received
        self._received += len(msg.get("data", b""))
        if status == "error":
            is_large = "exceeds" in str(msg.get("error"))
            self._refuse(_TOO_LARGE if is_large else "The file did not arrive. Try it again.")
        elif self._received > MAX_UPLOAD_BYTES:
            self._refuse(_TOO_LARGE)
        else:
            super()._handle_msg(msg)
            if status == "finished" and not self._received:
                self._refuse("The file is empty. Save or export it again.")
