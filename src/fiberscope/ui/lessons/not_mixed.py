"""Lesson 5: two exact kernels, of which only one gets anywhere on a heavy network."""

from functools import cache
from typing import Any, ClassVar

import param

from fiberscope.io.examples import heavy_tailed
from fiberscope.sampling import Snapshot
from fiberscope.ui.choices import GIVEN
from fiberscope.ui.lessons.frame import Lesson
from fiberscope.ui.markup import compact, html
from fiberscope.ui.pages.compare import Comparer, CompareSettings
from fiberscope.ui.race import Standings
from fiberscope.ui.sources import Source

NODES, EDGES = 20, 100


@cache
def _weighted(weight: int) -> Source:
    code = f"fs.examples.heavy_tailed({NODES}, {EDGES}, mean_weight={weight})"
    return Source("Heavy-tailed (synthetic)", heavy_tailed(NODES, EDGES, weight), code)


class NotMixedSettings(CompareSettings):
    """One small network, with as many events on its edges as you like."""

    weight: Any = param.Selector(
        default=10_000,
        objects={f"{n:,} events per edge": n for n in (2, 10, 100, 10_000)},
        doc="The mean count of an edge. The edges themselves stay the same.",
    )

    def applies(self, name: str) -> bool:
        if name == "weight":
            return self.network != GIVEN
        return name not in ("network", "size", "loops") and super().applies(name)

    def source(self) -> Source:
        return super().source() if self.network == GIVEN else _weighted(self.weight)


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
        "Look at one unit chain alone: it seems settled. Only {R̂}, across chains, gives it away. "
        "Then choose 2 events per edge, and both kernels mix."
    )
    knobs = ("weight",)

    def draw(self, standings: Standings) -> None:
        super().draw(standings)
        line, unit = standings.lanes["line"], standings.lanes["unit"]
        verdicts = line.convergence.converged, unit.convergence.converged
        if None in verdicts:
            self.say("Both kernels must finish warming up before they are judged.", "unknown")
            return
        tone, moral = {
            (True, False): ("bad", "The same law, but only the line kernel has mixed."),
            (True, True): ("good", "Both have mixed."),
            (False, True): ("neutral", "So far only the unit kernel has mixed."),
            (False, False): ("neutral", "Both are exact, and neither has mixed yet."),
        }[bool(verdicts[0]), bool(verdicts[1])]
        self.say(
            html(
                "<b>{}</b> The largest R̂ is {:.3f} for the line kernel, and {:.3f} for the unit "
                "kernel after {} substeps.",
                moral,
                _largest_rhat(line),
                _largest_rhat(unit),
                compact(unit.substeps),
            ),
            tone,
            line_rhat=_largest_rhat(line),
            unit_rhat=_largest_rhat(unit),
        )


def _largest_rhat(lane: Snapshot) -> float:
    return max((row.rhat for row in lane.convergence.observables if not row.constant), default=1)
