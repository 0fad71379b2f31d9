import numpy as np
import pytest
from arviz_stats.base import array_stats
from oracle_checks import FULL
from scipy.signal import lfilter

from fiberscope.diagnostics.convergence import assess
from fiberscope.diagnostics.entries import entry_figures


def mixed_entries(rng, n_entries, memory=0.1, chains=4):
    """Return a trace of continuous, counted and rare entries."""
    trace = lfilter([1], [1, -memory], rng.normal(size=(chains, 250, n_entries)), axis=1)
    trace[:, :, 1::3] = trace[:, :, 1::3].round()
    trace[:, :, 2::3] = trace[:, :, 2::3] > 2.6
    return trace


def verdict(trace):
    return assess({"x": trace}, [0] * len(trace))


@pytest.mark.parametrize("points", [64, 125, 250])
@pytest.mark.parametrize("memory", [-0.5, 0, 0.7, 0.99])
def test_figures_are_those_of_arviz(memory, points):
    trace = mixed_entries(np.random.default_rng(1), 8, memory)[:, :points]
    trace[0, 0] = 9  # so that no entry is constant
    series, figures = np.moveaxis(trace, 2, 0), entry_figures(trace)
    with np.errstate(invalid="ignore", divide="ignore"):
        np.testing.assert_allclose(figures.rhat, array_stats.rhat(series, method="rank"), 1e-6)
    np.testing.assert_allclose(figures.ess, array_stats.ess(series, method="bulk"), 1e-2)


def test_constant_and_undefined_values():
    trace = mixed_entries(np.random.default_rng(1), 9)
    trace[:, :, 0], trace[:, :, 3], trace[:, ::7, 6] = 0.3, np.nan, np.nan
    rows = assess({str(k): trace[:, :, k] for k in range(9)}, [0] * 4).observables
    assert [row.name for row in rows if row.constant] == ["0", "3"]
    lowest = np.nan_to_num(trace[:, :, 6], nan=-99)
    assert rows[6].rhat == pytest.approx(array_stats.rhat(lowest, method="rank"), 1e-6)
    assert rows[6].ess == pytest.approx(array_stats.ess(lowest, method="bulk"), 1e-2)


@pytest.mark.parametrize("shape", [(1, 8), (1, 9), (2, 8), (4, 9)])
def test_the_shortest_traces_are_not_judged(shape):
    found = verdict(np.random.default_rng(0).normal(size=shape))
    assert found.converged is None
    assert found.min_ess > 0


def test_chains_that_sit_on_different_values_fail():
    found = verdict(np.arange(4.0).repeat(250).reshape(4, -1))
    assert found.max_rhat == np.inf
    assert found.min_ess < 10


def test_many_entries_raise_no_more_false_alarms_than_one():
    rng, trials = np.random.default_rng(2), 300 if FULL else 12
    traces = [mixed_entries(rng, 300) for _ in range(trials)]
    assert sum(not verdict(trace).converged for trace in traces) <= trials // 100
    assert min(verdict(trace).min_ess for trace in traces[:5]) > 500
    # Held to the limits of a single observable, the same entries would fail most runs.
    assert np.mean([np.nanmax(entry_figures(trace).rhat) >= 1.01 for trace in traces[:12]]) > 0.5


@pytest.mark.parametrize("fault", ["shifted", "slow", "stuck", "undefined", "all slow"])
def test_one_bad_entry_among_many_fails_the_run(fault):
    rng = np.random.default_rng(3)
    trace = mixed_entries(rng, 300, 0.6 if fault == "all slow" else 0.1)
    if fault == "shifted":
        trace[0, :, 30] += 1
    elif fault == "slow":
        trace[:, :, 30] = mixed_entries(rng, 1, 0.9)[:, :, 0]
    elif fault == "stuck":
        trace[:, :, 30] = np.array([[1], [1], [1], [2]])
    elif fault == "undefined":
        trace[0, :, 30] = np.nan
    assert verdict(trace).converged is False
