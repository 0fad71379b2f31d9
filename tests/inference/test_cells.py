import numpy as np
import pytest
from oracle_checks import FULL
from scipy.stats import binom, false_discovery_control

import fiberscope as fs
from fiberscope.inference import CellTest, Profile
from fiberscope.inference.pvalues import q_values
from fiberscope.inference.tally import CellTally

# Node 4 has no edges, and the pair (0, 1) is far lighter than its strengths suggest.
COUNTS = np.array(
    [[0, 0, 14, 9, 0], [12, 0, 1, 0, 0], [2, 15, 0, 1, 0], [0, 11, 2, 0, 0], [0, 0, 0, 0, 0]]
)
NET = fs.Network.from_matrix(COUNTS, "directed")


def test_cells_match_a_dense_count():
    fixed = {(2, 3): 1, (1, 3): 0}
    result = fs.null_test(
        NET, "entropy", fixed=fixed, keep=("strengths",), draws=500, seed=1, keep_draws=True
    )
    cells = result.cells.table
    allowed = ~np.eye(5, dtype=bool)
    allowed[2, 3] = allowed[1, 3] = False
    null, observed = result.run.tables().reshape(-1, 5, 5)[:, allowed], COUNTS[allowed]
    assert result.cells.n_allowed == len(cells) == 18
    assert np.array_equal(cells[["source", "target"]].to_numpy(int), np.argwhere(allowed))
    lower, upper = (1 + (null <= observed).sum(0)) / 2001, (1 + (null >= observed).sum(0)) / 2001
    both = np.minimum(1, 2 * np.minimum(lower, upper))
    expected = {
        "observed": observed,
        "mean": null.mean(0),
        "occupancy": (null > 0).mean(0),
        "p_lower": lower,
        "p_upper": upper,
        "p_two_sided": both,
        "sd": null.std(0, ddof=1),
    }
    for column, values in expected.items():
        np.testing.assert_allclose(cells[column], values, err_msg=column)
    found = result.cells.significant()
    assert found["q"].is_monotonic_increasing
    assert (cells["q"] >= both).all()
    np.testing.assert_allclose(found["ses"], (found["observed"] - found["mean"]) / found["sd"])
    assert list(found["direction"]) == ["heavier" if ses > 0 else "lighter" for ses in found["ses"]]
    heavy = found.query("direction == 'heavier'").sort_values(["source", "target"])
    assert 0 < len(heavy) < len(found)
    assert (
        result.cells.backbone().to_edge_list().to_numpy().tolist()
        == heavy.iloc[:, :3].to_numpy().tolist()
    )
    assert found.merge(cells).shape == found.shape == (cells["significant"].sum(), 13)
    assert (0, 1, 0) in found[["source", "target", "observed"]].itertuples(index=False)
    assert result.cells.smallest_p == 2 / 2001


def test_missing_tests_count_as_ones():
    p = np.random.default_rng(1).choice([0.0001, 0.002, 0.01, 0.3], 30)
    np.testing.assert_allclose(q_values(p, 100), false_discovery_control([*p, *[1] * 70])[:30])


def test_too_few_draws_are_called_that():
    few = fs.null_test(NET, "entropy", keep=("strengths",), draws=9, seed=1).cells
    assert (few.can_discover, few.n_significant, few.draws_needed()) == (False, 0, 39)
    assert "too few draws for any of the 20 allowed cells" in few.sentence
    assert "0.0541" in few.sentence
    assert "39 draws (10 per chain)" in few.sentence
    enough = fs.null_test(NET, "entropy", keep=("strengths",), draws=10, seed=1).cells
    assert (enough.can_discover, enough.fewest_discoveries) == (True, 1)


def test_correlated_draws_count_for_less():
    result = fs.null_test(NET, "entropy", keep=("strengths",), thin=1, draws=8000, seed=1)
    ess = result.run.convergence.min_ess
    assert ess < 16_000
    assert result.cells.table["p_two_sided"].min() == pytest.approx(2 / (1 + ess))
    assert "correlated" in result.cells.sentence
    table = result.cells.table
    np.testing.assert_allclose(table["q"], false_discovery_control(table["p_two_sided"]))


def test_a_limited_tally_agrees_where_it_looks():
    net = fs.examples.pollination_web()
    whole, part = CellTally(net), CellTally(net, limit=150)
    run = fs.sample(fs.Model.from_network(net), seed=1, keep=False, sinks=[whole, part])
    full, limited = CellTest(run, whole, 0.05), CellTest(run, part, 0.05)
    assert net.n_edges < limited.n_followed <= 150 + net.n_edges < limited.n_allowed == 480
    assert limited.table["observed"].sum() == net.total
    both = limited.table.merge(full.table, on=list(full.table.columns[:11]))
    assert len(both) == limited.n_followed
    assert "too large to follow whole" in limited.sentence
    assert "too large" not in full.sentence


def test_a_huge_table_keeps_to_the_limit_and_follows_its_hub():
    n = 100_000
    nodes, strengths = np.arange(n), np.r_[10**9, 1 + np.arange(n - 1) % 50]
    net = fs.Network.from_cells(nodes, (nodes + 1) % n, strengths, range(n), range(n), "directed")
    cells = CellTally(net, limit=300_000).cells()
    assert np.unique(cells).size == cells.size <= 300_000 + n
    assert np.isin(nodes, cells).all()  # the hub's whole row


def test_a_block_and_the_most_unusual_cells_are_rows_of_the_table():
    web = [[0, 9, 1, 0], [8, 0, 0, 1], [1, 0, 0, 7], [0, 2, 9, 0]]
    cells = fs.null_test(web, ["reciprocity"], kind="directed", seed=1, progress=False).cells
    block = cells.among(np.array([3, 0]), np.array([2, 0]))
    assert block[["row", "column", "observed"]].to_numpy().tolist() == [
        [1, 0, 1],
        [0, 1, 0],
        [0, 0, 9],
    ]  # the self-loop at (0, 0) is not tested
    assert len(block.merge(cells.table)) == 3
    assert list(cells.most_unusual(5).q) == sorted(cells.table.q)[:5]


@pytest.mark.parametrize("family", ["ME", "W"])
def test_few_null_networks_have_any_significant_link_or_node(family):
    model = fs.Model.from_network(fs.examples.pollination_web(), family)
    trials, d_prime = 400 if FULL else 60, fs.statistics.REGISTRY["d_prime"]
    observed = fs.sample(model, draws=trials // 2, chains=2, seed=1).networks()
    tallies = [CellTally(net, 12, limit) for net in observed for limit in (480, 150)]
    options = {"keep": False, "sinks": tallies, "statistics": {"d": d_prime}}
    run = fs.sample(model, chains=2, seed=2, **options)
    cells = [CellTest(run, tally, 0.05) for tally in tallies]
    nodes = [
        Profile.of(d_prime, values, run.trace["d"], run, 0.05, lambda v=values: v.to_numpy()[None])
        for values in map(d_prime, observed)
    ]
    most = binom.isf(0.01, trials, 0.05)
    for tests in cells[::2], cells[1::2], nodes:
        assert sum(test.n_significant > 0 for test in tests) <= most
    # Without the adjustment, the same p-values would fail this.
    for tests in cells[::2], nodes:
        assert sum(test.table["p_two_sided"].min() <= 0.05 for test in tests) > most


@pytest.mark.parametrize("limit", [10**6, 300])
def test_one_planted_link_is_found_where_single_p_values_cannot_find_it(limit):
    table = np.random.default_rng(1).poisson(np.outer(*[np.linspace(3, 0.4, 40)] * 2))
    table[38, 39] = 9
    net = fs.Network.from_matrix(table, "bipartite")
    tally = CellTally(net, limit=limit)
    run = fs.sample(fs.Model.from_network(net, keep=("strengths",)), seed=1, sinks=[tally])
    cells = CellTest(run, tally, 0.05)
    assert cells.backbone().to_edge_list().to_numpy().tolist() == [[38, 39, 9]]
    assert q_values(cells.table["p_two_sided"].to_numpy(), cells.n_allowed).min() > 0.05
