"""What the lessons on a fiber of two islands have in common."""

from typing import Any, ClassVar

import numpy as np

from fiberscope.audit import Reading
from fiberscope.ui.components.layout import grid
from fiberscope.ui.components.markup import html, percent
from fiberscope.ui.components.verdict_cards import stack
from fiberscope.ui.lessons.frame import Lesson
from fiberscope.ui.pages.oracle.audit_view import AuditView
from fiberscope.ui.pages.oracle.findings import TONES, agreement_card
from fiberscope.ui.plots.fiber_graph import FiberGraph
from fiberscope.ui.plots.law import LawPlot, VariationPlot
from fiberscope.ui.plots.shown_audit import ShownAudit


class CrossingLesson(Lesson, AuditView):
    """A lesson on a fiber of two tables, in which the chains all start on one."""

    sections: ClassVar = {"Run": ("chains", "seed", "pace")}

    def body(self) -> Any:
        self.plots = [FiberGraph(), LawPlot(), VariationPlot()]
        return grid(*self.plots, self.findings)

    def judge(self, audit: ShownAudit, reading: Reading | None) -> None:
        self.findings.write(stack(agreement_card(audit)))
        if reading is None:
            self.say("Every chain starts on the same table.", "unknown")
            return
        sampled, start = reading.estimate.sampled, audit.start_state
        across, outcome = 1 - sampled[start], reading.verdict.outcome
        sentence = html(
            "<b>{}</b> of the draws are on the other table, which should have {}. {}",
            percent(across),
            percent(1 - audit.fiber.probabilities[start]),
            self.explain(audit, has_crossed=bool(across)),
        )
        seen = np.count_nonzero(sampled)
        self.say(sentence, TONES[outcome], across=across, seen=seen, outcome=outcome)

    def explain(self, audit: ShownAudit, has_crossed: bool) -> str:
        """Return why the chains do or do not cross."""
        raise NotImplementedError
