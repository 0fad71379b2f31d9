"""The time of default runs beside another checkout's, as the ratio of their medians over seeds.

Both run each model side by side, in one thread each. OTHER is the src folder of the other checkout.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sets import FAMILIES, geometric_mean, print_header, print_row

import fiberscope as fs

SETS = ("memmott1999", "kato1990", "celegans", "bci")
TOO_SLOW = ("M_PL_059", "M_PL_069_01")  # the first is timed by webs.py; 0.1.0 refuses the second


def serve(data: Path) -> None:
    """Answer each line "name law seed" with the CPU seconds of that run."""
    webs = dict(list(pd.read_csv(data / "webs.csv").groupby("web")))
    fs.sample(fs.Model([2, 2], [2, 2]), seed=1)
    for name, family, seed in map(json.loads, sys.stdin):
        if name in webs:
            network = fs.read(webs[name].drop(columns="web"), kind="bipartite")
        else:
            network = fs.read(data / f"{name}.csv")
        began = time.process_time()
        fs.sample(fs.Model.from_network(network, family), seed=seed, workers=1, progress=False)
        print(time.process_time() - began, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("other", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, nargs=2, default=(5, 1), help="for sets, and webs")
    options = parser.parse_args()
    if options.other is None:
        return serve(options.data)
    command, pipe = [sys.executable, __file__, options.data], subprocess.PIPE
    servers = [
        subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1, env=environment)
        for environment in (os.environ, os.environ | {"PYTHONPATH": str(options.other)})
    ]

    def medians(name: str, family: str, seeds: int) -> np.ndarray:
        seconds = []
        for seed in range(1, seeds + 1):
            for server in servers:
                print(json.dumps([name, family, seed]), file=server.stdin)
            seconds.append([float(server.stdout.readline()) for server in servers])
        return np.median(seconds, axis=0)

    print_header("Set", "Law", "This, s", "Other, s", "Ratio")
    webs = sorted(set(pd.read_csv(options.data / "webs.csv")["web"]) - set(TOO_SLOW))
    for family in FAMILIES:
        for name in SETS:
            own, other = medians(name, family, options.seeds[0])
            print_row(name, family, own, other, own / other)
        own, other = np.array([medians(name, family, options.seeds[1]) for name in webs]).T
        ratio = f"{geometric_mean(own / other):.2f}; {(own > 1.15 * other).sum()} above 1.15"
        print_row(f"{len(webs)} webs, in all", family, own.sum(), other.sum(), ratio)
    for server in servers:
        server.communicate()


if __name__ == "__main__":
    main()
