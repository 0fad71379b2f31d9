"""One look for all figures. Build each once, and then change only its sources' data."""

from typing import Any

from bokeh.models import BoxZoomTool, ColumnDataSource, CustomJS, NumeralTickFormatter, ResetTool
from bokeh.plotting import figure

from fiberscope.ui.components.palette import FONT, GREY, INK

COMPACT, PLAIN, PERCENT = "0.[00]a", "0,0.[00]", "0.[0]%"


def new_figure(x_label: str, y_label: str, **options: Any) -> Any:
    """Return an empty figure. Its ranges follow the data until the user zooms."""
    return styled(figure(x_axis_label=x_label, y_axis_label=y_label, **options))


def styled(plot: Any) -> Any:
    """Give any Bokeh figure the app's look and tools."""
    plot.update(
        sizing_mode=None,
        width=None,
        height=None,
        width_policy="max",
        height_policy="max",
        output_backend="canvas",  # WebGL crawls without a GPU
        title=None,
        tools=[BoxZoomTool(), ResetTool()],
        toolbar_location="above",
        toolbar_inner=True,
        background_fill_alpha=0,
        border_fill_alpha=0,
        outline_line_color=None,
        min_border_top=8,
        min_border_right=10,
    )
    plot.toolbar.update(logo=None, autohide=True, active_drag="auto")
    plot.toolbar.stylesheets = [":host { background: none !important; }"]  # or it veils the data
    for part in (plot, plot.x_range, plot.y_range, *plot.axis, *plot.grid):
        part.syncable = False  # or the browser reports each new range back
    plot.xgrid.visible = False
    plot.ygrid.grid_line_color, plot.ygrid.grid_line_alpha = GREY, 0.2
    for axis in plot.axis:
        axis.update(
            axis_label_text_font=FONT,
            axis_label_text_font_style="normal",
            axis_label_text_font_size="12px",
            axis_label_text_color=INK,
            axis_label_standoff=4,
            axis_line_color=GREY,
            major_label_text_font=FONT,
            major_label_text_font_size="11px",
            major_label_text_color=INK,
            major_tick_line_color=GREY,
            major_tick_in=0,
            major_tick_out=4,
            minor_tick_line_color=None,
        )
        axis.ticker.desired_num_ticks = 4
    plot.js_on_change("tags", CustomJS(code="cb_obj.reset.emit()"))
    return plot


def unzoom(plot: Any) -> None:
    """Make a styled figure follow its data again, as its reset tool does."""
    plot.tags = [sum(plot.tags) + 1]


def format_ticks(plot: Any, x: str = PLAIN, y: str = PLAIN) -> None:
    plot.xaxis.formatter = NumeralTickFormatter(format=x)
    plot.yaxis.formatter = NumeralTickFormatter(format=y)


def empty_source(*columns: str) -> ColumnDataSource:
    return ColumnDataSource({column: [] for column in columns})


def clear(source: ColumnDataSource) -> None:
    source.data = {column: [] for column in source.data}


def refill(source: ColumnDataSource, **columns: Any) -> None:
    """Replace a source's data in one message."""
    source.data = columns
