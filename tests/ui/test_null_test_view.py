"""The Null test page, ticked by hand and sent the messages that a browser would send."""

from base64 import b64encode

import pytest
from browser.driver import eventually
from fiberscope.ui.pages.null_test.intake import ONCE, _for_the_page, corrected

import fiberscope as fs
from fiberscope.io import examine
from fiberscope.ui import NullTestView
from fiberscope.ui.app.turns import Turns
from fiberscope.ui.pages.null_test import batch, runner

WEB = b",bee,moth,fly,wasp\nsage,9,3,0,0\nvetch,2,8,1,0\nthyme,0,0,7,2\nrue,0,1,2,9\n"


class Visitor:
    def __init__(self, data, settings):
        self.view = view = NullTestView(data, **settings)
        view.__panel__().get_root()
        view._heartbeat.seen = 0

    @property
    def page(self):
        return "".join(form.markup for form in self.view.main[-1])

    def send(self, do, **message):
        self.view._setup._handle_msg({"do": do} | message)

    def upload(self, content, slot="network", **changes):
        piece = {"id": 1, "name": f"{slot}.csv", "size": len(content), "offset": 0}
        self.send("piece", slot=slot, data=b64encode(content).decode(), **piece | changes)

    def sees(self, text):
        eventually(lambda: self.view.tick() or text in self.page, 60, pause=0.005)

    def runs(self):
        self.sees('data-press="run"')
        self.send("run")


@pytest.fixture
def visit(monkeypatch):
    monkeypatch.setattr(runner, "TURNS", Turns(capacity=1))
    visitors = []

    def arrive(data=None, **settings):
        visitors.append(Visitor(data, settings))
        return visitors[-1]

    yield arrive
    for visitor in visitors:
        visitor.view.close()


def test_the_python_gives_the_pages_result(visit, tmp_path, monkeypatch):
    files = {"network": WEB, "pairs": b"source,target,count\nsage,bee,9\n"}
    visitor = visit(family="W", layers=3, beside="all", statistics=["h2"], seed=5)
    monkeypatch.chdir(tmp_path)
    for slot, content in files.items():
        (tmp_path / f"{slot}.csv").write_bytes(content)
        visitor.upload(content, slot)
    visitor.send("correct", name="label", value="wasp")
    visitor.runs()
    visitor.sees('data-state="finished"')
    result, names = visitor.view.result, {"fs": fs}
    assert list(result.results) == ["W (M = 3)", "ME", "W", "strengths-only"]
    assert result.network.shape == (4, 3)
    exec(visitor.view._order().code, names)
    assert names["result"].table.equals(result.table)

    visitor.view.settings.seed = 6
    visitor.sees("for your earlier choices")


def test_a_test_waits_its_turn_and_stops_with_its_tab(visit):
    first = visit(network="air-routes", draws=25_000)
    first.runs()
    first.sees('data-state="warm-up"')
    second = visit(fs.read(WEB))
    second.runs()
    second.sees("Number 1 in the queue")
    assert second.view._runner.batch is None
    running = first.view._runner.batch
    first.view.close()
    assert running.snapshot().status == "closed"
    second.sees('data-state="finished"')


def test_an_unconverged_run_gives_advice_and_no_figures(visit, monkeypatch):
    options = {"draws": 50, "chains": 4, "seed": 1, "warmup": 0, "thin": 1}
    visitor = visit(fs.examples.heavy_tailed(100, 1000), statistics="reciprocity")
    monkeypatch.setattr(type(visitor.view.settings), "options", lambda *_: options)
    visitor.runs()
    visitor.sees("No p-values are given")
    assert "Not converged" in visitor.page
    for absent in ("p two-sided", "<svg", 'data-press="download"'):
        assert absent not in visitor.page


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_EDGES", "10 edges is past the limit"),
        ("MAX_DRAWN_EDGES", "10,000 edges × draws is past the limit"),
        ("MAX_KEPT_EDGES", "only their statistics were kept"),
    ],
)
def test_limits_are_stated_when_they_bite(visit, monkeypatch, limit, message):
    monkeypatch.setattr(batch, limit, 9)
    visitor = visit(fs.read(WEB), statistics="h2")
    visitor.runs()
    visitor.sees(message)
    assert "draws.csv" not in visitor.page
    assert runner.TURNS.ask("another") == 0


def test_a_long_run_is_stopped(visit, monkeypatch):
    monkeypatch.setattr(runner, "MAX_RUN_SECONDS", 0)
    visitor = visit(network="air-routes", draws=25_000)
    visitor.runs()
    visitor.sees("The test was stopped")
    assert runner.TURNS.ask("another") == 0


def test_bad_uploads_keep_the_network(visit):
    visitor = visit(fs.read(WEB))
    visitor.upload(WEB, size=3)
    visitor.sees("did not arrive whole")
    visitor.upload(b"source,target\nsage,bee\n", "pairs")
    visitor.sees("impossible under this null model")
    assert 'data-press="run"' not in visitor.page
    visitor.send("unpair")
    visitor.runs()
    visitor.sees('data-state="finished"')
    visitor.upload(b"")
    visitor.sees("The file is empty")
    assert "Result for Your network" in visitor.page


def test_corrections_become_options_of_read():
    options = {}
    for field in [("weight", ONCE), ("header", "no"), ("skip", "2"), ("drop", "a"), ("label", "b")]:
        options = corrected(options, *field)
    assert options == {"weight": False, "header": False, "skip": 2, "drop": ["a", "b"]}
    assert corrected(options, "restore", "a")["drop"] == ["b"]
    assert "skip" not in corrected(options, "skip", "")
    assert corrected(options, "sheet", "2024") == {"header": False, "sheet": "2024"}


def test_each_likely_reading_is_a_button(visit):
    visitor = visit()
    visitor.upload(b"plant,visitor,<b>\nsage,bee,3\nsage,fly,1\nrue,bee,2\nrue,moth,4\n")
    visitor.sees("Column &#39;&lt;b&gt;&#39; holds the counts")
    visitor.send("choose:network", value="0")
    visitor.sees('data-fact="Total">10<')
    visitor.upload(b"plant,visitor,depth\nsage,moth,4\n", "pairs")
    visitor.sees("The pairs are all forbidden")
    visitor.send("choose:pairs", value="1")
    visitor.sees("1 pair forbidden, 0 fixed")
    assert "fs.read_pairs('pairs.csv', network, weight=False)" in visitor.view._order().code


def test_pairs_are_checked_against_each_network_at_once(visit):
    visitor = visit(fs.read(WEB))
    visitor.upload(b"plant,visitor\nsage,fly\n", "pairs")
    visitor.sees("1 pair forbidden")
    visitor.upload(WEB.replace(b"sage", b"mint"))
    visitor.sees("No row is labelled &#39;sage&#39;")
    assert 'data-press="run"' not in visitor.page


def test_messages_name_fields_and_leave_labels_alone():
    error = examine(b"kind=x\n").error
    message = _for_the_page(str(error))
    assert "'kind=x'" in message
    assert "with the Delimiter field" in message
