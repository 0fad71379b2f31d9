"""Lesson 5: two exact kernels, of which only one gets anywhere on a heavy network."""

from functools import cache
from typing import Any, ClassVar

import param

from fiberscope.io.examples import heavy_tailed
from fiberscope.sampling import Snapshot
from fiberscope.ui.app.sources import OWN, Source
from fiberscope.ui.components.markup import compact, html
from fiberscope.ui.lessons.frame import Lesson
from fiberscope.ui.pages.choices import LAWS
from fiberscope.ui.pages.compare import Comparer, CompareSettings
from fiberscope.ui.pages.race import Standings

NODES, EDGES = 20, 100
# By whether the line kernel, and the unit kernel, has passed the convergence check.
_MORALS = {
    (True, False): ("bad", "So far only the line kernel has converged."),
    (True, True): ("good", "Both kernels have converged."),
    (False, True): ("bad", "So far only the unit kernel has converged."),
    (False, False): ("neutral", "Both kernels are exact, and neither has converged yet."),
}


@cache
def _weighted(weight: int) -> Source:
    code = f"fs.examples.heavy_tailed({NODES}, {EDGES}, mean_weight={weight})"
    return Source("Heavy-tailed (synthetic)", heavy_tailed(NODES, EDGES, weight), code)


class NotMixedSettings(CompareSettings):
    """One small network, with as many events on its edges as you like."""

    family: Any = param.Selector(default="W", objects=LAWS)
    weight: Any = param.Selector(
        default=10_000,
        objects={f"{n:,} events per edge": n for n in (2, 10, 100, 10_000)},
        doc="The mean count of an edge. The edges themselves stay the same.",
    )

    def applies(self, name: str) -> bool:
        if name == "weight":
            return self.network != OWN
        hidden = ("network", "size", "loops", "degrees", "costs")
        return name not in hidden and super().applies(name)

    def source(self) -> Source:
        return super().source() if self.network == OWN else _weighted(self.weight)


class NotMixedLesson(Lesson, Comparer):
    """Exact is not mixed."""

    slug = "not-mixed"
    settings_type = NotMixedSettings
    sections: ClassVar = {"Model": ("family", "layers"), "Run": ("chains", "seed", "trace")}
    text = (
        "Both {kernel|kernels} are exact: each leaves the same law unchanged. That says where a "
        "{chain} would settle, and nothing about when.",
        "The unit kernel moves one event at a time, and its bridges are short, so it can almost "
        "never empty a heavy cell. Its chains keep the edges that they began with. The line kernel "
        "moves any number of events at once.",
    )
    try_this = (
        "Choose 2 events per edge, and {R̂} falls to 1 for both. Then go back to 10,000 and choose "
        "the {law} ME, whose deep valleys trap even the line kernel."
    )
    defaults: ClassVar = {"trace": "sum_k2"}  # it moves only when the edges do
    knobs = ("weight", "family")

    def draw(self, standings: Standings) -> None:
        super().draw(standings)
        line, unit = standings.lanes["line"], standings.lanes["unit"]
        if not (line.convergence.observables and unit.convergence.observables):
            self.say("The chains have not reported yet.", "unknown")
            return
        tone, moral = _MORALS[bool(line.convergence.converged), bool(unit.convergence.converged)]
        self.say(
            html(
                "<b>{}</b> The largest R̂ is {} for the line kernel, and {} for the unit "
                "kernel after {} substeps.",
                moral,
                *(f"{_largest_rhat(lane):.3f}".replace("inf", "∞") for lane in (line, unit)),
                compact(unit.substeps),
            ),
            tone,
            converged=" ".join(
                k for k, lane in standings.lanes.items() if lane.convergence.converged
            ),
            line_rhat=_largest_rhat(line),
            unit_rhat=_largest_rhat(unit),
        )


def _largest_rhat(lane: Snapshot) -> float:
    return max((row.rhat for row in lane.convergence.observables if not row.constant), default=1)
