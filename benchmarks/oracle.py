"""Time the oracle: enumeration, look-up, refusals, the presets' analyses and the comparison."""

from collections.abc import Callable
from functools import partial
from time import perf_counter

import numpy as np

from fiberscope.errors import LimitError
from fiberscope.io.examples import TINY_FIBERS
from fiberscope.model import Model
from fiberscope.oracle import Comparison, analyse, enumerate_fiber
from fiberscope.oracle.transitions import why_no_matrices

LISTED = {
    "5 × 5, strengths 5, E = 12": Model([5] * 5, [5] * 5, 12),
    "4 × 4, strengths 9, E free": Model([9] * 4, [9] * 4),
    "2 × 2, strengths 10⁶, E free": Model([10**6] * 2, [10**6] * 2),
    "9 × 9, strengths 10⁹, E = 9": Model([10**9] * 9, [10**9] * 9, 9),
    "2 × 2, strengths 10⁹, E = 2": Model([10**9] * 2, [10**9] * 2, 2),
}
REFUSED = {
    "too many tables": Model([13] * 4, [13] * 4, 12),
    "too much memory": Model([10] * 10, [10] * 10, 50),
    "too long a search": Model([1000] * 100, [1000] * 100, 500),
    "too many cells": Model([5] * 10_000, [5] * 10_000),
}


def report(task: str, action: Callable[[], object]) -> None:
    """Print the best of three runs, which leaves out compiling."""
    times = []
    for _ in range(3):
        start = perf_counter()
        action()
        times.append(perf_counter() - start)
    print(f"| {task} | {min(times):.3f} |")


def refuse(model: Model) -> None:
    try:
        enumerate_fiber(model)
    except LimitError:
        return
    raise AssertionError(f"{model} was not refused.")


def analyse_fully(model: Model) -> None:
    analysis = analyse(model)
    analysis.to_dict()
    exact = analysis.transitions
    assert exact is not None, analysis.message
    exact.distance_after(np.geomspace(1, 10**6, 50).round())
    _ = exact.local_edges, exact.bridge_edges, analysis.comparison(chains=4)


def main() -> None:
    print("| Task | Seconds |\n| --- | ---: |")
    for name, model in LISTED.items():
        task = f"List {len(enumerate_fiber(model)):,} tables: {name}"
        report(task, partial(enumerate_fiber, model))
    for name, model in REFUSED.items():
        report(f"Refuse {name}", partial(refuse, model))
    for title, _, model in TINY_FIBERS.values():
        if why_no_matrices(model):
            continue
        task = f"Analyse “{title}”, {len(enumerate_fiber(model)):,} tables"
        report(task, partial(analyse_fully, model))

    fiber = enumerate_fiber(TINY_FIBERS["larger"].model)
    states = np.random.default_rng(1).choice(len(fiber), (4, 500_000), p=fiber.probabilities)
    comparison = Comparison(fiber, chains=4)
    report("Find the states of 2,000,000 tables", partial(fiber.index_of, fiber.tables[states]))
    report("Add 2,000,000 draws to a comparison", partial(comparison.add, states))
    report("Read its verdict and bands", lambda: (comparison.verdict(), comparison.estimate()))


if __name__ == "__main__":
    main()
