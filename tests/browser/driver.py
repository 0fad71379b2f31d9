"""Drives the real server and a real browser, for the tests and for benchmarks."""

import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import nbformat
import psutil
import pytest

PATIENCE = 120  # seconds; the first run compiles the kernels
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)


def require_program(path, package):
    """Skip a test whose browser is missing, except in CI."""
    if path is None:
        reason = f"No {package} is on PATH; on Debian, run: apt install {package}"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def eventually(condition, seconds=PATIENCE, pause=0.1):
    """Return the first true result of a function."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still false after {seconds} s: {condition}")
        time.sleep(pause)
    return result


class Server:
    """A process that prints its address, by default `fiberscope app` on a free port."""

    def __init__(self, *arguments, command=None, env=None):
        self._is_ours = command is None
        command = command or ["fiberscope", "app", "--no-browser", "--port", "0"]
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        with self._log.open("w") as log:
            self.process = psutil.Popen(
                [sys.executable, "-m", *command, *map(str, arguments)],
                stdout=log,
                stderr=subprocess.STDOUT,
                env=env,
            )
        self.url = eventually(self._address, pause=0.02)[0]

    def _address(self):
        assert self.process.poll() is None, self.log
        return re.search(r"http://(localhost|127\.0\.0\.1):[1-9]\d*/", self.log)

    @property
    def log(self):
        return self._log.read_text()

    def is_quiet(self):
        """Whether it leaves the processor alone, as it does when no sampler runs."""
        return self.process.cpu_percent(0.5) < 8

    def __enter__(self):
        return self

    def __exit__(self, *details):
        self.process.send_signal(signal.SIGINT)
        _, lingering = psutil.wait_procs([self.process], timeout=10)
        for process in lingering:  # JupyterLab can be slow to stop on a busy machine
            process.kill()
        self._folder.cleanup()
        assert not (self._is_ours and lingering), "The app did not stop on Ctrl-C."


@contextmanager
def jupyter_lab(folder, *cells, theme="Light"):
    """Serve a notebook of these cells, and yield its address and the token that opens it."""
    kernel = {"name": "python3", "display_name": "Python 3"}
    code = list(map(nbformat.v4.new_code_cell, cells))
    notebook = nbformat.v4.new_notebook(cells=code, metadata={"kernelspec": kernel})
    nbformat.write(notebook, folder / "view.ipynb")
    settings = folder / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True, exist_ok=True)
    (settings / "themes.jupyterlab-settings").write_text(f'{{"theme": "JupyterLab {theme}"}}')
    token = secrets.token_hex()
    options = (
        *("-y", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=8899"),
        f"--IdentityProvider.token={token}",
        f"--ServerApp.root_dir={folder}",
        "--LabApp.news_url=None",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    )
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = os.environ | {name: str(folder / name) for name in folders}
    with Server(*options, command=["jupyterlab"], env=env) as lab:
        yield f"{lab.url}lab/tree/view.ipynb", token


class Tab:
    """One browser tab. `faults` gathers console errors and requests beyond loopback."""

    def __init__(self, browser, url, window=(1366, 768), **query):
        self.page = browser.new_page(viewport={"width": window[0], "height": window[1]})
        self.page.set_default_timeout(PATIENCE * 1000)
        self.faults = []
        self.page.on("console", lambda m: m.type == "error" and self.faults.append(m.text))
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", self._check_host)
        self.page.goto(f"{url}?{urlencode(query)}", wait_until="commit")

    def _check_host(self, request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http") and address.hostname not in ("localhost", "127.0.0.1"):
            self.faults.append(f"request to {request.url}")

    def wait_for_state(self, *states):
        """Wait for the status badge: preparing, waiting, warm-up, sampling, paused, ready…"""
        try:
            self.page.wait_for_selector(", ".join(f"[data-state={state}]" for state in states))
        except Exception as error:
            shown = self.page.locator("[data-state], .notice:visible").all_inner_texts()
            error.add_note(f"At {self.address} the page says: {shown}")
            raise

    def wait_for_text(self, text, within="body"):
        self.page.locator(within).get_by_text(text).filter(visible=True).first.wait_for()

    def wait_for_frames(self, count):
        goal = self.frames + count
        eventually(lambda: self.frames >= goal)

    def press(self, label):
        self.page.get_by_role("button", name=label).first.click()

    def wait_until_live(self):
        self.page.wait_for_selector("[data-frame]:not([data-frame='0'])", state="attached")

    def keep_changing_a_property(self):
        """Make every message from now on likely to cross a change that is still under way."""
        self.wait_until_live()
        self.page.evaluate(
            """() => {
                const models = [...Bokeh.documents[0].all_models]
                const beat = models.find(model => "heard" in model.properties)
                setInterval(() => beat.heard -= 1, 30)
            }"""
        )

    def field(self, label):
        self.wait_until_live()
        name = self.page.locator("label").filter(has_text=re.compile(f"^{label}"))
        return self.page.locator(".MuiFormControl-root:visible").filter(has=name).first

    def turn_to(self, page):
        """Follow a link of the header, and wait until the server has shown its page."""
        self.page.get_by_role("link", name=page, exact=True).click()
        eventually(lambda: "&" in self.address)

    def wait_for_fact(self, name, value):
        self.page.locator(f"[data-fact={name}]").get_by_text(value, exact=True).wait_for()

    def run_python(self):
        """Run the code behind the Python button just as it is shown, and return its names."""
        self.press("Python")
        code = self.page.locator("#Python pre").inner_text()
        self.page.keyboard.press("Escape")
        exec(code, names := {})
        return names

    def type_table(self, table):
        """Type into the Oracle's editor as a person does, with Tab between the cells."""
        self.page.get_by_label("Row 1, column 1").click()
        self.page.keyboard.press("Control+A")
        for count in re.findall(r"\d+", table):
            self.page.keyboard.type(count, delay=60)
            self.page.keyboard.press("Tab", delay=60)

    @property
    def table(self):
        cells = "rows => rows.map(row => [...row.children].map(cell => cell.value).join(' '))"
        return "; ".join(self.page.locator(".cells > div").evaluate_all(cells))

    @property
    def address(self):
        return self.page.evaluate("location.href")

    def run_command(self, command):
        self.page.evaluate("name => { jupyterapp.commands.execute(name) }", command)

    def choose(self, label, option):
        self.field(label).get_by_role("combobox").click()
        # The role depends on the version of Material UI.
        item, choice = (
            self.page.get_by_role(role, name=option, exact=True) for role in ("menuitem", "option")
        )
        item.or_(choice).and_(self.page.locator("li")).click()

    def enter(self, label, value):
        field = self.field(label).locator("input")
        field.first.fill(str(value))
        field.first.press("Enter")

    def upload(self, path, label="Open a file"):
        self.wait_until_live()
        chooser = self.page.locator("label").filter(has_text=label).locator("input[type=file]")
        chooser.set_input_files(path)

    def download(self, label):
        """Press a button, and return the path of the file that arrives."""
        with self.page.expect_download() as arriving:
            self.press(label)
        return arriving.value.path()

    def run_cell(self, index=0):
        self.page.locator(".jp-Notebook .cm-content").nth(index).click()
        self.page.keyboard.press("Control+Enter")

    def card(self, name):
        """Return the text of a card made by `markup.box`."""
        return self.page.locator(f'[data-card="{name}"]').inner_text()

    def plot(self, name, expression):
        """Evaluate JavaScript in which `plot` is the figure of a PlotCard."""
        find = f"Bokeh.documents.at(-1).get_model_by_name({name!r})"
        return self.page.evaluate(f"(plot => {expression})({find})")

    def data(self, name):
        """Return the columns behind a PlotCard's first glyph."""
        return self.plot(
            name,
            "JSON.parse(JSON.stringify({...plot.renderers[0].data_source.data},"
            " (_, value) => ArrayBuffer.isView(value) ? [...value] : value))",
        )

    @property
    def frames(self):
        """The frames that have reached the screen."""
        return int(self.page.locator("[data-frame]").get_attribute("data-frame"))

    @property
    def steps(self):
        return int(self.page.locator("[data-steps]").get_attribute("data-steps"))

    def close(self):
        self.page.close()
