"""The plots that set a sample beside the exact law."""

from typing import Any

import numpy as np
from bokeh.models import CustomJSHover, CustomJSTickFormatter, FixedTicker, HoverTool

from fiberscope.audit import Reading
from fiberscope.audit.posing import table_block
from fiberscope.oracle import Fiber
from fiberscope.ui.components.layout import ROW_HEIGHT
from fiberscope.ui.components.markup import heading, html, legend, term
from fiberscope.ui.components.palette import BLUE, GREY, INK, SKY, VERMILION, chain_colour
from fiberscope.ui.plots.card import PlotCard
from fiberscope.ui.plots.figures import (
    COMPACT,
    clear,
    empty_source,
    format_ticks,
    new_figure,
    refill,
    unzoom,
)
from fiberscope.ui.plots.shown_audit import ShownAudit

MAX_SHOWN = 800  # tables on the plot of probabilities
MAX_APART = 70  # up to this many, bars have gaps between them
_RANKED = "Tables, most probable first"
_RANK_AT = "return source.data.rank[tick - 1]?.toLocaleString('en') ?? ''"
_SHORT = "return String(+tick.toPrecision(3))"
_SHORT_PERCENT = "return +(100 * tick).toPrecision(3) + '%'"


def table_columns(fiber: Fiber, states: np.ndarray) -> dict[str, Any]:
    """Return the columns that `table_hover` reads."""
    return {
        "state": states,
        "table": [table_block(table) for table in fiber.tables[states]],
        "exact": fiber.probabilities[states],
    }


def table_hover(glyph: Any, more: str, **options: Any) -> HoverTool:
    """Return a tool that shows the table under the pointer."""
    tooltips = (
        '<div style="font-size:12px"><b>State @state</b><pre style="margin:4px 0;font-size:14px">'
        f"@table</pre>exact @exact{{%}}<br>{more}</div>"
    )
    share = CustomJSHover(code="return isNaN(value) ? '–' : +(100 * value).toPrecision(3) + '%'")
    formatters: Any = dict.fromkeys(("@exact", "@sampled", "@low", "@high"), share)
    return HoverTool(
        renderers=[glyph],
        tooltips=tooltips,
        formatters=formatters,
        limit=1,
        visible=False,
        **options,
    )


def shown_ranks(n_tables: int) -> np.ndarray:
    """Return every rank from 0 or, in a large fiber, ranks that lie ever farther apart."""
    if n_tables <= MAX_SHOWN:
        return np.arange(n_tables)
    places = np.arange(MAX_SHOWN // 2)
    return places + np.geomspace(1, n_tables - places[-1], places.size).round().astype(int) - 1


class LawPlot(PlotCard):
    """Each table's exact probability as a bar, and its sampled one as a dot with a band."""

    _TITLE = html("{} and sampled", term("exact law", "Exact"))
    _STILL = ("left", "right", "place", "rank", "state", "table", "exact")

    def __init__(self, height: str = ROW_HEIGHT) -> None:
        plot = new_figure(_RANKED, "Probability", min_border_left=58)
        super().__init__("law", plot, heading(self._TITLE), height)
        self._source = source = empty_source(*self._STILL, "sampled", "low", "high")
        bars = plot.quad("left", "right", "exact", 0, color=SKY, line_width=0, source=source)
        bars.glyph.fill_alpha = 0.6
        self._bands = plot.segment("place", "low", "place", "high", color=VERMILION, source=source)
        self._dots = plot.scatter("place", "sampled", color=VERMILION, line_width=0, source=source)
        self._outline = plot.line("place", "exact", color=BLUE, width=2, source=source)
        sampled = "sampled @sampled{%}<br>band @low{%} to @high{%}"
        plot.add_tools(table_hover(bars, sampled, mode="vline"))
        plot.x_range.range_padding, plot.y_range.start = 0.02, 0
        # Early bands are wide, and would squash everything else.
        plot.y_range.update(renderers=[bars, self._dots], range_padding=0.3)
        plot.xaxis.ticker.min_interval = 1
        plot.xaxis.formatter = CustomJSTickFormatter(args={"source": source}, code=_RANK_AT)
        plot.yaxis.formatter = CustomJSTickFormatter(code=_SHORT_PERCENT)

    def begin(self, audit: ShownAudit) -> None:
        unzoom(self.figure)
        ranked = audit.ranked
        n, ranks = len(ranked), shown_ranks(len(ranked))
        self._states, apart = ranked[ranks], n <= MAX_APART
        places = np.arange(1, ranks.size + 1)
        gap, nothing = 0.1 * apart, np.full(ranks.size, np.nan, np.float32)
        refill(
            self._source,
            left=places - 0.5 + gap,
            right=places + 0.5 - gap,
            place=places,
            rank=ranks + 1,
            **table_columns(audit.fiber, self._states),
            sampled=nothing,
            low=nothing,
            high=nothing,
        )
        self._outline.visible = not apart
        self._dots.glyph.size = 8 if n <= 20 else 6 if apart else 3
        self._bands.glyph.update(line_width=2 if apart else 1, line_alpha=0.8 if apart else 0.16)
        count = html('<b data-tables="{0}">{0:,}</b> table{1}', n, "s" * (n != 1))
        self.head.write(heading(self._TITLE, count))
        keys = [("exact", SKY), (html("sampled, with its {}", term("95% band")), VERMILION)]
        self.figure.xaxis.axis_label = _RANKED + ", thinning out" * (ranks.size < n)
        part = f"{ranks.size} shown, all judged. " * (ranks.size < n)
        hint = f"{part}Hover to see a table{'' if apart else ', drag to zoom'}."
        self.foot.write(legend([*keys, (hint, "none;width:0")], "patch"))

    def draw(self, reading: Reading) -> None:
        columns = reading.estimate._asdict().items()
        self._source.data.update({k: v[self._states].astype(np.float32) for k, v in columns})


class VariationPlot(PlotCard):
    """The distance from the law against the draws, for the pool and for each chain alone."""

    _TITLE = term("total variation", "Distance from the law")

    def __init__(self, height: str = ROW_HEIGHT) -> None:
        plot = new_figure("Draws", "Total variation", x_axis_type="log", y_axis_type="log")
        super().__init__("variation", plot, heading(self._TITLE), height)
        self._pool = pool = empty_source("draws", "distance", "floor")
        self._chains = empty_source("xs", "ys", "colour")
        plot.line("draws", "distance", color=INK, width=3.5, source=pool)
        plot.line("draws", "floor", color=GREY, width=2, line_dash="dashed", source=pool)
        plot.multi_line("xs", "ys", color="colour", width=1.2, alpha=0.85, source=self._chains)
        plot.scatter([1, 1], [0.1, 0.5], alpha=0)  # the axis always spans some ticks
        format_ticks(plot, x=COMPACT)
        # Bokeh's own ticks desert a logarithmic axis that spans less than two decades.
        plot.yaxis.ticker = FixedTicker(ticks=[m / 10**k for k in range(7) for m in (1, 0.3)])
        plot.ygrid.ticker = plot.yaxis[0].ticker
        plot.yaxis.formatter = CustomJSTickFormatter(code=_SHORT)

    def begin(self, audit: ShownAudit) -> None:
        unzoom(self.figure)
        clear(self._pool)
        clear(self._chains)
        self.head.write(heading(self._TITLE))
        dashes = f"repeating-linear-gradient(90deg,{GREY} 0 4px,transparent 4px 7px)"
        keys = [("pooled", f"{INK};height:4px"), (term("noise floor"), dashes)]
        colours = ",".join(map(chain_colour, [0, *range(audit.job.chains)]))
        keys.append((term("chain", "each chain"), f"linear-gradient(90deg,{colours})"))
        self.foot.write(legend(keys))
        if len(audit.fiber) == 1:
            self.foot.write("With one table, the distance is always 0.")

    def draw(self, reading: Reading) -> None:
        history = reading.history
        if not history.noise_floor.any():
            return
        refill(
            self._pool,
            draws=history.draws.astype(float),
            distance=_loggable(history.distance),
            floor=_loggable(history.noise_floor),
        )
        refill(
            self._chains,
            xs=list(_loggable(history.chain_draws.T)),
            ys=list(_loggable(history.chain_distance.T)),
            colour=[chain_colour(chain) for chain in range(len(reading.positions))],
        )
        now = html("<b>{:.2g}</b>, floor {:.2g}", reading.verdict.distance, reading.noise_floor)
        self.head.write(heading(self._TITLE, now))


def _loggable(values: np.ndarray) -> np.ndarray:
    """Leave a gap where a sample matches the law exactly, to within rounding."""
    return np.where(values > 1e-12, values, np.nan).astype(np.float32, order="C")
