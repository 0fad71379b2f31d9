"""Check the null-model test: calibration, false discoveries among cells, memory and time.

Usage: python benchmarks/null_test.py DATA_FOLDER [--only PART ...] [--trials N] [--draws N]

The folder holds the edge lists celegans.csv and memmott1999.csv.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from time import perf_counter

import numpy as np
from scipy.stats import false_discovery_control, kstest

import fiberscope as fs
from fiberscope.inference import CellTest
from fiberscope.inference.tally import CellTally

ALPHA = 0.05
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
    for truth, tested in (("ME", "ME"), ("W", "W"), ("W", "ME")):
        model = fs.Model([9, 7, 6], [8, 7, 4, 3], n_edges=9, family=truth)
        fiber, rng = fs.enumerate_fiber(model), np.random.default_rng(1)
        states = rng.choice(len(fiber), 4 * given.trials, p=fiber.probabilities)
        findings = [
            fs.null_test(fiber.network(state), "h2", family=tested, seed=seed).findings["h2"]
            for seed, state in enumerate(states)
        ]
        # Spreading each p-value over its ties makes it exactly uniform.
        spread = [rng.uniform(1 - found.p_upper, found.p_lower) for found in findings]
        rejected = np.mean([found.p_two_sided <= ALPHA for found in findings])
        fit = kstest(spread, "uniform").pvalue
        print(f"| {truth} | {tested} | {states.size} | {rejected:.1%} | {fit:.2g} |")


def cells(given: argparse.Namespace) -> None:
    """Take null draws of celegans as observed. They share a fiber, so one run serves them all."""
    real = fs.read(given.data / "celegans.csv")
    model = fs.Model.from_network(real)
    nulls = fs.sample(model, draws=250, seed=1).networks()
    observed = [real, *(nulls[k] for k in np.linspace(0, 999, given.trials).astype(int))]
    tallies = [CellTally(network) for network in observed]
    run = fs.sample(model, draws=given.draws // 4, seed=2, keep=False, sinks=tallies)

    counts = []
    for tally in tallies:
        test = CellTest(run, tally, ALPHA)
        assert test.can_discover, test.sentence
        edges = test.table.query("observed > 0")
        # The usual shortcut: ask of each observed edge whether it is too heavy.
        naive = (false_discovery_control(edges["p_upper"]) <= ALPHA).sum()
        counts.append((test.n_significant, naive))
    heading("Cells counted", "Null trials with a discovery", "Mean discoveries", "In real celegans")
    names = (f"All {test.n_allowed:,} allowed", f"The {real.n_edges:,} edges, upper tail (control)")
    for name, (in_real, *found) in zip(names, np.transpose(counts), strict=True):
        share = f"{np.count_nonzero(found)} of {len(found)}"
        print(f"| {name} | {share} | {np.mean(found):,.1f} | {in_real:,} |")
    print(f"\nReal celegans: {CellTest(run, tallies[0], ALPHA).sentence}")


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
    heading("Task", "Seconds", "Target")
    best = min(whole_test(given.data / "memmott1999.csv", 250)[0] for _ in range(3))
    print(f"| Test memmott1999, from the start of the process | {best:.2f} | 5 |")
    network = fs.read(given.data / "celegans.csv")
    for with_cells in (False, True):
        times = []
        for _ in range(3):
            began = perf_counter()
            repr(fs.null_test(network, seed=1, cells=with_cells, progress=False))
            times.append(perf_counter() - began)
        print(f"| Test celegans {'with' if with_cells else 'without'} cells | {min(times):.2f} | |")


def main() -> None:
    parts = {part.__name__: part for part in (calibration, cells, memory, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--draws", type=int, default=60_000, help="for the cells, over all chains")
    given = parser.parse_args()
    for name in given.only:
        parts[name](given)


if __name__ == "__main__":
    main()
