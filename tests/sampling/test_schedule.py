"""What a run does when its check nearly passes, and what it says of the time left."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from run_helpers import small_model

import fiberscope as fs
from fiberscope.diagnostics import convergence
from fiberscope.diagnostics.convergence import MIN_POINTS
from fiberscope.sampling.state import RunState


@pytest.fixture
def checks(monkeypatch):
    """Fail each check of 250 points by a hair on R̂, and gather the cells' counts at every check."""
    seen, assess, measure = [], RunState.assess, convergence.entry_figures

    def nearly(trace):
        figures = measure(trace)
        if trace.shape[1] == MIN_POINTS:
            figures.rhat[:] = 1.011
        return figures

    def noting(state, labels):
        seen.append((state.record.batch_sizes.copy(), state.record.cell_counts.copy()))
        return assess(state, labels)

    monkeypatch.setattr(convergence, "entry_figures", nearly)
    monkeypatch.setattr(RunState, "assess", noting)
    return seen


def test_a_near_miss_keeps_its_draws_and_is_checked_on_twice_the_trace(checks, monkeypatch):
    run = fs.sample(small_model(), seed=1, progress=False)
    assert run.converged
    assert (run.draws, run.convergence.points) == (MIN_POINTS, 2 * MIN_POINTS)
    (_, first_half), (sizes, whole) = checks[-2:]
    assert (sizes == np.bincount(np.arange(500) * 8 // 500)).all()
    assert (whole[:, :4].sum(axis=1) == first_half.sum(axis=1)).all()
    with ThreadPoolExecutor(2) as pool:
        elsewhere = fs.sample(small_model(), seed=1, progress=False, executor=pool)
    assert (elsewhere.trace["projection"] == run.trace["projection"]).all()

    monkeypatch.undo()
    unbroken = fs.sample(small_model(), seed=1, progress=False)
    assert unbroken.convergence.points == MIN_POINTS
    assert (unbroken.tables() == run.tables()).all()


def test_a_chosen_length_is_not_extended(checks):
    with pytest.warns(fs.ConvergenceWarning, match="1.011"):
        run = fs.sample(small_model(), seed=1, warmup=2000, thin=200, progress=False)
    assert run.convergence.points == MIN_POINTS


def test_the_time_left_is_given_once_warm_up_is_over():
    told = set()
    with fs.Sampler(small_model(), seed=1) as sampler:
        while (now := sampler.snapshot()).draws < 3:
            told.add((now.phase, now.draws > 0, now.seconds_left is not None))
            sampler.step()
            sampler.wait()
    assert ("warm-up", False, False) in told
    assert ("sampling", True, True) in told
    assert not any(is_told for _, has_draws, is_told in told if not has_draws)
