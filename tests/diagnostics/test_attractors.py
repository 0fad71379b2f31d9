import math

import numpy as np
import pytest

from fiberscope.diagnostics import attractors
from fiberscope.diagnostics.attractors import AttractorCatalog, distance_ratios, summarise

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def window():
    rng = np.random.default_rng(0)

    def draw(centre, spread=1.0, draws=128):
        return rng.normal(centre, spread, (draws, attractors.SKETCH_SIZE)).astype(np.float32)

    return draw


def test_the_ratio_is_squared_distance_over_variance(window):
    a, b = window(1e4).astype(float), window(1e4 + 1, 2).astype(float)
    expected = np.square(a.mean(0) - b.mean(0)).sum() / ((a.var(0).sum() + b.var(0).sum()) / 2)
    assert distance_ratios(summarise(a), [summarise(b)])[0] == pytest.approx(expected)


def test_frozen_chains_share_only_an_identical_support(window):
    here, there = summarise(window(0.1, 0)), summarise(window(0.2, 0))
    again = summarise(window(0.1, 0, draws=77))
    assert distance_ratios(here, [again, there]).tolist() == [0, math.inf]
    assert attractors.group_chains([here, there, again]) == [[0, 2], [1]]


def test_short_chains_are_not_yet_known(window):
    windows = [window(0, draws=n) for n in (63, 64, 0, 500)]
    assert AttractorCatalog().assign(windows) == (None, 0, None, 0)


def test_labels_follow_the_attractor_and_not_the_chain(window):
    catalog = AttractorCatalog()
    for centres, labels in [
        ((0, 0, 5), (0, 0, 1)),
        ((5, 0, 5), (1, 0, 1)),
        ((9, 5, 5), (2, 1, 1)),
        ((0, 0, 0), (0, 0, 0)),
    ]:
        assert catalog.assign([window(centre) for centre in centres]) == labels


def test_a_wide_early_attractor_does_not_hide_chains_that_freeze_apart(window):
    catalog = AttractorCatalog()
    assert catalog.assign([window(0, 50), window(0, 50)]) == (0, 0)
    frozen = [window(1, 0), window(2, 0)]
    labels = catalog.assign(frozen)
    assert labels[0] != labels[1]
    assert catalog.assign(frozen) == labels


def test_chains_that_meet_between_two_old_attractors_share_one_label(window):
    catalog = AttractorCatalog()
    assert catalog.assign([window(0), window(1)]) == (0, 1)
    assert len(set(catalog.assign([window(0.4), window(0.6)]))) == 1


def test_memory_is_bounded_and_an_occupied_attractor_keeps_its_label(window):
    catalog, home = AttractorCatalog(), window(0, 0, 64)
    for step in range(1, 2 * attractors.MAX_REPRESENTATIVES):
        assert catalog.assign([home, home + step]) == (0, step)
    assert len(catalog) == attractors.MAX_REPRESENTATIVES
