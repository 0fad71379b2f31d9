"""Draws in their compact form, and the interface of whatever takes them in."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from fiberscope.kernels.frame import Draws
from fiberscope.limits import MAX_DENSE_CELLS, require_at_most
from fiberscope.model import Edges, Model, Network

BATCH_CELLS = 1 << 19  # files are read and written in pieces of about this size


class Block(NamedTuple):
    """Successive draws of one chain: draw k has the cells from starts[k] to starts[k + 1].

    A cell is row × n_columns + column. Cells are in no particular order, and both arrays have the
    smallest unsigned type that the model allows.
    """

    cells: np.ndarray
    weights: np.ndarray
    starts: np.ndarray

    @classmethod
    def pack(cls, model: Model, draws: Draws) -> Block:
        cell_type, weight_type = storage_types(model)
        cells = draws.rows.astype(cell_type) * cell_type.type(model.shape[1])
        cells += draws.columns.astype(cell_type, copy=False)
        return cls(cells, draws.weights.astype(weight_type), draws.starts)

    @property
    def n_draws(self) -> int:
        return self.starts.size - 1

    def select(self, wanted: np.ndarray) -> Block:
        """Return the draws that a mask picks."""
        if wanted.all():
            return self
        sizes = np.diff(self.starts)
        kept = np.repeat(wanted, sizes)
        return Block(self.cells[kept], self.weights[kept], np.append(0, np.cumsum(sizes[wanted])))

    def edges(self, model: Model, span: slice = slice(None)) -> Edges:
        """Return the cells of all draws, or this span of them, by row and column."""
        rows, columns = np.divmod(self.cells[span].astype(np.int64), model.shape[1])
        return Edges(rows, columns, self.weights[span].astype(np.int64))

    def network(self, model: Model, draw: int) -> Network:
        return model.nodes.with_edges(self.edges(model, slice(*self.starts[draw : draw + 2])))

    def networks(self, model: Model) -> Iterator[Network]:
        return (self.network(model, draw) for draw in range(self.n_draws))

    def tables(self, model: Model) -> np.ndarray:
        """Return the draws as a dense array of shape (draws, rows, columns)."""
        n_cells = model.shape[0] * model.shape[1]
        require_at_most(self.n_draws * n_cells, MAX_DENSE_CELLS, "cells", "Use networks() instead.")
        dense = np.zeros((self.n_draws, n_cells), dtype=np.int64)
        dense[np.repeat(np.arange(self.n_draws), np.diff(self.starts)), self.cells] = self.weights
        tables = dense.reshape(self.n_draws, *model.shape)
        return np.maximum(tables, tables.swapaxes(1, 2)) if model.topology.is_symmetric else tables


def merged(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield the same draws, with small blocks joined until they hold BATCH_CELLS."""
    waiting: list[Block] = []
    n_cells = 0
    for block in blocks:
        waiting.append(block)
        n_cells += block.cells.size
        if n_cells >= BATCH_CELLS:
            yield _joined(waiting)
            waiting, n_cells = [], 0
    if waiting:
        yield _joined(waiting)


def _joined(blocks: list[Block]) -> Block:
    cells, weights, starts = zip(*blocks, strict=True)
    sizes = np.concatenate([np.diff(part) for part in starts])
    return Block(np.concatenate(cells), np.concatenate(weights), np.append(0, sizes.cumsum()))


def storage_types(model: Model) -> tuple[np.dtype, np.dtype]:
    """Return the types of a Block's cells and weights."""
    heaviest = min(model.heaviest_possible, model.law.ceiling)
    return np.min_scalar_type(model.shape[0] * model.shape[1]), np.min_scalar_type(heaviest)


class Sink(Protocol):
    """Takes in a run's draws as they are made."""

    def restart(self) -> None:
        """Forget all draws so far: they have become warm-up. Also called before the first."""

    def add(self, chain: int, block: Block) -> None:
        """Take a chain's next draws. Calls never overlap, but chains come in no fixed order."""
