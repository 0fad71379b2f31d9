"""Every draw and every start keeps the strengths, E, the fixed pairs and the loop rule."""

import warnings

import numpy as np
import pytest

import fiberscope as fs
from fiberscope import Model
from fiberscope.kernels import LineKernel, UnitKernel
from fiberscope.kernels.chain import Chain
from fiberscope.kernels.problem import Problem
from fiberscope.tuning.construct import construct
from fiberscope.tuning.starts import starting_table


def with_fixed_pairs(network, family):
    rows, columns, weights = (part[::40].tolist() for part in network.edges)
    fixed = dict(zip(zip(rows, columns, strict=True), weights, strict=True))
    table = network.to_scipy()
    fixed |= {(i, i + 1): 0 for i in range(300) if table[i, i + 1] == 0}
    layers = int(network.edges.weights.max()) if family == "B" else 2
    sums = (network.row_sums, network.column_sums)
    return Model(*sums, network.n_edges, family, layers, self_loops=False, fixed=fixed)


def short_run(model, kernel):
    with warnings.catch_warnings(action="ignore", category=fs.ConvergenceWarning):
        return fs.sample(model, draws=5, chains=2, seed=1, kernel=kernel, warmup=1000, thin=300)


def assert_exact(model, networks):
    """Check with SciPy, not with the model's own test of membership."""
    for network in networks:
        table = network.to_scipy()
        assert (table.sum(axis=1) == model.row_sums).all()
        assert (table.sum(axis=0) == model.column_sums).all()
        assert table.count_nonzero() == model.n_edges
        assert table.max() <= model.law.ceiling
        assert model.self_loops or not table.diagonal().any()
        assert all(table[pair] == count for pair, count in model.fixed.items())
    assert len(set(networks)) == len(networks)


@pytest.mark.parametrize("kernel", ["line", "unit"])
@pytest.mark.parametrize("family", ["ME", "B", "W"])
def test_a_thousand_nodes_with_fixed_pairs_from_margins_alone(family, kernel):
    model = with_fixed_pairs(fs.examples.heavy_tailed(1000, seed=2), family)
    assert_exact(model, short_run(model, kernel).networks())


@pytest.mark.parametrize("kernel", ["line", "unit"])
@pytest.mark.slow
def test_five_thousand_nodes(kernel):
    model = Model.from_network(fs.examples.heavy_tailed(5000, seed=3))
    assert_exact(model, short_run(model, kernel).networks())


@pytest.mark.parametrize("kernel", [LineKernel(), UnitKernel()], ids=["line", "unit"])
def test_memory_follows_the_edges_not_the_nodes_or_the_weights(kernel):
    def state_bytes(n_nodes, mean_weight):
        network = fs.examples.heavy_tailed(n_nodes, 40_000, mean_weight, seed=1)
        problem = Problem(Model.from_network(network))
        state = Chain(problem, kernel, problem.observed, np.random.SeedSequence(0)).state
        return sum(part.nbytes for part in (*state.table, state.links, state.log_weights))

    assert state_bytes(20_000, 10**7) < 1.5 * state_bytes(2000, 4) < 1.5 * 200 * 40_000


def test_a_fractional_work_limit_ends():
    problem = Problem(Model.from_network(fs.examples.pollination_web()))
    chain = Chain(problem, UnitKernel(), problem.observed, np.random.SeedSequence(0))
    chain.run(10**9, work=0.5)
    assert 0 < chain.work < 100


def test_construction_finds_the_one_table_that_tight_cells_allow():
    staircase = np.tril(np.full((30, 30), 2))
    model = Model(staircase.sum(1), staircase.sum(0), family="B", layers=2)
    table = construct(model, np.random.default_rng(0), jitter=3.0)
    assert (model.nodes.with_edges(table).to_numpy() == staircase).all()


def test_margins_that_only_a_group_of_rows_breaks_are_refused_by_name():
    forbidden = {(row, column): 0 for row in (0, 1) for column in (1, 2)}
    with pytest.raises(fs.InfeasibleError, match=r"rows [01], [01] cannot hold"):
        fs.sample(Model([2, 2, 3], [3, 2, 2], fixed=forbidden), seed=1)


@pytest.mark.parametrize("kernel", ["line", "unit"])
def test_an_edge_count_that_no_table_has_is_a_structured_error(kernel):
    with pytest.raises(fs.StartError, match="exactly 3 edges") as caught:
        fs.sample(Model([2, 2], [2, 2], n_edges=3), seed=1, kernel=kernel)
    assert caught.value.target == 3
    assert caught.value.closest in (2, 4)


def test_starts_reach_the_extremes_of_e():
    rng = np.random.default_rng(4)
    weights = rng.integers(1, 50, 12)
    for n_edges in (12, 13, 100):
        model = Model(weights, rng.permutation(weights), n_edges)
        table = starting_table(
            Problem(model), "constructed", np.random.SeedSequence(1), lambda: None
        )
        assert model.violation(model.nodes.with_edges(table)) is None
