"""Where a run's draws are kept, and the sequence of networks that users see."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

import psutil

from fiberscope.errors import LimitError
from fiberscope.model import Model, Network
from fiberscope.sampling.block import Block, storage_types


class MemoryStore:
    """A sink that keeps every draw."""

    def __init__(self, chains: int) -> None:
        self.blocks: list[list[Block]] = [[] for _ in range(chains)]

    def restart(self) -> None:
        self.blocks = [[] for _ in self.blocks]

    def add(self, chain: int, block: Block) -> None:
        self.blocks[chain].append(block)


class Networks(Sequence[Network]):
    """Draws as Network objects, each built when it is asked for."""

    def __init__(self, model: Model, blocks: Sequence[Block]) -> None:
        self._model, self._blocks, self._firsts = model, blocks, [0]
        for block in blocks:
            self._firsts.append(self._firsts[-1] + block.n_draws)

    def __len__(self) -> int:
        return self._firsts[-1]

    def __getitem__(self, index: Any) -> Any:
        position = range(len(self))[index]
        if isinstance(position, range):
            return [self[k] for k in position]
        k = bisect_right(self._firsts, position) - 1
        return self._blocks[k].network(self._model, position - self._firsts[k])

    def __iter__(self) -> Iterator[Network]:
        for block in self._blocks:
            yield from block.networks(self._model)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        return f"<{len(self):,} networks>"


def require_memory(model: Model, n_draws: int) -> None:
    """Refuse, before any work is done, draws that would not fit in memory."""
    n_edges = model.edge_range[1] if model.n_edges is None else model.n_edges
    needed = n_draws * n_edges * sum(dtype.itemsize for dtype in storage_types(model))
    available = psutil.virtual_memory().available
    if needed > 0.8 * available:
        raise LimitError(
            f"{n_draws:,} draws of {n_edges:,} edges need {needed / 1e9:,.1f} GB, and "
            f"{available / 1e9:,.1f} GB of memory is free. Ask for fewer draws."
        )
