"""HoloViews for live plots. It is slow to import, so the first page does without it."""

from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh  # registers the backend, without hv.extension's notebook output
from bokeh.models import ColumnDataSource, DataRange1d

from fiberscope.ui.plots.figures import styled

__all__ = ["hv", "render_once"]
hv.Store.set_current_backend("bokeh")


def render_once(element: Any) -> tuple[Any, list[ColumnDataSource]]:
    """Return an element as a styled figure, with the source of each layer.

    Updating those sources costs a small part of what a DynamicMap does.
    """
    plot = hv.render(element, backend="bokeh")
    plot.update(x_range=DataRange1d(), y_range=DataRange1d())  # follow the data, until zoomed
    return styled(plot), [renderer.data_source for renderer in plot.renderers]
