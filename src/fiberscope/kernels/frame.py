"""The frame that both kernels share: in-fiber moves mixed with capped excursions.

A step is a local move with chance 1 − ρ, and otherwise a bridge: substeps of the auxiliary chain
until it is back on the fiber, all undone if that takes too long. The loop can stop after any
substep and go on later, and where it stops never changes what it draws. A turn of bulk moves may
follow each fixed number of steps.
"""

from typing import NamedTuple

import numpy as np

from fiberscope.compiling import hot_loop, inlined, outlined
from fiberscope.kernels.bulk.turn import take_bulk_turn
from fiberscope.kernels.constraint import change_pair, excess
from fiberscope.kernels.exchange import Ladder, pass_turn, state_at
from fiberscope.kernels.moves.detour import DETOUR_CAP, follow_detour, is_on_detour
from fiberscope.kernels.moves.picks import next_pick, rectangle_pick, rule_of
from fiberscope.kernels.moves.rules import make_move
from fiberscope.kernels.moves.unit import unit_move
from fiberscope.kernels.rng import U, scramble, uniform
from fiberscope.kernels.state import (
    BURST,
    DISTANCE_REACH,
    INVALID,
    LAND,
    LENGTH_BINS,
    SAMPLE,
    Extension,
    State,
)
from fiberscope.kernels.table import FIRST_EDGE, Table, cell_tag, find


class Draws(NamedTuple):
    """Tables laid end to end: table k fills positions starts[k] to starts[k + 1]."""

    rows: np.ndarray  # uint32
    columns: np.ndarray  # uint32
    weights: np.ndarray  # int64
    starts: np.ndarray  # int64


@hot_loop
def advance(ladder: Ladder, due: np.ndarray, work: int, out: Draws) -> int:
    """Run the coldest rung to each step count in `due`, and return how many were reached.

    Its table at each is appended to `out`, unless `out.starts` is empty. The loop stops early when
    `work` is spent, when `out` or a table is full, and in the landing modes on the fiber.
    """
    scan, reached = ladder.scan, 0
    while reached < due.size:
        state = state_at(ladder, scan.rung)
        walk = state.walk
        first_step, first_work = walk.steps, walk.work
        goal = first_step + scan.steps_left
        if scan.rung == 0:
            if first_step >= due[reached]:
                if out.starts.size and not _append(state.table, out, reached):
                    break
                walk.work += state.table.header.n_edges
                work -= state.table.header.n_edges
                reached += 1
                continue
            goal = min(goal, due[reached])
        if work <= 0:
            break
        if scan.steps_left == 0:
            pass_turn(ladder)
            continue
        has_bulk = walk.bulk.period > 0 and walk.mode == SAMPLE
        if has_bulk:
            if walk.bulk.steps_left == 0:
                take_bulk_turn(state.extension, state, ladder.layouts)
            goal = min(goal, first_step + walk.bulk.steps_left)
        _take_steps(state, goal, first_work + work)
        scan.steps_left -= walk.steps - first_step
        walk.bulk.steps_left -= has_bulk * (walk.steps - first_step)
        work -= walk.work - first_work
        if walk.steps < goal:
            break
    return reached


@inlined
def _take_steps(state: State, goal: int, work_limit: int) -> None:
    table, walk, tally = state.table, state.walk, state.tally
    while walk.steps < goal:
        if walk.work >= work_limit or table.header.n_edges > walk.constraint.edge_limit:
            break
        if walk.mode >= LAND and excess(state) == 0:
            break

        censored = walk.mode == SAMPLE and walk.constraint.holds_edges != 0
        in_fiber = (
            censored and walk.bridge.length == 0 and uniform(walk.generator) >= walk.bridge.rho
        )
        pick = next_pick(state) if walk.rules.is_line else U(0)
        rule, before = U(rule_of(walk, pick) if walk.rules.is_line else 0), excess(state)
        rule = follow_detour(state.extension, state, rule)
        is_detour = is_on_detour(state.extension, walk)
        in_fiber = in_fiber and not is_detour
        in_bridge = censored and not in_fiber
        for update in range(BURST if walk.rules.is_line & walk.rules.is_rectangle[rule] else 1):
            staged = walk.bridge.n_changes
            outcome = _propose(state.extension, state, rule, rectangle_pick(pick, update), in_fiber)
            for k in range(staged, walk.bridge.n_changes):
                change = state.journal[U(k)]
                change_pair(
                    state.extension, table, change.row, change.column, change.edge, change.amount
                )
            tally.outcomes[U(in_bridge | (walk.mode != SAMPLE)), U(outcome)] += 1

        walk.drift.gained += max(excess(state) - before, 0)
        walk.drift.lost += max(before - excess(state), 0)
        if walk.mode != SAMPLE and _strays(state):
            _undo(state)
        distance = excess(state)
        tally.distances[max(-DISTANCE_REACH, min(distance, DISTANCE_REACH)) + DISTANCE_REACH] += 1
        walk.drift.excess_sum += distance
        walk.drift.excess_count += not is_detour  # θ has no part in a detour
        walk.drift.above += distance > 0 and not is_detour
        if walk.noting:
            state.note.outcome, state.note.in_bridge = outcome, in_bridge
        if not in_bridge or _ends_bridge(state, is_detour):
            walk.steps += 1
            walk.bridge.length = walk.bridge.n_changes = 0


@inlined
def _propose(
    extension: Extension | None, state: State, rule: np.uint64, pick: np.uint64, in_fiber: bool
) -> int:
    if state.table.header.n_edges == 0:
        state.walk.work += 1
        return INVALID
    rules = state.walk.rules
    if extension is None and not rules.is_line:
        return unit_move(state, in_fiber)
    return make_move(state, rules.moves[rule], rules.variants[rule], pick, in_fiber)


@inlined
def _strays(state: State) -> bool:
    """Whether a roaming table is past its leash or its memory, as happens while θ is far off."""
    walk = state.walk
    overflows = (
        walk.constraint.holds_edges != 0 and state.table.header.n_edges > walk.constraint.edge_limit
    )
    return overflows or 0 < walk.constraint.leash < abs(excess(state))


@inlined
def _ends_bridge(state: State, is_detour: bool) -> bool:
    """Account for one substep of a bridge; return whether the step is complete."""
    walk, tally = state.walk, state.tally
    walk.bridge.length += 1
    walk.drift.bridging += not is_detour
    on_fiber = excess(state) == 0
    if walk.bridge.length == 1:
        tally.attempts += 1
        if on_fiber:
            # The unit kernel's bridge must depart at once. Keeping the move is reversible too.
            if not walk.rules.is_line and walk.bridge.n_changes:
                _undo(state)
            return True
        tally.departures += 1
    # Every reason to give up is the same for a path and its reverse, so undoing it is exact.
    overflows = (
        walk.bridge.n_changes > walk.bridge.journal_limit
        or state.table.header.n_edges > walk.constraint.edge_limit
    )
    if on_fiber and not overflows:
        tally.returns += 1
        tally.returns_changed += _differs_from_origin(state)
        tally.path_substeps += walk.bridge.length
        tally.path_lengths[min(walk.bridge.length, LENGTH_BINS)] += 1
        return True
    if overflows or walk.bridge.length >= (DETOUR_CAP if is_detour else walk.bridge.cap):
        tally.timeouts += 1
        walk.drift.undone += walk.bridge.length * (not is_detour)
        _undo(state)
        return True
    return False


@inlined
def _differs_from_origin(state: State) -> bool:
    difference = 0
    for k in range(state.walk.bridge.n_changes):
        change = state.journal[k]
        difference += change.amount * scramble(cell_tag(state.table, change.row, change.column))
    return difference != 0


@outlined
def _undo(state: State) -> None:
    for k in range(state.walk.bridge.n_changes - 1, -1, -1):
        change = state.journal[k]
        edge = find(state.table, change.row, change.column)
        change_pair(state.extension, state.table, change.row, change.column, edge, -change.amount)
    state.walk.work += state.walk.bridge.n_changes


@outlined
def _append(table: Table, out: Draws, index: int) -> bool:
    end = out.starts[index]
    if end + table.header.n_edges >= out.weights.size:
        return False
    for edge in range(FIRST_EDGE, table.header.edges_end):
        cell = table.edges[edge]
        row, column = cell.node[0], cell.node[1] - table.header.n_rows
        out.rows[U(end)], out.columns[U(end)], out.weights[U(end)] = row, column, cell.weight
        end += (cell.weight > 0) & ((row <= column) | (table.header.is_symmetric == 0))
    out.starts[index + 1] = end
    return True
