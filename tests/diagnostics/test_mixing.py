import math

import numpy as np
import pytest

import fiberscope as fs

mixing = fs.mixing
Strength = mixing.AttractorStrength
INF = math.inf
NOISE = np.random.default_rng(0).normal(size=(4, 1000))
pytestmark = pytest.mark.filterwarnings("error")


def test_constants():
    assert (mixing.CERTIFY_CHAINS, mixing.CERTIFY_SPLIT_HALVES) == (2, 2)
    assert (mixing.CERTIFY_DRAWS_PER_HALF, mixing.CERTIFY_MIN_SAMPLES) == (4, 16)
    cut = [mixing.mixed(rhat) for rhat in (0, 1.009, 1.01, INF, -INF, math.nan)]
    assert cut == [True, True, False, False, False, False]


def test_rhat_by_hand_uses_the_last_draws_and_drops_short_chains():
    # W = 1 and B/n = 2.
    expected = pytest.approx(math.sqrt(2 / 3 + 2))
    assert mixing.rhat_series([[1, 2, 3], [3, 4, 5]]) == expected
    assert mixing.rhat_series([[99, 1, 2, 3], [7], [3, 4, 5], []]) == expected


@pytest.mark.parametrize(
    ("chains", "rhat"),
    [
        ([[0, 0], [0, 0]], 0),
        ([[1e8, 1e8 + 3e-8], [1e8 - 3e-8, 1e8]], 0),
        ([[1e8, 1e8], [1e8 + 0.01, 1e8 + 0.01]], INF),
        ([[0.1] * 7, [0.3] * 7], INF),
        ([[1, 2, 3]], INF),
        ([], INF),
        ([[1, math.nan], [1, 2]], INF),
        ([[INF, INF], [INF, INF]], INF),
    ],
)
def test_rhat_edge_cases(chains, rhat):
    assert mixing.rhat_series(chains) == rhat


@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e200, 0), (1, 1e8)])
def test_rhat_ignores_units(scale, shift):
    assert mixing.rhat_split(NOISE * scale + shift) == pytest.approx(mixing.rhat_split(NOISE))


def test_splitting_exposes_a_shared_drift():
    drifting = NOISE + np.linspace(0, 3, 1000)
    assert mixing.explore_collapsed(NOISE)
    assert mixing.mixed(mixing.rhat_series(drifting))
    assert not mixing.explore_collapsed(drifting)


def test_least_lengths():
    assert mixing.rhat_split([[1] * 8, [1] * 8]) == 0
    assert mixing.rhat_split([[1] * 100, [1] * 7]) == INF
    assert mixing.occupant_rhat([[1] * 16, [1] * 16, [2] * 15]) == 0
    assert mixing.occupant_rhat([[1] * 16, [1] * 15]) == INF


@pytest.mark.parametrize("chains", [[1.0, 2.0], [["a", "b"]], None])
def test_what_is_no_list_of_series_is_refused(chains):
    with pytest.raises(fs.InputError, match="one flat series of numbers per chain"):
        mixing.rhat_series(chains)


def test_explorers_must_leave_when_collapsed_or_crowded():
    apart = NOISE + np.arange(4)[:, None]
    assert mixing.explore_must_leave(NOISE, 0, 0)
    assert mixing.explore_must_leave(apart, 2, 2)
    assert not mixing.explore_must_leave(apart, 1, 4)
    assert not mixing.explore_must_leave(apart, 2, 1)


def test_stronger():
    assert mixing.stronger(Strength(0, 3, INF), Strength(0, 2, 1.0))
    assert mixing.stronger(Strength(0, 2, 1.0), Strength(0, 2, 1.005))
    assert not mixing.stronger(Strength(0, 2, 1.0), Strength(0, 2, 1.0))
    assert not mixing.stronger(Strength(0, 2, 1.0), Strength(0, 2, INF))


@pytest.mark.parametrize(
    ("attractors", "dominant"),
    [
        ([], False),
        ([(0, 2, 1.0)], True),
        ([(0, 2, 1.2)], False),
        ([(5, 2, 1.0), (0, 3, 1.0), (7, 1, INF)], True),
        ([(0, 3, 1.0), (5, 1, INF)], False),  # a flyby
        ([(0, 2, 0.99), (5, 2, 1.005)], False),  # the tie-break makes no dominance
        ([(0, 3, 1.0), (5, 2, 1.0), (6, 4, INF)], False),
        ([(1e8, 3, 1.0), (1e8 + 3e-8, 2, 1.0)], False),
        ([(0, 2, 1.0), (-INF, 9, 1.0), (math.nan, 9, 1.0)], True),
    ],
)
def test_dominance(attractors, dominant):
    evidence = mixing.invert_mixing([Strength(*fields) for fields in attractors], NOISE)
    assert evidence == mixing.MixingEvidence(True, dominant, False)
