"""Many networks under one test."""

import html
import io
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import psutil
import pytest
from scipy.stats import false_discovery_control

import fiberscope as fs
from fiberscope.inference import study_workers
from fiberscope.inference.study import StudyRunner

MARKUP = "<img src=x> $a$"
TABLES = {
    "=fen": [[9, 1, 0], [0, 8, 2], [1, 0, 7]],
    MARKUP: [[4, 3, 1], [3, 2, 0], [2, 0, 0]],
    2019: [[6, 0, 1], [1, 5, 0]],
}
WEBS = {name: fs.Network.from_matrix(table, "bipartite") for name, table in TABLES.items()}


def fussy(network):
    return 1 / (network.total - 13)  # which fails for the last web


@pytest.fixture(scope="module")
def study():
    return fs.null_test_many(WEBS, ["h2", "degree", fussy], seed=3, workers=1)


def test_each_network_gets_the_result_that_it_would_get_alone(study):
    for name, result in study.results.items():
        alone = fs.null_test(WEBS[name], ["h2", "degree", fussy], seed=3)
        pd.testing.assert_frame_equal(study.table.loc[name][list(alone.table)], alone.table)
        assert result.cells.table.equals(alone.cells.table)
    h2 = study.table.xs("h2", level="statistic").dropna(subset="q")
    np.testing.assert_allclose(h2["q"], false_discovery_control(h2["p_two_sided"]))
    assert study.tables["degree"].groupby("network").size().to_dict() == {"=fen": 3, MARKUP: 3}


def test_a_failure_keeps_its_rows_and_costs_the_others_nothing(study):
    assert list(study.results) == ["=fen", MARKUP]
    assert "ZeroDivisionError" in str(study.failures[2019])
    assert list(study.table.loc[2019]["status"]) == ["failed", "failed"]
    assert study.summary.loc["h2", "untested"] == 1


def test_every_form_has_every_network_and_names_stay_text(study):
    page = study.to_html()
    assert "<img" not in page + study._repr_html_()
    assert page.count("<svg") == 2
    for text in (html.unescape(page), repr(study)):
        assert all(str(name) in text for name in WEBS)
    assert set(pd.read_csv(io.StringIO(study.to_csv()))["network"]) == {"'=fen", MARKUP, "2019"}
    record = json.loads(json.dumps(study.to_dict(), allow_nan=False))
    assert (list(record["networks"]), list(record["failures"])) == (["=fen", MARKUP], ["2019"])
    assert study.methods.count("The null model keeps") == 1
    assert "(1 + count)/(1 + n)" in study.methods


def test_null_models_side_by_side_and_options_for_each_network():
    def options_for(network):
        return {"fixed": {(0, 0): 9}}

    study = fs.null_test_many(WEBS, "h2", nulls="ME,W", seed=1, options_for=options_for)
    assert list(study.table.loc["=fen"].index) == [("h2", "ME"), ("h2", "W")]
    assert list(study.failures) == [MARKUP, 2019]
    assert set(study.sheet("cells")["null"]) == {"ME", "W"}
    assert len(study.sheet("modules")) == 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"statistics": "wnofd"}, "no statistic"),
        ({"draws": 0}, "draws"),
        ({"colour": 1}, "no option"),
        ({"checkpoint": "a.npz"}, "serves one run"),
        ({"workers": 0}, "workers"),
    ],
)
def test_a_fault_of_the_options_is_raised_once(options, message):
    with pytest.raises(fs.InputError, match=message):
        fs.null_test_many(WEBS, **options)


def test_an_executor_changes_nothing_and_a_closed_one_is_explained(study):
    with ThreadPoolExecutor(2) as pool:
        found = fs.null_test_many(WEBS, ["h2", "degree", fussy], seed=3, executor=pool)
    assert found.table.equals(study.table)
    failures = fs.null_test_many(WEBS, "h2", executor=pool).failures
    assert ["The executor failed" in str(error) for error in failures.values()] == [True] * 3


def test_a_helper_gives_the_same_result_and_its_death_costs_one_network(
    study, tmp_path, monkeypatch
):
    monkeypatch.setattr(study_workers, "SECONDS_ALONE", 0)
    here, fatal = os.getpid(), tmp_path / "fatal"
    children = set(psutil.Process().children())

    def process(network):
        """This process waits with the first network until the helper has reached the last."""
        if os.getpid() != here and network.total == 13:
            fatal.touch()
            os._exit(1)
        deadline = time.monotonic() + 120
        while os.getpid() == here and not fatal.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        return os.getpid()

    found = fs.null_test_many(WEBS, ["h2", "degree", process], seed=3, workers=2)
    assert found.table.loc[("=fen", "process"), "observed"] == here
    assert found.table.loc[(MARKUP, "process"), "observed"] not in (here, np.nan)
    assert found.table.loc[(MARKUP, "h2")].equals(study.table.loc[(MARKUP, "h2")])
    assert "died" in str(found.failures[2019])
    started = set(psutil.Process().children()) - children
    assert not [each for each in started if "popen_loky" in " ".join(each.cmdline())]


def test_closing_stops_the_network_under_way():
    with StudyRunner({"air": fs.examples.air_routes()}, "entropy", draws=10**5) as runner:
        runner.start()
        assert not runner.wait(0.2)
    assert runner._thread.ended.wait(60)
    assert runner.snapshot().status == "closed"
