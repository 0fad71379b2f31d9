import gc
import signal
import sys
import threading
import time
import weakref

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

OPTIONS = {"draws": 60, "chains": 3, "seed": 11}


@pytest.fixture(scope="module")
def plain():
    return fs.sample(small_model(), workers=1, **OPTIONS)


def own_threads():
    return {thread for thread in threading.enumerate() if thread.name.startswith("fiberscope")}


@pytest.mark.parametrize("pace", [{"workers": 3}, {"batch": 7}, {"watch": True, "batch": 50}])
def test_a_seed_fixes_the_draws_through_pauses_and_steps(plain, pace):
    with fs.Sampler(small_model(), **OPTIONS, **pace) as sampler:
        for _ in range(PATIENCE * 100):
            sampler.step()
            assert sampler.wait(PATIENCE)
            sampler.start()
            if sampler.wait(0.002):
                break
            sampler.pause()
        assert_same_run(sampler.result(), plain)


def test_another_seed_gives_other_draws(plain):
    assert fs.sample(small_model(), **OPTIONS | {"seed": 12}).networks() != plain.networks()


def test_step_reset_and_close(plain):
    sink = Collector(small_model())
    sampler = fs.Sampler(small_model(), sinks=[sink], **OPTIONS)
    assert sampler.snapshot().status == "idle"
    for rounds in (1, 2):
        sampler.step()
        assert sampler.wait(PATIENCE)
        assert (sampler.snapshot().status, sampler.snapshot().rounds) == ("paused", rounds)
    with pytest.raises(fs.InputError, match="paused"):
        sampler.result()
    for _ in range(3):
        sampler.start()
        sampler.reset()
    assert (sampler.snapshot().status, sampler.snapshot().steps) == ("idle", 0)
    sampler.start()
    assert_same_run(sampler.result(), plain)
    assert plain.networks() == sink.networks()
    sampler.close()
    assert sampler.snapshot().status == "finished"
    with pytest.raises(fs.InputError, match="closed"):
        sampler.start()


def test_a_pause_holds_and_close_leaves_no_thread():
    before = own_threads()
    with fs.Sampler(small_model(), draws=None, workers=2, batch=5) as sampler:
        sampler.start()
        wait_until(lambda: sampler.snapshot().rounds > 3)
        sampler.pause()
        rounds = sampler.snapshot().rounds
        time.sleep(0.2)
        assert sampler.snapshot().rounds <= rounds + 1
        assert own_threads() - before
    assert sampler.snapshot().status == "closed"
    wait_until(lambda: not own_threads() - before)


def test_a_dropped_run_is_freed_without_the_collector():
    before = own_threads()
    gc.disable()
    try:
        draws = weakref.ref(fs.sample(small_model(), **OPTIONS).blocks[0][0].cells)
        wait_until(lambda: not own_threads() - before)
        assert draws() is None
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("statistic", "cause"),
    [
        (lambda _: 1 / 0, "'bad' failed: ZeroDivisionError"),
        (lambda _: "text", "must return one number"),
        (lambda _: sys.exit(), "SystemExit"),
    ],
)
def test_an_error_in_a_statistic_ends_the_run(statistic, cause):
    with fs.Sampler(small_model(), statistics={"bad": statistic}, workers=2) as sampler:
        sampler.start()
        with pytest.raises(fs.InputError, match=cause):
            sampler.result()
        assert sampler.snapshot().status == "failed"


def test_a_start_that_cannot_be_found_is_reported():
    # Two rows and two columns of equal strength have two edges or four.
    with pytest.raises((fs.StartError, fs.InfeasibleError), match="3"):
        fs.sample(fs.Model([2, 2], [2, 2], n_edges=3))


@pytest.mark.parametrize(
    "options",
    [
        {"draws": 0},
        {"draws": 2.5},
        {"chains": 1000},
        {"seed": -1},
        {"seed": "1"},
        {"kernel": "gibbs"},
        {"thin": 0},
        {"workers": 0},
        {"executor": "dask"},
        {"statistics": [len]},
        {"sinks": print},
        {"batch": 0},
        {"interval": "1"},
        {"drawz": 3},
        {"stream": "unused.nc", "keep": False},
        {"stream": "unused.nc", "checkpoint": "unused.nc"},
        {"checkpoint": "unused", "draws": None},
    ],
)
def test_a_bad_argument_is_named(options):
    with pytest.raises(fs.InputError, match=next(iter(options))):
        fs.Sampler(small_model(), **options)


@pytest.mark.parametrize("phase", ["compiling", "warm-up"])
def test_ctrl_c_stops_sample(phase, tmp_path, monkeypatch):
    if phase == "compiling":
        monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    code = """
look = fs.Sampler.snapshot
def announce(sampler):
    now = look(sampler)
    print(now.phase)
    return now
fs.Sampler.snapshot = announce
try:
    fs.sample(small_model(), warmup=10**14, thin=1)
except KeyboardInterrupt:
    sys.exit(7)
"""
    with fresh_interpreter(code) as process:
        for _ in range(20 if phase == "compiling" else 1):
            assert f"{phase}\n" in process.stdout
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=PATIENCE)
    assert (process.returncode, errors) == (7, "")


@pytest.mark.slow
def test_the_interpreter_exits_with_samplers_paused_and_running():
    code = """
from concurrent.futures import ThreadPoolExecutor
from run_helpers import wait_until
samplers = [
    fs.Sampler(small_model(), draws=None, executor=executor)
    for executor in (None, None, ThreadPoolExecutor(2), ThreadPoolExecutor(2))
]
for sampler in samplers:
    sampler.start()
    wait_until(lambda: sampler.snapshot().rounds)
for sampler in samplers[::2]:
    sampler.pause()
"""
    with fresh_interpreter(code) as process:
        assert process.communicate(timeout=PATIENCE) == ("", "")
    assert process.returncode == 0
