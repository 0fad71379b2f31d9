"""Check the null-model test: calibration, false discoveries, memory and time.

Usage: python benchmarks/null_test.py DATA_FOLDER [--only PART ...] [--trials N] [--networks ...]

The folder holds the edge lists celegans.csv and memmott1999.csv.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from time import perf_counter

import numpy as np
from scipy.stats import kstest

import fiberscope as fs
from fiberscope.inference import CellTest, Profile
from fiberscope.inference.comparison import NULLS
from fiberscope.inference.tally import CellTally

ALPHA, PER_RUN = 0.05, 10
WHOLE_TEST = """
import resource, sys
import fiberscope as fs
repr(fs.null_test(sys.argv[1], draws=int(sys.argv[2]), seed=1, progress=False))
if sys.platform == "linux":  # there, ru_maxrss would include the parent's peak
    print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024)
else:
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2)
"""


def heading(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n| --- |{' ---: |' * (len(names) - 1)}")


def calibration(given: argparse.Namespace) -> None:
    """Test tables drawn from a small fiber's exact law. The last row tests under the wrong one."""
    heading("Observed from", "Null", "Trials", "Two-sided p ≤ 0.05", "KS p of uniformity")
    web = fs.Network.from_matrix([[5, 2, 2, 0], [2, 4, 0, 1], [1, 1, 0, 4]], "bipartite")
    ties = [[0, 5, 2, 1, 0], [0, 0, 3, 0, 2], [0, 0, 0, 4, 1], [0, 0, 0, 0, 4], [0, 0, 0, 0, 0]]
    contacts, degrees = fs.Network.from_matrix(ties, "undirected"), ("strengths", "degrees")
    near = {"coordinates": [[0, 0], [1, 0], [1, 1], [2, 2], [0, 2]], "gamma": 0.7}
    cases: dict[tuple[str, str], tuple[fs.Network, dict, dict]] = {
        ("ME", "ME"): (web, {}, {}),
        ("W", "W"): (web, {"family": "W"}, {}),
        ("ME, degrees held", "the same"): (web, {"keep": degrees}, {}),
        ("ME, undirected", "the same"): (contacts, {}, {}),
        ("W, undirected, degrees held", "the same"): (
            contacts,
            {"family": "W", "keep": degrees},
            {},
        ),
        ("ME, undirected, γ = 0.7", "the same"): (contacts, near, {}),
        ("ME, undirected, γ = 0.7", "γ fitted"): (contacts, near, {"gamma": None}),
        ("W", "ME"): (web, {"family": "W"}, {"family": "ME"}),
    }
    for names, (network, truth, changes) in cases.items():
        fiber = fs.enumerate_fiber(fs.Model.from_network(network, **truth))
        rng, findings = np.random.default_rng(1), []
        for seed, state in enumerate(rng.choice(len(fiber), given.trials, p=fiber.probabilities)):
            options = truth | changes | {"seed": seed, "cells": False, "progress": False}
            if "gamma" in changes and np.isclose(fiber.mean_costs[state], fiber.mean_costs.min()):
                continue  # no finite γ fits the cheapest table of a fiber
            result = fs.null_test(fiber.network(state), "entropy", **options)
            findings.append(result.findings["entropy"])
        # Spreading each p-value over its ties makes it exactly uniform.
        spread = [rng.uniform(1 - found.p_upper, found.p_lower) for found in findings]
        rejected = np.mean([found.p_two_sided <= ALPHA for found in findings])
        fit, tested = kstest(spread, "uniform").pvalue, f"{len(findings)} of {given.trials}"
        print(f"| {' | '.join(names)} | {tested} | {rejected:.1%} | {fit:.2g} |")


def discoveries(given: argparse.Namespace) -> None:
    """Take null draws as observed. They share a fiber, so one default run serves several."""
    heading(
        *("Network", "Law", "Links in the real one", "Null networks", "With a link"),
        *("With a node", "With either", "Unadjusted: a link", "A node"),
    )
    for name, family in product(given.networks, given.families):
        real = fs.read(given.data / f"{name}.csv")
        statistic = "d_prime" if real.kind == "bipartite" else "partner_diversity"
        result = fs.null_test(real, "entropy", family=family, seed=1, progress=False)
        nulls = fs.sample(result.model, seed=2, progress=False).networks()
        observed = [nulls[k] for k in np.linspace(0, len(nulls) - 1, given.trials).astype(int)]
        found = np.array(
            [
                row
                for first in range(0, given.trials, PER_RUN)
                for row in any_found(
                    observed[first : first + PER_RUN], result.model, statistic, first
                )
            ]
        )
        counts = " | ".join(map(str, found.sum(axis=0)))
        print(f"| {name} | {family} | {result.cells.n_significant} | {len(found)} | {counts} |")


def any_found(observed: list, model: fs.Model, name: str, seed: int) -> Iterator[list[bool]]:
    tallies, statistic = [CellTally(each) for each in observed], fs.statistics.REGISTRY[name]
    options = {"keep": False, "sinks": tallies, "statistics": {name: statistic}, "progress": False}
    run = fs.sample(model, seed=3 + seed, **options)
    for network, tally in zip(observed, tallies, strict=True):
        cells, values = CellTest(run, tally, ALPHA), statistic(network)
        others = partial(np.empty, (0, values.size))
        nodes = Profile.of(statistic, values, run.trace[name], run, ALPHA, others)
        link, node = cells.n_significant > 0, nodes.n_significant > 0
        unadjusted = (test.table["p_two_sided"].min() <= ALPHA for test in (cells, nodes))
        yield [link, node, link or node, *unadjusted]


def whole_test(path: Path, draws: int) -> tuple[float, float]:
    """Return the seconds and the peak megabytes of a test in a process of its own."""
    began = perf_counter()
    command = [sys.executable, "-c", WHOLE_TEST, str(path), str(draws)]
    peak = float(subprocess.run(command, capture_output=True, check=True).stdout)
    return perf_counter() - began, peak


def memory(given: argparse.Namespace) -> None:
    heading("Peak memory, MB", "100 draws per chain", "10,000 draws per chain")
    for name in ("memmott1999", "celegans"):
        path = given.data / f"{name}.csv"
        whole_test(path, 100)  # compiling would set the peak
        few, many = (whole_test(path, draws)[1] for draws in (100, 10_000))
        print(f"| {name} | {few:.0f} | {many:.0f} |")


def speed(given: argparse.Namespace) -> None:
    heading("Task", "Seconds")
    best = min(whole_test(given.data / "memmott1999.csv", 250)[0] for _ in range(3))
    print(f"| Test memmott1999, from the start of the process | {best:.2f} |")
    network = fs.read(given.data / "celegans.csv")
    for with_cells in (False, True):
        times = []
        for _ in range(3):
            began = perf_counter()
            repr(fs.null_test(network, seed=1, cells=with_cells, progress=False))
            times.append(perf_counter() - began)
        print(f"| Test celegans {'with' if with_cells else 'without'} cells | {min(times):.2f} |")


def side_by_side(given: argparse.Namespace) -> None:
    heading("Seconds, the median of three seeds", *NULLS, "All three", "Over the slowest")
    for name in given.networks:
        network, seconds = fs.read(given.data / f"{name}.csv"), []
        fs.null_test(network, seed=0, draws=10, progress=False)
        for nulls, seed in product([*NULLS, None], range(1, 4)):
            began = perf_counter()
            fs.compare_nulls(network, nulls=nulls, seed=seed, progress=False)
            seconds.append(perf_counter() - began)
        *alone, together = np.median(np.reshape(seconds, (-1, 3)), axis=1)
        cells = (f"{each:.2f}" for each in (*alone, together, together / max(alone)))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parts = {
        part.__name__: part for part in (calibration, discoveries, memory, speed, side_by_side)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--networks", nargs="+", default=["memmott1999", "celegans"])
    parser.add_argument("--families", nargs="+", default=["ME", "W"])
    given = parser.parse_args()
    for name in given.only:
        parts[name](given)


if __name__ == "__main__":
    main()
