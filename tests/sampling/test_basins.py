"""Chains that could agree on a wrong answer: separate basins, and cycles that never turn."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from oracle_checks import p_of_law
from run_helpers import assert_same_run

import fiberscope as fs
from fiberscope import LineKernel, Model
from fiberscope.diagnostics.convergence import CellCheck, Convergence, Diagnosis, assess
from fiberscope.kernels.parts import find_parts
from fiberscope.sampling.job import plan_job
from fiberscope.sampling.tasks import start_chain
from fiberscope.tuning.ladder import build_ladder
from fiberscope.tuning.schedule import Request, next_stage
from fiberscope.tuning.stage import Pace, Stage

TWO_BLOCKS = np.array([[50, 39, 0, 0], [44, 30, 0, 0], [0, 0, 3, 3], [0, 0, 0, 1]])
RECTANGLES = LineKernel(rules={"path": 1, "pair": 1, "hub": 1})


def model_of(table, **options):
    return Model.from_network(fs.Network.from_matrix(table, "bipartite"), **options)


def ring_beside_a_web(size):
    table = np.zeros((size + 5, size + 70), int)
    table[:size, :size] = np.eye(size)
    table[size:, size:] = np.random.default_rng(0).poisson(0.6, (5, 70))
    allowed = np.zeros(table.shape, bool)
    allowed[:size, :size] = np.eye(size) + np.roll(np.eye(size), 1, axis=1)
    allowed[size:, size:] = True
    return table, dict.fromkeys(map(tuple, np.argwhere(~allowed).tolist()), 0)


@pytest.mark.parametrize("seed", range(1, 11))
def test_two_blocks_follow_their_exact_law(seed):
    model = model_of(TWO_BLOCKS)
    fiber = fs.enumerate_fiber(model)
    run = fs.sample(model, seed=seed, start=TWO_BLOCKS if seed % 2 else None)
    exact = fiber.probabilities @ fiber.energies
    assert run.trace["energy"].mean() == pytest.approx(exact, abs=0.25)
    assert run.counters.round_trips == run.convergence.round_trips >= 20


@pytest.mark.filterwarnings("ignore::fiberscope.ConvergenceWarning")
def test_a_ladder_draws_the_exact_law_from_a_shallow_basin():
    fiber = fs.enumerate_fiber(model := model_of(TWO_BLOCKS))
    shallowest = fiber.tables[fiber.probabilities.argmin()]

    def states(kernel):
        run = fs.sample(model, 2000, seed=1, start=shallowest, kernel=kernel, warmup=9000, thin=200)
        return fiber.index_of(run.tables().reshape(-1, 4, 4))

    assert p_of_law(states(LineKernel()), fiber) > 1e-4
    assert p_of_law(states(LineKernel(rho=0, rules={"path": 1})), fiber) < 1e-4


def test_swaps_leave_the_law_exact_where_they_matter():
    model = model_of(np.array([[30, 12, 0], [9, 0, 14], [0, 11, 0]]))
    fiber = fs.enumerate_fiber(model)
    run = fs.sample(model, 5000, seed=1, warmup=5000, thin=150)
    assert run.counters.powers.size > 2
    assert 0.1 < run.counters.swap_rates.min() <= run.counters.swap_rates.max() < 0.99
    assert p_of_law(fiber.index_of(run.tables().reshape(-1, 3, 3)), fiber) > 1e-4


def test_only_a_replica_that_has_been_hot_makes_a_round_trip():
    chain = start_chain(plan_job(model_of(TWO_BLOCKS), seed=1), 0)
    build_ladder(chain, 12, theta=-4.001)  # the powers are so close that every swap is accepted
    chain.set_scan_steps(1)
    chain.run(8)
    assert chain.rungs["swaps"][0] >= 3
    assert chain.scan["round_trips"] == 0
    chain.run(100)
    assert chain.scan["round_trips"] > 30


@pytest.mark.parametrize("rungs", [1, 8])
def test_a_failed_pilot_is_always_lengthened(rungs):
    pilot = Stage("pilot", Pace(4000, 10, rungs).spaced(1), 128, 1)
    close = Convergence(False, "", (Diagnosis("x", 0, 1, 1.2, 30, False, False),), 2, 4, 128)
    assert next_stage(Request(250, None, None, 1), pilot.pace, pilot, close).thin > 1


def test_one_healthy_chain_raises_no_false_alarm_of_a_frozen_cell():
    model = Model([90, 9, 1], [60, 39, 1])
    for seed in range(30):
        assert fs.sample(model, chains=1, seed=seed).convergence.cells.frozen is None


def test_a_light_web_is_not_tempered():
    run = fs.sample(Model.from_network(fs.examples.pollination_web()), seed=1)
    assert run.convergence.round_trips is None
    assert run.counters.powers.size == run.counters.round_trips == 0


def test_a_tempered_run_is_the_same_however_it_is_run(tmp_path):
    model = model_of(TWO_BLOCKS)
    run = fs.sample(model, 20, seed=3, workers=1)
    with ThreadPoolExecutor(2) as executor:
        assert_same_run(run, fs.sample(model, 20, seed=3, executor=executor))
    with fs.Sampler(model, draws=20, seed=3, batch=7, watch=True) as sampler:
        sampler.start()
        assert_same_run(run, sampler.result())
        paths = sampler.snapshot().replica_paths.rungs
    assert (np.arange(run.counters.powers.size) == np.sort(paths, axis=0).T).all()
    run.save(tmp_path / "run.nc")
    assert_same_run(run, fs.load(tmp_path / "run.nc"))


@pytest.mark.parametrize("family", ["ME", "W"])
def test_tuning_leaves_a_start_where_it_is(family):
    model = model_of(TWO_BLOCKS, family=family)
    for options in ({}, {"start": TWO_BLOCKS}):
        chain = start_chain(plan_job(model, seed=7, **options), 0)
        assert chain.theta != 0
        assert (chain.network().to_numpy() == TWO_BLOCKS).all()


@pytest.mark.parametrize("size", [4, 6, 25])
def test_a_ring_beside_a_web_turns(size):
    table, forbidden = ring_beside_a_web(size)
    corner = {"corner": lambda network: network.to_numpy()[0, 0]}
    result = fs.null_test(table, corner, kind="bipartite", fixed=forbidden, seed=size)
    assert result.table.loc["corner", "mean"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    ("turned", "finding"),
    [((), "hardly changed, although it readily can"), ((1,), "disagree about the count")],
)
def test_a_ring_that_does_not_turn_is_not_called_converged(turned, finding):
    table, forbidden = ring_beside_a_web(4)
    starts = np.stack([table] * 4)
    starts[turned, :4, :4] = np.roll(np.eye(4), 1, axis=1)
    options = {"seed": 1, "kernel": RECTANGLES, "start": starts, "warmup": 2000, "thin": 300}
    with pytest.warns(fs.ConvergenceWarning, match=finding):
        fs.sample(model_of(table, fixed=forbidden), **options)


def test_a_statistic_is_constant_only_if_the_fiber_holds_it():
    statistics = {"edges": lambda net: net.n_edges, "link": lambda net: net.to_numpy()[0, 1] > 0}
    result = fs.null_test(TWO_BLOCKS, statistics, kind="bipartite", seed=1)
    assert (result.table["sd"] == 0).all()
    assert result.table["status"].to_dict() == {"edges": "constant", "link": "consistent"}


def test_round_trips_and_cells_join_the_check():
    trace, together = {"x": np.random.default_rng(0).normal(size=(4, 1000))}, (0, 0, 0, 0)
    agreeing = CellCheck(900, 200, "(a, b)", None)
    assert assess(trace, together, None, 20, agreeing).converged
    assert "19 of the 20 round trips" in assess(trace, together, None, 19, agreeing).sentence
    assert not assess(trace, together, None, None, agreeing._replace(ess=199)).converged
    assert not assess(trace, together, None, None, agreeing._replace(frozen="(a, c)")).converged


def test_parts_are_the_strong_components():
    from scipy.sparse.csgraph import connected_components

    rng, n_split = np.random.default_rng(0), 0
    for _ in range(300):
        shape, layers = rng.integers(2, 8, 2), int(rng.integers(1, 3))
        table = rng.binomial(layers, rng.random(), shape)
        table[0, 0] = 1
        forbidden = np.argwhere((table == 0) & (rng.random(shape) < rng.random())).tolist()
        fixed = dict.fromkeys(map(tuple, forbidden), 0)
        model = model_of(table, family="B", layers=layers, fixed=fixed)
        residual = model.residual
        free = table[np.ix_(residual.row_origin, residual.column_origin)]
        gains, (n_rows, n_columns) = free < layers, free.shape
        gains[residual.blocked_rows, residual.blocked_columns] = False
        arcs = np.block([[np.zeros((n_rows,) * 2), gains], [free.T, np.zeros((n_columns,) * 2)]])
        _, expected = connected_components(arcs, connection="strong")
        found = find_parts(residual, layers, residual.free_part(model.observed)).members["part"]
        assert ((found[:, None] == found) == (expected[:, None] == expected)).all()
        n_split += expected.max() > 0
    assert 50 < n_split < 300
