"""Lessons 2, 5, 6 and 8 make their points with live numbers, and every lesson is a click away."""

import math
from itertools import islice

import pytest
from browser.driver import eventually

from fiberscope import Model, Network, UnitKernel
from fiberscope.kernels.narration import narrate
from fiberscope.ui.lessons.narrator import reached
from fiberscope.ui.lessons.one_step import START, OneStepSettings
from fiberscope.ui.pages import LESSONS

pytestmark = pytest.mark.browser


def point(tab, selector=""):
    """Wait for the live sentence to match a selector, and return its numbers."""
    return tab.page.locator(f".point{selector}").evaluate("point => ({...point.dataset})")


@pytest.mark.slow
def test_one_step_shows_the_kernels_own_substeps(open_tab):
    start, s = Network.from_matrix(START, "bipartite"), OneStepSettings()
    kernel = UnitKernel(s.rho, s.cap, s.lam)
    substeps = list(islice(narrate(Model.from_network(start), start, kernel, s.seed), 10))
    assert [substep.bridge for substep in substeps[:3]] == ["departed", "away", "returned"]
    assert substeps[2].after.tolist() != START
    tab = open_tab(page="one-step")
    tab.wait_for_state("ready")
    rounds = iter(range(1, 100))

    def step():
        tab.press("Step")
        return point(tab, f"[data-round='{next(rounds)}']")

    def counts():
        return [int(text) for text in tab.page.locator(".cell .count").all_text_contents()]

    for substep in substeps:
        assert step()["beat"] == "proposed"
        change = (substep.proposed - substep.before).ravel().tolist()
        for picture in (".cell", ".edge"):
            signs = "e => e.matches('.takes') - e.matches('.gives')"
            assert tab.page.locator(picture).evaluate_all(f"all => all.map({signs})") == change
        shown = tab.page.locator("[data-factor]").evaluate_all("a => a.map(e => e.dataset.factor)")
        terms = substep.weight_ratio, substep.proposal_ratio, substep.potential_ratio
        assert list(map(float, shown)) == pytest.approx([*terms, math.prod(terms)], nan_ok=True)
        numbers = step()
        if reached(substep).tolist() != substep.after.tolist():
            numbers = step()
        assert counts() == substep.after.ravel().tolist()
        assert (numbers["edges"] == "7") == (substep.bridge not in ("departed", "away"))
    assert (numbers["beat"], numbers["returned"], numbers["undone"]) == ("undone", "1", "1")

    tab.enter("Cap", 1)
    tab.wait_for_state("ready")
    tab.choose("Pace", "Fast")
    tab.press("Run")
    eventually(lambda: int(point(tab)["undone"]) >= 2)
    assert point(tab)["returned"] == "0"


@pytest.mark.slow
def test_only_the_line_kernel_mixes_until_the_network_is_light(open_tab):
    tab = open_tab(page="not-mixed")
    heavy = point(tab, "[data-converged=line]")
    assert float(heavy["lineRhat"]) < 1.05 < 1.5 < float(heavy["unitRhat"])
    tab.choose("Weight", "2 events per edge")
    assert float(point(tab, "[data-converged='line unit']")["unitRhat"]) < 1.05


@pytest.mark.slow
def test_a_dominant_attractor_is_wrong_until_the_explorers_can_leave(open_tab):
    tab = open_tab(page="inverted", window=(390, 844))
    trapped = point(tab, "[data-dominant='1']")
    assert float(trapped["gap"]) > 1
    assert "Not the minimum" in tab.card("finding")
    assert tab.page.locator(".main-scroll").evaluate("box => box.scrollWidth") <= 390
    tab.wait_for_state("finished")
    tab.choose("Problem", "Explorers made to leave")
    assert int(point(tab, "[data-dominant='1'][data-gap='0.0']")["left"]) > 0

    tab.page.get_by_label("Page", exact=True).select_option(label="2. One step at a time")
    tab.wait_for_text("Lesson 2 of 8")
    assert tab.page.locator(".main-scroll").evaluate("box => box.scrollWidth") <= 390


@pytest.mark.slow
def test_chains_agree_and_are_wrong_until_they_have_a_ladder(open_tab):
    tab = open_tab(page="agreement")
    stuck = point(tab, "[data-outcome=disagrees][data-converged=True]")
    assert float(stuck["rhat"]) < 1.01
    assert float(stuck["seen"]) < 1e-12
    assert tab.page.locator(".links .new").count() > 0
    tab.page.get_by_role("switch").click()
    assert float(point(tab, "[data-outcome=agrees]")["seen"]) > 0.99
    assert int(tab.page.locator("[data-trips]").get_attribute("data-trips")) > 0


def test_each_lesson_is_one_click_away_and_leads_to_the_next(open_tab):
    tab = open_tab(page="one-step")
    tab.wait_for_state("ready")
    tab.page.evaluate("window.neverReloaded = true")
    pages = tab.page.get_by_role("navigation", name="Pages")
    for number, lesson in enumerate(LESSONS, 1):
        link = pages.get_by_role("link", name=f"{number}. {lesson.title}")
        assert link.bounding_box()["x"] < 1366 - 120  # clear of the theme's switch
    pages.get_by_role("link", name="6. R̂ inverted").click()
    tab.wait_for_text("Lesson 6 of 8")
    tab.page.get_by_role("link", name="Previous").click()
    tab.wait_for_text("Lesson 5 of 8")
    tab.page.get_by_role("link", name="Next").press("Enter")
    tab.wait_for_text("Lesson 6 of 8")
    eventually(lambda: "page=inverted" in tab.page.url)
    assert pages.locator("[aria-current]").inner_text() == "6"
    assert tab.page.evaluate("window.neverReloaded")
