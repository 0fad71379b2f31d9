"""Lesson 8: chains that agree with each other and are all wrong, until they get a ladder."""

from typing import Any, ClassVar

import param

from fiberscope.audit import Reading
from fiberscope.kernels.settings import Kernel, LineKernel
from fiberscope.model import Model, Network
from fiberscope.oracle import Fiber, enumerate_fiber
from fiberscope.sampling import Snapshot
from fiberscope.ui.app.sources import Source
from fiberscope.ui.components.layout import beside, grid
from fiberscope.ui.components.markup import html, percent
from fiberscope.ui.components.verdict_cards import convergence_card, stack
from fiberscope.ui.lessons.frame import Lesson
from fiberscope.ui.pages.oracle.audit_view import AuditSettings, AuditView
from fiberscope.ui.pages.oracle.findings import TONES, agreement_card
from fiberscope.ui.plots.ladder import LadderPlot
from fiberscope.ui.plots.law import LawPlot
from fiberscope.ui.plots.network import NetworkCard
from fiberscope.ui.plots.shown_audit import ShownAudit

TWO_BLOCKS = [[50, 39, 0, 0], [44, 30, 0, 0], [0, 0, 3, 3], [0, 0, 0, 1]]
# The likeliest table with these strengths and E whose links join all eight nodes.
CONNECTED = [[27, 62, 0, 0], [67, 0, 3, 4], [0, 6, 0, 0], [0, 1, 0, 0]]
# With all its rules the kernel finds its own way out now and then, and the check notices.
RULES = {"path": 1, "pool": 1}


class AgreementSettings(AuditSettings):
    """One fiber, one start and two of the line kernel's rules. Only the ladder changes."""

    shown: ClassVar = ("tempering", "chains", "seed")
    kernel: Any = param.Selector(objects=["line"], default="line")
    tempering = param.Boolean(False)
    pace: Any = param.Selector(default="brisk")

    def source(self) -> Source:
        labels = {"row_labels": "abcd", "column_labels": "wxyz"}
        observed = Network.from_matrix(TWO_BLOCKS, "bipartite", **labels)
        code = f'fs.Model.from_network(fs.Network.from_matrix({TWO_BLOCKS}, "bipartite"))'
        return Source("Two blocks", Model.from_network(observed), code)

    def fiber(self) -> Fiber:
        return enumerate_fiber(self.model())

    def model_code(self) -> str:
        return f"model = {self.source().code}"

    def thin(self) -> int:
        return 10  # the oracle needs some 45,000 draws of each chain to convict it

    def start_table(self) -> Any:
        return CONNECTED

    def configured_kernel(self) -> Kernel:
        return LineKernel(rules=RULES, tempering=self.tempering)


class AgreementLesson(Lesson, AuditView):
    """R̂ compares chains with each other. Only the oracle compares them with the law."""

    slug = "agreement"
    settings_type = AgreementSettings
    sections: ClassVar = {"Run": ("chains", "seed")}
    knobs = ("tempering",)
    text = (
        "The observed network is two separate blocks, and so is nearly every probable table. But "
        "these {chain|chains} all start on a connected one, with only two kinds of move.",
        "They mix well among the connected tables, so {R̂} is 1.00. R̂ compares chains with each "
        "other, and cannot know of a basin that none has seen. The {oracle} can.",
    )
    try_this = (
        "Wait for the oracle's verdict. Then switch {tempering} on: hot {replica|replicas} cross "
        "to the two blocks and hand their tables down the {ladder}."
    )

    def body(self) -> Any:
        self._network, self._ladder = NetworkCard(), LadderPlot()
        self.plots = [LawPlot()]
        return beside(grid(self._network, *self.plots, self._ladder), self.findings)

    def begin(self) -> None:
        self._network.begin(self.engine.fiber.model)
        self._ladder.begin()
        super().begin()

    def draw(self, snapshot: Snapshot) -> None:
        self._network.draw(snapshot)
        self._ladder.draw(snapshot)
        super().draw(snapshot)

    def judge(self, audit: ShownAudit, reading: Reading | None) -> None:
        check = audit.snapshot().convergence
        self.findings.write(stack(convergence_card(check), agreement_card(audit)))
        if reading is None or check.converged is None:
            self.say("Every chain starts on the same connected table.", "unknown")
            return
        outcome = reading.verdict.outcome
        seen = float(audit.fiber.probabilities[reading.estimate.sampled > 0].sum())
        ruling = {"agrees": "right", "disagrees": "wrong"}.get(outcome)
        sentence = html(
            "The chains {}, with R̂ at most <b>{:.2f}</b>. {} The tables seen hold <b>{}</b> of "
            "the probability.",
            "agree" if check.converged else "do not agree yet",
            check.max_rhat,
            html("The oracle says that they are <b>{}</b>.", ruling)
            if ruling
            else "The oracle wants more draws before it rules.",
            percent(min(seen, 1)) if seen > 1e-3 else f"{seen:.0e}",
        )
        numbers = {"converged": check.converged, "rhat": check.max_rhat, "seen": seen}
        self.say(sentence, TONES[outcome], outcome=outcome, **numbers)
