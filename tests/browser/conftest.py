"""One server and one browser for all the browser tests."""

import pytest
from browser.driver import CHROMIUM, Server, Tab, require_program


@pytest.fixture(scope="session")
def chromium():
    require_program(CHROMIUM, "chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server(chromium):
    with Server() as running:
        yield running
        assert running.log.splitlines()[1:] == []  # the address, and no warning or traceback


@pytest.fixture
def open_tab(chromium, request):
    """Return a function that opens the app with some settings. No tab may have a fault."""
    tabs = []

    def open_one(url=None, **query):
        tabs.append(Tab(chromium, url or request.getfixturevalue("server").url, **query))
        return tabs[-1]

    yield open_one
    for tab in tabs:
        tab.close()
    assert [fault for tab in tabs for fault in tab.faults] == []
