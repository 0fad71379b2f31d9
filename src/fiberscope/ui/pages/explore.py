"""The main page: one sampler, its network and plots, and whether it can be trusted."""

from typing import Any, ClassVar

import param

from fiberscope.io.examples import TINY_FIBERS
from fiberscope.sampling import Sampler, Snapshot
from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.captions import model_caption, progress_line
from fiberscope.ui.components.layout import beside, grid, show
from fiberscope.ui.components.verdict_cards import convergence_card, stack, verdict_cards
from fiberscope.ui.pages.choices import (
    KERNEL_SECTION,
    ChainSettings,
    KernelSettings,
    ModelSettings,
    PaceSettings,
    TraceSettings,
)
from fiberscope.ui.pages.live import LiveView
from fiberscope.ui.pages.view import MODEL_SECTION
from fiberscope.ui.plots.cells import OccupancyPlot
from fiberscope.ui.plots.ladder import LadderPlot
from fiberscope.ui.plots.network import NetworkCard
from fiberscope.ui.plots.sampler import BridgePlot, DistancePlot, TracePlot

SLOW_POINTS = 48  # a slowed trace is shown short enough to follow point by point


class ExploreSettings(TraceSettings, PaceSettings, ChainSettings, KernelSettings, ModelSettings):
    picture: Any = param.Selector(
        objects={"Automatic": "auto", "Matrix": "matrix", "Links": "links"},
        doc="How the network is drawn. Automatic is nodes and links for a small one.",
    )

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
        Any of network, size, family, layers, loops, degrees, costs, gamma, kernel, rho, cap, sigma,
        lam, tempering, chains, seed, pace, trace and picture.

    Examples
    --------
    >>> import fiberscope as fs
    >>> fs.Explorer(fs.examples.pollination_web(), family="W")  # doctest: +SKIP
    """

    settings_type = ExploreSettings
    sections: ClassVar = {
        **MODEL_SECTION,
        **KERNEL_SECTION,
        "Run": ("chains", "seed", "pace", "trace", "picture"),
    }
    cosmetic = ("pace", "trace", "picture")

    def body(self) -> Any:
        self._network, self._trace, self._ladder = NetworkCard(), TracePlot(), LadderPlot()
        self._cells, self._distance, self._bridges = OccupancyPlot(), DistancePlot(), BridgePlot()
        self._verdicts = Readout()
        self._judge(Snapshot("idle", "compiling"))
        show(self._ladder.layout, False)
        plots = self._trace, self._ladder, self._cells, self._distance, self._bridges
        return beside(grid(self._network, *plots), self._verdicts)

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
            f"try:\n    run = fs.sample(model, chains={s.chains}, seed={s.seed}, kernel=kernel)\n"
            "except fs.ConvergenceError as error:  # the chains did not agree\n"
            "    print(error)\n    run = error.run\n"
            "print(run.summary())\nprint(run.verdicts)"
        )

    def begin(self) -> None:
        model = self.engine.job.model
        self._network.begin(model, self.settings.picture)
        self._cells.begin(model)
        self._trace.begin(model)
        self._distance.measure(in_degrees=model.constraints.holds_degrees)
        for plot in (self._ladder, self._bridges):
            plot.begin()

    def draw(self, snapshot: Snapshot) -> None:
        s = self.settings
        s.set_pace(self.engine)
        if self._network.picture != s.picture:
            self._network.begin(self.engine.job.model, s.picture)
        self._trace.draw(snapshot, s.trace, 0 if s.pace == "full" else SLOW_POINTS)
        for plot in (self._network, self._ladder, self._cells, self._distance, self._bridges):
            plot.draw(snapshot)
        if snapshot.rounds:
            show(self._ladder.layout, snapshot.replica_paths is not None)
        self._judge(snapshot)

    def describe(self, snapshot: Snapshot) -> object:
        return progress_line(snapshot)

    def _judge(self, snapshot: Snapshot) -> None:
        cards = convergence_card(snapshot.convergence), verdict_cards(snapshot.verdicts)
        self._verdicts.write(stack(*cards))
