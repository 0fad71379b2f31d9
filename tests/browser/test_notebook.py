"""A view in real JupyterLab."""

import os
import secrets

import nbformat
import pytest
from browser.driver import Server, eventually

pytestmark = pytest.mark.browser
CELL = """\
import fiberscope as fs
views = [*globals().get("views", []), fs.Explorer(network="three-by-three")]
print("running before:", [view.engine is not None for view in views])
views[-1]"""


def test_explorer_streams_in_an_idle_notebook_and_a_rerun_stops_the_old_one(open_tab, tmp_path):
    kernel = {"name": "python3", "display_name": "Python 3"}
    cells = [nbformat.v4.new_code_cell(CELL)]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, tmp_path / "view.ipynb")
    token = secrets.token_hex()
    options = (
        *("-y", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=8899"),
        f"--IdentityProvider.token={token}",
        f"--ServerApp.root_dir={tmp_path}",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    )
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = os.environ | {name: str(tmp_path / name) for name in folders}
    with Server(*options, command=["jupyterlab"], env=env) as lab:
        tab = open_tab(f"{lab.url}lab/tree/view.ipynb", window=(1366, 1100), token=token)

        def run_cell():
            tab.page.locator(".jp-Notebook .cm-content").first.click()
            tab.page.keyboard.press("Control+Enter")

        tab.wait_for_text("| Idle")
        run_cell()
        tab.wait_for_state("sampling")
        before = tab.data("trace")
        eventually(lambda: tab.data("trace") != before)
        tab.press("Pause")
        tab.wait_for_state("paused")
        run_cell()
        tab.wait_for_text("running before: [False, False]")
        tab.wait_for_state("sampling")
        tab.close()
