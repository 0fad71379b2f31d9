"""The app behind a proxy with a path, over a slow link, and when its server stops."""

import time

import pytest
from browser.driver import Server, eventually
from browser.proxy import Proxy

from fiberscope.ui.app.server import UNUSED_SESSION_MILLISECONDS

pytestmark = pytest.mark.browser


@pytest.mark.slow
def test_a_browser_that_connects_after_its_session_has_expired_asks_no_cdn(open_tab):
    def dawdle(route):
        time.sleep(UNUSED_SESSION_MILLISECONDS / 1000 + 2)
        route.continue_()

    tab = open_tab(page="one-step")
    tab.page.route("**/bokeh.min.js*", dawdle)
    tab.page.reload()
    tab.press("Step")
    tab.page.wait_for_selector(".point[data-round='1']")
    assert tab.faults == []


@pytest.mark.slow
def test_behind_a_slow_proxy_with_a_path_until_the_server_stops(open_tab, tmp_path):
    with Proxy("/class/mcmc/") as proxy:
        with Server("--allow-origin", proxy.url) as server:
            proxy.serve(server.url)
            tab = open_tab(proxy.url, page="oracle")
            tab.wait_for_state("sampling")
            proxy.delay = 0.25
            tab.type_table("3 1 0; 1 2 2; 0 4 1")
            tab.wait_for_text("Rows 4 5 5, columns 4 7 3", ".caption")
            tab.wait_for_frames(3)
            assert tab.table == "3 1 0; 1 2 2; 0 4 1"

            # New row sums empty the field of E, and that news crosses what is typed there next.
            tab.choose("Network", "Tiny: three by three")
            tab.wait_for_text("Three by three", ".caption")
            proxy.delay = 1.5
            tab.enter("Row sums", "4 4 4")
            tab.enter("Edges E", 6)
            tab.wait_for_text("Rows 4 4 4, columns 5 4 3 · directed, 3 × 3 · 6 edges", ".caption")
            eventually(lambda: tab.field("Edges E").locator("input").input_value().strip() == "6")
            proxy.delay = 0.25

            # The link is followed before the server has told the browser of the new seed.
            tab.enter("Seed", 77)
            tab.turn_to("Compare")
            tab.wait_for_text("The race")
            tab.page.go_back()
            tab.wait_for_text("Rows 4 4 4, columns 5 4 3", ".caption")
            eventually(lambda: "seed=77" in tab.address)
            assert tab.address.startswith(f"{proxy.url}?page=oracle")

            (tmp_path / "web.csv").write_text(",bee,fly\nsage,3,1\nrue,1,4\n")
            tab.upload(tmp_path / "web.csv")
            tab.wait_for_text("web.csv", ".caption")
            tab.wait_for_state("sampling")
            assert (proxy.strays, tab.faults) == ([], [])

        tab.wait_for_text("The connection to the server is lost", "[role=alert]")
        assert not tab.page.locator("[data-state]").is_visible()
        assert tab.page.get_by_role("button", name="Reload").is_visible()
        tab.close()
        tab.faults = [fault for fault in tab.faults if "WebSocket" not in fault]
