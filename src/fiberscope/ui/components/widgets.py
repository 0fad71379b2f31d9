"""Fields and buttons: Material ones in the app, and Panel's own in a notebook.

Offline, every Material widget would put its own copy of a 1.4 MB script into the notebook.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, Literal

import panel as pn

from fiberscope.display import kernel_shell

_SAME_HEIGHT = {"& .MuiInputBase-root": {"height": 38}, "&.MuiInputBase-root": {"height": 38}}
_MATERIAL_LOOKS: dict[str, dict[str, Any]] = {
    "TextInput": {"size": "small", "sx": _SAME_HEIGHT},
    "Select": {"size": "small", "sx": _SAME_HEIGHT},
    "Switch": {"size": "small"},
    "Button": {"size": "small", "sx": {"height": 32, "fontSize": 13}, "disable_elevation": True},
}
# Bokeh's own arrow is black, even in a dark notebook.
_NATIVE_ARROW = "select.bk-input { appearance: auto !important; background-image: none !important }"


def field(kind: Literal["TextInput", "Select", "Switch"], **params: Any) -> Any:
    """Return a field that fills its place."""
    params |= {"margin": 0, "sizing_mode": "stretch_width"}
    if not kernel_shell():
        return _material(kind, **params)
    if kind == "Switch":
        del params["description"]
    return getattr(pn.widgets, kind)(stylesheets=[_NATIVE_ARROW], **params)


def button(label: str, icon: str, action: Callable[[], None], is_main: bool = False) -> Any:
    """Return a button of the toolbar. Its icon is SVG."""
    params = {"label": label, "icon": icon, "on_click": lambda _: action(), "color": "primary"}
    params |= {"width": 84, "height": 32, "margin": (0, 6, 0, 0)}
    if kernel_shell():
        return pn.widgets.Button(variant="solid" if is_main else "outline", **params)
    return _material("Button", variant="contained" if is_main else "outlined", **params)


def _material(kind: str, **params: Any) -> Any:
    return getattr(import_module("panel_material_ui"), kind)(**_MATERIAL_LOOKS[kind], **params)
