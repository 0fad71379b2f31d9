"""Fields and buttons: Material ones in the app, and Panel's own in a notebook.

Offline, every Material widget would put its own copy of a 1.4 MB script into the notebook.
"""

import asyncio
import re
from collections.abc import Callable
from importlib import import_module
from typing import IO, Any, Literal

import panel as pn
import param

from fiberscope.display import kernel_shell

_SAME_HEIGHT = {"& .MuiInputBase-root": {"height": 38}, "&.MuiInputBase-root": {"height": 38}}
_BUTTON_SX = {"minHeight": 32, "fontSize": 13, "lineHeight": 1.2}
_BUTTON = {"size": "small", "sx": _BUTTON_SX, "disable_elevation": True}
_MATERIAL_LOOKS: dict[str, dict[str, Any]] = {
    "TextInput": {"size": "small", "sx": _SAME_HEIGHT},
    "Select": {"size": "small", "sx": _SAME_HEIGHT},
    "Switch": {"size": "small"},
    "Checkbox": {"size": "small", "sx": {"& .MuiCheckbox-root": {"padding": "3px 6px"}}},
    "Button": _BUTTON,
    "FileDownload": _BUTTON,
}
# Bokeh's own arrow is black, even in a dark notebook.
_NATIVE_ARROW = "select.bk-input { appearance: auto !important; background-image: none !important }"


def field(
    kind: Literal["TextInput", "Select", "Switch", "Checkbox"],
    parameter: param.Parameter | None = None,
    **params: Any,
) -> Any:
    """Return a field that fills its place, and follows a parameter if it is given one."""
    params |= {"margin": 0, "sizing_mode": "stretch_width"}
    if kernel_shell():
        widget_type, looks = getattr(pn.widgets, kind), {"stylesheets": [_NATIVE_ARROW]}
        params = {name: value for name, value in params.items() if name in widget_type.param}
    else:
        widget_type, looks = _material(kind), _MATERIAL_LOOKS[kind]
    if parameter is None:
        return widget_type(**looks, **params)
    return widget_type.from_param(parameter, **looks, **params)


def button(label: str, action: Callable[[], None], is_main: bool = False, **params: Any) -> Any:
    """Return a button. An `icon` is SVG, because the icon font does not reach a notebook."""
    return _button("Button", is_main, label=label, on_click=lambda _: action(), **params)


def download_button(
    label: str, prepare: Callable[[], tuple[str, IO[bytes]]], is_main: bool = False
) -> Any:
    """Return a button that saves a file. `prepare` gives its name and content, in a thread."""

    async def content() -> IO[bytes]:
        widget.data = None  # the same data twice would not be sent
        widget.styles = {"opacity": "0.5"}
        try:
            widget.filename, file = await asyncio.to_thread(prepare)
        finally:
            widget.styles = {"opacity": "1"}
        return file

    widget = _button("FileDownload", is_main, label=label, callback=content, filename="download")
    return widget


def file_name(title: str, ending: str, detail: str = "") -> str:
    """Return a safe name for a download that was made from a network of this title."""
    return "-".join([*re.findall(r"\w+", f"{title.rsplit('.', 1)[0][:60]} {detail}"), ending])


def file_input(
    label: str, take: Callable[[Any, Any], None], refuse: Callable[[str], None], **params: Any
) -> Any:
    """Return a button that asks for a file. `take` is given its name and its content.

    With `multiple=True` it is given a list of each.
    """
    params = {"margin": 0, "sizing_mode": None if params else "stretch_width"} | params
    if kernel_shell():
        widget = pn.widgets.FileInput(**params | {"width": None})
    else:
        from fiberscope.ui.components.upload import UploadButton

        looks = {"variant": "outlined", "color": "primary", "sx": _BUTTON_SX | {"padding": "3px"}}
        widget = UploadButton(refuse, label=label, uploaded_label=label, **looks, **params)

    def pass_on(*_: object) -> None:
        if (content := widget.value) is not None and (name := widget.filename):
            widget.clear()  # so that the same file can be chosen again
            take(name, content)

    widget.param.watch(pass_on, ["value", "filename"])
    return widget


def _button(kind: str, is_main: bool, **params: Any) -> Any:
    params |= {"color": "primary", "margin": 0}
    if kernel_shell():
        return getattr(pn.widgets, kind)(variant="solid" if is_main else "outline", **params)
    variant = "contained" if is_main else "outlined"
    return _material(kind)(variant=variant, **_MATERIAL_LOOKS[kind], **params)


def _material(kind: str) -> Any:
    return getattr(import_module("panel_material_ui"), kind)
