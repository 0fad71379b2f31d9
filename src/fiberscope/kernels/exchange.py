"""Replica exchange: the tables on a ladder of laws π^β take turns to move, and neighbours swap.

Rung 0 is the model's own law. In one scan each rung takes its fixed number of steps, and then even
or odd pairs are offered a swap, in turn (Syed, Bouchard-Côté, Deligiannidis and Doucet, 2022).
Every table is on the fiber between steps, so a swap weighs energies alone.
"""

from typing import Any, NamedTuple

import numpy as np

from fiberscope.compiling import expanded, inlined, outlined
from fiberscope.kernels.bulk.turn import Layouts
from fiberscope.kernels.law import cell_energy, log_weight_ratio
from fiberscope.kernels.rng import is_accepted
from fiberscope.kernels.state import State
from fiberscope.kernels.symmetry import cells_in_pair
from fiberscope.kernels.table import FIRST_EDGE, Table

RUNG = np.dtype(
    [
        ("replica", "i8"),  # which table is here now
        ("is_cooling", "i8"),  # whether it has been on the hottest rung since the coldest
        ("scan_steps", "i8"),
        ("offers", "i8"),  # of a swap with the next hotter rung
        ("swaps", "i8"),
    ]
)
SCAN = np.dtype([("rung", "i8"), ("steps_left", "i8"), ("number", "i8"), ("round_trips", "i8")])


class Ladder(NamedTuple):
    """The states of all rungs. An untempered chain is a ladder of one."""

    # The table's arrays have a leading axis by replica; walk, tally and short_lines by rung.
    states: State
    rungs: np.ndarray  # RUNG
    scan: Any  # one SCAN record
    layouts: Layouts


@expanded
def state_at(ladder: Ladder, rung: int) -> State:
    states, tables, k = ladder.states, ladder.states.table, ladder.rungs[rung]["replica"]
    return State(
        Table(tables.header[k], tables.edges[k], tables.nodes[k], tables.lists[k], tables.slots[k]),
        states.walk[rung],
        states.tally[rung],
        states.note,
        states.journal,
        states.trails,
        states.links,
        states.order,
        states.ways,
        states.bits,
        states.log_weights,
        states.short_lines[rung],
        states.favourites,
        states.parts,
        states.extension,
    )


@outlined
def pass_turn(ladder: Ladder) -> None:
    """Give the turn to the next rung. After the hottest, offer the swaps."""
    scan, rungs = ladder.scan, ladder.rungs
    scan.rung += 1
    if scan.rung == rungs.size:
        for colder in range(scan.number & 1, rungs.size - 1, 2):
            _offer_swap(ladder, colder)
        scan.rung, scan.number = 0, scan.number + 1
        coldest, hottest = rungs[0], rungs[rungs.size - 1]
        scan.round_trips += coldest.is_cooling
        coldest.is_cooling, hottest.is_cooling = False, True
    scan.steps_left = rungs[scan.rung].scan_steps


@inlined
def _offer_swap(ladder: Ladder, rung: int) -> None:
    cold, hot = state_at(ladder, rung), state_at(ladder, rung + 1)
    log_ratio = (cold.walk.law.power - hot.walk.law.power) * (_energy(cold) - _energy(hot))
    colder, hotter = ladder.rungs[rung], ladder.rungs[rung + 1]
    colder.offers += 1
    if is_accepted(cold.walk.generator, log_ratio):
        colder.swaps += 1
        colder.replica, hotter.replica = hotter.replica, colder.replica
        colder.is_cooling, hotter.is_cooling = hotter.is_cooling, colder.is_cooling


@inlined
def _energy(state: State) -> float:
    table, law, energy = state.table, state.walk.law, 0.0
    for edge in range(FIRST_EDGE, table.header.edges_end):
        cell = table.edges[edge]
        row, column = cell.node[0], cell.node[1]
        own = log_weight_ratio(law, state.log_weights, 0, cell.weight)
        own += cell.weight * cell_energy(state.extension, law, table, row, column)
        energy += own / cells_in_pair(state.extension, table, row, column)
    return energy
