"""The commands for many networks and for figures."""

import pandas as pd
import pytest

SURVEY = """\
site,plant,visitor,visits
fen,sage,bee,9
fen,sage,fly,1
fen,rue,fly,8
fen,rue,ant,2
=moor,ling,bee,5
=moor,ling,fly,2
=moor,gorse,fly,6
"""


def test_one_table_and_one_report_for_the_sites(command, folder):
    (folder / "survey.csv").write_text(SURVEY)
    files = "--table t.csv --node-table n.csv --cell-table c.csv --module-table m.csv"
    shown = command(f"test survey.csv --by site -s h2,d_prime --seed 1 {files}").out
    assert "2 of 2 networks gave a result" in shown
    for name, n_rows in {"t": 2, "n": 5, "c": 10, "m": 9}.items():
        table = pd.read_csv(f"{name}.csv")
        assert (len(table), set(table["network"])) == (n_rows, {"fen", "'=moor"})


def test_a_bad_file_stops_no_other_and_its_remedy_is_a_flag(command, folder):
    (folder / "gap.csv").write_text("plant,visitor,visits\nsage,bee,NA\nrue,fly,2\n")
    outcome = command("test *.csv -s entropy --seed 1 --json --table t.csv", status=1)
    assert list(outcome.json["networks"]) == ["fights", "web"]
    assert "--missing-as-zero" in outcome.json["failures"]["gap"]
    assert "--missing-as-zero" in outcome.err
    assert list(pd.read_csv("t.csv")["network"]) == ["fights", "web", "gap"]


def test_figures_of_a_test_and_of_a_network(command, folder):
    command("test web.csv -s degree --seed 1 --figures figures --table t.csv --backbone b.csv")
    names = {path.name for path in (folder / "figures").iterdir()}
    assert names == {f"{n}.{e}" for n in ("degree", "matrix", "web") for e in ("svg", "pdf")}
    assert list(pd.read_csv("t.csv")["label"]) == ["bee", "fly", "moth", "wasp"]
    assert {("sage", "bee"), ("clover", "wasp")} <= set(
        pd.read_csv("b.csv", index_col=[0, 1]).index
    )
    assert "--overwrite" in command("test web.csv --figures figures", status=2).err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("test web.csv fights.csv --table fights.csv --overwrite", "another argument"),
        ("test *.csv --table web.csv --overwrite", "both read and written"),
        ("test web.csv fights.csv --save run.nc", "a study makes several"),
        ("test web.csv -", "Standard input"),
        ("test web.csv --by site", "no column 'site'"),
        ("test web.csv --figures web.csv", "a folder"),
        ("test web.csv --node-table n.csv", "--statistics degree"),
        ("test web.csv --no-cells --backbone b.csv", "--no-cells"),
    ],
)
def test_refusals(command, line, message):
    assert message in command(line, status=2).err


def test_undirected_networks_with_degrees_and_distance(command, folder):
    pairs = ("a,b,3", "b,c,2", "c,d,4", "a,d,1", "a,c,2")
    rows = [f"{day},{pair}" for day in ("mon", "tue") for pair in pairs]
    (folder / "days.csv").write_text("\n".join(["day,source,target,weight", *rows]))
    (folder / "at.csv").write_text("node,x,y\na,0,0\nb,1,0\nc,1,2\nd,0,3\n")
    model = "--kind undirected --keep-degrees --coordinates at.csv --gamma 0.5"
    found = command(f"test days.csv --by day -s entropy --draws 20 --json {model}").json
    (note,) = found["networks"]["tue"]["notes"]
    assert "γ = 0.5 was given. The mean cost is 1.677 in the observed network" in note


def test_plot_writes_the_figures_that_it_is_asked_for(command, folder):
    command("plot fights.csv --web w.svg --modules --title $x$")
    assert ">$x$<" in (folder / "w.svg").read_text("utf-8")
    assert "--matrix" in command("plot web.csv", status=2).err
