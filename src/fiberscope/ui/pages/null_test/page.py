"""The page that leads from a researcher's network to a report."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, ClassVar

from fiberscope.errors import InputError
from fiberscope.inference.comparison import NullComparison
from fiberscope.inference.report import Study
from fiberscope.inference.statistics import REGISTRY, available
from fiberscope.io.many import examine_many
from fiberscope.model import Model
from fiberscope.sampling import Snapshot
from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.captions import network_caption
from fiberscope.ui.components.controls import control
from fiberscope.ui.components.layout import CARD, GAP, grid, show, stacked
from fiberscope.ui.components.markup import badge, heading, html, term
from fiberscope.ui.components.widgets import button, field
from fiberscope.ui.pages.live import LiveView
from fiberscope.ui.pages.null_test.batch import Batch
from fiberscope.ui.pages.null_test.many import hold_networks
from fiberscope.ui.pages.null_test.many_controls import ManyControls
from fiberscope.ui.pages.null_test.results import Results
from fiberscope.ui.pages.null_test.settings import NullSettings
from fiberscope.ui.pages.null_test.study_batch import StudyBatch
from fiberscope.ui.pages.view import MODEL_SECTION

_QUESTION = html(
    '<p class="prose">Is your network more nested, specialised or reciprocal than its {} and its '
    "number of edges explain? Open your file, pick statistics, and set it against a {} that keeps "
    "both.</p>",
    term("strength", "strengths"),
    term("null model"),
)


class NullTestView(LiveView):
    """A null-model test, from a file to a report. Show it as the last line of a notebook cell.

    Parameters
    ----------
    data : Network, or a mapping of names to many, optional
        By default, a synthetic pollination web.
    **settings
        Any of network, statistics, family, layers, edges, loops, degrees, costs, gamma, beside,
        draws, chains, seed, effort, picture and measure.
    """

    settings_type = NullSettings
    sections: ClassVar = MODEL_SECTION | {
        "Null model": ("edges", "beside"),
        "Many networks": ("divider", "several"),
        "Run": ("draws", "chains", "seed", "effort"),
    }
    cosmetic = ("picture", "measure")
    autostart = False
    _interruption = ""  # why the last test has no result

    def __init__(self, data: Any = None, **settings: Any) -> None:
        if isinstance(data, Model):
            raise InputError("A test needs the observed Network, not a Model. Pass model.observed.")
        settings.setdefault("beside", "laws")  # since the law can change the answer
        networks = examine_many(data) if isinstance(data, Mapping) else None
        super().__init__(next(iter(networks.values())) if networks else data, **settings)
        if networks:
            hold_networks(self.workspace, networks)
        self._many = ManyControls(self.settings, partial(self.report, topic="files"))

    @property
    def result(self) -> NullComparison | Study | None:
        """The latest result."""
        return self.workspace.last_test and self.workspace.last_test[1]

    def run(self) -> None:
        """Start the test that the page describes."""
        self._interruption = ""
        super().run()

    def cancel(self) -> None:
        """Stop the test. The last result stays."""
        if self._wish == "run":
            self._interruption = "The test was stopped, and its draws are gone."
            self.reset()
            self.pause()

    def rebuild(self) -> None:
        self._interruption = ""
        if self.engine and self._wish == "run":
            self.cancel()
            self._interruption = "The test was stopped, because a setting changed."
        super().rebuild()

    @cached_property
    def buttons(self) -> dict[str, Any]:
        return {
            "Run": button("Run the test", self.run, True),
            "Pause": button("Cancel", self.cancel),
        }

    def parts(self) -> dict[str, Any]:
        return super().parts() | self._many.parts

    def body(self) -> Any:
        self._ticks = {
            name: field("Checkbox", label=each.title, description=each.meaning)
            for name, each in REGISTRY.items()
        }
        for name, tick in self._ticks.items():
            show(tick, False)
            tick.param.watch(partial(self._take_the_tick, name), "value")
        ticks = grid(
            *self._ticks.values(), columns="repeat(auto-fill, minmax(230px, 1fr))", gap="0"
        )
        statistics = stacked(Readout(heading("Statistics") + _QUESTION), ticks)
        statistics.styles = CARD | {"gap": "6px"}
        choices = [control(self.settings, name, self.report) for name in self.cosmetic]
        self._results = Results(self.settings, choices)
        return stacked(statistics, self._results, styles={"gap": GAP})

    def build(self) -> Batch | StudyBatch:
        order = self.settings.order()
        return StudyBatch(order) if order.many else Batch(order)

    def tick(self) -> None:
        super().tick()
        if self._heartbeat.has_arrived:
            self._many.poll()
            self._results.poll()

    def introduce(self) -> None:
        order = self.engine.order
        caption = self.engine.caption if order.many else network_caption(order.source, order.pairs)
        self.caption.write(caption)
        self.offer_python(order.code)
        suitable = available(order.source.data.kind)
        for name, tick in self._ticks.items():
            show(tick, name in suitable)
            tick.value = name in order.statistics

    def retract(self) -> None:
        with suppress(InputError):  # a test that is past the page's limits can still run in Python
            self.offer_python(self.settings.order().code)

    def begin(self) -> None:
        self._results.present(self.workspace.last_test, self.engine.order)

    def draw(self, snapshot: Snapshot) -> None:
        if (outcome := self.engine.outcome) and outcome is not self.result:
            self.workspace.last_test = self.engine.order, outcome
        self.begin()

    def describe(self, snapshot: Snapshot) -> object:
        return self.engine.describe(snapshot)

    def at_rest(self, snapshot: Snapshot) -> tuple[str, object]:
        order, last = self.engine.order, self.workspace.last_test
        draws = "{chains} × {draws:,} draws".format(**order.options)
        plan = f"{draws} under {', '.join(order.nulls)}."
        if self._interruption:
            return "Cancelled", self._interruption
        if snapshot.status == "failed":
            return "Stopped", plan
        if last and last[0] == order:
            return "Finished", f"{plan} The result is below."
        if last and (last[0].source, last[0].many) == (order.source, order.many):
            earlier = badge("neutral", "The result below is for your earlier choices")
            return "Changed", html("{} {}", plan, earlier)
        return "Ready", plan

    def _take_the_tick(self, name: str, event: Any) -> None:
        tested = self.settings.tested()
        if event.new == (name in tested):
            return
        if names := [each for each in tested if each != name] + [name] * event.new:
            self.report(self.settings.assign({"statistics": names}))
        else:
            self._ticks[name].value = True
            self.report(["A test needs one statistic at least. Tick another one first."])
