"""The frames that pages arrange their plots and text in. All of them wrap on narrow screens."""

from typing import Any

import panel as pn

GAP = "10px"
# In the app, two rows of cards fill the window; the shell sets the variable.
ROW_HEIGHT = "var(--fs-row, 290px)"
WIDE = {"grid-column": "1 / -1"}
# The heartbeat sets these variables when the view is no longer live.
FADES = {"opacity": "var(--fs-opacity, 1)"}
DISABLES = FADES | {"pointer-events": "var(--fs-pointer, auto)"}
CARD = {
    "border": "1px solid color-mix(in srgb, currentColor 14%, transparent)",
    "background": "color-mix(in srgb, currentColor 3%, transparent)",
    "border-radius": "10px",
    "padding": "8px 12px",
    "min-width": "0",
}
_HIDING = ".hidden { display: none !important; }"


def show(item: Any, is_shown: bool) -> None:
    """Show or hide an item. With `visible`, a Material widget would keep its place in a grid."""
    if is_shown != ("hidden" not in item.css_classes):
        others = [name for name in item.css_classes if name != "hidden"]
        item.css_classes = others if is_shown else [*others, "hidden"]


def stacked(*items: Any, **params: Any) -> pn.Column:
    """Return items one above another. As in every layout here, `show` can hide them."""
    return pn.Column(*items, sizing_mode="stretch_width", stylesheets=[_HIDING], **params)


def flow(*items: Any) -> pn.Row:
    """Return a row that wraps."""
    styles = {"flex-wrap": "wrap", "gap": "6px", "align-items": "center"}
    return pn.Row(*items, sizing_mode="stretch_width", styles=styles, stylesheets=[_HIDING])


def grid(*items: Any, columns: str | int = 2, gap: str = GAP) -> pn.Column:
    """Return a grid of at most this many columns, or with these CSS columns."""
    if isinstance(columns, int):
        least = f"max(min(100%, 260px), {100 // (columns + 1) + 1}%)"
        columns = f"repeat(auto-fit, minmax({least}, 1fr))"
    styles = {"display": "grid", "grid-template-columns": columns, "gap": gap}
    return stacked(*items, styles=styles | {"align-content": "start"})


def wrapping(*items: tuple[Any, str], gap: str = GAP, align: str = "stretch") -> pn.Row:
    """Return a row that wraps. Each item comes with its CSS flex, such as "1 1 300px"."""
    for item, flex in items:
        item.styles = item.styles | {"flex": flex, "min-width": "0", "align-self": align}
    return pn.Row(
        *(item for item, _ in items),
        sizing_mode="stretch_width",
        styles={"flex-wrap": "wrap", "gap": gap},
    )


def beside(main: Any, side: Any) -> pn.Row:
    """Return plots with a narrower column of text at their right."""
    return wrapping((main, "2.4 1 400px"), (side, "1 1 260px"))
