"""The check passes healthy runs, fails stuck ones, and knows a fiber with nowhere to go."""

import numpy as np
import pytest
from oracle_checks import FULL

import fiberscope as fs
from fiberscope import Model, UnitKernel
from fiberscope.diagnostics.convergence import Convergence, assess
from fiberscope.tuning import constants

HEALTHY = Model([7, 5, 3, 2], [6, 5, 4, 2], n_edges=9)
TRIANGLE = Model([1, 1, 1], [1, 1, 1], n_edges=3, self_loops=False)


def test_no_false_alarm_on_a_healthy_problem():
    for seed in range(200 if FULL else 20):
        run = fs.sample(HEALTHY, draws=50, seed=seed)
        assert run.converged


def test_automatic_draws_are_close_to_independent():
    run = fs.sample(Model.from_network(fs.examples.pollination_web()), seed=1)
    summary = run.summary()
    assert run.converged
    assert (summary["rhat"] < 1.01).all()
    assert (summary["ess"] > 500).all()
    assert run.to_arviz()["posterior"]["energy"].shape == (4, 250)


def test_the_trace_holds_the_observables_of_the_draws():
    run = fs.sample(Model([9, 70, 4], [5, 8, 70], 7, "W", 3, fixed={(0, 0): 2}), draws=9, seed=1)
    t = run.tables().astype(float)
    k_row, k_column = (t > 0).sum(3, keepdims=True), (t > 0).sum(2, keepdims=True)
    expected = {
        "energy": np.reshape([run.model.energy(network) for network in run.networks()], (4, 9)),
        "sum_t2": (t**2).sum((2, 3)),
        "sum_inverse_t": ((t > 0) / t.clip(1)).sum((2, 3)),
        "sum_k2": (k_row**2).sum((2, 3)) + (k_column**2).sum((2, 3)),
        "sum_k_row_k_col": (k_row * k_column * (t > 0)).sum((2, 3)),
    }
    for name, values in expected.items():
        assert run.trace[name][:, run.draw_points] == pytest.approx(values)
        assert run.trace[name].shape == (4, 250)


@pytest.mark.parametrize("family", ["ME", "W"])
@pytest.mark.parametrize(
    ("model", "kernel"),
    [
        (Model([17, 17], [17, 17], n_edges=2), UnitKernel()),
        (Model([2, 2], [2, 2], n_edges=2), UnitKernel(rho=0)),
        (TRIANGLE, UnitKernel()),
    ],
    ids=["short cap", "no bridge", "triangle"],
)
def test_stuck_chains_are_not_called_converged(model, kernel, family):
    model = model.replace(family=family)
    tables = fs.enumerate_fiber(model).tables
    for start, finding in ((tables[0], "stuck on one of 2"), (tables[[0, 1, 0, 1]], "2 separate")):
        with pytest.warns(fs.ConvergenceWarning, match=finding):
            run = fs.sample(model, seed=1, kernel=kernel, start=start, warmup=100, thin=20)
        assert not run.converged
        assert "good" not in (run.verdicts.dominance.tone, run.verdicts.collapse.tone)


def test_an_automatic_run_gives_up_with_the_run_and_advice():
    with pytest.raises(fs.ConvergenceError, match="kernel='line'") as caught:
        fs.sample(TRIANGLE, seed=1, kernel="unit")
    assert not caught.value.run.converged
    assert len(caught.value.run.networks()) == 1000


def test_the_unit_kernel_on_a_heavy_network_is_not_called_converged():
    model = Model.from_network(fs.examples.heavy_tailed(1000, seed=1))
    with pytest.warns(fs.ConvergenceWarning):
        assert not fs.sample(model, seed=1, kernel="unit", warmup=10**6, thin=4000).converged


def test_a_failed_run_that_is_returned_has_all_its_draws(monkeypatch):
    monkeypatch.setattr(constants, "MODEST_BUDGETS", (10_000, 10_000))
    model = Model.from_network(fs.examples.heavy_tailed(16, 40, mean_weight=10**6, seed=1))
    with pytest.warns(fs.ConvergenceWarning):
        run = fs.sample(model, draws=300, warmup=10, seed=1, kernel=fs.LineKernel(tempering=False))
    assert run.tables().shape[:2] == (4, 300)


def test_a_frozen_ensemble_is_not_called_converged(monkeypatch):
    monkeypatch.setattr(constants, "MODEST_BUDGETS", (100_000, 100_000))  # it would take a minute
    table = fs.examples.heavy_tailed(40, 120, mean_weight=10**6, seed=1)
    with pytest.raises(fs.ConvergenceError, match=r"is off.*another hypothesis") as caught:
        fs.sample(Model.from_network(table), seed=1, kernel=fs.LineKernel(tempering=False))
    occupied = (caught.value.run.tables() > 0).mean(axis=1)
    assert (np.ptp(occupied, axis=0) == 1).any(), "no chain kept an edge that another never had"


def test_a_run_that_was_only_too_short_is_not_blamed_on_its_weights():
    model = Model.from_network(fs.examples.heavy_tailed(60, 400, mean_weight=10**5, seed=1))
    with pytest.warns(fs.ConvergenceWarning, match="leave warmup and thin unset") as caught:
        fs.sample(model, seed=1, warmup=50, thin=1)
    assert "family" not in str(caught[0].message)


@pytest.mark.parametrize(
    ("model", "finding"),
    [
        (Model([6], [1, 2, 3]), "one table only"),
        (Model([0, 0], [0, 0], n_edges=0), "one table only"),
        (Model(range(1, 2001), range(2000, 0, -1), n_edges=2000), "one table only"),
        (Model([3, 2], [4, 1], n_edges=3, family="W", fixed={(0, 1): 0}), "one table only"),
        (Model.from_network(fs.read([[0, 706, 0, 963], [664, 722, 647, 0]])), "more than 99.9%"),
        (Model([10**7, 1], [10**7, 1]), "holds more than 99.9%"),
    ],
)
def test_a_fiber_with_nowhere_to_go_says_so(model, finding):
    run = fs.sample(model, draws=3, seed=1)
    assert run.converged
    assert finding in run.convergence.sentence
    assert len(set(run.networks())) == 1


def test_the_check_itself():
    rng = np.random.default_rng(0)
    noise, together = rng.normal(size=(4, 1000)), (0, 0, 0, 0)
    coin = rng.integers(0, 2, (4, 1000)).astype(float)
    passed = assess({"x": noise, "coin": coin, "flat": np.ones((4, 1000))}, together)
    assert passed.converged
    assert Convergence.from_dict(passed.to_dict()).to_dict() == passed.to_dict()
    assert assess({"x": noise[:1]}, (0,)).converged
    assert assess({"x": noise[:, :100]}, together).converged is None
    assert assess({"x": noise}, (0, 0, 1, 1)).converged is False
    assert assess({"x": noise + np.c_[[0, 0, 0, 0.5]]}, together).converged is False
    assert assess({"x": noise.cumsum(axis=1)}, together).converged is False
    assert assess({"x": noise[:, :50].repeat(20, axis=1)}, together).converged is False
