"""The life of a live view, ticked by hand around an engine that only takes notes."""

from dataclasses import replace

import panel as pn
import pytest
from browser.driver import eventually

import fiberscope as fs
from fiberscope.sampling import Snapshot
from fiberscope.ui.app.turns import Turns
from fiberscope.ui.pages import live
from fiberscope.ui.pages.choices import ChainSettings


class Engine:
    def __init__(self):
        self.latest = Snapshot("idle", "sampling")

    def start(self):
        self.latest = replace(self.latest, status="running")

    def pause(self):
        self.latest = replace(self.latest, status="paused")

    def close(self):
        self.latest = replace(self.latest, status="closed")

    def snapshot(self):
        self.latest = replace(self.latest, rounds=self.latest.rounds + 1)
        return self.latest


class Probe(live.LiveView):
    settings_type = ChainSettings
    drawn = 0

    def body(self):
        return pn.Spacer()

    def build(self):
        if self.settings.seed == 13:
            raise fs.InputError("Unlucky.")
        return Engine()

    def draw(self, snapshot):
        self.drawn += 1


def tick_until(view, condition):
    eventually(lambda: view.tick() or condition(), seconds=10, pause=0.005)


@pytest.fixture
def show(monkeypatch):
    monkeypatch.setattr(live, "TURNS", Turns(capacity=1))
    monkeypatch.setattr(live, "FRAME_SECONDS", 0)
    monkeypatch.setattr("fiberscope.ui.components.browser.ACK_SECONDS", 1000)

    def shown():
        view = Probe()
        pn.panel(view).get_root()
        view._heartbeat.seen = 0
        tick_until(view, lambda: view.engine)
        return view

    return shown


def test_no_frame_is_sent_until_the_last_was_shown(show, monkeypatch):
    view = show()
    drawn = view.drawn
    view.tick()
    assert view.drawn == drawn
    view._heartbeat.seen = view._heartbeat.sent
    view.tick()
    view.tick()
    assert view.drawn == drawn + 1
    monkeypatch.setattr("fiberscope.ui.components.browser.ACK_SECONDS", 0)
    view.tick()
    assert view.drawn == drawn + 2


def test_a_failed_change_ends_the_run_until_it_is_undone(show):
    view = show()
    first = view.engine
    view.settings.seed = 13
    tick_until(view, lambda: "Unlucky." in view._notice.markup)
    assert (view.engine, first.latest.status) == (None, "closed")
    view.reset()
    assert "Unlucky." in view._notice.markup
    view.undo()
    tick_until(view, lambda: view.engine)
    assert (view.settings.seed, view._notice.markup) == (1, "")


def test_a_view_that_no_browser_answers_stops_until_one_does(show, monkeypatch):
    view = show()
    monkeypatch.setattr("fiberscope.ui.components.browser.ACK_SECONDS", 0)
    tick_until(view, lambda: view.engine.latest.status == "paused")
    view._heartbeat.heard = view._heartbeat.sent
    view.tick()
    assert view.engine.latest.status == "running"


@pytest.mark.parametrize("leave", [Probe.pause, Probe.close])
def test_a_view_waits_visibly_until_another_leaves(show, leave):
    first, second = show(), show()
    second.run()
    assert second.engine.latest.status == "idle"
    assert "Number 1 in the queue" in second._status.markup
    leave(first)
    second.tick()
    assert second.engine.latest.status == "running"


def test_turns_rotate_only_while_someone_waits():
    now = 0
    turns = Turns(capacity=2, seconds=60, clock=lambda: now)
    assert turns.ask("first") == 0
    assert [turns.ask("race", 2), turns.ask("last")] == [1, 2]
    now = 61
    assert [turns.ask("first"), turns.ask("race", 2), turns.ask("last")] == [3, 0, 1]
    turns.leave("first")
    turns.leave("last")
    now = 1000
    assert turns.ask("race", 2) == 0


def test_wrong_arguments_are_refused_by_name():
    with pytest.raises(fs.InputError, match="not a str"):
        fs.Explorer("visits.csv")
    with pytest.raises(fs.InputError, match="no setting 'chain'"):
        fs.Explorer(chain=2)
