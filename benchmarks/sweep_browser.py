"""The part of sweep.py that needs a browser: the app, and a live view in JupyterLab."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from borrowed import Server, Tab, chromium, jupyter_lab

DOWNLOADS = {
    "report": "Report (HTML)",
    "figure files": "Figures (SVG and PDF)",
    "cell table": "Cells (CSV)",
    "save": "Saved run",
    "export CSV": "Draws (CSV)",
    "export Parquet": "Draws (Parquet)",
}
PATIENCE_MILLISECONDS = 900_000


def _open_places(tab: Tab, folder: Path) -> None:
    tab.press("Pairs, costs or coordinates")
    tab.upload(folder / "places.csv", "Open coordinates")
    tab.wait_for_text("The observed mean cost is")


def _open_undirected(tab: Tab, folder: Path) -> None:
    tab.upload(folder / "mutual.csv")
    tab.press("Pairs have no direction")
    tab.wait_for_fact("Kind", "undirected")


def _open_sites(tab: Tab, folder: Path) -> None:
    tab.upload(sorted((folder / "sites").iterdir()), "Open several files")
    tab.wait_for_text("10 networks", ".caption")


# Each further test: the settings of its page, and what is uploaded there.
TESTS: dict[str, tuple[dict[str, str], Callable[[Tab, Path], None]]] = {
    "modularity": ({"statistics": "modularity"}, lambda tab, folder: None),
    "degrees held": ({"degrees": "yes"}, lambda tab, folder: None),
    "distances": ({}, _open_places),
    "undirected": ({}, _open_undirected),
    "ten networks": ({}, _open_sites),
}


class Stopwatch(dict[str, float]):
    """Seconds by feature."""

    @contextmanager
    def timing(self, feature: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self[feature] = time.perf_counter() - began


def in_app(file: Path, seed: int, margins: list[int], budget: int, only_live: bool) -> Stopwatch:
    """Time each feature from the click, or from the request for its page."""
    watch = Stopwatch()
    with chromium() as browser, Server(file) as server:

        def open_page(page: str, **settings: object) -> Tab:
            tab = Tab(browser, server.url, page=page, seed=seed, **settings)
            tab.page.set_default_timeout(PATIENCE_MILLISECONDS)
            return tab

        def leave(tab: Tab) -> None:
            if (pause := tab.page.get_by_role("button", name="Pause", disabled=False)).count():
                pause.click()
            assert not tab.faults, tab.faults
            tab.close()

        with watch.timing("sample"):
            with watch.timing("first plots"):
                tab = open_page("explore")
                tab.page.wait_for_selector("[data-steps]")
            if not only_live:
                tab.page.wait_for_selector("[data-card=convergence] .badge.good")
        leave(tab)

        tab = open_page("null-test", network="pollination", beside="none")
        tab.wait_for_state("ready")
        with watch.timing("read"):
            tab.upload(file)
            tab.wait_for_text("The first rows of the file")
        tab.wait_for_text(file.name, ".caption")
        if only_live:
            del watch["sample"]
            return watch
        with watch.timing("null test"):
            tab.press("Run the test")
            tab.wait_for_state("finished")
        for feature, label in DOWNLOADS.items():
            with watch.timing(feature):
                tab.download(label)
        tab.choose("Side by side", "ME, W and strengths only")
        tab.wait_for_state("changed")
        with watch.timing("three nulls"):
            tab.press("Run the test")
            tab.wait_for_state("finished")
        leave(tab)

        for feature, (settings, upload) in TESTS.items():
            tab = open_page("null-test", beside="none", **settings)
            tab.wait_for_state("ready")
            upload(tab, file.parent)
            with watch.timing(feature):
                tab.press("Run the test")
                tab.wait_for_state("finished")
            leave(tab)

        with watch.timing("search"):
            tab = open_page("search", budget=budget)
            tab.wait_for_state("finished")
        leave(tab)

        typed = " ".join(map(str, margins))
        with watch.timing("oracle"):
            tab = open_page("oracle", rows=typed, columns=typed, edges="", pace="full")
            tab.page.wait_for_selector("[data-verdict=agrees]")
        leave(tab)
    return watch


def first_plots_in_jupyter(file: Path, seed: int) -> float:
    """Return the seconds from running the cell of an Explorer to its first plots."""
    cells = (
        f"import fiberscope as fs; net = fs.read({str(file)!r}); print('It is' + ' read.')",
        f"fs.Explorer(net, seed={seed})",
    )
    with chromium() as browser, jupyter_lab(file.parent, *cells) as (url, token):
        tab = Tab(browser, url, window=(1366, 1100), token=token)
        tab.wait_for_text("| Idle")
        tab.run_cell(0)
        tab.wait_for_text("It is read.")
        began = time.perf_counter()
        tab.run_cell(1)
        tab.page.wait_for_selector("[data-steps]")
        return time.perf_counter() - began
