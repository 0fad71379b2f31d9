import os
import signal
import threading
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context

import pytest
from run_helpers import assert_same_run, local_cluster, small_model

import fiberscope as fs
from fiberscope.kernels.frame import advance
from fiberscope.kernels.problem import Problem
from fiberscope.sampling import remote
from fiberscope.tuning import constants

OPTIONS = {"draws": 100, "seed": 5, "statistics": {"top": lambda net: net.edges.weights.max()}}


@pytest.fixture(autouse=True)
def many_rounds(monkeypatch):
    monkeypatch.setattr(constants, "PARK_CELLS", 5000)


@pytest.fixture
def local():
    return fs.sample(small_model(), **OPTIONS)


def worker_ids(executor):
    statistics = {"pid": lambda _: os.getpid()}
    with fs.Sampler(small_model(), thin=1, statistics=statistics, executor=executor) as sampler:
        sampler.start()
        return set(sampler.result().trace["pid"].ravel())


class Inline(Executor):
    """Runs each task at once, and notes which came with the job. It can lose its memory."""

    def __init__(self, forgets_at=None):
        self.with_job, self.forgets_at = [], forgets_at

    def submit(self, function, key, job, call):
        if len(self.with_job) == self.forgets_at:
            remote._jobs.clear()
        self.with_job.append(job is not None)
        future = Future()
        future.set_result(function(key, job, call))
        return future


def test_threads(local):
    with ThreadPoolExecutor(3) as executor:
        assert_same_run(fs.sample(small_model(), executor=executor, **OPTIONS), local)
    with pytest.raises(fs.FiberscopeError, match="executor failed"):
        fs.sample(small_model(), executor=executor)


def test_the_job_is_sent_and_prepared_once(local, monkeypatch):
    prepare, prepared, compiled = Problem.__init__, [], len(advance.signatures)
    monkeypatch.setattr(Problem, "__init__", lambda *call: prepared.append(prepare(*call)))
    executor = Inline()
    assert_same_run(fs.sample(small_model(), executor=executor, **OPTIONS), local)
    assert sum(executor.with_job) == 4 < len(executor.with_job)
    assert len(prepared) == 2  # here, and on the worker
    assert len(advance.signatures) == compiled


def test_a_new_worker_asks_for_the_job(local):
    executor = Inline(forgets_at=12)
    assert_same_run(fs.sample(small_model(), executor=executor, **OPTIONS), local)
    assert sum(executor.with_job) == 5


def test_a_statistic_that_cannot_travel_is_named():
    lock = threading.Lock()
    with pytest.raises(fs.InputError, match="cannot be sent"):
        fs.sample(small_model(), executor=Inline(), statistics={"held": lambda _: lock.locked()})


def test_processes(local, tmp_path):
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        assert_same_run(fs.sample(small_model(), executor=executor, **OPTIONS), local)
        assert os.getpid() not in worker_ids(executor)
        with pytest.raises(fs.InputError, match="'bad' failed: ZeroDivisionError"):
            fs.sample(small_model(), executor=executor, statistics={"bad": lambda _: 1 / 0})
        options = OPTIONS | {"checkpoint": tmp_path / "run.checkpoint"}
        with pytest.raises(fs.FiberscopeError, match="BrokenProcessPool"):
            fs.sample(
                small_model(),
                executor=executor,
                **options | {"statistics": {"top": lambda _: os._exit(1)}},
            )
    assert_same_run(fs.sample(small_model(), **options), local)


@contextmanager
def cluster_client(n_workers, folder):
    from distributed import Client

    with (
        local_cluster(folder, n_workers) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.slow
def test_a_cluster_survives_the_death_of_a_worker(local, tmp_path):
    mark, fatal = tmp_path / "killed", local.networks(1)[60]

    def top(network):
        if network == fatal and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return network.edges.weights.max()

    with cluster_client(2, tmp_path) as client:
        assert os.getpid() not in worker_ids(client)
        run = fs.sample(small_model(), executor=client, **OPTIONS | {"statistics": {"top": top}})
    assert mark.exists()
    assert_same_run(run, local)


def test_a_task_lost_with_the_scheduler_is_not_waited_for(tmp_path):
    class Losing(Executor):
        def submit(self, *call):
            client.cluster.close()
            return Future()

    with cluster_client(0, tmp_path) as client:
        client.get_executor = lambda pure: Losing()
        with fs.Sampler(small_model(), executor=client) as sampler:
            sampler.start()
            assert sampler.wait(30)
            with pytest.raises(fs.FiberscopeError, match="scheduler was lost"):
                sampler.result()
        with pytest.raises(fs.FiberscopeError, match="executor failed"):
            fs.sample(small_model(), executor=client)
