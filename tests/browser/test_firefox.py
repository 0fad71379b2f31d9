"""A smoke run in Firefox. Playwright drives only its own build, so this speaks WebDriver BiDi."""

import itertools
import json
import re
import shutil
import subprocess
from contextlib import closing, contextmanager

import pytest
import websocket
from browser.driver import PATIENCE, eventually, require_program

pytestmark = pytest.mark.browser
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
FIND = """
const within = root => [...root.querySelectorAll("*")].flatMap(e => [e, ...e.shadowRoot ? within(e.shadowRoot) : []])
const find = selector => within(document).find(element => element.matches(selector))
"""  # noqa: E501


@contextmanager
def firefox(folder, errors):
    """Yield a function that sends a command, and the id of the one tab."""
    options = ("--headless", "--profile", folder, "--remote-debugging-port", "0")
    log, numbers = folder / "log", itertools.count(1)
    with log.open("w") as output, subprocess.Popen([FIREFOX, *options], stderr=output) as process:
        try:
            address = eventually(lambda: re.search(r"ws://127\.0\.0\.1:\d+(?=\s)", log.read_text()))
            connect = {"timeout": PATIENCE, "suppress_origin": True, "http_no_proxy": ["127.0.0.1"]}
            with closing(websocket.create_connection(f"{address[0]}/session", **connect)) as link:

                def send(method, **params):
                    number = next(numbers)
                    link.send(json.dumps({"id": number, "method": method, "params": params}))
                    while (message := json.loads(link.recv())).get("id") != number:
                        if message["params"]["level"] == "error":
                            errors.append(message["params"]["text"])
                    assert message["type"] == "success", message
                    return message["result"]

                send("session.new", capabilities={})
                send("session.subscribe", events=["log.entryAdded"])
                yield send, send("browsingContext.create", type="tab")["context"]
        finally:
            process.terminate()


@pytest.mark.slow
def test_it_runs_turns_pages_and_goes_back(server, tmp_path):
    require_program(FIREFOX, "firefox-esr")
    errors = []
    with firefox(tmp_path, errors) as (send, tab):

        def value(script):
            command = {"target": {"context": tab}, "awaitPromise": False, "userActivation": True}
            result = send("script.evaluate", expression=f"{{{FIND}\n{script}}}", **command)
            return result.get("result", {}).get("value")

        send("browsingContext.navigate", context=tab, url=f"{server.url}?network=three-by-three")
        steps = eventually(lambda: value("find('[data-steps]')?.dataset.steps"), pause=0.5)
        eventually(lambda: value("find('[data-steps]').dataset.steps") != steps, pause=0.5)
        assert value("find('.links svg').getBoundingClientRect().height") > 100
        value("find('a[data-page=oracle]').click()")
        eventually(lambda: value("find('[data-tables]')?.dataset.tables") == "30", pause=0.5)
        value("history.back()")
        eventually(lambda: value("!!find('[data-card=dominance]')"), pause=0.5)
        assert "page=explore&network=three-by-three" in value("location.search")
    assert errors == []
