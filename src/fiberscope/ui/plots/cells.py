"""Tables as heat maps, with the strongest nodes first."""

from typing import Any

import numpy as np
from bokeh.models import CustomJSHover, HoverTool, LinearColorMapper

from fiberscope.model import Edges, Model
from fiberscope.sampling import Snapshot
from fiberscope.sampling.occupancy import Axis
from fiberscope.ui.app.sources import numbered
from fiberscope.ui.components.markup import colour_scale, compact, heading, html, percent, term
from fiberscope.ui.components.palette import FONT, GREY, HEAT
from fiberscope.ui.plots.card import NOTHING_YET, PlotCard, Throttle
from fiberscope.ui.plots.figures import (
    COMPACT,
    clear,
    empty_source,
    format_ticks,
    new_figure,
    refill,
    unzoom,
)

MOST_WRITTEN = 8  # rows or columns of a map that has its counts written in
_NAME_AT = "const {ends, names} = bins.data; return names[ends.findIndex(end => value < end)]"


class CellMap:
    """A figure with a square for each cell or, in a large table, for each block of cells."""

    def __init__(self, tooltip: tuple[str, str], low: int = 0) -> None:
        self.figure = plot = new_figure("", "", x_range=(0.5, 1.5), y_range=(1.5, 0.5))
        self.source = source = empty_source("level", "value", "width", "height")
        self._bins = empty_source("ends", "names"), empty_source("ends", "names")
        colours = LinearColorMapper(palette=HEAT, low=low, high=255, low_color=f"{GREY}22")
        image = plot.image(
            "level", 0.5, 0.5, "width", "height", color_mapper=colours, source=source
        )
        rows, columns = (CustomJSHover(args={"bins": b}, code=_NAME_AT) for b in self._bins)
        tooltips = [("row", "$y{name}"), ("column", "$x{name}"), tooltip]
        formatters: Any = {"$y": rows, "$x": columns}
        plot.add_tools(HoverTool(renderers=[image], tooltips=tooltips, formatters=formatters))
        plot.ygrid.visible = False
        for axis in plot.axis:
            axis.ticker.min_interval = 1
        format_ticks(plot, x=COMPACT, y=COMPACT)

    def begin(self, model: Model) -> None:
        clear(self.source)
        self.shape, model = model.shape, numbered(model)
        self.axes = Axis.of(model.row_sums), Axis.of(model.column_sums)
        sides = zip(self._bins, self.axes, (model.row_labels, model.column_labels), strict=True)
        for bins, (order, bounds), labels in sides:
            names = [
                f"{labels[order[first]]}" + (f" and {size - 1:,} more" if size > 1 else "")
                for first, size in zip(bounds, np.diff(bounds), strict=False)
            ]
            refill(bins, ends=np.linspace(0.5, len(order) + 0.5, len(names) + 1)[1:], names=names)
        bottom, right = (size + 0.5 for size in model.shape)
        self.figure.x_range.update(start=0.5, end=right, reset_start=0.5, reset_end=right)
        self.figure.y_range.update(start=bottom, end=0.5, reset_start=bottom, reset_end=0.5)
        rows, columns = model.topology.traits.axes
        self.figure.yaxis.axis_label = f"{rows}, strongest first"
        self.figure.xaxis.axis_label = f"{columns}, strongest first"
        unzoom(self.figure)

    def paint(self, shades: np.ndarray, values: np.ndarray) -> None:
        """Show shades from 0 to 1, and the values that hovering gives."""
        level, (height, width) = np.ceil(255 * shades).clip(0, 255).astype(np.uint8), self.shape
        value = values.astype(np.float32 if values.max() < 2**24 else float)
        refill(self.source, level=[level], value=[value], width=[width], height=[height])


class CountMap(CellMap):
    """One network's counts, on a logarithmic scale. A small one has them written in."""

    def __init__(self) -> None:
        super().__init__(("count", "@value{0,0}"), low=1)
        self._written = empty_source("x", "y", "text", "colour")
        looks = {"text_align": "center", "text_baseline": "middle", "text_font": {"value": FONT}}
        self.figure.text(
            "x", "y", color="colour", text_font_size="14px", source=self._written, **looks
        )

    def begin(self, model: Model) -> None:
        super().begin(model)
        clear(self._written)
        self._topology = model.topology
        self._places = [axis.bin_by_node() for axis in self.axes]
        self.is_binned = tuple(axis.bounds.size - 1 for axis in self.axes) != model.shape

    def show(self, edges: Edges, top: float = 0) -> float:
        """Paint a network, with `top` or else its largest count as the brightest. Return that."""
        (rows, columns), edges = self._places, self._topology.as_matrix(edges)
        height, width = rows.max() + 1, columns.max() + 1
        squares = rows[edges.rows] * width + columns[edges.columns]
        counts = np.bincount(squares, edges.weights, height * width).reshape(height, width)
        top = top or max(counts.max(), 1)
        self.paint(shades := np.log1p(counts) / np.log1p(top), counts)
        if max(self.shape) <= MOST_WRITTEN:
            y, x = filled = np.nonzero(counts)
            inks = ["#000" if shade > 0.6 else "#fff" for shade in shades[filled]]
            text = [compact(count) for count in counts[filled]]
            refill(self._written, x=x + 1, y=y + 1, text=text, colour=inks)
        return top

    def scale(self, top: float) -> object:
        place = "block" if self.is_binned else "cell"
        return colour_scale(HEAT, 0, f"{compact(top)} in a {place}, log scale")


class OccupancyPlot(PlotCard):
    """A heat map of how often each cell holds an edge."""

    _TITLE = term("cell occupancy", "Cell occupancy")
    _DECADES = 4  # of the colour scale of a binned map, whose shares are mostly tiny

    def __init__(self) -> None:
        self._map = CellMap(("occupied", "@value{0.0[00]%}"))
        super().__init__("occupancy", self._map.figure, heading(self._TITLE))

    def begin(self, model: Model) -> None:
        self._map.begin(model)
        self._throttle = Throttle(1.2)
        self.head.write(heading(self._TITLE))
        self.foot.write(NOTHING_YET)

    def draw(self, snapshot: Snapshot) -> None:
        if (occupancy := snapshot.occupancy) is None or not self._throttle.allows(snapshot):
            return
        shades = shares = occupancy.shares
        ends = "never", "always"
        if binned := shares.shape != self._map.shape:
            top = shares.max() or 1.0
            shades = 1 + np.log10(np.maximum(shares / top, 10.0**-self._DECADES)) / self._DECADES
            ends = f"{100 * top / 10**self._DECADES:.1g}%", f"{percent(top)}, log scale"
        self._map.paint(shades, shares)
        tables = f"{compact(occupancy.n_tables)} tables{', binned' * binned}"
        self.head.write(heading(self._TITLE, html('<span class="soft">{}</span>', tables)))
        self.foot.write(colour_scale(HEAT, *ends))
