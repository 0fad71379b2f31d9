"""HoloViews for live plots. It is slow to import, so the first page does without it."""

from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh  # registers the backend, without hv.extension's notebook output
from bokeh.models import Axis, ColumnDataSource, CustomJS, DataRange1d
from bokeh.models.annotations.legends import Legend

from fiberscope.ui.plots.figures import styled

__all__ = ["hv", "render_once", "render_whole"]
# The app's theme gives all axes one size of text, at which a matrix's names would overlap.
_OWN_SIZES = {
    Axis: ("major_label_text_font_size", "axis_label_standoff", "axis_line_alpha"),
    Legend: ("label_text_font_size", "label_standoff", "glyph_width", "glyph_height"),
}
NARROWEST_TO_SCROLL = 450  # pixels; a wider figure has names that need their room
hv.Store.set_current_backend("bokeh")


def render_once(element: Any) -> tuple[Any, list[ColumnDataSource]]:
    """Return an element as a styled figure, with the source of each layer.

    Updating those sources costs a small part of what a DynamicMap does.
    """
    plot = hv.render(element, backend="bokeh")
    plot.update(x_range=DataRange1d(), y_range=DataRange1d())  # follow the data, until zoomed
    return styled(plot), [renderer.data_source for renderer in plot.renderers]


def render_whole(figure: Any) -> Any:
    """Return a panel of `fiberscope.figures` as a Bokeh model that fills the width it is given."""
    from fiberscope.figures.layers import DRAWING

    with DRAWING:
        model = hv.render(figure, backend="bokeh")
    for kind, names in _OWN_SIZES.items():
        for part in model.select({"type": kind}):
            part.syncable = False
            for name in names:
                own = {"name": name, "value": getattr(part, name)}
                part.js_on_change(name, CustomJS(args=own, code="cb_obj[name] = value"))
    if model.width and not model.frame_width:
        model.update(sizing_mode="stretch_width", max_width=round(1.3 * model.width))
        model.update(min_width=model.width * (model.width > NARROWEST_TO_SCROLL) * 9 // 10)
    return model
