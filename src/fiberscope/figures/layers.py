"""HoloViews elements, each with one look spelled for both Bokeh and Matplotlib.

`data` holds an element's columns. Those whose names begin with a capital are shown on hover.
"""

from collections.abc import Mapping, Sequence
from importlib import import_module
from threading import RLock
from typing import Any

import holoviews as hv
import numpy as np
from bokeh.models import HoverTool

from fiberscope.figures.style import INK, PIXELS_PER_POINT, SCREEN_INK

Data = Mapping[str, Any]
_MATPLOTLIB_MARKERS = {
    "circle": "o",
    "square": "s",
    "diamond": "D",
    "triangle": "^",
    "inverted_triangle": "v",
}
# HoloViews' options and Matplotlib's settings are global, and the app draws in threads.
DRAWING = RLock()


def _register_backends() -> None:
    """Load both without hv.extension's notebook output. A user's own choice of one stays."""
    chosen = hv.Store.current_backend if hv.Store.loaded_backends() else "bokeh"
    for backend in ("bokeh", "mpl"):
        import_module(f"holoviews.plotting.{backend}")
    hv.Store.set_current_backend(chosen)


_register_backends()


def dressed(element: Any, bokeh: Mapping[str, Any], matplotlib: Mapping[str, Any]) -> Any:
    """Return an element with its options for each backend."""
    with DRAWING:
        return element.opts(backend="bokeh", **bokeh).opts(backend="matplotlib", **matplotlib)


def on_screen(colour: Any) -> Any:
    return SCREEN_INK if isinstance(colour, str) and colour == INK else colour


def _element(kind: Any, data: Data, keys: Sequence[str], label: str = "") -> Any:
    columns = {name: np.asarray(values) for name, values in data.items()}
    return kind(columns, list(keys), [name for name in data if name not in keys], label=label)


def _hover(data: Data) -> dict[str, Any]:
    # In this form of tooltip, Bokeh shows values as text and never as HTML.
    shown = [(name, f"@{{{hv.core.util.dimension_sanitizer(name)}}}") for name in data]
    shown = [each for each in shown if each[0][0].isupper()]
    return {"tools": [HoverTool(tooltips=shown, visible=False)] if shown else []}


def boxes(data: Data, fill: str | None, line: str | None = None, alpha: float = 1.0) -> Any:
    """Return rectangles from x0, y0 to x1, y1."""
    bokeh = {"fill_color": fill, "line_color": line, "line_width": 1.3, "alpha": alpha}
    still = {"facecolor": fill or "none", "edgecolor": line or "none", "linewidth": 0.7}
    return dressed(
        _element(hv.Rectangles, data, ("x0", "y0", "x1", "y1")),
        bokeh | _hover(data) | {"show_legend": False},
        still | {"alpha": alpha, "show_legend": False},
    )


def strokes(data: Data, colour: str, width: float, alpha: float = 1.0) -> Any:
    """Return straight lines from x0, y0 to x1, y1."""
    shared = {"alpha": alpha, "show_legend": False}
    return dressed(
        _element(hv.Segments, data, ("x0", "y0", "x1", "y1")),
        shared | {"color": on_screen(colour), "line_width": width * PIXELS_PER_POINT},
        shared | {"color": colour, "linewidth": width},
    )


def line(x: Any, y: Any, colour: str, width: float) -> Any:
    """Return one line through these points. NaN leaves a gap."""
    return dressed(
        hv.Curve((np.asarray(x, float), np.asarray(y, float)), "x", "y"),
        {"color": on_screen(colour), "line_width": width * PIXELS_PER_POINT, "show_legend": False},
        {"color": colour, "linewidth": width, "show_legend": False},
    )


def shapes(xs: Any, ys: Any, colour: str, alpha: float, data: Data) -> Any:
    """Return filled outlines, one for each row of `xs` and `ys`."""
    xs, ys = np.asarray(xs, float), np.asarray(ys, float)

    def part(plot: Any, _: Any) -> None:
        """Give Bokeh a row for each outline, as a list of polygons, each a list of rings."""
        columns = {hv.core.util.dimension_sanitizer(name): each for name, each in data.items()}
        plot.handles["source"].data = columns | {
            "xs": [[[x]] for x in xs],
            "ys": [[[y]] for y in ys],
        }

    # HoloViews spends milliseconds on each polygon, so they are given as the parts of a single one.
    x, y = (np.c_[each, np.full(len(each), np.nan)].ravel()[:-1] for each in (xs, ys))
    shared = {"alpha": alpha, "show_legend": False}
    return dressed(
        hv.Polygons([{"x": x, "y": y}]),
        shared | {"color": colour, "line_color": None, "hooks": [part]} | _hover(data),
        shared | {"color": colour, "facecolor": colour, "edgecolor": "none", "linewidth": 0},
    )


def marks(
    data: Data,
    colour: str | None,
    marker: str = "circle",
    size: float = 4,
    *,
    rim: str | None = None,
    is_open: bool = False,
    label: str = "",
) -> Any:
    """Return markers at x, y. `size` is their width, and a column `size` multiplies it."""
    rim, scale = colour if is_open else rim, hv.dim("size") if "size" in data else 1
    size *= 0.8 if marker == "diamond" else 1
    bokeh = {
        "marker": marker,
        "size": scale * size * PIXELS_PER_POINT * (1.5 if marker == "diamond" else 1),
        "fill_color": on_screen(colour),
        "fill_alpha": 0 if is_open else 1,
        "line_color": rim,
        "line_width": 1 if is_open else 0.6,
    }
    still = {
        "marker": _MATPLOTLIB_MARKERS[marker],
        "s": scale**2 * size**2,
        "color": "none" if is_open or not colour else colour,
        "edgecolors": rim or "none",
        "linewidth": 0.6 if is_open else 0.35,
    }
    shared = {"show_legend": bool(label)}
    element = _element(hv.Points, data, ("x", "y"), label)
    return dressed(element, shared | bokeh | _hover(data), shared | still)


def key(label: str, colour: str | None, marker: str = "square", **look: Any) -> Any:
    """Return an entry of the legend, which draws nothing else."""
    return marks({"x": [np.nan], "y": [np.nan]}, colour, marker, 5, label=label, **look)


def words(data: Data, size: float, align: str = "left") -> Any:
    """Return each `text` with its left, center or right at x, y, turned by `angle` degrees."""
    columns = {**data, "angle": data.get("angle", np.zeros(len(data["x"])))}
    bokeh = {
        "text_font_size": f"{size * PIXELS_PER_POINT:.1f}px",
        "text_color": SCREEN_INK,
        "text_align": align,
        "text_baseline": "middle",
        "angle": hv.dim("angle"),
    }
    still = {
        "size": size,
        "color": INK,
        "horizontalalignment": align,
        "verticalalignment": "center",
        "rotation": hv.dim("angle"),
    }
    return dressed(_element(hv.Labels, columns, ("x", "y")), bokeh, still)
