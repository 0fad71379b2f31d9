"""The Null test page and the workspace, ticked by hand."""

import html

import pytest
from browser.driver import eventually

import fiberscope as fs
from fiberscope.ui.app.intake import Upload
from fiberscope.ui.app.turns import Turns
from fiberscope.ui.components.browser import Readout
from fiberscope.ui.pages import live
from fiberscope.ui.pages.null_test import batch, drawn_cards
from fiberscope.ui.pages.null_test.drawn_cards import statistic_cards

WEB = b",bee,moth,fly,wasp\nsage,9,3,0,0\nvetch,2,8,1,0\nthyme,0,0,7,2\nrue,0,1,2,9\n"
SURVEY = b"""\
site,plant,visitor,visits
fen,sage,bee,9
fen,sage,fly,1
fen,rue,fly,8
fen,rue,ant,2
moor,ling,bee,5
moor,ling,fly,2
moor,rue,fly,6
"""


class Visitor:
    def __init__(self, data, settings):
        self.view = fs.ui.NullTestView(data, **settings)
        self.workspace, self.layout = self.view.workspace, self.view.__panel__()

    @property
    def page(self):
        return html.unescape("".join(text.markup for text in self.layout.select(Readout)))

    def tick(self):
        self.view._heartbeat.seen = self.view._heartbeat.sent
        self.view.tick()

    def sees(self, text):
        eventually(lambda: self.tick() or text in self.page, 60, pause=0.005)

    def opens_pairs(self, content):
        s = self.view.settings
        self.workspace.open_pairs(Upload("pairs.csv", content), s.network_key, s.source().data)


@pytest.fixture
def visit(monkeypatch):
    monkeypatch.setattr(live, "TURNS", Turns(capacity=1))
    monkeypatch.setattr(drawn_cards.Drawings, "ask", lambda *_: None)  # browser tests see figures
    visitors = []

    def arrive(data=None, **settings):
        visitors.append(Visitor(data, {"beside": "none"} | settings))
        return visitors[-1]

    yield arrive
    for visitor in visitors:
        visitor.view.close()


def test_the_python_gives_the_pages_result_after_a_correction(visit, tmp_path, monkeypatch):
    pairs = b"source,target,count\nsage,bee,9\n"
    monkeypatch.chdir(tmp_path)
    (tmp_path / "web.csv").write_bytes(WEB)
    (tmp_path / "pairs.csv").write_bytes(pairs)
    visitor = visit(beside="all", statistics=["h2"], seed=5)
    visitor.workspace.open_network(Upload("web.csv", WEB))
    visitor.sees("<b>web.csv</b>")
    visitor.view.settings.assign({"family": "W", "layers": 3})
    visitor.opens_pairs(pairs)
    visitor.sees("1 forbidden or fixed")
    visitor.workspace.correct("network", lambda options: {**options, "drop": ["wasp"]})
    visitor.sees("4 × 3 · 8 edges · total 33 · 1 forbidden or fixed")
    visitor.view.run()
    visitor.sees('data-state="finished"')
    result, names = visitor.view.result, {"fs": fs}
    assert list(result.results) == ["W (M = 3)", "ME", "W", "strengths-only"]
    exec(visitor.view.engine.order.code, names)
    assert names["result"].table.equals(result.table)

    visitor.view.settings.seed = 6
    visitor.sees("for your earlier choices")


def test_a_test_waits_its_turn_and_stops_with_its_tab(visit):
    first = visit(statistics="entropy", draws=25_000, chains=8)
    first.view.run()
    first.sees("of 25,000 draws")
    second = visit(fs.read(WEB), statistics="h2")
    second.view.run()
    second.sees("Number 1 in the queue")
    running = first.view.engine
    first.view.close()
    assert running.snapshot().status == "closed"
    second.sees('data-state="finished"')


def test_an_unconverged_run_gives_advice_and_no_figures(visit, monkeypatch):
    plan = batch.plan_nulls
    hasty = {"draws": 50, "warmup": 0, "thin": 1}
    monkeypatch.setattr(batch, "plan_nulls", lambda *given, **own: plan(*given, **own | hasty))
    visitor = visit(fs.examples.heavy_tailed(100, 1000), statistics="entropy")
    visitor.view.run()
    visitor.sees("No p-values are given")
    assert "Not converged" in visitor.page
    assert "p two-sided" not in visitor.page
    assert statistic_cards(visitor.view.result) == []


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_EDGES", 9, "10 edges is past the limit"),
        ("MAX_DRAWN_EDGES", 9, "10,000 edges × draws is past the limit"),
        ("MAX_KEPT_EDGES", 9, "only their statistics were kept"),
        ("MAX_RUN_SECONDS", -1, "The test was stopped at this page's limit"),
    ],
)
def test_limits_are_stated_when_they_bite(visit, monkeypatch, limit, value, message):
    monkeypatch.setattr(batch, limit, value)
    visitor = visit(fs.read(WEB), statistics="h2")
    visitor.view.run()
    visitor.sees(message)
    assert "fs.null_test(" in visitor.page
    eventually(lambda: visitor.tick() or live.TURNS.ask("another") == 0, 10)


def test_the_python_gives_the_pages_study_of_a_files_sites(visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "survey.csv").write_bytes(SURVEY)
    visitor = visit(statistics="h2", by="site")
    visitor.workspace.open_network(Upload("survey.csv", SURVEY))
    visitor.sees("2 networks of 3 to 4 edges")
    visitor.view.run()
    visitor.sees("2 of 2 networks gave a result")
    exec(visitor.view.engine.order.code, names := {"fs": fs})
    assert names["result"].table.equals(visitor.view.result.table)
    visitor.view.settings.by = ""
    visitor.sees("2 networks were summed")


def test_degrees_and_distance_reach_every_law_and_the_python(visit, tmp_path, monkeypatch):
    contacts = b"source,target,weight\na,b,3\nb,c,2\nc,d,4\na,d,1\na,c,2\n"
    places = b"node,x,y\na,0,0\nb,1,0\nc,1,2\nd,0,3\n"
    monkeypatch.chdir(tmp_path)
    (tmp_path / "at.csv").write_bytes(places)
    network = fs.read(contacts, kind="undirected")
    visitor = visit(network, statistics="entropy", degrees=True, beside="laws", draws=20)
    visitor.workspace.open_costs(Upload("at.csv", places), "yours", network, "coordinates")
    visitor.sees("The observed mean cost is")
    visitor.view.settings.gamma = 0.5
    visitor.view.run()
    visitor.sees('data-state="finished"')
    results = visitor.view.result.results
    assert list(results) == ["ME, degrees held", "W, degrees held"]
    for result in results.values():
        assert result.model.constraints.holds_degrees
        assert "γ = 0.5 was given" in result.notes[0]
        assert result.notes[0] in visitor.page
    exec(visitor.view.engine.order.code, names := {"fs": fs, "your_network": network})
    assert names["result"].table.equals(visitor.view.result.table)


def test_a_file_that_cannot_be_read_leaves_the_last_one_in_place(visit):
    visitor = visit()
    visitor.workspace.open_network(Upload("web.csv", WEB))
    visitor.sees("<b>web.csv</b>")
    visitor.workspace.open_network(Upload("blank.csv", b" "))
    visitor.sees("The file is empty")
    visitor.view.reading_panel.close()
    visitor.workspace.correct("network", lambda _: {"drop": ["rue"]})
    visitor.sees("<b>web.csv</b> · bipartite, 3 × 4")


def test_margins_alone_cannot_be_tested(visit):
    visit(network="two-islands").sees("has margins but no observed network")
