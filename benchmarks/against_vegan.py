"""The whole call for 1,000 effective draws, beside 1,000 tables of vegan's quasiswap_count.

It needs Rscript with vegan. Neither side's time includes loading its libraries. Where vegan would
take minutes, it draws fewer tables and its time is scaled.
"""

import statistics
import subprocess
import time
from pathlib import Path

from sets import FAMILIES, arguments, model_of, print_header, print_row

import fiberscope as fs

VEGAN_TABLES = {"memmott1999": 1000, "bci": 1000, "kato1990": 20, "celegans": 3}
R_PROGRAM = """
suppressMessages(library(vegan))
given <- commandArgs(TRUE)
counts <- unclass(xtabs(weight ~ source + target, read.csv(given[1])))
null <- nullmodel(counts, "quasiswap_count")
cat(system.time(simulate(null, nsim = as.integer(given[2]), seed = 1))[["elapsed"]])
"""
DRAWS = 300  # per chain; the script checks that they come to 1,000 effective draws


def vegan_seconds(path: Path, tables: int) -> float:
    command = ["Rscript", "-e", R_PROGRAM.strip().replace("\n", "; "), path, str(tables)]
    repeats = 3 if tables == 1000 else 1
    times = [float(subprocess.check_output(command)) for _ in range(repeats)]
    return statistics.median(times) * 1000 / tables


def own_seconds(model: fs.Model, seed: int) -> float:
    """Time a call, and scale the time up if its smallest ESS falls short of 1,000."""
    began = time.perf_counter()
    run = fs.sample(model, draws=DRAWS, seed=seed, progress=False)
    return (time.perf_counter() - began) * max(1, 1000 / run.convergence.min_ess)


def main() -> None:
    options = arguments(__doc__, VEGAN_TABLES).parse_args()
    fs.sample(fs.Model([2, 2], [2, 2]), seed=1)
    print_header("Set", "Law", "Median of 9 seeds, s", "Slowest, s", "vegan, s", "Times faster")
    for name in options.sets:
        vegan = vegan_seconds(options.data / f"{name}.csv", VEGAN_TABLES[name])
        for family in FAMILIES:
            model = model_of(options.data, name, family)
            times = [own_seconds(model, seed) for seed in range(9)]
            median = statistics.median(times)
            print_row(name, family, median, max(times), vegan, vegan / median)


if __name__ == "__main__":
    main()
