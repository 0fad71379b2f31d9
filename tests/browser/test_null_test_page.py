"""The Null test page and its lesson, as a person uses them."""

import csv
import io

import openpyxl
import pandas as pd
import pytest
from browser.driver import eventually

import fiberscope as fs

pytestmark = pytest.mark.browser
IMAGE, FORMULA = "<img src=x onerror=console.error(1)>", "=1+1"
PLANTS, VISITORS = [IMAGE, "sage", "vetch", "thyme"], [FORMULA, "bee", "moth", "fly"]
COUNTS = [[29, 3, 0, 0], [2, 28, 1, 0], [0, 0, 27, 2], [0, 1, 2, 30]]


def workbook(path):
    book = openpyxl.Workbook()
    for row in (["a", "b"], ["c", "d"], ["e", "f"]):
        book.active.append(row)
    sheet = book.create_sheet("<img src=x>")
    sheet.append(["", f"hours {IMAGE}", *VISITORS])
    sheet["C1"].data_type = "s"
    for plant, counts in zip(PLANTS, COUNTS, strict=True):
        sheet.append([plant, 40, *counts])
    book.save(path)
    return path


def listed(tab, card, column):
    """Return a column of a card's list, from top to bottom as it is on the screen."""
    rows = tab.page.locator(f".card-{card} .slick-row")
    rows.first.wait_for()
    by_height = "rows => rows.sort((a, b) => a.offsetTop - b.offsetTop)"
    return rows.evaluate_all(f"{by_height}.map(row => row.children[{column}].textContent)")


def hover_over_the_first_mark(tab):
    tab.page.locator(".card-cells canvas").first.scroll_into_view_if_needed()
    place = """{
        const data = plot.renderers.map(each => each.data_source.data).find(each => "SES" in each)
        const view = Bokeh.index.find_one(plot), {left, top} = view.el.getBoundingClientRect()
        const {x_scale, y_scale} = view.frame
        return [left + x_scale.compute(data.x[0]), top + y_scale.compute(data.y[0])]
    }"""
    tab.page.mouse.move(*tab.plot("cells", place), steps=3)


@pytest.mark.slow
def test_several_files_make_a_study_with_live_figures(open_tab, tmp_path):
    paths = [tmp_path / f"{name}.csv" for name in ("bad", IMAGE, "moor")]
    for path, visits in zip(paths, ("many", 9, 2), strict=True):
        path.write_text(
            f"plant,visitor,visits\nsage,bee,{visits}\nsage,fly,3\nrue,fly,5\nrue,ant,4"
        )
    tab = open_tab(page="null-test", statistics="wnodf,h2", beside="none", picture="web", draws=20)
    tab.upload(paths, "Open several files")
    tab.wait_for_text("2 networks of 4 to 4 edges", ".caption")
    tab.press("Run the test")
    tab.wait_for_state("finished")
    assert "bad gave no result" in tab.card("study")
    tab.choose("One network in detail", "moor")
    eventually(lambda: "Result for moor" in tab.card("summary"))
    assert listed(tab, "networks", 0)[::2] == [IMAGE, "moor", "bad"]
    tab.page.locator(".card-cells canvas").first.wait_for()
    eventually(lambda: tab.plot("effects", "Bokeh.index.find_one(plot).frame.bbox.width") > 100)
    assert list(pd.read_csv(tab.download("Statistics (CSV)"))["total"].dropna()) == [21, 21, 14, 14]


def test_from_upload_to_download_labels_stay_text(open_tab, tmp_path):
    tab = open_tab(page="null-test", statistics="h2,d_prime")
    tab.upload(workbook(tmp_path / f"{IMAGE}.xlsx"))
    tab.wait_for_text("The workbook has tables on the sheets")
    tab.press("The counts are on '<img src=x>'")
    tab.wait_for_text("may describe the table's nodes")
    tab.choose("Drop a column", f"hours {IMAGE}")
    tab.wait_for_fact("Total", "125")
    (tmp_path / "pairs.csv").write_text(f"source,target\n{IMAGE},fly\n")
    tab.upload(tmp_path / "pairs.csv", "Open pairs")
    tab.wait_for_text("1 forbidden or fixed")
    tab.page.get_by_text("Entropy", exact=True).click()
    eventually(lambda: "entropy" in tab.page.evaluate("location.search"))
    tab.press("Run the test")
    tab.wait_for_state("finished")

    assert f"Result for {IMAGE}.xlsx" in tab.card("summary")
    assert "ME assumes that" in tab.card("summary")
    assert "W with 1 layer assumes that" in tab.card("summary")
    assert "15 allowed cells" in tab.card("cells")
    tab.page.locator(".card-entropy canvas").first.wait_for()
    web = fs.Network.from_matrix(COUNTS, "bipartite", row_labels=PLANTS, column_labels=VISITORS)
    same = fs.null_test(web, ["h2", "entropy"], seed=1, fixed={(IMAGE, "fly"): 0}, progress=False)
    links = same.cells.significant()
    assert len(links) > 1
    assert sorted(listed(tab, "cells", 0)) == sorted(links["source"])
    for order in (1, -1):
        tab.page.locator(".card-cells").get_by_text("Observed", exact=True).last.click()
        wanted = sorted(links["observed"])[::order]
        eventually(lambda wanted=wanted: list(map(int, listed(tab, "cells", 3))) == wanted)
    hover_over_the_first_mark(tab)
    tab.page.locator(".bk-tooltip-row-value").get_by_text(links["source"][0]).first.wait_for()
    assert tab.page.locator(".results img").count() == 0

    report = tab.download("Report (HTML)").read_text()
    assert "<img" not in report
    assert "&lt;img src=x" in report
    table = pd.read_csv(tab.download("Statistics (CSV)"), index_col=[0, 1])
    assert table.xs("ME", level=1)["mean"].to_dict() == pytest.approx(same.table["mean"].to_dict())
    for label in ("Cells (CSV)", "Backbone (CSV)", "Draws (CSV)", "Nodes (CSV)"):
        rows = csv.reader(io.StringIO(tab.download(label).read_text()))
        cells = {cell for row in rows for cell in row}
        assert {IMAGE, f"'{FORMULA}"} <= cells
        assert FORMULA not in cells
    tab.choose("In detail", "W")
    eventually(lambda: "W with 1 layer" in tab.card("methods"))
    assert pd.read_parquet(tab.download("Draws (Parquet)")).weight.sum() == 125 * 1000
    assert fs.load(tab.download("Saved run")).model.family == "W"

    other = open_tab(page="null-test")
    other.wait_for_text("Pollination web", ".caption")
    assert other.page.get_by_text(".xlsx").count() == 0


def test_a_double_click_runs_cancel_says_so_and_errors_end_with_their_network(open_tab):
    tab = open_tab(
        page="null-test",
        network="air-routes",
        draws=25_000,
        chains=8,
        statistics="entropy",
        beside="none",
    )
    tab.wait_for_text("edges × draws is past the limit", "[role=alert]")
    tab.choose("Network", "Pollination web (synthetic)")
    tab.wait_for_state("ready")
    assert not tab.page.locator(".notice.bad:visible").count()
    tab.page.get_by_role("button", name="Run the test").dblclick(delay=80)
    tab.wait_for_state("sampling")
    tab.press("Cancel")
    tab.wait_for_state("cancelled")
    tab.wait_for_text("The test was stopped")

    tab.enter("Draws per chain", 100)
    tab.enter("Chains", 2)
    tab.press("Run the test")
    tab.wait_for_state("finished")
    tab.enter("Seed", 2)
    tab.wait_for_text("The result below is for your earlier choices")
    tab.choose("Network", "US air routes")
    tab.page.locator("[data-card=summary]").wait_for(state="hidden")


@pytest.mark.slow
def test_the_lesson_reverses_its_answer_when_edges_are_kept(open_tab):
    def point(status):
        shown = tab.page.locator(f".point[data-status={status}]")
        names = ("observed", "mean", "p", "edges", "null-edges")
        return {name: float(shown.get_attribute(f"data-{name}")) for name in names}

    tab = open_tab(page="first-test")
    free = point("higher")
    tab.page.get_by_text("Keep the number of edges", exact=True).click()
    kept = point("lower")
    assert free["mean"] < free["observed"] == kept["observed"] < kept["mean"]
    assert max(free["p"], kept["p"]) <= 0.05
    assert free["null-edges"] > 1.1 * free["edges"]
    assert kept["null-edges"] == kept["edges"]
