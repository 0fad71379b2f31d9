"""Time and memory of each step, from a file to a converged run, as networks grow.

Each row is measured in a process of its own. Memory is the peak of that process above what it held
with the network read, while four chains start and make their first points.
"""

import argparse
import contextlib
import signal
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from sets import FAMILIES, print_header, print_row

import fiberscope as fs
from fiberscope.kernels.state import SAMPLE
from fiberscope.sampling.tasks import precompile, start_chain

CHAINS, POINTS, WORK = 4, 4, 30_000_000
EDGES_OVER_SEEDS = 30_000
LAST_SECONDS = 2  # of a run, in which nobody reads an estimate


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    began = time.perf_counter()
    return function(*arguments), time.perf_counter() - began


def first_points(sampler: fs.Sampler) -> tuple[float, int]:
    """Return the seconds until the chains have started, and the most memory that they took."""
    process, began, seconds = psutil.Process(), time.perf_counter(), 0.0
    before = peak = process.memory_info().rss
    with sampler:
        sampler.start()
        while (now := sampler.snapshot()).rounds < POINTS:
            if now.phase in ("compiling", "starting"):
                seconds = time.perf_counter() - began
            peak = max(peak, process.memory_info().rss)
            sampler.wait(0.005)
    return seconds, peak - before


def proposal_nanoseconds(sampler: fs.Sampler) -> float:
    chain = start_chain(sampler.job, 0)
    chain.run(1)
    chain.clear_tally()
    _, seconds = timed(chain.run, fs.limits.MAX_STEPS, SAMPLE, WORK)
    return 1e9 * seconds / chain.tally["outcomes"].sum()


def interrupt_latency(model: fs.Model) -> float:
    """Return the seconds from Ctrl-C to the end of `sample`."""
    sent = []

    def interrupt() -> None:
        sent.append(time.perf_counter())
        signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(1, interrupt).start()
    with contextlib.suppress(KeyboardInterrupt):
        fs.sample(model, warmup=10**14, thin=1, keep=False, progress=False)
    return time.perf_counter() - sent[0]


def default_run(model: fs.Model, workers: int | None) -> tuple[str, str]:
    """Return a run's CPU seconds, and the range of its estimates over the time that was left.

    Both cover several seeds, if the network is small.
    """
    seconds, ratios = [], []
    for seed in range(1, 1 + max(EDGES_OVER_SEEDS // model.n_edges, 1)):
        began, told = time.process_time(), {}
        with fs.Sampler(model, seed=seed, keep=False, workers=workers) as sampler:
            sampler.start()
            while not sampler.wait(0.1):
                if (now := sampler.snapshot()).seconds_left:
                    told.setdefault(now.rounds, (time.perf_counter(), now.seconds_left))
            ended = time.perf_counter()
            if not sampler.result().converged:
                return f"gives up after {time.process_time() - began:.0f}", "–"
        seconds.append(time.process_time() - began)
        ratios += [left / (ended - at) for at, left in told.values() if ended - at > LAST_SECONDS]
    spread = f" ({min(seconds):.0f} to {max(seconds):.0f})" if len(seconds) > 1 else ""
    estimates = f"{min(ratios):.2f} to {max(ratios):.2f}" if ratios else "–"
    return f"{median(seconds):.0f}{spread}", estimates


def measure(path: Path, family: str, runs_to_the_end: bool, workers: int | None) -> tuple[Any, ...]:
    fs.sample(fs.Model([2, 2], [2, 2]), seed=1)  # so that no import counts as memory
    model, reading = timed(lambda: fs.Model.from_network(fs.read(path), family))
    sampler = fs.Sampler(model, draws=None, chains=CHAINS, seed=1, batch=1)
    starting, memory = first_points(sampler)
    return (
        reading,
        starting,
        proposal_nanoseconds(sampler),
        memory / 1e6,
        memory / CHAINS / model.n_edges,
        *(default_run(model, workers) if runs_to_the_end else "––"),
        interrupt_latency(model),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, nargs="+", default=[10**4, 10**5, 10**6])
    parser.add_argument(
        "--run-up-to", type=int, default=10**5, help="most edges for a whole default run"
    )
    parser.add_argument("--weights", type=float, nargs="+", default=[8, 1e9], help="mean weights")
    parser.add_argument("--laws", nargs="+", default=FAMILIES)
    parser.add_argument("--workers", type=int, help="threads of a whole default run")
    options = parser.parse_args()
    precompile()
    print_header(
        *("Edges", "Mean weight", "Law", "Read, s", "Start, s", "Proposal, ns", "Memory, MB"),
        *("Bytes per edge per chain", "Default run, CPU s", "Estimate over time left", "Ctrl-C, s"),
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.csv"
        for n_edges in options.edges:
            for mean_weight, family in product(options.weights, options.laws):
                network = fs.examples.heavy_tailed(n_edges // 10, n_edges, mean_weight)
                network.to_edge_list().to_csv(path, index=False)
                to_the_end = n_edges <= options.run_up_to
                with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                    row = fresh.submit(measure, path, family, to_the_end, options.workers).result()
                print_row(f"{n_edges:,}", f"{mean_weight:,.0f}", family, *row)


if __name__ == "__main__":
    main()
