"""The Null test page and its lesson, as a person uses them."""

import csv
import io

import openpyxl
import pandas as pd
import pytest
from browser.driver import eventually

import fiberscope as fs
from fiberscope.ui.pages.null_test.form import MAX_UPLOAD_BYTES

pytestmark = pytest.mark.browser
IMAGE, FORMULA = "<img src=x onerror=console.error(1)>", "=1+1"
PLANTS, VISITORS = [IMAGE, "sage", "vetch", "thyme"], [FORMULA, "bee", "moth", "fly"]
COUNTS = [[9, 3, 0, 0], [2, 8, 1, 0], [0, 0, 7, 2], [0, 1, 2, 9]]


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


def wait_for_fact(tab, name, value):
    tab.page.locator(f"[data-fact={name}]").get_by_text(value, exact=True).wait_for()


def test_from_upload_to_download_labels_stay_text(open_tab, tmp_path):
    tab = open_tab(page="null-test", beside="laws")
    tab.upload(workbook(tmp_path / f"{IMAGE}.xlsx"))
    tab.wait_for_text("The workbook has tables on the sheets")
    tab.press("The counts are on '<img src=x>'")
    tab.wait_for_text("may describe the table's nodes")
    tab.page.locator(".asked select[name=drop]").select_option(f"hours {IMAGE}")
    wait_for_fact(tab, "Total", "44")
    (tmp_path / "pairs.csv").write_text(f"source,target\n{IMAGE},fly\n")
    tab.upload(tmp_path / "pairs.csv", "pairs")
    tab.wait_for_text("1 pair forbidden")
    tab.page.locator("input[name=entropy]").check()
    eventually(lambda: "entropy" in tab.page.evaluate("location.search"))
    tab.press("Run the test")
    tab.wait_for_state("finished")

    assert f"Result for {IMAGE}.xlsx" in tab.card("summary")
    assert tab.page.locator("[data-card=entropy] svg").count() == 2
    assert "15 allowed cells" in tab.card("cells")
    assert "smallest attainable two-sided p is 0.002" in tab.card("cells")
    tab.page.locator(f'rect[data-help^="{IMAGE} → {FORMULA}"]').hover()
    assert f"{IMAGE} → {FORMULA}: observed 9" in tab.page.locator(".help:visible").inner_text()
    assert tab.page.locator(".readout img").count() == 0

    report = tab.download("Report (HTML)").read_text()
    assert "<img" not in report
    assert "&lt;img src=x" in report
    table = pd.read_csv(tab.download("Statistics (CSV)"), index_col=[0, 1])
    web = fs.Network.from_matrix(COUNTS, "bipartite", row_labels=PLANTS, column_labels=VISITORS)
    names = list(table.index.unique(0))
    same = fs.null_test(web, names, seed=1, fixed={(IMAGE, "fly"): 0}, progress=False)
    assert list(table.xs("ME", level=1)["mean"]) == pytest.approx(list(same.table["mean"]))
    for label in ("Cells (CSV)", "Draws (CSV)", "Nodes (CSV)"):
        rows = csv.reader(io.StringIO(tab.download(label).read_text()))
        cells = {cell for row in rows for cell in row}
        assert {IMAGE, f"'{FORMULA}"} <= cells
        assert FORMULA not in cells
    tab.page.get_by_role("button", name="W", exact=True).click()
    tab.wait_for_text("Downloads for W")
    assert pd.read_parquet(tab.download("Draws (Parquet)")).weight.sum() == 44 * 1000
    assert fs.load(tab.download("Saved run")).model.family == "W"

    other = open_tab(page="null-test")
    other.wait_for_text("No file at hand?")
    assert other.page.get_by_text(".xlsx").count() == 0


def test_a_large_file_is_read_and_an_oversized_one_refused(open_tab, tmp_path):
    tab = open_tab(page="null-test")
    large, huge = tmp_path / "large.csv", tmp_path / "huge.csv"
    rows = "".join(f"{'plant ' * 25}{k % 7},{'bee ' * 40}{k % 5}\n" for k in range(1000))
    large.write_text("plant,visitor\n" + 100 * rows)
    assert large.stat().st_size > 30e6
    tab.upload(large)
    wait_for_fact(tab, "Total", "100,000")
    with huge.open("wb") as file:
        file.truncate(4 * MAX_UPLOAD_BYTES)
    tab.upload(huge)
    tab.wait_for_text("huge.csv is 200.0 MB, past this page's limit of 50 MB")
    wait_for_fact(tab, "Total", "100,000")
    tab.press("Pollination web")
    wait_for_fact(tab, "Total", "663")
    loops = tab.page.get_by_text("As in the data")
    loops.wait_for(state="hidden")
    tab.press("US air routes")
    loops.wait_for()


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
