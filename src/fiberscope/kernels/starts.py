"""Dispersed starting tables. Every table that leaves this module is exactly on the fiber."""

from typing import Literal

import numpy as np

from fiberscope.errors import StartError
from fiberscope.kernels.construct import construct
from fiberscope.kernels.problem import Problem
from fiberscope.kernels.settings import LineKernel, UnitKernel
from fiberscope.kernels.state import REPAIR
from fiberscope.kernels.tilt import settle, sweep_work
from fiberscope.kernels.walker import Gate, Walker
from fiberscope.limits import MAX_STEPS
from fiberscope.model import Edges

Origin = Literal["given", "observed", "scrambled", "constructed"]
ATTEMPTS = 8


def origin_of(problem: Problem, chain: int) -> Origin:
    """Say where a chain starts by default: half at the observed network, if there is one."""
    if problem.observed is None:
        return "constructed"
    origins: tuple[Origin, ...] = ("observed", "scrambled", "observed", "constructed")
    return origins[chain % len(origins)]


def starting_table(
    problem: Problem, origin: Origin, seed: np.random.SeedSequence, gate: Gate
) -> Edges:
    """Return a residual table on the fiber.

    Raises
    ------
    InfeasibleError
        If no table has the margins.
    StartError
        If none with the exact number of edges was found.
    """
    observed = problem.observed
    if origin == "observed" and observed is not None:
        return observed
    table = observed
    if origin == "constructed" or table is None:
        try:
            table = _build(problem, seed, gate, ATTEMPTS if observed is None else 1)
        except StartError:
            if table is None:
                raise
    # Scrambling under the flat law takes a table far from where a weighted law would hold it.
    walker = _flat_walker(problem, table, seed, gate)
    settle(walker, blocks=8)
    walker.run(MAX_STEPS, work=sweep_work(walker))
    walker.finish_step()
    return walker.table()


def _flat_walker(
    problem: Problem, table: Edges, seed: np.random.SeedSequence, gate: Gate
) -> Walker:
    walker = Walker(problem, LineKernel(), table, seed.spawn(1)[0])
    walker.gate = gate
    walker.set_law(0.0, power=0.0)
    return walker


def _build(problem: Problem, seed: np.random.SeedSequence, gate: Gate, attempts: int) -> Edges:
    rng, misses = np.random.default_rng(seed.spawn(1)[0]), []
    for attempt in range(attempts):
        table = construct(problem.model, rng, jitter=0.3 * (attempt + 1) / 2)
        walker = _flat_walker(problem, table, seed, gate)
        _repair(walker)
        if walker.excess != 0:
            misses.append(walker.excess)
            walker.use(LineKernel())
            settle(walker, blocks=1)
        if walker.excess == 0:
            return walker.table()
        misses.append(walker.excess)
    target = problem.model.n_edges or 0
    raise StartError(target, target + min(misses, key=abs), attempts)


def _repair(walker: Walker) -> None:
    """Apply the biased unit moves for as long as they make good progress."""
    walker.use(UnitKernel())
    distance = np.inf
    while 0 < abs(walker.excess) < 0.9 * distance:
        distance = abs(walker.excess)
        walker.run(MAX_STEPS, REPAIR, 4 * sweep_work(walker) + 16 * distance)
