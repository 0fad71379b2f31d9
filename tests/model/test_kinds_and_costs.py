"""Undirected networks, held degrees and costs, as a model describes them."""

import math
import pickle

import networkx as nx
import numpy as np
import pytest

import fiberscope as fs

SYMMETRIC = np.array([[2, 3, 0, 1], [3, 0, 4, 0], [0, 4, 0, 5], [1, 0, 5, 0]])
WEB = [[3, 1, 0], [0, 2, 2]]


def undirected(table=SYMMETRIC):
    return fs.Network.from_matrix(table, "undirected")


def web():
    return fs.Network.from_matrix(WEB, "bipartite")


def test_an_undirected_network_counts_as_networkx_does():
    net, graph = undirected(), nx.from_numpy_array(SYMMETRIC)
    assert (net.n_edges, net.total) == (graph.size(), graph.size("weight"))
    assert net.row_sums.tolist() == net.column_sums.tolist() == [8, 7, 9, 6]
    assert net.row_sums.tolist() == [s for _, s in graph.degree(weight="weight")]
    assert net.row_degrees.tolist() == [k for _, k in graph.degree]
    assert (net.to_numpy() == SYMMETRIC).all()
    assert (net.to_scipy().toarray() == SYMMETRIC).all()
    assert nx.utils.graphs_equal(net.to_networkx(), graph)


def test_either_triangle_is_the_same_network_and_other_tables_are_refused():
    assert undirected(np.triu(SYMMETRIC)) == undirected(np.tril(SYMMETRIC)) == undirected()
    with pytest.raises(fs.InputError, match=r"\(0, 1\) holds 4 and its reverse 3"):
        undirected(SYMMETRIC + np.eye(4, k=1, dtype=int))


def test_a_fixed_pair_is_one_pair_in_either_direction():
    both = fs.Model.from_network(undirected(), fixed={(2, 1): 4, (1, 2): 4})
    assert both.fixed == {(1, 2): 4}
    assert both.residual.row_sums.tolist() == [8, 3, 5, 6]
    with pytest.raises(fs.InputError, match="given twice"):
        fs.Model([8, 7, 9, 6], kind="undirected", fixed={(2, 1): 4, (1, 2): 3})


def test_the_energy_counts_loops_and_costs():
    cost = np.abs(np.subtract.outer(range(4), range(4)))
    model = fs.Model.from_network(undirected(), cost=cost, gamma=0.5)
    factorials = sum(math.lgamma(t + 1) for t in (2, 3, 1, 4, 5))
    assert model.energy(undirected()) == pytest.approx(factorials + 2 * math.log(2) + 0.5 * 15)
    assert model.costs.mean(undirected()) == 1


def test_held_degrees_decide_membership():
    model = fs.Model.from_network(web(), keep=("strengths", "degrees"))
    assert (model.n_edges, model.column_degrees.tolist()) == (4, [1, 2, 1])
    assert model.member(WEB) == web()
    with pytest.raises(fs.InputError, match="column 0 has degree 2, not 1"):
        model.member([[1, 3, 0], [2, 0, 2]])


def test_great_circles_are_in_kilometres():
    paris, new_york = (48.8566, 2.3522), (40.7128, -74.006)
    model = fs.Model([1, 1], [1, 1], coordinates=[paris, new_york], great_circle=True, gamma=0)
    assert model.costs.at(np.array([0, 1]), np.array([1, 1])) == pytest.approx([5837, 0], abs=1)


def test_every_part_survives_replace_and_pickling():
    points = [(0, 0), (1, 0), (0, 1), (3, 4), (1, 1)]
    model = fs.Model.from_network(web(), keep=("strengths", "degrees"), coordinates=points)
    assert model.needs_gamma
    fitted = pickle.loads(pickle.dumps(model.replace(gamma=2)))
    assert fitted.description.digest == model.description.digest
    assert fitted.costs.at(np.array([0]), np.array([1])).tolist() == [5]


def test_only_a_pair_that_can_hold_events_needs_a_cost():
    cost = np.ones((2, 3))
    cost[0, 2] = np.nan
    assert fs.Model.from_network(web(), cost=cost, fixed={(0, 2): 0}).costs.mean(web()) == 1
    with pytest.raises(fs.InputError, match=r"\(0, 2\) is missing"):
        fs.Model.from_network(web(), cost=cost)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost": -np.ones((2, 3))}, "cannot be negative.*5 more"),
        ({"cost": np.full((2, 3), np.inf)}, "past the limit"),
        ({"cost": np.ones((3, 2))}, r"shape \(3, 2\)"),
        ({"cost": [["a"] * 3] * 2}, "numbers"),
        ({"coordinates": np.ones((3, 2))}, "5 nodes, the rows first"),
        ({"coordinates": np.full((5, 2), np.nan)}, "missing for"),
        ({"coordinates": np.ones((5, 2)), "cost": np.ones((2, 3))}, "not both"),
        ({"gamma": 1}, "there are none"),
        ({"cost": np.ones((2, 3)), "gamma": np.nan}, "finite number"),
        ({"keep": ("degrees",)}, "not available"),
    ],
)
def test_bad_costs_are_named(options, message):
    with pytest.raises(fs.InputError, match=message):
        fs.Model.from_network(web(), **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"row_sums": [1, 1, 1]}, "must be even"),
        ({"row_sums": [2, 2], "column_sums": [1, 3]}, "one list of strengths"),
        ({"row_sums": [6, 1, 1], "self_loops": False}, "must place 6 events.*only 2"),
        ({"row_sums": [2, 2, 2], "row_degrees": [3, 2, 1]}, "cannot spread 2 free events over 3"),
        ({"row_sums": [2, 2, 2], "row_degrees": [2, 2, 2], "n_edges": 2}, "make 3 edges"),
        ({"row_sums": [4, 2, 2], "row_degrees": [1, 2, 1], "family": "B", "layers": 2}, "from 2"),
        ({"row_sums": [1, 1], "cost": [[0, 1], [2, 0]], "gamma": 1}, "differs from.*reverse"),
        ({"row_sums": [1, 1], "cost": [[0, 1], [1, 0]]}, "fitted only to an observed"),
    ],
)
def test_impossible_undirected_models_are_named(options, message):
    with pytest.raises(fs.InputError, match=message):
        fs.Model(kind="undirected", **options)
