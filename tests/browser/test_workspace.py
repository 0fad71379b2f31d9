"""One network on every page, from the upload to the downloads, and the browser's history."""

import io
from pathlib import Path

import pandas as pd
import pytest
from browser.driver import Server, eventually

import fiberscope as fs
from fiberscope.ui.components.upload import MAX_UPLOAD_BYTES

pytestmark = pytest.mark.browser
WEB = ",bee,moth,fly\n=sage,9,3,0\nvetch,2,8,1\nthyme,0,1,7\n"
AMBIGUOUS = "plant,visitor,<b>\nsage,bee,3\nsage,fly,1\nrue,bee,2\nrue,moth,4\n"


def written(path: Path, text):
    path.write_text(text)
    return path


@pytest.mark.slow
def test_one_upload_leads_to_a_report_and_a_best_network_through_back_and_forward(
    open_tab, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    tab = open_tab(network="two-islands")
    tab.upload(written(tmp_path / "web.csv", WEB))
    tab.wait_for_fact("Total", "31")
    tab.press("Done")
    tab.choose("Law", "Networks equally likely (W)")
    tab.enter("Layers", 3)
    caption = "web.csv · bipartite, 3 × 3 · 7 edges · total 31"
    tab.wait_for_text(f"{caption} · W with 3 layers", ".caption")
    tab.page.locator('.links [data-help="=sage → bee: 9"]').first.wait_for(state="attached")

    for page in ("Compare", "Oracle"):
        tab.turn_to(page)
        tab.wait_for_text(f"{caption} · W with 3 layers", ".caption")
    assert tab.run_python()["audit"].fiber.model.layers == 3
    tab.turn_to("Null test")
    tab.press("Run the test")
    tab.wait_for_state("finished")
    assert "W (M = 3)" in tab.download("Report (HTML)").read_text()

    tab.turn_to("Search")
    tab.wait_for_text(caption, ".caption")
    tab.wait_for_state("finished")
    best = pd.read_csv(io.StringIO(tab.download("Best network").read_text()))
    found = tab.run_python()["found"].best.to_edge_list()
    assert list(best.weight) == list(found.weight)
    assert "'=sage" in set(best.source)
    assert "True minimum" in tab.card("finding")
    assert "probable network may exist" not in tab.card("finding")

    tab.page.go_back()
    tab.wait_for_text("Result for web.csv")
    assert tab.download("Statistics (CSV)").read_text() == tab.download("Statistics").read_text()
    dimmed = """button => { for (let e = button; e; e = e.parentElement ?? e.getRootNode().host)
        if (getComputedStyle(e).opacity < 1) return true }"""
    eventually(lambda: not tab.page.get_by_role("button", name="Statistics").evaluate(dimmed), 15)
    tab.page.go_back()
    tab.wait_for_text("Exact checks")
    tab.page.go_forward()
    tab.wait_for_text("Result for web.csv")
    tab.turn_to("2. One step at a time")
    tab.page.go_back()
    tab.wait_for_text(caption, ".caption")

    questions = []
    tab.page.on("dialog", lambda dialog: (questions.append(dialog.type), dialog.accept()))
    tab.page.reload()
    tab.wait_for_text("This address is for a file that is not open here", "[role=alert]")
    assert questions == ["beforeunload"]


@pytest.mark.slow
def test_the_commands_file_is_corrected_on_the_page(open_tab, tmp_path):
    with Server(written(tmp_path / "visits.csv", AMBIGUOUS)) as server:
        tab = open_tab(server.url, pace="slow")
        tab.press("Column '<b>' holds the counts")
        tab.wait_for_text("visits.csv · bipartite, 2 × 3 · 4 edges · total 10", ".caption")
        assert tab.run_python()["network"] == fs.read(tmp_path / "visits.csv", weight="<b>")
        tab.choose("Weight", "1 for each row")
        tab.wait_for_text("4 edges · total 4", ".caption")
        tab.press("More corrections")
        tab.enter("Drop by label", "moth")
        tab.wait_for_text("3 edges · total 3", ".caption")
        tab.turn_to("6. R̂ inverted")
        tab.wait_for_text("and wrong", ".point")
        tab.turn_to("Search")
        tab.wait_for_text("3 edges · total 3", ".caption")
        tab.close()


@pytest.mark.slow
def test_an_undirected_file_with_coordinates_and_degrees_keeps_them_across_pages(
    open_tab, tmp_path
):
    places = "node,x,y\ne,0,3\n<i>,0,0\nb,1,0\nc,3,1\nd,2,4\n"
    tab = open_tab(network="two-islands")
    tab.upload(written(tmp_path / "met.csv", "<i>,b,3\nc,<i>,1\nb,c,2\nc,d,2\nd,e,2\nb,e,1\n"))
    tab.press("Pairs have no direction")
    tab.wait_for_fact("Kind", "undirected")
    tab.press("Pause")
    tab.upload(written(tmp_path / "few.csv", places.replace("<i>", "a")), "Open coordinates")
    tab.wait_for_text("There is no place for '<i>'", "[role=alert]")
    tab.upload(written(tmp_path / "places.csv", places), "Open coordinates")
    tab.wait_for_text("The observed mean cost is")
    tab.press("Done")
    tab.enter("Decay γ", 0.25)
    tab.page.get_by_text("Keep the degrees", exact=True).click()
    tab.wait_for_text("D-fiber occupancy")
    tab.page.locator('.links [data-help="<i> – b: 3"]').first.wait_for(state="attached")
    tab.turn_to("Oracle")
    tab.wait_for_text("Do not apply", "[data-card=checks]")
    tab.page.go_back()
    tab.wait_for_text("D-fiber occupancy")
    tab.wait_for_text("degrees held · total 11", ".caption")
    tab.wait_for_text("with γ = 0.25", ".caption")
    tab.press("Pairs, costs or coordinates")
    tab.press("Remove the coordinates")
    eventually(lambda: "costs=" not in tab.address and "degrees=yes" in tab.address)


def test_bad_files_lose_nothing_and_pairs_end_with_their_network(open_tab, tmp_path):
    tab = open_tab(page="null-test")
    rows = "".join(f"{'plant ' * 25}{k % 7},{'bee ' * 40}{k % 5}\n" for k in range(1000))
    large = written(tmp_path / "large.csv", "plant,visitor\n" + 70 * rows)
    assert large.stat().st_size > 20 * 2**20  # more than a websocket's message may hold
    tab.keep_changing_a_property()
    tab.upload(large)
    tab.wait_for_fact("Total", "70,000")
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_UPLOAD_BYTES + 1)
    tab.upload(tmp_path / "huge.csv")
    tab.wait_for_text("past this page's limit of 50 MB", "[role=alert]")
    tab.faults = [fault for fault in tab.faults if not fault.startswith("Upload error")]
    tab.upload(written(tmp_path / "empty.csv", ""))
    tab.wait_for_text("The file is empty", "[role=alert]")
    tab.upload(written(tmp_path / "one.csv", "kind=x\n"))
    tab.wait_for_text("'kind=x'. An edge list needs a source and a target", "[role=alert]")
    tab.wait_for_text("with “Delimiter”", "[role=alert]")
    tab.wait_for_text("large.csv", ".caption")

    tab.upload(written(tmp_path / "web.csv", WEB))
    tab.wait_for_fact("Total", "31")
    tab.upload(written(tmp_path / "wrong.csv", "source,target\nvetch,bee\n"), "Open pairs")
    tab.wait_for_text("Correct or remove the pairs in wrong.csv", "[role=alert]")
    tab.upload(written(tmp_path / "pairs.csv", "source,target\nthyme,bee\n"), "Open pairs")
    tab.wait_for_text("1 forbidden or fixed", ".caption")
    tab.turn_to("Oracle")
    tab.wait_for_text("0 fixed, 1 forbidden", ".caption")
    assert tab.page.get_by_label("Row 3, column 1").is_disabled()
    tab.upload(written(tmp_path / "other.csv", WEB.replace("thyme", "rue")))
    tab.wait_for_text("other.csv", ".caption")
    assert "forbidden" not in tab.page.locator(".caption .readout").last.inner_text()
    eventually(lambda: not tab.page.locator(".notice.bad:visible").count())
