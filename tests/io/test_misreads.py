"""Each habit that could turn a file into another network gives the right one, or a question."""

import io
import json
import pickle
import unicodedata
import zipfile

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from exports import FIGHTS, FLOWS, VISITS, as_r_writes, cells, matrix_of, read, workbook
from scipy.io import mmwrite
from scipy.sparse import coo_array

import fiberscope as fs
from fiberscope.io import examine

BOUTS = FIGHTS.groupby(["winner", "loser"]).size().to_dict()
WEB = VISITS.set_index(["plant", "visitor"]).visits.to_dict()
TRIPS = {pair: t for pair, t in FLOWS.stack().items() if t}
TABLE = matrix_of(VISITS)


def cells_by_choice(data, **options):
    """Return what each reading on offer gives: its cells, or None if it is refused in turn."""
    data = data.encode() if isinstance(data, str) else data
    with pytest.raises(fs.AmbiguousError) as refusal:
        fs.read(data, **options)
    found = [examine(data, **options | choice.options) for choice in refusal.value.choices]
    return [each.network and cells(each.network) for each in found]


def warnings_of(network):
    return [note for note in network.notes if note.startswith("WARNING")]


def saved_twice(frame):
    return pd.read_csv(io.StringIO(frame.to_csv())).to_csv()


WITH_ROW_NUMBERS = {
    "pandas": lambda f: f.to_csv(),
    "pandas, filtered": lambda f: f.set_axis(3 * f.index + 5).to_csv(),
    "pandas, shuffled": lambda f: f[::-1].to_csv(sep="\t"),
    "pandas, stacked": lambda f: pd.concat([f[:3], f[3:].reset_index(drop=True)]).to_csv(),
    "pandas, twice": saved_twice,
    "pandas, reset": lambda f: f.reset_index().to_csv(index=False),
    "pandas, no header": lambda f: f.to_csv(header=False),
    "pandas, no names": lambda f: f.set_axis(range(f.shape[1]), axis=1).to_csv(),
    "pandas, Excel": lambda f: (f.to_excel(file := io.BytesIO()), file.getvalue())[1],
    "pandas, read back": lambda f: pd.read_csv(io.StringIO(f.to_csv())),
    "write.csv": as_r_writes,
    "write.csv2": lambda f: as_r_writes(f, ";"),
    "write.table": lambda f: as_r_writes(f, " ", corner=False),
    "write.csv, twice": lambda f: as_r_writes(f.assign(X=f.index + 1)[["X", *f]]),
    "id first": lambda f: f.rename_axis("record_id").to_csv(),
    "id last": lambda f: f.assign(id=f.index + 100).to_csv(index=False),
}


@pytest.mark.parametrize("way", WITH_ROW_NUMBERS)
@pytest.mark.parametrize(("frame", "expected"), [(FIGHTS, BOUTS), (VISITS, WEB)])
def test_row_numbers_are_no_counts(way, frame, expected):
    assert cells(read(WITH_ROW_NUMBERS[way](frame))) == expected


@pytest.mark.parametrize(
    "write",
    [
        lambda f: f.to_csv(),
        lambda f: f.set_axis(2 * f.index + 7).to_csv(),
        as_r_writes,
        lambda f: as_r_writes(f, " ", corner=False),
    ],
)
def test_row_numbers_are_no_nodes_among_numbered_ones(write):
    number = {"ann": 11, "bob": 12, "cy": 13, "dee": 14}
    expected = {(str(number[a]), str(number[b])): t for (a, b), t in BOUTS.items()}
    assert cells(read(write(FIGHTS.map(number.get)))) == expected


@pytest.mark.parametrize(
    "column",
    [
        {"temperature": [18, 21, 17, 22, 19, 18, 20, 23]},
        {"body_weight_g": [18, 21, 17, 22, 19, 18, 20, 23]},
        {"year": [2020] * 8},
        {"timestamp": 1_600_000_000 + 50 * np.arange(8)},
        {"video_id": [5, 5, 6, 6, 7, 7, 8, 8]},
        {"trap_no": [5, 5, 6, 6, 7, 7, 8, 8]},
        {"date": ["2020-05-01"] * 4 + ["2020-05-02"] * 4},
    ],
)
def test_what_describes_an_event_is_no_count(column):
    assert cells(read(FIGHTS.assign(**column).to_csv(index=False))) == BOUTS


@pytest.mark.parametrize("name", ["foo", "distance", "flower_count", "visit"])
def test_a_name_that_does_not_say_counts_is_asked_about(name):
    text = VISITS.rename(columns={"visits": name}).to_csv(index=False)
    assert cells_by_choice(text) == [WEB, dict.fromkeys(WEB, 1)]


@pytest.mark.parametrize(
    "name", ["n", "Freq", "n_visits", "No. of visits", "syn_count", "totalCount", "Anzahl"]
)
def test_a_name_that_says_counts_is_enough(name):
    frame = VISITS.rename(columns={"visits": name}).assign(height=1.5, foo=7)
    assert cells(read(frame.to_csv(index=False))) == WEB


@pytest.mark.parametrize(
    "times", [1_082_040_961 + 977 * np.arange(8)[::-1], 2001 + np.arange(8) % 3, 20 * np.arange(8)]
)
def test_times_without_a_header_are_asked_about(times):
    text = FIGHTS.assign(t=times).to_csv(index=False, header=False, sep=" ")
    assert BOUTS in cells_by_choice(text)


@pytest.mark.parametrize(
    ("name", "place", "first", "gap"),
    [("Number", 2, 1, 1), ("num", 0, 2, 3), ("N", 0, 101, 1), ("times", 2, 1_600_000_000, 20)],
)
def test_row_numbers_and_times_under_a_vague_name_are_asked_about(name, place, first, gap):
    frame = FIGHTS[["winner", "loser"]].copy()
    frame.insert(place, name, first + gap * np.arange(len(frame)))
    assert cells_by_choice(frame.to_csv(index=False))[-1] == BOUTS


@pytest.mark.parametrize(("name", "place"), [("Individuen", 0), ("visits in 2 hours", 2)])
def test_pairs_that_repeat_only_across_sites_are_no_events(name, place):
    frame = pd.concat([VISITS.assign(site=site) for site in "AB"], ignore_index=True)
    frame.insert(place, name, frame.pop("visits"))
    assert cells_by_choice(frame.to_csv(index=False))[0] == {pair: 2 * t for pair, t in WEB.items()}


@pytest.mark.parametrize("name", ["frequency (%)", "% visits", "relative_frequency", "mean count"])
def test_shares_and_means_are_no_counts_unasked(name):
    assert cells_by_choice(VISITS.rename(columns={"visits": name}).to_csv(index=False))[0] == WEB


def test_two_columns_named_like_counts_are_asked_about():
    assert WEB in cells_by_choice(VISITS.assign(weight=9).to_csv(index=False))


@pytest.mark.parametrize(
    "header", ["pre_root_id,post_root_id", "bodyId_pre,bodyId_post", "orig_taz,dest_taz"]
)
def test_numbered_ends_beat_columns_of_text(header):
    rows = "91,92,AL,7,ACH\n92,93,MB,5,GABA\n93,91,AL,9,ACH\n92,91,LH,8,GABA\n"
    expected = {("91", "92"): 7, ("92", "93"): 5, ("93", "91"): 9, ("92", "91"): 8}
    assert cells(read(f"{header},neuropil,count,nt\n{rows}")) == expected
    assert expected in cells_by_choice(f"p,q,neuropil,count,nt\n{rows}")


@pytest.mark.parametrize(
    "text",
    [
        "plot,bug,colour,count\nA,ant,red,1\nA,bee,tan,2\nB,ant,tan,4\n",
        "ring,food,cover type,count\n17,fig,open,1\n17,yew,shut,2\n25,fig,shut,4\n",
        "plant_id,plant_name,visitor_id,visitor_name\n1,sage,1,bee\n1,sage,2,fly\n",
        "plant_genus,plant_species,visitor,n\nSalix,alba,bee,1\nRosa,alba,bee,2\n",
        "20 1 2\n40 2 3\n60 3 1\n60 2 1\n80 1 3\n",
    ],
)
def test_unclear_ends_are_asked_about(text):
    with pytest.raises(fs.AmbiguousError, match=r"source=.*target="):
        read(text)


def test_konect_says_what_its_columns_are():
    rows = "1\t2 3 1100000000\n2  1\t1 1100000050\n1\t2 1 1100000090\n"
    assert cells(read(f"% asym positive\n{rows}")) == {("1", "2"): 4, ("2", "1"): 1}
    assert cells_by_choice(f"% asym multiweighted\n{rows}")[1] == {("1", "2"): 2, ("2", "1"): 1}


def table_after(**columns):
    return pd.concat([pd.DataFrame(columns), TABLE.reset_index()], axis=1)


@pytest.mark.parametrize(
    "data",
    [
        TABLE.reset_index().to_csv(),
        TABLE.reset_index(),
        as_r_writes(TABLE.reset_index()),
        as_r_writes(TABLE.reset_index(), "\t", corner=False),
        table_after(family=["mints", "mints", "peas"]).to_csv(index=False),
        table_after(family=["mints", "worts", "peas"]).to_csv(index=False),
        table_after(colour=["red", "red", "blue"]).to_csv(index=False),
        table_after(id=[17, 4, 9]).to_csv(index=False),
        table_after(year=[2020] * 3, notes=["", "wet", ""]).to_csv(),
        TABLE.assign(taxonomy_id=[101, 2045, 387], taxonomy_lvl="G").to_csv(sep="\t"),
        TABLE.assign(**{"Num. of hosts sampled": [40, 7, 12]}).to_csv(),
        TABLE.assign(**{"Num..of.hosts.sampled": [40, 7.5, None]}).to_csv(),
        TABLE.to_csv() + "Sampling effort,9,9,9\n",
        TABLE.to_csv() + "Source: field notes,,,\n",
        TABLE.to_csv() + "\n* seen once\nNotes: Smith, 2020\n",
        TABLE.to_csv() + "Collected by hand in the wet season\n",
        TABLE.to_csv() + "Field notes,,,\n",
        (TABLE.to_csv() + "Source: field notes\n").replace(",", " "),
        TABLE.to_csv().replace("plant,", "visitor,").replace("\n", "\nplant,,,\n", 1),
        VISITS.to_csv(index=False) + "Source: field notes,,\n",
        VISITS.to_csv(index=False) + "sage,Num. of hosts sampled,40\n",
    ],
    ids=lambda data: repr(data)[:60],
)
@pytest.mark.parametrize("missing_as_zero", [False, True])
def test_what_is_no_node_is_left_out(data, missing_as_zero):
    network = read(data, missing_as_zero=missing_as_zero)
    assert (cells(network), network.shape) == (WEB, (3, 3))


@pytest.mark.parametrize("name", ["elevation", "pH", "Hours watched", "Abundance", "n", "plot"])
def test_a_column_that_may_be_no_node_is_asked_about(name):
    without, with_it = cells_by_choice(TABLE.assign(**{name: [5, 6, 9]}).to_csv())
    assert (without, with_it["sage", name]) == (WEB, 5)


@pytest.mark.parametrize(("name", "place"), [("year", 0), ("Taxon ID", 0), ("Richness", 99)])
def test_a_row_that_describes_the_columns_is_asked_about(name, place):
    row = pd.DataFrame([range(2019, 2019 + TABLE.shape[1])], [name], TABLE.columns)
    dropped, kept = cells_by_choice(pd.concat([TABLE[:place], row, TABLE[place:]]).to_csv())
    assert dropped == WEB != kept


@pytest.mark.parametrize(
    ("names", "least", "is_last"),
    [(["GBIF"], 2_927_004, True), (["x", "y"], 512_000, False), (["No. of hosts"], 30, False)],
)
def test_keys_coordinates_and_sample_sizes_are_no_nodes_unasked(names, least, is_last):
    extra = pd.DataFrame({name: least + 7 * np.arange(len(TABLE)) for name in names}, TABLE.index)
    text = pd.concat([TABLE, extra] if is_last else [extra, TABLE], axis=1).to_csv()
    assert cells_by_choice(text, drop=names[1:])[0] == WEB
    assert examine(text.encode()).network is None


@pytest.mark.parametrize(
    "text",
    [
        ",bee,fly\nUrban area,1,0\nRural area,2,3\n",
        ",No. of plants,No. of flowers\nsage,1,0\nvetch,2,3\n",
        ",50% shade,full sun\n10% salt,1,0\ncontrol,2,3\n",
    ],
)
def test_labels_that_only_resemble_descriptions_are_nodes(text):
    assert read(text).to_numpy().tolist() == [[1, 0], [2, 3]]


def test_identifiers_are_noticed_under_any_name():
    frame = TABLE.copy()
    frame.insert(0, "tsn", [154396, 714837, 22110])
    assert cells_by_choice(frame.to_csv())[0] == WEB
    assert cells(read(FIGHTS.set_axis(FIGHTS.index + 1).rename_axis("N").to_csv())) == BOUTS
    assert BOUTS in cells_by_choice(FIGHTS.set_axis(3 * FIGHTS.index).to_csv(header=False))


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("Species,Site1,Site2\nsage,3,1\nvetch,2,4\n", (2, 2)),
        ("plot,sp1,sp2,sp3\n1,3,1,2\n2,1,1,4\n3,5,2,2\n4,1,1,1\n", (4, 3)),
        ("species,2019,2020,2021\nsage,3,1,4\nvetch,2,4,9\n", (2, 3)),
        ("species,Pre,Post\nsage,3,1\nvetch,2,4\nrue,1,1\n", (3, 2)),
        ("species,Lower bog,Upper bog,Fen\nsage,3,1,1\nvetch,2,4,9\n", (2, 3)),
        ("Plant 1,Bee 1\nPlant 1,Bee 2\nPlant 2,Bee 2\nPlant 3,Bee 3\n", (3, 3)),
        ("from,to\nsp1,sp2\nsp2,sp1\nsp1,sp2\nsp3,sp1\nsp1,sp4\n", (4, 4)),
        ('"501" "502" "503"\n"101" 0 0 6\n"102" 4 4 2\n', (2, 3)),
        (pd.DataFrame([[0, 2], [1, 0]], ["1", "2"], ["1", "2"]), (2, 2)),
        ("bird,fruit\ntit,fig\ntit,yew\njay,fig\njay,oak\n", (2, 3)),
        ("year,species,count\n2019,ant,3\n2020,bee,1\n2019,bee,2\n", (2, 2)),
        ('"","Var1","Var2","Freq"\n"1","sage","bee",3\n"2","rue","bee",0\n', (2, 1)),
        ("1 2 4\n2 1 1\n2 3 2\n3 1 7\n", (3, 3)),
    ],
)
def test_clean_tables_need_no_option(text, shape):
    assert read(text).shape == shape


def test_a_square_table_with_one_side_of_labels_is_asked_about():
    with pytest.raises(fs.AmbiguousError, match="only one of its sides"):
        read(TABLE.to_csv(header=False))
    assert cells(read(FLOWS.to_csv(index=False))) == TRIPS


def test_a_node_may_have_any_name():
    states = FLOWS.set_axis(["ID", "N", "Day", "Area"]).set_axis(["ID", "N", "Day", "Area"], axis=1)
    assert read(states.to_csv()).total == FLOWS.sum().sum()
    sites = TABLE.set_axis(["Site 1", "plot_2", "Year 3"], axis=1)
    assert read(sites.to_csv()).column_labels == tuple(sites)
    assert read(TABLE.assign(effort=1).to_csv(), nodes="effort").shape == (3, 4)


def test_a_last_row_without_counts_is_no_footnote():
    text = ",bee,fly,moth\nSalvia alba,3,,1\nVicia sativa,,2,\nRuta montana,,,\n"
    assert read(text, missing_as_zero=True).row_labels[-1] == "Ruta montana"
    with pytest.raises(fs.InputError, match="no target"):
        read("plant,visitor\nSalvia alba,bee\nSalvia alba,fly\nRuta montana,\n")


def test_tables_of_microbes():
    qiime = "# Constructed from biom file\n#OTU ID\tA\tB\ttaxonomy\n41\t0.0\t7.0\tk__X; p__Y\n"
    qiime += "88\t5.0\t1.0\tk__X; p__Z\n"
    assert cells(read(qiime)) == {("41", "B"): 7, ("88", "A"): 5, ("88", "B"): 1}
    for level in ("0.03", "unique"):
        mothur = f"label\tGroup\tnumOtus\tOtu1\tOtu2\n{level}\tA\t2\t9\t0\n{level}\tB\t2\t2\t6\n"
        assert cells(read(mothur)) == {("A", "Otu1"): 9, ("B", "Otu1"): 2, ("B", "Otu2"): 6}


@pytest.mark.parametrize("mark", ["NA", "", "N/A", "x", "-", "NaN"])
def test_a_diagonal_without_counts_means_no_loops(mark):
    marked = FLOWS.astype(object).mask(np.eye(4, dtype=bool), mark)
    assert cells(read(marked.to_csv())) == cells(read(marked[::-1].to_csv())) == TRIPS
    marked.iloc[0, 1] = "NA"
    with pytest.raises(fs.InputError, match="is missing"):
        read(marked.to_csv())


@pytest.mark.parametrize(
    ("plain", "other"),
    [
        ("2", "2.0"),
        ("100000", "1e+05"),
        ("Aloé", unicodedata.normalize("NFD", "Aloé")),
        ("Salvia alba", "Salvia\u00a0alba"),
        ("Salvia alba", "Salvia  alba"),
        ("sage", "sage\u200b"),
    ],
)
def test_one_label_in_two_forms_is_one_node(plain, other):
    network = read(f"from,to,n\n{other},b,1\nb,{plain},2\n{plain},b,4\n")
    assert cells(network) == {(plain, "b"): 5, ("b", plain): 2}


def test_identifiers_that_a_spreadsheet_rounded_are_refused():
    with pytest.raises(fs.InputError, match=r"7\.20576E\+17 is a long number that was rounded"):
        read("pre,post,n\n7.20576E+17,7.20576E+17,5\n7.20576E+17,7.20575E+17,3\n")


def test_labels_take_their_plain_form():
    np.savetxt(file := io.BytesIO(), [[1, 2, 5], [2, 1, 3], [2, 3, 1], [3, 1, 4]])
    assert read(file.getvalue()) == read("1 2 5\n2 1 3\n2 3 1\n3 1 4\n")
    assert read("plant,visitor\nSalvia\u00a0alba,bee\n").row_labels == ("Salvia alba",)
    assert warnings_of(read("plant,visitor\nsage,bee\nsage,NA\n"))


@pytest.mark.parametrize("other", ["salvia alba", "Salvia.alba", "Salvia_alba", "Sálvia alba"])
def test_near_matches_are_asked_about(other):
    merged, apart = cells_by_choice(f"plant,visitor,n\nSalvia alba,bee,1\n{other},bee,2\n")
    assert (merged, len(apart)) == ({("Salvia alba", "bee"): 3}, 2)


def test_r_alters_the_names_of_columns_but_not_the_nodes():
    as_r_has_them = ["New.York", "St..Paul", "X29.Palms", "Boston"]
    assert cells(read(as_r_writes(FLOWS.set_axis(as_r_has_them, axis=1)))) == TRIPS
    for names in (["V1", "V2", "V3", "V4"], ["X1", "X2", "X3", "X4"]):
        assert TRIPS in cells_by_choice(as_r_writes(FLOWS.set_axis(names, axis=1)))
    assert TRIPS in cells_by_choice(FLOWS.rename(columns=str.upper).to_csv())


def test_shared_labels_do_not_make_a_web_directed():
    for label in ("Unknown", "Other", "indet."):
        web = TABLE.rename(index={"sage": label}, columns={"bee": label})
        assert read(web.to_csv()).kind == fs.Network.from_matrix(web).kind == "bipartite"
    homonym = TABLE.rename(index={"sage": "Pieris"}, columns={"moth": "Pieris"})
    with pytest.raises(fs.AmbiguousError, match=r"'Pieris'.*kind='bipartite'"):
        read(homonym.to_csv())
    numbered = "1,1,4\n1,2,1\n2,1,3\n2,3,1\n2,4,2\n"
    assert read(f"plant,visitor,n\n{numbered}").shape == (2, 4)
    with pytest.raises(fs.AmbiguousError, match="numbered up to 2"):
        read(f"source,target,weight\n{numbered}")


ONCE = "a,b,4\na,c,2\nb,c,5\nc,d,1\n"


@pytest.mark.parametrize(
    ("name", "first", "second"), [("Type", "Undirected", ""), ("directed", "FALSE", "FALSE")]
)
def test_other_declarations_of_undirected_edges_count(name, first, second):
    network = read(f"Source,Target,Weight,{name}\na,b,2,{first}\nb,a,3,{second}\nc,a,1,{first}\n")
    assert (network.kind, network.n_edges, network.total) == ("undirected", 2, 6)


def test_direction_can_be_declared():
    gephi = "Source,Target,Weight,Type\n" + ONCE.replace("\n", ",Directed\n")
    for text in (gephi, f"winner,loser,n\n{ONCE}", f"# Directed graph\n{ONCE}"):
        assert (read(text).kind, read(text).total) == ("directed", 12)
    mixed = gephi.replace("1,Directed", "1,Undirected")
    assert cells(read(mixed, kind="directed")) == cells(read(gephi)) | {("d", "c"): 1}


@pytest.mark.parametrize("name", ["site", "Year", "plot_id", "web", "stage"])
def test_summed_networks_are_the_first_thing_said(name):
    values = [1, 2] if name != "stage" else ["bud", "bloom"]
    pooled = pd.concat([VISITS.assign(**{name: value}) for value in values])
    network = read(pooled.to_csv(index=False))
    assert cells(network) == {pair: 2 * t for pair, t in WEB.items()}
    assert network.notes[0].startswith("WARNING: 2 networks were summed")
    assert warnings_of(read(pooled.to_csv(index=False), drop=name))
    assert not warnings_of(read(VISITS.assign(**{name: values[0]}).to_csv(index=False)))


def test_other_columns_raise_no_warning():
    described = VISITS.assign(notes=list("abcdef"), colour=VISITS.plant.str[0], height=range(6))
    assert not warnings_of(read(described.to_csv()))
    assert warnings_of(read(2 * VISITS.to_csv(index=False)))


@pytest.mark.parametrize("error", ["#REF!", "#N/A", "#DIV/0!"])
@pytest.mark.parametrize("options", [{}, {"missing_as_zero": True}])
def test_spreadsheet_errors_are_refused_by_cell(error, options):
    rows = [[], [None, None, "bee", "fly"], [None, "sage", 3, error], [None, "rue", 2, error]]
    with pytest.raises(fs.InputError, match=f"cell D3 is the spreadsheet error {error}"):
        read(workbook(web=rows), **options)
    for text in (f"plant,visitor,n\nsage,bee,{error}\n", f"plant,visitor,n\nsage,{error},1\n"):
        with pytest.raises(fs.InputError, match="spreadsheet error"):
            read(f"{text}rue,fly,2\n", **options)


def test_a_formula_without_a_value_is_no_zero():
    content = workbook(web=[[None, "bee", "fly"], ["sage", 3, "=1+1"], ["rue", 2, 1]])
    assert openpyxl.load_workbook(io.BytesIO(content), data_only=True).active["C2"].value is None
    with pytest.raises(fs.InputError, match="C2 was never calculated"):
        read(content, missing_as_zero=True)


GRAPH = '<graph edgedefault="directed"><node id="a"/><node id="b"/>{}</graph>'
EDGE = '<edge id="e" source="a" target="b"/>'


@pytest.mark.parametrize(
    ("inside", "message"),
    [
        (2 * GRAPH.format(EDGE), "2 graphs"),
        (GRAPH.format(f'<node id="c">{GRAPH.format(EDGE)}</node>'), "2 graphs, nested"),
        (GRAPH.format(2 * EDGE), "2 edges, but only 1"),
    ],
)
def test_no_part_of_graphml_is_lost(inside, message):
    frame = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><!-- <graph> -->{}</graphml>'
    assert read(frame.format(GRAPH.format(EDGE))).total == 1
    with pytest.raises(fs.InputError, match=message):
        read(frame.format(inside))


def test_a_graphs_only_number_is_no_count_unasked():
    graph = nx.DiGraph([("a", "b", {"length": 40})])
    assert cells_by_choice(graph) == [{("a", "b"): 40}, {("a", "b"): 1}]
    assert read(nx.DiGraph([("a", "b", {"timestamp": 40})])).total == 1


@pytest.mark.parametrize(
    "links",
    [
        '*Arcs :1 "likes"\n1 2 3\n*Arcs :2 "hates"\n2 1 5\n',
        "*Arcs\n1: 1 2 3\n2: 2 1 5\n",
        "*Matrix\n0 3\n0 0\n*Matrix\n0 0\n5 0\n",
    ],
)
def test_pajek_relations_are_not_merged(links):
    assert cells_by_choice(f"*Vertices 2\n{links}") == [{("1", "2"): 3}, {("2", "1"): 5}]


def test_a_pajek_project_may_hold_one_network():
    one = "*Network a\n*Vertices 2\n*Arcs\n1 2 3\n*Partition p\n*Vertices 2\n1\n2\n"
    assert read(one).total == 3
    with pytest.raises(fs.InputError, match="more than one network"):
        read(2 * one)


def open_document():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("DL\nN=2\nDATA:\n0 1\n2 0\n", "", "UCINET DL.*export"),
        ("dl n = 2, format = edgelist1\ndata:\n1 2\n", "", "UCINET DL"),
        ('{"id": null, "format": "Biological Observation Matrix 1.0.0"}', "", "BIOM.*biom convert"),
        (b"\x89HDF\r\n\x1a\n", "table.biom", "BIOM"),
        ('<?xml version="1.0"?>\n<gexf version="1.3">', "", "GEXF.*GraphML"),
        ("digraph G {\na -> b\n}", "", "DOT"),
        ("a pp b\nb pp c\n", "net.sif", "SIF"),
        ("a b {'weight': 3}\nb c {'weight': 1}\n", "", "write_weighted_edgelist"),
        (open_document(), "", "OpenDocument"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_other_formats_are_refused_by_name(content, name, message):
    with pytest.raises(fs.InputError, match=message):
        read(content, name=name)


def test_matrix_market_of_unsigned_integers():
    mmwrite(file := io.BytesIO(), coo_array(TABLE.to_numpy(np.uint32)[:2]))
    assert b"unsigned" in file.getvalue()
    assert read(file.getvalue()).to_numpy().tolist() == TABLE.to_numpy()[:2].tolist()


@pytest.mark.parametrize("label", ["Hašl", "Anna’s", "Crète", "Œillet", "Salix × rubens", "a–b"])
@pytest.mark.parametrize("n_before", [0, 30_000])
def test_windows_1252_labels_survive(label, n_before):
    text = "plant,visitor\n" + "sage,bee\n" * n_before + f"{label},fly\n"
    assert read(text.encode("cp1252")).row_labels[-1] == label


def test_a_first_row_that_nothing_marks_is_asked_about():
    assert cells_by_choice("sage,fly\nvetch,bee\nvetch,moth\n")[1]["sage", "fly"] == 1
    numbered = pd.DataFrame([(5, 6, 3), (6, 5, 1), (6, 7, 2), (7, 5, 2)])
    assert len(cells_by_choice(numbered.to_csv(index=False))[0]) == 4
    long = FIGHTS.loc[FIGHTS.index.repeat(3)].to_csv(index=False, header=["qui", "quem"])
    assert cells(read(long)) == {pair: 3 * t for pair, t in BOUTS.items()}


def test_a_question_is_plain_data():
    reading = examine(ONCE.encode())
    assert json.loads(json.dumps(reading.to_dict()))["choices"][0]["options"] == {
        "kind": "undirected"
    }
    assert str(pickle.loads(pickle.dumps(reading.error))) == str(reading.error)


def test_advice_stays_out_of_the_notes():
    reading = examine(TABLE.assign(effort=1).rename(index={"sage": "é"}).to_csv().encode("cp1252"))
    assert len(reading.advice) == 2
    assert not any("=" in note for note in reading.network.notes)
