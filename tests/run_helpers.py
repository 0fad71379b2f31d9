"""What the tests of the sampler and of its files share."""

import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np

import fiberscope as fs

PATIENCE = 240  # seconds; enough to compile on a busy machine


@cache
def small_model():
    return fs.Model.from_network(fs.examples.heavy_tailed(12, 40, mean_weight=3))


def assert_same_run(left, right):
    assert left.to_dict() == right.to_dict()
    assert list(left.trace) == list(right.trace)
    for name in left.trace:
        np.testing.assert_array_equal(left.trace[name], right.trace[name])
    assert left.networks() == right.networks()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


class Collector:
    """A sink that keeps each chain's draws as Network objects."""

    def __init__(self, model):
        self.model, self.chains = model, {}

    def restart(self):
        self.chains = {}

    def add(self, chain, block):
        self.chains.setdefault(chain, []).extend(block.networks(self.model))

    def networks(self):
        return [network for chain in sorted(self.chains) for network in self.chains[chain]]


@contextmanager
def fresh_interpreter(code, *arguments):
    """Run code in a fresh interpreter that has `fs` and `small_model`."""
    prelude = (
        f"import signal, sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "import fiberscope as fs; from run_helpers import small_model\n"
    )
    command = [sys.executable, "-u", "-c", prelude + code, *map(str, arguments)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def local_cluster(folder, n_workers, threads_per_worker=1):
    """Return a Dask cluster of separate processes on loopback."""
    from distributed import LocalCluster

    # Even with no dashboard the scheduler serves HTTP, so give it a free port.
    return LocalCluster(
        n_workers=n_workers,
        threads_per_worker=threads_per_worker,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=folder,
    )
