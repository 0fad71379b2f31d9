"""The live plots of a Searcher."""

from collections import Counter, defaultdict

import numpy as np
from bokeh.models import ColumnDataSource, FixedTicker, HoverTool
from bokeh.models.annotations.geometry import Span
from markupsafe import Markup

from fiberscope.model import Model, Network
from fiberscope.optimize import Findings, SearchSnapshot, Trace
from fiberscope.optimize.report import UNPLACED
from fiberscope.ui.components.markup import compact, heading, html, join, legend, term
from fiberscope.ui.components.palette import (
    BLUE,
    GREEN,
    GREY,
    INK,
    OLIVE,
    ORANGE,
    PINK,
    SKY,
    VERMILION,
)
from fiberscope.ui.plots.card import NOTHING_YET, PlotCard
from fiberscope.ui.plots.cells import CountMap
from fiberscope.ui.plots.figures import (
    clear,
    empty_source,
    format_ticks,
    new_figure,
    refill,
    unzoom,
)

_COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, OLIVE)
# The marker of each event on the plot, its size, and its likeness in the key.
_EVENTS = {"leave": ("triangle", 15, "△"), "prune": ("x", 13, "✕"), "stall": ("circle", 9, "○")}


class AttractorKey:
    """Gives each of the deepest attractors a colour, which it keeps while it is among them."""

    def __init__(self) -> None:
        self.colours: dict[int | None, str] = {}

    def follow(self, found: Findings) -> None:
        deepest = [basin.label for basin in found.attractors[: len(_COLOURS)]]
        kept = self.colours
        free = (c for c in _COLOURS if c not in [kept.get(label) for label in deepest])
        self.colours = {label: kept.get(label) or next(free) for label in deepest}

    def __call__(self, label: int | None) -> tuple[str, str]:
        """Return an attractor's name and colour."""
        if label is None or label == UNPLACED:
            return "cooling", VERMILION
        return f"A{label + 1}", self.colours.get(label, GREY)


def destinations(trace: Trace) -> np.ndarray:
    """Return for each point the attractor on which its descent came to rest, if it has."""
    resting = np.flatnonzero(trace.attractor != UNPLACED)
    following = np.searchsorted(resting, np.arange(trace.attractor.size))
    return np.append(trace.attractor[resting], UNPLACED)[following]


class DescentPlot(PlotCard):
    """Every walk's energy, in the colour of the attractor that it reached.

    The axis is log(1 + energy above the floor), or heating would dwarf the gaps between attractors.
    """

    _TITLE = html("{} of each {}", term("energy", "Energy"), term("walk"))

    def __init__(self) -> None:
        plot = new_figure("Epochs", "Energy", min_border_left=52)
        super().__init__("descents", plot, heading(self._TITLE))
        self.layout.styles = self.layout.styles | {"grid-column": "1 / -1"}
        self._lines = empty_source("xs", "ys", "colour")
        self._rests = empty_source("time", "height", "energy", "colour", "name")
        self._events = empty_source("time", "height", "energy", "marker", "size", "name")
        plot.multi_line("xs", "ys", color="colour", width=1.4, alpha=0.75, source=self._lines)
        rests = plot.scatter("time", "height", size=6, color="colour", source=self._rests)
        looks = {"line_color": INK, "line_width": 2, "fill_color": None}
        events = plot.scatter(
            "time", "height", "size", marker="marker", source=self._events, **looks
        )
        tooltips = [("walk", "@name"), ("energy", "@energy{0,0.0000}")]
        plot.add_tools(HoverTool(renderers=[rests, events], tooltips=tooltips, limit=4))
        plot.add_layout(Span(location=0, dimension="width", line_color=INK, line_dash="dashed"))
        plot.x_range.range_padding, plot.xaxis.ticker.min_interval = 0.03, 1
        plot.y_range.range_padding = 0.2
        plot.yaxis.ticker = self._ticker = FixedTicker(ticks=[0])
        plot.yaxis.major_label_overrides = {0: "0"}
        # This unseen point keeps the floor in view.
        self._floor = empty_source("time", "height")
        plot.scatter("time", "height", alpha=0, source=self._floor)
        format_ticks(plot)
        self.begin(None)

    def begin(self, minimum: float | None) -> None:
        """Empty the plot. Energies are measured from the true minimum, if that is known."""
        self._minimum, self.key = minimum, AttractorKey()
        for source in (self._lines, self._rests, self._events, self._floor):
            clear(source)
        unzoom(self.figure)
        floor = "lowest seen" if minimum is None else "true minimum"
        self.figure.yaxis.axis_label = f"Energy − {floor}"
        self.foot.write(html('<span class="soft">No walk has moved yet.</span>'))

    def draw(self, snapshot: SearchSnapshot) -> None:
        self.key.follow(snapshot)
        traces = {k: trace for k, trace in enumerate(snapshot.traces, 1) if trace.time.size}
        if not traces:
            return
        floor = snapshot.energy if self._minimum is None else self._minimum
        first = min(trace.time[0] for trace in traces.values())
        self._draw_walks(traces, floor)
        counts = self._mark_events(snapshot, floor, first)
        refill(self._floor, time=[first], height=[0])
        self._label_axis(max(trace.energy.max() for trace in traces.values()) - floor)
        keys = [*map(self.key, self.key.colours)]
        keys += [("shallower", GREY)] * (snapshot.n_attractors > len(keys))
        keys += [self.key(UNPLACED)] * (snapshot.stopped is None)
        row = '<div style="display:flex;flex-wrap:wrap;justify-content:space-between">{}{}</div>'
        self.foot.write(html(row, legend(keys), _event_key(counts)))

    def _draw_walks(self, traces: dict[int, Trace], floor: float) -> None:
        # One broken line for each colour is far cheaper to paint than one for each descent.
        strokes: dict[str, list[np.ndarray]] = defaultdict(list)
        rests = []
        for walk, trace in traces.items():
            points = np.array([trace.time, _height(trace.energy - floor)], np.float32)
            ends = destinations(trace)
            firsts = np.flatnonzero(np.diff(ends, prepend=UNPLACED - 1))
            for first, last in zip(firsts, [*firsts[1:], ends.size], strict=True):
                stroke = points[:, max(first - 1, 0) : last], np.full((2, 1), np.nan, np.float32)
                strokes[self.key(ends[first])[1]] += stroke
            for k in np.flatnonzero((trace.attractor != UNPLACED) & (trace.time % 1 == 0)):
                name, colour = self.key(trace.attractor[k])
                rests.append((*points[:, k], trace.energy[k], colour, f"{walk} rests on {name}"))
        grey_first = sorted(strokes, key=lambda colour: colour != GREY)
        _fill_rows(self._lines, [(*np.hstack(strokes[colour]), colour) for colour in grey_first])
        _fill_rows(self._rests, rests)

    def _mark_events(self, snapshot: SearchSnapshot, floor: float, since: float) -> Counter:
        rows, counts = [], Counter[str]()
        for time, walk, kind, attractor, energy in snapshot.events:
            if time >= since:
                counts[kind] += 1
                name = f"{walk + 1}: {kind}, from {self.key(attractor)[0]}"
                rows.append((time, _height(energy - floor), energy, *_EVENTS[kind][:2], name))
        _fill_rows(self._events, rows)
        return counts

    def _label_axis(self, highest: float) -> None:
        decades = int(np.log10(max(highest, 1))) + 1
        multiples = (1, 3) if decades <= 3 else (1,)
        marks = [0, *(m * 10**k for k in range(decades + 1) for m in multiples)]
        labels = {float(_height(mark)): compact(mark) for mark in marks}
        if list(labels) != list(self._ticker.ticks):
            self._ticker.ticks = list(labels)
            self.figure.yaxis.major_label_overrides = labels


def _height(excess: np.ndarray | float) -> np.ndarray:
    return np.log1p(np.maximum(excess, 0))


def _fill_rows(source: ColumnDataSource, rows: list[tuple]) -> None:
    names = list(source.data)
    refill(source, **{name: [row[k] for row in rows] for k, name in enumerate(names)})


def _event_key(counts: Counter) -> Markup:
    keys = (
        html("<span>{} {} <b>{}</b></span>", sign, term(kind), counts[kind])
        for kind, (_, _, sign) in _EVENTS.items()
    )
    return html('<div class="legend">{}</div>', join(keys))


class BestPlot(PlotCard):
    """The best network so far, as a map of counts."""

    _TITLE = "Best network so far"

    def __init__(self) -> None:
        self._map = CountMap()
        super().__init__("best", self._map.figure, heading(self._TITLE))

    def begin(self, model: Model) -> None:
        self._map.begin(model)
        self._best: Network | None = None
        self.head.write(heading(self._TITLE))
        self.foot.write(NOTHING_YET)

    def draw(self, best: Network | None) -> None:
        if best is not None and best is not self._best:
            self._best = best
            self.foot.write(self._map.scale(self._map.show(best.edges)))
            size = html('<span class="soft">{:,} edges</span>', best.n_edges)
            self.head.write(heading(self._TITLE, size))
