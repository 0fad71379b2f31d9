"""A tempered chain's ladder: where its replicas have been, and how often its rungs swap."""

import numpy as np

from fiberscope.sampling import Snapshot
from fiberscope.ui.components.markup import compact, heading, html, join, percent, term
from fiberscope.ui.components.palette import BLUE, GREY, ORANGE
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

SHOWN_ROUNDS = 30
MOST_PATHS = 8
_FOLLOWED = (BLUE, ORANGE)  # two replicas stand out, or the eye could follow none


class LadderPlot(PlotCard):
    """The rung of each replica of the first chain, with the swap rates of all chains below."""

    _TITLE = html("{} on the {}", term("replica", "Replicas"), term("ladder"))

    def __init__(self) -> None:
        plot = new_figure("Steps per chain", "Rung, hottest on top")
        super().__init__("ladder", plot)
        self._source = source = empty_source("xs", "ys", "colour", "width", "alpha")
        plot.multi_line("xs", "ys", color="colour", width="width", alpha="alpha", source=source)
        plot.x_range.range_padding, plot.yaxis.ticker.min_interval = 0, 1
        format_ticks(plot, x=COMPACT)
        self.scrolls_with(source, "xs")
        self.begin()

    def begin(self) -> None:
        clear(self._source)
        unzoom(self.figure)
        self.head.write(heading(self._TITLE))
        self.foot.write(html('<span class="soft">There is no ladder, so nothing swaps.</span>'))

    def draw(self, snapshot: Snapshot) -> None:
        paths, counters = snapshot.replica_paths, snapshot.counters
        if paths is None or counters is None or not counters.swap_rates.size:
            return
        rungs = paths.rungs[:MOST_PATHS, -SHOWN_ROUNDS:][::-1].astype(np.float32) + 1
        n_faint = max(len(rungs) - len(_FOLLOWED), 0)
        refill(
            self._source,
            xs=[paths.steps[-SHOWN_ROUNDS:].astype(float)] * len(rungs),
            ys=list(rungs),
            colour=[GREY] * n_faint + list(_FOLLOWED),
            width=[1] * n_faint + [2.2] * len(_FOLLOWED),
            alpha=[0.25] * n_faint + [1] * len(_FOLLOWED),
        )
        trips = html(
            '<b data-trips="{}">{}</b> {}',
            *(counters.round_trips, compact(counters.round_trips), term("round trip", "trips")),
        )
        self.head.write(heading(self._TITLE, trips))
        rates, powers = counters.swap_rates, counters.powers
        bar = '<i style="height:{:.0%}" data-help="{}"></i>'
        story = (
            "Rungs {} and {}, with the law to the powers {:.2g} and {:.2g}: {} of swaps accepted"
        )
        bars = (
            html(bar, rate, story.format(k + 1, k + 2, *powers[k : k + 2], percent(rate)))
            for k, rate in enumerate(rates)
        )
        self.foot.write(
            html(
                '<div class="scale">{}<span class="swaps">{}</span>{} to {}</div>',
                term("swap rate", "Swap rates"),
                *(join(bars), percent(rates.min()), percent(rates.max())),
            )
        )
