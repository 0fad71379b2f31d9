"""Lesson 1: what a fiber is, and how the three families weigh it."""

import math
from typing import Any, ClassVar

import numpy as np
from markupsafe import Markup

from fiberscope.audit import Reading
from fiberscope.oracle import Fiber
from fiberscope.ui.components.layout import grid
from fiberscope.ui.components.markup import box, heading, html, join, table, term
from fiberscope.ui.components.palette import SKY
from fiberscope.ui.lessons.frame import Lesson
from fiberscope.ui.pages.oracle.audit_view import AuditSettings, AuditView
from fiberscope.ui.plots.law import LawPlot
from fiberscope.ui.plots.shown_audit import ShownAudit

MAX_LISTED = 12
_WEIGHTS = {
    "ME": "Under ME, each cell with count t multiplies a table's weight by 1/(t!).",
    "W": "Under W, each cell with count t multiplies a table's weight by C(M + t − 1, t).",
    "B": "Under B, each cell with count t multiplies a table's weight by C(M, t).",
}


class FiberLessonSettings(AuditSettings):
    shown: ClassVar = ("edges", "family", "layers", "chains", "seed", "pace")


class FiberLesson(Lesson, AuditView):
    """Every table of a small fiber, with its weight under ME, B or W."""

    slug = "fiber"
    settings_type = FiberLessonSettings
    defaults: ClassVar = {"rows": "5 4", "columns": "4 3 2", "edges": 5}
    sections: ClassVar = {"Run": ("chains", "seed", "pace")}
    knobs = ("family", "layers", "edges")
    text = (
        "A count network is a table. Fix the sum of each row and column, its {strength|strengths}, "
        "and {E}, the number of cells that are not zero. The tables that remain are the {fiber}.",
        "A {law} says how probable each one is. ME tells events apart, so evenly spread counts "
        "arise in more ways. W with one layer weighs all tables alike. B allows one event per "
        "layer, so no count exceeds M, the number of {layers}.",
    )
    try_this = "Choose W. Set E to 4, and then leave it empty. Choose B with 3 layers, then 2."

    def body(self) -> Any:
        self.plots = [LawPlot()]
        return grid(self.findings, *self.plots, columns="minmax(0, 1fr)")

    def judge(self, audit: ShownAudit, reading: Reading | None) -> None:
        fiber = audit.fiber
        sampled = reading.estimate.sampled if reading else np.full(len(fiber), np.nan)
        tiles = (_tile(fiber, state, sampled[state]) for state in audit.ranked[:MAX_LISTED])
        self.findings.write(
            box(
                "tables",
                heading(html("The tables of this {}", term("fiber"))),
                html('<div class="soft">{}</div>', _WEIGHTS[fiber.model.family]),
                html('<div class="tiles">{}</div>', join(tiles)),
            )
        )
        ratio = math.exp(np.ptp(fiber.log_probabilities))
        if len(fiber) == 1:
            law = html("Under {} only <b>one</b> table is left.", fiber.model.law)
        elif math.isclose(ratio, 1):
            law = html(
                "Under {} all <b>{}</b> tables are equally probable.", fiber.model.law, len(fiber)
            )
        else:
            uneven = (
                "Under {} the likeliest of {} tables is <b>{:.3g}</b> times as probable as the "
            )
            law = html(uneven + "rarest.", fiber.model.law, len(fiber), ratio)
        error = abs(sampled - fiber.probabilities).max() if reading else 1.0
        if reading:
            law += html(
                " The sampler's shares are within {:.1f} points of the exact ones.", 100 * error
            )
        self.say(law, tables=len(fiber), ratio=f"{ratio:.6g}", error=error)


def _tile(fiber: Fiber, state: int, sampled: float) -> Markup:
    """Return one table with its margins, its weight and its probability."""
    counts = fiber.tables[state]
    cell = f'<i style="background:color-mix(in srgb,{SKY} {{}}%,transparent)">{{}}</i>'
    margin = '<i class="soft">{}</i>'
    rows = (
        join(html(cell, min(18 * n, 80), n) for n in row) + html(margin, sum(row))
        for row in counts.tolist()
    )
    figures = [
        ("weight", f"{math.exp(-fiber.energies[state]):.3g}"),
        ("exact", html("<b>{:.1%}</b>", fiber.probabilities[state])),
        ("sampled", "–" if math.isnan(sampled) else f"{sampled:.1%}"),
    ]
    return html(
        '<div><div class="counts" style="--columns:{}">{}{}</div>{}</div>',
        counts.shape[1] + 1,
        join(rows),
        join(html(margin, n) for n in counts.sum(axis=0)),
        table((), figures),
    )
