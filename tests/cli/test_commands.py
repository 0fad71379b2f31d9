"""`sample`, `test` and `search` give what the library gives, and keep it safely."""

import re

import pandas as pd
import pytest

import fiberscope as fs

# The unit kernel without bridges cannot join the tables of this fiber.
STUCK = "stuck.csv --kind bipartite --kernel unit --rho 0 --chains 8 --seed 1 --warmup 50 --thin 5"


@pytest.fixture
def stuck(folder):
    (folder / "stuck.csv").write_text(",u,v,w\nx,9,0,0\ny,0,9,0\nz,0,0,9\n")


def test_sample_gives_the_librarys_draws(command, folder):
    (folder / "pairs.csv").write_text("source,target\nd,c\n")
    model = "--family w --layers 2 --self-loops --fixed pairs.csv"
    chains = "--draws 20 --chains 3 --seed 5 --rho 0.5 --sigma 2 --workers 1"
    found = command(f"sample fights.csv {model} {chains} --save run.nc --export d.csv --json").json
    model = fs.Model.from_network(fs.read("fights.csv"), "W", 2, True, {("d", "c"): 0})
    expected = fs.sample(model, 20, 3, 5, kernel=fs.LineKernel(rho=0.5, sigma=2))
    assert list(fs.load("run.nc").networks()) == list(expected.networks())
    assert pd.read_csv("d.csv")["weight"].sum() == 60 * 15
    assert (found["converged"], found["thin"]) == (True, expected.thin)

    described = command("info run.nc --json").json
    assert (described["has_draws"], described["seed"]) == (True, 5)
    assert re.search(r"Draws +3 × 20.*Converged", command("info run.nc").out, re.DOTALL)


def test_sample_streams_and_resumes(command):
    line = "sample web.csv --strengths-only --draws 10 --checkpoint progress"
    first = command(f"{line} --stream run.nc --json").json
    assert first["model"]["n_edges"] is None
    again = command(f"{line} --export draws.parquet")
    assert str(first["seed"]) in again.out
    assert len(pd.read_parquet("draws.parquet")) == sum(
        network.n_edges for network in fs.load("run.nc").networks()
    )
    assert "another call" in command(f"{line} --family W", status=2).err


def test_an_unconverged_sample_says_so(command, stuck):
    outcome = command(f"sample {STUCK} --save run.nc --json", status=3)
    assert outcome.json["converged"] is False
    assert "leave out --warmup and --thin" in outcome.err
    assert "--kernel line" in outcome.err
    assert "Not converged" in command("info run.nc").out


def test_test_gives_the_librarys_figures(command, folder):
    files = "--report r.html --table t.csv --cell-table c.csv --save run.nc --export d.csv"
    found = command(f"test web.csv -s h2,wnodf -s entropy --seed 2 --json {files}").json
    expected = fs.null_test("web.csv", ["h2", "wnodf", "entropy"], seed=2)
    assert found["statistics"] == expected.to_dict()["statistics"]
    assert pd.read_csv("t.csv")["p_upper"].tolist() == pytest.approx(list(expected.table.p_upper))
    assert len(pd.read_csv("c.csv")) == 25
    assert "<svg" in (folder / "r.html").read_text(encoding="utf-8")
    assert len(fs.load("run.nc").networks()) == 1000


def test_test_prints_a_table_sentences_and_cells(command):
    shown = command("test web.csv -s h2 --seed 2 --methods").out
    assert re.search(r"^h2 +higher .* 0\.002 ", shown, re.MULTILINE)
    assert "more specialised" in shown
    assert re.search(r"^sage +bee +19 ", shown, re.MULTILINE)
    assert fs.__version__ in shown
    assert max(map(len, shown.splitlines())) <= 100
    assert "Cells" not in command("test web.csv -s h2 --no-cells").out


def test_nulls_are_set_side_by_side(command):
    shown = command("test web.csv -s h2 --seed 2 --compare --cell-table c.csv --table t.csv").out
    assert re.search(r"^h2 +ME +higher.*\n +W .*\n +strengths-only +higher", shown, re.MULTILINE)
    assert pd.read_csv("c.csv")["null"].value_counts().to_dict() == dict.fromkeys(
        pd.read_csv("t.csv")["null"], 25
    )
    nulls = command("test web.csv -s h2 --nulls W,ME --layers 2 --json").json["nulls"]
    assert [each["model"]["layers"] for each in nulls.values()] == [2, 1]


@pytest.mark.parametrize("more", ["", "--json", "--nulls ME,W", "--nulls ME,W --json"])
def test_no_p_value_comes_from_an_unconverged_run(command, folder, stuck, more):
    outcome = command(f"test {STUCK} -s h2 --report r.html --table t.csv {more}", status=3)
    assert "No p-values" in outcome.err
    assert "kernel=" not in outcome.out + outcome.err
    assert not re.search("p.two.sided", outcome.out)
    assert not (folder / "r.html").exists()
    assert not (folder / "t.csv").exists()


def test_loops_can_be_dropped(command, folder):
    with (folder / "fights.csv").open("a") as file:
        file.write("a,a,5\n")
    for name in ("test", "sample", "search", "oracle"):
        assert "--drop-loops" in command(f"{name} fights.csv --no-self-loops", status=2).err
    model = command("sample fights.csv --drop-loops --json").json["model"]
    assert (model["total"], model["self_loops"]) == (15, False)


def test_statistics_are_listed(command):
    listed = command("test --list-statistics").out
    assert all(f"\n{name} " in listed for name in fs.statistics.available())


def test_pairs_take_the_same_corrections_as_the_network(command, folder):
    (folder / "never.csv").write_text("plant,visitor,depth\nsage,ant,4\nvetch,ant,9\n")
    line = "sample web.csv --fixed never.csv --draws 20 --seed 1 --json"
    assert "give --no-fixed-weight" in command(line, status=2).err
    done = command(f"{line} --no-fixed-weight")
    assert done.json["model"]["n_fixed"] == 2
    assert "Left out the column 'depth'" in done.err
    assert "none is given" in command("sample web.csv --fixed-sheet 1", status=2).err


def test_a_result_warns_of_summed_networks_and_gives_no_advice(command, folder):
    edges = fs.read("web.csv").to_edge_list().assign(site=[1, 2] * 5 + [1])
    (folder / "sites.csv").write_bytes(edges.replace({"site": {1: "é"}}).to_csv().encode("cp1252"))
    line = "test sites.csv -s h2 --draws 50 --seed 1"
    assert command(f"{line} --report r.html").out.startswith("WARNING: 2 networks were summed")
    report = (folder / "r.html").read_text()
    assert '<p class="alert">WARNING: 2 networks' in report
    methods = command(f"{line} --json").json["methods"]
    assert "2 networks were summed" in methods
    assert not re.search(r"WARNING|encoding=|--\w", methods)
    assert "--encoding" in command("info sites.csv").out
    assert "encoding" not in report


def test_the_list_of_nodes_is_checked_before_the_work(command, folder):
    (folder / "d.nodes.csv").write_text("precious")
    assert "d.nodes.csv already" in command("sample absent.csv --export d.csv", status=2).err


def test_search_writes_a_best_network_that_it_can_start_from(command):
    line = "search web.csv --seed 3 --walks 4 --budget 1e5"
    found = command(f"{line} --best best.csv --table catalog.csv --json").json
    expected = fs.search(fs.Model.from_network(fs.read("web.csv")), 3, walks=4, budget=100_000)
    assert fs.read("best.csv") == expected.best
    assert found["energy"] == expected.energy < found["observed_energy"]
    assert pd.read_csv("catalog.csv")["depth"][0] == pytest.approx(expected.energy)
    shown = command("search web.csv --start best.csv --budget 1 --hottest 100").out
    assert re.search(rf"Lowest energy seen +{expected.energy:,.4f}", shown)
    assert "nothing to find" in " ".join(command("search web.csv --family W").out.split())


def test_files_are_replaced_only_when_asked(command, folder):
    (folder / "t.csv").write_text("precious")
    # The network is missing too, so the refusal came before even the reading.
    assert "give --overwrite" in command("test absent.csv --table t.csv", status=2).err
    assert (folder / "t.csv").read_text() == "precious"
    command("test web.csv -s h2 --table t.csv --overwrite")
    assert "p_two_sided" in (folder / "t.csv").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("test", "required: FILE"),
        ("tset web.csv", "invalid choice"),
        ("test absent.csv", "absent.csv"),
        ("info .", "directory"),
        ("test web.csv --table ./web.csv --overwrite", "another argument"),
        ("test web.csv --table a.csv --cell-table a.csv", "another argument"),
        ("sample web.csv --save a.nc --checkpoint a.nc", "another argument"),
        ("test web.csv --report r.pdf", "ending in .html"),
        ("sample web.csv --export nowhere/d.csv", "no folder"),
        ("sample web.csv --export d.csv --no-draws", "Leave out --no-draws"),
        ("sample web.csv --draws 2.5", "not a whole number"),
        ("sample web.csv --draws 1,5", "not a whole number"),
        ("sample web.csv --draws 1e999", "not a whole number"),
        ("sample web.csv --seed -1", "at least 0"),
        ("sample web.csv --lam 2", "line kernel has no --lam"),
        ("sample web.csv --rho nan", "from 0 to 1"),
        ("sample web.csv --rules pair", "pair=1"),
        ("sample web.csv --rules leap=1", "leap"),
        ("sample web.csv --layers 3", "--family W"),
        ("sample web.csv --family B", "--layers 19"),
        ("sample web.csv --fixed absent.csv", "file of pairs"),
        ("sample web.csv --fixed fights.csv", "'a'"),
        ("sample web.csv --start fights.csv", "fiber"),
        ("sample web.csv --workers 2 --scheduler here:1", "not allowed"),
        ("test web.csv -s reciprocity", "--kind directed"),
        ("test web.csv -s wnofd", "wnodf"),
        ("test web.csv --chains 1", "at least 2"),
        ("test web.csv --alpha 5", "between 0 and 1"),
        ("test web.csv --nulls X", "strengths-only"),
        ("test web.csv --compare --family W", "--nulls"),
        ("test web.csv --compare --save run.nc", "one run"),
        ("test web.csv --no-cells --cell-table c.csv", "--no-cells"),
        ("search web.csv --walks 1", "at least 2"),
    ],
)
def test_mistakes_get_one_clear_line(command, folder, line, cause):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    outcome = command(line, status=2)
    (message,) = outcome.err.splitlines()
    assert cause in message
    assert not outcome.out
    assert before == {path: path.read_bytes() for path in folder.iterdir()}
