"""Random problems whose true minimum is known, for checking the search."""

from collections.abc import Iterator

import numpy as np

from fiberscope.errors import LimitError
from fiberscope.model import Model, Network
from fiberscope.oracle import Fiber, enumerate_fiber


def random_fibers(count: int, seed: int = 0, *features: str) -> Iterator[Fiber]:
    """Yield fibers of 20 to 50,000 tables whose energies differ, under all laws and constraints.

    The features are any of "undirected", "degrees" and "costs".
    """
    rng = np.random.default_rng(seed)
    while count:
        try:
            fiber = enumerate_fiber(_random_model(rng, features), max_tables=50_000)
        except LimitError:
            continue
        if len(fiber) >= 20 and np.ptp(fiber.energies) > 1e-6:
            count -= 1
            yield fiber


def _random_model(rng: np.random.Generator, features: tuple[str, ...]) -> Model:
    shape = rng.integers(3, 6, 2)
    if is_undirected := "undirected" in features:
        shape[:] = shape[0] + 1
    table = rng.integers(1, rng.choice([4, 8, 20]), shape)
    table *= rng.random(shape) < rng.uniform(0.35, 0.8)
    self_loops = bool(shape[0] != shape[1] or rng.random() < 0.5)
    if not self_loops:
        np.fill_diagonal(table, 0)
    if is_undirected:
        table = np.triu(table) + np.triu(table, 1).T
    family = str(rng.choice(["ME", "ME", "B", "W"]))
    layers = int(rng.integers(2, 5) + (family == "B") * max(table.max() - 2, 0))
    fixed = {(0, 1): int(table[0, 1])} if rng.random() < 0.25 else None
    kind = "undirected" if is_undirected else "directed" if shape[0] == shape[1] else "bipartite"
    keep = ["strengths"] + ["edges"] * (rng.random() < 0.9) + ["degrees"] * ("degrees" in features)
    network, costs = Network.from_matrix(table, kind), {}
    if "costs" in features:
        places = rng.random((sum(map(len, network.topology.node_sets.values())), 2))
        costs = {"coordinates": places, "gamma": rng.choice([0.3, 3, -1])}
        family, layers = ("W", 1) if rng.random() < 0.3 else (family, layers)
    model = Model.from_network(network, family, layers, self_loops, fixed, keep, **costs)
    return model.replace(observed=None, kind=kind)
