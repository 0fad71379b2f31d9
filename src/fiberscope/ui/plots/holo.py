"""HoloViews for live plots. It is slow to import, so the first page does without it."""

from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh  # registers the backend, without hv.extension's notebook output
from bokeh.models import Axis, ColumnDataSource, CustomJS, DataRange1d, Plot

from fiberscope.ui.plots.figures import styled

__all__ = ["hv", "render_once", "render_whole"]
# The app's theme gives all axes one size of text, at which a matrix's names would overlap.
_KEEP = "cb_obj[name] = value"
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
    """Return a figure of `fiberscope.figures` as a Bokeh model that fills the width it is given."""
    from fiberscope.figures.layers import DRAWING

    with DRAWING:
        model = hv.render(figure, backend="bokeh")
    for axis in model.select(type=Axis):
        axis.syncable = False
        for name in ("major_label_text_font_size", "axis_label_standoff", "axis_line_alpha"):
            own = {"name": name, "value": getattr(axis, name)}
            axis.js_on_change(name, CustomJS(args=own, code=_KEEP))
    if isinstance(model, Plot) and model.width:
        model.update(sizing_mode="stretch_width", max_width=round(1.3 * model.width))
        model.update(min_width=model.width * (model.width > NARROWEST_TO_SCROLL) * 9 // 10)
    return model
