"""What the benchmarks borrow from the tests: the browser driver, and fibers with known minima."""

import sys
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser.driver import CHROMIUM, Server, Tab, eventually, jupyter_lab
from known_minima import random_fibers

__all__ = ["Server", "Tab", "chromium", "eventually", "jupyter_lab", "random_fibers"]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)
