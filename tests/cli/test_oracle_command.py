"""`fiberscope oracle`."""

import json

import pytest

from fiberscope.cli import main


@pytest.fixture
def oracle(capsys):
    def run(line, *more):
        assert main(["oracle", *line.split(), *more, "--seed", "1", "--json"]) == 0
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    return run


def test_margins_give_the_exact_law_and_a_sample_beside_it(oracle):
    found = oracle("--rows 5 4 --columns 4,3,2 --edges 5")
    assert sorted(found["probabilities"]) == pytest.approx([0.16, 0.24, 0.24, 0.36])
    assert found["sample"]["sampled"] == pytest.approx(found["probabilities"], abs=0.02)
    assert (found["passed"], found["sample"]["outcome"]) == (True, "agrees")
    flat = oracle("--rows 5 4 --columns 4 3 2 --strengths-only --family W --draws 0")
    assert (flat["probabilities"], flat["sample"]) == (pytest.approx([1 / 11] * 11), None)


def test_only_the_line_kernel_turns_the_triangle(oracle):
    assert oracle("--preset triangle")["sample"]["outcome"] == "disagrees"
    assert oracle("--preset triangle --kernel line --draws 30000")["sample"]["outcome"] == "agrees"


@pytest.mark.parametrize("table", [[[2, 0], [0, 2]], [[0, 2], [2, 0]]])
def test_chains_start_at_the_file(oracle, tmp_path, table):
    path = tmp_path / "web.csv"
    path.write_text(",x,y\na,{},{}\nb,{},{}\n".format(*table[0], *table[1]))
    found = oracle("--rho 0 --draws 500", str(path))
    assert found["tables"][found["sample"]["sampled"].index(1)] == table


def test_the_text_has_the_tables_the_checks_and_the_verdict(capsys):
    assert main(["oracle", "--preset", "two-islands", "--rho", "0"]) == 0
    text = capsys.readouterr().out
    for part in ("2 0; 0 2", "0.5000", "FAIL: Every table can be reached", "Verdict: disagrees"):
        assert part in text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "exactly one of"),
        ("--rows 2 2 --preset triangle", "exactly one of"),
        ("--preset island", "two-islands"),
        ("--rows 2 2 --edges 3", "Possible values of E: 2, 4."),
        ("--rows 2 2 --columns 2 3", "Rows sum to 4 but columns to 5"),
        ("--rows 2 2 --edges 2 --strengths-only", "Give one of them"),
        ("--rows 2 2 --start 7", "7"),
        ("--rows 2 2 --sheet 1", "goes with a FILE"),
        ("--rows 30 30 30 30 30 30", "limit"),
    ],
)
def test_refusals_name_the_cause(capsys, line, message):
    assert main(["oracle", *line.split()]) == 2
    assert message in capsys.readouterr().err
