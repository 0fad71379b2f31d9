"""The search for the most probable network, and the verdicts that steer it."""

import math
from contextlib import suppress
from io import BytesIO
from typing import IO, Any, ClassVar

import param

from fiberscope.errors import LimitError
from fiberscope.io.examples import TINY_FIBERS
from fiberscope.limits import MAX_STEPS
from fiberscope.model import Model
from fiberscope.optimize import PRESETS, Findings, Searcher, SearchSnapshot
from fiberscope.oracle import Fiber, enumerate_fiber
from fiberscope.tables import csv_bytes
from fiberscope.ui.app.sources import NETWORK_CHOICES, TINY_CHOICES, Source, numbered
from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.captions import model_caption
from fiberscope.ui.components.layout import GAP, ROW_HEIGHT, beside, grid, stacked
from fiberscope.ui.components.markup import compact, html, term
from fiberscope.ui.components.verdict_cards import stack, verdict_cards
from fiberscope.ui.components.widgets import download_button, file_name
from fiberscope.ui.pages.choices import ChainSettings, ModelSettings, PaceSettings, explained
from fiberscope.ui.pages.live import LiveView
from fiberscope.ui.pages.search.cards import NOTHING_TO_FIND, catalog_card, finding_card
from fiberscope.ui.pages.view import MODEL_SECTION
from fiberscope.ui.plots.search import BestPlot, DescentPlot

MAX_WALKS = 16
LISTED_CELLS, LISTED_TABLES = 64, 50_000  # the oracle is asked only where it answers at once
ROUND_SECONDS = {"full": 0.0, "steady": 0.3, "slow": 1.2}
PRESET_CHOICES = {preset.title: key for key, preset in PRESETS.items()}


class SearchSettings(PaceSettings, ModelSettings):
    """A preset brings its own law, starts and budget."""

    network: Any = param.Selector(
        default="collapse",
        objects=NETWORK_CHOICES | TINY_CHOICES | PRESET_CHOICES,
        label="Network",
        doc="The last seven are small searches, one for each outcome, and stay on this page.",
    )
    walks = param.Integer(8, bounds=(2, MAX_WALKS), **explained("walk", "Walks"))
    budget: Any = param.Integer(None, bounds=(1, MAX_STEPS), **explained("budget"))
    seed = param.Integer(1, bounds=ChainSettings.param.seed.bounds, **explained("seed"))
    pace: Any = param.Selector(default="steady", objects=PaceSettings.param.pace.names)

    @param.depends("network", watch=True)
    def _suit_the_pace(self) -> None:
        self.pace = "steady" if self.network in (*PRESETS, *TINY_FIBERS) else "full"

    def applies(self, name: str) -> bool:
        if self.network in PRESETS:
            return name in ("network", "seed", "pace")
        return super().applies(name)

    def shared(self) -> dict[str, str] | None:
        return None if self.network in PRESETS else super().shared()

    def chosen(self) -> Source:
        if preset := PRESETS.get(self.network):
            return Source(preset.title, preset.model, "preset.model", preset.description)
        return super().chosen()

    def model(self) -> Model:
        return PRESETS[self.network].model if self.network in PRESETS else super().model()

    def options(self) -> dict[str, Any]:
        """Return the arguments of `search`, but for the model."""
        if preset := PRESETS.get(self.network):
            return {"seed": self.seed, **preset.options}
        return {"seed": self.seed, "walks": self.walks, "budget": self.budget}

    def search_code(self) -> str:
        if self.network in PRESETS:
            return (
                f"from fiberscope.optimize import PRESETS\n\npreset = PRESETS[{self.network!r}]\n"
                f"found = fs.search(preset.model, seed={self.seed}, **preset.options)"
            )
        options = ", ".join(f"{name}={value}" for name, value in self.options().items())
        return f"{self.model_code()}\nfound = fs.search(model, {options})"


class CheckedSearcher(Searcher):
    """A Searcher that comes with its whole fiber, if that is tiny. The walks never see it."""

    def __init__(self, model: Model, **options: Any) -> None:
        super().__init__(model, **options)
        self._listed: Fiber | None = None
        if math.prod(model.shape) <= LISTED_CELLS:
            with suppress(LimitError):
                unweighted = model.replace(gamma=0) if model.needs_gamma else model
                self._listed = enumerate_fiber(unweighted, LISTED_TABLES) or None

    def fiber(self, gamma: float | None) -> Fiber | None:
        """Return the fiber under the search's own γ, once that is known."""
        if (listed := self._listed) is None or (gamma is None and self.plan.model.needs_gamma):
            return None
        if gamma not in (None, listed.model.gamma):
            self._listed = Fiber(listed.model.replace(gamma=gamma), listed.tables.copy())
        return self._listed


class SearchView(LiveView):
    """The search for the most probable network, live. Show it as the last line of a cell.

    Parameters
    ----------
    data : Model or Network, optional
        By default, a small search in which the explorers collapse and are made to leave.
    **settings
        Any of network (which may name a preset), size, family, layers, loops, degrees, costs,
        gamma, walks, budget, seed and pace. Once the search has finished, `engine.result()` is what
        `fs.search` returns.
    """

    settings_type = SearchSettings
    sections: ClassVar = MODEL_SECTION | {"Search": ("walks", "budget", "seed", "pace")}
    cosmetic = ("pace",)

    def body(self) -> Any:
        self._descents, self._best = DescentPlot(), BestPlot()
        self._catalog, self._verdicts = Readout(), Readout()
        self._catalog.styles = {"min-height": ROW_HEIGHT, "display": "grid"}
        self._judge(Findings(), None)
        self._download = download_button("Best network (CSV)", self._best_network)
        self._download.disabled = True
        side = stacked(self._verdicts, self._download, styles={"gap": GAP})
        return beside(grid(self._descents, self._best, self._catalog), side)

    def build(self) -> CheckedSearcher:
        s = self.settings
        return CheckedSearcher(s.model(), interval=ROUND_SECONDS[s.pace], **s.options())

    def introduce(self) -> None:
        self.caption.write(model_caption(self.settings.source(), self.engine.plan.model))
        self.offer_python(
            f"{self.settings.search_code()}\nprint(found.sentence)\nprint(found.verdicts)\n"
            "print(found.catalog())\nprint(found.best.to_edge_list())"
        )

    def begin(self) -> None:
        self._take_the_fiber(self.engine.fiber(None))
        self._best.begin(self.engine.plan.model)

    def _take_the_fiber(self, fiber: Fiber | None) -> None:
        self._fiber = fiber
        self._descents.begin(None if fiber is None else float(fiber.energies.min()))

    def draw(self, snapshot: SearchSnapshot) -> None:
        self.engine.interval = ROUND_SECONDS[self.settings.pace]
        self._found: Any = snapshot.best and (
            self.settings.source().title,
            self.engine,
            snapshot.best,
        )
        self._download.disabled = snapshot.best is None
        if (fiber := self.engine.fiber(snapshot.gamma)) is not self._fiber:
            self._take_the_fiber(fiber)
        self._descents.draw(snapshot)
        self._best.draw(snapshot.best)
        if snapshot.stopped in NOTHING_TO_FIND:
            self._descents.foot.write(snapshot.sentence)
        self._judge(snapshot, fiber)

    def describe(self, snapshot: SearchSnapshot) -> object:
        return html(
            '<b data-epochs="{0}">{0}</b> {1}, <b>{2}</b> {3} of a {4} of {5}',
            snapshot.epochs,
            term("epoch", "epoch" if snapshot.epochs == 1 else "epochs"),
            compact(snapshot.substeps),
            term("substep", "substeps"),
            term("budget"),
            compact(self.engine.plan.budget),
        )

    def _best_network(self) -> tuple[str, IO[bytes]]:
        title, searcher, best = self._found
        edges = numbered(searcher.plan.model).nodes.with_edges(best.edges).to_edge_list()
        return file_name(title, "best.csv"), BytesIO(csv_bytes(edges))

    def _judge(self, found: Findings, fiber: Fiber | None) -> None:
        self._catalog.write(stack(catalog_card(found, self._descents.key)))
        verdicts = html("") if found.stopped in NOTHING_TO_FIND else verdict_cards(found.verdicts)
        self._verdicts.write(stack(finding_card(found, fiber), verdicts))
