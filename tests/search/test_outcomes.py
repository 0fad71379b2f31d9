import os
from itertools import chain

import numpy as np
import pytest
from known_minima import random_fibers
from oracle_checks import FULL

import fiberscope as fs
from fiberscope.optimize import PRESETS

pytestmark = pytest.mark.filterwarnings("error")
each_seed = pytest.mark.parametrize(
    "seed", range(int(os.environ.get("SEARCH_SEEDS", 2 if FULL else 1)))
)


def run(name, seed):
    preset = PRESETS[name]
    found = fs.search(preset.model, seed, workers=1, **preset.options)
    assert preset.model.violation(found.best) is None
    assert found.energy == pytest.approx(preset.model.energy(found.best))
    return found, found.energy - fs.enumerate_fiber(preset.model).energies.min()


def unmet(found):
    return [text for text, met in found.verdicts.dominance.conditions if not met]


@each_seed
def test_dominant_over_a_mixed_competitor(seed):
    found, gap = run("dominant", seed)
    best, *rivals = found.attractors
    assert (found.stopped, found.saturated, gap) == ("dominant", True, pytest.approx(0))
    assert any(rival.mixed() for rival in rivals)
    assert all(best.occupancy > rival.occupancy for rival in rivals)


@each_seed
def test_a_lone_floor(seed):
    found, gap = run("lone-floor", seed)
    assert (found.stopped, len(found.attractors), gap) == ("dominant", 1, pytest.approx(0))
    assert (found.leftover_mass, found.saturation) == (0, 1)
    assert found.attractors[0].arrivals == found.arrivals >= 20
    assert "only attractor found" in found.verdicts.dominance.sentence


@each_seed
def test_a_tie(seed):
    found, gap = run("tie", seed)
    assert (found.stopped, found.ties, gap) == ("budget", 4, pytest.approx(0))
    assert np.isclose(fs.enumerate_fiber(found.model).energies, found.energy).sum() == 4
    assert found.verdicts.dominance.holds is False
    assert "share the lowest energy" in found.sentence


@each_seed
def test_a_competitor_that_is_only_a_flyby(seed):
    found, _ = run("flyby", seed)
    assert unmet(found) == ["A competitor has mixed too"]
    assert [basin.arrivals for basin in found.attractors] == [4, 1]
    assert "flyby" in found.verdicts.dominance.sentence


@each_seed
def test_deepest_but_less_occupied(seed):
    found, _ = run("less-occupied", seed)
    assert unmet(found) == ["It has more occupants than any competitor (2 against 4)"]
    assert found.verdicts.dominance.holds is False


@each_seed
def test_collapsed_explorers_are_made_to_leave(seed):
    found, gap = run("collapse", seed)
    first = [event for event in found.events if event.time == 1]
    assert [event.kind for event in first] == ["leave", "leave"]
    assert first[0].energy > found.energy + 1
    assert gap == pytest.approx(0)


@each_seed
def test_a_dominant_attractor_need_not_be_the_minimum(seed):
    found, gap = run("wrong-floor", seed)
    assert found.verdicts.dominance.holds
    assert gap > 1
    assert "a deeper one may exist" in found.verdicts.dominance.sentence
    assert "may exist" in repr(found)
    words = (repr(found) + found._repr_html_() + str(found.to_dict())).lower()
    assert not any(claim in words for claim in ("global", "optim", "proven"))


@pytest.mark.slow
def test_it_finds_the_minimum_of_random_problems_and_respects_ties():
    n_tied = n_missed_without_heat = 0
    for seed, fiber in enumerate(random_fibers(16 if FULL else 8)):
        found = fs.search(fiber.model, seed, budget=300_000, workers=1)
        lowest = fiber.energies.min()
        assert found.energy == pytest.approx(lowest, abs=1e-9)
        assert found.ties <= np.isclose(fiber.energies, lowest, rtol=0, atol=1e-9).sum()
        assert not (found.ties > 1 and found.verdicts.dominance.holds)
        n_tied += found.ties > 1
        hasty = fs.search(fiber.model, seed, walks=2, budget=1, hottest=1e6, workers=1)
        n_missed_without_heat += hasty.energy > lowest + 1e-9
    assert n_tied >= 2
    assert n_missed_without_heat >= 1  # the problems are not solved by their starts


@pytest.mark.slow
def test_it_finds_the_minimum_of_undirected_models_with_degrees_and_costs():
    n_missed_without_heat, every = 0, ("undirected", "degrees", "costs")
    families = [*((feature,) for feature in every), every]
    fibers = (enumerate(random_fibers(20 if FULL else 2, 0, *each)) for each in families)
    for seed, fiber in chain.from_iterable(fibers):
        found = fs.search(fiber.model, seed, budget=300_000 if FULL else 100_000, workers=1)
        assert fiber.energies[fiber.state_of(found.best)] == pytest.approx(found.energy)
        assert found.energy == pytest.approx(fiber.energies.min(), abs=1e-9)
        hasty = fs.search(fiber.model, seed, walks=2, budget=1, hottest=1e6, workers=1)
        n_missed_without_heat += hasty.energy > found.energy + 1e-9
    assert n_missed_without_heat >= 1


def test_an_open_gamma_is_fitted_first_and_reported():
    towns = fs.examples.TINY_FIBERS["distance"].model
    found = fs.search(towns, 1, budget=50_000, workers=1)
    assert found.gamma == found.model.gamma == found.to_dict()["gamma"]
    assert found.gamma == pytest.approx(fs.enumerate_fiber(towns).model.gamma, rel=0.2)
    assert found.energy == pytest.approx(fs.enumerate_fiber(found.model).energies.min())
    assert found.mean_costs["observed"] == towns.costs.mean(towns.observed)
    assert "best" in found.facts()["Mean cost"]


def test_ones_are_not_all_alike_once_costs_or_undirected_loops_weigh_them():
    ones = {"n_edges": 3, "family": "W", "cost": np.arange(9).reshape(3, 3) ** 2}
    assert fs.search(fs.Model([1] * 3, [1] * 3, **ones, gamma=0), 1).stopped == "constant"
    cheapest = fs.search(fs.Model([1] * 3, [1] * 3, **ones, gamma=0.1), 1, budget=20_000)
    assert cheapest.best.to_numpy().tolist() == np.eye(3)[::-1].tolist()
    ring = fs.search(fs.Model([2] * 3, n_edges=3, kind="undirected"), 1, budget=20_000)
    assert (ring.best.n_loops, ring.energy) == (0, 0)
    assert ring.stopped != "constant"


def test_a_tie_on_one_support_is_a_tie():
    found = fs.search(fs.Model([5, 5], [5, 5], n_edges=4), 1, budget=300_000)
    assert (found.ties, len(found.attractors), found.verdicts.dominance.holds) == (2, 1, False)


def test_walks_from_one_table_are_one_occupant():
    preset = PRESETS["wrong-floor"]
    found = fs.search(preset.model, 1, **{**preset.options, "start": preset.options["start"][0]})
    (basin,) = found.attractors
    assert (len(basin.chains), basin.occupancy, basin.arrivals) == (4, 1, 1)
    assert found.verdicts.dominance.holds is False
