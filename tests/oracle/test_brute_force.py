"""Undirected networks, held degrees and costs, against a plain brute force."""

from collections import Counter
from itertools import combinations, product
from math import comb, exp, factorial, prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle_checks import FULL
from scipy.sparse.csgraph import connected_components

from fiberscope.errors import InfeasibleError, InputError
from fiberscope.model import Model, Network
from fiberscope.oracle import Trades, Transitions, analyse, enumerate_fiber, possible_edge_counts

DEGREES = ("strengths", "degrees")
RING = Network.from_matrix([[0, 2, 1, 0], [2, 0, 1, 1], [1, 1, 0, 2], [0, 1, 2, 0]], "undirected")
DISTANCES = abs(np.subtract.outer([0, 1, 3, 7], [0, 1, 3, 7])) ** 1.5


def margins(tables, kind):
    """Row and column sums, with both ends of an undirected loop counted."""
    loops = np.diagonal(tables, axis1=-2, axis2=-1) if kind == "undirected" else 0
    return np.concatenate([tables.sum(axis=-1) + loops, tables.sum(axis=-2) + loops], axis=-1)


def pairs_of(shape, kind):
    return [(i, j) for i, j in np.ndindex(shape) if i <= j or kind != "undirected"]


def brute_force(table, kind, loops, fixed, ceiling):
    """Every way to put the table's events on its pairs, less those with other strengths."""
    pairs = pairs_of(table.shape, kind)
    n_events = sum(table[pair] for pair in pairs)
    n_places = n_events + len(pairs) - 1
    bars = np.array(list(combinations(range(n_places), len(pairs) - 1)), dtype=int)
    tables = np.zeros((len(bars), *table.shape), dtype=int)
    rows, columns = np.transpose(pairs)
    tables[:, rows, columns] = np.diff(bars, prepend=-1, append=n_places) - 1
    if kind == "undirected":
        tables[:, columns, rows] = tables[:, rows, columns]
    keep = (margins(tables, kind) == margins(table, kind)).all(axis=1)
    keep &= tables.max(axis=(1, 2)) <= ceiling
    for i, j in [*fixed, *((k, k) for k in range(len(table)) if not loops)]:
        keep &= tables[:, i, j] == table[i, j]
    return tables[keep]


def weight(table, kind, family, layers, slopes):
    def of_pair(i, j):
        t = int(table[i, j])
        ways = {
            "ME": 1 / factorial(t) / (2**t if i == j and kind == "undirected" else 1),
            "B": comb(layers, t),
            "W": comb(layers + t - 1, t),
        }
        return ways[family] * exp(-slopes[i, j] * t)

    return prod(of_pair(*pair) for pair in pairs_of(table.shape, kind))


@st.composite
def cases(draw):
    kind, shape = draw(
        st.sampled_from(
            [("undirected", (n, n)) for n in (4, 5, 4, 3, 2, 1)]
            + [("directed", (3, 3)), ("bipartite", (3, 4)), ("bipartite", (2, 4))]
        )
    )
    loops = kind == "bipartite" or shape == (1, 1) or draw(st.booleans())
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    pairs = np.array([(i, j) for i, j in pairs_of(shape, kind) if loops or i != j])
    table, cost = np.zeros(shape, dtype=int), rng.uniform(0, 2, shape)
    np.add.at(table, tuple(rng.choice(pairs, 6 if shape == (5, 5) else 7).T), 1)
    if kind == "undirected":
        table, cost = np.maximum(table, table.T), cost + cost.T
    fixed = {
        (i, j): int(table[i, j]) for i, j in rng.choice(pairs, draw(st.integers(0, 2))).tolist()
    }
    family = draw(st.sampled_from(["ME", "B", "W"]))
    layers = {"ME": 1, "B": int(table.max()), "W": draw(st.sampled_from([1, 3]))}[family]
    costs = draw(st.sampled_from([{}, {"cost": cost, "gamma": 0.7}]))
    return (
        table,
        kind,
        {"family": family, "layers": layers, "self_loops": loops, "fixed": fixed},
        costs,
    )


@settings(max_examples=1500 if FULL else 120, derandomize=True, deadline=None, database=None)
@given(case=cases())
def test_tables_and_probabilities_match_brute_force(case):
    table, kind, law, costs = case
    network = Network.from_matrix(table, kind)
    free = Model.from_network(network, keep=("strengths",), **law, **costs)
    everything = brute_force(table, kind, law["self_loops"], law["fixed"], free.law.ceiling)
    edges = np.count_nonzero(np.triu(everything) if kind == "undirected" else everything, (1, 2))
    same_degrees = (margins(everything > 0, kind) == margins(table > 0, kind)).all(axis=1)
    assert possible_edge_counts(free) == sorted(set(edges))
    held = [
        (free, everything),
        (Model.from_network(network, keep=DEGREES, **law, **costs), everything[same_degrees]),
        *((free.replace(n_edges=int(n)), everything[edges == n]) for n in set(edges)),
    ]
    slopes = costs.get("gamma", 0) * costs.get("cost", np.zeros(table.shape))
    for model, expected in held:
        fiber = enumerate_fiber(model)
        assert sorted(fiber.tables.tolist()) == sorted(expected.tolist())
        weights = np.array(
            [weight(t, kind, model.family, model.layers, slopes) for t in fiber.tables]
        )
        assert fiber.probabilities == pytest.approx(weights / weights.sum(), rel=1e-11)
        assert fiber.energies == pytest.approx(-np.log(weights), abs=1e-10)
        assert model.energy(fiber.network(0)) == pytest.approx(fiber.energies[0], abs=1e-10)
        assert fiber.state_of(fiber.network(len(fiber) - 1)) == len(fiber) - 1


def test_undirected_me_is_the_configuration_model():
    def matchings(stubs):
        for k in range(1, len(stubs)):
            for rest in matchings(stubs[1:k] + stubs[k + 1 :]) if len(stubs) > 2 else [()]:
                yield (stubs[0], stubs[k]), *rest

    seen = Counter(tuple(sorted(each)) for each in matchings((0, 0, 0, 0, 1, 1, 1, 2, 2, 3)))
    fiber = enumerate_fiber(Model([4, 3, 2, 1], [4, 3, 2, 1], kind="undirected"))
    assert len(fiber) == len(seen)
    for edges, count in seen.items():
        network = Network.from_cells(
            *np.transpose(edges), [1] * 5, range(4), range(4), "undirected"
        )
        assert fiber.probabilities[fiber.state_of(network)] == pytest.approx(count / 945)


@pytest.mark.parametrize(("n_nodes", "degree", "size"), [(6, 2, 70), (8, 3, 19_355)])
def test_regular_graphs_come_to_their_known_numbers(n_nodes, degree, size):
    sums = [degree] * n_nodes
    held = {"row_degrees": sums, "column_degrees": sums}
    model = Model(sums, sums, kind="undirected", self_loops=False, **held)
    assert len(enumerate_fiber(model)) == size


def test_heavy_counts_that_the_support_settles_cost_little():
    # Only two triangles are left, and three strengths settle the counts of each.
    sums = [10**9 + 2 * 3**k for k in range(6)]
    held = {"row_degrees": [2] * 6, "column_degrees": [2] * 6}
    across = dict.fromkeys(product((0, 1, 2), (3, 4, 5)), 0)
    model = Model(sums, sums, kind="undirected", self_loops=False, fixed=across, **held)
    assert len(enumerate_fiber(model, max_tables=1)) == 1


@pytest.mark.parametrize("family", ["ME", "W"])
@pytest.mark.parametrize("kind", ["undirected", "directed"])
def test_the_exact_gamma_gives_the_observed_mean_cost(family, kind):
    network = Network.from_matrix(RING.to_numpy(), kind)
    model = Model.from_network(network, family, keep=("strengths",), cost=DISTANCES)
    fiber = enumerate_fiber(model)
    costs = (fiber.tables * DISTANCES).sum(axis=(1, 2)) / RING.to_numpy().sum()
    assert fiber.mean_costs == pytest.approx(costs)
    assert fiber.model.gamma > 0
    assert fiber.probabilities @ costs == pytest.approx(costs[fiber.state_of(network)], rel=1e-10)
    unweighted = enumerate_fiber(model.replace(gamma=0.0))
    assert unweighted.probabilities @ costs > 1.01 * costs[fiber.state_of(network)]


def test_no_gamma_fits_the_cheapest_table_and_any_fits_equal_costs():
    cheapest = Network.from_matrix(2 * np.eye(4)[[1, 0, 3, 2]], "undirected")
    with pytest.raises(InputError, match=r"no finite γ.*gamma="):
        enumerate_fiber(Model.from_network(cheapest, cost=DISTANCES))
    by_node = np.add.outer([0.1, 0.2, 0.7, 1.3], [0.1, 0.2, 0.7, 1.3])
    assert enumerate_fiber(Model.from_network(RING, cost=by_node)).model.gamma == 0


@settings(max_examples=300 if FULL else 40, derandomize=True, deadline=None, database=None)
@given(case=cases())
def test_trades_join_the_tables_that_differ_at_two_nodes(case):
    table, kind, law, _ = case
    fiber = enumerate_fiber(Model.from_network(Network.from_matrix(table, kind), **law))

    def is_trade(changed):
        if kind != "undirected":
            return 2 in (changed.any(axis=0).sum(), changed.any(axis=1).sum())
        cells = np.argwhere(changed).tolist()
        twos = combinations(range(len(table)), 2)
        return any(all((i in two) != (j in two) for i, j in cells) for two in twos)

    joined = np.zeros((len(fiber), len(fiber)), dtype=bool)
    for one, other in combinations(range(len(fiber)), 2):
        joined[one, other] = is_trade(fiber.tables[one] != fiber.tables[other])
    trades = Trades(fiber)
    assert sorted(trades.edges.tolist()) == np.argwhere(joined).tolist()
    assert trades.classes.tolist() == connected_components(joined, directed=False)[1].tolist()


@pytest.mark.parametrize(
    ("kind", "options", "feature"),
    [
        ("undirected", {}, "undirected networks"),
        ("directed", {"keep": DEGREES}, "held degrees"),
        ("directed", {"cost": DISTANCES, "gamma": 0.1}, "costs"),
    ],
)
def test_what_is_about_the_unit_kernel_says_that_it_does_not_apply(kind, options, feature):
    model = Model.from_network(Network.from_matrix(RING.to_numpy(), kind), **options)
    with pytest.raises(InputError, match=f"does not apply to {feature}"):
        Transitions(model)
    analysis = analyse(model)
    assert (analysis.transitions, analysis.passed, analysis.to_dict()["kernel"]) == (None,) * 3
    assert f"does not apply to {feature}" in repr(analysis)
    assert "Classes by trades" in analysis.facts()


def test_degrees_that_no_table_has_leave_the_fiber_empty():
    sums, degrees = [4, 3, 3], [1, 1, 1]
    model = Model(sums, [4, 4, 2], row_degrees=degrees, column_degrees=degrees)
    with pytest.raises(InfeasibleError, match="these degrees"):
        enumerate_fiber(model).require_tables()
