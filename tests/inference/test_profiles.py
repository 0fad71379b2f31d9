"""Statistics that return a Series."""

import json
import math
from concurrent.futures import Executor, Future

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import fiberscope as fs
from fiberscope.inference import compare_nulls

WEB = fs.Network.from_matrix(
    [[9, 3, 0, 0], [2, 8, 1, 0], [0, 0, 7, 2], [0, 1, 2, 9]],
    "bipartite",
    row_labels="abcd",
    column_labels="wxyz",
)


def diagonal(net):
    counts = net.to_numpy().diagonal()
    odd = {"held": 0.1 * net.total, "never": math.nan, "partly": counts[0] or math.nan}
    return pd.Series(dict(zip(net.row_labels, counts, strict=True)) | odd)


def sizes(net):
    """Its labels, and their order, differ from draw to draw."""
    return pd.Series(net.edges.weights).value_counts()


class Elsewhere(Executor):
    """Gets its tasks pickled, as any executor but a pool of threads does."""

    def submit(self, function, *arguments):
        (future := Future()).set_result(function(*arguments))
        return future


@pytest.fixture(scope="module")
def result():
    chosen = [diagonal, lambda net: net.to_numpy()[0, 0], sizes]
    return fs.null_test(WEB, chosen, seed=1, keep_draws=True)


def test_an_entry_gets_the_figures_of_a_statistic_of_its_own(result):
    table = result.tables["diagonal"]
    assert list(table.columns) == [*result.table.columns, "q"]
    assert list(result.table.index) == ["statistic"]
    alone = result.table.loc["statistic"]
    assert table.loc["a"].iloc[:-2].tolist() == pytest.approx(alone.iloc[:-1].tolist(), 0.01)
    statuses = table.loc[["a", "b", "held", "never", "partly"], "status"]
    assert list(statuses) == ["higher", "consistent", "constant", "undefined", "higher"]
    assert 0 < table.loc["partly", "n"] < 1000
    assert (table["q"] >= table["p_two_sided"]).drop("never").all()
    found = set(table.index[table["q"] <= 0.05])
    assert found - {"d"} == {"a", "c", "partly"}  # d lies near the level
    assert f"in {len(found)} of 5 entries" in result.sentences["diagonal"]
    assert "constant for 1 entry and undefined for 1 entry" in result.sentences["diagonal"]
    assert len(result.profiles["diagonal"].shown()) == len(found)
    json.dumps(result.to_dict(), allow_nan=False)


def test_entries_are_matched_by_label(result):
    labels = result.tables["sizes"].index
    expected = [sizes(net).reindex(labels) for net in result.run.networks(0)[:30]]
    np.testing.assert_array_equal(result.profiles["sizes"].null[:30], expected)


def test_a_saved_run_keeps_its_entries(result, tmp_path):
    result.run.save(tmp_path / "run.nc")
    loaded = fs.load(tmp_path / "run.nc")
    assert loaded.entries == result.run.entries
    for name, values in result.run.trace.items():
        np.testing.assert_array_equal(loaded.trace[name], values)
    with xr.open_datatree(tmp_path / "run.nc") as tree:
        for posterior in (tree["posterior"], loaded.to_arviz()["posterior"]):
            first = posterior["diagonal"].sel(diagonal_entry="a")
            np.testing.assert_array_equal(first, posterior["statistic"])


def test_checkpoints_and_executors_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("fiberscope.tuning.constants.PARK_CELLS", 3_000)
    monkeypatch.setattr("fiberscope.sampling.checkpoint.SAVE_SECONDS", 0)
    monkeypatch.setattr("fiberscope.sampling.checkpoint.RUN_PER_SAVE", 0)
    calls, allowed = [], 300

    def stopping(net):
        calls.append(1)
        if len(calls) > allowed:
            raise RuntimeError("stop")
        return diagonal(net)

    options = {"seed": 1, "chains": 2, "checkpoint": tmp_path / "progress"}
    with pytest.raises(fs.InputError, match="stop"):
        fs.null_test(WEB, {"x": stopping}, **options)
    for other in (lambda net: diagonal(net)[:3], lambda net: diagonal(net) + 1, "entropy"):
        with pytest.raises(fs.InputError, match="another function"):
            fs.null_test(WEB, {"x": other}, **options)
    resumed = fs.null_test(WEB, {"x": diagonal}, **options)
    whole = fs.null_test(WEB, {"x": diagonal}, seed=1, chains=2, executor=Elsewhere())
    pd.testing.assert_frame_equal(resumed.tables["x"], whole.tables["x"])
    pd.testing.assert_frame_equal(resumed.cells.table, whole.cells.table)


def test_a_model_without_a_network_and_a_series_without_entries(tmp_path):
    empty = pd.Series([], dtype=float)
    chosen = {"top": lambda net: pd.Series(net.to_numpy()[0]), "none": lambda net: empty}
    run = fs.sample(fs.Model([3, 2], [2, 3]), seed=1, chains=1, statistics=chosen)
    run.save(tmp_path / "run.nc")
    assert fs.load(tmp_path / "run.nc").entries == {"top": (0, 1), "none": ()}
    result = fs.null_test(WEB, {"none": chosen["none"]}, seed=1, chains=2)
    assert result.tables["none"].empty
    assert "is empty" in repr(result)


def test_any_labels_and_any_numbers_will_do(tmp_path):
    def counts(index, dtype=float):
        return lambda net: pd.Series(net.to_numpy()[0, :2], index, dtype)

    chosen = {
        "pairs": counts(pd.MultiIndex.from_tuples([("a", 1), ("b", 2)])),
        "tuples": counts(pd.Index([("a", 1), ("b",)], tupleize_cols=False)),
        "dates": counts(pd.date_range("2020", periods=2), "Int64"),
        "odd": counts(pd.Index([math.nan, "<b>\0"]), bool),
        "missing": lambda net: pd.Series([net.to_numpy()[0, 0], None], dtype="Int64"),
        "infinite": lambda net: pd.Series([net.to_numpy()[0, 0] or -math.inf, math.inf]),
        "grouped": lambda net: net.to_edge_list().groupby("source")["weight"].max(),
    }
    result = fs.null_test(WEB, chosen, seed=1, chains=2, draws=200)
    for name, table in result.tables.items():
        assert table.index.equals(chosen[name](WEB).index), name
        assert table["q"].iloc[0] <= (1 if name in ("odd", "grouped") else 0.15), name
    json.dumps(result.to_dict(), allow_nan=False)
    result.run.save(tmp_path / "run.nc")
    assert fs.load(tmp_path / "run.nc").entries["pairs"] == (("a", 1), ("b", 2))


def test_correlated_draws_are_not_pooled():
    result = fs.null_test(WEB, "d_prime", keep=("strengths",), thin=1, draws=3000, seed=1)
    worth, table = result.cells.n_effective, result.tables["d_prime"]
    assert worth < 6000
    assert table["q"].min() >= 2 / (1 + worth) > table["p_two_sided"].min()
    assert "Benjamini" in result.methods


def test_null_models_side_by_side():
    comparison = compare_nulls(WEB, [diagonal], ["ME", "W"], seed=1, chains=2, draws=2000)
    table = comparison.tables["diagonal"]
    assert list(table.index[:3]) == [("a", "ME"), ("a", "W"), ("b", "ME")]
    assert comparison.table.empty
    assert "under ME, it is higher in 3 entries" in repr(comparison).replace("\n  ", " ")
    assert "ME and W disagree" in comparison.disagreement


@pytest.mark.parametrize(
    ("statistic", "message"),
    [
        (lambda net: pd.Series(["a"]), "not of numbers"),
        (lambda net: pd.Series([1, 2], ["a", "a"]), "label 'a' more than once"),
        (lambda net: pd.Series([1.0]) if net == WEB else 1.0, "a Series for one network"),
        (lambda net: net.to_pandas(), "or a pandas Series"),
    ],
)
def test_bad_series_are_refused(statistic, message):
    with pytest.raises(fs.InputError, match=message):
        fs.null_test(WEB, statistic, seed=1)
