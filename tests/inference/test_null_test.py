import json
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import fiberscope as fs
from fiberscope.inference import NullComparison, NullResult, NullTest, compare_nulls, plan_nulls
from fiberscope.inference.pvalues import tail_counts

WEB = fs.Network.from_matrix(
    [[9, 3, 0, 0], [2, 8, 1, 0], [0, 0, 7, 2], [0, 1, 2, 9]],
    "bipartite",
    row_labels="abcd",
    column_labels="wxyz",
)
RING = fs.Network.from_matrix([[0, 3, 1, 0], [1, 0, 2, 1], [0, 2, 0, 3], [2, 0, 1, 0]], "directed")
STUCK = {"kernel": "unit", "warmup": 0, "thin": 1}


def corner(net):
    return net.to_numpy()[0, 0]


def test_figures_are_those_of_the_draws():
    result = fs.null_test(WEB, ["h2", corner], draws=100, seed=1, keep_draws=True)
    null = np.array([corner(net) for net in result.run.networks()])
    row = result.table.loc["corner"]
    assert list(result.table.columns[:9]) == [
        *("observed", "mean", "sd", "ses", "p_lower", "p_upper", "p_two_sided", "ess", "rhat")
    ]
    assert (row["observed"], row["n"]) == (9, 400)
    assert row["p_lower"] == (1 + (null <= 9).sum()) / 401
    assert row["p_upper"] == (1 + (null >= 9).sum()) / 401
    assert row["p_two_sided"] == 2 * row["p_upper"]
    assert row["ses"] == pytest.approx((9 - null.mean()) / null.std(ddof=1))
    assert (null < row["q975"]).mean() < 0.975 <= (null <= row["q975"]).mean()
    assert "more specialised than the null model expects" in result.sentences["h2"]


def test_the_sentence_follows_the_direction():
    result = fs.null_test(WEB, ["entropy"], seed=1)
    assert result.table.loc["entropy", "status"] == "lower"
    assert "less evenly spread than" in result.sentences["entropy"]
    few = fs.null_test(WEB, ["entropy"], draws=2, seed=1)
    assert "no p-value can reach 0.05; that takes 39" in few.sentences["entropy"]


def test_rounding_does_not_break_ties():
    assert tail_counts(0.3, np.array([0.1 + 0.2, 0.3 - 1e-9, 1.0])) == (2, 2)
    assert tail_counts(0.0, np.array([1e-17, -1e-17, 0.5])) == (2, 3)
    assert tail_counts(2e-20, np.array([1e-20, 3e-20])) == (1, 1)
    assert tail_counts(math.inf, np.array([1.0, math.inf])) == (2, 1)


def test_constant_and_undefined_statistics_leave_the_others_running():
    chosen = {
        "edges": lambda net: net.n_edges,
        "rounded": lambda net: sum(net.edges.weights / 44 / 7),
        "never": lambda net: math.nan,
        "only_observed": lambda net: 1.0 if net == WEB else math.nan,
        "only_null": lambda net: math.nan if net == WEB else corner(net),
        "partly": lambda net: corner(net) or math.nan,
        "infinite": lambda net: corner(net) or -math.inf,
        "apart": lambda net: net == WEB,
        "energy": "h2",
    }
    result = fs.null_test(WEB, chosen, seed=1)
    table = result.table
    assert list(table["status"]) == ["constant"] * 2 + ["undefined"] * 3 + ["higher"] * 4
    assert "is constant" in result.sentences["rounded"]
    assert (table.loc[["edges", "rounded"], "p_two_sided"] == 1).all()
    assert table.loc[["never", "only_observed", "only_null"], "p_upper"].isna().all()
    assert table.loc[["edges", "apart", "infinite"], "ses"].isna().all()
    n = table.loc["partly", "n"]
    assert 0 < n < 1000
    assert f"undefined in {1000 - n} of the 1,000 draws" in result.sentences["partly"]
    assert table.loc["infinite", "n"] == 1000
    assert table.loc["energy", "observed"] == fs.statistics.h2(WEB)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["statistics"].keys() == {
        *chosen
    }
    for text in (repr(result), result.to_html(), result._repr_html_()):
        assert "nan" not in text.lower().replace("unan", "")


@pytest.mark.parametrize("table", [[[2, 0], [0, 3]], [[0, 0], [0, 0]], [[4]]])
def test_a_fiber_of_one_table_tests_nothing(table):
    result = fs.null_test(table, kind="bipartite", seed=1)
    assert set(result.table["status"]) <= {"constant", "undefined"}
    assert result.cells.n_significant == 0
    assert "one table only" in result.to_html()
    json.dumps(result.to_dict(), allow_nan=False)


@pytest.mark.parametrize("options", [STUCK, {"thin": 1}, {"warmup": 0, "thin": 1, "draws": 2}])
def test_no_p_value_without_convergence(options):
    test = NullTest(fs.examples.pollination_web(), "wnodf", seed=1, **options)
    with pytest.raises(fs.ConvergenceError, match="No p-values") as raised:
        test.run()
    run = raised.value.run
    assert vars(raised.value).keys() == {"run"}
    assert isinstance(run, fs.Run)
    with pytest.raises(fs.ConvergenceError):
        NullResult(test.network, run, {}, None, 0.05)


def test_a_seed_fixes_the_result_however_it_is_run():
    plain = fs.null_test(RING, seed=3)
    test = NullTest(RING, seed=3, watch=True, workers=1)
    test.sampler.start()
    test.sampler.close()
    with pytest.raises(fs.InputError, match="closed"):
        test.result()
    test.sampler.reset()
    test.sampler.start()
    with ThreadPoolExecutor(2) as pool:
        for other in (test.result(), fs.null_test(RING, seed=3, executor=pool)):
            pd.testing.assert_frame_equal(other.table, plain.table)
            pd.testing.assert_frame_equal(other.cells.table, plain.cells.table)
    assert not fs.null_test(RING, seed=4).table.equals(plain.table)


def test_methods_say_how_to_repeat_it():
    result = fs.null_test(RING.to_numpy(), "reciprocity", family="W", layers=3, draws=50)
    for fact in (
        "W with 3 layers",
        "C(t + 2, t)",
        "self-loops are forbidden",
        "Taken as directed",
        f"seed {result.run.seed}",
        f"fiberscope {fs.__version__}",
        "200 random networks",
        "Converged",
    ):
        assert fact in result.methods


def test_files_give_the_network_and_its_pairs(tmp_path):
    WEB.to_edge_list().set_axis(["p", "v", "n"], axis=1).to_csv(tmp_path / "web.csv", index=False)
    (tmp_path / "pairs.csv").write_text("source,target\na,z\n")
    result = fs.null_test(
        tmp_path / "web.csv",
        "h2",
        weight="n",
        fixed=tmp_path / "pairs.csv",
        stream=tmp_path / "run.nc",
        seed=1,
    )
    assert result.cells.n_allowed == 15
    assert not any(net.to_pandas().loc["a", "z"] for net in result.run.networks()[:50])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed": {("a", "w"): 0}}, r"impossible under this null.*\('a', 'w'\) holds 9"),
        ({"chains": 1}, "at least 2 chains"),
        ({"keep": True}, "keep_draws=True"),
        ({"draws": None}, "draws must be a whole number"),
        ({"alpha": 5}, "between 0 and 1"),
        ({"sead": 1}, "no option 'sead'"),
        ({"statistics": lambda net: 1 / 0}, "ZeroDivisionError"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(fs.InputError, match=message):
        fs.null_test(WEB, **options)


def test_side_by_side_matches_single_tests_and_survives_a_failure():
    nulls = {"ME": {}, "stuck": STUCK, "free": {"keep": ("strengths",)}}
    web, chosen = fs.examples.pollination_web(), {"wnodf": "wnodf", "edges": lambda n: n.n_edges}
    comparison = compare_nulls(web, chosen, nulls, seed=2)
    table = comparison.table
    alone = fs.null_test(web, chosen, seed=2).table
    pd.testing.assert_frame_equal(table.xs("ME", level="null"), alone)
    assert list(table.loc["edges", "status"]) == ["constant", "not converged", "lower"]
    assert table.xs("stuck", level="null").filter(like="p_").isna().all(axis=None)
    assert "depends on the null model" in comparison.sentences["edges"]
    assert json.loads(json.dumps(comparison.to_dict(), allow_nan=False))["nulls"]["stuck"] == {
        "converged": False,
        "error": str(comparison.failures["stuck"]),
    }
    for text in (repr(comparison), comparison.to_html(), comparison._repr_html_()):
        assert "not converged" in text

    hopeless = compare_nulls(web, chosen, {"stuck": STUCK}, seed=2)
    assert "Not converged" in hopeless.to_html()
    assert "Not converged" in repr(hopeless)


def test_planned_nulls_can_run_in_the_background():
    tests = plan_nulls(WEB, "h2")
    assert [(t.model.family, t.model.n_edges) for t in tests.values()] == [
        ("ME", 10),
        ("W", 10),
        ("ME", None),
    ]
    tests["ME"].sampler.start()
    tests["W"].sampler.close()
    comparison = NullComparison(tests)
    assert list(comparison.results) == ["ME", "strengths-only"]
    assert len({result.run.seed for result in comparison.results.values()}) == 1
    for options in ({"nulls": "X"}, {"nulls": []}, {"nulls": {"a": 1}}, {"family": "W"}):
        with pytest.raises(fs.InputError):
            plan_nulls(WEB, **options)
