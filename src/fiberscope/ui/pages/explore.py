"""The main page: one sampler, its four plots, and whether it can be trusted."""

from typing import Any, ClassVar

import param

from fiberscope.io.examples import TINY_FIBERS
from fiberscope.sampling import Sampler, Snapshot
from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.captions import model_caption, progress_line
from fiberscope.ui.components.layout import beside, grid
from fiberscope.ui.components.verdict_cards import convergence_card, stack, verdict_cards
from fiberscope.ui.pages.choices import (
    ChainSettings,
    KernelSettings,
    ModelSettings,
    PaceSettings,
    TraceSettings,
)
from fiberscope.ui.pages.live import LiveView
from fiberscope.ui.plots.sampler import BridgePlot, DistancePlot, OccupancyPlot, TracePlot

SLOW_POINTS = 48  # a slowed trace is shown short enough to follow point by point


class ExploreSettings(TraceSettings, PaceSettings, ChainSettings, KernelSettings, ModelSettings):
    @param.depends("network", watch=True)
    def _suit_the_pace(self) -> None:
        self.pace = "steady" if self.network in TINY_FIBERS else "full"


class Explorer(LiveView):
    """The sampler, live. Show it as the last line of a notebook cell.

    Parameters
    ----------
    data : Model or Network, optional
        By default, US air routes.
    **settings
        Any of network, size, family, layers, loops, kernel, rho, cap, sigma, lam, chains, seed,
        pace and trace.
    """

    settings_type = ExploreSettings
    sections: ClassVar = {
        "Model": ("network", "size", "loops", "family", "layers"),
        "Kernel": ("kernel", "cap", "rho", "sigma", "lam"),
        "Run": ("chains", "seed", "pace", "trace"),
    }
    cosmetic = ("pace", "trace")

    def body(self) -> Any:
        self._trace, self._cells = TracePlot(), OccupancyPlot()
        self._distance, self._bridges = DistancePlot(), BridgePlot()
        self._verdicts = Readout()
        self._judge(Snapshot("idle", "compiling"))
        return beside(grid(self._trace, self._cells, self._distance, self._bridges), self._verdicts)

    def build(self) -> Sampler:
        s = self.settings
        sampler = Sampler(
            s.model(), draws=None, chains=s.chains, seed=s.seed, kernel=s.configured_kernel()
        )
        s.set_pace(sampler)
        return sampler

    def introduce(self) -> None:
        s = self.settings
        self.caption.write(model_caption(s.source(), self.engine.job.model))
        self.offer_python(
            f"{s.model_code()}\n{s.kernel_code()}\n"
            f"run = fs.sample(model, chains={s.chains}, seed={s.seed}, kernel=kernel)\n"
            "print(run.summary())\nprint(run.verdicts)"
        )

    def begin(self) -> None:
        self._cells.begin(self.engine.job.model)
        for plot in (self._trace, self._distance, self._bridges):
            plot.begin()

    def draw(self, snapshot: Snapshot) -> None:
        self.settings.set_pace(self.engine)
        last = 0 if self.settings.pace == "full" else SLOW_POINTS
        self._trace.draw(snapshot, self.settings.trace, last)
        for plot in (self._cells, self._distance, self._bridges):
            plot.draw(snapshot)
        self._judge(snapshot)

    def describe(self, snapshot: Snapshot) -> object:
        return progress_line(snapshot)

    def _judge(self, snapshot: Snapshot) -> None:
        cards = convergence_card(snapshot.convergence), verdict_cards(snapshot.verdicts)
        self._verdicts.write(stack(*cards))
