"""Undirected networks, in the forms in which people keep them."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.io import mmwrite
from scipy.sparse import coo_array

import fiberscope as fs
from fiberscope.io import examine

PAIRS = {("a", "b"): 4, ("a", "c"): 2, ("b", "c"): 5, ("c", "d"): 1, ("b", "d"): 7}
GRAPH = nx.Graph((*pair, {"weight": count}) for pair, count in PAIRS.items())
SQUARE = nx.to_pandas_adjacency(GRAPH, dtype=int)
UPPER = SQUARE.where(np.triu(np.ones((4, 4), dtype=bool), 1))
ONCE = "a,b,4\nc,a,2\nb,c,5\nc,d,1\nd,b,7\n"
TWICE = ONCE + "b,a,4\na,c,2\nc,b,5\nd,c,1\nb,d,7\n"


def read(data, kind=None, **options):
    return fs.read(data.encode() if isinstance(data, str) else data, kind, **options)


def pairs(network):
    assert network.kind == "undirected"
    names = [
        label if str(label).isalpha() else "abcd"[k] for k, label in enumerate(network.row_labels)
    ]
    return {tuple(sorted((names[i], names[j]))): t for i, j, t in zip(*network.edges, strict=True)}


def written(write, data):
    write(data, file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        GRAPH,
        written(nx.write_graphml, GRAPH),
        written(nx.write_gml, GRAPH),
        written(nx.write_pajek, GRAPH),
        written(lambda table, file: mmwrite(file, table), coo_array(SQUARE.to_numpy())),
        "Source,Target,Weight,Type\n" + ONCE.replace("\n", ",Undirected\n"),
        "Source,Target,Weight,Type\n" + TWICE.replace("\n", ",Undirected\n"),
        "Source,Target,Weight,directed\n" + ONCE.replace("\n", ",FALSE\n"),
        "% sym posweighted\n" + ONCE.replace(",", " "),
        f"source,target,weight\n{TWICE}",
        f"bird1,bird2,n\n{TWICE}",
        SQUARE,
        SQUARE.to_csv(),
        SQUARE.iloc[::-1].to_csv(),
        SQUARE.to_csv(index=False),
        SQUARE.to_numpy(),
        coo_array(SQUARE.to_numpy()),
        UPPER,
        UPPER.to_csv(),
        UPPER.T.to_csv(na_rep="NA"),
        UPPER.to_csv(na_rep="-"),
        ",a,b,c,d\na,0\nb,4,0\nc,2,5,0\nd,0,7,1,0\n",
    ],
    ids=lambda data: type(data).__name__,
)
def test_declared_and_symmetric_input_needs_no_option(data):
    network = read(data)
    assert pairs(network) == PAIRS
    assert (network.n_edges, network.total) == (5, 19)
    assert any("Taken as undirected" in note for note in network.notes)
    assert read(data, "undirected") == network


@pytest.mark.parametrize(
    "data",
    [
        ONCE,
        f"from,to,weight\n{ONCE}",
        f"winner,loser,n\n{TWICE}",
        "bird1,bird2\n" + "a,b\nb,a\nb,a\nb,a\na,c\nc,a\nc,d\n" + 5 * "b,c\n" + 7 * "d,b\n",
        "Source,Target,Weight,Type\n" + ONCE.replace("\n", ",Undirected\n").replace("4,Und", "4,D"),
        nx.DiGraph(GRAPH),
        UPPER.fillna(0),
        UPPER.fillna(0).to_numpy(),
        UPPER.replace(0, np.nan).fillna(0).T.to_csv(),
        UPPER.fillna(0)[::-1].to_csv(),
        UPPER.T.fillna(0).iloc[1:, :-1].to_csv(),
        SQUARE.set_axis(["V1", "V2", "V3", "V4"], axis=1).to_csv(),
    ],
    ids=lambda data: type(data).__name__,
)
def test_doubtful_input_offers_it_first(data):
    with pytest.raises(fs.AmbiguousError, match="kind='undirected'") as refusal:
        read(data)
    assert pairs(read(data, **refusal.value.choices[0].options)) == PAIRS
    assert read(data, "directed").kind == "directed"


def test_a_triangle_without_its_first_row_and_last_column_is_read():
    assert pairs(read(",a,b,c\nb,4,,\nc,2,5,\nd,0,7,1\n", "undirected")) == PAIRS


@pytest.mark.parametrize("kind", [None, "undirected"])
def test_a_misspelt_label_does_not_make_a_symmetric_matrix_directed(kind):
    with pytest.raises(fs.InputError, match="the row 'bb' goes with the column 'b'"):
        read(SQUARE.rename(index={"b": "bb"}).to_csv(), kind)


def test_a_table_that_is_not_square_is_refused_under_the_kind_that_was_asked():
    with pytest.raises(fs.InputError, match="'undirected' needs a square table"):
        read(np.ones((2, 3)), "undirected")


def test_gaps_in_both_halves_are_not_taken_for_a_triangle():
    sparse = UPPER.replace(0, np.nan).to_csv()
    with pytest.raises(fs.AmbiguousError, match="triangular"):
        read(sparse)
    with pytest.raises(fs.AmbiguousError, match=r"\('a', 'd'\).*missing_as_zero"):
        read(sparse, "undirected")
    assert pairs(read(sparse, "undirected", missing_as_zero=True)) == PAIRS


@pytest.mark.parametrize(
    ("data", "cause", "as_same", "total"),
    [
        (TWICE.replace("b,a,4", "b,a,3"), "holds 4, and its reverse 3", None, 37),
        (TWICE.replace("b,a,4\n", ""), "holds 4, and its reverse 0", PAIRS, 34),
        (ONCE + "b,a,4\n", "its reverse 0", PAIRS, 23),
        (SQUARE.to_csv().replace("b,4", "b,9"), "holds 4, and its reverse 9", None, 43),
        (nx.MultiGraph(2 * list(GRAPH.edges(data=True))), "there twice", PAIRS, 38),
    ],
    ids=lambda data: type(data).__name__,
)
def test_a_list_that_is_nearly_symmetric_is_never_doubled_unasked(data, cause, as_same, total):
    with pytest.raises(fs.AmbiguousError, match=f"{cause}.*directions='sum'"):
        read(data, "undirected")
    assert read(data, directions="sum").total == total
    if as_same:
        assert pairs(read(data, directions="same")) == as_same
    else:
        with pytest.raises(fs.InputError, match="Correct one"):
            read(data, directions="same")


def test_what_became_of_both_directions_is_said():
    assert "both ways (5) were counted once" in " ".join(read(TWICE, "undirected").notes)
    summed = read("a,b,3\nb,a,1\nb,c,2\nc,a,6\n", "undirected")
    assert "both ways (1) were given the sum" in " ".join(summed.notes)
    with pytest.raises(fs.InputError, match="does not apply to a directed"):
        read(TWICE, "directed", directions="sum")


def test_a_loop_counts_once_in_every_form():
    looped = nx.Graph([*GRAPH.edges(data=True), ("a", "a", {"weight": 3})])
    for data in (looped, nx.to_pandas_adjacency(looped).to_csv(), f"{TWICE}a,a,3\n"):
        network = read(data)
        assert pairs(network) == PAIRS | {("a", "a"): 3}
        assert network.row_sums[0] == looped.degree("a", weight="weight")


def test_a_diagonal_of_sightings_gets_a_warning():
    reading = examine((SQUARE + 9 * np.eye(4, dtype=int)).to_csv().encode())
    assert reading.notes[0].startswith("WARNING")
    assert "without_loops" in reading.advice[0]


def test_a_network_changes_kind_without_losing_or_doubling_counts():
    network = read(GRAPH)
    directed = read(network, "directed")
    assert (directed.to_numpy() == SQUARE.to_numpy()).all()
    assert read(directed, "undirected") == network
    assert read(network, drop="d").total == 11


def test_sides_that_a_graph_marks_can_be_ignored():
    women = nx.davis_southern_women_graph()
    assert (read(women).kind, read(women, "undirected").shape) == ("bipartite", (32, 32))


@pytest.mark.parametrize(
    "text",
    [
        "source,target\nd,a\n",
        "source,target\nd,a\na,d\n",
        ",a,b,c,d\na,0,0,0,1\nb,0,0,0,0\nc,0,0,0,0\nd,1,0,0,0\n",
        ",a,b,c,d\na,0,0,0,1\nb,,0,0,0\nc,,,0,0\nd,,,,0\n",
    ],
)
def test_a_forbidden_pair_may_be_given_either_way_or_both(text):
    network = read(GRAPH)
    forbidden = fs.read_pairs(text.encode(), network)
    assert len(forbidden) == 1
    assert fs.Model.from_network(network, fixed=forbidden).fixed == {(0, 3): 0}


def test_allowed_pairs_may_fill_one_triangle():
    allowed = pd.DataFrame(np.triu(SQUARE > 0), SQUARE.index, SQUARE.columns).astype(int)
    forbidden = fs.read_pairs(allowed, read(GRAPH), forbidden=0)
    assert {pair[:2] for pair in forbidden if pair[0] != pair[1]} == {("a", "d")}


def test_the_two_directions_of_a_fixed_pair_must_agree():
    with pytest.raises(fs.InputError, match="given twice, on lines 2 and 3"):
        fs.read_pairs(b"source,target,count\na,b,4\nb,a,3\n", read(GRAPH))
