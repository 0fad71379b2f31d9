"""What is measured on every recorded table to judge convergence."""

import math
from typing import Any

import numpy as np

from fiberscope.compiling import compiled, inlined
from fiberscope.diagnostics.attractors import SKETCH_SIZE
from fiberscope.kernels.frame import Draws
from fiberscope.kernels.law import log_weight_ratio
from fiberscope.kernels.rng import GOLDEN, U, scramble
from fiberscope.model import Edges
from fiberscope.summation import add_exactly

# The last is a fixed random projection of the table. It varies whenever the table does, even on
# fibers whose tables are all relabellings of one another.
OBSERVABLES = ("energy", "sum_t2", "sum_inverse_t", "sum_k2", "sum_k_row_k_col", "projection")
SMALL_COUNTS = 64
CHUNK = 256  # cells are looked up before any is counted, so that the look-ups overlap


@compiled
def restore_draws(
    free: Draws, row_origin: np.ndarray, column_origin: np.ndarray, fixed: Edges
) -> Draws:
    """Return tables of the residual problem as the model's tables, with its fixed pairs."""
    starts = free.starts + fixed.weights.size * np.arange(free.starts.size)
    size = starts[-1]
    whole = Draws(
        np.empty(size, np.uint32), np.empty(size, np.uint32), np.empty(size, np.int64), starts
    )
    end = U(0)
    for draw in range(starts.size - 1):
        for k in range(free.starts[draw], free.starts[draw + 1]):
            whole.rows[end] = row_origin[free.rows[k]]
            whole.columns[end] = column_origin[free.columns[k]]
            whole.weights[end] = free.weights[k]
            end += U(1)
        for k in range(fixed.weights.size):
            whole.rows[end], whole.columns[end] = fixed.rows[k], fixed.columns[k]
            whole.weights[end] = fixed.weights[k]
            end += U(1)
    return whole


@compiled
def observe(
    draws: Draws, n_rows: int, n_columns: int, is_symmetric: bool, law: Any, log_weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each table's OBSERVABLES, with d alone in the energy, and a sketch of its support."""
    n_draws = draws.starts.size - 1
    values = np.empty((n_draws, len(OBSERVABLES)))
    sketches = np.zeros((n_draws, SKETCH_SIZE), np.float32)
    row_degrees = np.zeros(n_rows, np.int64)
    column_degrees = row_degrees if is_symmetric else np.zeros(n_columns, np.int64)
    frequency = np.zeros(SMALL_COUNTS, np.int64)
    for draw in range(n_draws):
        first, last = draws.starts[draw], draws.starts[draw + 1]
        rows, columns = draws.rows[first:last], draws.columns[first:last]
        weights = draws.weights[first:last]
        energy = squares = inverses = (0.0, 0.0)
        projection = 0
        for k in range(weights.size):
            row, column, t = rows[k], columns[k], weights[k]
            row_degrees[row] += 1
            column_degrees[column] += 1
            bits = scramble(row * n_columns + column)
            sketches[draw, bits & (SKETCH_SIZE - 1)] += ((bits >> 15) & 2) - 1
            projection += (bits >> 48) * int(math.sqrt(256.0 * t))
            if t < SMALL_COUNTS:
                frequency[U(t)] += 1
            else:
                energy = add_exactly(energy[0], energy[1], log_weight_ratio(law, log_weights, 0, t))
                squares = add_exactly(squares[0], squares[1], float(t) * t)
                inverses = add_exactly(inverses[0], inverses[1], 1 / t)
        for count in range(1, SMALL_COUNTS):
            n, frequency[count] = frequency[count], 0
            if n:
                energy = add_exactly(
                    energy[0], energy[1], n * log_weight_ratio(law, log_weights, 0, count)
                )
                squares = add_exactly(squares[0], squares[1], n * count**2.0)
                inverses = add_exactly(inverses[0], inverses[1], n / count)

        # Σk² counts each node's degree once for each of its edges.
        degree_squares = degree_products = 0
        for k in range(weights.size):
            k_row, k_column = row_degrees[rows[k]], column_degrees[columns[k]]
            degree_squares += k_row + k_column
            degree_products += k_row * k_column
        row_degrees[:] = 0
        column_degrees[:] = 0
        out = values[draw]
        for column_index, (total, error) in enumerate((energy, squares, inverses)):
            out[column_index] = total + error
        out[3], out[4], out[5] = degree_squares, degree_products, projection * 2.0**-19
    return values, sketches


@compiled
def count_cells(
    draws: Draws, batches: np.ndarray, cells: Edges, n_columns: int, out: np.ndarray
) -> None:
    """Count in out[batch, 0] the tables in which a cell is at its given weight, and in
    out[batch, 1] those in which it is above. There are fewer than 2¹⁶ cells."""
    n_bits = 1
    while 1 << n_bits < 16 * cells.weights.size:
        n_bits += 1
    # Slots hold a cell's number from 1 on, and 0 stands for all that are not listed.
    keys, slots = (
        np.append(0, cells.rows * n_columns + cells.columns),
        np.zeros(1 << n_bits, np.uint16),
    )
    weights = np.append(0, cells.weights)
    for cell in range(1, keys.size):
        slots[_slot_of(keys[cell], keys, slots, n_bits)] = cell
    found, counts = np.empty(CHUNK, np.uint32), np.zeros(3 * keys.size, np.int32)
    for draw in range(batches.size):
        end = draws.starts[draw + 1]
        for first in range(draws.starts[draw], end, CHUNK):
            for k in range(min(CHUNK, end - first)):
                edge = U(first + k)
                key = np.int64(draws.rows[edge]) * n_columns + draws.columns[edge]
                cell, t = slots[_slot_of(key, keys, slots, n_bits)], draws.weights[edge]
                found[k] = 3 * np.int64(cell) + (t >= weights[cell]) + (t > weights[cell])
            for k in range(min(CHUNK, end - first)):
                counts[found[k]] += 1
        if draw + 1 == batches.size or batches[draw + 1] != batches[draw]:
            for cell in range(1, keys.size):
                out[batches[draw], 0, cell - 1] += counts[3 * cell + 1]
                out[batches[draw], 1, cell - 1] += counts[3 * cell + 2]
            counts[:] = 0


@inlined
def _slot_of(key: int, keys: np.ndarray, slots: np.ndarray, n_bits: int) -> Any:
    slot = (U(key) * U(GOLDEN)) >> U(64 - n_bits)
    while min(U(slots[slot]), U(keys[slots[slot]] ^ key)) > 0:
        slot = (slot + U(1)) & U(slots.size - 1)
    return slot
