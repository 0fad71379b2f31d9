"""What a bridge may leave, how far it has gone, and the potential that pulls it back.

Moves keep the strengths by construction. They ask here for the table's excess Δ, which is
E − E_target or, if degrees are held, half the summed error of the degrees. They also ask what a
move does to Δ, and what that weighs under U(Δ) = θΔ − Δ²/2σ².
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fiberscope.compiling import hot_loop, inlined, outlined
from fiberscope.kernels.state import LARGEST_CHANGE, POTENTIAL_REACH, Extension, State
from fiberscope.kernels.symmetry import owner
from fiberscope.kernels.table import Table, add_to_cell, find


class Excesses(NamedTuple):
    """Δ in the interior of a rectangle's line, and what each end adds to that."""

    interior: int
    low: int
    high: int


@inlined
def holds_degrees(extension: Extension | None, walk: Any) -> bool:
    if extension is None:
        return False
    return walk.constraint.holds_degrees != 0


@inlined
def excess(state: State) -> int:
    """Return Δ, which is 0 for every table when only the strengths are held."""
    return _excess(state.extension, state.walk.constraint, state.table.header)


@inlined
def _excess(extension: Extension | None, constraint: Any, header: Any) -> int:
    if extension is None:
        return (header.n_edges - constraint.target) * constraint.holds_edges
    if constraint.holds_degrees:
        return header.degree_error >> 1
    return (header.n_edges - header.n_mirrored - constraint.target) * constraint.holds_edges


@inlined
def change_pair(
    extension: Extension | None, table: Table, row: int, column: int, edge: int, amount: int
) -> None:
    """Change the count of a pair, and keep Δ up to date. `edge` is its cell's present id."""
    header = table.header
    before = header.n_edges
    add_to_cell(table, row, column, edge, amount)
    if extension is not None:
        step, partner = header.n_edges - before, owner(table, column)
        if header.is_symmetric and partner != row:
            mirror = row + header.n_rows
            add_to_cell(table, partner, mirror, find(table, partner, mirror), amount)
            header.n_mirrored += step
        header.degree_error += _shift_degree(table, row, step)
        header.degree_error += _shift_degree(table, partner, step)


@inlined
def _shift_degree(table: Table, node: Any, step: int) -> Any:
    """Count edges gained at a node; return what that adds to the summed error of the degrees."""
    before = np.int64(table.nodes[np.uint64(node)].surplus)
    table.nodes[np.uint64(node)].surplus = before + step
    return abs(before + step) - abs(before)


@inlined
def edge_excesses(present: int, counts: Any) -> Excesses:
    """Return Δ along a line when it counts edges. `counts` are the diagonal's, then the cross's."""
    x, y, u, v = counts
    return Excesses(
        present + (x == 0) + (y == 0) + (u == 0) + (v == 0), -1 - (x == y), -1 - (u == v)
    )


@inlined
def line_excesses(extension: Extension | None, state: State, nodes: Any, counts: Any) -> Excesses:
    """Return Δ along the line of the rectangle with the cells ab, cd, ad and cb."""
    if extension is not None and state.walk.constraint.holds_degrees:
        x, y, u, v = counts
        table, (a, b, c, d) = state.table, nodes
        ends = (np.int64(a), owner(table, b), np.int64(c), owner(table, d))
        ab, cd, ad, cb = int(x == 0), int(y == 0), int(u == 0), int(v == 0)
        inside = _error_change(table, ends, ab, cd, ad, cb)
        low = _error_change(table, ends, ab - (x <= y), cd - (y <= x), ad, cb)
        high = _error_change(table, ends, ab, cd, ad - (u <= v), cb - (v <= u))
        return Excesses(excess(state) + inside, low - inside, high - inside)
    return edge_excesses(excess(state), counts)


@inlined
def _error_change(table: Table, ends: Any, ab: int, cd: int, ad: int, cb: int) -> int:
    """Return the change in Δ if the four cells gain so many edges. A loop's two ends coincide."""
    steps = (ab + ad, ab + cb, cd + cb, cd + ad)
    change: Any = 0
    for k in range(4):
        before = np.int64(table.nodes[np.uint64(ends[k])].surplus)
        for earlier in range(k):
            before += steps[earlier] * (ends[earlier] == ends[k])
        change += abs(before + steps[k]) - abs(before)
    return change >> 1


@outlined
def staged_excess(extension: Extension | None, state: State, first: int) -> int:
    """Return what the changes staged from `first` on would add to Δ."""
    table, edges, errors = state.table, 0, 0
    for sign in range(1, -2, -2):  # the second round takes the trial back
        for k in range(first, state.walk.bridge.n_changes):
            change = state.journal[k]
            old = table.edges[change.edge].weight
            step = sign * (int(old + change.amount > 0) - int(old > 0))
            edges += step * (sign > 0)
            if extension is not None:
                moved = _shift_degree(table, change.row, step)
                errors += (moved + _shift_degree(table, owner(table, change.column), step)) * (
                    sign > 0
                )
    return errors >> 1 if holds_degrees(extension, state.walk) else edges


@inlined
def _within(reach: int, excess: int) -> int:
    return max(-reach, min(excess, reach))


@inlined
def log_drop(potential: Any, excess: int) -> float:
    """Return the change in U when Δ falls by one from `excess`."""
    return (_within(potential.reach, excess) - 0.5) * potential.stiffness - potential.theta


@inlined
def log_factor(potential: Any, excess: int, change: int) -> float:
    """Return U(excess + change) − U(excess)."""
    drops = 0.0
    for level in range(min(change, 0), max(change, 0)):
        drops += log_drop(potential, excess + level + 1)
    return drops if change < 0 else -drops


@inlined
def factor(potential: Any, excess: int, change: int) -> float:
    """Return exp(`log_factor`) for the change that one rectangle can make."""
    row = _within(POTENTIAL_REACH, excess) + POTENTIAL_REACH
    return potential.factors[np.uint64(row), np.uint64(change + LARGEST_CHANGE)]


@hot_loop
def tabulate_factors(potential: Any) -> None:
    """Fill the table that `factor` reads, for lines that need no logarithms."""
    factors = potential.factors
    drop = math.exp(max(-300.0, min(log_drop(potential, -POTENTIAL_REACH), 300.0)))
    below = above = drop  # the factors for a fall from the next lower Δ, and the next higher
    for row in range(2 * POTENTIAL_REACH + 1):
        further = log_drop(potential, row - POTENTIAL_REACH + 2)
        beyond = math.exp(max(-300.0, min(further, 300.0)))
        rise = 1 / above
        factors[row, 0], factors[row, 1], factors[row, 2] = drop * below, drop, 1.0
        factors[row, 3], factors[row, 4] = rise, rise / beyond
        below, drop, above = drop, above, beyond
