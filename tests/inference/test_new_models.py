"""What a result holds and says for undirected networks, held degrees, costs and 0/1 tables."""

import numpy as np
import pytest

import fiberscope as fs
from fiberscope.inference import compare_nulls, plan_nulls

CONTACTS = np.array(
    [[0, 9, 1, 0, 1], [9, 0, 0, 1, 0], [1, 0, 2, 6, 1], [0, 1, 6, 0, 2], [1, 0, 1, 2, 0]]
)
NET = fs.Network.from_matrix(CONTACTS, "undirected")
DEGREES = ("strengths", "degrees")


def test_an_undirected_pair_is_one_cell():
    result = fs.null_test(NET, seed=1, chains=2, keep=("strengths",), keep_draws=True)
    assert tuple(result.table.index) == fs.statistics.DEFAULTS["undirected"]
    cells, upper = result.cells.table, np.triu_indices(5)
    assert result.cells.n_allowed == len(cells) == 15
    assert np.array_equal(cells[["source", "target"]].to_numpy(int).T, upper)
    null = result.run.tables().reshape(-1, 5, 5)[:, *upper]
    np.testing.assert_allclose(cells[["mean", "sd"]].T, [null.mean(0), null.std(0, ddof=1)])
    backbone = result.cells.backbone()
    assert (backbone.kind, backbone.to_numpy()[1, 0]) == ("undirected", 9)
    block = result.cells.among(np.arange(5), np.arange(5))
    assert np.array_equal(block["observed"], CONTACTS[block["row"], block["column"]])
    assert len(block) == 25


def test_held_degrees_are_named_and_found_constant():
    result = fs.null_test(NET, ["degree", "entropy"], keep=DEGREES, seed=1, chains=2)
    assert set(result.tables["degree"]["status"]) == {"constant"}
    assert "is constant for 5 nodes" in result.sentences["degree"]
    assert "ME, degrees held" in repr(result)
    assert "of an undirected network" in repr(result)
    assert "degree" in result.methods.split("The null model keeps")[1].split(";")[0]
    tests = plan_nulls(NET, keep=DEGREES)
    assert [test.model.constraints.holds_degrees for test in tests.values()] == [True, True, False]


@pytest.mark.parametrize("gamma", [None, 0.25])
def test_costs_are_stated(gamma):
    places = [[0, 0], [1, 0], [3, 0], [3, 1], [1, 2]]
    options = {"coordinates": places, "gamma": gamma, "seed": 1, "chains": 2, "keep_draws": True}
    result = fs.null_test(NET, {"mean_cost": "entropy"}, keep=("strengths",), **options)
    model, (note,) = result.model, result.notes
    drawn = np.mean([model.costs.mean(net) for net in result.run.networks()])
    for fact in f"γ = {model.gamma:.4g}", f"{model.costs.mean(NET):.4g} in", f"{drawn:.4g} in":
        assert fact in note
    assert ("approximate" in note) == (gamma is None)
    assert note in result.methods


def test_a_table_of_zeros_and_ones_is_warned_of_counts():
    web = fs.Network.from_matrix(np.sign(CONTACTS), "bipartite")
    results = compare_nulls(web, "nodf", ["ME", "strengths-only"], seed=1, chains=2).results
    assert "ME, W and B are the same" in results["ME"].notes[0]
    assert "counts above 1" in results["strengths-only"].notes[0]


def test_each_law_says_what_it_assumes_and_opposite_verdicts_are_pointed_out():
    web = np.outer([1, 2, 3, 4], [1, 2, 3, 4]) * 12 + 32 * np.eye(4, dtype=int)
    options = {"kind": "bipartite", "seed": 1, "chains": 2}
    both = compare_nulls(web, {"h2": "h2", "total": lambda net: net.total}, "ME,W", **options)
    assert list(both.table["status"]) == ["higher", "lower", "constant", "constant"]
    assert "ME and W disagree: they point in opposite directions for Spec" in both.disagreement
    assert "total" not in both.disagreement
    assert "independently" in both.results["ME"].assumption
    assert "clumps" in both.results["W"].assumption
    assert compare_nulls(web, "h2", "ME,strengths-only", **options).disagreement is None


def test_figures_claim_no_more_than_the_draws_hold():
    web = fs.examples.pollination_web()
    result = fs.null_test(web, ["h2", "connectance"], draws=10, seed=1)
    assert 20 < result.table.loc["h2", "ess"] <= 40
    assert "over the 1,000 points checked" in result.setting
    shown = result.findings["connectance"].shown()
    assert shown["Observed"] == shown["Null mean"] == f"{web.n_edges / 480:.4g}"
