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
_script_cells: list[str] = []


def load_scripts() -> None:
    """Put Panel's scripts in the notebook itself, so that it works offline."""
    if kernel_shell() and not _script_cells:
        pn.extension(inline=True)
        _script_cells.append(_running_cell())
        # Running this cell again wipes the scripts from the notebook, with the rest of its output.
        close_with_cell(_script_cells.clear)


def close_with_cell(close: Callable[[], None]) -> None:
    """Call `close` just before the cell that is running now is run again."""
    if shell := kernel_shell():
        _closers[_running_cell()].append(close)
        shell.events.register("pre_run_cell", _close_superseded)  # twice changes nothing


def _running_cell() -> str:
    request = kernel_shell().kernel.get_parent()
    cell = request.get("metadata", {}).get("cellId") or request.get("content", {}).get("code", "")
    return cell.strip()


def _close_superseded(info: Any) -> None:
    for close in _closers.pop(info.cell_id or info.raw_cell.strip(), ()):
        close()
