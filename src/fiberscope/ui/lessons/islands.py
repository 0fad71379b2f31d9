"""Lesson 3: the fiber that local moves cannot cross."""

from typing import ClassVar

import param

from fiberscope.kernels import UnitKernel
from fiberscope.ui.lessons.crossing import CrossingLesson
from fiberscope.ui.pages.choices import explained
from fiberscope.ui.pages.oracle.audit_view import AuditSettings
from fiberscope.ui.plots.shown_audit import ShownAudit


class IslandsSettings(AuditSettings):
    shown: ClassVar = ("bridge", "chains", "seed", "pace")
    bridge = param.Boolean(False, **explained("bridge"))

    @param.depends("bridge", watch=True, on_init=True)
    def _switch_the_bridge(self) -> None:
        self.rho = UnitKernel.rho * self.bridge


class IslandsLesson(CrossingLesson):
    """The [2, 2] fiber, with and without the bridge."""

    slug = "islands"
    settings_type = IslandsSettings
    defaults: ClassVar = {"network": "two-islands"}
    knobs = ("bridge", "pace")
    text = (
        "Two rows and two columns, each with {strength} 2, and exactly two edges: only two tables "
        "fit, and they are equally probable.",
        "The unit {kernel} moves one event at a time. From either table that gives 1 1 / 1 1, "
        "which has four edges, so the move is refused. Each table is an island.",
        "A {bridge} may pass through such a table, as long as it comes back to the {fiber}.",
    )
    try_this = "Switch the bridge on, and watch the two {class|classes} become one."

    def explain(self, audit: ShownAudit, has_crossed: bool) -> str:
        if not audit.job.kernel.rho:
            return "Without the bridge no chain ever gets there, however long it runs."
        return "Bridges carry the chains across." if has_crossed else "No bridge has crossed yet."
