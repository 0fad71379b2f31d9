"""Where chains begin: far apart, so that chains which cannot mix are likely to show it."""

from typing import Literal

import numpy as np

from fiberscope.errors import StartError
from fiberscope.kernels.chain import Chain, Gate
from fiberscope.kernels.problem import Problem
from fiberscope.kernels.settings import LEAST_LINE_CAP, Kernel, LineKernel, UnitKernel
from fiberscope.kernels.state import LAND, REPAIR
from fiberscope.limits import MAX_STEPS
from fiberscope.model import Edges
from fiberscope.tuning import constants as tuned
from fiberscope.tuning.annealing import anneal_start
from fiberscope.tuning.construct import construct
from fiberscope.tuning.tilt import follow, settle, sweep_work

Origin = Literal["observed", "scrambled", "constructed"]


def started_chain(
    problem: Problem,
    kernel: Kernel,
    seed: np.random.SeedSequence,
    start: Edges | Origin,
    is_warmed: bool,
    gate: Gate,
    gamma: float | None = None,
) -> Chain:
    """Return a chain at its start, with θ tuned and the cost of a step measured.

    Tuning roams, which does not follow the law, so the chain is put back afterwards. Only if it
    `is_warmed` may the start itself be annealed or relaxed.
    """
    start_seed, own_seed = seed.spawn(2)
    table = start if isinstance(start, Edges) else starting_table(problem, start, start_seed, gate)
    chain = Chain(problem, kernel, table, own_seed)
    chain.gate = gate
    if gamma is not None:
        chain.set_gamma(gamma)
    if kernel.has_tilt:
        # The flat law is so far from a weighted one that exact steps would take very long.
        is_flat = not isinstance(start, Edges) and start != "observed"
        anneals = is_flat and not problem.model.is_uniform
        if anneals:
            anneal_start(chain)
        settle(chain)
        table = chain.table() if anneals and is_warmed else table
    chain.begin_stage()
    chain.run(MAX_STEPS, work=tuned.TIMED_SWEEPS * sweep_work(chain))
    chain.finish_step()
    chain.restart_steps()
    chain.load(table)
    if kernel.has_tilt and is_warmed:
        _relax(chain)
    return chain


def bulk_guess(chain: Chain) -> float:
    """Return about the work in which bulk moves forget an edge, or 0 if they do not apply."""
    kernel, case = chain.kernel, chain.selection.situation
    is_default = isinstance(kernel, LineKernel) and kernel.has_tilt and kernel.rules is None
    applies = (
        is_default and chain.problem.extension is None and case.n_edges >= tuned.LEAST_BULK_EDGES
    )
    return applies * chain.selection.bulk.guess_work(case)


def _relax(chain: Chain) -> None:
    """Take a table through its first, quick relaxation by exact steps, with θ following.

    No one θ suits that stretch. On a large table it outlasts a bridge, so later steps would all be
    undone, and it would spoil a pilot as short as those with bulk moves.
    """
    sweep, first_work, has_bulk = sweep_work(chain), chain.work, bulk_guess(chain) > 0
    if has_bulk or tuned.RELAXING_SWEEPS * sweep > tuned.SUBSTEP_WORK * LEAST_LINE_CAP:
        chain.clear_drift()
        while chain.work < first_work + tuned.RELAXING_SWEEPS * sweep:
            if has_bulk:
                chain.make_bulk_turn(tuned.RELAXING_TURN * sweep)
            chain.run(MAX_STEPS, work=sweep // 2)
            chain.finish_step()
            follow(chain)
        chain.set_counts(0, first_work)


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
        If none with the exact number of edges, or the exact degrees, was found.
    """
    observed = problem.observed
    if origin == "observed" and observed is not None:
        return observed
    table = observed
    if origin == "constructed" or table is None:
        try:
            table = _build(problem, seed, gate, tuned.START_ATTEMPTS if observed is None else 1)
        except StartError:
            if table is None:
                raise
    # Scrambling under the flat law takes a table far from where a weighted law would hold it.
    chain = _flat_chain(problem, table, seed, gate)
    settle(chain, tuned.SCRAMBLE_BLOCKS)
    chain.run(MAX_STEPS, work=sweep_work(chain))
    chain.finish_step()
    return chain.table()


def _flat_chain(problem: Problem, table: Edges, seed: np.random.SeedSequence, gate: Gate) -> Chain:
    chain = Chain(problem, LineKernel(), table, seed.spawn(1)[0])
    chain.gate = gate
    chain.set_law(0.0, power=0.0)
    return chain


def _build(problem: Problem, seed: np.random.SeedSequence, gate: Gate, attempts: int) -> Edges:
    rng = np.random.default_rng(seed.spawn(1)[0])
    misses: list[int] = []
    for attempt in range(attempts):
        table = construct(problem.model, rng, jitter=tuned.JITTER_PER_ATTEMPT * (attempt + 1))
        if table is None:
            continue
        chain = _flat_chain(problem, table, seed, gate)
        if problem.holds_degrees:
            _cool_onto_degrees(chain)
        else:
            _reach_edge_count(chain, misses)
        if chain.excess == 0:
            return chain.table()
    if problem.holds_degrees or not misses:
        raise StartError(None, None, attempts)
    target = problem.model.n_edges or 0
    raise StartError(target, target + min(misses, key=abs), attempts)


def _cool_onto_degrees(chain: Chain) -> None:
    """Pull stray degrees back: at once, which spoils nothing, and failing that from a melt."""
    tilts = np.geomspace(*tuned.LANDING_TILTS, tuned.LANDING_STEPS)
    for theta in (tilts[-1], *tilts):
        chain.set_law(theta, 0.0)
        chain.run(
            MAX_STEPS, LAND, max(tuned.DEGREE_SWEEPS * sweep_work(chain), tuned.PATIENT_BLOCK)
        )


def _reach_edge_count(chain: Chain, misses: list[int]) -> None:
    """Move a table to the fiber if possible, and note how far off it stayed."""
    if chain.problem.extension is None:  # the unit kernel applies
        _repair(chain)
    if chain.excess != 0:
        misses.append(chain.excess)
        chain.use(LineKernel())
        settle(chain, blocks=1)
        misses.append(chain.excess)


def _repair(chain: Chain) -> None:
    """Apply the biased unit moves for as long as they make good progress."""
    chain.use(UnitKernel())
    distance = np.inf
    while 0 < abs(chain.excess) < tuned.REPAIR_PROGRESS * distance:
        distance = abs(chain.excess)
        chain.run(
            MAX_STEPS,
            REPAIR,
            tuned.REPAIR_SWEEPS * sweep_work(chain) + tuned.REPAIR_WORK_PER_EDGE * distance,
        )
