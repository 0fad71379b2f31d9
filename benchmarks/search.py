"""Measure what the search finds. No clock is involved, so a busy machine gives the same figures.

    python benchmarks/search.py [DATA] [--networks NAME ...] [--problems N] [--seeds N] [--effort N]

First it is checked against enumeration. With DATA, a folder of edge lists, it is then compared with
independent annealed restarts at equal substeps.
"""

import argparse
from collections import Counter
from pathlib import Path
from statistics import median

import numpy as np
from borrowed import random_fibers

import fiberscope as fs
from fiberscope.optimize import cooling
from fiberscope.optimize.plan import plan_search
from fiberscope.optimize.walk import REST_SPAN, cool, rest, start_walk

NETWORKS = ("us_flights_2008", "enron", "celegans")
RESTARTS = (8, 2, 1)
# The restarts get the search's own annealer, and whichever of these ranges suits them best.
CHILLS = ((6, 150), (6, 400), (14, 200), (20, 150), (30, 1000))


def against_enumeration(n_problems: int) -> None:
    counts: Counter[str] = Counter()
    for seed, fiber in enumerate(random_fibers(n_problems)):
        found, lowest = fs.search(fiber.model, seed, workers=1), fiber.energies.min()
        is_minimum, dominant = found.energy < lowest + 1e-9, found.verdicts.dominance.holds
        is_tied = (fiber.energies < lowest + 1e-9).sum() > 1
        counts.update(
            {
                "Problems": 1,
                "True minimum found": int(is_minimum),
                "Stopped on dominance": int(found.stopped == "dominant"),
                "Dominant, but not the true minimum": int(bool(dominant) and not is_minimum),
                "With several true minima": int(is_tied),
                "… and dominant, having seen only one": int(is_tied and bool(dominant)),
                "Dominant after seeing a tie": int(found.ties > 1 and bool(dominant)),
            }
        )
    print("| Against enumeration | Count |\n|---|---|")
    for name, count in counts.items():
        print(f"| {name} | {count} |", flush=True)


def restarts(model: fs.Model, seed: int, substeps: int, n: int, chills: tuple[int, int]) -> float:
    """Return the lowest energy of n independent descents that share `substeps`."""
    plan, sweep, energies = plan_search(model, seed=seed), model.n_edges // 6, []
    thin = sweep // 32
    for index in range(n):
        walk = start_walk(plan, index)
        steps = substeps // n - thin * REST_SPAN
        levels = cooling.schedule(walk.thermostat.scale, 0, steps, sweep, True, chills)
        energies.append(rest(plan, cool(plan, walk, levels, sweep)[0], thin).walk.home.energy)
    return min(energies)


def against_restarts(data: Path, names: list[str], n_seeds: int, effort: int) -> None:
    print("\n| Network | Substeps | Search | 8 restarts | 2 restarts | One descent |")
    print("|---" * 6 + "|")
    for name in names:
        model = fs.Model.from_network(fs.read(data / f"{name}.csv"))
        budget = effort * model.n_edges
        found = [fs.search(model, seed, budget=budget, workers=1) for seed in range(n_seeds)]
        energies = np.array([result.energy for result in found])
        cells = [f"{max(result.substeps for result in found):,}", f"{median(energies):,.1f}"]
        for n in RESTARTS:
            # Tuned on a seed that is not scored, with one of the n descents.
            chills = min(CHILLS, key=lambda c: restarts(model, n_seeds, budget // n, 1, c))
            rival = [restarts(model, r.seed, r.substeps, n, chills) for r in found]
            cells.append(f"{median(rival):,.1f} ({(energies < rival).sum()}/{n_seeds})")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print("\nMedian lowest energy. In brackets, the seeds on which the search went lower.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure what the search finds.")
    parser.add_argument("data", nargs="?", type=Path, help="a folder with the networks' CSV files")
    parser.add_argument("--networks", nargs="+", default=NETWORKS)
    parser.add_argument("--problems", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--effort", type=int, default=375, help="substeps per edge")
    arguments = parser.parse_args()
    if arguments.problems:
        against_enumeration(arguments.problems)
    if arguments.data:
        against_restarts(arguments.data, arguments.networks, arguments.seeds, arguments.effort)
