"""The live plots of a Sampler. `begin` readies one for a model, and `draw` shows a snapshot."""

import time

import numpy as np
from bokeh.models import CustomJSHover, HoverTool, LinearColorMapper
from bokeh.models.annotations.geometry import BoxAnnotation

from fiberscope.diagnostics.mixing import is_constant
from fiberscope.model import Model
from fiberscope.sampling import Snapshot
from fiberscope.sampling.occupancy import Axis
from fiberscope.ui.components.glossary import OBSERVABLE_TERMS
from fiberscope.ui.components.layout import ROW_HEIGHT, PlotCard
from fiberscope.ui.components.markup import heading, html, legend, percent, share_bar, term
from fiberscope.ui.components.palette import (
    BLUE,
    GREEN,
    GREY,
    HEAT,
    ORANGE,
    SKY,
    VERMILION,
    chain_colour,
)
from fiberscope.ui.plots.figures import (
    COMPACT,
    PERCENT,
    clear,
    empty_source,
    format_ticks,
    new_figure,
    refill,
)

_NOTHING_YET = html('<span class="soft">Nothing to show before the first step.</span>')


class TracePlot(PlotCard):
    """One observable of each chain, with warm-up shaded."""

    def __init__(self, name: str = "trace", title: str = "", height: str = ROW_HEIGHT) -> None:
        plot = new_figure("Steps per chain", "energy", min_border_left=66)
        super().__init__(name, plot, height=height)
        self._title = title
        self._source = empty_source("xs", "ys", "colour")
        plot.multi_line("xs", "ys", color="colour", width=1.4, alpha=0.9, source=self._source)
        plot.x_range.range_padding = 0
        self._shade = BoxAnnotation(fill_color=GREY, fill_alpha=0.2, line_width=0, visible=False)
        plot.add_layout(self._shade)
        format_ticks(plot, x=COMPACT)
        self.begin()

    def begin(self) -> None:
        clear(self._source)
        self._shade.visible = False
        self.head.write(self._heading("energy"))
        self.foot.write(_NOTHING_YET)

    def draw(self, snapshot: Snapshot, observable: str = "auto", last: int = 0) -> None:
        """Show an observable: its `last` points, or by default all that the snapshot has."""
        if (traces := snapshot.traces) is None:
            return
        varying = [
            name for name, values in traces.values.items() if not is_constant(values.ravel())
        ]
        if observable == "auto":
            observable = varying[0] if varying else "energy"
        name, values = OBSERVABLE_TERMS[observable], traces.values[observable][:, -last:]
        colours = [chain_colour(chain) for chain in range(len(values))]
        steps = traces.steps[-last:].astype(float)
        refill(self._source, xs=[steps] * len(values), ys=list(values.copy()), colour=colours)
        self.figure.yaxis.axis_label = name
        warm_until = steps[-1] if traces.warmup_steps is None else traces.warmup_steps
        self._shade.update(right=float(warm_until), visible=bool(warm_until > steps[0]))

        remark = ""
        if steps.size > 8 and "energy" not in varying:
            remark = "Energy is constant here" if varying else "The chains have not moved"
        self.head.write(self._heading(name, remark))
        keys = [(term("chain", "chain 1"), colours[0]), *enumerate(colours[1:], 2)]
        if self._shade.visible:
            keys.append((term("warm-up"), f"{GREY}55;height:.9em"))
        self.foot.write(legend(keys))

    def _heading(self, name: str, remark: str = "") -> object:
        traced = html("{} trace", term(name, name[0].upper() + name[1:]))
        return heading(self._title or traced, remark)


class DistancePlot(PlotCard):
    """Where the substeps are in E − E_target."""

    _TITLE = html("{}-{} occupancy", term("E"), term("fiber"))

    def __init__(self) -> None:
        plot = new_figure("Extra edges, E − E_target", "Share of substeps")
        super().__init__("distance", plot)
        self._source = empty_source("offset", "share", "colour")
        plot.vbar("offset", 0.8, "share", fill_color="colour", line_width=0, source=self._source)
        plot.add_tools(
            HoverTool(tooltips=[("E − E_target", "@offset"), ("share", "@share{0.00%}")])
        )
        plot.y_range.start, plot.xaxis.ticker.min_interval = 0, 1
        format_ticks(plot, y=PERCENT)
        self.begin()

    def begin(self) -> None:
        clear(self._source)
        self.head.write(heading(self._TITLE))
        self.foot.write(_NOTHING_YET)

    def draw(self, snapshot: Snapshot) -> None:
        if (counters := snapshot.counters) is None or not counters.substeps:
            return
        offsets, shares = counters.offsets, counters.distances / counters.substeps
        reach = max(3, np.abs(offsets[shares >= 0.002 * shares.max()]).max())
        near = np.abs(offsets) <= reach
        colours = [SKY if offset else GREEN for offset in offsets[near]]
        refill(self._source, offset=offsets[near], share=shares[near], colour=colours)
        on_fiber = html("<b>{}</b> on the fiber", percent(counters.on_fiber))
        self.head.write(heading(self._TITLE, on_fiber))
        moves = {name: n + counters.auxiliary[name] for name, n in counters.local.items()}
        fates = zip(moves.items(), (BLUE, ORANGE, GREY, VERMILION), strict=True)
        self.foot.write(share_bar([(name, n, colour) for (name, n), colour in fates]))


class BridgePlot(PlotCard):
    """The bridges' success over time, and what became of all the attempts."""

    _TITLE = html("{} success", term("bridge", "Bridge"))

    def __init__(self) -> None:
        plot = new_figure("Steps per chain", "Share of bridges", y_range=(-0.03, 1.03))
        super().__init__("bridges", plot)
        self._source = empty_source("steps", "departed", "returned", "changed")
        plot.varea("steps", 0, "changed", color=BLUE, alpha=0.15, source=self._source)
        plot.line("steps", "departed", color=GREY, width=2, source=self._source)
        plot.line("steps", "returned", color=ORANGE, width=5, source=self._source)
        plot.line("steps", "changed", color=BLUE, width=2, source=self._source)
        plot.x_range.range_padding = 0
        format_ticks(plot, x=COMPACT, y=PERCENT)
        self.begin()

    def begin(self) -> None:
        clear(self._source)
        self.head.write(heading(self._TITLE))
        self.foot.write(_NOTHING_YET)

    def draw(self, snapshot: Snapshot) -> None:
        c, rates = snapshot.counters, snapshot.bridge_rates
        if c is None or rates is None:
            return
        if not c.attempts:
            self.foot.write("No bridge has been tried. There are none if ρ is 0 or E is free.")
            return
        refill(
            self._source,
            steps=rates.steps.astype(float),
            departed=rates.departed.astype(np.float32),
            returned=rates.returned.astype(np.float32),
            changed=rates.changed.astype(np.float32),
        )
        self.head.write(
            heading(self._TITLE, html("<b>{}</b> return", percent(c.return_rate)))
            + legend([("left", GREY), ("then returned", ORANGE), ("to a new table", BLUE)])
        )
        fates = [
            ("new table", c.returns_changed, BLUE),
            ("same table", c.returns - c.returns_changed, ORANGE),
            ("timed out", c.timeouts, VERMILION),
            ("never left", c.attempts - c.departures, GREY),
        ]
        self.foot.write(share_bar(fates))


class OccupancyPlot(PlotCard):
    """A heat map of how often each cell holds an edge."""

    _TITLE = term("cell occupancy", "Cell occupancy")
    _DECADES = 4  # of the colour scale of a binned map, whose shares are mostly tiny
    _REST_SECONDS = 0.4  # it is the dearest plot to paint, and the slowest to change
    _NAME_AT = "const {ends, names} = bins.data; return names[ends.findIndex(end => value < end)]"

    def __init__(self) -> None:
        plot = new_figure("", "", x_range=(0.5, 1.5), y_range=(1.5, 0.5))
        super().__init__("occupancy", plot)
        self._source = empty_source("level", "share", "width", "height")
        self._bins = empty_source("ends", "names"), empty_source("ends", "names")
        colours = LinearColorMapper(palette=HEAT, low=0, high=255)
        plot.image("level", 0.5, 0.5, "width", "height", color_mapper=colours, source=self._source)
        rows, columns = (CustomJSHover(args={"bins": b}, code=self._NAME_AT) for b in self._bins)
        tooltips = [("row", "$y{name}"), ("column", "$x{name}"), ("occupied", "@share{0.0[00]%}")]
        plot.add_tools(HoverTool(tooltips=tooltips, formatters={"$y": rows, "$x": columns}))
        plot.ygrid.visible = False
        for axis in plot.axis:
            axis.ticker.min_interval = 1
        format_ticks(plot, x=COMPACT, y=COMPACT)
        self.head.write(heading(self._TITLE))

    def begin(self, model: Model) -> None:
        clear(self._source)
        self._shape, self._drawn_at = model.shape, -np.inf
        self.head.write(heading(self._TITLE))
        self.foot.write(_NOTHING_YET)
        sides = (model.row_sums, model.row_labels), (model.column_sums, model.column_labels)
        for bins, (strengths, labels) in zip(self._bins, sides, strict=True):
            order, bounds = Axis.of(strengths)
            names = [
                f"{labels[order[first]]}" + (f" and {size - 1:,} more" if size > 1 else "")
                for first, size in zip(bounds, np.diff(bounds), strict=False)
            ]
            refill(bins, ends=np.linspace(0.5, len(order) + 0.5, len(names) + 1)[1:], names=names)
        bottom, right = (size + 0.5 for size in model.shape)
        self.figure.x_range.update(start=0.5, end=right, reset_start=0.5, reset_end=right)
        self.figure.y_range.update(start=bottom, end=0.5, reset_start=bottom, reset_end=0.5)
        rows, columns = ("Sources", "Targets") if model.kind == "directed" else ("Rows", "Columns")
        self.figure.yaxis.axis_label = f"{rows}, strongest first"
        self.figure.xaxis.axis_label = f"{columns}, strongest first"

    def draw(self, snapshot: Snapshot) -> None:
        resting = time.monotonic() < self._drawn_at + self._REST_SECONDS
        if (occupancy := snapshot.occupancy) is None or (resting and snapshot.status == "running"):
            return
        self._drawn_at = time.monotonic()
        shares, (height, width) = occupancy.shares, self._shape
        levels, ends = shares, ("never", "always")
        if binned := shares.shape != self._shape:
            top = shares.max() or 1.0
            levels = 1 + np.log10(np.maximum(shares / top, 10.0**-self._DECADES)) / self._DECADES
            ends = f"{100 * top / 10**self._DECADES:.1g}%", f"{percent(top)}, log scale"
        refill(
            self._source,
            level=[(255 * levels).astype(np.uint8)],
            share=[shares.astype(np.float32)],
            width=[width],
            height=[height],
        )
        tables = f"{occupancy.n_tables:,} tables{', binned' * binned}"
        self.head.write(heading(self._TITLE, html('<span class="soft">{}</span>', tables)))
        scale = (
            '<div class="scale">{1}<i style="background:linear-gradient(90deg,{0})"></i>{2}</div>'
        )
        self.foot.write(html(scale, ",".join(HEAT[::51]), *ends))
