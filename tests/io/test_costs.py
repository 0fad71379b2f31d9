"""Files of costs and of coordinates, matched to a network by its labels."""

import io

import numpy as np
import pandas as pd
import pytest

import fiberscope as fs
from fiberscope.io import read_coordinates, read_costs

TOWNS = ["Oslo", "Bergen", "Mo i Rana", "Bodø"]
COUNTS = np.array([[0, 3, 1, 0], [2, 0, 0, 1], [0, 4, 0, 2], [1, 0, 5, 0]])
TRIPS = fs.Network.from_matrix(COUNTS, "directed", row_labels=TOWNS)
NUMBERED = fs.Network.from_matrix(COUNTS, "directed", row_labels=["3", "1", "4", "2"])
KM = np.array([[0, 3.5, 7.25, 8], [3.5, 0, 9.5, 12], [7.25, 9.5, 0, 1.125], [8, 12, 1.125, 0]])
OFF = ~np.eye(4, dtype=bool)
SQUARE = pd.DataFrame(KM, TOWNS, TOWNS).sort_index().sort_index(axis=1)
UPPER = SQUARE.where(np.triu(OFF))
LIST = SQUARE.stack().rename_axis(["from", "to"]).rename("distance").reset_index()
ONCE = LIST[LIST["from"] < LIST["to"]]
PLACES = pd.DataFrame({"node": TOWNS, "x": [10.75, 5.32, 14.14, -4.4], "y": [59.9, 60.4, 66.3, 67]})
SHUFFLED = PLACES.iloc[[2, 0, 3, 1]]


def given(data):
    return data.encode() if isinstance(data, str) else data


def workbook(frame):
    frame.to_excel(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        SQUARE,
        SQUARE.to_csv(),
        SQUARE.to_csv(index=False),
        SQUARE.to_csv(header=False),
        SQUARE.to_csv(sep=";", decimal=","),
        SQUARE.to_csv(index_label=False).replace("Mo i Rana,Oslo", "Mo.i.Rana,Oslo"),
        SQUARE.set_axis(["V1", "V2", "V3", "V4"], axis=1).to_csv(),
        SQUARE.rename_axis("town").reset_index().to_csv(),
        SQUARE.reindex(index=[*TOWNS, "Alta"], columns=["Alta", *TOWNS]).to_csv(),
        "Road distances in 2024\n\n" + SQUARE.rename(index=str.upper).to_csv(),
        SQUARE.assign(town=SQUARE.index).to_csv(index=False),
        workbook(SQUARE),
        UPPER.to_csv(),
        UPPER.T.fillna(0),
        UPPER.T.iloc[1:, :-1].to_csv(),
        LIST,
        LIST.set_index(["from", "to"])["distance"],
        LIST.to_csv(),
        LIST.to_csv(index=False, header=False),
        LIST.to_csv(index=False, sep="\t"),
        LIST.set_axis(["Var1", "Var2", "value"], axis=1).to_csv(),
        LIST.set_axis([0, 1, 2], axis=1),
        LIST.rename(columns={"distance": "travel_time"}).assign(trips=5, mode="car").to_csv(),
        LIST[["distance", "to", "from"]].to_csv(index=False),
        ONCE.to_csv(index=False) + "Oslo,Alta,99\n",
    ],
    ids=lambda data: type(data).__name__,
)
def test_every_layout_gives_the_same_costs(data):
    assert read_costs(given(data), TRIPS)[OFF].tolist() == KM[OFF].tolist()


def test_numbered_nodes_are_matched_by_number_and_not_by_order():
    square = pd.DataFrame(KM, [3, 1, 4, 2], [3, 1, 4, 2]).sort_index().sort_index(axis=1)
    pairs = square.stack().reset_index()
    for data in (
        square,
        square.to_csv(),
        square.to_csv(header=False, index=False),
        square.add_prefix("X").to_csv(),
        pairs.to_csv(header=False, index=False),
        pairs.set_axis(["o", "d", "c"], axis=1).to_csv(index=False),
        pairs.set_axis(["origin", "destination", "cost"], axis=1).to_csv(),
    ):
        assert read_costs(given(data), NUMBERED).tolist() == KM.tolist()


def test_a_matrix_without_labels_is_not_matched_to_names_unasked():
    bare = pd.DataFrame(KM).to_csv(header=False, index=False).encode()
    with pytest.raises(fs.AmbiguousError, match=r"read_costs.*no labels") as refusal:
        read_costs(bare, TRIPS)
    assert read_costs(bare, TRIPS, **refusal.value.choices[0].options).tolist() == KM.tolist()


def test_a_direction_is_not_filled_in_where_directions_differ():
    uphill = "from,to,minutes\nOslo,Bergen,5\nBergen,Oslo,7\nBodø,Mo i Rana,3\n".encode()
    costs = read_costs(uphill, TRIPS)
    assert (costs[0, 1], costs[1, 0], costs[3, 2]) == (5, 7, 3)
    assert np.isnan(costs[2, 3])
    with pytest.raises(fs.InputError, match="5 one way and 7 the other"):
        read_costs(uphill, fs.read(TRIPS, directions="sum"))


def test_the_sides_of_a_bipartite_table_may_be_swapped():
    web = fs.Network.from_matrix(pd.DataFrame(COUNTS[:2, :3] + 1, ["sage", "vetch"], list("xyz")))
    mismatch = pd.DataFrame(KM[1:3, :3], ["sage", "vetch"], list("xyz"))
    for data in (mismatch, mismatch.T.to_csv(), mismatch.T.stack().to_csv(header=False)):
        assert read_costs(given(data), web).tolist() == KM[1:3, :3].tolist()


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (SQUARE.replace(12, -1).to_csv(), r"\('Bergen', 'Bodø'\) on line 2 is -1.*negative"),
        (SQUARE.to_csv().replace("12.0", "12 km"), "'12 km', not a number"),
        (SQUARE.to_csv().replace("Bergen", "Bergn"), "no cost for 'Bergen'. Is 'Bergn' meant"),
        (SQUARE.rename(index={"Oslo": "Olso"}), "Is 'Olso' meant for 'Oslo'"),
        (SQUARE.drop(index="Oslo", columns="Oslo"), "no cost for 'Oslo'"),
        (ONCE.to_csv(index=False) + "Bergen,Oslo,4\n", "on line 8 is also given on line 4"),
        (ONCE.iloc[1:], r"\('Bergen', 'Bodø'\) is missing"),
        (LIST.assign(minutes=3), "weight='distance'.*weight='minutes'"),
        (LIST[["from", "to"]].to_csv(index=False), "needs three"),
        (LIST.replace(dict(zip(TOWNS, "abcd", strict=True))), "has 'a', 'b', 'c'|has 'b'.*instead"),
        ("from;to;km\nOslo;Bergen;1.200\nBodø;Mo i Rana;3\n", "decimal='.'"),
    ],
    ids=lambda data: type(data).__name__,
)
def test_faulty_costs_are_refused_with_their_place(data, complaint):
    source = io.BytesIO(given(data)) if isinstance(data, str) else data
    with pytest.raises(fs.InputError, match=complaint):
        fs.Model.from_network(TRIPS, cost=source)


@pytest.mark.parametrize(
    ("data", "axes"),
    [
        (SHUFFLED, "x y"),
        (SHUFFLED.set_index("node"), "x y"),
        (SHUFFLED.to_csv(), "x y"),
        (SHUFFLED.to_csv(sep=";", decimal=",", index=False), "x y"),
        (SHUFFLED.reset_index(names="X").to_csv(), "x y"),
        (SHUFFLED.set_index("node").to_csv(index_label=False), "x y"),
        (SHUFFLED[["y", "x", "node"]].assign(size=3).to_csv(index=False) + "1,2,Alta,3\n", "x y"),
        (SHUFFLED.set_axis(["Site", "Easting (m)", "Northing (m)"], axis=1).to_csv(), "x y"),
        (workbook(SHUFFLED.set_axis(["NAME", "POINT_X", "POINT_Y"], axis=1)), "x y"),
        (SHUFFLED.set_axis(["id", "decimalLatitude", "decimalLongitude"], axis=1), "lat lon"),
        (SHUFFLED.set_axis(["stop", "Lat", "Lng"], axis=1).iloc[:, ::-1].to_csv(), "lat lon"),
    ],
    ids=lambda data: type(data).__name__,
)
def test_every_form_gives_the_same_coordinates(data, axes):
    found = read_coordinates(given(data), TRIPS)
    assert (list(found.index), list(found.columns)) == (TOWNS, axes.split())
    assert found.to_numpy().tolist() == PLACES[["x", "y"]].to_numpy().tolist()
    assert read_coordinates(found, TRIPS).equals(found)


def test_row_numbers_are_not_taken_for_numbered_nodes():
    text = '"","zone","x","y"\n"1",4,40,0\n"2",3,30,0\n"3",2,20,0\n"4",1,10,0\n'
    assert read_coordinates(text.encode(), NUMBERED)["x"].tolist() == [30, 10, 40, 20]
    with pytest.raises(fs.InputError, match="no place for '3'"):
        read_coordinates(text.replace(",3,", ",33,").encode(), NUMBERED)
    with pytest.raises(fs.AmbiguousError, match=r"source='rank'.*source='zone'"):
        read_coordinates(text.replace('""', "rank").encode(), NUMBERED)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (PLACES.iloc[1:], "no place for 'Oslo'"),
        (PLACES.replace("Oslo", "Olso"), "Is 'Olso' meant for 'Oslo'"),
        (PLACES.to_csv(index=False) + "Oslo,1,2\n", "'Oslo' is given twice, on lines 2 and 6"),
        (PLACES.replace(60.4, np.nan).to_csv(), "'y' of 'Bergen' on line 3 is missing"),
        (PLACES.to_csv().replace("60.4", "60°24'N"), "not a number"),
        (PLACES.to_csv(index=False, header=False), "node,x,y for a plane"),
        (PLACES.assign(lat=6e5, lon=2e5), "latitude lies within ±90"),
        (PLACES.assign(easting=1), "'x', 'easting' may hold x"),
    ],
    ids=lambda data: type(data).__name__,
)
def test_faulty_coordinates_are_refused_with_their_place(data, complaint):
    with pytest.raises(fs.InputError, match=f"In the coordinates.*{complaint}"):
        read_coordinates(given(data), TRIPS)


def test_a_label_on_both_sides_of_a_bipartite_network_is_one_place():
    homes_and_jobs = fs.read(TRIPS, "bipartite")
    found = read_coordinates(PLACES, homes_and_jobs)
    assert list(found.index) == 2 * TOWNS
    assert read_coordinates(found, homes_and_jobs).equals(found)


def test_the_airports_lie_where_they_should():
    routes = fs.examples.air_routes()
    model = fs.Model.from_network(routes, coordinates=fs.examples.airport_coordinates())
    new_york, los_angeles = (np.array([routes.row_labels.index(code)]) for code in ("JFK", "LAX"))
    assert model.costs.at(new_york, los_angeles) == pytest.approx(3975, abs=10)
