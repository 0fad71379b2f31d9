"""Time and memory of each step, from a file to running chains, as networks grow.

Usage: python benchmarks/scale.py [--edges N [N ...]]
"""

import argparse
import contextlib
import signal
import subprocess
import sys
import tempfile
import threading
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import fiberscope as fs
from fiberscope.kernels.state import SAMPLE
from fiberscope.sampling.chain import start_chain
from fiberscope.sampling.job import plan_job
from fiberscope.sampling.precompile import precompile

WORK = 30_000_000
IMPORT = "import time; t = time.perf_counter(); import fiberscope; print(time.perf_counter() - t)"


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    began = time.perf_counter()
    return function(*arguments), time.perf_counter() - began


def interrupt_latency(model: fs.Model) -> float:
    """Return the seconds from Ctrl-C to the end of `sample`."""
    sent = []

    def interrupt() -> None:
        sent.append(time.perf_counter())
        signal.raise_signal(signal.SIGINT)

    threading.Timer(2, interrupt).start()
    with contextlib.suppress(KeyboardInterrupt):
        fs.sample(model, warmup=10**14, thin=1, keep=False, progress=False)
    latency = time.perf_counter() - sent[0]
    for thread in threading.enumerate():
        if thread.name == "fiberscope":
            thread.join()
    return latency


def measure(n_edges: int, mean_weight: float, family: str, path: Path) -> str:
    network = fs.examples.heavy_tailed(n_edges // 10, n_edges, mean_weight)
    network.to_edge_list().to_csv(path, index=False)
    network, reading = timed(fs.read, path)
    job, modelling = timed(lambda: plan_job(fs.Model.from_network(network, family), seed=1))
    chain, starting = timed(start_chain, job, 1)
    walker = chain.walker
    walker.park()
    tracemalloc.start()
    walker.run(1)
    held, peak = (size / n_edges for size in tracemalloc.get_traced_memory())
    tracemalloc.stop()
    held, peak = (size + sum(p.nbytes for p in walker.table()) / n_edges for size in (held, peak))
    walker.clear_tally()
    _, sampling = timed(walker.run, fs.limits.MAX_STEPS, SAMPLE, WORK)
    proposals = walker.tally["outcomes"].sum()
    return (
        f"| {n_edges:,} | {mean_weight:g} | {family} | {reading:.2f} | {modelling:.2f} "
        f"| {starting:.2f} | {1e9 * sampling / proposals:.0f} | {held:.0f} | {peak:.0f} "
        f"| {interrupt_latency(job.model):.3f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, nargs="+", default=[10**4, 10**5, 10**6])
    sizes = parser.parse_args().edges
    signal.signal(signal.SIGINT, signal.default_int_handler)
    precompile()
    print(
        "| Edges | Mean weight | Law | Read, s | Model, s | Start, s | Proposal, ns "
        "| Bytes per edge per chain | At peak | Ctrl-C, s |\n" + "|--:" * 10 + "|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for n_edges in sizes:
            for mean_weight, family in ((8, "ME"), (1e9, "W"), (1e9, "ME")):
                print(measure(n_edges, mean_weight, family, Path(folder) / "edges.csv"), flush=True)
    seconds = float(subprocess.check_output([sys.executable, "-c", IMPORT]))
    print(f"\n`import fiberscope` takes {seconds:.3f} s.")


if __name__ == "__main__":
    main()
