import math
import pickle

import numpy as np
import pandas as pd
import pytest

import fiberscope as fs
from fiberscope import Model, Network
from fiberscope.model import Family

FRAME = pd.DataFrame([[0, 2, 1], [3, 0, 0], [1, 1, 0]], list("abc"), list("abc"))
NETWORK = Network.from_matrix(FRAME)
pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"row_sums": [2, 3]}, "Rows sum to 5 but columns to 4.*Compute both"),
        ({"row_sums": [5, -1]}, "row 1 is -1.*negative. Correct"),
        ({"row_sums": [2.5, 1.5]}, "row 0 is 2.5, not a whole number.*raw counts"),
        ({"row_sums": []}, "flat list"),
        ({"n_edges": 1}, "too few.*at least 2.*from 2 to 4"),
        ({"n_edges": 5}, "too many.*at most 4.*from 2 to 4"),
        ({"n_edges": 2.5}, "n_edges must be a whole number, not 2.5"),
        ({"family": "Poisson"}, "no family 'Poisson'. Choose"),
        ({"family": "W", "layers": 0}, "layers must be at least 1"),
        ({"family": "B", "fixed": {(0, 0): 2}}, r"\(0, 0\) holds 2.*at most 1. Use layers=2"),
        ({"family": "B", "self_loops": False}, "must place 2 events.*only 1.*more layers"),
        ({"fixed": [(0, 1, 1), (0, 1, 1)]}, r"\(0, 1\) is given twice. Keep one"),
        ({"fixed": {(0, 1): 3}}, "add up to 3, more than its strength of 2.*lower"),
        ({"fixed": {(0, 2): 1}}, "column position.* 2"),
        ({"fixed": {(0, 1): -1}}, r"\(0, 1\) is -1"),
        ({"fixed": {(0, 1): [1, 1]}}, r"\(0, 1\) is \[1, 1\], not a number"),
        ({"fixed": [(0, 1)]}, "not a fixed pair. Write"),
        ({"fixed": {(0, 0): 1}, "self_loops": False}, "has a self-loop.*Allow"),
        ({"self_loops": "no"}, "True or False, not 'no'"),
        ({"self_loops": False, "kind": "bipartite"}, "one set of nodes.*forbid them"),
        ({"row_sums": [4], "kind": "directed"}, "same nodes.*kind='bipartite'"),
    ],
)
def test_errors_name_cause_and_remedy(changes, message):
    with pytest.raises(fs.InputError, match=message):
        Model(**{"row_sums": [2, 2], "column_sums": [2, 2]} | changes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"family": "B", "layers": 2}, r"\('b', 'a'\) holds 3.*Use layers=3"),
        ({"keep": ("degrees",)}, r"not available. Use \('strengths', 'edges'\)"),
        ({"keep": None}, "not available"),
        ({"fixed": {("a", "q"): 0}}, "No column is labelled 'q'. Labels look like 'a'"),
        ({"network": FRAME}, "not a DataFrame.*read"),
    ],
)
def test_errors_from_a_network(options, message):
    with pytest.raises(fs.InputError, match=message):
        Model.from_network(**{"network": NETWORK} | options)


def test_a_model_keeps_its_network():
    model = Model.from_network(NETWORK, "w", 2, fixed={("a", "b"): 2})
    assert (model.family, model.layers, model.kind, model.n_edges) == ("W", 2, "directed", 5)
    assert (model.row_sums.tolist(), model.column_sums.tolist()) == ([3, 3, 2], [4, 3, 1])
    assert model.fixed == {(0, 1): 2}
    assert model.observed is NETWORK
    assert model.violation(NETWORK) is None
    assert Model.from_network(NETWORK, keep=("strengths",)).n_edges is None
    assert model.replace(family="ME").facts() == model.facts() | {"Law": "ME"}
    assert pickle.loads(pickle.dumps(model)).facts() == model.facts()


def test_rules_that_the_network_breaks_are_refused():
    looped = Network.from_matrix(FRAME + 1)
    with pytest.raises(fs.InputError, match=r"'a' has a self-loop.*without_loops"):
        Model.from_network(looped, self_loops=False)
    assert Model.from_network(looped.without_loops(), self_loops=False).total == looped.total - 3
    with pytest.raises(fs.InputError, match="holds 2 but is fixed at 0"):
        Model.from_network(NETWORK, fixed={("a", "b"): 0})


def test_loops_are_allowed_only_if_seen_or_asked_for():
    assert Model.from_network(NETWORK).loop_rule == "self-loops are forbidden"
    assert Model.from_network(NETWORK, self_loops=True).self_loops
    assert Model.from_network(Network.from_matrix(FRAME + 1)).self_loops
    assert Model([4], [2, 2]).kind == "bipartite"


@pytest.mark.parametrize(
    ("name", "d"),
    [
        ("ME", lambda t: 1 / math.factorial(t)),
        ("B", lambda t: math.comb(5, t)),
        ("W", lambda t: math.comb(5 + t - 1, t)),
    ],
)
def test_families(name, d):
    law = Family.named(name, 5)
    alpha, beta = law.alpha_beta
    assert [(alpha + beta * t) / (t + 1) for t in range(5)] == pytest.approx(
        [d(t + 1) / d(t) for t in range(5)]
    )
    assert law.energy(np.arange(6)) == pytest.approx(-sum(math.log(d(t)) for t in range(6)))
    assert not law.is_uniform
    assert Family.named(name, 1).is_uniform == (name != "ME")


@pytest.mark.parametrize("name", ["B", "W"])
def test_energy_keeps_its_digits_with_many_layers(name):
    m = 10**9
    exact = -math.log(m) - math.log(math.comb(m + (name == "W"), 2))
    assert Family.named(name, m).energy(np.array([1, 2])) == pytest.approx(exact, rel=1e-13)


def test_the_residual_drops_what_is_fixed_and_restores_it():
    model = Model.from_network(NETWORK, fixed={("b", "a"): 3, ("c", "c"): 0})
    residual = model.residual
    assert (residual.row_sums.tolist(), residual.column_sums.tolist()) == ([3, 2], [1, 3, 1])
    assert (residual.n_edges, residual.row_origin.tolist()) == (4, [0, 2])
    assert (residual.blocked_rows.tolist(), residual.blocked_columns.tolist()) == ([0, 1], [0, 2])
    assert model.nodes.with_edges(residual.restore(residual.free_part(NETWORK))) == NETWORK


def test_members_are_matched_by_label_or_position():
    model = Model.from_network(NETWORK)
    assert model.member(FRAME.iloc[::-1, [1, 0, 2]]) == model.member(FRAME.to_numpy()) == NETWORK


def test_integer_labels_are_labels_too():
    frame = pd.DataFrame([[1, 2], [3, 0]], [1, 0], ["x", "y"])
    network = Network.from_matrix(frame)
    model = Model.from_network(network)
    assert model.member(frame.sort_index()) == model.member(frame.to_numpy()) == network


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([[2, 2]], r"shape is \(1, 2\)"),
        ([[3, 0], [0, 1]], "row 0 sums to 3, not 2"),
        ([[1, 1], [1, 1]], "4 edges, not 2"),
        ([[0, 2], [2, 0]], r"\(0, 1\) holds 2 but is fixed at 0"),
    ],
)
def test_a_table_outside_the_fiber_is_told_why(table, message):
    with pytest.raises(fs.InputError, match=message):
        Model([2, 2], [2, 2], 2, fixed={(0, 1): 0}).member(table)
