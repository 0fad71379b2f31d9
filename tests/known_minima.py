"""Random problems whose true minimum is known, for checking the search."""

from collections.abc import Iterator

import numpy as np

from fiberscope.errors import LimitError
from fiberscope.model import Model
from fiberscope.oracle import Fiber, enumerate_fiber


def random_fibers(count: int, seed: int = 0) -> Iterator[Fiber]:
    """Yield fibers of 20 to 50,000 tables whose energies differ, under all laws and constraints."""
    rng = np.random.default_rng(seed)
    while count:
        try:
            fiber = enumerate_fiber(_random_model(rng), max_tables=50_000)
        except LimitError:
            continue
        if len(fiber) >= 20 and np.ptp(fiber.energies) > 1e-6:
            count -= 1
            yield fiber


def _random_model(rng: np.random.Generator) -> Model:
    shape = rng.integers(3, 6, 2)
    table = rng.integers(1, rng.choice([4, 8, 20]), shape)
    table *= rng.random(shape) < rng.uniform(0.35, 0.8)
    self_loops = bool(shape[0] != shape[1] or rng.random() < 0.5)
    if not self_loops:
        np.fill_diagonal(table, 0)
    family = str(rng.choice(["ME", "ME", "B", "W"]))
    layers = int(rng.integers(2, 5) + (family == "B") * max(table.max() - 2, 0))
    fixed = {(0, 1): int(table[0, 1])} if rng.random() < 0.25 else None
    n_edges = int(np.count_nonzero(table)) if rng.random() < 0.9 else None
    return Model(table.sum(1), table.sum(0), n_edges, family, layers, self_loops, fixed)
