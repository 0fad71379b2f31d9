"""What a view needs in Jupyter: Panel's scripts, and an end when its cell is run again."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import panel as pn

from fiberscope.display import kernel_shell

# Without ipywidgets, Panel takes its background from Jupyter's theme but keeps its own dark text.
THEME_STYLES = {
    "--design-background-text-color": "var(--vscode-editor-foreground, var(--jp-ui-font-color1))"
}
_closers: defaultdict[str, list[Callable[[], None]]] = defaultdict(list)


def load_scripts() -> None:
    """Put Panel's scripts in the notebook itself, unless the user has loaded them already."""
    if kernel_shell() and not pn.extension._loaded:
        pn.extension(inline=True)
        # Running this cell again wipes the scripts from the notebook, with the rest of its output.
        close_with_cell(lambda: setattr(pn.extension, "_loaded", False))


def close_with_cell(close: Callable[[], None]) -> None:
    """Call `close` just before the cell that is running now is run again."""
    if not (shell := kernel_shell()):
        return
    request = shell.kernel.get_parent()
    cell = request.get("metadata", {}).get("cellId") or request.get("content", {}).get("code", "")
    _closers[cell.strip()].append(close)
    shell.events.register("pre_run_cell", _close_superseded)  # registering twice changes nothing


def _close_superseded(info: Any) -> None:
    for close in _closers.pop(info.cell_id or info.raw_cell.strip(), ()):
        close()
