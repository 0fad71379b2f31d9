import json
import pickle
from concurrent.futures import Executor, Future

import numpy as np
import pytest
from oracle_checks import FULL

import fiberscope as fs
from fiberscope.optimize import PRESETS, Searcher
from fiberscope.optimize.history import MAX_POINTS, History

pytestmark = pytest.mark.filterwarnings("error")
WEB = fs.Model.from_network(fs.examples.pollination_web())
OPTIONS = {"seed": 3, "walks": 4, "budget": 400_000 if FULL else 120_000}


def fingerprint(found):
    return found.to_dict(), found.best, [trace.energy.tolist() for trace in found.traces]


@pytest.fixture(scope="module")
def found():
    return fs.search(WEB, workers=1, **OPTIONS)


class Pickling(Executor):
    """Shares nothing with its tasks, and runs each twice, as a cluster may."""

    def submit(self, task, *arguments):
        task, arguments = pickle.loads(pickle.dumps((task, arguments)))
        task(*arguments)
        future = Future()
        future.set_result(pickle.loads(pickle.dumps(task(*arguments))))
        return future


def test_the_seed_alone_fixes_the_result(found):
    assert fingerprint(fs.search(WEB, workers=3, **OPTIONS)) == fingerprint(found)
    with Pickling() as executor:
        assert fingerprint(fs.search(WEB, executor=executor, **OPTIONS)) == fingerprint(found)
    assert fs.search(WEB, **OPTIONS | {"seed": 4}).best != found.best


def test_pausing_stepping_and_resetting_change_nothing(found):
    with Searcher(WEB, **OPTIONS) as searcher:
        assert searcher.snapshot().status == "idle"
        for rounds in (1, 2):
            searcher.step()
            assert searcher.wait(120)
            now = searcher.snapshot()
            assert (now.status, now.rounds) == ("paused", rounds)
        searcher.reset()
        assert (searcher.snapshot().status, searcher.snapshot().rounds) == ("idle", 0)
        while searcher.snapshot().status != "finished":
            searcher.start()
            searcher.wait(0.001)
            searcher.pause()
        assert fingerprint(searcher.result()) == fingerprint(found)
        assert searcher.snapshot().progress == 1


def test_a_closed_search_says_so():
    searcher = Searcher(WEB, interval=60, **OPTIONS)
    searcher.start()
    searcher.close()
    assert searcher.snapshot().status == "closed"
    for action in (searcher.start, searcher.result):
        with pytest.raises(fs.InputError, match="search is closed"):
            action()


def test_snapshots_show_a_consistent_moment_and_never_change():
    preset, seen = PRESETS["dominant"], []
    with Searcher(preset.model, seed=1, **preset.options) as searcher:
        while searcher.snapshot().status != "finished":
            searcher.step()
            assert searcher.wait(120)
            seen.append((now := searcher.snapshot(), now.traces[0].energy.tolist()))
    for now, energies in seen:
        assert now.traces[0].energy.tolist() == energies
        assert not now.traces[0].energy.flags.writeable
        assert now.energy <= min(trace.energy.min() for trace in now.traces) + 1e-9
        assert "occupant" in {now.roles[walk] for walk in now.attractors[0].chains}
    for event in now.events:
        trace = now.traces[event.walk]
        assert trace.attractor[trace.time == event.time].tolist() == [event.attractor]
    assert all((np.diff(trace.time) > 0).all() for trace in now.traces)


def test_traces_are_bounded():
    journal = History(1)
    journal.add(0, [(k, 1.0, 1.0, 0) for k in range(3 * MAX_POINTS)])
    assert journal.traces()[0].time.tolist() == list(range(2 * MAX_POINTS, 3 * MAX_POINTS))


def test_the_result_is_on_the_fiber_within_budget_and_reportable(found):
    assert WEB.violation(found.best) is None
    assert found.energy == pytest.approx(WEB.energy(found.best))
    assert found.energy < WEB.energy(WEB.observed)
    assert found.stopped == "budget"
    assert found.substeps == pytest.approx(found.budget, rel=0.02)
    assert WEB.energy(found.network(found.attractors[0].label)) == pytest.approx(found.energy)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["seed"] == 3
    assert found.catalog()["arrivals"].sum() == found.arrivals
    assert "Leftover mass" in found._repr_html_()
    with pytest.raises(fs.InputError, match="choose from"):
        found.network(10_000)


def test_it_is_never_worse_than_its_start_or_the_observed_network(found):
    assert fs.search(WEB, 1, start=found.best, budget=20_000).energy <= found.energy
    model = fs.Model.from_network(found.best)
    again = fs.search(model, 1, budget=20_000)
    assert again.attractors[0].energy == pytest.approx(again.energy)
    assert again.energy <= found.energy


@pytest.mark.parametrize(
    ("model", "stopped", "words"),
    [
        (WEB.replace(family="W"), "constant", "equally likely"),
        (fs.Model([2, 1, 1], [2, 1, 1], family="B"), "constant", "equally likely"),
        (fs.Model([1, 1, 1], [1, 1, 1]), "constant", "equally likely"),
        (fs.Model([7], [3, 4]), "forced", "one network only"),
        (fs.Model([0, 0], [0, 0]), "forced", "one network only"),
        (fs.Model([3, 2], [3, 2], fixed={(0, 0): 2}), "forced", "one network only"),
    ],
)
def test_nothing_to_find(model, stopped, words):
    found = fs.search(model, 1)
    assert (found.stopped, found.substeps, found.verdicts.dominance.holds) == (stopped, 0, None)
    assert model.violation(found.best) is None
    assert all(words in text for text in (repr(found), found._repr_html_(), str(found.verdicts)))
    json.dumps(found.to_dict(), allow_nan=False)


@pytest.mark.parametrize("n_edges", [None, 2, 4])
def test_huge_counts(n_edges):
    k = 10**9
    found = fs.search(fs.Model([2 * k, k], [2 * k, k], n_edges), 1, budget=300_000)
    expected = 2 * k if n_edges == 2 else 4 * k / 3
    assert found.best.to_numpy()[0, 0] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"walks": 1}, "walks must be at least 2"),
        ({"budget": 0.5}, "budget must be a whole number"),
        ({"hottest": float("nan")}, "hottest must be"),
        ({"interval": -1}, "interval must be"),
        ({"chains": 4}, "no option 'chains'"),
        ({"workers": 0}, "workers must be at least 1"),
        ({"start": [[1]]}, "not in the model's fiber"),
    ],
)
def test_bad_arguments_are_refused(options, words):
    with pytest.raises(fs.InputError, match=words):
        Searcher(WEB, **options)
