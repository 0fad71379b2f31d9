"""Undirected files, held degrees, costs and coordinates, through the commands."""

import pandas as pd
import pytest

import fiberscope as fs

CONTACTS = "source,target,weight\na,b,3\nc,a,1\nb,c,2\nc,d,2\nd,e,2\nb,e,1\n"
PLACES = "node;x;y\ne;0;3\na;0;0\nb;1,5;0\nc;3;1\nd;2;4\nz;9;9\n"
UNDIRECTED = "contacts.csv --kind undirected"


@pytest.fixture(autouse=True)
def files(folder):
    (folder / "contacts.csv").write_text(CONTACTS)
    (folder / "places.csv").write_text(PLACES)
    lines = (f"{i},{j},{ord(j) - ord(i)},7\n" for i in "abcde" for j in "abcde" if i < j)
    (folder / "costs.csv").write_text("from,to,km,minutes\n" + "".join(lines))


def model(**options):
    return fs.Model.from_network(fs.read("contacts.csv", "undirected"), **options)


def test_sample_gives_the_librarys_draws(command):
    flags = "--keep-degrees --coordinates places.csv --gamma 0.2 --seed 1 --draws 20"
    outcome = command(f"sample {UNDIRECTED} {flags} --export draws.csv")
    same = model(keep=("strengths", "degrees"), coordinates="places.csv", gamma=0.2)
    fs.sample(same, seed=1, draws=20).export("same.csv")
    assert pd.read_csv("draws.csv").equals(pd.read_csv("same.csv"))
    assert "γ = 0.2" in outcome.out
    assert "rows that name no node of the network (1)" in outcome.err


def test_search_and_oracle_agree_on_the_best_network(command):
    flags = f"{UNDIRECTED} --cost costs.csv --cost-weight km --gamma 0.5 --seed 1 --json"
    found = command(f"search {flags} --budget 50000 --best best.csv").json
    exact = command(f"oracle {flags} --draws 0 --top 1").json
    assert found["energy"] == pytest.approx(exact["energies"][0])
    assert fs.read("best.csv", "undirected").to_numpy().tolist() == exact["tables"][0]


def test_the_oracle_takes_typed_degrees_and_fits_gamma(command):
    typed = "--kind undirected --rows 4 3 3 2 2 --degrees 3 2 2 2 1 --no-self-loops"
    text = " ".join(command(f"oracle {typed} --draws 200 --seed 1").out.split())
    assert "does not apply to undirected networks or held degrees" in text
    assert "of the line kernel" in text
    fitted = command(f"oracle {UNDIRECTED} --coordinates places.csv --draws 0 --json").json
    assert fitted["gamma"] == fs.enumerate_fiber(model(coordinates="places.csv")).model.gamma


def test_info_gives_the_observed_mean_cost(command):
    line = f"info {UNDIRECTED} --cost costs.csv --cost-weight minutes"
    assert command(f"{line} --json").json["mean_cost"] == 7
    assert "Mean cost" in command(line).out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"sample {UNDIRECTED} --cost costs.csv", "--cost-weight km"),
        (f"sample {UNDIRECTED} --gamma 1", "Give --cost or --coordinates"),
        (f"sample {UNDIRECTED} --gamma 0,3 --cost costs.csv", "write it as 0.3"),
        (f"sample {UNDIRECTED} --cost costs.csv --coordinates places.csv", "not allowed with"),
        (f"sample {UNDIRECTED} --keep-degrees --strengths-only", "not allowed with"),
        (f"sample {UNDIRECTED} --kernel unit", "--kernel line"),
        (f"sample {UNDIRECTED} --cost-sheet 2", "how to read --cost, but none is given"),
        (f"sample {UNDIRECTED} --coordinates places.csv --export places.csv", "another argument"),
        (
            "search web.csv --coordinates places.csv",
            "In the file of coordinates: There is no place",
        ),
        (f"oracle {UNDIRECTED} --keep-degrees --edges 5", "leave out --edges"),
        ("oracle --rows 2 2 --keep-degrees", "give --degrees"),
        ("oracle --preset degrees --cost costs.csv", "goes with a FILE"),
        (f"app {UNDIRECTED} --port 0 --cost costs.csv", "--cost-weight km"),
        ("app --port 0 --coordinates places.csv", "goes with a FILE"),
        ("app contacts.csv --port 0 --coordinates places.csv", "--kind undirected"),
    ],
)
def test_refusals_name_the_flag(command, line, message):
    assert message in command(line, status=2).err
