"""The compiled unit kernel does, step for step, what the exact matrices say."""

import math

import numpy as np
import pytest
from oracle_checks import (
    UncorrectedUnit,
    chain_at,
    chi_square,
    draw_states,
    p_of_law,
    transition_counts,
)
from scipy.stats import chi2

import fiberscope as fs
from fiberscope import Model, UnitKernel
from fiberscope.kernels.narration import narrate
from fiberscope.oracle import Transitions
from fiberscope.sampling import Counters

ALPHA = 1e-4
MODELS = {
    "ME": Model([4, 3, 2], [3, 3, 3], n_edges=6),
    "W without loops": Model([3, 2, 2, 1], [3, 2, 2, 1], 6, "W", 2, self_loops=False),
    "B": Model([4, 3, 3], [4, 4, 2], 6, "B", 2),
    "fixed pairs": Model([5, 4, 3], [4, 3, 3, 2], 8, fixed={(0, 0): 2, (1, 2): 0}),
    "free edge count": Model([3, 2], [2, 2, 1]),
}
PARAMETERS = [{}, {"rho": 0.0}, {"rho": 1.0, "lam": 0.4, "cap": 3}]


def p_of_matrix_rows(model, kernel):
    exact = Transitions(model, rho=kernel.rho, lam=kernel.lam, cap=kernel.cap)
    fiber, matrix = exact.fiber, exact.mixture.toarray()
    states = draw_states(chain_at(model, fiber.tables[0], kernel), fiber, 400_000)
    counts = transition_counts(states, len(fiber))
    assert not counts[matrix == 0].any()
    rows = [chi_square(seen, row) for seen, row in zip(counts, matrix, strict=True) if seen.any()]
    statistic, freedom = np.sum(rows, axis=0)
    return chi2.sf(statistic, max(freedom, 1))


@pytest.mark.parametrize("parameters", PARAMETERS, ids=["default", "local", "bridge"])
@pytest.mark.parametrize("name", MODELS)
def test_one_step_frequencies_match_the_matrix(name, parameters):
    assert p_of_matrix_rows(MODELS[name], UnitKernel(**parameters)) > ALPHA


@pytest.mark.parametrize("name", ["ME", "W without loops", "free edge count"])
def test_they_do_not_without_the_hastings_term(name):
    assert p_of_matrix_rows(MODELS[name], UncorrectedUnit(rho=0.5)) < ALPHA


@pytest.mark.parametrize("name", ["ME", "free edge count"])
def test_draws_follow_the_exact_law(name):
    fiber = fs.enumerate_fiber(MODELS[name])
    for kernel, agrees in ((UnitKernel(), True), (UncorrectedUnit(), False)):
        states = draw_states(
            chain_at(fiber.model, fiber.tables[0], kernel), fiber, 20_000, thin=200
        )
        assert (p_of_law(states, fiber) > ALPHA) == agrees


@pytest.mark.parametrize(("rho", "states"), [(0.0, 1), (0.05, 2)])
def test_two_islands_need_the_bridge(rho, states):
    fiber = fs.enumerate_fiber(Model([2, 2], [2, 2], n_edges=2))
    chain = chain_at(fiber.model, fiber.tables[0], UnitKernel(rho=rho))
    assert np.unique(draw_states(chain, fiber, 1000, thin=20)).size == states


def test_counters_add_up_and_match_the_exact_bridge():
    exact, steps = Transitions(MODELS["ME"], rho=0.3, cap=4), 500_000
    chain = chain_at(MODELS["ME"], exact.fiber.tables[0], UnitKernel(rho=0.3, cap=4))
    chain.run(steps)
    c = Counters.of([chain])
    assert sum(c.local.values()) + c.attempts == steps
    assert sum(c.local.values()) + sum(c.auxiliary.values()) == c.substeps
    assert c.returns + c.timeouts == c.departures
    assert c.path_lengths.sum() == c.returns
    assert c.path_lengths @ np.arange(c.path_lengths.size) == c.path_substeps
    assert sum(c.auxiliary.values()) == c.attempts - c.departures + c.path_substeps + 4 * c.timeouts
    measured = np.array([c.departures, c.returns, c.returns_changed, c.timeouts]) / c.attempts
    assert measured == pytest.approx(list(exact.mean_bridge_odds), abs=0.006)


def test_recorded_substeps_tell_what_happened():
    model = MODELS["ME"]
    start = fs.enumerate_fiber(model).tables[0]
    events = narrate(model, start, UnitKernel(rho=0.5, cap=3), seed=1)
    table, endings, outcomes = start, set(), set()
    for _, event in zip(range(3000), events, strict=False):
        assert (event.before == table).all()
        table = event.after
        endings.add(event.bridge)
        outcomes.add(event.outcome)
        if event.bridge in (None, "returned", "undone", "stayed"):
            assert model.violation(model.member(table)) is None
        if event.outcome in ("accepted", "rejected"):
            a, b, c, d = event.corners
            assert event.proposed[a, b] == event.before[a, b] - 1
            assert event.proposed[c, b] == event.before[c, b] + 1
            assert event.proposed[a, d] == event.before[a, d] + 1
            energies = [model.law.energy(t.ravel()) for t in (event.before, event.proposed)]
            assert event.weight_ratio == pytest.approx(math.exp(energies[0] - energies[1]))
            assert event.outcome == "accepted" or event.acceptance < 1
    assert outcomes == {"accepted", "rejected", "vetoed"}
    assert endings == {None, "stayed", "departed", "away", "returned", "undone"}
