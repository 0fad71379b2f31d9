"""What comes from a file is checked here before compiled code, which trusts it, can see it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from fiberscope.errors import InputError
from fiberscope.model import Edges, Model
from fiberscope.storage.blocks import Block, storage_types


class FileRefused(InputError):
    """A file cannot be used, for a reason that the message already gives in full."""


@contextmanager
def damage_errors(path: object, remedy: str) -> Iterator[None]:
    """Report whatever goes wrong in reading a file as damage to it."""
    try:
        yield
    except FileRefused, MemoryError:
        raise
    except Exception as error:  # damage can surface as any error of the libraries that parse it
        cause = f"{error!s:.200}".rstrip(".")
        raise FileRefused(f"{path} is damaged or incomplete ({cause}). {remedy}") from error


def require(condition: object, fault: str) -> None:
    """Name a fault, for `damage_errors` to report, unless the condition holds."""
    if not condition:
        raise ValueError(fault)


def integers(values: np.ndarray, least: int, most: float, what: str) -> np.ndarray:
    """Return values as int64, if they are integers in this range."""
    require(values.dtype.kind in "iu", f"{what} are not integers")
    in_range = not values.size or least <= int(values.min()) <= int(values.max()) <= most
    require(in_range, f"{what} are out of range")
    return values.astype(np.int64)


def checked_block(model: Model, edges: Edges, sizes: np.ndarray) -> Block:
    """Return tables laid end to end as a Block, if every one of them is in the model's fiber."""
    n_rows, n_columns = model.shape
    cell_type, weight_type = storage_types(model)
    heaviest = min(np.iinfo(weight_type).max, model.law.ceiling, model.total)
    rows = integers(edges.rows, 0, n_rows - 1, "the rows of a draw")
    columns = integers(edges.columns, 0, n_columns - 1, "the columns of a draw")
    weights = integers(edges.weights, 1, heaviest, "the weights of a draw")
    sizes = integers(sizes, 0, rows.size, "the sizes of the draws")
    require(rows.shape == columns.shape == weights.shape == (sizes.sum(),), "a draw is cut short")
    require(model.n_edges is None or (sizes == model.n_edges).all(), "a draw has the wrong size")
    require(model.self_loops or (rows != columns).all(), "a draw has a forbidden self-loop")

    is_symmetric, held = model.topology.is_symmetric, model.constraints
    require(not is_symmetric or (rows <= columns).all(), "a draw lists a pair backwards")

    # All draws together are the blocks of one large table.
    draw = np.repeat(np.arange(sizes.size), sizes)
    whole = Edges(draw * n_rows + rows, draw * n_columns + columns, weights)
    shape = sizes.size * n_rows, sizes.size * n_columns
    for table, wanted, name in (
        (whole, held.margins, "strengths"),
        (whole.support, held.degrees, "degrees"),
    ):
        for found, sums in (
            zip(table.margins(shape, is_symmetric), wanted, strict=True) if wanted else ()
        ):
            require((found.reshape(-1, sums.size) == sums).all(), f"a draw has the wrong {name}")
    cells = rows * n_columns + columns
    require(np.diff(np.sort(draw * (n_rows * n_columns) + cells)).all(), "a draw repeats a pair")

    fixed = model.fixed_cells
    if fixed.weights.size:
        fixed_cells = fixed.rows * n_columns + fixed.columns
        nearest = np.searchsorted(fixed_cells, cells).clip(max=fixed_cells.size - 1)
        is_fixed = fixed_cells[nearest] == cells
        all_present = is_fixed.sum() == sizes.size * np.count_nonzero(fixed.weights)
        unchanged = (fixed.weights[nearest] == weights)[is_fixed].all()
        require(all_present and unchanged, "a draw breaks a fixed pair")
    return Block(cells.astype(cell_type), weights.astype(weight_type), np.append(0, sizes.cumsum()))
