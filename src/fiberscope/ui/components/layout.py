"""The frames that pages arrange their plots and text in. All of them wrap on narrow screens."""

from typing import Any

import panel as pn

from fiberscope.ui.components.browser import Readout

GAP = "10px"
# In the app, two rows of cards fill the window; the shell sets the variable.
ROW_HEIGHT = "var(--fs-row, 290px)"
_FIGURE = {"flex": "1 1 0", "min-height": "0"}
_CARD = {
    "border": "1px solid color-mix(in srgb, currentColor 14%, transparent)",
    "background": "color-mix(in srgb, currentColor 3%, transparent)",
    "border-radius": "10px",
    "padding": "8px 12px",
    "min-width": "0",
}


class PlotCard(pn.viewable.Viewer):
    """A figure between two lines of live text, `head` and `foot`. Tests find it as `.card-NAME`."""

    def __init__(self, name: str, figure: Any, head: object = "", height: str = ROW_HEIGHT) -> None:
        super().__init__()
        self.figure, self.head, self.foot = figure, Readout(head), Readout()
        figure.name = name
        self._layout = pn.Column(
            self.head,
            pn.pane.Bokeh(figure, margin=0, styles=_FIGURE),
            self.foot,
            css_classes=[f"card-{name}"],
            sizing_mode="stretch_width",
            styles=_CARD | {"height": height},
        )

    def __panel__(self) -> pn.Column:
        return self._layout


def grid(*items: Any, columns: str | int = 2, gap: str = GAP) -> pn.Column:
    """Return a grid of at most this many columns, or with these CSS columns."""
    if isinstance(columns, int):
        least = f"max(min(100%, 290px), {100 // (columns + 1) + 1}%)"
        columns = f"repeat(auto-fit, minmax({least}, 1fr))"
    styles = {"display": "grid", "grid-template-columns": columns, "gap": gap}
    return pn.Column(
        *items, sizing_mode="stretch_width", styles=styles | {"align-content": "start"}
    )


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
    return wrapping((main, "2.1 1 600px"), (side, "1 1 330px"))
