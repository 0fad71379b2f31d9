"""Starts and tuning on tables so large and sparse that their number of edges seldom changes."""

import numpy as np
import pytest

import fiberscope as fs
from fiberscope.kernels.chain import Chain
from fiberscope.kernels.problem import Problem
from fiberscope.kernels.state import ROAM
from fiberscope.model import NO_EDGES
from fiberscope.sampling.job import plan_job
from fiberscope.sampling.tasks import run_segment, start_chain
from fiberscope.tuning.construct import construct
from fiberscope.tuning.schedule import first_stage
from fiberscope.tuning.stage import Pace
from fiberscope.tuning.tilt import retune, sweep_work

EDGES = 50_000


def model_of(mean_weight, family="ME"):
    network = fs.examples.heavy_tailed(EDGES // 10, EDGES, mean_weight, seed=1)
    return fs.Model.from_network(network, family)


@pytest.mark.parametrize(("mean_weight", "family"), [(1e9, "W"), (8, "ME")])
def test_a_constructed_chain_finds_the_tilt_of_the_observed_one(mean_weight, family):
    job = plan_job(model_of(mean_weight, family), seed=1)
    observed, constructed = (start_chain(job, index) for index in (0, 3))
    assert job.model.violation(constructed.network()) is None
    assert observed.theta < -5
    assert constructed.theta == pytest.approx(observed.theta, rel=0.3)


def test_a_tilt_that_is_far_off_does_not_grow_the_table():
    problem = Problem(model_of(1e9))
    chain = Chain(problem, fs.LineKernel(), problem.observed, np.random.SeedSequence(0))
    chain.run(10**9, ROAM, work=2_000_000)
    assert chain.drift["gained"][0] > EDGES
    assert 1000 < chain.excess <= 1024
    assert (chain.network().row_sums == problem.model.row_sums).all()


def test_warm_up_reaches_its_next_point_when_the_tilt_has_gone_stale():
    job = plan_job(model_of(8), seed=1)
    chain = start_chain(job, 0)
    stage = first_stage(job.request, Pace(chain.step_work, EDGES))
    chain.set_law(chain.theta - 8, 1.0)
    after = run_segment(job, chain, stage, NO_EDGES, 0, 1).chain
    assert after.steps == stage.thin
    assert after.work - chain.work < 100 * stage.point_work


def test_a_scattered_start_has_the_margins_and_nearly_the_edges():
    model = model_of(1000)
    table = model.restore(construct(model, np.random.default_rng(0), jitter=0.2))
    assert model.replace(n_edges=None).violation(table) is None
    assert 0.7 * EDGES < table.n_edges <= EDGES


def test_a_start_is_found_where_blocked_cells_defeat_scattering():
    staircase = np.tril(np.ones((150, 150), dtype=int))
    forbidden = [(i, j, 0) for i, j in np.argwhere(staircase == 0)]
    model = fs.Model(staircase.sum(1), staircase.sum(0), staircase.sum(), fixed=forbidden)
    table = model.restore(construct(model, np.random.default_rng(0), jitter=0.2))
    assert model.replace(n_edges=None).violation(table) is None


def test_the_defaults_follow_the_size_and_given_values_stay():
    def sized(n_rows, n_columns, n_edges, **given):
        model = fs.Model(np.full(n_rows, n_columns), np.full(n_columns, n_rows), n_edges)
        kernel = fs.LineKernel(**given).sized(model)
        return kernel.cap, kernel.sigma

    assert sized(10, 10, None) == (20_000, 4)
    assert sized(10, 50_000, 10**5) == (20_000, 4)
    assert sized(4000, 4000, 10**6) == (200_000, 2)
    assert sized(50_000, 50_000, 10**7) == (fs.limits.MAX_BRIDGE_CAP, 1)
    assert sized(4000, 4000, 10**6, cap=7, sigma=9) == (7, 9)
    with pytest.raises(fs.InputError, match="cap"):
        fs.UnitKernel(cap=None)


@pytest.mark.parametrize(("sigma", "is_wasteful"), [(None, False), (4, True)])
def test_the_default_bridges_of_a_sparse_table_return(sigma, is_wasteful):
    model = fs.Model.from_network(fs.examples.heavy_tailed(15_000, 30_000, 4, seed=1), "W")
    chain = start_chain(plan_job(model, seed=1, kernel=fs.LineKernel(sigma=sigma)), 0)
    for _ in range(4):
        retune(chain)
        chain.clear_tally()
        chain.run(10**9, work=100 * sweep_work(chain))
        chain.finish_step()
    undone = chain.tally["timeouts"] * chain.kernel.cap / chain.tally["distances"].sum()
    assert (undone > 0.3) == is_wasteful
