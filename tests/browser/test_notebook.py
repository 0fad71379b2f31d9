"""A view in real JupyterLab."""

import pytest
from browser.driver import eventually, jupyter_lab

pytestmark = pytest.mark.browser
CELL = """\
import fiberscope as fs
views = [*globals().get("views", []), fs.Explorer(network="three-by-three")]
print("running before:", [view.engine is not None for view in views])
views[-1]"""
RED = "element => parseFloat(getComputedStyle(element).color.split('(')[1])"


def test_explorer_streams_in_an_idle_notebook_and_a_rerun_stops_the_old_one(open_tab, tmp_path):
    with jupyter_lab(tmp_path, CELL, theme="Dark") as (url, token):
        tab = open_tab(url, window=(1366, 1100), token=token)
        tab.wait_for_text("| Idle")
        tab.run_cell()
        tab.wait_for_state("sampling")
        before = tab.data("trace")
        eventually(lambda: tab.data("trace") != before)
        scripts = "[...document.scripts].reduce((size, script) => size + script.text.length, 0)"
        assert 1e6 < tab.page.evaluate(scripts) < 6e6, "each script is in the notebook once"
        for text in tab.page.locator("[data-state]"), tab.page.get_by_label("Family"):
            assert text.evaluate(RED) > 200, "text is light in a dark notebook"
        tab.page.get_by_label("Family").select_option("W")
        tab.wait_for_text("W with 1 layer", ".caption")
        tab.press("Pause")
        tab.wait_for_state("paused")
        tab.run_cell()
        tab.wait_for_text("running before: [False, False]")
        tab.wait_for_state("sampling")
        tab.close()
