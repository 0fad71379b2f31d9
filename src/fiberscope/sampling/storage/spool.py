"""Draws that wait on disk, not in memory, until their run ends and is saved."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from fiberscope.files import write_errors
from fiberscope.sampling.block import Block
from fiberscope.sampling.store import LazyBlocks


class Spool:
    """A sink. Its file, beside `target`, has no name, so not even a kill leaves it behind."""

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
