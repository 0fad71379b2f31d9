"""Views in real JupyterLab."""

import pytest
from browser.driver import eventually, jupyter_lab

pytestmark = pytest.mark.browser
CELL = """\
import fiberscope as fs
views = [*globals().get("views", []), fs.ui.Oracle()]
print("running before:", [view.engine is not None for view in views])
views[-1]"""
RED = "element => parseFloat(getComputedStyle(element).color.split('(')[1])"


@pytest.mark.slow
def test_a_view_streams_takes_edits_and_files_and_says_when_to_run_its_cell(open_tab, tmp_path):
    with jupyter_lab(tmp_path, CELL, theme="Dark") as (url, token):
        tab = open_tab(url, window=(1366, 1300), token=token)
        tab.wait_for_text("| Idle")
        tab.run_cell()
        tab.wait_for_state("sampling")
        before = tab.data("law")
        eventually(lambda: tab.data("law") != before)
        scripts = "[...document.scripts].reduce((size, script) => size + script.text.length, 0)"
        assert 1e6 < tab.page.evaluate(scripts) < 6e6, "each script is in the notebook once"
        law = tab.page.get_by_label("Law").first
        for text in tab.page.locator("[data-state]"), law:
            assert text.evaluate(RED) > 200, "text is light in a dark notebook"
        law.select_option("Networks equally likely (W)")
        tab.wait_for_text("W with 1 layer", ".caption")
        tab.type_table("3 1 0; 1 2 2; 0 4 1")
        tab.wait_for_text("Rows 4 5 5, columns 4 7 3", ".caption")
        tab.wait_for_frames(3)
        assert tab.table == "3 1 0; 1 2 2; 0 4 1"

        (tmp_path / "web.csv").write_text("plant,visitor,n\nsage,bee,3\nsage,fly,1\nrue,bee,2\n")
        tab.page.locator(".jp-OutputArea input[type=file]").first.set_input_files(
            tmp_path / "web.csv"
        )
        tab.wait_for_text("web.csv · bipartite", ".caption")
        tab.wait_for_fact("Total", "6")
        assert tab.faults == []

        def save_and_reload():
            with tab.page.expect_response(lambda r: r.request.method == "PUT" and "ipynb" in r.url):
                tab.run_command("docmanager:save")
            tab.page.reload()

        tab.page.on("dialog", lambda dialog: dialog.accept())
        save_and_reload()
        tab.wait_for_text("un this cell again", "[role=alert]")
        assert not tab.page.get_by_label("Law").first.is_visible(), "the old settings are put away"
        tab.wait_for_text("| Idle")
        tab.run_cell()
        tab.wait_for_text("running before: [False, False]")
        tab.wait_for_state("sampling")

        tab.run_command("kernelmenu:shutdown")
        save_and_reload()
        tab.wait_for_text("Python is not answering. If no cell is running, run this cell again")
        assert not tab.page.get_by_text("Loading the network").is_visible()
        tab.close()
        # JupyterLab itself complains in the console of a kernel that has gone.
        tab.faults = [fault for fault in tab.faults if fault.startswith("request to")]
