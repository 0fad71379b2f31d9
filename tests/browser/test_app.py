"""The shell, Explore and Compare, as a person uses them."""

import re

import pytest
from browser.driver import Server, eventually

pytestmark = pytest.mark.browser
PLOTS = ("draw", "trace", "occupancy", "distance", "bridges")
HOSTILE = "<img src=x onerror=console.error(1)>"


def test_it_opens_running_and_obeys_its_buttons(open_tab):
    tab = open_tab()
    tab.wait_for_text("US air routes", ".caption")
    assert tab.steps > 0
    before = {name: tab.data(name) for name in PLOTS}
    eventually(lambda: all(tab.data(name) != before[name] for name in PLOTS))
    assert len(tab.data("trace")["ys"]) == 4
    tab.wait_for_text("R̂ =", "[data-card=collapse]")
    assert sum(tab.data("observed")["value"][0]) == sum(tab.data("draw")["value"][0]) == 9161
    assert not tab.page.locator(".card-ladder").is_visible()
    bridges = tab.page.locator(".card-bridges .readout.mathjax_ignore").all_inner_texts()
    assert re.search(r"([\d.]+%) new table", bridges[0])[1] in bridges[1].split("same")[0]

    box = tab.page.locator(".card-trace").bounding_box()
    tab.page.mouse.move(box["x"] + 130, box["y"] + 90)
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"] + 230, box["y"] + 180, steps=3)
    tab.page.mouse.up()
    tab.wait_for_frames(1)
    zoomed = tab.plot("trace", "plot.x_range.end")
    tab.wait_for_frames(4)
    assert tab.plot("trace", "plot.x_range.end") == zoomed < tab.steps

    tab.press("Pause")
    tab.wait_for_state("paused")
    tab.press("Reset")
    tab.wait_for_state("ready")
    assert tab.data("trace")["ys"] == []
    tab.press("Step")
    assert tab.steps > 0
    tab.wait_for_state("paused")
    assert len(tab.data("trace")["ys"][0]) == 1
    marks = tab.page.locator("[data-card=dominance] .mark")
    assert "Not yet known" in tab.card("dominance")
    assert set(marks.all_inner_texts()) == {"…"}
    eventually(lambda: tab.plot("trace", "plot.x_range.end") != zoomed)


@pytest.mark.slow
def test_the_trace_fills_its_plot_long_after_warm_up(open_tab):
    tab = open_tab(network="three-by-three")
    tab.wait_for_state("sampling")
    filled = """(steps => (steps.at(-1) - steps[0]) / (plot.x_range.end - plot.x_range.start))(
        plot.renderers[0].data_source.data.xs[0])"""
    eventually(lambda: (steps := tab.data("trace")["xs"][0])[0] > 2 * (steps[-1] - steps[0]))
    tab.press("Pause")
    eventually(lambda: tab.plot("trace", filled) > 0.95, 20)
    assert tab.page.locator(".links svg").count() == 1  # margins have no observed side


@pytest.mark.slow
def test_a_tempered_run_shows_its_ladder(open_tab, tmp_path):
    tab = open_tab(network="two-islands")
    (tmp_path / "t.csv").write_text(",w,x,y,z\na,50,39,0,0\nb,44,30,0,0\nc,0,0,3,3\nd,0,0,0,1\n")
    tab.upload(tmp_path / "t.csv")
    tab.wait_for_text("t.csv", ".caption")
    tab.choose("Pace", "Steady")
    tab.page.wait_for_selector("[data-trips]:not([data-trips='0'])")
    eventually(lambda: len(set(tab.data("ladder")["ys"][-1])) > 1)
    assert tab.page.locator(".swaps i").count() >= 1
    tab.page.get_by_text("Tempering", exact=True).click()
    tab.page.locator(".card-ladder").wait_for(state="hidden")


@pytest.mark.slow
def test_settings_travel_in_the_address_and_bad_ones_are_explained(open_tab):
    tab = open_tab(network="two-islands", kernel="unit", rho=0, seed=HOSTILE, size=10**9)
    tab.wait_for_text("Seed must be a whole number", "[role=alert]")
    tab.wait_for_text("Size must be one of", "[role=alert]")
    tab.wait_for_text("No bridge has been tried")

    assert not tab.run_python()["run"].converged

    tab.enter("Bridge share", 0.25)
    tab.wait_for_text("Converged:", "[data-card=convergence]")
    tab.wait_for_text("Energy is constant here", ".card-trace")
    eventually(lambda: "rho=0.25" in tab.address)
    tab.press("Python")
    tab.wait_for_text("fs.UnitKernel(rho=0.25, cap=16, lam=1.0)")
    tab.page.keyboard.press("Escape")

    tab.choose("Kernel", "Line")
    eventually(lambda: "kernel=line&rho=0.25&cap=&" in tab.address)

    tab.choose("Law", "Counts have a ceiling (B)")
    tab.wait_for_text("B with 2 layers", ".caption")
    tab.enter("Layers", 1)
    tab.page.locator(".notice.bad:visible").wait_for()
    tab.wait_for_state("stopped")
    assert "layers=1" in tab.address
    assert not tab.page.locator(".caption").is_visible()
    assert tab.page.get_by_role("button", name="Reset").is_disabled()
    tab.press("Undo the change")
    tab.wait_for_text("B with 2 layers", ".caption")
    eventually(lambda: tab.field("Layers").locator("input").input_value() == "")
    tab.page.locator(".term", has_text="Dominance").focus()
    tab.wait_for_text("A deeper one may still exist", ".help")


@pytest.mark.slow
def test_compare_races_both_kernels_and_nothing_runs_once_it_is_left(open_tab, server):
    tab = open_tab(window=(390, 844), theme="dark", network="commuting")
    tab.wait_for_state("warm-up", "sampling")
    assert tab.page.locator(".main-scroll").evaluate("box => box.scrollWidth") <= 390
    tab.page.get_by_label("Page", exact=True).select_option("compare")
    tab.wait_for_text("The race")
    tab.press("Pause")
    eventually(server.is_quiet, 30)  # so Explore's sampler has stopped too

    tab.page.set_viewport_size({"width": 1366, "height": 768})
    tab.choose("Network", "Pollination web (synthetic)")
    tab.press("Run")
    tab.wait_for_text("Both have converged", "[data-card=score]")
    assert tab.data("rates")["rate"][-1] > 0
    assert "page=compare&network=pollination" in tab.page.url
    assert not server.is_quiet()
    tab.close()
    eventually(server.is_quiet, 30)


@pytest.mark.slow
def test_a_file_is_shown_with_its_notes_and_its_labels_stay_text(open_tab, tmp_path):
    path = tmp_path / f"{HOSTILE}.csv"
    path.write_text(f"a,b,n\n{HOSTILE},bee,9\n{HOSTILE},moth,2\nvetch,bee,2\nvetch,moth,3\nx,bee,1")
    with Server(path, "--weight", "n", "--drop", "x") as server:
        tab = open_tab(server.url)
        tab.wait_for_text(f"{HOSTILE}.csv · bipartite, 2 × 2 · 4 edges", ".caption")
        tab.wait_for_text("Taken as bipartite", ".caption")
        tab.wait_for_state("sampling")
        tab.page.locator(".links circle").first.hover()
        tab.wait_for_text(HOSTILE, ".help")
        tab.page.locator(".card-occupancy").hover(position={"x": 120, "y": 90})
        tab.wait_for_text(HOSTILE, ".bk-tooltip-content")
        assert tab.page.locator("img[src=x]").count() == 0
        tab.close()
