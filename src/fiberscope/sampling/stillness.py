"""Telling chains that are stuck from chains that have nowhere to go."""

from collections.abc import Iterator

import numpy as np

from fiberscope.diagnostics.convergence import Stillness
from fiberscope.errors import LimitError
from fiberscope.kernels.chain import open_gate
from fiberscope.kernels.problem import Problem
from fiberscope.model import Model, Network
from fiberscope.tuning.starts import starting_table

ENOUGH_MASS = 0.999
TABLES_TO_TRY = 50_000
MOST_UNLIKELY, UNLIKELY_EDGES = 24, 100_000  # networks, and edges in them all
FORCED = Stillness(True, "The fiber holds one table only, so every draw is that table.")


def unlikely_networks(model: Model, seed: int) -> Iterator[Network]:
    """Yield some networks of the fiber that are drawn without regard to the law.

    A statistic that ties in every draw may only be held by the law, and differ in these.
    """
    problem, n_edges = Problem(model), model.n_edges or model.edge_range[0]
    n_networks = min(max(UNLIKELY_EDGES // max(n_edges, 1), 2), MOST_UNLIKELY)
    for own_seed in np.random.SeedSequence(seed).spawn(n_networks):
        yield model.restore(starting_table(problem, "scrambled", own_seed, open_gate))


def explain_stillness(model: Model, table: Network) -> Stillness:
    """Enumerate the fiber, if that is quick, to see how much of the law this table holds."""
    from fiberscope.oracle import enumerate_fiber

    try:
        fiber = enumerate_fiber(model, max_tables=TABLES_TO_TRY)
    except LimitError:
        return Stillness(
            None,
            "Not converged: the chains do not move, and the fiber is too large to check whether "
            "they have anywhere to go.",
        )
    if len(fiber) == 1:
        return FORCED
    mass = float(fiber.probabilities[fiber.index_of(table.to_numpy()[np.newaxis])[0]])
    if mass >= ENOUGH_MASS:
        return Stillness(
            True,
            f"One of the fiber's {len(fiber):,} tables holds more than {ENOUGH_MASS:.1%} of the "
            "probability, and every draw is that table.",
        )
    return Stillness(
        False,
        f"Not converged: the chains are stuck on one of {len(fiber):,} tables, which holds only "
        f"{mass:.2%} of the probability.",
    )
