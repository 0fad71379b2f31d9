"""The Oracle page: a tiny fiber listed in full, side by side with the sampler."""

from functools import cached_property
from typing import Any, ClassVar

import panel as pn

from fiberscope.audit import Reading
from fiberscope.audit.posing import table_text
from fiberscope.errors import InputError
from fiberscope.ui.app.sources import Source
from fiberscope.ui.components.controls import WIDE, control_panel
from fiberscope.ui.components.layout import beside, grid
from fiberscope.ui.components.verdict_cards import stack
from fiberscope.ui.pages.oracle.audit_view import AuditView
from fiberscope.ui.pages.oracle.editor import MAX_SIDE, TableEditor
from fiberscope.ui.pages.oracle.findings import agreement_card, bridge_card, checks_card
from fiberscope.ui.plots.fiber_graph import FiberGraph
from fiberscope.ui.plots.law import LawPlot, VariationPlot
from fiberscope.ui.plots.shown_audit import ShownAudit


class Oracle(AuditView):
    """The exact law of a tiny fiber, with chains closing in on it. Show it as a cell's last line.

    Parameters
    ----------
    data : Model or Network, optional
        By default, a 3 × 3 preset.
    **settings
        Any of preset, rows, columns, edges, family, layers, loops, start, table, kernel, rho, cap,
        sigma, lam, chains, seed and pace.
    """

    sections: ClassVar = {
        "Fiber": ("preset", "rows", "columns", "edges", "loops", "family", "layers"),
        "Kernel": ("kernel", "cap", "rho", "sigma", "lam"),
        "Run": ("chains", "seed", "start", "pace"),
    }

    def __init__(self, data: Any = None, **settings: Any) -> None:
        super().__init__(data)
        if self.given:
            # The app hands its FILE to every page, and that is seldom tiny.
            is_large = isinstance(data, Source) and max(data.data.shape) > MAX_SIDE
            if not is_large:
                self.settings.offer(self.given)
        if faults := self.settings.assign(settings):
            raise InputError(" ".join(faults))
        self._editor = TableEditor(margin=0, sizing_mode="stretch_width", styles=WIDE)
        self._editor.param.watch(self._take_the_edit, "edited")

    @cached_property
    def controls(self) -> pn.Column:
        sections = self.sections | {"Fiber": (*self.sections["Fiber"], self._editor)}
        return control_panel(self.settings, sections, self.report)

    def body(self) -> Any:
        self.plots = [LawPlot(), FiberGraph(), VariationPlot()]
        law, *others = self.plots
        return beside(grid(law, grid(*others), columns="minmax(0, 1fr)"), self.findings)

    def introduce(self) -> None:
        super().introduce()
        start = self.engine.fiber.tables[self.engine.start_state]
        self._editor.shown = table_text(start) if max(start.shape) <= MAX_SIDE else ""

    def judge(self, audit: ShownAudit, reading: Reading | None) -> None:
        self.findings.write(stack(agreement_card(audit), checks_card(audit), bridge_card(audit)))

    def _take_the_edit(self, event: Any) -> None:
        if event.new:
            self.report(faults := self.settings.assign({"table": event.new}))
            # Emptied, so that the same edit can be made again later.
            self._editor.param.update(edited="", shown=event.new if faults else self.settings.table)
