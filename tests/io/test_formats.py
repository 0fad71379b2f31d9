"""Workbooks, graph files, objects, limits and damaged input."""

import gzip
import io
import random
import subprocess
import sys
import zipfile

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from exports import workbook
from scipy.sparse import coo_array

import fiberscope as fs
from fiberscope.io import examine
from fiberscope.io.formats import files

COUNTS = [[0, 3, 0, 0], [1, 2, 5, 0], [4, 0, 0, 0], [0, 0, 0, 0]]
NODES = ["Zoë", "007", "NA", "idle one"]
FLOWS = fs.Network.from_matrix(COUNTS, "directed", row_labels=NODES)
WEB = fs.Network.from_matrix(
    [[2, 0, 1], [0, 3, 0]], "bipartite", row_labels="ab", column_labels="xyz"
)
PAJEK = """% a comment
*Vertices 4
1 "Zoë" 0.1 0.2
2 "007"
3 NA
4 "idle one"
*Arcs
1 2 3
2 1 c Blue
2 2 2.0
2 3 5
3 1 4
*Edges
"""
MARKET = "%%MatrixMarket matrix coordinate integer general\n% note\n2 3 3\n1 1 2\n1 3 1\n2 2 3\n"


def graphml_of(graph):
    return "\n".join(nx.generate_graphml(graph)).encode()


def gml_of(graph):
    return "\n".join(nx.generate_gml(graph)).encode()


def test_workbook_sheets():
    matrix = [["Flows"], [], [None, *NODES], *([a, *r] for a, r in zip(NODES, COUNTS, strict=True))]
    assert fs.read(workbook(about=[["Just a note"]], flows=matrix)) == FLOWS
    content = workbook(flows=matrix, trips=[["from", "to", "n"], [1, 2, 1200.0], [2, 3, 1.5]])
    refused = examine(content)
    assert (refused.sheets, "sheet=" in str(refused.error)) == (["flows", "trips"], True)
    assert fs.read(content, sheet="Flows") == fs.read(content, sheet=0) == FLOWS
    with pytest.raises(fs.InputError, match=r"\('2', '3'\) is 1.5"):
        fs.read(content, sheet="trips")


@pytest.mark.parametrize("network", [FLOWS, WEB])
@pytest.mark.parametrize(
    "form",
    [
        lambda net: net,
        lambda net: net.to_pandas(),
        lambda net: net.to_pandas().astype("Float64"),
        lambda net: net.to_pandas().rename_axis(index="source", columns="target"),
        lambda net: net.to_pandas().rename_axis("node").reset_index(),
        lambda net: net.to_pandas().stack(),
        lambda net: net.to_pandas().stack().reset_index(),
        lambda net: net.to_pandas().to_csv().encode(),
        lambda net: net.to_networkx(),
        lambda net: graphml_of(net.to_networkx()),
        lambda net: gml_of(net.to_networkx()),
    ],
)
def test_round_trips_keep_labels_and_empty_nodes(network, form):
    assert fs.read(form(network)) == network


def test_objects_without_labels():
    plain = fs.Network.from_matrix(COUNTS)
    for data in (COUNTS, np.array(COUNTS, float), coo_array(COUNTS), pd.DataFrame(COUNTS)):
        assert fs.read(data) == plain
    assert fs.read(pd.DataFrame([[1, 0, 2], [0, 1, 0]])).kind == "bipartite"
    assert fs.read(COUNTS, drop=3).shape == (3, 3)
    assert fs.read(np.array([[5, 6, 2], [6, 7, 1]]), "directed", layout="edges").shape == (3, 3)
    assert fs.read([("a", "b", 2), ("b", "a", 1)]).total == 3
    assert fs.read(MARKET.encode()) == fs.Network.from_matrix(WEB.to_numpy())


def test_data_frames_as_edge_lists_keep_their_label_objects():
    frame = pd.DataFrame({"source": [7, 8, 7, 9], "target": [8, 7, 8, 7], "weight": [1, 2, 3, 4]})
    for data in (frame, frame[frame.weight > 0][::-1], frame.set_index("source")):
        network = fs.read(data)
        assert (set(network.row_labels), network.n_edges, network.total) == ({7, 8, 9}, 3, 10)
    assert fs.read(frame[["source", "target"]]).total == 4
    with pytest.raises(fs.InputError, match=r"\('8', '7'\).*missing"):
        fs.read(frame.replace({"weight": {2: np.nan}}))


def test_labels_of_text_stay_text_beside_equal_counts():
    frame = pd.DataFrame([[0, 2], [1, 0]], ["1", "2"], ["1", "2"])
    assert fs.read(frame).row_labels == ("1", "2")


def test_margins_of_a_crosstab_are_left_out():
    table = pd.crosstab(pd.Series(list("aabbb")), pd.Series(list("xyxxz")), margins=True)
    assert (fs.read(table).shape, fs.read(table).total) == ((2, 3), 5)


def test_pajek():
    assert fs.read(PAJEK.replace("\n", "\r\n").encode()) == FLOWS
    two_mode = "*Vertices 5 2\n1 a\n2 b\n3 x\n4 y\n5 z\n"
    assert fs.read(f"{two_mode}*Edges\n1 3 2\n5 1\n2 4 3\n".encode()) == WEB
    assert fs.read(f"{two_mode}*Matrix\n2 0 1\n0 3 0\n".encode()) == WEB
    assert fs.read(b"*vertices 3\n*arcslist\n1 2 3\n").to_numpy()[0].tolist() == [0, 1, 1]
    assert fs.read(f"{PAJEK}1 4 6\n".encode(), kind="directed").total == FLOWS.total + 12


def test_graph_weights():
    graph = nx.MultiDiGraph([("a", "b", {"value": 2}), ("a", "b", {"value": 3})])
    assert fs.read(graph).total == fs.read(gml_of(graph).replace(b"multigraph 1", b"")).total == 5
    assert fs.read(graph, weight=False).total == 2
    assert fs.read(graph, kind="bipartite").shape == (1, 1)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (f"{PAJEK}1 4 6\n".encode(), "undirected"),
        (nx.DiGraph([(0, 1), (1, 0)]), "symmetric"),
        (nx.DiGraph([(0, 1, {"weight": 2}), (1, 2)]), r"\(1, 2\) is missing"),
        (nx.DiGraph([(0, 1, {"p": 2, "q": 3})]), "weight="),
        (PAJEK.replace("2 3 5", "2 9 5").encode(), "Line 11"),
        (PAJEK.replace("2 3 5", "2 3 5,5").encode(), "not a number"),
        (MARKET.replace("2 2 3\n", "2 2 3.5\n").encode(), "whole number"),
        (MARKET.replace("2 2 3\n", "2 2 3,5\n").encode(), "no entry"),
        (graphml_of(FLOWS.to_networkx())[:-30], "not valid GraphML"),
        (workbook(a=[[1, 2]])[:200], "damaged"),
        (pd.DataFrame(), "empty"),
        ({"a": 1}, "Cannot read a dict"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(data, message):
    with pytest.raises(fs.InputError, match=message):
        fs.read(data)


def test_huge_declared_sizes_are_refused():
    far = openpyxl.Workbook()
    far.active["A1"] = far.active["XFD1048576"] = 1
    far.save(stray_cell := io.BytesIO())
    for content in (
        b"*Vertices 1000000000\n",
        b"%%MatrixMarket matrix coordinate real general\n1000000000 1000000000 1\n1 1 1\n",
        b"%%MatrixMarket matrix coordinate real general\n9 9 1000000000\n1 1 1\n",
        b"%%MatrixMarket matrix array real general\n100000 100000\n1\n",
        b"," * 90_000 + b"\n" + b"a,b\n" * 1000,
        stray_cell.getvalue(),
    ):
        with pytest.raises(fs.LimitError):
            fs.read(content)


def test_the_size_limit_holds_after_unpacking(monkeypatch, tmp_path):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2**20)
    big = b"a,b\n" * 2**19
    (path := tmp_path / "big.csv").write_bytes(big)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", big)
    for data in (path, big, gzip.compress(big), packed.getvalue()):
        with pytest.raises(fs.LimitError, match="1 MB"):
            fs.read(data)


def test_a_small_csv_loads_no_slow_library():
    script = (
        "import sys, fiberscope as fs; fs.examples.air_routes(); fs.read(b'a,b,1\\na,c,2');"
        "print({'pandas', 'scipy', 'networkx', 'chardet', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


SAMPLES = [
    FLOWS.to_edge_list().to_csv(index=False).encode(),
    FLOWS.to_pandas().to_csv().encode(),
    b"% asym\n1 2 3\n2 3 4\n",
    b"0 1 2\n3 0 1\n1 1 0\n",
    b"Title\n\n;x;y;Total\na;1;2,0;3\nb;-;4;4\nTotal;1;6;\n",
    PAJEK.encode(),
    MARKET.encode(),
    gml_of(WEB.to_networkx()),
    graphml_of(WEB.to_networkx()),
    workbook(a=[["from", "to"], ["a", "b"]]),
]
PIECES = [*(bytes([byte]) for byte in b',;\t \n"#%*.-019e\x00\xff'), b"", b"", b"Total", b"9" * 25]
OPTIONS = [
    *[{}] * 6,
    {"layout": "matrix"},
    {"layout": "edges"},
    {"header": True},
    {"header": False},
    {"kind": "bipartite"},
    {"kind": "directed", "missing_as_zero": True},
    {"row_labels": False},
    {"row_labels": True, "drop": "a"},
    {"source": 1, "weight": False},
    {"skip": 2},
]


def damaged_file(rng):
    content = bytearray(rng.choice(SAMPLES) if rng.random() < 0.9 else b"")
    for _ in range(rng.randint(1, 4 if content else 20)):
        start = rng.randint(0, len(content))
        content[start : start + rng.choice([0, 0, 1, 3, 20])] = rng.choice(PIECES)
    return bytes(content)


def test_any_bytes_give_a_network_or_a_refusal():
    rng = random.Random(0)
    readings = [examine(damaged_file(rng), **rng.choice(OPTIONS)) for _ in range(3000)]
    assert all((reading.network is None) != (reading.error is None) for reading in readings)
    assert 300 < sum(reading.error is None for reading in readings) < 2700
