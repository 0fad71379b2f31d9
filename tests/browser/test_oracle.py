"""The Oracle page and the lessons that are built from it."""

import pytest
from browser.driver import eventually

pytestmark = pytest.mark.browser


def wait_for(tab, **data):
    """Return the first element that has all these data attributes."""
    return tab.page.wait_for_selector("".join(f'[data-{k}="{v}"]' for k, v in data.items()))


def point(tab, name):
    return float(tab.page.locator(".point").get_attribute(f"data-{name}") or "nan")


@pytest.mark.slow
def test_the_bridge_turns_disagreement_into_agreement(open_tab):
    tab = open_tab(page="oracle", preset="two-islands", rho=0)
    wait_for(tab, verdict="disagrees")
    wait_for(tab, classes=2)
    assert tab.data("law")["sampled"] == [1, 0]
    assert "Turn the bridge on" in tab.card("checks")

    tab.enter("Bridge share", 0.05)
    wait_for(tab, verdict="agrees")
    wait_for(tab, classes=1)
    assert tab.data("law")["sampled"] == pytest.approx([0.5, 0.5], abs=0.05)
    assert tab.card("agreement").count(" agrees") == 4
    marks = "plot.renderers.at(-1).data_source.data.x.join()"
    before = tab.plot("graph", marks)
    eventually(lambda: tab.plot("graph", marks) != before)
    card = tab.page.locator(".card-law")
    card.hover(position={"x": 200, "y": 120})
    tab.page.get_by_text("0 2\n2 0").wait_for()

    tab.enter("Edges E", 3)
    tab.wait_for_text("Possible values of E: 2, 4.", "[role=alert]")
    cell = tab.page.get_by_label("Row 1, column 1")
    cell.fill("1")
    cell.press("Enter")
    tab.wait_for_text("Rows 3 2, columns 3 2", ".caption")
    assert "table=1+2%3B+2+0" in tab.page.url
    tab.press("Add a column")
    tab.wait_for_text("columns 3 2 0", ".caption")

    tab.choose("Network", "Tiny: fixed and forbidden pairs")
    tab.wait_for_text("Fixed and forbidden pairs", ".caption")
    cell = tab.page.get_by_label("Row 3, column 4")
    cell.fill("7")
    cell.press("Enter")
    tab.wait_for_text("Rows 6 5", ".caption")
    tab.wait_for_text("pairs: 1 fixed, 1 forbidden", ".caption")
    tab.press("Add a row")
    tab.wait_for_text("The fixed pairs were left out", ".caption")


@pytest.mark.slow
def test_lesson_one_the_families_weigh_one_fiber_differently(open_tab):
    tab = open_tab(page="fiber", pace="full")
    wait_for(tab, tables=4, ratio=2.25)
    eventually(lambda: point(tab, "error") < 0.02)
    tab.choose("Law", "Networks equally likely (W)")
    wait_for(tab, tables=4, ratio=1)
    eventually(lambda: point(tab, "error") < 0.02)
    for step, tables in (
        (lambda: tab.enter("Edges E", 4), 4),
        (lambda: tab.enter("Edges E", ""), 11),
        (lambda: (tab.choose("Law", "Counts have a ceiling (B)"), tab.enter("Layers", 3)), 8),
        (lambda: tab.enter("Layers", 2), 2),
    ):
        step()
        wait_for(tab, tables=tables)
    tab.enter("Edges E", 4)
    tab.wait_for_text("The fiber is empty", "[role=alert]")
    tab.wait_for_text("There is nothing to show", ".point")


@pytest.mark.slow
def test_lesson_three_only_a_bridge_reaches_the_other_island(open_tab):
    tab = open_tab(page="islands", pace="full")
    wait_for(tab, outcome="disagrees", seen=1)
    tab.page.get_by_role("switch").click()
    wait_for(tab, outcome="agrees", seen=2)
    assert point(tab, "across") == pytest.approx(0.5, abs=0.05)


@pytest.mark.slow
def test_lesson_four_a_longer_cap_crosses_but_never_turns_the_triangle(open_tab):
    tab = open_tab(page="short-cap", pace="full")
    wait_for(tab, outcome="disagrees", seen=1)
    tab.wait_for_text("at least 5", ".point")
    tab.enter("Cap", 16)
    wait_for(tab, outcome="agrees", seen=2)
    tab.choose("Fiber", "The triangle")
    wait_for(tab, outcome="disagrees", seen=1)
    tab.wait_for_text("No cap joins them", ".point")
    tab.choose("Kernel", "Line")
    wait_for(tab, outcome="agrees", seen=2)
