"""The page that leads from a researcher's file to a report."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

import panel as pn
from panel.io.callbacks import PeriodicCallback

from fiberscope.errors import InputError
from fiberscope.inference.comparison import NullComparison
from fiberscope.model import Network
from fiberscope.ui.app.sources import example
from fiberscope.ui.components.browser import Heartbeat
from fiberscope.ui.components.layout import GAP
from fiberscope.ui.components.markup import badge, box, html, join
from fiberscope.ui.pages.choices import GIVEN
from fiberscope.ui.pages.live import error_text
from fiberscope.ui.pages.null_test import downloads
from fiberscope.ui.pages.null_test.batch import Order
from fiberscope.ui.pages.null_test.cell_map import MEASURES
from fiberscope.ui.pages.null_test.errands import Errands
from fiberscope.ui.pages.null_test.form import Form, Upload, button, line, notice, status, step
from fiberscope.ui.pages.null_test.intake import (
    Intake,
    corrected,
    pairs_card,
    read_pairs,
    read_source,
    read_upload,
    reading_card,
)
from fiberscope.ui.pages.null_test.result_cards import result_cards
from fiberscope.ui.pages.null_test.runner import Runner
from fiberscope.ui.pages.null_test.settings import NullSettings
from fiberscope.ui.pages.null_test.setup_cards import network_card, statistics_card, step_ahead
from fiberscope.ui.pages.view import View, is_served

TICK_MILLISECONDS = 100
# However long the reading is, the Run button stays on the screen.
_IN_SIGHT = {"position": "sticky", "bottom": "0", "z-index": "1", "background": "var(--paper)"}
# Where the failure of each errand or action is shown. The others' go beside the Run button.
_PLACE_OF = {"read": "network", "network": "network", "pairs": "pairs", "tick": "pairs"}


class NullTestView(View):
    """A null-model test, from upload to download. Show it as the last line of a notebook cell.

    Parameters
    ----------
    data : Network, optional
        By default, the view asks for a file.
    **settings
        Any of network, statistics, family, layers, edges, loops, beside, draws, chains, seed and
        effort.

    Attributes
    ----------
    result : NullComparison or None
        The latest result.
    """

    settings_type = NullSettings
    sections: ClassVar = {
        "Null model": ("family", "layers", "edges", "loops", "beside"),
        "Run": ("draws", "chains", "seed", "effort"),
    }

    def __init__(self, data: Any = None, **settings: Any) -> None:
        super().__init__(data, **settings)
        if self.given and not isinstance(self.given.data, Network):
            raise InputError("A test needs the observed Network, not a Model. Pass model.observed.")
        self.result: NullComparison | None = None
        self._intake: Intake | None = None
        self._pairs: Intake | None = None
        # By slot: "network" or "pairs".
        self._uploads: dict[str, Upload] = {}
        self._corrections: dict[str, Mapping[str, Any]] = {}
        self._runner: Runner | None = None  # from Run until its result is in
        self._answered: Order | None = None
        self._null, self._measure, self._n_results = "", "mean", 0
        self._downloads: dict[tuple[str, str], partial] = {}  # waiting their turn
        self._alerts: dict[str, str] = {}
        self._arrived: float | None = None  # the share of an upload
        self._loaded, self._changed = False, True
        self._errands = Errands(self._fail)
        self._setup, self._launch, self._results = (Form(self._act) for _ in range(3))
        self._launch.styles = _IN_SIGHT
        self._heartbeat = Heartbeat()
        self._timer = PeriodicCallback(
            callback=self.tick, period=TICK_MILLISECONDS, background=True, log=False
        )
        self.settings.param.watch(self._note_change, self.settings.names)
        self.settings.param.watch(lambda _: self._read(), "network")

    def toolbar(self) -> list[tuple[Any, str]]:
        return [(pn.Row(self._heartbeat), "1")]

    def body(self) -> Any:
        forms = self._setup, self._launch, self._results
        return pn.Column(*forms, sizing_mode="stretch_width", styles={"gap": GAP})

    def open(self) -> None:
        if not self._timer.running:
            if is_served():
                pn.state.on_session_destroyed(lambda _: self.close())
            pn.state.onload(lambda: setattr(self, "_loaded", True))
            self._read()
            self._errands.poll()
            self._show()
            self._timer.start()

    def close(self) -> None:
        self._timer.stop()
        self.cancel()
        self._errands.forget()
        self._results.abandon()

    def run(self) -> None:
        """Start the test that the page describes, as the Run button does."""
        if (order := self._order()) and self._can_run:
            self.cancel()
            self._alerts.pop("run", None)
            self._runner = Runner(order, self._errands)

    def cancel(self) -> None:
        """Stop the test. The last result stays."""
        if self._runner:
            self._runner.close()
        self._runner = None

    @property
    def _is_taking_in(self) -> bool:
        return "read" in self._errands or "pairs" in self._errands or self._arrived is not None

    @property
    def _can_run(self) -> bool:
        return not (self._is_taking_in or (self._pairs and self._pairs.reading.error))

    def tick(self) -> None:
        """Do what is due: take in finished errands, wait for a turn, show what has changed."""
        if self._loaded and self._heartbeat.has_arrived:
            try:
                self._errands.poll()
                if self._runner:
                    self._steer(self._runner)
            except Exception as error:
                self._fail("run", error)
            self._show()

    def _note_change(self, *_: object) -> None:
        self._changed = True

    def _fail(self, what: str, error: BaseException) -> None:
        self._changed = True
        self._alerts[_PLACE_OF.get(what, "run")] = error_text(error)
        if what == "run":
            self.cancel()

    def _act(self, message: Mapping[str, Any]) -> None:
        action, _, slot = message["do"].partition(":")
        slot, value = slot or "network", str(message.get("value", ""))
        topic = message.get("slot", action)
        self._changed = True
        self._alerts.pop(_PLACE_OF.get(topic, ""), None)
        try:
            match action:
                case "piece":
                    self._take_piece(message)
                case "network":
                    self.report(self.settings.assign({"network": value}))
                case "correct" | "restore":
                    name = message.get("name", action)
                    self._correct(slot, corrected(self._corrections.get(slot, {}), name, value))
                case "choose":
                    self._choose(slot, int(value))
                case "undo":
                    self._correct(slot, {})
                case "tick":
                    self._tick_statistic(message["name"], message["on"])
                case "unpair":
                    self._uploads.pop("pairs", None)
                    self._read_pairs()
                case "run":
                    self.run()
                case "cancel":
                    self.cancel()
                case "null" if self.result and value in self.result.outcomes:
                    self._null = value
                    self._draw_result()
                case "measure" if value in MEASURES:
                    self._measure = value
                    self._draw_result()
                case "download":
                    self._download(value)
        except Exception as error:
            self._fail(topic, error)
        self._show()

    def _take_piece(self, piece: Mapping[str, Any]) -> None:
        self._arrived = None
        upload = self._setup.receive(piece)
        if upload is None:
            self._arrived = piece["offset"] / piece["size"]
            return
        slot = "pairs" if piece["slot"] == "pairs" else "network"
        self._uploads[slot], self._corrections[slot] = upload, {}
        if slot == "network":
            self.settings.network = GIVEN
        self._correct(slot, {})

    def _correct(self, slot: str, options: Mapping[str, Any]) -> None:
        self._corrections[slot] = options
        (self._read_pairs if slot == "pairs" else self._read)()

    def _choose(self, slot: str, position: int) -> None:
        intake = self._pairs if slot == "pairs" else self._intake
        # A second press may arrive when the question has been answered.
        for choice in intake.reading.choices[position : position + 1] if intake else ():
            self._correct(slot, {**self._corrections[slot], **choice.options})

    def _read(self) -> None:
        key, given, upload = self.settings.network, self.given, self._uploads.get("network")
        if key != GIVEN:
            self._errands.ask("read", lambda: read_source(example(key)), self._keep_network)
        elif upload:
            task = partial(read_upload, upload, self._corrections["network"])
            self._errands.ask("read", task, self._keep_network)
        elif given:
            self._errands.ask("read", partial(read_source, given), self._keep_network)
        else:
            self._errands.forget("read")
            self._keep_network(None)

    def _keep_network(self, intake: Intake | None) -> None:
        self._intake = intake
        self._read_pairs()

    def _read_pairs(self) -> None:
        """Read the pairs, again for each network, since their labels must be its nodes."""
        upload, source = self._uploads.get("pairs"), self._intake and self._intake.source
        self._changed = True
        if upload and source and isinstance(source.data, Network):
            task = partial(read_pairs, upload, self._corrections["pairs"], source.data)
            self._errands.ask("pairs", task, self._keep_pairs)
        else:
            self._errands.forget("pairs")
            self._pairs = None

    def _keep_pairs(self, intake: Intake) -> None:
        self._pairs, self._changed = intake, True

    def _tick_statistic(self, name: str, on: bool) -> None:
        if order := self._order():
            names = [each for each in order.statistics if each != name] + [name] * on
            if not names:
                raise InputError("A test needs one statistic at least. Tick another one first.")
            self.report(self.settings.assign({"statistics": names}))

    def _order(self) -> Order | None:
        if not (self._intake and (source := self._intake.source)):
            return None
        s, kind = self.settings, source.data.kind
        pairs = self._pairs.pairs if self._pairs else None
        return Order(source, s.chosen(kind), s.nulls(source.data), s.options(kind), pairs)

    def _steer(self, runner: Runner) -> None:
        if runner.outcome:
            self.result, self._answered = runner.outcome, runner.order
            self._null = next(iter(self.result.results or self.result.outcomes))
            self._n_results += 1
            self._draw_result()
        if runner.outcome or not self._heartbeat.is_displayed:  # as in a cleared notebook cell
            self.cancel()
        else:
            runner.steer()

    def _draw_result(self) -> None:
        if self.result and self._answered:
            title = self._answered.source.title
            cards = partial(result_cards, title, self.result, self._null, self._measure)
            frame = partial(html, '<div class="steps" data-reveal="{}">{}</div>', self._n_results)
            self._errands.ask("draw", lambda: frame(cards()), self._results.write)

    def _download(self, which: str) -> None:
        if self.result and self._answered and which in downloads.FILES:
            self._alerts.pop("run", None)
            self._downloads[self._null, which] = partial(
                downloads.prepare, self._answered.source.title, self.result, self._null, which
            )

    def _show(self) -> None:
        if self._downloads and "download" not in self._errands and not self._results.is_sending:
            deliver, first = self._results.deliver, next(iter(self._downloads))
            self._errands.ask("download", self._downloads.pop(first), lambda file: deliver(*file))
        order = self._order()
        with pn.io.hold():
            if order:
                self.settings.suit(order.source.data.kind)
            if self._changed:
                self._changed = False
                self._setup.write(self._setup_cards(order))
                self.offer_python(order.code if order else 'print(fs.null_test("your_file.csv"))')
            self._launch.write(self._run_card(order))

    def _alert(self, place: str) -> object:
        return notice(self._alerts[place]) if place in self._alerts else ""

    def _setup_cards(self, order: Order | None) -> object:
        upload = self._uploads.get("network")
        own = upload.name if upload else self.given.title if self.given else None
        news = self._alert("network")
        if self._arrived is not None:
            news = status("uploading", "Sending your file.", self._arrived)
        elif "read" in self._errands and not self._intake:
            news = status("reading")
        first = html("<div>{}{}</div>", network_card(own, self.settings.network), news)
        cards = [first, step_ahead(2), step_ahead(3)]
        if self._intake:
            cards[1] = reading_card(self._intake, "read" in self._errands)
        if order:
            chosen = statistics_card(order.source.data.kind, order.statistics)
            cards[2] = html("<div>{}{}</div>", chosen, self._alert("pairs"))
            cards += [pairs_card(self._pairs, "pairs" in self._errands)] if self._pairs else []
        return html('<div class="steps">{}</div>', join(cards))

    def _run_card(self, order: Order | None) -> object:
        if self._runner:
            parts: tuple[object, object] = button("Cancel", "cancel"), self._runner.progress()
        elif order:
            action = "run" if self._can_run else ""
            parts = button("Run the test", action, looks="main"), self._plan(order)
        else:
            return step_ahead(4)
        sending = "download" in self._errands or self._results.is_sending
        toast = html('<div class="toast">{}</div>', status("saving", "Preparing your download."))
        title = html("<h2>{}</h2>", step(4, "Run"))
        return box("run", line(title, *parts), self._alert("run"), toast if sending else "")

    def _plan(self, order: Order) -> object:
        draws = "{chains} × {draws:,} draws".format(**order.options)
        state, words = "ready", f"{draws} under {', '.join(order.nulls)}."
        if "draw" in self._errands:
            return status("drawing")
        if self._pairs and self._pairs.reading.error:
            state, words = "blocked", "Correct or remove the pairs first."
        elif order == self._answered:
            state, words = "finished", f"{words} The result is below."
        elif self._answered:
            return html(
                '<div class="status" data-state="changed">{} {}</div>',
                *(words, badge("bad", "The result below is for your earlier choices")),
            )
        else:
            words += " The side panel sets the null models."
        return html('<div class="status soft" data-state="{}">{}</div>', state, words)
