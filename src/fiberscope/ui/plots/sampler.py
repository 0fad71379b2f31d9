"""The live plots of a Sampler. `begin` readies one for a model, and `draw` shows a snapshot."""

from typing import Any

import numpy as np
from bokeh.models import HoverTool

from fiberscope.diagnostics.mixing import is_constant
from fiberscope.kernels.problem import MEAN_COST
from fiberscope.model import Model
from fiberscope.sampling import Snapshot
from fiberscope.ui.components.glossary import OBSERVABLE_TERMS
from fiberscope.ui.components.layout import ROW_HEIGHT
from fiberscope.ui.components.markup import heading, html, legend, percent, share_bar, term
from fiberscope.ui.components.palette import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    SKY,
    VERMILION,
    chain_colour,
)
from fiberscope.ui.plots.card import NOTHING_YET, PlotCard, Throttle
from fiberscope.ui.plots.figures import (
    COMPACT,
    PERCENT,
    clear,
    empty_source,
    format_ticks,
    new_figure,
    refill,
    unzoom,
)

_DISTANCES = {False: ("E", "E − E_target", "Extra edges"), True: ("D", "D", "Error of the degrees")}


class TracePlot(PlotCard):
    """One observable of each chain, with warm-up shaded."""

    def __init__(self, name: str = "trace", title: str = "", height: str = ROW_HEIGHT) -> None:
        plot = new_figure("Steps per chain", "energy", min_border_left=66)
        super().__init__(name, plot, height=height)
        self._title = title
        self._source = empty_source("xs", "ys", "colour")
        plot.multi_line("xs", "ys", color="colour", width=1.4, alpha=0.9, source=self._source)
        plot.x_range.range_padding = 0
        # An annotation would hold the axis at the end of warm-up, even while it is invisible.
        self._warmup = empty_source("x0", "x1")
        shade = {"color": GREY, "alpha": 0.2, "line_width": 0, "level": "underlay"}
        plot.vstrip("x0", "x1", source=self._warmup, **shade)
        self.scrolls_with(self._source, "xs")
        format_ticks(plot, x=COMPACT)
        self.begin()

    def begin(self, model: Model | None = None) -> None:
        self._observed_cost = ""
        if model and model.costs and model.observed:
            self._observed_cost = f"observed {model.costs.mean(model.observed):,.5g}"
        clear(self._source)
        unzoom(self.figure)
        clear(self._warmup)
        self.head.write(self._heading("energy"))
        self.foot.write(NOTHING_YET)

    def draw(self, snapshot: Snapshot, observable: str = "auto", last: int = 0) -> None:
        """Show an observable: its `last` points, or by default all that the snapshot has."""
        if (traces := snapshot.traces) is None:
            return
        varying = [
            name for name, values in traces.values.items() if not is_constant(values.ravel())
        ]
        if observable not in traces.values:  # "auto", or the mean cost of a model without costs
            observable = varying[0] if varying else "energy"
        name, values = OBSERVABLE_TERMS[observable], traces.values[observable][:, -last:]
        colours = [chain_colour(chain) for chain in range(len(values))]
        steps = traces.steps[-last:].astype(float)
        refill(self._source, xs=[steps] * len(values), ys=list(values.copy()), colour=colours)
        if self.figure.yaxis[0].axis_label != name:
            self.figure.yaxis.axis_label = name
            unzoom(self.figure)
        warm_until = steps[-1] if traces.warmup_steps is None else traces.warmup_steps
        is_shaded = bool(warm_until > steps[0])
        if is_shaded or self._warmup.data["x0"]:
            refill(self._warmup, x0=[steps[0]] * is_shaded, x1=[float(warm_until)] * is_shaded)

        remark = self._observed_cost * (observable == MEAN_COST)
        if steps.size > 8 and "energy" not in varying:
            remark = "Energy is constant here" if varying else "The chains have not moved"
        self.head.write(self._heading(name, remark))
        keys = [(term("chain", "chain 1"), colours[0]), *enumerate(colours[1:], 2)]
        if is_shaded:
            keys.append((term("warm-up"), f"{GREY}55;height:.9em"))
        self.foot.write(legend(keys))

    def _heading(self, name: str, remark: str = "") -> object:
        traced = html("{} trace", term(name, name[0].upper() + name[1:]))
        return heading(self._title or traced, remark)


class CounterPlot(PlotCard):
    """A plot of the kernel's counters, which change too slowly to be drawn at every frame."""

    def __init__(self, name: str, plot: Any, title: object, *columns: str) -> None:
        super().__init__(name, plot)
        self._title, self._source = title, empty_source(*columns)
        self.begin()

    def begin(self) -> None:
        clear(self._source)
        unzoom(self.figure)
        self._throttle = Throttle(0.8)
        self.head.write(heading(self._title))
        self.foot.write(NOTHING_YET)


class DistancePlot(CounterPlot):
    """How far the substeps are from the fiber: in E − E_target or, with degrees held, in D."""

    def __init__(self) -> None:
        plot = new_figure("", "Share of substeps")
        super().__init__("distance", plot, "", "offset", "share", "colour")
        plot.vbar("offset", 0.8, "share", fill_color="colour", line_width=0, source=self._source)
        self._hover = HoverTool()
        plot.add_tools(self._hover)
        plot.y_range.start, plot.xaxis.ticker.min_interval = 0, 1
        format_ticks(plot, y=PERCENT)
        self.measure(in_degrees=False)

    def measure(self, in_degrees: bool) -> None:
        """Name the distance, and begin afresh."""
        letter, name, meaning = _DISTANCES[in_degrees]
        self._title = html("{}-{} occupancy", term(letter), term("fiber"))
        self._is_signed = not in_degrees
        self.figure.xaxis.axis_label = f"{meaning}, {name}"
        self._hover.tooltips = [(name, "@offset"), ("share", "@share{0.00%}")]
        self.begin()

    def draw(self, snapshot: Snapshot) -> None:
        if (counters := snapshot.counters) is None or not counters.substeps:
            return
        if not self._throttle.allows(snapshot):
            return
        offsets, shares = counters.offsets, counters.distances / counters.substeps
        reach = max(3, np.abs(offsets[shares >= 0.002 * shares.max()]).max())
        near = (offsets <= reach) & (offsets >= -reach * self._is_signed)
        colours = [SKY if offset else GREEN for offset in offsets[near]]
        refill(self._source, offset=offsets[near], share=shares[near], colour=colours)
        on_fiber = html("<b>{}</b> on the fiber", percent(counters.on_fiber))
        self.head.write(heading(self._title, on_fiber))
        moves = {name: n + counters.auxiliary[name] for name, n in counters.local.items()}
        fates = zip(moves.items(), (BLUE, ORANGE, GREY, VERMILION), strict=True)
        self.foot.write(share_bar([(name, n, colour) for (name, n), colour in fates]))


class BridgePlot(CounterPlot):
    """What became of the attempts to bridge: over time, and in all. Every share is of attempts."""

    def __init__(self) -> None:
        plot = new_figure("Steps per chain", "Share of attempts", y_range=(0, 1))
        title = html("{} success", term("bridge", "Bridge"))
        super().__init__("bridges", plot, title, "steps", "changed", "returned", "departed")
        source = self._source
        bands = (
            (0, "changed", BLUE),
            ("changed", "returned", ORANGE),
            ("returned", "departed", VERMILION),
        )
        for low, high, colour in (*bands, ("departed", 1, f"{GREY}44")):
            plot.varea("steps", low, high, color=colour, source=source)
        self.scrolls_with(source, "steps")
        plot.x_range.range_padding = 0
        format_ticks(plot, x=COMPACT, y=PERCENT)

    def draw(self, snapshot: Snapshot) -> None:
        c, rates = snapshot.counters, snapshot.bridge_rates
        if c is None or rates is None or not self._throttle.allows(snapshot):
            return
        if not c.attempts:
            self.foot.write("No bridge has been tried. There are none if ρ is 0 or E is free.")
            return
        departed = np.nan_to_num(rates.departed)
        refill(
            self._source,
            steps=rates.steps.astype(float),
            changed=np.nan_to_num(departed * rates.changed).astype(np.float32),
            returned=np.nan_to_num(departed * rates.returned).astype(np.float32),
            departed=departed.astype(np.float32),
        )
        new = html("<b>{}</b> new table", percent(c.returns_changed / c.attempts))
        self.head.write(heading(self._title, new))
        fates = [
            ("new table", c.returns_changed, BLUE),
            ("same table", c.returns - c.returns_changed, ORANGE),
            ("timed out", c.timeouts, VERMILION),
            ("never left", c.attempts - c.departures, f"{GREY}44"),
        ]
        self.foot.write(share_bar(fates))
