"""The Oracle page: a tiny fiber listed in full, side by side with the sampler."""

from typing import Any, ClassVar

from fiberscope.audit import Reading
from fiberscope.audit.posing import table_text
from fiberscope.ui.components.layout import WIDE, beside, grid
from fiberscope.ui.components.table_editor import MAX_SIDE, TableEditor
from fiberscope.ui.components.verdict_cards import stack
from fiberscope.ui.pages.choices import KERNEL_SECTION
from fiberscope.ui.pages.oracle.audit_view import AuditView
from fiberscope.ui.pages.oracle.findings import agreement_card, bridge_card, checks_card
from fiberscope.ui.pages.view import MODEL_SECTION
from fiberscope.ui.plots.fiber_graph import FiberGraph
from fiberscope.ui.plots.law import LawPlot, VariationPlot
from fiberscope.ui.plots.shown_audit import ShownAudit


class Oracle(AuditView):
    """The exact law of a tiny fiber, with chains closing in on it. Show it as a cell's last line.

    Parameters
    ----------
    data : Model or Network, optional
        By default, a 3 × 3 fiber.
    **settings
        Any of network, rows, columns, edges, family, layers, loops, degrees, costs, gamma, start,
        table, kernel, rho, cap, sigma, lam, tempering, chains, seed and pace.
    """

    sections: ClassVar = {
        **MODEL_SECTION,
        "Fiber": ("rows", "columns", "edges", "start", "editor"),
        **KERNEL_SECTION,
        "Run": ("chains", "seed", "pace"),
    }

    def __init__(self, data: Any = None, **settings: Any) -> None:
        super().__init__(data, **settings)
        looks = {"margin": 0, "sizing_mode": "stretch_width", "styles": WIDE}
        self._editor = TableEditor(self._take_the_edit, **looks)

    def parts(self) -> dict[str, Any]:
        return super().parts() | {"editor": self._editor}

    def body(self) -> Any:
        self.plots = [LawPlot(), FiberGraph(), VariationPlot()]
        law, *others = self.plots
        return beside(grid(law, grid(*others), columns="minmax(0, 1fr)"), self.findings)

    def introduce(self) -> None:
        super().introduce()
        start = self.engine.fiber.tables[self.engine.start_state]
        is_editable = self.settings.is_plain and max(start.shape) <= MAX_SIDE
        self._show_table(table_text(start) if is_editable else "")

    def retract(self) -> None:
        if self.settings.is_too_large:  # otherwise an edit may be the way out
            self._show_table("")

    def judge(self, audit: ShownAudit, reading: Reading | None) -> None:
        self.findings.write(stack(agreement_card(audit), checks_card(audit), bridge_card(audit)))

    def _show_table(self, table: str) -> None:
        self._editor.show_table(table, self.settings.fixed_cells())

    def _take_the_edit(self, table: str) -> None:
        self.report(faults := self.settings.assign({"table": table}))
        self._show_table(table if faults else self.settings.table)
