"""Property tests that test_bounds.py runs with Numba's bounds checking on."""

import warnings

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from oracle_checks import FULL

import fiberscope as fs
from fiberscope.kernels.chain import _NOWHERE, Chain
from fiberscope.kernels.frame import advance
from fiberscope.kernels.moves.picks import FETCH_FROM_EDGES
from fiberscope.kernels.moves.rules import RULE_NAMES
from fiberscope.kernels.problem import Problem
from fiberscope.kernels.state import ROAM
from fiberscope.kernels.table import EMPTY, FIRST_EDGE

counts = st.sampled_from([0, 0, 1, 1, 2, 3, 9, 40, 70_000, 10**9, 10**12])
tables = arrays(np.int64, array_shapes(min_dims=2, max_dims=2, max_side=6), elements=counts)
kernels = st.one_of(
    st.builds(fs.UnitKernel, rho=st.sampled_from([0.05, 1]), cap=st.sampled_from([1, 16, 300])),
    st.builds(
        fs.LineKernel,
        cap=st.sampled_from([1, 3, 200]),
        rules=st.none() | st.dictionaries(st.sampled_from(RULE_NAMES), st.just(1), min_size=1),
    ),
)
options = st.fixed_dictionaries(
    {
        "family": st.sampled_from(["ME", "W", "B"]),
        "spare_layers": st.sampled_from([0, 1, 10**6]),
        "holds_edges": st.booleans(),
        "fixed_share": st.sampled_from([0, 0.3, 0.9]),
    }
)
PLAIN = {"family": "ME", "spare_layers": 0, "holds_edges": True, "fixed_share": 0}


def model_of(table, family, spare_layers, holds_edges, fixed_share):
    table = table.clip(max=10**8) if family == "B" else table
    network = fs.Network.from_matrix(table, "bipartite")
    pinned = np.argwhere(np.random.default_rng(0).random(table.shape) < fixed_share).tolist()
    return fs.Model.from_network(
        network,
        family,
        layers=spare_layers + (max(int(table.max()), 1) if family == "B" else 1),
        fixed={(i, j): table[i, j] for i, j in pinned},
        keep=("strengths", "edges")[: 1 + holds_edges],
    )


def assert_consistent(table):
    """The edges, the nodes' lists and the hash slots must describe one and the same table."""
    live = np.flatnonzero(table.edges["weight"] > 0)
    assert live.size == table.header["n_edges"] == table.nodes["degree"].sum() / 2
    edges = table.edges[live]
    assert (live == table.lists[table.nodes["start"][edges["node"]] + edges["place"]].T).all()
    stored = table.slots[table.slots != EMPTY] & 0xFFFFFF
    assert sorted(stored[stored >= FIRST_EDGE]) == live.tolist()


def test_the_checks_are_on():
    problem = Problem(model_of(np.array([[2, 1], [1, 2]]), **PLAIN))
    ladder = Chain(problem, fs.UnitKernel(), problem.observed, np.random.SeedSequence(0)).ladder
    # A view, so that with the checks off the overrun stays inside the real journal.
    cramped = ladder.states._replace(journal=ladder.states.journal[:1])
    with pytest.raises(IndexError):
        advance(ladder._replace(states=cramped), np.array([99]), 9999, _NOWHERE)


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(tables, options, kernels)
@example(np.array([[0]]), PLAIN, fs.LineKernel())
@example(np.array([[5]]), PLAIN, fs.LineKernel())
@example(np.array([[1, 2, 3, 4]]), PLAIN, fs.UnitKernel())
@example(np.zeros((3, 3), dtype=int), PLAIN, fs.UnitKernel())
@example(np.ones((4, 4), dtype=int), PLAIN | {"family": "B"}, fs.LineKernel())
@example(np.tril(np.ones((6, 6), dtype=int)), PLAIN | {"family": "B"}, fs.LineKernel())
def test_any_model_and_kernel(table, options, kernel):
    model = model_of(table, **options)
    with warnings.catch_warnings(action="ignore", category=fs.ConvergenceWarning):
        run = fs.sample(model, draws=5, seed=1, kernel=kernel, warmup=10, thin=2, workers=1)
    assert all(model.violation(network) is None for network in run.networks())
    assert all(np.isfinite(values).all() for values in run.trace.values())


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(tables, options)
def test_bulk_moves_on_any_model(table, options):
    problem = Problem(model_of(table, **options))
    if problem.observed.weights.size:
        chain = Chain(problem, fs.LineKernel(), problem.observed, np.random.SeedSequence(0))
        chain.make_bulk_turn(5000)
        assert problem.model.violation(chain.network()) is None
        assert_consistent(chain.state.table)


if FULL:  # these need the kernels' second variant, and so another compilation

    @settings(max_examples=400, derandomize=True, deadline=None, database=None)
    @given(tables, options, kernels, st.booleans(), st.booleans(), st.sampled_from([None, 1e-9, 3]))
    def test_any_undirected_model_degrees_and_costs(table, options, kernel, folds, degrees, gamma):
        model = model_of(table, **options)
        if folds:
            size = min(table.shape)
            square = np.triu(model.observed.to_numpy()[:size, :size])
            network = fs.Network.from_matrix(square, "undirected")
            model = fs.Model.from_network(network, model.family, model.layers)
        if degrees:
            rows, columns = model.observed.row_degrees, model.observed.column_degrees
            model = model.replace(row_degrees=rows, column_degrees=columns)
        if gamma:
            places = np.random.default_rng(0).random(
                (model.shape[0] + model.shape[1] * (not folds), 2)
            )
            model = model.replace(coordinates=places, gamma=gamma)
        kernel = kernel if isinstance(kernel, fs.LineKernel) else fs.LineKernel(cap=50)
        with warnings.catch_warnings(action="ignore", category=fs.ConvergenceWarning):
            run = fs.sample(model, draws=5, seed=1, kernel=kernel, warmup=10, thin=2, workers=1)
        assert all(model.violation(network) is None for network in run.networks())
        assert all(np.isfinite(values).all() for values in run.trace.values())


@pytest.mark.parametrize("family", ["ME", "W"])
@pytest.mark.parametrize("theta", [-1e6, -40.0, 0.0, 40.0, 1e6])
@pytest.mark.parametrize("n_edges", [1500, FETCH_FROM_EDGES + 100])
def test_wild_tilts_on_a_hashed_table(n_edges, theta, family):
    network = fs.examples.heavy_tailed(n_edges * 2 // 5, n_edges, 30, seed=1)
    model = fs.Model.from_network(network, family)
    problem = Problem(model)
    kernel = fs.LineKernel(rules=dict.fromkeys(RULE_NAMES, 1))
    chain = Chain(problem, kernel, problem.observed, np.random.SeedSequence(0))
    chain.set_law(theta, 1.0)
    chain.run(10**9, work=500_000)
    chain.finish_step()
    chain.make_bulk_turn(500_000)
    assert model.violation(chain.network()) is None
    assert_consistent(chain.state.table)
    chain.run(10**9, ROAM, work=500_000)
    assert (chain.network().row_sums == model.row_sums).all()
    assert_consistent(chain.state.table)
