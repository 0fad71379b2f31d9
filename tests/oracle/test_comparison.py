import pickle

import numpy as np
import pytest
from numba import njit

from fiberscope.errors import InputError
from fiberscope.model import Model
from fiberscope.oracle import Comparison, analyse, enumerate_fiber

PAIR = Model([2, 2], [2, 2], 2)
UNEVEN = Model([4, 3, 2], [3, 3, 3], 5)
EARLY = "too early to tell"


@njit
def _walk(cumulative, start, uniforms):
    states = np.empty(uniforms.shape, np.int64)
    for chain in range(uniforms.shape[0]):
        state = start
        for n in range(uniforms.shape[1]):
            u, row = uniforms[chain, n], cumulative[state]
            state = 0
            while state < row.size - 1 and row[state] <= u:
                state += 1
            states[chain, n] = state
    return states


def simulated_states(analysis, chains, draws, seed, start=0):
    cumulative = analysis.transitions.mixture.toarray().cumsum(axis=1)
    return _walk(cumulative, start, np.random.default_rng(seed).random((chains, draws)))


def outcomes_over_time(comparison, states, frames=40):
    """The outcome at each of many geometrically spaced looks."""
    ends = np.unique(np.geomspace(1, states.shape[1], frames).round().astype(int))
    outcomes = []
    for part in np.split(states, ends[:-1], axis=1):
        comparison.add(part)
        outcomes.append(comparison.verdict().outcome)
    return outcomes


@pytest.mark.parametrize("informed", [True, False])
@pytest.mark.parametrize("model", [PAIR, UNEVEN, Model([30, 30], [30, 30])])
def test_correct_chains_come_to_agree_and_never_disagree(model, informed):
    analysis = analyse(model, rho=0.2)
    rarest = int(analysis.fiber.probabilities.argmin())
    for seed in range(3):
        comparison = analysis.comparison(2) if informed else Comparison(analysis.fiber, 2)
        outcomes = outcomes_over_time(
            comparison, simulated_states(analysis, 2, 150_000, seed, rarest)
        )
        assert "disagrees" not in outcomes
        assert (outcomes[0], outcomes[-1]) == (EARLY, "agrees")


def test_a_stuck_chain_soon_disagrees():
    analysis = analyse(PAIR, rho=0)
    comparison = analysis.comparison(start=0)
    outcomes = outcomes_over_time(comparison, simulated_states(analysis, 1, 300, 0))
    assert "agrees" not in outcomes
    assert outcomes[-1] == "disagrees"
    assert "One table (state 0) has 100%" in comparison.verdict().reason


@pytest.mark.parametrize(("relaxation", "draws"), [(1, 300), (None, 50_000)])
def test_two_islands_that_pool_to_the_right_answer_disagree(relaxation, draws):
    comparison = Comparison(enumerate_fiber(PAIR), 4, relaxation)
    outcomes = outcomes_over_time(comparison, np.repeat([[0], [0], [1], [1]], draws, axis=1))
    assert comparison.distance() == 0
    assert "agrees" not in outcomes
    assert outcomes[-1] == "disagrees"
    assert {verdict.outcome for verdict in comparison.chain_verdicts()} == {"disagrees"}


def test_a_chain_stuck_on_nearly_all_the_mass_does_not_agree():
    fiber = enumerate_fiber(Model([1, 99], [1, 99]))
    comparison = Comparison(fiber)
    comparison.add([np.full(10_000, fiber.probabilities.argmax())])
    assert comparison.distance() == pytest.approx(0.01)
    assert comparison.verdict().outcome == EARLY


@pytest.mark.parametrize("rho", [1e-3, 1e-4, 1e-7])
def test_a_slow_chain_is_not_called_wrong(rho):
    analysis = analyse(PAIR, rho=rho)
    states = simulated_states(analysis, 8, 200_000, 1)
    assert set(outcomes_over_time(analysis.comparison(8), states)) == {EARLY}
    # The same draws are wrong for a kernel that should be fast.
    assert "disagrees" in outcomes_over_time(Comparison(analysis.fiber, 8, relaxation=1), states)


@pytest.mark.parametrize(("bias", "outcome"), [(0, "agrees"), (0.03, "disagrees")])
def test_a_few_percent_of_bias_in_one_state_is_caught(bias, outcome):
    analysis = analyse(Model([3, 2], [2, 2, 1]))
    states = simulated_states(analysis, 1, 3_000_000, 2)[0]
    dropped = (states == 1) & (np.random.default_rng(3).random(states.size) < bias)
    comparison = analysis.comparison()
    comparison.add([states[~dropped]])
    assert comparison.verdict().outcome == outcome


@pytest.mark.parametrize(("power", "outcome"), [(1, "agrees"), (0.95, "disagrees")])
def test_many_rare_states(power, outcome):
    fiber = enumerate_fiber(Model([7] * 4, [7] * 4))
    law, rng = fiber.probabilities**power, np.random.default_rng(4)
    states = rng.choice(len(fiber), (1, 200_000), p=law / law.sum())
    comparison = Comparison(fiber, relaxation=1)
    outcomes = outcomes_over_time(comparison, states, frames=10)
    assert len(fiber) > states.size
    assert outcomes[-1] == outcome
    if power == 1:
        assert "disagrees" not in outcomes
        assert comparison.distance() == pytest.approx(comparison.noise_floor(200_000), rel=0.02)


def test_bands_allow_for_autocorrelation():
    analysis = analyse(UNEVEN)
    law, draws = analysis.fiber.probabilities, 40_000
    comparison = analysis.comparison(30)
    comparison.add(simulated_states(analysis, 30, draws, 5))
    sampled, low, high = np.stack([comparison.estimate(k) for k in range(30)], axis=1)
    assert 0.91 < np.mean((low <= law) & (law <= high)) < 0.995
    assert np.mean(abs(sampled - law) <= 2 * np.sqrt(law * (1 - law) / draws)) < 0.7


def test_the_noise_floor_is_the_mean_distance_of_independent_draws():
    fiber = enumerate_fiber(UNEVEN)
    for draws in (1, 20, 5000):
        counts = np.random.default_rng(6).multinomial(draws, fiber.probabilities, 4000)
        mean = abs(counts / draws - fiber.probabilities).sum(axis=1).mean() / 2
        assert Comparison(fiber).noise_floor(draws) == pytest.approx(mean, rel=0.01)


def test_streaming_matches_one_batch_in_bounded_memory():
    analysis = analyse(UNEVEN)
    states = simulated_states(analysis, 2, 200_000, 7)
    whole, streamed = analysis.comparison(2), analysis.comparison(2)
    whole.add(states)
    streamed.add([states[0, :2000], []])
    size = len(pickle.dumps(streamed))
    for part in zip(
        np.array_split(states[0, 2000:], 77), np.array_split(states[1], 77), strict=True
    ):
        streamed.add(part)
    assert len(pickle.dumps(streamed)) < size + 10_000
    np.testing.assert_allclose(streamed.estimate(), whole.estimate())
    assert streamed.verdict() == whole.verdict()
    assert streamed.chain_verdicts() == whole.chain_verdicts()
    history = whole.history()
    assert history.chain_distance.shape == (history.draws.size, 2)
    assert 50 < history.draws.size < 100
    assert history.distance[-1] < history.distance[0] / 20


def test_no_draws_one_table_and_strays():
    comparison = Comparison(enumerate_fiber(Model([3], [1, 2])))
    assert comparison.verdict().outcome == EARLY
    assert comparison.history().draws.size == 0
    assert comparison.estimate().high == [1]
    comparison.add([[0, 0]])
    assert "agrees" in repr(comparison)
    assert comparison.noise_floor(2) == 0
    comparison.add([[-1]])
    assert comparison.verdict().outcome == "disagrees"


@pytest.mark.parametrize(
    ("states", "complaint"),
    [
        ([0, 1], "per chain"),
        ([[0.5]], "whole"),
        ([[2]], "no state 2"),
        ([[0], [1]], "from 1 chains"),
    ],
)
def test_bad_draws_are_refused_and_change_nothing(states, complaint):
    comparison = Comparison(enumerate_fiber(PAIR))
    with pytest.raises(InputError, match=complaint):
        comparison.add(states)
    assert comparison.draws.sum() == 0
