import signal
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from run_helpers import (
    PATIENCE,
    Collector,
    assert_same_run,
    fresh_interpreter,
    small_model,
    wait_until,
)

import fiberscope as fs
from fiberscope.sampling import checkpoint
from fiberscope.storage import journal
from fiberscope.tuning import constants

HEAVIEST = {"heaviest": lambda network: network.edges.weights.max()}


class Interruption(Exception):
    pass


TEMPERED = dict.fromkeys(["observed", "row_labels", "column_labels"]) | {
    "row_sums": [89, 74, 6, 1],
    "column_sums": [94, 69, 3, 4],
    "n_edges": 7,
    "self_loops": True,
}


@pytest.fixture
def path(tmp_path, monkeypatch):
    """A checkpoint that is saved many times in every stage."""
    monkeypatch.setattr(constants, "PARK_CELLS", 5000)
    monkeypatch.setattr(checkpoint, "SAVE_SECONDS", 0)
    monkeypatch.setattr(checkpoint, "RUN_PER_SAVE", 0)
    return tmp_path / "run.checkpoint"


def sample_in_pieces(monkeypatch, model, **options):
    """Interrupt each call just before its second save. Return the run and the stages saved."""
    save, saves, purposes = checkpoint.Checkpoint.save_if_due, [], []

    def save_once(self, state):
        if state.is_parked or state.is_over:
            if saves:
                raise Interruption
            saves.append(None)
            purposes.append(state.stage.purpose)
        save(self, state)

    with monkeypatch.context() as patch:
        patch.setattr(checkpoint.Checkpoint, "save_if_due", save_once)
        for _ in range(200):
            saves.clear()
            try:
                return fs.sample(model, **options), purposes
            except Interruption:
                pass
    pytest.fail("The run makes no progress.")


@pytest.mark.filterwarnings("ignore::fiberscope.ConvergenceWarning")
@pytest.mark.parametrize(
    ("changes", "options", "warm_up"),
    [
        ({}, {"statistics": HEAVIEST}, "pilot"),
        (TEMPERED, {}, "pilot"),
        ({"n_edges": None, "family": "W"}, {"warmup": 900, "thin": 30}, "warmup"),
        ({"fixed": {(0, 1): 1, (1, 0): 0}}, {"kernel": "unit", "thin": 50}, "pilot"),
    ],
)
def test_a_run_resumed_at_every_save_equals_an_unbroken_one(
    path, monkeypatch, changes, options, warm_up
):
    model, options = small_model().replace(**changes), options | {"draws": 120, "chains": 2}
    sink = Collector(model)
    run, stages = sample_in_pieces(monkeypatch, model, checkpoint=path, sinks=[sink], **options)
    assert stages.count(warm_up) > 1 < stages.count("sampling")
    assert_same_run(run, fs.sample(model, seed=run.seed, **options))
    assert run.networks() == sink.networks()
    streamed = fs.sample(model, checkpoint=path, stream=path.with_suffix(".nc"), **options)
    assert_same_run(streamed, run)


@pytest.mark.parametrize(
    "stop", [signal.SIGKILL, pytest.param(signal.SIGINT, marks=pytest.mark.slow)]
)
def test_the_same_call_resumes_after_a_signal(path, stop):
    code = """
import time
from fiberscope.tuning import constants
from fiberscope.sampling import checkpoint
constants.PARK_CELLS, checkpoint.SAVE_SECONDS, checkpoint.RUN_PER_SAVE = 5000, 0, 0
class Stall:
    def restart(self):
        self.draws = 0
    def add(self, chain, block):
        self.draws += block.n_draws
        if self.draws > 500:
            print("midway")
            time.sleep(600)
fs.sample(small_model(), checkpoint=sys.argv[1], sinks=[Stall()])
"""
    with fresh_interpreter(code, path) as process:
        assert process.stdout.readline() == "midway\n"
        process.send_signal(stop)
        assert process.wait(PATIENCE) == -stop
    with closing(journal.Journal(path)) as saved:
        assert saved.read(checkpoint.STATE).facts["position"] > 0
    run = fs.sample(small_model(), checkpoint=path)
    assert_same_run(run, fs.sample(small_model(), seed=run.seed))


def test_each_point_is_written_once(path):
    run = fs.sample(small_model(), draws=1000, seed=1, checkpoint=path)
    needed = sum(part.nbytes for chain in run.blocks for block in chain for part in block)
    needed += sum(values.nbytes for values in run.trace.values())
    with closing(journal.Journal(path)) as saved:
        log = range(checkpoint.FIRST_LOG, saved.read(checkpoint.STATE).facts["log_end"])
        logged = sum(array.nbytes for k in log for array in saved.read(k).arrays.values())
    assert logged == needed


def assert_refused(path, cause, model=None, **options):
    before = path.read_bytes()
    with pytest.raises(fs.InputError, match=cause):
        fs.sample(model or small_model(), checkpoint=path, **{"draws": 5} | options)
    assert path.read_bytes() == before


def test_another_call_is_refused(path):
    fs.sample(small_model(), draws=5, seed=1, checkpoint=path, statistics=HEAVIEST)
    assert_refused(path, "its draws is 5, not 6", draws=6)
    assert_refused(path, "its seed is 1, not 2", seed=2)
    assert_refused(path, "its kernel", kernel="unit")
    assert_refused(path, "its family", small_model().replace(family="W"))
    assert_refused(path, "its network", fs.Model([2], [2]))
    assert_refused(path, "its statistics")
    assert_refused(path, "another function", statistics={"heaviest": lambda network: 0})


def test_foreign_and_newer_files_are_refused(path):
    fs.sample(small_model(), draws=5, checkpoint=path)
    for pragma, cause in (("user_version", "newer release"), ("application_id", "not a checkp")):
        with closing(sqlite3.connect(path)) as database:
            database.execute(f"PRAGMA {pragma} = 2")
        assert_refused(path, cause)
    path.write_text("source,target\n")
    assert_refused(path, "not a checkpoint")


def test_damage_never_gives_a_different_run(path):
    run = fs.sample(small_model(), draws=5, chains=1, seed=1, checkpoint=path)
    content, refused = path.read_bytes(), 0
    for position in np.random.default_rng(0).integers(len(content), size=30):
        damaged = bytearray(content)
        damaged[position] ^= 0x10
        path.write_bytes(damaged)
        try:
            assert_same_run(fs.sample(small_model(), draws=5, chains=1, checkpoint=path), run)
        except fs.InputError:
            refused += 1
        assert path.read_bytes() == damaged
    assert refused > 3  # the rest fall on unused parts of the file
    path.write_bytes(content[: len(content) // 2])
    assert_refused(path, "damaged", chains=1)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [(lambda rows: rows + 100, "out of range"), (lambda rows: rows.astype(object), "pickle")],
)
def test_a_chain_is_checked_before_it_runs(path, edit, cause):
    fs.sample(small_model(), draws=5, checkpoint=path)
    with closing(journal.Journal(path)) as saved:
        state = saved.read(checkpoint.STATE)
        state.arrays["0 rows0"] = edit(state.arrays["0 rows0"])
        saved.write(checkpoint.STATE, state)
        saved.commit()
    assert_refused(path, cause)


def test_one_run_at_a_time_and_reset_starts_over(path, monkeypatch):
    monkeypatch.setattr(journal, "BUSY_SECONDS", 0.05)
    path.touch()
    with fs.Sampler(small_model(), seed=1, checkpoint=path) as sampler:
        sampler.step()
        wait_until(lambda: sampler.snapshot().rounds)
        first_steps = sampler.snapshot().steps
        with pytest.raises(fs.InputError, match="in use by another run"):
            fs.Sampler(small_model(), seed=1, checkpoint=path)
        sampler.start()
        sampler.result()
        sampler.reset()
        sampler.step()
        assert sampler.wait(PATIENCE)
        assert sampler.snapshot().steps == first_steps
