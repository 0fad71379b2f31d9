import numpy as np
import pytest
from scipy.linalg import block_diag

import fiberscope as fs
from fiberscope.diagnostics.attractors import Summary
from fiberscope.model import NO_EDGES
from fiberscope.optimize import PRESETS
from fiberscope.optimize.catalog import Arrival, Catalog
from fiberscope.optimize.minimum import Minimum
from fiberscope.optimize.steering import Standing, choose_occupants, dismiss


def standing(label, energy, lineage=0, draws=64, stalled=False):
    return Standing(label, lineage, energy, np.full(64, float(energy)), draws, stalled)


def arrival(lineage, place, energy=None):
    energy = float(place if energy is None else energy)
    home = Minimum(energy, NO_EDGES, frozenset([place]))
    return Arrival(lineage, home, np.full(64, energy), Summary(np.full(128, float(place)), 0.0))


def test_independent_walks_are_seated_before_clones():
    walks = [standing(0, 1, 7), standing(0, 1, 7), standing(0, 1, 8), standing(1, 2, 9)]
    assert choose_occupants(walks, 0, seats=2) == [0, 2]
    assert choose_occupants(walks, 0, seats=4) == [0, 2, 1]


def test_collapse_sends_all_explorers_away_and_crowding_only_the_intruders():
    assert dismiss([standing(0, 1), standing(1, 2), standing(1, 2)], [0]) == {
        1: "leave",
        2: "leave",
    }
    assert dismiss([standing(0, 1)] * 3 + [standing(1, 2)], [0]) == {1: "leave", 2: "leave"}
    assert dismiss([standing(0, 1), standing(1, 2), standing(2, 3)], [0]) == {}


@pytest.mark.parametrize(("draws", "pruned"), [(64, [3, 4]), (128, []), (192, [3, 4])])
def test_halving_keeps_each_attractors_best_and_a_third_of_the_rest(draws, pruned):
    places = [(0, 1), (1, 2), (1, 3), (1, 4), (1, 5), (2, 9)]
    walks = [standing(label, energy, draws=draws) for label, energy in places]
    assert dismiss(walks, [0]) == dict.fromkeys(pruned, "prune")


def test_a_stalled_explorer_goes_and_a_stalled_occupant_stays():
    assert dismiss([standing(k, k, stalled=True) for k in range(2)], [0]) == {1: "stall"}


def test_leftover_mass_is_the_share_of_lone_arrivals_from_twenty_on():
    catalog = Catalog()
    for lineage, place in enumerate([1] * 15 + [2, 2, 3, 4]):
        catalog.place([arrival(lineage, place)] * 2)
        catalog.place([arrival(lineage, place)])
    assert (catalog.arrivals, catalog.leftover_mass) == (19, None)
    catalog.place([arrival(99, 5)])
    assert catalog.leftover_mass == 3 / 20
    assert [basin.mixed() for basin in catalog.basins()] == [True, True, False, False, False]


def test_the_catalog_forgets_the_shallowest_but_still_counts_them():
    catalog = Catalog()
    for place in range(300):
        catalog.place([arrival(place, place, energy=-place)])
    basins = catalog.basins()
    assert (len(basins), basins[0].energy, catalog.leftover_mass) == (256, -299, 1)


def test_a_pruned_walk_takes_a_free_seat_as_a_clone_that_adds_no_evidence():
    # Two separate copies of a landscape with two basins make one with four.
    deep, *_, a, b, c = PRESETS["dominant"].options["start"]
    starts = [block_diag(*pair) for pair in [(deep, deep), (deep, a), (deep, b), (deep, c), (a, a)]]
    apart = {(i, j): 0 for i in range(6) for j in range(8) if (i < 3) != (j < 4)}
    model = fs.Model(starts[0].sum(1), starts[0].sum(0), 14, fixed=apart)
    found = fs.search(model, 1, walks=5, start=starts, hottest=1e6, budget=150_000)
    assert [event.kind for event in found.events if event.time == 1] == ["prune", "prune"]
    assert found.verdicts.evidence.pruned
    best = found.attractors[0]
    assert (len(best.chains), best.occupancy, best.arrivals) == (2, 1, 1)
    assert found.roles.count("occupant") == 2
