import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import fiberscope as fs
from fiberscope import Network

TABLE = np.array([[2, 0, 1], [0, 0, 0], [0, 3, 0], [4, 0, 0]])
FRAME = pd.DataFrame(TABLE, list("dcba"), list("zyx"))
pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.float32,
        np.uint8,
        sparse.csr_array,
        sparse.coo_matrix,
        sparse.dok_array,
        pd.DataFrame,
        lambda t: pd.DataFrame(t).astype("Int64"),
        lambda t: pd.DataFrame(t).astype(pd.SparseDtype(int, 0)),
        lambda t: t.astype(str),
    ],
)
def test_every_form_of_a_matrix_gives_the_same_network(form):
    network = Network.from_matrix(form(TABLE), "bipartite")
    assert (network.shape, network.n_edges, network.total) == ((4, 3), 4, 10)
    assert network.to_numpy().tolist() == TABLE.tolist()


def test_labels_order_and_empty_rows_survive_conversion():
    network = Network.from_matrix(FRAME)
    assert network.kind == "bipartite"
    assert "Taken as bipartite" in network.notes[0]
    pd.testing.assert_frame_equal(network.to_pandas(), FRAME)
    assert network.to_scipy().toarray().tolist() == TABLE.tolist()
    edges = [["d", "z", 2], ["d", "x", 1], ["b", "y", 3], ["a", "z", 4]]
    assert network.to_edge_list().to_numpy().tolist() == edges
    graph = network.to_networkx()
    assert dict(graph.nodes(data="bipartite")) == dict.fromkeys("dcba", 0) | dict.fromkeys("zyx", 1)
    assert [list(edge) for edge in graph.edges(data="weight")] == edges


def test_sides_with_shared_labels_stay_apart_in_networkx():
    graph = Network.from_matrix(TABLE, "bipartite").to_networkx()
    assert len(graph) == 7
    assert graph[("row", 0)][("column", 0)]["weight"] == 2


def test_a_directed_table_is_aligned_by_label():
    network = Network.from_matrix(
        pd.DataFrame([[1, 2], [3, 0]], ["a", "b"], ["c", "a"]), "directed"
    )
    assert network.row_labels == network.column_labels == ("a", "b", "c")
    assert network.to_numpy().tolist() == [[2, 0, 1], [0, 0, 3], [0, 0, 0]]
    assert (network.n_loops, network.without_loops().total) == (1, 4)
    assert network.to_networkx().is_directed()


def test_repeated_cells_are_summed_and_zeros_dropped():
    network = Network.from_cells([1, 0, 1, 0], [0, 1, 0, 0], [2, 1, 3, 0], "ab", "xy")
    assert [part.tolist() for part in network.edges] == [[0, 1], [1, 0], [1, 5]]
    assert network.counts_at(np.array([0, 1, 1]), np.array([0, 0, 1])).tolist() == [0, 5, 0]


def test_a_kind_that_rests_on_numbers_says_so():
    network = Network.from_cells([0, 1], [1, 0], [1, 2], [1, 2], [1, 2])
    assert network.notes[0].endswith("Equal numbers were taken for the same node.")


def test_a_symmetric_table_is_undirected_unless_a_kind_is_stated():
    network = Network.from_matrix([[0, 2], [2, 0]])
    assert (network.kind, network.total) == ("undirected", 2)
    assert Network.from_matrix([[0, 2], [2, 0]], "directed").total == 4


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (-1, "is -1, but counts cannot be negative. Correct"),
        (2.5, "is 2.5, not a whole number.*use raw counts"),
        (np.nan, "is missing. Write 0"),
        (None, "is missing. Write 0"),
        (pd.NA, "is missing. Write 0"),
        ("two", "is 'two', not a number"),
        (np.inf, "is inf, past the limit.*coarser unit"),
        (10**400, "is inf, past the limit.*coarser unit"),
    ],
    ids=range(8),
)
def test_a_bad_count_is_named_by_its_labels(value, message):
    frame = FRAME.astype(object)
    frame.loc["b", "x"] = value
    with pytest.raises(fs.InputError, match=rf"\('b', 'x'\) {message}"):
        Network.from_matrix(frame)


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        ([[1, 2], [3]], {}, "differ in length. Fill"),
        ([1, 2], {}, "two dimensions"),
        ([[]], {}, "empty"),
        ([[1, 2j]], {}, "not a number"),
        (np.ma.masked_equal([[1, 2]], 2), {}, "missing"),
        (TABLE, {"kind": "directed"}, "square.*kind='bipartite'"),
        (TABLE, {"kind": "undirected"}, "needs a square table"),
        (TABLE, {"kind": "tree"}, "not 'tree'"),
        (TABLE, {"row_labels": "aabc"}, "'a' appears more than once. Rename"),
        (TABLE, {"row_labels": "ab"}, "4 rows but 2 labels"),
        (TABLE, {"row_labels": [[1], [2], [3], [4]]}, "text, numbers or tuples"),
    ],
)
def test_bad_tables(counts, options, message):
    with pytest.raises(fs.InputError, match=message):
        Network.from_matrix(counts, **options)


@pytest.mark.parametrize(("rows", "columns"), [([0, 2], [0, 0]), ([0, 1], [0]), ([0, 0.5], [0, 0])])
def test_cells_need_a_whole_position_on_both_sides(rows, columns):
    with pytest.raises(fs.InputError, match="a position in both lists"):
        Network.from_cells(rows, columns, [1, 1], "ab", "xy")


def test_networks_are_immutable_values():
    network = Network.from_matrix(FRAME)
    copy = pickle.loads(pickle.dumps(network))
    assert len({network, copy, Network.from_matrix(FRAME + 1)}) == 2
    for either in network, copy:
        with pytest.raises(ValueError, match="read-only"):
            either.edges.weights[0] = 9


def test_a_huge_network_is_never_made_dense():
    network = Network.from_matrix(sparse.eye_array(20_000, k=1), "directed")
    assert network.to_scipy().nnz == 19_999
    with pytest.raises(fs.LimitError, match="to_scipy"):
        network.to_numpy()


def test_notes_stay_text_in_a_notebook():
    assert "<img" not in Network.from_matrix(FRAME).with_notes("<img src=x>")._repr_html_()
