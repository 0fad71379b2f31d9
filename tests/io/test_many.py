"""Many networks from one table, one workbook or several files."""

import pandas as pd
import pytest

import fiberscope as fs

SURVEY = b"""\
site,year,plant,visitor,visits
fen,2019,sage,bee,3
moor,2019,ling,bee,4
fen,2019,sage,moth,1
fen,2020,rue,bee,2
moor,2019,ling,Apis,7
fen,2019,sage,bee,2
"""


def counts(network):
    return {(a, b): n for a, b, n in network.to_edge_list().itertuples(index=False)}


@pytest.mark.parametrize("by", ["site", "SITE", 0])
def test_each_value_of_a_column_is_a_network_of_its_own_nodes(by):
    webs = fs.read_many(SURVEY, by=by, drop="year", weight=4)
    assert {name: counts(web) for name, web in webs.items()} == {
        "fen": {("sage", "bee"): 5, ("sage", "moth"): 1, ("rue", "bee"): 2},
        "moor": {("ling", "bee"): 4, ("ling", "Apis"): 7},
    }
    assert [web.shape for web in webs.values()] == [(2, 2), (1, 2)]


def test_what_is_still_summed_is_said_of_that_network_alone():
    webs = fs.read_many(SURVEY, by="site")
    assert ["2 networks were summed" in " ".join(web.notes) for web in webs.values()] == [1, 0]
    assert list(fs.read_many(SURVEY, by=["site", "year"])) == [
        "fen, 2019",
        "moor, 2019",
        "fen, 2020",
    ]


def test_a_frame_keeps_its_values_as_names():
    frame = pd.DataFrame({"year": [2019, 2020], "source": ["a", "b"], "target": ["x", "y"]})
    assert list(fs.read_many(frame, by="year")) == [2019, 2020]


def test_the_largest_network_settles_the_kind_of_the_small_ones():
    table = b"group,source,target,weight\nS,a,b,1\nS,c,d,2\nL,a,b,3\nL,b,a,1\nL,b,c,2\nL,c,a,4\n"
    assert fs.read(b"source,target,weight\na,b,1\nc,d,2\n").kind == "bipartite"
    assert {web.kind for web in fs.read_many(table, by="group").values()} == {"directed"}


def test_stacked_matrices():
    table = b"site,plant,bee,fly,ant\nA,sage,3,0,1\nA,rue,0,2,0\nB,sage,0,5,0\nB,ling,1,0,9\n"
    webs = fs.read_many(table, by="site")
    assert webs["B"].to_numpy().tolist() == [[0, 5, 0], [1, 0, 9]]


def test_each_sheet_of_a_workbook(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, n in (("June", 2), ("July", 5)):
            frame = pd.DataFrame({"plant": ["sage", "rue"], "visitor": "bee", "visits": [n, 1]})
            frame.to_excel(book, sheet_name=name, index=False)
    webs = fs.read_many(tmp_path / "book.xlsx", by="sheet")
    assert {name: web.total for name, web in webs.items()} == {"June": 3, "July": 6}


def test_a_bad_count_costs_one_network_and_is_placed_in_the_whole_file():
    with pytest.warns(UserWarning, match="'moor' was left out"):
        webs = fs.read_many(SURVEY.replace(b"Apis,7", b"Apis,NA"), by="site")
    assert list(webs) == ["fen"]
    assert "line 6" in str(webs.failures["moor"])


def test_files_get_short_distinct_names_and_share_what_is_dropped(tmp_path):
    paths = [tmp_path / name for name in ("a/fen.csv", "b/fen.csv", "b/moor.csv")]
    for path, visitor in zip(paths, ("Apis", "moth", "fly"), strict=True):
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"plant,visitor,visits\nsage,bee,3\nrue,{visitor},2\n")
    webs = fs.read_many(paths, drop="Apis")
    assert {name: web.total for name, web in webs.items()} == {
        str(paths[0]): 3,
        str(paths[1]): 5,
        "moor": 5,
    }
    assert list(fs.read_many(tmp_path / "b/*.csv")) == ["fen", "moor"]
    with pytest.raises(fs.InputError, match="Cannot drop 'Apsi'"):
        fs.read_many(paths, drop="Apsi")
    with pytest.raises(fs.InputError, match="given twice"):
        fs.read_many([paths[0], paths[0]])


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (SURVEY, {}, "Name it with by="),
        (SURVEY, {"by": "plot"}, "no column 'plot'"),
        (SURVEY, {"by": []}, "needs the name of a column"),
        (SURVEY, {"by": "site", "source": "site"}, "cannot both name the networks"),
        (SURVEY + b",2020,rue,fly,1\n", {"by": "site"}, "'site' is empty on line 8"),
        (b"site,n\nfen,1\n", {"by": "site"}, "too few"),
        ([], {}, "no network to read"),
        (["absent.csv"], {}, "Cannot open 'absent.csv'"),
    ],
)
def test_refusals_name_the_cause(data, options, message):
    with pytest.raises(fs.InputError, match=message):
        fs.read_many(data, **options)
