import pickle
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import fiberscope as fs

stats = fs.statistics
WEB = fs.Network.from_matrix([[3, 2, 1], [2, 1, 0]], "bipartite")
GRAPH = fs.Network.from_matrix([[0, 2, 1], [3, 0, 0], [0, 1, 0]], "directed")


def heaviest(network):
    return network.edges.weights.max()


@pytest.mark.parametrize("network", [WEB, GRAPH])
def test_none_gives_the_defaults_of_the_kind(network):
    assert tuple(stats.resolve(None, network.kind)) == stats.DEFAULTS[network.kind]


@pytest.mark.parametrize(
    ("choice", "names"),
    [
        ("wnodf", ["wnodf"]),
        ("Weighted NODF, H2′,h2'", ["wnodf", "h2", "h2_2"]),
        (["linkage-density", "Shannon"], ["linkage_density", "entropy"]),
        ({"nodf", "entropy", "h2"}, ["entropy", "h2", "nodf"]),
        (stats.nodf, ["nodf"]),
        (heaviest, ["heaviest"]),
        ([lambda n: 1, lambda n: 2, partial(heaviest)], ["statistic", "statistic_2", "heaviest"]),
        ({"mine": heaviest, "nested": "wnodf"}, ["mine", "nested"]),
    ],
)
def test_forms_of_choice(choice, names):
    chosen = stats.resolve(choice, "bipartite")
    assert list(chosen) == [statistic.name for statistic in chosen.values()] == names
    assert stats.resolve(chosen, "bipartite") == chosen


@pytest.mark.parametrize("kind", ["bipartite", "directed", "undirected"])
@pytest.mark.parametrize("heaviest", [1, 4])
def test_no_default_is_settled_by_the_strengths_and_degrees(kind, heaviest):
    rng, is_symmetric = np.random.default_rng(1), kind == "undirected"
    table = rng.integers(1, heaviest + 1, (20, 20)) * (rng.random((20, 20)) < 0.4)
    table = np.triu(table, 1) + np.triu(table, 1).T if is_symmetric else table
    first = fs.Network.from_matrix(table, kind)
    visited = []
    for a, b, c, d in (rng.permutation(20)[:4] for _ in range(1500)):
        change = np.zeros_like(table)
        change[[a, c, a, c], [b, d, d, b]] = 1, 1, -1, -1
        moved = table + change + change.T * is_symmetric
        gained = np.sign(moved) - np.sign(table)
        if moved.min() >= 0 and not (gained.sum(0).any() or gained.sum(1).any()):
            visited.append(table := moved)
    others = [fs.Network.from_matrix(each, kind) for each in visited[-30::10]]
    for name, statistic in stats.resolve(None, kind, True, first).items():
        assert np.ptp([statistic(each) for each in (first, *others)]) > 1e-9, name


def test_a_large_network_is_spared_all_pairs_of_paths():
    nodes = np.arange(2000)
    ring = fs.Network.from_cells(nodes, np.roll(nodes, 1), nodes + 1, nodes, nodes, "undirected")
    assert {*stats.defaults("undirected")} - {*stats.defaults("undirected", network=ring)} == {
        "efficiency"
    }


def test_every_name_and_title_finds_its_own_statistic():
    for name, statistic in stats.REGISTRY.items():
        for spelling in name, statistic.title, getattr(stats, name):
            assert stats.resolve(spelling, statistic.kinds[0]) == {name: statistic}


def test_a_configured_builtin_keeps_its_words():
    (club,) = stats.resolve(partial(stats.rich_club, by="degree", at_least=3), "directed").values()
    assert club.title == "Rich club (by=degree, at_least=3)"
    assert club.higher == stats.REGISTRY["rich_club"].higher
    assert club(GRAPH) == 1


def test_statistics_survive_plain_pickle_even_as_lambdas():
    offset = 10
    chosen = stats.resolve(["reciprocity", lambda n: n.total + offset, stats.rich_club], "directed")
    copies = pickle.loads(pickle.dumps(chosen))
    assert [copy(GRAPH) for copy in copies.values()] == [0.5, 17, 1]
    assert pickle.loads(pickle.dumps(stats.wnodf)) is stats.wnodf


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("wnodff", "no statistic 'wnodff'. Did you mean 'wnodf'"),
        ("centrality", r"no statistic 'centrality'\. For"),
        ("reciprocty", r"no statistic 'reciprocty'\. For"),
        ("modularty", r"Did you mean 'modularity'\?"),
        ("reciprocity", "applies to directed networks, but this one is bipartite.*choose from"),
        ([], "No statistic was chosen"),
        (27.5, "a float was given.*without calling it"),
        (lambda a, b: 0, "cannot be called with a network alone.*partial"),
        (partial(stats.wnodf, order=True), "unexpected keyword argument 'order'"),
    ],
)
def test_bad_choices_name_cause_and_remedy(choice, message):
    with pytest.raises(fs.InputError, match=message):
        stats.resolve(choice, "bipartite")


def test_direct_calls_are_checked_too():
    with pytest.raises(fs.InputError, match="applies to directed and undirected"):
        stats.clustering(WEB)
    with pytest.raises(fs.InputError, match=r"not a ndarray.*fiberscope\.read"):
        stats.wnodf(WEB.to_numpy())
    with pytest.raises(fs.InputError, match="'sums' returned a ndarray, not one number"):
        stats.resolve({"sums": lambda n: n.row_sums}, "bipartite")["sums"](WEB)


def test_the_manual_lists_every_statistic():
    manual = (Path(__file__).parents[2] / "docs" / "statistics.md").read_text(encoding="utf-8")
    assert [name for name in stats.REGISTRY if f"`{name}`" not in manual] == []
