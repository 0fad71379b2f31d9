"""Lesson 4: bridges that are cut short, and a fiber that no bridge connects."""

from typing import Any, ClassVar

import param

from fiberscope.ui.lessons.crossing import CrossingLesson
from fiberscope.ui.pages.oracle.audit_view import AuditSettings
from fiberscope.ui.pages.oracle.settings import TYPED
from fiberscope.ui.plots.shown_audit import ShownAudit

_CASES: dict[str, dict[str, Any]] = {
    "crossing": {"network": TYPED, "rows": "5 5", "columns": "5 5", "edges": 2, "loops": "yes"},
    "triangle": {"network": "triangle"},
}


class ShortCapSettings(AuditSettings):
    shown: ClassVar = ("case", "kernel", "cap", "rho", "lam", "sigma", "chains", "seed", "pace")
    case: Any = param.Selector(
        objects={"Islands five moves apart": "crossing", "The triangle": "triangle"}, label="Fiber"
    )

    @param.depends("case", watch=True)
    def _pose_the_case(self) -> None:
        self.assign(_CASES[self.case])


class ShortCapLesson(CrossingLesson):
    """A cap that is too short for a crossing, and the triangle that no rectangle turns."""

    slug = "short-cap"
    settings_type = ShortCapSettings
    defaults: ClassVar = _CASES["crossing"] | {"cap": 4}
    sections: ClassVar = {"Kernel": ("rho", "lam", "sigma"), **CrossingLesson.sections}
    knobs = ("case", "cap", "kernel")
    text = (
        "With strengths of 5, the two islands are five unit moves apart. A {bridge} is undone "
        "after {cap} substeps, so with a cap of 4 none arrives.",
        "The triangle is worse. Three nodes without {self-loops} form a cycle, one way round or "
        "the other. Every move around a rectangle would make a loop, so no cap helps. It takes a "
        "move through six cells, which the line {kernel} has.",
    )
    try_this = "Raise the cap to 5, then to 16. Then try the triangle, with each kernel."

    def explain(self, audit: ShownAudit, has_crossed: bool) -> str:
        kernel, exact = audit.job.kernel, audit.analysis.transitions
        if kernel.name == "line":
            return "The line kernel's longer moves get across." if has_crossed else ""
        if exact is None or not exact.classes.any():
            return f"A cap of {kernel.cap:,} is long enough to cross."
        return audit.analysis.checks[-1].detail
