"""The base of views that show a running engine, a few frames a second."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, ClassVar, Protocol

import panel as pn
from panel.io.callbacks import PeriodicCallback

from fiberscope.errors import FiberscopeError
from fiberscope.sampling.tasks import precompile
from fiberscope.ui.app.turns import TURNS
from fiberscope.ui.components.browser import Heartbeat, Readout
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
# Drawn here, because the icon font does not reach an offline notebook.
_ICONS = {
    label: '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">'
    + '<path fill="currentColor" d="'
    + path
    + '"/></svg>'
    for label, path in {
        "Run": "M3 1.5v13L14 8z",
        "Pause": "M3 2h3.5v12H3zM9.5 2H13v12H9.5z",
        "Step": "M2 2v12l9-6zM11.5 2H14v12h-2.5z",
        "Reset": "M14 2v12L5 8zM2 2h2.5v12H2z",
    }.items()
}
log = logging.getLogger(__name__)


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

    A changed setting builds a new engine. If that fails, the old one and its plots stay.
    """

    cosmetic: ClassVar[tuple[str, ...]] = ()  # settings that need a redraw, but no new engine
    samplers: ClassVar[int] = 1  # how many the engine runs
    autostart: ClassVar[bool] = True

    def __init__(self, data: Any = None, **settings: Any) -> None:
        super().__init__(data, **settings)
        self.engine: Any = None
        self._wish = "run" if self.autostart else "rest"  # or "step"
        self._building: Future | None = None
        self._stale = True
        self._drawn: tuple | None = None
        self._shown: tuple = ()
        self._place = 0
        self._loaded = self._served = False
        self._heartbeat = Heartbeat()
        self._status = Readout()
        self._timer = PeriodicCallback(
            callback=self.tick, period=TICK_MILLISECONDS, background=True, log=False
        )
        self._toggle = button("Run", _ICONS["Run"], self._run_or_pause, is_main=True)
        self.settings.param.watch(self._on_settings, self.settings.names)

    def build(self) -> Engine:
        """Return an idle engine for the settings. This runs in a thread: touch no widget."""
        raise NotImplementedError

    def introduce(self) -> None:
        """Set the caption and the Python for a new `self.engine`, which the settings match."""

    def begin(self) -> None:
        """Empty the plots for `self.engine`, which is new or has been reset."""

    def draw(self, snapshot: Any) -> None:
        """Show a snapshot. It is called only when it, or a cosmetic setting, has changed."""
        raise NotImplementedError

    def describe(self, snapshot: Any) -> object:
        """Return the figures for the status line."""
        return ""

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

    def rebuild(self) -> None:
        """Ask for a new engine, as a changed setting does."""
        self._stale = True

    def open(self) -> None:
        if not self._timer.running:
            self._served = is_served()
            if self._served:
                pn.state.on_session_destroyed(lambda _: self.close())
            pn.state.onload(self._on_load)
            self._timer.start()
            self._replace_engine()
            in_background(precompile)  # while the browser draws the page
            self._show_status(None)

    def close(self) -> None:
        self._timer.stop()
        TURNS.leave(self)
        if self.engine:
            self.engine.close()
        self.engine, self._building, self._drawn, self._stale = None, None, None, True
        if not self._served:  # a notebook may go on showing it
            self._status.write(badge("unknown", "Closed"))

    def toolbar(self) -> list[tuple[Any, str]]:
        buttons = pn.Row(
            self._toggle,
            button("Step", _ICONS["Step"], self.step),
            button("Reset", _ICONS["Reset"], self.reset),
            self._heartbeat,
        )
        return [(buttons, "0 0 auto"), (self._status, "1 1 200px")]

    def tick(self) -> None:
        """Do what is due: take in a new engine, wait for a turn, send a frame."""
        # Changes made while the browser is still loading the page would never reach it.
        if not (self._loaded and self._heartbeat.has_arrived):
            return
        began = time.monotonic()
        try:
            self._replace_engine()
            self._steer()
            if self._heartbeat.is_due(FRAME_SECONDS):
                self._frame(began)
        except Exception as error:
            self._fail(error)

    def _on_load(self) -> None:
        self._loaded = True

    def _run_or_pause(self) -> None:
        self.pause() if self._wish == "run" else self.run()

    def _want(self, wish: str) -> None:
        self._wish = wish
        if self.engine and wish != "run":
            self.engine.pause()
        self._steer()
        self._show_status(self.engine and self.engine.snapshot())

    def _on_settings(self, *events: Any) -> None:
        if all(event.name in self.cosmetic for event in events):
            self._drawn = None
        else:
            self.rebuild()

    def _replace_engine(self) -> None:
        if self._building and self._building.done():
            built, self._building = self._building, None
            if self._stale:
                pass  # the settings have changed again
            elif error := built.exception():
                kept = " The last good run is still shown." if self.engine else ""
                self.report([error_text(error) + kept], "engine")
            else:
                if self.engine:
                    self.engine.close()
                self.engine = built.result()
                self.introduce()
                self._begin()
        if self._stale and not self._building:
            self._stale, self._building = False, in_background(self.build)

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
        if status in ("finished", "failed") or (self._wish == "stepping" and status != "running"):
            self._wish = "rest"
        # A notebook output that has been cleared should not keep the processor busy.
        wanted = self._wish != "rest" and self._heartbeat.is_displayed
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

    def _frame(self, began: float) -> None:
        snapshot = self.engine and self.engine.snapshot()
        moment = snapshot and (snapshot.rounds, snapshot.status, snapshot.phase, snapshot.progress)
        state = (self._wish, self._place, self._building)
        if state == self._shown and moment == self._drawn:
            return
        self._shown = state
        with pn.io.hold():
            if snapshot and moment != self._drawn:
                self._drawn = moment
                self.draw(snapshot)
            if snapshot and snapshot.error:
                self.report([error_text(snapshot.error)], "engine")
            self._show_status(snapshot)
            self._heartbeat.beat(began)

    def _fail(self, error: Exception) -> None:
        self.report([error_text(error)], "engine")
        self.pause()

    def _show_status(self, snapshot: Any) -> None:
        label = "Pause" if self._wish == "run" else "Run"
        if self._toggle.label != label:
            self._toggle.param.update(label=label, icon=_ICONS[label])
        phase = "loading" if self._building else snapshot.phase if snapshot else ""
        active = bool(self._building) or (bool(snapshot) and self._wish != "rest")
        tone, bar = "unknown", html("")
        detail = self.describe(snapshot) if snapshot and snapshot.rounds else ""
        if self._place:
            word = "Waiting"
            detail = (
                f"Number {self._place} in the queue: this server runs {TURNS.capacity} samplers "
                "at a time."
            )
        elif active and phase in BEFORE_THE_FIRST_STEP:
            word, detail, bar = (
                "Preparing",
                BEFORE_THE_FIRST_STEP[phase],
                progress_bar(),
            )
        elif active:
            tone, word = "neutral", phase.capitalize()
            if snapshot.progress is not None:
                bar = progress_bar(snapshot.progress)
        else:
            status = snapshot.status if snapshot else "failed"
            word = {"idle": "Ready", "finished": "Finished", "failed": "Stopped"}.get(
                status, "Paused"
            )
        line = '<div class="status" data-state="{}">{}<span>{}</span>{}</div>'
        self._status.write(html(line, word.lower(), badge(tone, word), detail, bar))


def error_text(error: BaseException) -> str:
    if isinstance(error, FiberscopeError):
        return str(error)
    log.error("A view failed.", exc_info=error)
    return f"fiberscope failed with {type(error).__name__}: {error}. The server's log has details."


def in_background(task: Callable[[], Any]) -> Future:
    # An executor's threads would hold up Ctrl-C until a large network has loaded.
    future: Future = Future()

    def work() -> None:
        try:
            future.set_result(task())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future
