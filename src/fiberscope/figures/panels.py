"""Layers set in a frame with axes, a title and a legend; and frames set side by side.

Titles and ticks hold users' text, which HoloViews would treat as a format, and both backends as
TeX. So they are set here, on the backends' own objects.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from textwrap import wrap
from threading import current_thread, main_thread
from typing import Any

import numpy as np
from bokeh.models import FixedTicker
from bokeh.models.annotations.labels import Title

from fiberscope.display import kernel_shell
from fiberscope.figures.layers import dressed, hv, key
from fiberscope.figures.style import (
    GREY,
    INK,
    PIXELS_PER_POINT,
    SCREEN_INK,
    TEXT_SIZE,
    TITLE_SIZE,
    label_text,
    text_width,
)

LONGEST_TITLE = 110
SCREEN_MARGIN = 24  # pixels; Bokeh pads its axes and legend more than Matplotlib does
_TEX = re.compile(r"(?<=\$)(?=\$)|(?<=\\)(?=[\[(])")


@dataclass(frozen=True)
class Axis:
    """An axis from `start` to `end`. Without `ticks`, the backend chooses round numbers."""

    start: float
    end: float
    title: str = ""
    ticks: Mapping[float, str] | None = None
    size: float = TEXT_SIZE
    is_turned: bool = False
    is_shown: bool = True
    has_line: bool = True


@dataclass(frozen=True)
class Frame:
    """All of a panel but its layers. `width` and `height` include the text around the data."""

    x: Axis
    y: Axis
    width: float
    height: float
    title: str = ""
    legend: str = ""  # its title
    aspect: float | None = None  # the height of the data over their width, if it matters
    data_size: tuple[float, float] | None = None  # if a screen must not stretch the data
    title_width: float | None = None  # if the title must keep to the data, and wrap

    @property
    def heading(self) -> str:
        text = label_text(self.title, LONGEST_TITLE)
        if self.title_width is None:
            return text
        letters = max(8, int(self.title_width / (0.55 * TITLE_SIZE)))
        lines = wrap(text, letters, max_lines=2, placeholder="…", break_long_words=True)
        # Panels side by side begin at one height only if their titles have as many lines.
        return "\n".join([" ", *lines][-2:])


def panel(layers: Sequence[Any], frame: Frame) -> Any:
    """Return an overlay of the layers that hold something."""
    # As an entry without a mark, the legend's title stays in line with the others.
    lead = [key(frame.legend, None)] if frame.legend else []
    overlay = hv.Overlay([layer for layer in (*lead, *layers) if len(layer)])
    shared = {
        "xlim": (frame.x.start, frame.x.end),
        "ylim": (frame.y.start, frame.y.end),
        "show_title": False,
    }
    if frame.data_size:
        wide, high = (round(side * PIXELS_PER_POINT) for side in frame.data_size)
        size = {"frame_width": wide, "frame_height": high}
    else:
        wide, high = (round(side * PIXELS_PER_POINT) for side in (frame.width, frame.height))
        size = {"width": wide, "height": high + SCREEN_MARGIN}
    bokeh = {
        **size,
        "default_tools": ["box_zoom", "reset"],
        "active_tools": [],
        "shared_axes": False,
        "legend_position": "bottom",
        "hooks": [partial(_finish_bokeh, frame)],
    }
    still = {
        "fig_inches": (frame.width / 72, frame.height / 72),
        "aspect": None,
        "sublabel_format": None,
        "hooks": [partial(_finish_matplotlib, frame)],
    }
    return dressed(overlay, shared | bokeh, shared | still)


def side_by_side(panels: Sequence[Any], columns: int) -> Any:
    """Return several panels as one figure, filled row by row."""
    if len(panels) == 1:
        return panels[0]
    layout = hv.Layout(list(panels)).cols(columns)
    return dressed(layout, {"shared_axes": False, "toolbar": None}, {"shared_axes": False})


def ready_to_show(figure: Any) -> Any:
    """Return a figure for a user. A notebook gets Bokeh's scripts, once, so as to work offline."""
    # Only a cell's own thread may write to it, and the app's views load their own scripts.
    if kernel_shell() and not hv.extension._loaded and current_thread() is main_thread():
        hv.extension("bokeh", inline=True, logo=False)
    return figure


def _no_tex(text: str) -> str:
    """Part the signs that open TeX in Bokeh with a character that has no width."""
    return _TEX.sub("\u200b", text)


def _pixels(size: float) -> str:
    return f"{size * PIXELS_PER_POINT:.1f}px"


def _finish_bokeh(frame: Frame, plot: Any, _: Any) -> None:
    figure = plot.state
    figure.update(
        output_backend="canvas",  # WebGL crawls without a GPU
        background_fill_alpha=0,
        border_fill_alpha=0,
        outline_line_color=None,
        toolbar_location="above",
        toolbar_inner=True,
        min_border_right=12,
    )
    figure.toolbar.update(logo=None, autohide=True, active_drag="auto")
    figure.toolbar.stylesheets = [":host { background: none !important; }"]
    figure.title = frame.title and Title(
        text=_no_tex(frame.heading),
        text_color=SCREEN_INK,
        text_font_size=_pixels(TITLE_SIZE),
    )
    for axis, own in ((figure.xaxis[0], frame.x), (figure.yaxis[0], frame.y)):
        line = GREY if own.has_line else None
        axis.update(
            visible=own.is_shown,
            axis_label=_no_tex(label_text(own.title, LONGEST_TITLE)),
            axis_label_text_font_style="normal",
            axis_label_text_font_size=_pixels(TEXT_SIZE),
            axis_label_text_color=SCREEN_INK,
            axis_line_color=line,
            major_label_text_font_size=_pixels(own.size),
            major_label_text_color=SCREEN_INK,
            major_tick_line_color=line,
            major_tick_in=0,
            major_tick_out=4 * own.has_line,
            minor_tick_line_color=None,
        )
        if own.is_turned:
            axis.major_label_orientation = "vertical"
        if own.ticks is None:
            axis.ticker.desired_num_ticks = 4
        else:
            axis.ticker = FixedTicker(ticks=list(own.ticks))
            axis.major_label_overrides = {at: _no_tex(text) for at, text in own.ticks.items()}
    for legend in figure.legend:
        legend.update(
            label_text_font_size=_pixels(TEXT_SIZE),
            label_text_color=SCREEN_INK,
            orientation="horizontal",
            ncols=_legend_columns(frame.width, [item.label.value for item in legend.items]),
            location="center",
            click_policy="none",
            background_fill_alpha=0,
            border_line_color=None,
            glyph_width=22,
            glyph_height=22,
            label_standoff=2,
            label_height=14,
            margin=0,
            padding=2,
            spacing=6,
        )


def _legend_columns(room: float, labels: list[str]) -> int:
    """Return how many entries fit in a row."""
    widths = [text_width([label], TEXT_SIZE) + 15 for label in labels]
    for rows in range(1, len(labels)):
        columns = np.array_split(widths, math.ceil(len(labels) / rows))
        if sum(column.max() for column in columns) <= room:
            return len(columns)
    return 1


def _finish_matplotlib(frame: Frame, plot: Any, _: Any) -> None:
    axes = plot.handles["axis"]
    plain = {"parse_math": False, "color": INK}
    axes.set_title(frame.heading, loc="left", size=TITLE_SIZE, weight="bold", pad=4, **plain)
    axes.set(xlim=(frame.x.start, frame.x.end), ylim=(frame.y.start, frame.y.end))
    axes.set_box_aspect(frame.aspect)
    axes.set(aspect="auto", facecolor="none")
    axes.spines[["top", "right"]].set_visible(False)
    for axis, spine, own in ((axes.xaxis, "bottom", frame.x), (axes.yaxis, "left", frame.y)):
        axis.set_visible(own.is_shown)
        axes.spines[spine].set(visible=own.is_shown and own.has_line, color=INK, linewidth=0.5)
        axis.set_label_text(label_text(own.title, LONGEST_TITLE), size=TEXT_SIZE, **plain)
        ticks = {"length": 2.5 * own.has_line, "width": 0.5, "pad": 2, "colors": INK}
        axis.set_tick_params(labelsize=own.size, labelrotation=90 * own.is_turned, **ticks)
        if own.ticks is None:
            axis.get_major_locator().set_params(nbins=6, steps=[1, 2, 5, 10])
            axis.get_major_formatter().set_useOffset(False)
            axis.get_offset_text().set(size=own.size, color=INK)
        else:
            axis.set_ticks(list(own.ticks), list(own.ticks.values()), parse_math=False)
    for text in axes.texts:
        text.set(parse_math=False, rotation_mode="anchor", clip_on=False)
    if legend := axes.get_legend():
        _redo_legend(axes, legend)


def _redo_legend(axes: Any, old: Any) -> None:
    """Move the legend under the whole figure, where panels with the same keys share one."""
    handles, labels = list(old.legend_handles), [text.get_text() for text in old.get_texts()]
    old.remove()
    if axes.figure.legends:
        return
    legend = axes.figure.legend(
        handles,
        labels,
        loc="outside lower center",
        ncols=_legend_columns(72 * axes.figure.get_figwidth(), labels),
        frameon=False,
        fontsize=TEXT_SIZE,
        labelcolor=INK,
        handlelength=0.9,
        handletextpad=0.3,
        columnspacing=0.9,
        borderaxespad=0,
        scatteryoffsets=[0.5],
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
