"""The Search page's logic, without a browser."""

from types import SimpleNamespace

import numpy as np
import pytest

import fiberscope as fs
from fiberscope.optimize import PRESETS, Trace
from fiberscope.ui.pages.search.page import SearchView
from fiberscope.ui.plots.search import AttractorKey, destinations


def finished(view):
    """Run a view's search to its end, and draw that."""
    view.main  # noqa: B018
    view.engine = view.build()
    view.introduce()
    view.begin()
    view.engine.start()
    found = view.engine.result()
    view.draw(view.engine.snapshot())
    view.close()
    return found


def test_a_search_that_ends_short_of_its_budget_does_not_say_that_it_ran_out():
    preset = PRESETS["flyby"]
    found = fs.search(preset.model, seed=1, **preset.options)
    assert found.stopped == "budget"
    assert found.sentence.startswith("The search stopped after the last epoch that its budget")
    assert "may exist" in found.sentence
    assert "may exist" not in found.reason


def test_a_descent_takes_the_attractor_on_which_it_rests():
    labels = np.array([-1, -1, 3, 3, -1, 0, -1, -1])
    assert destinations(Trace(*[labels] * 4)).tolist() == [3, 3, 3, 3, 0, 0, -1, -1]


@pytest.mark.parametrize("preset", PRESETS)
def test_only_the_wrong_floor_is_said_to_miss_the_minimum(preset):
    view = SearchView(network=preset, pace="full")
    finished(view)
    assert ("Not the minimum" in view._verdicts.markup) == (preset == "wrong-floor")


@pytest.mark.parametrize(
    "settings", [{"network": "dominant"}, {"network": "pollination", "budget": 30_000, "walks": 3}]
)
def test_the_offered_python_finds_the_same_network(settings):
    view = SearchView(seed=5, pace="full", **settings)
    shown, names = finished(view), {"fs": fs}
    exec(view.settings.search_code(), names)
    assert (names["found"].best, names["found"].substeps) == (shown.best, shown.substeps)


def test_a_given_model_keeps_its_law_and_a_large_one_goes_without_the_oracle():
    model = fs.Model.from_network(fs.examples.heavy_tailed(100, 300), family="W", layers=3)
    view = SearchView(model, budget=20_000, walks=2)
    found = finished(view)
    assert found.model.law == model.law
    assert "oracle" not in view._verdicts.markup
    assert view._best._map.source.data["value"][0].sum() == model.total


def test_the_deepest_attractors_have_distinct_colours_and_keep_them():
    def catalog(*labels):
        return SimpleNamespace(attractors=[SimpleNamespace(label=label) for label in labels])

    key = AttractorKey()
    key.follow(catalog(0, 6, 12, 18, 24, 30, 36))
    before = dict(key.colours)
    key.follow(catalog(42, 0, 6, 12, 18, 24, 30))
    assert len(set(key.colours.values())) == 6
    assert all(key.colours[label] == before[label] for label in (0, 6, 12, 18, 24))
    assert key(30)[1] not in key.colours.values()
