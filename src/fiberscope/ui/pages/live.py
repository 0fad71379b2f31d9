"""The base of views that show a running engine, a few frames a second."""

import time
from functools import cached_property
from typing import Any, ClassVar, Literal, Protocol

import panel as pn
from panel.io.callbacks import PeriodicCallback

from fiberscope.sampling.tasks import precompile
from fiberscope.ui.app.tasks import LatestTask, in_background
from fiberscope.ui.app.turns import TURNS
from fiberscope.ui.app.wording import for_the_page
from fiberscope.ui.components.browser import IDLE_SECONDS, Readout
from fiberscope.ui.components.layout import DISABLES, FADES, flow, show
from fiberscope.ui.components.markup import badge, html, progress_bar
from fiberscope.ui.components.widgets import button
from fiberscope.ui.pages.view import View, is_served

TICK_MILLISECONDS = 55
FRAME_SECONDS = 0.2
BEFORE_THE_FIRST_STEP = {
    "loading": "Loading the network.",
    "compiling": "Getting the sampler ready. The very first run compiles it, which takes longer.",
    "starting": "Finding a starting table for each chain.",
}
_AT_REST = {"idle": "Ready", "finished": "Finished", "failed": "Stopped"}
_ICON = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path fill="currentColor" d="{}"/></svg>'  # noqa: E501
_ICON_PATHS = {
    "Run": "M3 1.5v13L14 8z",
    "Pause": "M3 2h3.5v12H3zM9.5 2H13v12H9.5z",
    "Step": "M2 2v12l9-6zM11.5 2H14v12h-2.5z",
    "Reset": "M14 2v12L5 8zM2 2h2.5v12H2z",
}
# "done" is rest because the run has ended, and not because anyone asked.
Wish = Literal["run", "rest", "step", "stepping", "done"]


class Engine(Protocol):
    """Works in the background, as a Sampler does. None of these may block."""

    def start(self) -> None: ...
    def pause(self) -> None: ...
    def step(self) -> None: ...
    def reset(self) -> None: ...
    def close(self) -> None: ...
    def snapshot(self) -> Any:
        """Return an object with Snapshot's `status`, `phase`, `error`, `rounds` and `progress`."""


class LiveView(View):
    """A view with Run, Pause, Step and Reset. Subclasses write `build`, `begin` and `draw`.

    A changed setting ends the engine and builds a new one. If that fails, the page shows why and
    nothing else, so that it never shows a run of other settings than its own.
    """

    cosmetic: ClassVar[tuple[str, ...]] = ()  # settings that need a redraw, but no new engine
    samplers: ClassVar[int] = 1  # how many the engine runs
    autostart: ClassVar[bool] = True

    def __init__(self, data: Any = None, **settings: Any) -> None:
        super().__init__(data, **settings)
        self.engine: Any = None
        self._wish: Wish = "run" if self.autostart else "rest"
        self._builds = LatestTask()
        self._last_good: dict[str, str] = {}
        self._drawn: tuple | None = None
        self._shown: tuple = ()
        self._place = 0
        self._loaded = False
        self._status = Readout()
        self._undo = button("Undo the change", self.undo)
        show(self._undo, False)
        self._timer = PeriodicCallback(
            callback=self.tick, period=TICK_MILLISECONDS, background=True, log=False
        )
        self.settings.param.watch(self._on_settings, self.settings.names)
        self.param.watch(lambda _: self.rebuild(), "files_changed")

    def build(self) -> Engine:
        """Return an idle engine for the settings. This runs in a thread: touch no widget."""
        raise NotImplementedError

    def introduce(self) -> None:
        """Set the caption and the Python for a new `self.engine`, which the settings match."""

    def retract(self) -> None:
        """Take back what was said outside the body: the settings allow no engine."""

    def begin(self) -> None:
        """Empty the plots for `self.engine`, which is new or has been reset."""

    def draw(self, snapshot: Any) -> None:
        """Show a snapshot. It is called only when it, or a cosmetic setting, has changed."""
        raise NotImplementedError

    def describe(self, snapshot: Any) -> object:
        """Return the figures for the status line."""
        return ""

    def at_rest(self, snapshot: Any) -> tuple[str, object]:
        """Return the status line's word and figures while the engine is not running."""
        detail = self.describe(snapshot) if snapshot.rounds else ""
        return _AT_REST.get(snapshot.status, "Paused"), detail

    def run(self) -> None:
        if self.engine and self.engine.snapshot().status in ("finished", "failed"):
            self.reset()
        self._want("run")

    def pause(self) -> None:
        self._want("rest")

    def step(self) -> None:
        self._want("step")

    def reset(self) -> None:
        """Go back to before the first step. A running view runs again from there."""
        if self.engine:
            self.engine.reset()
            self._begin()

    def undo(self) -> None:
        """Go back to the last settings that gave an engine."""
        self.report(self.settings.assign(self._last_good))

    def rebuild(self) -> None:
        """End the engine and ask for a new one, as a changed setting does."""
        self._end_engine()
        self._builds.ask(self.build)

    def open(self) -> None:
        if not self._timer.running:
            if is_served():
                pn.state.on_session_destroyed(lambda _: self.close())
            pn.state.onload(lambda: setattr(self, "_loaded", True))
            self._timer.start()
            self.rebuild()
            self._replace_engine()
            in_background(precompile)  # while the browser draws the page
            self._show_status(None)

    def close(self) -> None:
        self._timer.stop()
        self._builds.forget()
        self._end_engine()
        if not self._heartbeat.is_served:  # a notebook may go on showing it
            self._status.write(badge("unknown", "Closed"))

    @cached_property
    def buttons(self) -> dict[str, Any]:
        """Run and Pause are two buttons, so that a double click does not undo itself."""
        actions = {"Run": self.run, "Pause": self.pause, "Step": self.step, "Reset": self.reset}
        return {
            label: button(label, action, label == "Run", icon=_ICON.format(_ICON_PATHS[label]))
            for label, action in actions.items()
        }

    def toolbar(self) -> list[tuple[Any, str]]:
        buttons = flow(*self.buttons.values(), self._undo)
        buttons.param.update(sizing_mode=None, styles=buttons.styles | DISABLES)
        return [(buttons, "0 1 auto"), (self._status, "1 1 200px")]

    def tick(self) -> None:
        """Do what is due: take in a file or a new engine, wait for a turn, send a frame."""
        if not (self._loaded and self._heartbeat.has_arrived):
            return
        began = time.monotonic()
        try:
            self._take_in_files()
            self._replace_engine()
            self._steer()
            if self._heartbeat.is_due(FRAME_SECONDS):
                self._frame(began)
        except Exception as error:
            self.report([for_the_page(error, self.settings)], "engine")
            self.pause()

    def _want(self, wish: Wish) -> None:
        self._wish = wish
        if self.engine and wish != "run":
            self.engine.pause()
        self._steer()
        self._show_status(self.engine and self.engine.snapshot())

    def _on_settings(self, *events: Any) -> None:
        self._shown = ()
        if all(event.name in self.cosmetic for event in events):
            self._drawn = None
        else:
            self.rebuild()

    def _take_in_files(self) -> None:
        own = self.workspace.own
        if self.reading_panel and (slot := self.workspace.poll()):
            with pn.io.hold():
                if self.workspace.own is not own:
                    self.settings.join(self.workspace)
                if slot == "costs":
                    self.settings.use_costs(True)
                if slot != "network" or self.workspace.own is not own:
                    self.param.trigger("files_changed")
                self.reading_panel.open()

    def _end_engine(self) -> None:
        TURNS.leave(self)
        if self.engine:
            self.engine.close()
        self.engine, self._drawn, self._place = None, None, 0

    def _replace_engine(self) -> None:
        if self.workspace.is_reading or not (built := self._builds.poll()):
            return
        error = built.exception()
        with pn.io.hold():
            show(self.content, not error)
            show(self._undo, bool(error) and self._last_good not in ({}, self.settings.query()))
            if error:
                self.report([for_the_page(error, self.settings)], "engine")
                self.offer_python(None)
                self.retract()
            else:
                self.engine, self._last_good = built.result(), self.settings.query()
                self._wish = "run" if self._wish == "done" and self.autostart else self._wish
                self.introduce()
                self._begin()

    def _begin(self) -> None:
        self._drawn = None
        with pn.io.hold():
            self.report([], "engine")
            self.begin()

    def _steer(self) -> None:
        """Bring the engine in line with the user's wish, as far as the queue allows."""
        if not self.engine:
            return
        status = self.engine.snapshot().status
        if self._wish == "stepping" and status != "running":
            self._wish = "rest"
        elif self._wish != "rest" and status in ("finished", "failed"):
            self._wish = "done"
        wanted = self._is_wanted and self._heartbeat.is_watched
        self._place = TURNS.ask(self, self.samplers) if wanted else 0
        if not wanted:
            TURNS.leave(self)
        if not wanted or self._place:
            if status == "running":
                self.engine.pause()
        elif self._wish == "step":
            self._wish = "stepping"
            self.engine.step()
        elif self._wish == "run" and status != "running":
            self.engine.start()

    @property
    def _is_wanted(self) -> bool:
        return self._wish not in ("rest", "done")

    def _frame(self, began: float) -> None:
        snapshot = self.engine and self.engine.snapshot()
        moment = snapshot and (snapshot.rounds, snapshot.status, snapshot.phase, snapshot.progress)
        state = (self._wish, self._place, self._builds.is_busy)
        if (state, moment) == (self._shown, self._drawn) and not self._heartbeat.is_due(
            IDLE_SECONDS
        ):
            return
        self._shown = state
        with pn.io.hold():
            if snapshot and moment != self._drawn:
                self._drawn = moment
                self.draw(snapshot)
                if snapshot.error:
                    self.report([for_the_page(snapshot.error, self.settings)], "engine")
            for refresh in self.settings.refreshers:
                refresh()
            # While a large model is being built, what is on show belongs to the last one.
            self.content.styles = FADES if snapshot else {"opacity": "0.3"}
            self._show_status(snapshot)
            self._heartbeat.beat(began)

    def _show_status(self, snapshot: Any) -> None:
        is_building = self._builds.is_busy
        for label, widget in self.buttons.items():
            is_moot = {"Run": self._wish == "run", "Pause": self._wish != "run"}.get(label, False)
            widget.disabled = is_moot or not (snapshot or is_building)
        phase = "loading" if is_building else snapshot.phase if snapshot else ""
        tone, bar = "unknown", html("")
        detail: object
        if self._place:
            word = "Waiting"
            detail = (
                f"Number {self._place} in the queue: this server runs {TURNS.capacity} samplers "
                "at a time."
            )
        elif is_building or (self._is_wanted and phase in BEFORE_THE_FIRST_STEP):
            word, detail, bar = "Preparing", BEFORE_THE_FIRST_STEP[phase], progress_bar()
        elif not snapshot:
            word, detail = "Stopped", "Nothing runs with these settings."
        elif self._is_wanted:
            tone, word = "neutral", phase.capitalize()
            detail = self.describe(snapshot) if snapshot.rounds else ""
            if snapshot.progress is not None:
                bar = progress_bar(snapshot.progress)
        else:
            word, detail = self.at_rest(snapshot)
        line = '<div class="status" data-state="{}">{}<span>{}</span>{}</div>'
        self._status.write(html(line, word.lower(), badge(tone, word), detail, bar))
