"""The statistics that solve a problem of their own, against exhaustive search."""

from itertools import combinations_with_replacement, product

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.special import xlogy
from scipy.stats import entropy

import fiberscope as fs
from fiberscope.inference.statistics.whole_counts import highest_entropy

stats = fs.statistics
pytestmark = pytest.mark.filterwarnings("error")


def random_web(rng, shape, mean):
    table = rng.poisson(mean * np.outer(*(rng.exponential(1, size) for size in shape)))
    table[0] += 1
    table[:, 0] += 1
    return table


def test_the_highest_entropy_is_that_of_the_most_even_table():
    rng, gaps = np.random.default_rng(1), []
    for table in (random_web(rng, (3, 4), 0.5) for _ in range(25)):
        rows, columns = table.sum(1), table.sum(0)
        tables = fs.enumerate_fiber(fs.Model(rows, columns)).tables
        entropies = entropy(tables.reshape(len(tables), -1), axis=1)
        assert highest_entropy(rows, columns) == pytest.approx(entropies.max(), 1e-12)
        most_even = fs.Network.from_matrix(tables[entropies.argmax()], "bipartite")
        assert stats.h2(most_even) == 0
        gaps.append(stats.h2_continuous(most_even))
    assert np.median(gaps) > 0.02


@pytest.mark.parametrize("mean", [0.1, 1, 5])
def test_the_highest_entropy_is_that_of_a_linear_programme(mean):
    """Each cell's t-th event is a variable. As in any flow, the optimum is whole."""
    table = random_web(np.random.default_rng(2), (9, 14), mean)
    rows, columns, total = table.sum(1), table.sum(0), table.sum()
    i, j, t = np.indices((*table.shape, table.max() + 2)).reshape(3, -1)
    margins = np.vstack([i == np.arange(9)[:, None], j == np.arange(14)[:, None]])
    steps = xlogy(t + 1, t + 1) - xlogy(t, t)
    least = linprog(steps, A_eq=margins, b_eq=np.append(rows, columns), bounds=(0, 1)).fun
    assert highest_entropy(rows, columns) == pytest.approx(np.log(total) - least / total, 1e-9)


@pytest.mark.parametrize(("limit", "value"), [("MOST_CLASSES", 40), ("MOST_VISITS", 200)])
def test_past_its_limits_the_bound_is_a_little_higher(limit, value, monkeypatch):
    table = random_web(np.random.default_rng(6), (70, 80), 3)
    margins, exact = (table.sum(1), table.sum(0)), highest_entropy(table.sum(1), table.sum(0))
    monkeypatch.setattr(f"fiberscope.inference.statistics.whole_counts.{limit}", value)
    assert 0 < highest_entropy.__wrapped__(*margins) - exact < 0.05


def test_huge_counts_approach_the_continuous_bound():
    table = random_web(np.random.default_rng(3), (8, 9), 2) * (10**10 + 1)
    table[1, 1] = 1
    web = fs.Network.from_matrix(table, "bipartite")
    assert stats.h2(web) == pytest.approx(stats.h2_continuous(web), 1e-9)


@pytest.mark.parametrize("few", [0, 1000])
def test_d_prime_runs_from_the_least_to_the_largest_divergence(few, monkeypatch):
    monkeypatch.setattr("fiberscope.inference.statistics.whole_counts.FEW_EVENTS", few)
    rng = np.random.default_rng(few)
    for table in (random_web(rng, (4, 6), 1) for _ in range(8)):
        supply, expected = table.sum(1), []
        for column in table.T:
            spreads = combinations_with_replacement(range(4), column.sum())
            least = entropy([np.bincount(s, minlength=4) for s in spreads], supply, axis=1).min()
            largest = np.log(table.sum() / column.sum())
            expected.append(min((entropy(column, supply) - least) / (largest - least), 1))
        for function, counts in (stats.d_prime, table), (stats.d_prime_rows, table.T):
            found = function(fs.Network.from_matrix(counts, "bipartite"))
            np.testing.assert_allclose(found, expected, atol=1e-10)


def gains(network):
    """Return the matrix whose sum over the pairs inside modules is Q."""
    t = network.to_numpy().astype(float)
    if network.kind == "undirected":
        t += np.diag(t.diagonal())
    elif network.kind == "bipartite":
        t = np.pad(t, [(0, t.shape[1]), (t.shape[0], 0)])
    return t / t.sum() - np.outer(t.sum(1), t.sum(0)) / t.sum() ** 2


@pytest.mark.parametrize("kind", ["bipartite", "directed", "undirected"])
def test_modularity_is_the_best_of_all_partitions(kind):
    rng, partitions = np.random.default_rng(5), np.array(list(product([0], *[range(4)] * 6)))
    together = partitions[:, :, None] == partitions[:, None, :]
    for _ in range(30):
        table = rng.geometric(0.4, (3, 4) if kind == "bipartite" else (7, 7)) // 2
        table[0, 1] += 1
        network = fs.Network.from_matrix(np.triu(table) if kind == "undirected" else table, kind)
        module, quality = stats.modules(network)["module"].to_numpy(), stats.modularity(network)
        assert quality == pytest.approx(gains(network)[module[:, None] == module].sum())
        assert quality >= (together * gains(network)).sum((1, 2)).max() - 1e-12


def test_modularity_agrees_with_networkx_and_is_seeded():
    graph = nx.les_miserables_graph()
    labels = {"row_labels": list(graph), "column_labels": list(graph)}
    network = fs.Network.from_matrix(nx.to_numpy_array(graph), "undirected", **labels)
    found = stats.modules(network, seed=3)
    groups = [set(group) for _, group in found.groupby("module")["label"]]
    assert stats.modularity(network, seed=3) == pytest.approx(
        nx.community.modularity(graph, groups)
    )
    rival = nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=1))
    assert stats.modularity(network, seed=3) >= rival - 1e-12
    assert found.equals(stats.modules(network, seed=3))
    strengths = np.bincount(found["module"], network.row_sums)
    assert (np.diff(strengths[1:]) <= 0).all()


def test_modules_of_empty_nodes_and_bad_options():
    web = fs.Network.from_matrix([[0, 0, 0], [1, 0, 0], [0, 0, 7]], "bipartite")
    found = stats.modules(web)
    assert found["module"].tolist() == [0, 2, 1, 2, 0, 1]
    assert found["side"].tolist() == ["row"] * 3 + ["column"] * 3
    assert not stats.modules(fs.Network.from_matrix([[0]], "bipartite"))["module"].any()
    for options in {"seed": None}, {"effort": 0}:
        with pytest.raises(fs.InputError, match=next(iter(options))):
            stats.modularity(web, **options)
