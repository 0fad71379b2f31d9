"""Effective draws per CPU second of whole default runs, beside another checkout's.

Both run each model side by side, in one thread each. OTHER is the src folder of the other checkout.
A run that is refused counts as no draws. The webs of webs.csv are timed with `--webs`.
A set that is named by a number is a generated network with so many edges, as in scale.py.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sets import FAMILIES, arguments, geometric_mean, print_header, print_row

import fiberscope as fs

TOO_SLOW = ("M_PL_059", "M_PL_069_01")  # the first is timed by webs.py; 0.1.0 refuses the second


def serve(data: Path) -> None:
    """Answer each line "name law seed" with that run's CPU seconds and effective draws."""
    webs = dict(list(pd.read_csv(data / "webs.csv").groupby("web")))
    fs.sample(fs.Model([2, 2], [2, 2]), seed=1)
    for name, family, seed in map(json.loads, sys.stdin):
        if name in webs:
            network = fs.read(webs[name].drop(columns="web"), kind="bipartite")
        elif name.isdigit():
            network = fs.examples.heavy_tailed(int(name) // 10, int(name))
        else:
            network = fs.read(data / f"{name}.csv")
        model, began = fs.Model.from_network(network, family), time.process_time()
        try:
            run = fs.sample(model, seed=seed, workers=1, keep=False, progress=False)
            effective = run.convergence.min_ess * run.draws / run.convergence.points
        except fs.ConvergenceError:
            effective = 0
        print(json.dumps([time.process_time() - began, effective]), flush=True)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("other", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--webs", action="store_true")
    parser.add_argument("--laws", nargs="+", default=FAMILIES)
    options = parser.parse_args()
    if options.other is None:
        return serve(options.data)
    command, pipe = [sys.executable, __file__, options.data], subprocess.PIPE
    servers = [
        subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1, env=environment)
        for environment in (os.environ, os.environ | {"PYTHONPATH": str(options.other)})
    ]

    def medians(name: str, family: str) -> np.ndarray:
        """Return both checkouts' seconds, effective draws per second, and effective draws."""
        replies = []
        for seed in range(1, options.seeds + 1):
            for server in servers:
                print(json.dumps([name, family, seed]), file=server.stdin)
            replies.append([json.loads(server.stdout.readline()) for server in servers])
        seconds, effective = np.moveaxis(replies, 2, 0)
        return np.median([seconds, effective / seconds, effective], axis=1)

    print_header(
        "Set", "Law", "This, s", "Other, s", "This, ESS/s", "Other, ESS/s", "Ratio", "ESS of both"
    )
    for family in options.laws:
        if options.webs:
            webs = sorted(set(pd.read_csv(options.data / "webs.csv")["web"]) - set(TOO_SLOW))
            own, other = np.array([medians(name, family)[0] for name in webs]).T
            slower = (
                f"time {geometric_mean(own / other):.2f}; {(own > 1.15 * other).sum()} past 1.15"
            )
            print_row(
                f"{len(webs)} webs, in all", family, own.sum(), other.sum(), "–", "–", slower, "–"
            )
            continue
        for name in options.sets:
            seconds, (own, other), worth = medians(name, family)
            print_row(
                name,
                family,
                *seconds,
                own,
                other,
                own / other if other else "–",
                "{:.0f}, {:.0f}".format(*worth),
            )
    for server in servers:
        server.communicate()


if __name__ == "__main__":
    main()
