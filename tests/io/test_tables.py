"""Edge lists and matrices as people save them."""

import gzip
import io
import json
import re

import pytest
from exports import cells, read

import fiberscope as fs
from fiberscope.io import examine

WEB = {("sage", "bee"): 1200, ("sage", "moth"): 1, ("vetch", "bee"): 2, ("vetch", "fly"): 40}
ROWS = "sage,bee,1200\nsage,moth,1\nvetch,bee,2\nvetch,fly,40\n"
DIRECTED = {"kind": "directed"}
LIST = "source,target,weight\n" + ROWS
MATRIX = ",bee,moth,fly\nsage,1200,1,0\nvetch,2,0,40\n"


def reversed_columns(text):
    return "\n".join(",".join(line.split(",")[::-1]) for line in text.splitlines())


RESAVED = {
    "as it is": lambda t: t,
    "windows": lambda t: "\ufeff" + t.replace("\n", "\r\n"),
    "old mac": lambda t: t.replace("\n", "\r"),
    "utf-16": lambda t: t.replace(",", "\t").encode("utf-16"),
    "gzip": lambda t: gzip.compress(t.encode()),
    "semicolons": lambda t: t.replace(",", ";"),
    "bars": lambda t: t.replace(",", "|"),
    "whitespace": lambda t: t.replace(",", "   "),
    "padded": lambda t: t.replace(",", " , "),
    "quoted": lambda t: re.sub(r"(\w+)", r'"\1"', t),
    "sep line": lambda t: "sep=;\n" + t.replace(",", ";"),
    "title": lambda t: "Visits in June\n\n" + t,
    "title over whitespace": lambda t: "Visits to the meadow in June\n" + t.replace(",", " "),
    "export details": lambda t: "Exported:,2024-01-02\nBy:,someone\n\n" + t,
    "comments": lambda t: "# made by hand\n% twice\n" + t + "# the end\n",
    "empty margins": lambda t: t.replace("\n", ",,\n") + ",,,,\n\n",
    "decimals": lambda t: re.sub(r"(\d+)", r"\1.0", t),
    "decimal commas": lambda t: re.sub(r"(\d+)", r"\1,00", t.replace(",", ";")),
    "exponent": lambda t: t.replace("1200", "1.2e3"),
    "thousands comma": lambda t: t.replace("1200", '"1,200"'),
    "thousands space": lambda t: t.replace("1200", "1\u00a0200"),
    "reversed": reversed_columns,
}


@pytest.mark.parametrize("text", [LIST, ROWS, MATRIX, "plant" + MATRIX])
@pytest.mark.parametrize("way", RESAVED)
def test_resaved_tables_give_the_same_network(text, way):
    if (way, text) == ("reversed", ROWS):  # numbers before the labels may be row numbers
        with pytest.raises(fs.AmbiguousError, match="weight=0"):
            read(RESAVED[way](text))
        return
    network = read(RESAVED[way](text))
    assert (cells(network), network.kind) == (WEB, "bipartite")


@pytest.mark.parametrize(
    "text",
    [
        "flora,fauna,amount\n" + ROWS,
        "# source,target,weight\n" + ROWS,
        "Who,Who,What\n" + LIST,
        LIST + "source,target,weight\nsage,bee,0\n",
        LIST + "Total,,1243\n",
        LIST + ",,1243\n",
        LIST + "Total,Total,1243\n",
        LIST + "All,bee,1202\nAll,moth,1\nAll,fly,40\nsage,All,1201\nvetch,All,42\nAll,All,1243\n",
        ",a,b,n\n" + "".join(f"{k},{row}\n" for k, row in enumerate(ROWS.split())),
        "a b n\n" + "".join(f"{k},{r}\n" for k, r in enumerate(ROWS.split(), 1)).replace(",", " "),
        "year,from,to,n\n" + "".join(f"2020,{row}\n" for row in ROWS.split()),
        ",bees,,others\n" + MATRIX,
        MATRIX.replace(",0", ", -"),
        MATRIX + "Total,1202,1,40\n",
        MATRIX + ",1202,1,40\n",
        ",bee,moth,fly\nTotal,1202,1,40\nsage,1200,1,0\nvetch,2,0,40\n",
        ",bee,moth,fly,Sum\nsage,1200,1,0,1201\nvetch,2,0,40,42\nSum,1202,1,40,1243\n",
        ",bee,moth,fly,Total\nsage,1200,1,0,1201\nvetch,2,0,40,42\nTotal,1202,1,40,\n",
        ",bee,moth,fly,Remarks\nsage,1200,1,0,checked\nvetch,2,0,40,\n",
        MATRIX + "Visits,1202,1,40\n",
    ],
)
def test_whatever_surrounds_the_counts_is_left_out(text):
    network = read(text)
    assert cells(network) == WEB
    assert network.shape == (2, 3)
    assert len(network.notes) > 1


def test_labels_their_order_and_empty_rows_survive():
    labels = ["007", "NA", "null", "Zoë 蜂", "7", "=1+1", "#tag", "<b>", "1.0"]
    edges = read("source,target,weight\n" + "".join(f"{label},x,0\n" for label in labels))
    matrix = read(",x,y\n" + "".join(f"{label},0,0\n" for label in labels))
    assert edges.row_labels == matrix.row_labels == tuple(labels)
    assert matrix.column_labels == ("x", "y")


def test_a_legacy_encoding_is_windows_1252_unless_named():
    text = "from;to\nSão Paulo;Köln\nMálaga;Zürich\n"
    assert read(text.encode("cp1252")).row_labels == ("São Paulo", "Málaga")
    assert read("from,to\nЯ,Ж\n".encode("koi8-r"), encoding="koi8-r").row_labels == ("Я",)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a,b\na,b\nb,c\n", DIRECTED, {("a", "b"): 2, ("b", "c"): 1}),
        ("u v\nv w\nw u\n", DIRECTED, {("u", "v"): 1, ("v", "w"): 1, ("w", "u"): 1}),
        ("a,b\nu,v\nb,u\n", DIRECTED, {("a", "b"): 1, ("u", "v"): 1, ("b", "u"): 1}),
        ("who,whom\na,b\na,b\n", {}, {("a", "b"): 2}),
        ("from,to,year\na,b,2020\na,b,2021\n", {}, {("a", "b"): 2}),
        ("g,pen,x,y\nA,1,a,b\nA,4,a,b\n", {"source": "x", "target": "y"}, {("a", "b"): 2}),
        ("1 2 5\n2 1 1\n", {}, {("1", "2"): 5, ("2", "1"): 1}),
        (",source,target\n0,5,6\n1,6,7\n", DIRECTED, {("5", "6"): 1, ("6", "7"): 1}),
        ("% bip posweighted\n1 1 4\n1 2 3\n", {}, {("1", "1"): 4, ("1", "2"): 3}),
        ("% sym\n1 2 4\n", {"kind": "directed"}, {("1", "2"): 4, ("2", "1"): 4}),
        ("0 1 0\n0 0 2\n3 0 0\n", {}, {(0, 1): 1, (1, 2): 2, (2, 0): 3}),
        ("1 2\n3 4\n", {"layout": "matrix"}, {(0, 0): 1, (0, 1): 2, (1, 0): 3, (1, 1): 4}),
        (",1,2\n1,0,5\n2,3,0\n", {}, {("1", "2"): 5, ("2", "1"): 3}),
        ("zone,1,2\n1,0,5\n2,3,0\n", {}, {("1", "2"): 5, ("2", "1"): 3}),
        ("plant,bee,moth\nsage,0,5\nvetch,3,0\n", {}, {("sage", "moth"): 5, ("vetch", "bee"): 3}),
        ("x,start,end\nstart,0,5\nend,3,0\n", {}, {("start", "end"): 5, ("end", "start"): 3}),
        ("a,b,c\n0,1,0\n0,0,2\n0,0,0\n", DIRECTED, {("a", "b"): 1, ("b", "c"): 2}),
        ("V1 V2\na 0 5\nb 3 0\n", {}, {("a", "V2"): 5, ("b", "V1"): 3}),
        (",b,a\na,5,0\nb,0,3\n", {}, {("a", "b"): 5, ("b", "a"): 3}),
        (",x,y\na,,5\nb,3,NA\n", {"missing_as_zero": True}, {("a", "y"): 5, ("b", "x"): 3}),
        (",x,note\na,1,0.5\nb,0,\n", {"drop": "note"}, {("a", "x"): 1}),
        ("from,to,n\na,b,1\nc,d,oops\n", {"drop": ["c"]}, {("a", "b"): 1}),
        ("from,to,n\na,b,7\n", {"weight": False}, {("a", "b"): 1}),
        ("from,to,n\na,b,7\n", {"source": "TO"}, {("b", "a"): 7}),
        ("7,x,a,b\n", {"source": 2, "target": "3", "weight": 0}, {("a", "b"): 7}),
        ("from;to;n\na;b;1.200\n", {"decimal": ","}, {("a", "b"): 1200}),
        ("from,to,n\na,b,2.000\na,c,3.000\n", {}, {("a", "b"): 2, ("a", "c"): 3}),
        ("x,y,9\na:b:2\n", {"skip": 1, "delimiter": ":"}, {("a", "b"): 2}),
        ("from,to,n\nTotal,b,3\n", {"totals": False}, {("Total", "b"): 3}),
        (
            "from,to,n\nSUM,b,3\nALL,c,3\na,d,3\n",
            {},
            dict.fromkeys([("SUM", "b"), ("ALL", "c"), ("a", "d")], 3),
        ),
        (",x,y\na,1,0\nb,0,1\nc,1,1\n", {}, dict.fromkeys(map(tuple, ["ax", "by", "cx", "cy"]), 1)),
    ],
)
def test_readings_and_their_corrections(text, options, expected):
    assert cells(read(text, **options)) == expected


@pytest.mark.parametrize("text", [LIST, ROWS, MATRIX])
@pytest.mark.parametrize(
    ("count", "cause"),
    [("2.5", "whole number"), ("-4", "negative"), ("", "missing"), ("NA", "missing"), ("x", "'x'")],
)
def test_bad_counts_are_refused_by_label(text, count, cause):
    with pytest.raises(fs.InputError, match=rf"\('vetch', 'fly'\).*{cause}"):
        read(text.replace("40", count))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "empty"),
        ("source,target,weight\n", {}, "no rows"),
        ("a\nb\n", {}, "one column"),
        ("target,weight\na,1\n", {}, "both a source and a target"),
        ("a,b,oops\na,c,1\nb,c,2\n", {}, "'oops', not a number"),
        (LIST + "sage,,3\n", {}, "Line 6 has no target"),
        (LIST + "sage,wasp,1,200\n", {}, "Line 6 has more cells"),
        (LIST + '"sage,wasp,1\nvetch,ant,2\n', {}, "line 6 is not closed"),
        (LIST + "sage,wasp,1.200\n", {}, "decimal=','"),
        ("from;to;n\na;b;1,200\n", {}, "decimal='.'"),
        ("a,b,c\nx,y,z\nx,y,w\n", {"header": True}, "source='a', target='b'"),
        ("from,to,p,q\na,b,1,2\n", {}, "'p' or 'q'.*weight="),
        ("1,2,0\n1,0,3\n4,4,4\n0,1,1\n", {}, "layout="),
        ("a,4,5,6\nb,1,0,2\n", {}, "header=True"),
        (MATRIX + "Total,5,5,5\n", {}, "not the sum"),
        (MATRIX + "sage,0,0,1\n", {}, "'sage' appears more than once"),
        ('{"a": 1, "b": 2}', {}, "JSON"),
        (b"%PDF-1.4", {}, "PDF"),
        (LIST, {"weight": "visits"}, "no column 'visits'.*'weight'"),
        (LIST, {"drop": "wasp"}, "Cannot drop 'wasp'"),
        (MATRIX, {"drop": "wasp"}, "Cannot drop 'wasp'"),
        (LIST, {"sheet": "A"}, "does not apply"),
        (LIST, {"layout": "wide"}, "'edges', 'matrix'"),
        (LIST, {"headr": True}, "no option 'headr'"),
    ],
)
def test_refusals_name_the_cause(text, options, message):
    with pytest.raises(fs.InputError, match=message):
        read(text, **options)


def test_rounded_totals_are_found_under_any_name():
    text = (
        ",a,b,c,Exits\na,10,200,30,241\nb,400,50,60,510\nc,70,80,900,1049\nEntries,481,330,989,1800"
    )
    reading = examine(text.encode())
    assert (reading.network.shape, reading.network.total) == ((3, 3), 1800)
    assert len(reading.left_out) == 2


def test_paths_and_uploads(tmp_path):
    path = tmp_path / "visits é.csv"
    path.write_text(LIST)
    upload = io.BytesIO(LIST.encode())
    with path.open("rb") as file:
        for data in (path, str(path), file, upload, upload, io.StringIO(LIST)):
            assert cells(fs.read(data)) == WEB
    assert examine(path).name == examine(upload, name="visits é.csv").name == "visits é.csv"
    for absent in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(fs.InputError, match="Cannot open"):
            fs.read(absent)


def test_a_reading_is_plain_data_even_after_a_refusal():
    text = b"p,q,r,s\na,b,c,4\na,b,d,5\n"
    refused = json.loads(json.dumps(examine(text).to_dict()))
    assert refused["columns"] == refused["preview"][0] == ["p", "q", "r", "s"]
    assert (refused["n_edges"], "source=" in refused["error"]) == (None, True)
    reading = examine(text, source="p", target="r", weight="s")
    record = json.loads(json.dumps(reading.to_dict()))
    assert (record["layout"], record["header"], record["shape"]) == ("edges", True, [1, 2])
    assert record["left_out"] == ["Left out the column 'q'."]
    assert list(reading.network.notes) == record["notes"]
    assert reading.facts()["Weight"] == "s"


@pytest.mark.parametrize("text", [LIST + "NA,007,1\n\n ant ,null,2\n", MATRIX])
@pytest.mark.parametrize("way", RESAVED)
def test_the_splitter_for_long_files_agrees(text, way, monkeypatch):
    expected = read(RESAVED[way](text))
    monkeypatch.setattr("fiberscope.io.formats.delimited._WORTH_ARROW", 0)
    assert read(RESAVED[way](text)) == expected
