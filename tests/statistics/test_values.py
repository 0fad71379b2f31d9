"""Every built-in statistic against its plain definition on a dense table."""

import math
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from oracle_checks import FULL
from scipy.stats import entropy

import fiberscope as fs

stats = fs.statistics
pytestmark = pytest.mark.filterwarnings("error")


def random_network(kind, seed):
    """Small tables with ties, empty rows, loops and, for odd seeds, huge counts."""
    rng = np.random.default_rng(seed)
    n = rng.integers(7, 16)
    shape = (n, rng.integers(7, 16) if kind == "bipartite" else n)
    counts = rng.geometric(1e-9 if seed % 2 else 0.3, shape)
    table = counts * (rng.random(shape) < rng.uniform(0.4, 0.9, (n, 1)))
    if seed % 3 == 0:
        table[1] = table[:, 2] = 0
    return network_of(table, kind)


def network_of(table, kind):
    return fs.Network.from_matrix(np.triu(table) if kind == "undirected" else table, kind)


def nestedness(sides, weighted):
    score = sum(
        ((v > 0) & (u > (v if weighted else 0))).sum() / np.count_nonzero(v)
        for table in sides
        for u, v in permutations(table, 2)
        if np.count_nonzero(u) > np.count_nonzero(v) > 0
    )
    return 100 * score / sum(math.comb(len(table), 2) for table in sides)


def h2_continuous(t):
    rows, columns, packed = t.sum(1), t.sum(0), []
    highest = entropy(rows) + entropy(columns)
    while rows.any():
        packed.append(min(rows.max(), columns.max()))
        rows[rows.argmax()] -= packed[-1]
        columns[columns.argmax()] -= packed[-1]
    return min((highest - entropy(t.ravel())) / (highest - entropy(packed)), 1)


def shares(t):
    return [row / row.sum() for row in t if row.any()]


def effective_partners(t):
    return sum(row.sum() * np.exp(entropy(row)) for row in t if row.any()) / t.sum()


def mean_horn_overlap(t):
    return np.mean([2 * p @ q / (p @ p + q @ q) for p, q in combinations(shares(t), 2)])


def correlation(t, values, weights=None):
    i, j = np.nonzero(t)
    c = np.cov(values.sum(1)[i], values.sum(0)[j], aweights=weights, ddof=0)
    return c[0, 1] / np.sqrt(c[0, 0] * c[1, 1])


def off_diagonal(t):
    return t - np.diag(np.diag(t))


def club_weight_share(t, members):
    inside = off_diagonal(t)[np.ix_(members, members)]
    n = np.count_nonzero(inside)
    return inside.sum() / np.sort(off_diagonal(t).ravel())[-n:].sum() if n else math.nan


def default_club(t):
    strength = t.sum(0) + t.sum(1)
    return club_weight_share(t, strength >= np.sort(strength)[-2])


def digraph_of(t):
    return nx.from_numpy_array(t, create_using=nx.DiGraph)


def efficiency(t):
    paths = nx.all_pairs_dijkstra_path_length(digraph_of(t), weight=lambda u, v, e: 1 / e["weight"])
    return sum(1 / d for _, to in paths for d in to.values() if d) / math.perm(len(t), 2)


def checkerboards(t):
    return np.mean([(u & ~v).sum() * (v & ~u).sum() for u, v in combinations(t > 0, 2)])


def diversities(t):
    return [entropy(row) if row.any() else math.nan for row in t]


def club_curve(t):
    degree = (t > 0).sum(0) + (t > 0).sum(1)
    return [club_weight_share(t, degree >= k) for k in range(1, np.sort(degree)[-2] + 1)]


def both_ends(t):
    return t + t.T


def graph_of(t):
    return nx.from_numpy_array(t)


def undirected_census(t):
    linked = both_ends(off_diagonal(t)) > 0
    sizes = [linked[np.ix_(nodes, nodes)].sum() // 2 for nodes in combinations(range(len(t)), 3)]
    return np.bincount(sizes, minlength=4)


def symmetric(t):
    return t + off_diagonal(t).T


PLAIN = {
    "wnodf": lambda t: nestedness([t, t.T], True),
    "wnodf_rows": lambda t: nestedness([t], True),
    "wnodf_columns": lambda t: nestedness([t.T], True),
    "nodf": lambda t: nestedness([t, t.T], False),
    "h2_continuous": h2_continuous,
    "connectance": lambda t: np.count_nonzero(t) / t.size,
    "c_score": lambda t: checkerboards(t.T),
    "c_score_rows": checkerboards,
    "degree": lambda t: (t > 0).sum(0),
    "degree_rows": lambda t: (t > 0).sum(1),
    "degree_out": lambda t: (t > 0).sum(1),
    "degree_in": lambda t: (t > 0).sum(0),
    "partner_diversity": lambda t: diversities(t.T),
    "partner_diversity_rows": diversities,
    "partner_diversity_in": lambda t: diversities(t.T),
    "triad_census": lambda t: list(nx.triadic_census(digraph_of(off_diagonal(t))).values()),
    "rich_club_curve": club_curve,
    "entropy": lambda t: entropy(t.ravel()),
    "mutual_information": lambda t: entropy(t.ravel(), np.outer(t.sum(1), t.sum(0)).ravel()),
    "evenness": lambda t: entropy(t.ravel()) / np.log(t.size),
    "edge_evenness": lambda t: entropy(t.ravel()) / np.log(np.count_nonzero(t)),
    "alatalo_evenness": lambda t: (t.sum() ** 2 / (t**2).sum() - 1) / np.expm1(entropy(t.ravel())),
    "generality": lambda t: effective_partners(t.T),
    "vulnerability": effective_partners,
    "linkage_density": lambda t: (effective_partners(t) + effective_partners(t.T)) / 2,
    "weighted_connectance": lambda t: (
        (effective_partners(t) + effective_partners(t.T)) / 2 / sum(t.shape)
    ),
    "niche_overlap": lambda t: mean_horn_overlap(t.T),
    "niche_overlap_rows": mean_horn_overlap,
    "disparity": lambda t: np.mean([p @ p for p in shares(t)]),
    "disparity_in": lambda t: np.mean([p @ p for p in shares(t.T)]),
    "assortativity": lambda t: correlation(t, t > 0),
    "strength_assortativity": lambda t: correlation(t, t),
    "weighted_assortativity": lambda t: correlation(t, t, t[t > 0]),
    "weighted_reciprocity": lambda t: (
        off_diagonal(np.minimum(t, t.T)).sum() / off_diagonal(t).sum()
    ),
    "reciprocity": lambda t: nx.reciprocity(digraph_of(t)),
    "weighted_clustering": lambda t: nx.average_clustering(digraph_of(t), weight="weight"),
    "clustering": lambda t: nx.average_clustering(digraph_of(t)),
    "rich_club": default_club,
    "efficiency": efficiency,
}


ONE_MODE = {
    "degree": lambda t: (t > 0).sum(0) + (t > 0).sum(1),
    "partner_diversity": diversities,
    "connectance": lambda t: nx.density(digraph_of(off_diagonal(t))),
}
# These take the upper triangle, which holds each pair once.
UNDIRECTED = {
    "mutual_information": lambda t: PLAIN["mutual_information"](both_ends(t)),
    "evenness": lambda t: entropy(t.ravel()) / np.log(math.comb(len(t) + 1, 2)),
    "disparity": lambda t: PLAIN["disparity"](both_ends(t)),
    "partner_diversity": lambda t: diversities(both_ends(t)),
    "degree": lambda t: [k for _, k in graph_of(t).degree],
    "connectance": lambda t: nx.density(graph_of(off_diagonal(t))),
    "assortativity": lambda t: nx.degree_pearson_correlation_coefficient(graph_of(t)),
    "strength_assortativity": lambda t: nx.degree_pearson_correlation_coefficient(
        graph_of(t), weight="weight"
    ),
    "weighted_assortativity": lambda t: correlation(
        symmetric(t), both_ends(t), symmetric(t)[symmetric(t) > 0]
    ),
    "weighted_clustering": lambda t: nx.average_clustering(graph_of(t), weight="weight"),
    "clustering": lambda t: nx.average_clustering(graph_of(t)),
    "efficiency": lambda t: efficiency(symmetric(t)),
    "triad_census": undirected_census,
}
OPTIMISED = {"h2", "d_prime", "d_prime_rows", "modularity"}  # they have tests of their own


@pytest.mark.parametrize("name", [name for name in stats.REGISTRY if name not in OPTIMISED])
def test_matches_its_definition(name):
    for kind, seed in product(stats.REGISTRY[name].kinds, range(8)):
        network = random_network(kind, seed)
        value, t = getattr(stats, name)(network), network.to_numpy().astype(float)
        assert type(value) is (pd.Series if stats.REGISTRY[name].entry else float)
        if kind == "bipartite":
            expected = PLAIN[name](t[t.any(1)][:, t.any(0)])
        elif kind == "directed":
            expected = (PLAIN | ONE_MODE)[name](t)
        else:
            expected = (PLAIN | ONE_MODE | UNDIRECTED)[name](np.triu(t))
        np.testing.assert_allclose(value, expected, 1e-10, err_msg=f"{kind} {seed}")


def test_empty_species_change_nothing():
    web = fs.examples.pollination_web()
    padded = web.to_pandas()
    padded.insert(0, "unseen", 0)
    padded.loc["unvisited"] = 0
    padded = fs.Network.from_matrix(padded, "bipartite")
    for name, statistic in stats.available("bipartite").items():
        pd.testing.assert_series_equal(
            pd.Series(statistic(padded)), pd.Series(statistic(web)), obj=name
        )
    assert tuple(stats.d_prime(padded).index) == web.column_labels
    assert tuple(stats.degree_rows(padded).index) == web.row_labels


def test_named_entries_and_the_unweighted_club_match_networkx():
    directed, graph = random_network("directed", 0).without_loops(), nx.karate_club_graph()
    assert stats.triad_census(directed).to_dict() == nx.triadic_census(directed.to_networkx())
    club = fs.Network.from_matrix(nx.to_numpy_array(graph), "undirected")
    above = nx.rich_club_coefficient(graph, normalized=False)
    curve = stats.rich_club_curve(club, weighted=False).to_dict()
    assert curve == pytest.approx({k + 1: share for k, share in above.items()})


@pytest.mark.parametrize("kind", ["directed", "undirected"])
def test_both_ways_to_efficiency_agree(kind, monkeypatch):
    network = random_network(kind, 0)
    at_once = stats.efficiency(network)
    monkeypatch.setattr("fiberscope.inference.statistics.paths.MOST_NODES_AT_ONCE", 0)
    monkeypatch.setattr("fiberscope.inference.statistics.paths.DISTANCES_AT_ONCE", 50)
    assert stats.efficiency(network) == pytest.approx(at_once)


def test_assortativity_matches_networkx():
    network = random_network("directed", 0)
    for function, weight in (stats.assortativity, None), (stats.strength_assortativity, "weight"):
        expected = nx.degree_pearson_correlation_coefficient(network.to_networkx(), weight=weight)
        assert function(network) == pytest.approx(expected)


def test_options():
    network = random_network("directed", 2)
    t = network.to_numpy()
    degree, strength = (t > 0).sum(0) + (t > 0).sum(1), t.sum(0) + t.sum(1)
    cut = np.median(degree)
    assert stats.rich_club(network, by="degree", at_least=cut) == club_weight_share(
        t, degree >= cut
    )
    assert stats.rich_club(network, share=0.5) == club_weight_share(
        t, strength >= np.median(strength)
    )
    assert stats.rich_club(network, share=1) == 1
    assert math.isnan(stats.rich_club(network, at_least=10**9))
    unscaled = stats.weighted_clustering(network, scaled=False)
    assert unscaled == pytest.approx(t.max() * stats.weighted_clustering(network))


@pytest.mark.parametrize("option", [{"by": "fame"}, {"share": 10}, {"at_least": "many"}])
def test_a_bad_club_is_refused_by_value(option):
    with pytest.raises(fs.InputError, match=repr(*option.values())):
        stats.rich_club(random_network("directed", 0), **option)


@pytest.mark.parametrize("kind", ["directed", "bipartite", "undirected"])
def test_degenerate_networks_give_a_number_or_nan(kind):
    def values(table):
        network = network_of(table, kind)
        return {name: statistic(network) for name, statistic in stats.available(kind).items()}

    empty = values([[0, 0], [0, 0]]).values()
    assert all(math.isnan(value) for value in empty if isinstance(value, float))
    for table in [[5]], [[0, 3], [0, 0]], [[1, 2], [0, 0]], np.eye(3), np.full((7, 7), 10**11 + 1):
        found = values(table)
        assert not any(np.isinf(value).any() for value in found.values())
        if np.count_nonzero(table) != 2 or kind != "undirected":
            assert math.isnan(found["assortativity"])
            assert math.isnan(found["weighted_assortativity"])
    undefined = (
        ["h2", "niche_overlap", "wnodf"] if kind == "bipartite" else ["efficiency", "connectance"]
    )
    assert all(math.isnan(values([[5]])[name]) for name in undefined)


def test_known_extremes():
    def web(table):
        return fs.Network.from_matrix(table, "bipartite")

    assert stats.wnodf(web([[3, 2, 1], [2, 1, 0], [1, 0, 0]])) == 100
    assert stats.wnodf(web([[1, 1, 1], [1, 1, 0], [1, 0, 0]])) == 0
    assert stats.h2(web(np.diag([3, 2, 1]))) == 1
    assert stats.h2(web(np.outer([1, 2], [3, 4]))) == pytest.approx(0, abs=1e-14)
    # Greedy pairing starts with 4 against 5 and misses this better packing.
    assert stats.h2(web([[3, 0], [2, 0], [0, 4]])) == 1


@pytest.mark.parametrize("kind", ["directed", "bipartite"])
def test_large_networks_stay_sparse_and_ignore_the_order_of_nodes(kind):
    rng, n = np.random.default_rng(1), 100_000
    rows, columns = (n * rng.random((2, 200_000 if FULL else 30_000)) ** 2).astype(int)
    weights, labels, moved = rng.geometric(0.1, rows.size), range(n), rng.permutation(n)
    network = fs.Network.from_cells(rows, columns, weights, labels, labels, kind)
    shuffled = fs.Network.from_cells(moved[rows], moved[columns], weights, labels, labels, kind)
    for name, statistic in stats.available(kind).items():
        if name == "modularity":  # its search is random
            assert statistic(network) == pytest.approx(statistic(shuffled), abs=0.005)
        elif name != "efficiency":  # all pairs, by definition
            values = [np.sort(np.atleast_1d(statistic(each))) for each in (network, shuffled)]
            np.testing.assert_allclose(*values, 1e-10 if statistic.entry else 1e-13, err_msg=name)
