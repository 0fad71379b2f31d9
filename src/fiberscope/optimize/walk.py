"""The work of one walk. These functions run in a thread here, or on a worker elsewhere."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fiberscope.diagnostics.attractors import MIN_DRAWS, Summary, summarise
from fiberscope.kernels import LineKernel
from fiberscope.kernels.chain import Chain, Gate, open_gate
from fiberscope.optimize.cooling import energy_scale, resting_power
from fiberscope.optimize.minimum import Minimum, hash_tables, lower, tolerance
from fiberscope.optimize.plan import Plan, expected_edges
from fiberscope.tuning.annealing import Level, Thermostat
from fiberscope.tuning.starts import starting_table

REST_DRAWS = MIN_DRAWS
# Draws that are thrown away while a walk slides to the bottom of its basin.
SLIDE_DRAWS = 32
REST_SPAN = SLIDE_DRAWS + REST_DRAWS


@dataclass(frozen=True)
class Walk:
    """A chain, where it last rested, and the lowest point of its present descent."""

    chain: Chain
    thermostat: Thermostat
    home: Minimum
    lowest: Minimum | None = None

    def copied(self, gate: Gate) -> Walk:
        """A cluster may run a task twice, so no task changes the walk that it was given."""
        chain = copy.copy(self.chain)
        chain.gate = gate
        return replace(self, chain=chain, thermostat=replace(self.thermostat))

    def moved_to(self, home: Minimum) -> Walk:
        walk = self.copied(open_gate)
        walk.chain.load(home.table)
        return replace(walk, home=home)


class Rest(NamedTuple):
    """What a walk recorded at the bottom of a basin."""

    walk: Walk
    energies: np.ndarray
    summary: Summary


def start_walk(plan: Plan, index: int, gate: Gate = open_gate) -> Walk:
    """Put a walk on the fiber."""
    problem = plan.problem
    start_seed, own_seed = np.random.SeedSequence(plan.seed, spawn_key=(index,)).spawn(2)
    table = plan.starts[index] if plan.starts else problem.observed
    if table is None:
        table = starting_table(problem, "constructed", start_seed, gate)
    # Without bridges a step is one substep, in every mode that the search uses.
    chain = Chain(problem, LineKernel(rho=0), table, own_seed)
    scale = energy_scale(plan.model)
    return Walk(
        chain,
        Thermostat(expected_edges(plan.model), scale, slope=scale),
        Minimum.of(problem, table),
    )


def cool(
    plan: Plan, walk: Walk, levels: Sequence[Level], sweep: int, gate: Gate = open_gate
) -> tuple[Walk, list[float]]:
    """Go through some levels, and return the energy after each: NaN if it did not land."""
    walk = walk.copied(gate)
    chain, lowest, energies = walk.chain, walk.lowest, []
    for level in levels:
        if walk.thermostat.visit(chain, level, sweep):
            here = Minimum.of(plan.problem, chain.table())
            lowest = lower(lowest, here)
            energies.append(here.energy)
        else:
            energies.append(np.nan)
    chain.park()
    return replace(walk, lowest=lowest), energies


def rest(plan: Plan, walk: Walk, thin: int, gate: Gate = open_gate) -> Rest:
    """Go to the lowest point of the descent, and draw there in the cold."""
    walk = walk.copied(gate)
    chain, problem = walk.chain, plan.problem
    chain.load((walk.lowest or walk.home).table)
    chain.set_law(0.0, resting_power(plan.model))
    due = chain.steps + thin * np.arange(SLIDE_DRAWS + 1, REST_SPAN + 1)
    values, sketches, hashes = [], [], []
    for tables in chain.draw(due):
        observed, sketched = problem.observe(tables)
        values.append(observed[:, 0])
        sketches.append(sketched)
        hashes += hash_tables(tables)
    chain.park()
    home, energies = Minimum.of(problem, chain.table()), np.concatenate(values)
    is_tied = abs(energies - home.energy) <= tolerance(home.energy)
    energies[is_tied] = home.energy
    home = home.tied_with(frozenset(hashes[k] for k in np.flatnonzero(is_tied)))
    walk = replace(walk, home=home)
    if walk.lowest and walk.lowest.is_below(home):
        walk = walk.moved_to(Minimum.of(problem, walk.lowest.table))
    return Rest(walk, energies, summarise(np.vstack(sketches)))
