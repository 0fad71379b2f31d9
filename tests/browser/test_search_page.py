"""The Search page, as a person uses it."""

import pytest

from fiberscope import search
from fiberscope.optimize import PRESETS

pytestmark = pytest.mark.browser
MARKERS = "[...plot.renderers[2].data_source.data.marker]"


def energy(tab, name):
    return float(tab.page.locator(f"[data-{name}]").get_attribute(f"data-{name}"))


@pytest.mark.slow
def test_it_shows_what_the_library_finds_and_says_when_there_is_nothing_to_find(open_tab):
    found = search(PRESETS["collapse"].model, seed=1, **PRESETS["collapse"].options)
    tab = open_tab(page="search", pace="full")
    tab.wait_for_state("finished")
    assert energy(tab, "energy") == found.energy == pytest.approx(energy(tab, "minimum"))
    assert "True minimum" in tab.card("finding")
    assert found.verdicts.dominance.sentence in tab.card("dominance")
    assert found.verdicts.collapse.sentence in tab.card("collapse")
    assert "0%, saturated" in tab.card("catalog")
    assert len(tab.data("descents")["colour"]) == found.n_attractors == 2
    markers, kinds = tab.plot("descents", MARKERS), [event.kind for event in found.events]
    assert markers.count("triangle") == kinds.count("leave") > 0
    assert markers.count("x") == kinds.count("prune")
    assert sorted(filter(None, tab.data("best")["value"][0])) == sorted(found.best.edges.weights)
    scroller = tab.page.locator(".main-scroll")
    assert scroller.evaluate("box => box.scrollHeight - box.clientHeight") == 0

    tab.choose("Network", "Tiny: three by three")
    tab.wait_for_text("Three by three", ".caption")
    tab.choose("Law", "Networks equally likely (W)")
    tab.wait_for_text("all networks are equally likely", "[data-card=finding]")
    assert tab.data("descents")["xs"] == []
    assert "network=three-by-three" in tab.page.url
