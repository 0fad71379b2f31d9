"""Where a run's draws are kept, and the sequence of networks that users see."""

import tempfile
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from fiberscope.files import write_errors
from fiberscope.model import Model, Network
from fiberscope.storage.blocks import Block


class MemoryStore:
    """A sink that keeps every draw."""

    def __init__(self, chains: int) -> None:
        self.blocks: list[list[Block]] = [[] for _ in range(chains)]

    def restart(self) -> None:
        self.blocks = [[] for _ in self.blocks]

    def add(self, chain: int, block: Block) -> None:
        self.blocks[chain].append(block)


class Spool:
    """A sink that keeps draws on disk until they are saved. Its file, beside `target`, has no
    name, so not even a kill leaves it behind."""

    def __init__(self, chains: int, target: Path) -> None:
        self.blocks = [LazyBlocks() for _ in range(chains)]
        self._target = target
        with write_errors(target):
            self._file = tempfile.TemporaryFile(dir=target.parent, buffering=0)  # noqa: SIM115

    def restart(self) -> None:
        self.blocks = [LazyBlocks() for _ in self.blocks]
        self._file.truncate(0)

    def add(self, chain: int, block: Block) -> None:
        with write_errors(self._target):
            offset = self._file.seek(0, 2)
            for part in block:
                np.save(self._file, part)
        self.blocks[chain].append(partial(self._read, offset), block.n_draws)

    def close(self) -> None:
        self._file.close()

    def _read(self, offset: int) -> Block:
        self._file.seek(offset)
        return Block(*(np.load(self._file) for _ in Block._fields))


class LazyBlocks(Sequence[Block]):
    """Blocks that stay on disk until they are asked for. `sizes` gives the draws in each."""

    def __init__(self) -> None:
        self.sizes: list[int] = []
        self._readers: list[Callable[[], Block]] = []

    def append(self, read: Callable[[], Block], n_draws: int) -> None:
        self._readers.append(read)
        self.sizes.append(n_draws)

    def __len__(self) -> int:
        return len(self._readers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [read() for read in self._readers[index]]
        return self._readers[index]()


class Networks(Sequence[Network]):
    """The draws of some chains as Network objects, each built when it is asked for."""

    def __init__(self, model: Model, *chains: Sequence[Block]) -> None:
        self._model = model
        self._places = [(blocks, k) for blocks in chains for k in range(len(blocks))]
        self._firsts = [0, *accumulate(_n_draws(*place) for place in self._places)]
        self._latest: tuple[int, Block] | None = None

    def _block(self, index: int) -> Block:
        latest = self._latest
        if latest is None or latest[0] != index:
            blocks, k = self._places[index]
            self._latest = latest = index, blocks[k]
        return latest[1]

    def __len__(self) -> int:
        return self._firsts[-1]

    def __getitem__(self, index: Any) -> Any:
        position = range(len(self))[index]
        if isinstance(position, range):
            return [self[k] for k in position]
        k = bisect_right(self._firsts, position) - 1
        return self._block(k).network(self._model, position - self._firsts[k])

    def __iter__(self) -> Iterator[Network]:
        for blocks, k in self._places:
            yield from blocks[k].networks(self._model)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        return f"<{len(self):,} networks>"


def _n_draws(blocks: Sequence[Block], index: int) -> int:
    return blocks.sizes[index] if isinstance(blocks, LazyBlocks) else blocks[index].n_draws
