"""The base of the views that run chains on a listed fiber."""

from collections.abc import Sequence
from typing import Any, ClassVar

import param

from fiberscope.audit import Reading
from fiberscope.sampling import Snapshot
from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.captions import model_caption, progress_line
from fiberscope.ui.pages.choices import ChainSettings
from fiberscope.ui.pages.live import LiveView
from fiberscope.ui.pages.oracle.settings import FiberSettings, UnitFirstSettings
from fiberscope.ui.plots.fiber_graph import FiberGraph
from fiberscope.ui.plots.law import LawPlot, VariationPlot
from fiberscope.ui.plots.shown_audit import ShownAudit


class AuditSettings(ChainSettings, UnitFirstSettings, FiberSettings):
    """A tiny fiber, a kernel, and how the chains run."""

    shown: ClassVar[Sequence[str]] = ()  # if not empty, the only settings in the address
    pace: Any = param.Selector(
        objects={"Gradual": "growing", "Brisk": "brisk", "Full": "full", "Each step": "steps"},
        doc="Draws are normally spaced by the chain's relaxation time, so chains seem to leap. "
        "Each step shows every single step, slowly. Gradual starts slowly and gathers speed, and "
        "Brisk does so sooner.",
    )

    @param.depends("network", "degrees", "costs", watch=True)
    def _suit_the_kernel(self) -> None:
        if not self.is_plain:  # the unit kernel does not apply
            self.kernel = "line"

    def thin(self) -> int | None:
        """Return the steps between draws, or None to leave them to the audit."""
        return 1 if self.pace == "steps" else None

    def query(self) -> dict[str, str]:
        return {k: text for k, text in super().query().items() if k in (self.shown or self.names)}


class AuditView(LiveView):
    """Subclasses lay out, in `body`, the plots that they make, and fill `findings` in `judge`."""

    settings_type = AuditSettings

    def __init__(self, data: Any = None, **settings: Any) -> None:
        super().__init__(data, **settings)
        self.findings = Readout()
        self.plots: list[LawPlot | VariationPlot | FiberGraph] = []

    def judge(self, audit: ShownAudit, reading: Reading | None) -> None:
        """Put into words what the run has shown so far."""
        raise NotImplementedError

    def build(self) -> ShownAudit:
        s = self.settings
        options = {"start": s.start_table(), "chains": s.chains, "seed": s.seed, "thin": s.thin()}
        return ShownAudit(s.fiber(), s.configured_kernel(), s.pace, **options)

    def introduce(self) -> None:
        s, audit = self.settings, self.engine
        self.caption.write(model_caption(s.source(), audit.fiber.model, s.remark))
        self.offer_python(
            f"from fiberscope.audit import Audit\n\n{s.model_code()}\n{s.kernel_code()}\n"
            f"audit = Audit(model, kernel, start={audit.start_state}, thin={audit.thin}, "
            f"chains={s.chains}, seed={s.seed})\nprint(audit.analysis)\n"
            "reading = audit.finish()\nprint(reading.verdict)\n"
            "print(audit.fiber.probabilities, reading.estimate.sampled)"
        )

    def begin(self) -> None:
        for plot in self.plots:
            plot.begin(self.engine)
        self.judge(self.engine, None)

    def draw(self, snapshot: Snapshot) -> None:
        if reading := self.engine.reading:
            for plot in self.plots:
                plot.draw(reading)
            self.judge(self.engine, reading)

    def describe(self, snapshot: Snapshot) -> object:
        return progress_line(snapshot)
