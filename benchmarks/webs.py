"""Default runs under ME on many small real webs, over several seeds.

DATA holds webs.csv, whose first column names the web, the folder rugged, and
reference_means_more.csv, whose energies the rugged webs are compared with.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sets import print_header, print_row

import fiberscope as fs

RUGGED = ("vazllao", "vazcer", "bezerra2009")


def timed_runs(edges: pd.DataFrame, seeds: int) -> tuple[list[fs.Run], list[float]]:
    network = fs.read(edges[["source", "target", "weight"]], kind="bipartite")
    model, runs, seconds = fs.Model.from_network(network), [], []
    for seed in range(1, seeds + 1):
        began = time.perf_counter()
        try:
            runs.append(fs.sample(model, seed=seed, keep=False, progress=False))
        except fs.ConvergenceError as error:
            runs.append(error.run)
        seconds.append(time.perf_counter() - began)
    return runs, seconds


def gaps(runs: list[fs.Run], mean: float, error: float) -> list[float]:
    """Return each run's distance from a mean energy, in standard errors."""
    own = [run.summary().loc["energy"] for run in runs]
    return [abs(row["mean"] - mean) / np.hypot(row["mcse"], error) for row in own]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", choices=("rugged", "webs"))
    options = parser.parse_args()
    fs.sample(fs.Model([2, 2], [2, 2]), seed=1)
    if options.only != "webs":
        known = pd.read_csv(options.data / "reference_means_more.csv").set_index("data")
        print_header("Web", "Converged", "Median, s", "Longest, s", "Rungs", "Largest gap, s.e.")
        for name in RUGGED:
            edges = pd.read_csv(options.data / "rugged" / f"{name}.csv")
            runs, seconds = timed_runs(edges, options.seeds)
            gap = max(gaps(runs, *known.loc[name, ["mean", "standard_error"]]))
            converged, rungs = sum(run.converged for run in runs), runs[0].counters.powers.size
            print_row(name, converged, np.median(seconds), max(seconds), rungs, gap)
    if options.only != "rugged":
        print_header("Web", "Converged", "Tempered", "Median, s", "Largest gap between seeds, s.e.")
        for name, edges in pd.read_csv(options.data / "webs.csv").groupby("web"):
            runs, seconds = timed_runs(edges, options.seeds)
            mean = np.mean([run.trace["energy"].mean() for run in runs])
            tempered = sum(run.convergence.round_trips is not None for run in runs)
            converged = sum(run.converged for run in runs)
            print_row(name, converged, tempered, np.median(seconds), max(gaps(runs, mean, 1e-9)))


if __name__ == "__main__":
    main()
