"""Run R's bipartite beside fiberscope: modularity with its time, and H2′ and d′.

Usage: python benchmarks/modularity.py DATA_FOLDER [--rscript PATH] [--runs N] [--no-times]

The folder holds the edge lists of WEBS. R needs the package bipartite, which conda-forge has as
r-bipartite. Times are CPU seconds for one call, and leave out reading and compiling.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter, process_time

import numpy as np

import fiberscope as fs

WEBS = (
    "memmott1999",
    "small1976",
    "elberling1999",
    "kevan1970",
    "rugged/vazllao",
    "rugged/bezerra2009",
)
SEEDS = 200
SCRIPT = """
arguments <- commandArgs(TRUE)
suppressMessages(library(bipartite))
web <- as.matrix(read.table(arguments[1]))
say <- function(values) cat(sprintf("%.12g", values), "\\n")
runs <- sapply(seq_len(as.integer(arguments[2])), function(seed) {
  set.seed(seed)
  taken <- system.time(found <- computeModules(web))
  c(found@likelihood, taken[["user.self"]] + taken[["sys.self"]])
})
say(runs[1, ])
say(runs[2, ])
say(H2fun(web)[["H2"]])
say(c(dfun(web)$dprime, dfun(t(web))$dprime))
"""


def from_r(web: fs.Network, given: argparse.Namespace) -> list[np.ndarray]:
    """Return each run's Q, each run's seconds, H2′, and d′ of the rows and then of the columns."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "run.R").write_text(SCRIPT)
        np.savetxt(Path(folder, "web.txt"), web.to_numpy(), fmt="%d")
        command = [given.rscript, "run.R", "web.txt", str(given.runs)]
        try:
            output = subprocess.check_output(command, text=True, cwd=folder)
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"R did not run ({error}). Install r-bipartite, and name it with --rscript.")
    return [np.array(line.split(), float) for line in output.splitlines()[-4:]]


def compare(name: str, given: argparse.Namespace) -> dict[str, str]:
    web, stats = fs.read(given.data / f"{name}.csv", kind="bipartite"), fs.statistics
    their_q, their_seconds, (their_h2,), their_d = from_r(web, given)
    by_default, began = stats.modularity(web), process_time()
    worst = min(stats.modularity(web, seed=seed) for seed in range(SEEDS))
    ours, theirs = (process_time() - began) / SEEDS, np.median(their_seconds)
    d = np.concatenate([stats.d_prime_rows(web), stats.d_prime(web)])
    values = {
        "Web": Path(name).name,
        "Q": f"{by_default:.4f}",
        f"Worst of {SEEDS} seeds": f"{worst:.4f}",
        f"R's best of {given.runs}": f"{their_q.max():.4f}",
        "H2′": f"{stats.h2(web):.4f}",
        "R's H2′": f"{their_h2:.4f}",
        "Largest gap in d′": f"{np.abs(d - their_d).max():.4f}",
    }
    times = {
        "ms": f"{ours * 1e3:.2f}",
        "R's ms": f"{theirs * 1e3:,.0f}",
        "Ratio": f"{theirs / ours:,.0f}",
    }
    return values | times if given.times else values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--runs", type=int, default=3, help="of computeModules, for each web")
    parser.add_argument("--times", action=argparse.BooleanOptionalAction, default=True)
    given = parser.parse_args()
    for name in WEBS:
        row = compare(name, given)
        if name == WEBS[0]:
            print(f"| {' | '.join(row)} |\n|---|{'--:|' * (len(row) - 1)}")
        print(f"| {' | '.join(row.values())} |", flush=True)
    if given.times:
        chosen = [*fs.statistics.DEFAULTS["bipartite"], "modularity"]
        for _ in range(2):  # the first compiles
            began = perf_counter()
            repr(fs.null_test(given.data / "memmott1999.csv", chosen, seed=1, progress=False))
        print(f"\nA default test of memmott1999 with modularity: {perf_counter() - began:.1f} s")


if __name__ == "__main__":
    main()
