"""Both kernels on one problem, measured in effective draws per second of processor time."""

from collections import deque
from typing import Any, ClassVar

import numpy as np
from markupsafe import Markup

from fiberscope.errors import InputError
from fiberscope.kernels.problem import is_extended
from fiberscope.sampling import Sampler, Snapshot
from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.captions import model_caption
from fiberscope.ui.components.layout import ROW_HEIGHT, beside, grid
from fiberscope.ui.components.markup import box, compact, heading, html, join, legend, table, term
from fiberscope.ui.components.palette import KERNEL_COLOURS
from fiberscope.ui.components.verdict_cards import convergence_card, stack
from fiberscope.ui.pages.choices import ChainSettings, ModelSettings, TraceSettings
from fiberscope.ui.pages.live import LiveView
from fiberscope.ui.pages.race import Race, Standings
from fiberscope.ui.pages.view import MODEL_SECTION
from fiberscope.ui.plots.card import PlotCard
from fiberscope.ui.plots.figures import COMPACT, clear, format_ticks, refill, unzoom
from fiberscope.ui.plots.holo import hv, render_once
from fiberscope.ui.plots.sampler import TracePlot

HISTORY = 600
TITLES = {kernel: f"{kernel.capitalize()} kernel" for kernel in KERNEL_COLOURS}


class CompareSettings(TraceSettings, ChainSettings, ModelSettings):
    """The kernels keep their default parameters."""


class RatePlot(PlotCard):
    """Each kernel's latest estimate of its speed, as the race goes on."""

    def __init__(self) -> None:
        curves = [
            hv.Curve([(1.0, 1.0), (2.0, 10.0)], "seconds", "rate").opts(
                color=colour, line_width=3, line_dash=dash, logy=True
            )
            for colour, dash in zip(KERNEL_COLOURS.values(), ("solid", "dashed"), strict=True)
        ]
        plot, sources = render_once(hv.Overlay(curves))
        plot.xaxis.axis_label, plot.yaxis.axis_label = "CPU seconds", "ESS per CPU second"
        plot.yaxis.ticker = [m * 10.0**k for k in range(-2, 8) for m in (1, 3)]
        format_ticks(plot, y=COMPACT)
        super().__init__("rates", plot, heading(html("{} per CPU second", term("ESS"))))
        self.foot.write(legend((TITLES[name], colour) for name, colour in KERNEL_COLOURS.items()))
        self._sources = dict(zip(KERNEL_COLOURS, sources, strict=True))
        self.begin()

    def begin(self) -> None:
        self._points: dict[str, deque] = {name: deque(maxlen=HISTORY) for name in self._sources}
        for source in self._sources.values():
            clear(source)
        unzoom(self.figure)

    def draw(self, standings: Standings) -> None:
        for name, lane in standings.lanes.items():
            if lane.ess_per_second:
                self._points[name].append((lane.cpu_seconds, lane.ess_per_second))
                seconds, rate = np.array(self._points[name], np.float32).T.copy()
                refill(self._sources[name], seconds=seconds, rate=rate)


class Comparer(LiveView):
    """The line kernel against the unit kernel, live. Its arguments are like Explorer's."""

    settings_type = CompareSettings
    sections: ClassVar = MODEL_SECTION | {"Run": ("chains", "seed", "trace")}
    cosmetic = ("trace",)
    samplers = 2

    def body(self) -> Any:
        self._traces = {name: TracePlot(f"trace-{name}", title) for name, title in TITLES.items()}
        self._rates, self._score, self._checks = RatePlot(), Readout(), Readout()
        self._score.styles = {"height": ROW_HEIGHT}
        return beside(grid(*self._traces.values(), self._rates, self._score), self._checks)

    def build(self) -> Race:
        s, model = self.settings, self.settings.model()
        if is_extended(model):
            raise InputError(
                "There is no race, since the unit kernel does not apply to undirected networks, "
                "held degrees or costs. Explore samples this model with the line kernel."
            )
        options = {"draws": None, "chains": s.chains, "seed": s.seed, "workers": 1}
        return Race({name: Sampler(model, kernel=name, **options) for name in TITLES})

    def introduce(self) -> None:
        s = self.settings
        self.caption.write(model_caption(s.source(), self.engine.lanes["line"].job.model))
        self.offer_python(
            f"{s.model_code()}\nfs.ui.Comparer(model, chains={s.chains}, seed={s.seed})"
            "  # the last line of a notebook cell"
        )

    def begin(self) -> None:
        self._rates.begin()
        for plot in self._traces.values():
            plot.begin()

    def draw(self, standings: Standings) -> None:
        lanes = standings.lanes
        for name, lane in lanes.items():
            self._traces[name].draw(lane, self.settings.trace)
        self._rates.draw(standings)
        self._score.write(stack(score_card(lanes["line"], lanes["unit"])))
        cards = (convergence_card(lanes[name].convergence, TITLES[name]) for name in lanes)
        self._checks.write(stack(*cards))

    def describe(self, standings: Standings) -> object:
        phases = (f"{TITLES[name]}: {lane.phase}" for name, lane in standings.lanes.items())
        return join(phases, " · ")


def score_card(line: Snapshot, unit: Snapshot) -> Markup:
    """Return who leads and by how much. Only converged kernels are given a ratio."""
    lanes = {"line": line, "unit": unit}
    trusted = [name for name, lane in lanes.items() if lane.convergence.converged]
    if len(trusted) == 2 and line.ess_per_second and unit.ess_per_second:
        ratio = line.ess_per_second / unit.ess_per_second
        headline = f"{compact(max(ratio, 1 / ratio))} ×"
        sentence = (
            f"The {'line' if ratio >= 1 else 'unit'} kernel makes effective draws this much "
            "faster. Both have converged, and both sample the same law."
        )
    elif len(trusted) == 2:
        headline, sentence = "No contest", line.convergence.sentence
    elif trusted:
        headline = f"{TITLES[trusted[0]]} leads"
        sentence = "Only it has converged so far. The other's ESS cannot be trusted yet."
    else:
        headline = "Too early to say"
        sentence = "Neither kernel has converged, so neither ESS can be trusted yet."
    figures: dict[str, list[float]] = {
        "ESS per CPU second": [lane.ess_per_second or np.nan for lane in lanes.values()],
        "CPU seconds": [lane.cpu_seconds for lane in lanes.values()],
        term("substep", "Substeps"): [lane.substeps for lane in lanes.values()],
        term("draw", "Draws per chain"): [lane.draws for lane in lanes.values()],
    }
    return box(
        "score",
        heading("The race"),
        html('<p class="big">{}</p><p class="soft">{}</p>', headline, sentence),
        table(("", "Line", "Unit"), ((name, *map(compact, row)) for name, row in figures.items())),
    )
