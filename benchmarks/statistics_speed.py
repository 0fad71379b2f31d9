"""Time each built-in statistic beside vegan or NetworkX, and check that their values agree.

Usage: python benchmarks/statistics_speed.py [DATA_FOLDER] [--seconds S]

The folder holds edge lists (source,target,weight): memmott1999.csv, kato1990.csv and bci.csv are
bipartite; celegans.csv and us_flights_2008.csv are directed; undirected/dolphins.csv is undirected.
Without it, networks are generated. Conversion to a graph or an R matrix is not timed.
"""

import argparse
import math
import shutil
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np

import fiberscope as fs

FILES = {
    "bipartite": ["memmott1999", "kato1990", "bci"],
    "directed": ["celegans", "us_flights_2008"],
    "undirected": ["undirected/dolphins"],
}
NETWORKX = {
    "reciprocity": nx.reciprocity,
    "clustering": nx.average_clustering,
    "weighted_clustering": partial(nx.average_clustering, weight="weight"),
    "assortativity": nx.degree_pearson_correlation_coefficient,
    "strength_assortativity": partial(nx.degree_pearson_correlation_coefficient, weight="weight"),
}
VEGAN = """
arguments <- commandArgs(TRUE)
m <- as.matrix(read.table(arguments[1]))
columns <- t(m)[colSums(m) > 0, ]
rows <- m[rowSums(m) > 0, ]
cells <- as.vector(m)
suppressMessages(library(vegan))
calls <- list(
  wnodf = function() nestednodf(m, weighted = TRUE)$statistic[["NODF"]],
  nodf = function() nestednodf(m)$statistic[["NODF"]],
  entropy = function() diversity(cells),
  niche_overlap = function() 1 - mean(vegdist(columns, "horn")),
  niche_overlap_rows = function() 1 - mean(vegdist(rows, "horn"))
)
for (name in names(calls)) {
  value <- calls[[name]]()
  n <- 1
  repeat {
    taken <- system.time(for (i in seq_len(n)) calls[[name]](), gcFirst = FALSE)[["elapsed"]]
    if (taken >= as.numeric(arguments[2])) break
    n <- 2 * n
  }
  cat(name, sprintf("%.15g", c(value, taken / n)), "\\n")
}
"""


def timed(function, argument, seconds):
    """Return a function's value and its seconds per call, after one call to warm up."""
    value, calls = function(argument), 1
    while True:
        start = time.perf_counter()
        for _ in range(calls):
            function(argument)
        taken = time.perf_counter() - start
        if taken >= seconds:
            return value, taken / calls
        calls *= 2


def has_vegan():
    probe = ["Rscript", "-e", "library(vegan)"]
    return shutil.which("Rscript") and subprocess.run(probe, capture_output=True).returncode == 0


def time_vegan(network, seconds):
    with tempfile.TemporaryDirectory() as folder:
        script, table = Path(folder, "time.R"), Path(folder, "table.txt")
        script.write_text(VEGAN)
        np.savetxt(table, network.to_numpy(), fmt="%d")
        output = subprocess.check_output(["Rscript", script, table, str(seconds)], text=True)
    lines = map(str.split, output.splitlines())
    return {name: ("vegan", float(value), float(taken)) for name, value, taken in lines}


def time_networkx(network, seconds):
    graph = network.to_networkx()
    calls = {k: call for k, call in NETWORKX.items() if k in fs.statistics.available(network.kind)}
    return {name: ("NetworkX", *timed(call, graph, seconds)) for name, call in calls.items()}


def generated(kind, shape, n_cells):
    rng = np.random.default_rng(1)
    rows, columns = ((size * rng.random(n_cells) ** 2).astype(int) for size in shape)
    weights = rng.geometric(0.2, n_cells)
    return fs.Network.from_cells(rows, columns, weights, *map(range, shape), kind)


def networks(folder):
    if folder is None:
        yield "generated web", generated("bipartite", (30, 80), 400)
        yield "generated graph", generated("directed", (300, 300), 2500)
        return
    for kind, names in FILES.items():
        for name in names:
            yield name, fs.read(folder / f"{name}.csv", kind=kind)


def compare(folder, seconds):
    with_vegan = has_vegan()
    if not with_vegan:
        print("Rscript with the vegan package was not found, so vegan is left out.\n")
    print("| Network | Statistic | fiberscope (µs) | Peer | Peer (µs) | Ratio | Same value |")
    print("|---|---|--:|---|--:|--:|---|")
    for label, network in networks(folder):
        if network.topology.is_one_mode:
            peers = time_networkx(network, seconds)
        else:
            peers = time_vegan(network, seconds) if with_vegan else {}
        for name, statistic in fs.statistics.available(network.kind).items():
            value, ours = timed(statistic.function, network, seconds)
            beside = " | | | "
            if name in peers:
                peer, expected, theirs = peers[name]
                same = "yes" if math.isclose(value, expected, rel_tol=1e-9) else "NO"
                beside = f"{peer} | {theirs * 1e6:,.0f} | {theirs / ours:,.0f} | {same}"
            print(f"| {label} | {name} | {ours * 1e6:,.1f} | {beside} |", flush=True)


def at_scale(seconds):
    print("\n| Statistic | 100,000 nodes, a million edges (ms) |\n|---|--:|")
    large = {kind: generated(kind, (100_000, 100_000), 1_000_000) for kind in FILES}
    for name, statistic in fs.statistics.available().items():
        if name != "efficiency":  # all pairs, by definition
            _, taken = timed(statistic.function, large[statistic.kinds[0]], seconds)
            print(f"| {name} | {taken * 1e3:,.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--seconds", type=float, default=0.1, help="least time per measurement")
    arguments = parser.parse_args()
    compare(arguments.folder, arguments.seconds)
    at_scale(arguments.seconds)
